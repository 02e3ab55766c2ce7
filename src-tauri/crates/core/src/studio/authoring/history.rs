//! Earlier versions of a task's own files. They are this user's alone, and live with the caches.

use std::collections::HashSet;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use taskwright_library::{Store, files, folder};
use taskwright_model::{Blob, Digest, Entry, Error, Gate, Result, Tree};
use taskwright_snapshot::patch::{DiffFile, Patch};
use ts_rs::TS;

use crate::Studio;
use crate::api::operations;

/// Saves to the same files within this time are one version, so that a sentence is not fifty.
const ONE_SITTING: SignedDuration = SignedDuration::from_secs(60);
const MAX_VERSIONS: usize = 200;

operations! {
    task_history(id: String) -> Vec<TaskVersion>;
    version_diff(id: String, version: Digest) -> Vec<DiffFile>;
    restore_version(id: String, version: Digest) -> ();
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TaskVersion {
    pub version: Digest,
    #[ts(type = "string")]
    pub time: Timestamp,
    /// The files that differ from the version before.
    pub changed: Vec<String>,
    /// Made in another editor, or from the command line.
    pub outside: bool,
}

struct History {
    store: Store,
    /// Oldest first.
    versions: Vec<TaskVersion>,
}

impl History {
    fn open(dir: PathBuf) -> Self {
        let store = Store::new(dir);
        let versions = files::read_json(&list_file(&store)).unwrap_or_default().unwrap_or_default();
        Self { store, versions }
    }

    fn newest(&self) -> Tree {
        self.versions.last().and_then(|last| self.store.get(last.version).ok()).unwrap_or_default()
    }

    fn record(&mut self, files: &Tree, outside: bool) -> Result<()> {
        if self.versions.last().is_some_and(|last| last.version == files.digest()) {
            return Ok(());
        }
        let before = self.newest();
        let changed = changed_paths(&before, files);
        let mut next = TaskVersion { version: self.store.put(files)?, time: Timestamp::now(), changed, outside };
        let is_same_sitting = |last: &mut TaskVersion| {
            !outside
                && !last.outside
                && last.changed == next.changed
                && next.time.duration_since(last.time) < ONE_SITTING
        };
        // A deletion always stands apart, so that it can be undone.
        if before.len() == files.len()
            && let Some(last) = self.versions.pop_if(is_same_sitting)
        {
            next.time = last.time;
        }
        self.versions.push(next);
        self.versions.drain(..self.versions.len().saturating_sub(MAX_VERSIONS));
        self.save(self.store.trees()?.len() > 2 * MAX_VERSIONS)
    }

    fn save(&self, sweep: bool) -> Result<()> {
        files::write_json(&list_file(&self.store), &self.versions)?;
        if sweep { self.store.keep_only(&self.versions.iter().map(|it| it.version).collect()) } else { Ok(()) }
    }
}

fn list_file(store: &Store) -> PathBuf {
    store.root().join("versions.json")
}

fn changed_paths(old: &Tree, new: &Tree) -> Vec<String> {
    let paths = new.paths().chain(old.paths().filter(|path| !new.contains(path)));
    paths.filter(|path| old.get(path) != new.get(path)).map(ToString::to_string).collect()
}

impl Studio {
    /// Newest first.
    pub fn task_history(&self, id: &str) -> Result<Vec<TaskVersion>> {
        self.edit_task(id, || Ok(()))?;
        Ok(self.history(id)?.versions.into_iter().rev().collect())
    }

    /// What `version` changed.
    pub fn version_diff(&self, id: &str, version: &Digest) -> Result<Vec<DiffFile>> {
        let History { store, versions } = self.history(id)?;
        let earlier = versions.windows(2).rfind(|pair| pair[1].version == *version);
        let earlier = earlier.map(|pair| store.get(pair[0].version)).transpose()?.unwrap_or_default();
        Ok(Patch::between(&earlier, &store.get(*version)?)?.view())
    }

    /// Brings `version` back as a new one, so that this can be undone too.
    pub fn restore_version(&self, id: &str, version: &Digest) -> Result<()> {
        let _writing = self.library.lock_for_writing()?;
        let mut history = self.history(id)?;
        let wanted = history.store.get(*version).map_err(|_| Error::not_found("that version is no longer kept"))?;
        self.keep_version(id, &mut history, true)?;
        self.replace_own_files(id, &wanted)?;
        self.keep_version(id, &mut history, true)
    }

    /// Runs `edit` under the studio's lock, and keeps the task as it was before and as it is after.
    pub(crate) fn edit_task<T>(&self, id: &str, edit: impl FnOnce() -> Result<T>) -> Result<T> {
        let _writing = self.library.lock_for_writing()?;
        let mut history = self.history(id)?;
        self.keep_version(id, &mut history, true)?;
        let result = edit()?;
        self.keep_version(id, &mut history, false)?;
        Ok(result)
    }

    /// A private name or a secret that was typed and then taken out must not live on here, so none is ever kept.
    fn keep_version(&self, id: &str, history: &mut History, outside: bool) -> Result<()> {
        let (mut files, before) = (self.own_files(id)?, history.newest());
        let mut changed = files.clone();
        changed.retain(|path, entry| before.get(path) != Some(entry));
        if !changed.is_empty() {
            let gate = self.gate(&self.library.task_file(id).map(|file| file.kept).unwrap_or_default())?;
            let leaking: HashSet<_> = gate.leaks(&changed)?.into_iter().map(|leak| leak.file).collect();
            for (path, entry) in changed.iter().filter(|(path, _)| leaking.contains(&*path.to_text())) {
                if let Ok(text) = str::from_utf8(&entry.blob.read()?) {
                    files.insert(path.clone(), Entry { blob: Blob::new(gate.redact(text)), ..entry.clone() });
                }
            }
        }
        history.record(&files, outside)
    }

    /// Passes every kept version of every task through `rewrite`, and drops what was kept for listing and searching.
    /// The caller holds the studio's lock.
    pub fn rewrite_history(&self, rewrite: &dyn Fn(&Tree) -> Result<Tree>) -> Result<()> {
        for id in files::names_in(&self.history_dir())? {
            let mut history = History::open(self.library.own(&self.history_dir().join(id))?.to_owned());
            let mut before = Tree::default();
            for version in &mut history.versions {
                let files = rewrite(&history.store.get(version.version)?)?;
                (version.version, version.changed) = (history.store.put(&files)?, changed_paths(&before, &files));
                before = files;
            }
            history.save(true)?;
        }
        files::remove(&self.last_rows_file()?)?;
        files::remove(&crate::index::file(&self.library))
    }

    /// Makes the task's own files equal to `wanted`. Each file is replaced in one step.
    pub(super) fn replace_own_files(&self, id: &str, wanted: &Tree) -> Result<()> {
        let (dir, present) = (self.library.task_dir(id)?, self.own_files(id)?);
        let mut changed = wanted.clone();
        changed.retain(|path, entry| present.get(path) != Some(entry));
        let staged = files::Staged::beside(&dir)?;
        folder::write(&changed, staged.path())?;
        for path in present.paths().filter(|path| !wanted.contains(path)) {
            files::remove(&path.under(&dir))?;
        }
        for path in changed.paths() {
            let target = path.under(&dir);
            std::fs::create_dir_all(self.library.own(target.parent().unwrap_or(&dir))?)?;
            std::fs::rename(path.under(staged.path()), &target)?;
        }
        Ok(())
    }

    fn history(&self, id: &str) -> Result<History> {
        self.library.task_dir(id)?;
        Ok(History::open(self.library.own(&self.history_dir().join(id))?.to_owned()))
    }

    fn history_dir(&self) -> PathBuf {
        self.library.cache_dir().join("history")
    }
}
