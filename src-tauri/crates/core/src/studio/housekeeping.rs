//! Frees what can be made again, and evidence that no longer says anything.

use std::path::{Path, PathBuf};

use serde::Serialize;
use taskwright_library::files;
use taskwright_model::{Bundle, Error, ErrorCode, Result};
use taskwright_validate::{TrialFolder, TrialState};
use ts_rs::TS;
use walkdir::{DirEntry, WalkDir};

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
    /// Removes caches, and with `old_runs` the trials that were interrupted or ran on another prompt or workspace.
    pub fn clean(&self, old_runs: &bool, dry_run: &bool) -> Result<Vec<Freed>> {
        let _writing = self.library.lock_for_writing()?;
        let ids = self.library.task_ids()?;
        if let Some(id) = ids.iter().find(|id| self.evidence(id).is_busy()) {
            return Err(
                Error::new(ErrorCode::Busy, format!("`{id}` is being validated")).hint("Let that run end first.")
            );
        }
        let mut groups = vec![
            ("set-up layers and installed harnesses", vec![self.home.cache_dir()]),
            ("the studio's index and caches", self.disposable_caches()?),
            ("what interrupted commands left behind", self.unfinished()),
        ];
        if *old_runs {
            groups.push(("interrupted and outdated trials", self.old_trials(&ids)?));
        }
        let mut freed = Vec::new();
        for (what, paths) in groups {
            freed.push(Freed { what: what.into(), bytes: paths.iter().map(|path| size_of(path)).sum() });
            paths.iter().filter(|_| !dry_run).try_for_each(|path| files::discard(path))?;
        }
        Ok(freed)
    }

    pub(super) fn disposable_caches(&self) -> Result<Vec<PathBuf>> {
        let cache = self.library.cache_dir();
        let names = files::names_in(self.library.own(&cache)?)?.into_iter();
        Ok(names.filter(|name| !KEPT_CACHES.contains(&name.as_str())).map(|name| cache.join(name)).collect())
    }

    fn unfinished(&self) -> Vec<PathBuf> {
        let is_ours = |found: &DirEntry| ![".git", "workspace", "hidden"].iter().any(|name| found.file_name() == *name);
        let walk = WalkDir::new(self.library.root()).max_depth(5).into_iter().filter_entry(is_ours);
        walk.flatten().filter(is_unfinished).map(DirEntry::into_path).collect()
    }

    /// Trials cost money, so one that a regrade could make current stays, and so does any that cannot be read.
    fn old_trials(&self, ids: &[String]) -> Result<Vec<PathBuf>> {
        let mut old = Vec::new();
        for id in ids {
            let Ok(now) = self.library.task(id).map(|task| Bundle::from(task).digests()) else { continue };
            for row in self.trial_list(id)?.into_iter().filter(|row| row.state != TrialState::Running) {
                let Ok(stored) = TrialFolder::open(&self.library, &row.dir)?.stored() else { continue };
                let then = stored.map(|stored| stored.trial.digests);
                if then.is_none_or(|then| (then.environment, then.prompt) != (now.environment, now.prompt)) {
                    old.push(self.library.own(&self.library.root().join(row.dir))?.to_owned());
                }
            }
        }
        Ok(old)
    }
}

/// Named exactly as `files` names them.
fn is_unfinished(found: &DirEntry) -> bool {
    let name = found.file_name().to_string_lossy();
    let random = name.strip_prefix(files::UNFINISHED).unwrap_or_default();
    found.depth() > 0 && random.len() == 6 && random.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn size_of(path: &Path) -> u64 {
    let sizes = WalkDir::new(path).into_iter().flatten().filter_map(|found| found.metadata().ok());
    sizes.filter(std::fs::Metadata::is_file).map(|about| about.len()).sum()
}
