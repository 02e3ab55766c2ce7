//! One trial's files. `result.json` is written last, so a folder that has one is whole.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use taskwright_library::Library;
use taskwright_library::files::{self, Lock};
use taskwright_model::{CriterionResult, Error, FORMAT, Outcome, Result, TranscriptEvent};
use ts_rs::TS;

use crate::record::now;
use crate::{StoredTrial, Transcript};

const RESULT: &str = "result.json";
const LIVE: &str = "live.json";
const PATCH: &str = "work.patch";
const REPLY: &str = "reply.md";
const JUDGED: &str = "judged.jsonl";
const LOG: &str = "tests.log";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum TrialKind {
    Trial,
    /// Ungraded.
    Try,
    /// Graded, and never counted: the agent was given the insight.
    Hinted,
}

impl TrialKind {
    pub const ALL: [Self; 3] = [Self::Trial, Self::Try, Self::Hinted];

    pub(crate) fn folder(self) -> &'static str {
        match self {
            Self::Trial => "trials",
            Self::Try => "tries",
            Self::Hinted => "hinted",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum TrialState {
    Running,
    Interrupted,
    Current,
    Stale,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct TrialRow {
    pub dir: String,
    pub kind: TrialKind,
    pub agent: String,
    pub started: String,
    pub state: TrialState,
    pub outcome: Option<Outcome>,
    pub reason: String,
    pub turns: u32,
    pub seconds: f64,
    pub cost_usd: Option<f64>,
    pub flagged: bool,
}

/// `live.json`: who is running, until there is a result.
#[derive(Default, Serialize, Deserialize)]
struct Live {
    format: u32,
    agent: String,
    started: String,
}

#[derive(Clone)]
pub struct TrialFolder {
    pub task: String,
    pub kind: TrialKind,
    /// Relative to the studio.
    pub dir: String,
    library: Library,
    lock_file: PathBuf,
}

/// Shows other processes that a trial is running, until it is dropped or this process dies.
pub(crate) struct Running<'a> {
    folder: &'a TrialFolder,
    pub started: String,
    _lock: Lock,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if self.folder.path(RESULT).is_ok_and(|path| path.exists()) {
            let _ = self.folder.path(LIVE).and_then(|path| files::remove(&path));
        }
        let _ = files::remove(&self.folder.lock_file);
    }
}

impl TrialFolder {
    pub(crate) fn new(library: &Library, task: &str, kind: TrialKind, name: &str) -> Self {
        let (dir, lock_file) =
            (format!("runs/{task}/{}/{name}", kind.folder()), library.lock_file(&format!("trial-{name}")));
        Self { task: task.to_owned(), kind, dir, library: library.clone(), lock_file }
    }

    /// The trial whose `dir` this is.
    pub fn open(library: &Library, dir: &str) -> Result<Self> {
        let inside = Path::new(dir).strip_prefix(library.root()).unwrap_or(Path::new(dir));
        let parts: Vec<_> = inside.iter().filter_map(|part| part.to_str()).filter(|part| *part != ".").collect();
        if let ["runs", task, folder, name] = parts[..]
            && let Some(kind) = TrialKind::ALL.into_iter().find(|kind| kind.folder() == folder)
            && !parts.contains(&"..")
            && library.root().join(inside).is_dir()
        {
            return Ok(Self::new(library, task, kind, name));
        }
        Err(Error::not_found(format!("there is no trial at `{dir}`"))
            .hint("`taskwright trial list ID` shows a task's trials."))
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        Ok(self.library.own(&self.library.root().join(&self.dir).join(name))?.to_owned())
    }

    fn text(&self, name: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&files::read(&self.path(name)?)?.unwrap_or_default()).into_owned())
    }

    pub(crate) fn begin(&self, agent: &str) -> Result<Running<'_>> {
        let running = Running { folder: self, started: now(), _lock: Lock::wait(&self.lock_file)? };
        let live = Live { format: FORMAT, agent: agent.to_owned(), started: running.started.clone() };
        files::write_unsynced(&self.path(LIVE)?, serde_json::to_vec(&live).map_err(Error::internal)?)?;
        Ok(running)
    }

    /// Stores a whole trial that ran elsewhere.
    pub fn adopt(&self, stored: &mut StoredTrial, patch: &[u8], trajectory: &[u8]) -> Result<()> {
        let _running = self.begin(&stored.trial.agent)?;
        let events = taskwright_agent::atif::events(&serde_json::from_slice(trajectory).unwrap_or_default());
        self.save_work(patch, &taskwright_agent::atif::reply(&events), &events, trajectory)?;
        stored.trial.dir.clone_from(&self.dir);
        self.save(stored)
    }

    pub(crate) fn save_work(
        &self,
        patch: &[u8],
        reply: &str,
        events: &[TranscriptEvent],
        trajectory: &[u8],
    ) -> Result<()> {
        self.transcript()?.replace(events)?;
        files::write_atomic(&self.path("trajectory.json")?, trajectory)?;
        files::write_atomic(&self.path(REPLY)?, reply)?;
        files::write_atomic(&self.path(PATCH)?, patch)
    }

    pub(crate) fn save_agent_log(&self, log: &str) -> Result<()> {
        files::write_unsynced(&self.path("agent.log")?, log)
    }

    pub(crate) fn save_log(&self, log: &str) -> Result<()> {
        files::write_unsynced(&self.path(LOG)?, log)
    }

    /// Every answer that a judge has given on this trial is kept, so that calibration can see which of them changed.
    pub(crate) fn log_judgement(&self, result: &CriterionResult) -> Result<()> {
        let line = serde_json::to_string(result).map_err(Error::internal)?;
        files::write_atomic(&self.path(JUDGED)?, format!("{}{line}\n", self.text(JUDGED)?))
    }

    /// Oldest first.
    pub fn judged(&self) -> Result<Vec<CriterionResult>> {
        let damaged = |error| {
            Error::invalid(format!("is damaged: {error}"))
                .in_file(format!("{}/{JUDGED}", self.dir))
                .hint("Restore it, or remove it.")
        };
        self.text(JUDGED)?.lines().map(|line| serde_json::from_str(line).map_err(damaged)).collect()
    }

    /// Held from reading a finished trial's result to saving it, so that a regrade and an override lose neither.
    pub fn lock_grade(&self) -> Result<Lock> {
        Lock::wait(&self.lock_file.with_extension("grade"))
    }

    pub fn save(&self, stored: &StoredTrial) -> Result<()> {
        files::write_json(&self.path(RESULT)?, stored)
    }

    /// Absent until the agent has finished.
    pub fn stored(&self) -> Result<Option<StoredTrial>> {
        let mut stored: Option<StoredTrial> = files::read_json(&self.path(RESULT)?)?;
        stored.iter_mut().for_each(|stored| stored.trial.dir.clone_from(&self.dir));
        Ok(stored)
    }

    pub fn finished(&self) -> Result<StoredTrial> {
        let unfinished = || Error::not_found(format!("the trial at `{}` has not finished", self.dir));
        self.stored()?.ok_or_else(|| unfinished().hint("Wait for it, or validate again if it was interrupted."))
    }

    /// A missing patch is an error, since an empty one would be graded as doing nothing.
    pub fn patch(&self) -> Result<Vec<u8>> {
        let path = self.path(PATCH)?;
        files::read(&path)?.ok_or_else(|| {
            Error::not_found("is missing").in_file(path).hint("Restore it, or remove the trial's folder.")
        })
    }

    pub fn reply(&self) -> Result<String> {
        self.text(REPLY)
    }

    /// What the tests printed.
    pub fn log(&self) -> Result<String> {
        self.text(LOG)
    }

    pub fn transcript(&self) -> Result<Transcript> {
        Ok(Transcript::at(self.path("transcript.jsonl")?))
    }

    fn is_running(&self) -> bool {
        self.lock_file.exists() && matches!(Lock::try_take(&self.lock_file), Ok(None))
    }

    pub(crate) fn remove_if_abandoned(&self) -> Result<()> {
        if self.path(RESULT)?.exists() || self.is_running() {
            return Ok(());
        }
        files::remove(&self.lock_file)?;
        files::discard(&self.library.root().join(&self.dir))
    }

    pub fn row(&self, is_current: impl Fn(&StoredTrial) -> bool) -> Result<TrialRow> {
        let is_running = self.is_running();
        let Live { agent, started, .. } = files::read_json(&self.path(LIVE)?).ok().flatten().unwrap_or_default();
        let unfinished = TrialRow {
            dir: self.dir.clone(),
            kind: self.kind,
            state: if is_running { TrialState::Running } else { TrialState::Interrupted },
            outcome: None,
            reason: String::new(),
            turns: 0,
            seconds: started
                .parse()
                .ok()
                .filter(|_| is_running)
                .map_or(0.0, |at| jiff::Timestamp::now().duration_since(at).as_secs_f64()),
            cost_usd: None,
            flagged: false,
            agent,
            started,
        };
        Ok(match self.stored() {
            Ok(Some(stored)) if !is_running => TrialRow {
                state: if is_current(&stored) { TrialState::Current } else { TrialState::Stale },
                outcome: Some(stored.trial.grade.outcome),
                flagged: !stored.trial.grade.flags.is_empty(),
                reason: stored.trial.grade.reason,
                turns: stored.trial.turns,
                seconds: stored.trial.seconds,
                cost_usd: stored.trial.usage.cost_usd,
                agent: stored.trial.agent,
                started: stored.trial.started,
                ..unfinished
            },
            Ok(_) => unfinished,
            Err(damage) => TrialRow { reason: damage.to_string(), ..unfinished },
        })
    }
}
