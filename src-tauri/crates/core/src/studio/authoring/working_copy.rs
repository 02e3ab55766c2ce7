//! A folder in which the author works on a task with their own tools, and from which the change is captured.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use taskwright_library::task_folder::{SOLUTION, check_name};
use taskwright_library::{files, folder};
use taskwright_model::{AttemptKind, Digest, Error, Result, Task, Tree};
use taskwright_snapshot::patch::{self, DiffFile, Patch};
use taskwright_snapshot::{Baseline, capture, init_repository, is_test_path};
use ts_rs::TS;

use crate::Studio;
use crate::api::operations;

/// Inside a working copy: the digest of the files that it was made with, or that were last captured from it.
const SAVED_STATE: &str = ".git/taskwright-saved";

operations! {
    working_copy(id: String) -> PathBuf;
    working_changes(id: String) -> Vec<DiffFile>;
    capture_work(id: String, target: CaptureTarget) -> Vec<String>;
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum CaptureTarget {
    /// The change to everything but tests.
    Solution,
    /// The new and changed tests.
    Hidden,
    Both,
    Attempt {
        attempt: AttemptKind,
        name: String,
    },
}

impl Studio {
    /// The workspace with the solution and the hidden tests in it. One that holds uncaptured work is left as it is.
    pub fn working_copy(&self, id: &str) -> Result<PathBuf> {
        let (task, dir) = (self.library.task(id)?, self.working_dir(id));
        let mut wanted = patch::apply(&task.workspace, &task.solution).unwrap_or_else(|_| task.workspace.clone());
        wanted.overlay(&task.hidden);
        if dir.exists() {
            let present = work_in(&dir, &task)?.digest();
            let saved = files::read_text(&dir.join(SAVED_STATE))?.and_then(|digest| digest.parse().ok());
            if present == wanted.digest() || Some(present) != saved {
                return Ok(dir);
            }
        }
        let staged = files::Staged::beside(&dir)?;
        folder::write(&wanted, staged.path())?;
        init_repository(staged.path(), &task.workspace, task.file.environment.version_tag.as_deref())?;
        files::write_atomic(&staged.path().join(SAVED_STATE), work_in(staged.path(), &task)?.digest().to_string())?;
        staged.commit()?;
        Ok(dir)
    }

    /// From the workspace to the working copy. Empty when there is no working copy.
    pub fn working_changes(&self, id: &str) -> Result<Vec<DiffFile>> {
        let (task, dir) = (self.library.task(id)?, self.working_dir(id));
        Ok(if dir.exists() { Patch::between(&task.workspace, &work_in(&dir, &task)?)?.view() } else { Vec::new() })
    }

    /// Writes the working copy's change into the task, and returns the files written.
    pub fn capture_work(&self, id: &str, target: &CaptureTarget) -> Result<Vec<String>> {
        let (task, dir) = (self.library.task(id)?, self.working_dir(id));
        if !dir.exists() {
            return Err(Error::not_found(format!("`{id}` has no working copy"))
                .hint(format!("Open it in your editor first, or run `taskwright task open {id}`.")));
        }
        let work = work_in(&dir, &task)?;
        let (code, tests) = split(&task, &work)?;
        let mut written = Tree::default();
        match target {
            CaptureTarget::Solution | CaptureTarget::Both if !code.is_empty() => written.add(SOLUTION, code)?,
            CaptureTarget::Attempt { attempt, name } if !code.is_empty() => {
                check_name("the name of an attempt", name)?;
                written.add(format!("attempts/{attempt}/{name}.patch"), code)?;
            }
            _ => {}
        }
        let takes_tests = matches!(target, CaptureTarget::Hidden | CaptureTarget::Both) && !tests.is_empty();
        if takes_tests {
            written.overlay(&tests.within("hidden")?);
        }
        if written.is_empty() {
            return Err(Error::invalid("holds no such change to capture").in_file(&dir).hint("Edit it, and save."));
        }
        self.edit_task(id, || {
            let mut files = self.own_files(id)?;
            files.retain(|path, _| !(takes_tests && path.as_bytes().starts_with(b"hidden/")));
            files.overlay(&written);
            self.replace_own_files(id, &files)
        })?;
        // After a capture of one half, the other may still be only here.
        let now = self.library.task(id)?;
        let (code, tests) = split(&now, &work)?;
        if tests == now.hidden && (code == now.solution || matches!(target, CaptureTarget::Attempt { .. })) {
            files::write_atomic(&dir.join(SAVED_STATE), work.digest().to_string())?;
        }
        Ok(written.paths().map(ToString::to_string).collect())
    }

    /// Outside the studio and its caches, since it may hold work that is nowhere else.
    fn working_dir(&self, id: &str) -> PathBuf {
        let studio = Digest::of(self.library.root().as_os_str().as_encoded_bytes());
        self.home.root().join("working").join(studio.short()).join(id)
    }
}

fn work_in(dir: &Path, task: &Task) -> Result<Tree> {
    Ok(capture(dir, &task.workspace, &Baseline::default())?.tree)
}

/// The change as a patch to the code, and as the test files that differ from the workspace's.
fn split(task: &Task, work: &Tree) -> Result<(Vec<u8>, Tree)> {
    let tests_are_the_product =
        task.file.tests.as_ref().is_some_and(|tests| tests.mode == taskwright_model::TestMode::TestsOnly);
    let mut tests = work.clone();
    tests.retain(|path, entry| {
        let is_changed_test = is_test_path(&path.to_text()) && task.workspace.get(path) != Some(entry);
        task.hidden.contains(path) || is_changed_test && !tests_are_the_product
    });
    let mut code = work.clone();
    for path in tests.paths() {
        match task.workspace.get(path) {
            Some(original) => code.insert(path.clone(), original.clone()),
            None => code.remove(path),
        };
    }
    Ok((patch::diff(&task.workspace, &code)?, tests))
}
