//! Tells the window what changed on disk, whoever changed it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use serde::Serialize;
use taskwright_library::files::UNFINISHED;
use taskwright_model::{At, Error, ErrorCode, Result};
use ts_rs::TS;

use crate::Studio;

/// Events are gathered for this long, so that one save or one checkout is one change.
const BATCH: Duration = Duration::from_millis(120);

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Change {
    pub tasks: BTreeSet<String>,
    /// The tasks whose evidence changed.
    pub runs: BTreeSet<String>,
    pub settings: bool,
    pub sources: bool,
}

/// Watches until it is dropped.
pub struct Watch {
    _watcher: RecommendedWatcher,
}

struct Places {
    settings: [PathBuf; 2],
    tasks: PathBuf,
    runs: PathBuf,
    vault: PathBuf,
}

impl Watch {
    pub fn start(studio: &Studio, report: impl Fn(Change) + Send + 'static) -> Result<Self> {
        let (library, home) = (studio.library(), studio.home());
        let places = Places {
            settings: [library.settings_file(), home.providers_file()],
            tasks: library.tasks_dir(),
            runs: library.runs_dir(),
            vault: home.vault_dir(),
        };
        let (sender, events) = mpsc::channel();
        // The default also reports that a file was opened, so reading one change would cause the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(sender, config).map_err(cannot_watch)?;
        for dir in [library.root(), home.root()] {
            watcher.watch(dir, RecursiveMode::NonRecursive).map_err(cannot_watch)?;
        }
        for dir in [&places.tasks, &places.runs, &places.vault] {
            std::fs::create_dir_all(dir).at(dir)?;
            watcher.watch(dir, RecursiveMode::Recursive).map_err(cannot_watch)?;
        }
        std::thread::spawn(move || {
            let changes = std::iter::from_fn(|| places.next_batch(&events));
            changes.filter(|change| *change != Change::default()).for_each(report);
        });
        Ok(Self { _watcher: watcher })
    }
}

fn cannot_watch(error: notify::Error) -> Error {
    Error::new(ErrorCode::Io, format!("the studio cannot be watched for changes: {error}"))
        .hint("On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances.")
}

impl Places {
    /// `None` once the watcher is gone.
    fn next_batch(&self, events: &Receiver<notify::Result<Event>>) -> Option<Change> {
        let first = events.recv().ok()?;
        let end = Instant::now() + BATCH;
        let rest = std::iter::from_fn(|| events.recv_timeout(end.checked_duration_since(Instant::now())?).ok());
        let mut change = Change::default();
        for event in [first].into_iter().chain(rest) {
            match event {
                Ok(event) if !event.need_rescan() => event.paths.iter().for_each(|path| self.note(path, &mut change)),
                // Events were lost. Every view depends on the settings, so this has all of them read again.
                _ => change.settings = true,
            }
        }
        Some(change)
    }

    fn note(&self, path: &Path, change: &mut Change) {
        if path.iter().any(|part| part.to_string_lossy().starts_with(UNFINISHED)) {
            return;
        }
        let task_in = |dir: &Path| Some(path.strip_prefix(dir).ok()?.iter().next()?.to_string_lossy().into_owned());
        change.tasks.extend(task_in(&self.tasks));
        change.runs.extend(task_in(&self.runs));
        change.settings |= self.settings.iter().any(|file| file == path);
        change.sources |= path.starts_with(&self.vault) && path.extension().is_some_and(|ending| ending == "json");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::studio::authoring::tests::studio_with_task;

    #[test]
    fn an_outside_edit_is_reported_and_a_read_is_not() {
        let (_dir, studio) = studio_with_task();
        studio.duplicate_task("sum", &Some("other".into())).unwrap();
        let (sender, changes) = mpsc::channel();
        let _watch = Watch::start(&studio, move |change| _ = sender.send(change)).unwrap();

        studio.library().task("other").unwrap();
        std::fs::write(studio.library().tasks_dir().join("sum/prompt.md"), "From my own editor").unwrap();

        let change = changes.recv_timeout(Duration::from_secs(60)).unwrap();
        assert_eq!(change, Change { tasks: ["sum".to_owned()].into(), ..Change::default() });
    }
}
