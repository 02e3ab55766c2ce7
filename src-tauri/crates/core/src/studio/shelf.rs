//! Adding, copying, archiving and searching whole tasks.

use include_dir::{Dir, DirEntry, include_dir};
use taskwright_library::task_folder::TASK_FILE;
use taskwright_library::{folder, toml_file};
use taskwright_model::{Entry, Result, Task, TaskFile, Tree};

use super::Studio;
use crate::api::operations;
use crate::index;
pub use crate::index::SearchHit;

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../tasks");

operations! {
    add_examples() -> Vec<String>;
    blank_task(id: String, title: String) -> ();
    duplicate_task(id: String, new_id: Option<String>) -> String;
    archive_task(id: String, archived: bool) -> ();
    search_tasks(query: String) -> Vec<SearchHit>;
}

impl Studio {
    /// Adds the example tasks that the studio lacks, and returns their ids.
    pub fn add_examples(&self) -> Result<Vec<String>> {
        let _writing = self.library.lock_for_writing()?;
        let mut added = Vec::new();
        for example in EXAMPLES.dirs() {
            let id = example.path().display().to_string();
            if self.library.task_dir(&id).is_err() {
                self.library.create_task_folder(&id, &built_in_tree(example)?)?;
                added.push(id);
            }
        }
        Ok(added)
    }

    /// Starts a task with an empty workspace and no source.
    pub fn blank_task(&self, id: &str, title: &str) -> Result<()> {
        self.library.create_task(&Task::new(id, TaskFile::titled(title)))
    }

    /// Copies a task without its evidence, and returns the copy's id.
    pub fn duplicate_task(&self, id: &str, new_id: &Option<String>) -> Result<String> {
        let _writing = self.library.lock_for_writing()?;
        let files = folder::read(&self.library.task_dir(id)?)?;
        let first_free = || (2..).map(|n| format!("{id}-{n}")).find(|copy| self.library.task_dir(copy).is_err());
        let new_id = new_id.clone().or_else(first_free).unwrap_or_default();
        self.library.create_task_folder(&new_id, &files)?;
        Ok(new_id)
    }

    pub fn archive_task(&self, id: &str, archived: &bool) -> Result<()> {
        let _writing = self.library.lock_for_writing()?;
        let file = TaskFile { archived: *archived, ..self.library.task_file(id)? };
        toml_file::save(&self.library.task_dir(id)?.join(TASK_FILE), &file)
    }

    /// Where `query` stands in the tasks' own files, in any letter case.
    pub fn search_tasks(&self, query: &str) -> Result<Vec<SearchHit>> {
        index::search(&self.library, query)
    }
}

/// A folder that is built into the program. Modes are not kept there, so a `#!` line marks what is executable.
pub(crate) fn built_in_tree(root: &Dir) -> Result<Tree> {
    let mut tree = Tree::default();
    let mut pending: Vec<_> = root.entries().iter().collect();
    while let Some(entry) = pending.pop() {
        match entry {
            DirEntry::Dir(dir) => pending.extend(dir.entries()),
            DirEntry::File(file) => {
                let bytes = file.contents();
                let entry = if bytes.starts_with(b"#!") { Entry::executable(bytes) } else { Entry::file(bytes) };
                tree.insert(folder::relative(root.path(), file.path())?, entry);
            }
        }
    }
    Ok(tree)
}
