//! One task's folder under `runs/`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use taskwright_library::Library;
use taskwright_library::files::{self, Lock};
use taskwright_model::{Controls, CriterionResult, Digest, Digests, Error, ErrorCode, FORMAT, Job, Result, Trial};

use crate::{StoredTrial, TrialFolder, TrialKind};

#[derive(Clone)]
pub struct Evidence {
    library: Library,
    id: String,
}

/// `controls.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ControlsRecord {
    #[serde(flatten)]
    pub controls: Controls,
    /// How long the tests took on the reference.
    pub reference_seconds: f64,
    /// Whether a service that does not start is part of the problem that the agent is given.
    pub services_fail_untouched: bool,
    /// Why the criteria that need a judge have not been tried on the controls.
    pub unjudged: Option<String>,
    /// Of the judge's settings, when it was asked.
    pub judge: Option<Digest>,
    /// The judge's answers by the digest of work and question, so that it is asked only what has changed.
    #[serde(default)]
    pub answers: BTreeMap<Digest, CriterionResult>,
}

/// `count.json`: the number of trials that the last run was told to use, in place of the studio's.
#[derive(Serialize, Deserialize)]
struct Count {
    format: u32,
    trials: u32,
    in_place_of: u32,
}

impl ControlsRecord {
    pub fn is_current(&self, now: &Digests) -> bool {
        (self.controls.digests.environment, self.controls.digests.grader) == (now.environment, now.grader)
    }
}

impl Evidence {
    pub fn of(library: &Library, id: &str) -> Self {
        Self { library: library.clone(), id: id.to_owned() }
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        Ok(self.library.own(&self.library.runs_dir().join(&self.id).join(name))?.to_owned())
    }

    pub fn controls(&self) -> Result<Option<ControlsRecord>> {
        files::read_json(&self.path("controls.json")?)
    }

    pub fn save_controls(&self, record: &ControlsRecord) -> Result<()> {
        files::write_json(&self.path("controls.json")?, record)
    }

    /// What the tests printed on `untouched` or on `reference`.
    pub fn control_log(&self, name: &str) -> Result<String> {
        if !["untouched", "reference"].contains(&name) {
            return Err(
                Error::not_found(format!("no log is kept for `{name}`")).hint("Ask for `untouched` or `reference`.")
            );
        }
        Ok(files::read_text(&self.path(&format!("{name}.log"))?)?.unwrap_or_default())
    }

    pub(crate) fn save_control_log(&self, name: &str, log: &str) -> Result<()> {
        files::write_unsynced(&self.path(&format!("{name}.log"))?, log)
    }

    /// The count that the last run used, for as long as the studio's own is still `usual`.
    pub(crate) fn count(&self, usual: u32) -> Option<u32> {
        let count: Count = files::read_json(&self.path("count.json").ok()?).ok()??;
        (count.in_place_of == usual).then_some(count.trials.max(1))
    }

    pub fn save_count(&self, trials: Option<u32>, usual: u32) -> Result<()> {
        let path = self.path("count.json")?;
        match trials.filter(|trials| *trials != usual) {
            Some(trials) => files::write_json(&path, &Count { format: FORMAT, trials, in_place_of: usual }),
            None => files::remove(&path),
        }
    }

    /// Oldest first, finished or not.
    pub fn folders(&self, kind: TrialKind) -> Result<Vec<TrialFolder>> {
        let names = files::names_in(&self.path(kind.folder())?)?;
        Ok(names.iter().map(|name| TrialFolder::new(&self.library, &self.id, kind, name)).collect())
    }

    /// Finished trials, stale ones too, and an error for each that is damaged.
    pub(crate) fn stored(&self) -> Result<(Vec<StoredTrial>, Vec<Error>)> {
        let (mut trials, mut damaged) = (Vec::new(), Vec::new());
        for folder in self.folders(TrialKind::Trial)? {
            match folder.stored() {
                Ok(stored) => trials.extend(stored),
                Err(error) if error.code == ErrorCode::NewerFormat => return Err(error),
                Err(error) => damaged.push(error),
            }
        }
        Ok((trials, damaged))
    }

    pub fn trials(&self) -> Result<Vec<Trial>> {
        Ok(self.stored()?.0.into_iter().map(|stored| stored.trial).collect())
    }

    /// A place for a new trial. Names sort by time.
    pub fn new_folder(&self, kind: TrialKind, agent: &str) -> TrialFolder {
        let agent: String =
            agent.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).take(40).collect();
        let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%3f");
        TrialFolder::new(&self.library, &self.id, kind, &format!("{time}-{agent}-{:04x}", rand::random::<u16>()))
    }

    pub(crate) fn folder_of(&self, trial: &Trial) -> Result<TrialFolder> {
        TrialFolder::open(&self.library, &trial.dir)
    }

    fn lock_file(&self) -> PathBuf {
        self.library.lock_file(&format!("runs-{}", self.id))
    }

    /// Held while this task's evidence is added to. It waits for any other run of the task, which it then builds on.
    pub fn lock(&self, job: &Job) -> Result<Lock> {
        loop {
            if let Some(lock) = Lock::try_take(&self.lock_file())? {
                return Ok(lock);
            }
            job.go_on()?;
            job.step(format!("{}: waiting for another run of this task", self.id));
            thread::sleep(Duration::from_millis(100));
        }
    }

    pub fn is_busy(&self) -> bool {
        self.lock_file().exists() && matches!(Lock::try_take(&self.lock_file()), Ok(None))
    }

    /// Removes what is left of trials that were killed before the agent had finished.
    pub fn sweep(&self) -> Result<()> {
        self.folders(TrialKind::Trial)?.iter().try_for_each(TrialFolder::remove_if_abandoned)
    }
}
