//! Frees what can be made again, and evidence that no longer says anything.

use std::path::{Path, PathBuf};

use serde::Serialize;
use taskwright_library::files;
use taskwright_model::{Error, ErrorCode, Result};
use taskwright_validate::TrialState;
use ts_rs::TS;
use walkdir::WalkDir;

use super::Studio;
use crate::api::operations;

/// In the studio's cache folder: what cannot be made again, and what another process may hold.
const KEPT_CACHES: [&str; 2] = ["history", "locks"];

operations! {
    clean(old_runs: bool, dry_run: bool) -> Vec<Freed>;
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Freed {
    pub what: String,
    pub bytes: u64,
}

impl Studio {
    /// Removes caches, and with `old_runs` the trials that are stale or were interrupted.
    pub fn clean(&self, old_runs: &bool, dry_run: &bool) -> Result<Vec<Freed>> {
        let _writing = self.library.lock_for_writing()?;
        let ids = self.library.task_ids()?;
        if let Some(id) = ids.iter().find(|id| self.evidence(id).is_busy()) {
            return Err(
                Error::new(ErrorCode::Busy, format!("`{id}` is being validated")).hint("Let that run end first.")
            );
        }
        let cache = self.library.own(&self.library.cache_dir())?.to_owned();
        let caches = files::names_in(&cache)?.into_iter().filter(|name| !KEPT_CACHES.contains(&name.as_str()));
        let mut groups = vec![
            ("set-up layers and installed harnesses", vec![self.home.cache_dir()]),
            ("the studio's index and caches", caches.map(|name| cache.join(name)).collect()),
            ("what interrupted commands left behind", self.unfinished()),
        ];
        if *old_runs {
            groups.push(("stale and interrupted trials", self.old_trials(&ids)?));
        }
        let mut freed = Vec::new();
        for (what, paths) in groups {
            freed.push(Freed { what: what.into(), bytes: paths.iter().map(|path| size_of(path)).sum() });
            paths.iter().filter(|_| !dry_run).try_for_each(|path| files::discard(path))?;
        }
        Ok(freed)
    }

    fn unfinished(&self) -> Vec<PathBuf> {
        let walk =
            WalkDir::new(self.library.root()).max_depth(5).into_iter().filter_entry(|it| it.file_name() != ".git");
        let is_unfinished =
            |found: &walkdir::DirEntry| found.file_name().to_string_lossy().starts_with(files::UNFINISHED);
        walk.flatten()
            .filter(|found| found.depth() > 0 && is_unfinished(found))
            .map(walkdir::DirEntry::into_path)
            .collect()
    }

    /// Every trial of a task that cannot be read looks stale, so such a task is left alone.
    fn old_trials(&self, ids: &[String]) -> Result<Vec<PathBuf>> {
        let mut old = Vec::new();
        for id in ids.iter().filter(|id| self.library.task(id).is_ok()) {
            let rows = self.trial_list(id)?.into_iter();
            for row in rows.filter(|row| matches!(row.state, TrialState::Stale | TrialState::Interrupted)) {
                old.push(self.library.own(&self.library.root().join(row.dir))?.to_owned());
            }
        }
        Ok(old)
    }
}

fn size_of(path: &Path) -> u64 {
    let sizes = WalkDir::new(path).into_iter().flatten().filter_map(|found| found.metadata().ok());
    sizes.filter(std::fs::Metadata::is_file).map(|about| about.len()).sum()
}
