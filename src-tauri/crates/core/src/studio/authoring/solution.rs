//! Editing the solution as the files that it leaves, since nobody writes a patch by hand.

use taskwright_library::files;
use taskwright_library::task_folder::SOLUTION;
use taskwright_model::{Blob, Entry, Result, Task, Tree, TreePath};
use taskwright_snapshot::patch;

use super::files::{FileText, SavedFile, has_crlf_throughout};
use crate::Studio;
use crate::api::operations;

operations! {
    read_solved_file(id: String, path: String) -> FileText;
    save_solved_file(id: String, path: String, text: String, base: String) -> SavedFile;
}

impl Studio {
    /// A file of the workspace, with the solution applied.
    pub fn read_solved_file(&self, id: &str, path: &str) -> Result<FileText> {
        let solved = solved(&self.library.task(id)?)?;
        Ok(FileText::new(path, solved.get(path).map(|entry| entry.blob.read()).transpose()?.as_deref()))
    }

    /// Rewrites the solution so that it leaves `text` at `path`, unless it no longer leaves `base` there.
    pub fn save_solved_file(&self, id: &str, path: &str, text: &str, base: &str) -> Result<SavedFile> {
        let collision = self.edit_task(id, || {
            let task = self.library.task(id)?;
            let mut solved = solved(&task)?;
            let old = solved.remove(path).unwrap_or_else(|| Entry::file(""));
            let bytes = old.blob.read()?;
            if FileText::new(path, Some(&bytes)).text.is_none_or(|present| present != base && present != text) {
                return Ok(true);
            }
            let text = if has_crlf_throughout(&bytes) { text.replace('\n', "\r\n") } else { text.into() };
            solved.insert(TreePath::new(path)?, Entry { mode: old.mode, blob: Blob::new(text) });
            let file = self.library.task_dir(id)?.join(SOLUTION);
            files::write_atomic(self.library.own(&file)?, patch::diff(&task.workspace, &solved)?)?;
            Ok(false)
        })?;
        Ok(SavedFile { file: self.read_solved_file(id, path)?, collision })
    }
}

fn solved(task: &Task) -> Result<Tree> {
    patch::apply(&task.workspace, &task.solution).map_err(|error| error.in_file(SOLUTION))
}

#[cfg(test)]
mod tests {
    use crate::studio::authoring::tests::studio_with_task;

    #[test]
    fn editing_a_solved_file_rewrites_the_patch_and_leaves_the_workspace() {
        let (_dir, studio) = studio_with_task();
        let (before, after) = ("total = 1 - 1\n", "total = 1 + 1\n");
        assert!(!studio.save_solved_file("sum", "app/sum.py", after, before).unwrap().collision);
        assert!(!studio.save_solved_file("sum", "app/new.py", "new = 1\n", "").unwrap().collision);

        let late = studio.save_solved_file("sum", "app/sum.py", "total = 2\n", before).unwrap();
        assert_eq!((late.collision, late.file.text.as_deref()), (true, Some(after)));
        let patch = studio.read_task_file("sum", "solution.patch").unwrap().text.unwrap();
        assert!(patch.contains("-total = 1 - 1\n+total = 1 + 1\n") && patch.contains("+new = 1\n"), "{patch}");
        assert_eq!(studio.read_workspace_file("sum", "app/sum.py").unwrap().text.as_deref(), Some(before));
    }
}
