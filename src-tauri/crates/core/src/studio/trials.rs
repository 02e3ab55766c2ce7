//! Reading trials, live or afterwards, and what an author can do with one.

use serde::Serialize;
use taskwright_library::files;
use taskwright_library::task_folder::{attempt_files, check_name};
use taskwright_model::{Attempt, AttemptKind, Bundle, Error, ErrorCode, Result, TranscriptEvent, Trial};
use taskwright_snapshot::patch::{DiffFile, Patch};
use taskwright_validate::{
    Matrix, Override, Standing, StoredTrial, TranscriptHit, TranscriptPage, TrialFolder, TrialKind, TrialRow,
};
use ts_rs::TS;

use super::Studio;
use crate::api::operations;

operations! {
    trial_list(id: String) -> Vec<TrialRow>;
    trial_matrix(id: String) -> Matrix;
    trial(dir: String) -> TrialDetail;
    trial_transcript(dir: String, offset: usize, limit: usize) -> TranscriptPage;
    transcript_event(dir: String, index: usize) -> TranscriptEvent;
    search_transcript(dir: String, query: String) -> Vec<TranscriptHit>;
    trial_diff(dir: String) -> Vec<DiffFile>;
    trial_log(dir: String) -> String;
    control_log(id: String, name: String) -> String;
    override_criterion(dir: String, criterion: String, holds: Option<bool>, reason: String) -> Trial;
    trial_to_attempt(dir: String, kind: AttemptKind, name: String) -> Vec<String>;
}

#[derive(Debug, Serialize, TS)]
pub struct TrialDetail {
    pub task: String,
    pub row: TrialRow,
    /// Absent until the agent has finished.
    pub trial: Option<Trial>,
    pub reply: String,
    pub hint: Option<String>,
    pub overrides: Vec<Override>,
}

/// All that a finished trial left.
pub struct TrialRecord {
    pub task: String,
    pub trial: Trial,
    pub events: Vec<TranscriptEvent>,
    pub patch: Vec<u8>,
    pub reply: String,
}

impl Studio {
    /// Every run of an agent on a task, newest first, whichever process started it.
    pub fn trial_list(&self, id: &str) -> Result<Vec<TrialRow>> {
        self.library.task_dir(id)?;
        let folders = TrialKind::ALL.into_iter().map(|kind| self.evidence(id).folders(kind));
        let mut rows = self.rows(id, &folders.collect::<Result<Vec<_>>>()?.concat())?;
        rows.sort_by(|a, b| b.started.cmp(&a.started));
        Ok(rows)
    }

    /// Trials can be read while their task cannot. None of them is current then.
    fn rows(&self, id: &str, folders: &[TrialFolder]) -> Result<Vec<TrialRow>> {
        let (settings, bundle) = (self.settings()?, self.library.task(id).ok().map(Bundle::from));
        let standing = bundle.as_ref().map(|bundle| Standing::of(bundle, &settings, &self.evidence(id))).transpose()?;
        let is_current = |stored: &StoredTrial| standing.as_ref().is_some_and(|standing| standing.is_current(stored));
        folders.iter().map(|folder| folder.row(is_current)).collect()
    }

    /// Trials that count towards a verdict or once did.
    pub fn trials_of(&self, id: &str) -> Result<Vec<Trial>> {
        self.evidence(id).trials()
    }

    pub fn trial_matrix(&self, id: &str) -> Result<Matrix> {
        let status = self.task_status(id)?;
        let expected = status.controls.map(|controls| controls.tests).unwrap_or_default();
        Ok(Matrix::of(&expected, &self.library.rubric(id).unwrap_or_default(), &status.trials))
    }

    fn folder(&self, dir: &str) -> Result<TrialFolder> {
        TrialFolder::open(&self.library, dir)
    }

    pub fn trial(&self, dir: &str) -> Result<TrialDetail> {
        let folder = self.folder(dir)?;
        let row = self.rows(&folder.task, std::slice::from_ref(&folder))?.remove(0);
        let (trial, hint, overrides) =
            folder.stored()?.map(|stored| (Some(stored.trial), stored.hint, stored.overrides)).unwrap_or_default();
        Ok(TrialDetail { reply: folder.reply()?, task: folder.task, row, trial, hint, overrides })
    }

    pub fn trial_record(&self, dir: &str) -> Result<TrialRecord> {
        let folder = self.folder(dir)?;
        let (trial, events) = (folder.finished()?.trial, folder.transcript()?.events()?);
        Ok(TrialRecord { trial, events, patch: folder.patch()?, reply: folder.reply()?, task: folder.task })
    }

    /// Stores a trial that another engine ran and graded, and gives it back with its `dir`.
    pub fn record_trial(&self, task: &str, trial: Trial, patch: &[u8], trajectory: &[u8]) -> Result<Trial> {
        self.library.task_dir(task)?;
        let folder = self.evidence(task).new_folder(TrialKind::Trial, &trial.agent);
        let mut stored = StoredTrial::from_outside(trial);
        folder.adopt(&mut stored, patch, trajectory)?;
        Ok(stored.trial)
    }

    pub fn trial_transcript(&self, dir: &str, offset: &usize, limit: &usize) -> Result<TranscriptPage> {
        self.folder(dir)?.transcript()?.page(*offset, *limit)
    }

    pub fn transcript_event(&self, dir: &str, index: &usize) -> Result<TranscriptEvent> {
        self.folder(dir)?.transcript()?.event(*index)
    }

    pub fn search_transcript(&self, dir: &str, query: &str) -> Result<Vec<TranscriptHit>> {
        self.folder(dir)?.transcript()?.search(query)
    }

    /// Empty until the agent has finished.
    pub fn trial_diff(&self, dir: &str) -> Result<Vec<DiffFile>> {
        let folder = self.folder(dir)?;
        if folder.stored()?.is_none() { Ok(Vec::new()) } else { Ok(Patch::parse(&folder.patch()?)?.view()) }
    }

    pub fn trial_log(&self, dir: &str) -> Result<String> {
        self.folder(dir)?.log()
    }

    pub fn control_log(&self, id: &str, name: &str) -> Result<String> {
        self.library.task_dir(id)?;
        self.evidence(id).control_log(name)
    }

    /// Records the author's word on a criterion, or with `holds` absent takes it back. The outcome follows.
    pub fn override_criterion(&self, dir: &str, criterion: &str, holds: &Option<bool>, reason: &str) -> Result<Trial> {
        let folder = self.folder(dir)?;
        let _grading = folder.lock_grade()?;
        let mut stored = folder.finished()?;
        stored.overrule(criterion, *holds, reason)?;
        folder.save(&stored)?;
        Ok(stored.trial)
    }

    /// Keeps a trial's work and reply as an example attempt, with the author's overrides as its labels.
    pub fn trial_to_attempt(&self, dir: &str, kind: &AttemptKind, name: &str) -> Result<Vec<String>> {
        check_name("an attempt's name", name)?;
        let folder = self.folder(dir)?;
        let criteria = folder.finished()?.trial.grade.criteria.into_iter().filter(|result| result.overridden.is_some());
        let labels = criteria.filter_map(|result| Some((result.id, result.holds?))).collect();
        let reply = Some(folder.reply()?).filter(|reply| !reply.trim().is_empty());
        let attempt = Attempt { kind: *kind, name: name.to_owned(), patch: folder.patch()?, reply, labels };

        let _writing = self.library.lock_for_writing()?;
        let (task, task_dir) = (self.library.task(&folder.task)?, self.library.task_dir(&folder.task)?);
        if task.attempts.iter().any(|other| other.stem() == attempt.stem()) {
            return Err(Error::new(ErrorCode::AlreadyExists, format!("there is already {}", attempt.stem()))
                .hint("Choose another name."));
        }
        taskwright_snapshot::patch::apply(&task.workspace, &attempt.patch).map_err(|error| {
            Error::invalid(format!("the trial's work no longer applies: {}", error.message))
                .hint("Use a trial of the workspace as it stands.")
        })?;
        let written = attempt_files(&attempt)?;
        // The patch goes last: it is what makes the attempt exist.
        let mut in_order: Vec<_> = written.iter().collect();
        in_order.sort_by_key(|(path, _)| path.extension() == "patch");
        for (path, entry) in in_order {
            files::write_atomic(self.library.own(&path.under(&task_dir))?, entry.blob.read()?)?;
        }
        Ok(written.paths().map(ToString::to_string).collect())
    }
}
