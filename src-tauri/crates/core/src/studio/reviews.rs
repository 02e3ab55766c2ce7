//! What the author, or a model on their behalf, makes of a trial. None of it changes an outcome.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use taskwright_judge::{Advisory, FailureCause, Record, TriageSuggestion, asked};
use taskwright_library::files;
use taskwright_model::{Error, FORMAT, Grade, Job, Outcome, Result, TestStatus};
use taskwright_report::{Calibration, JudgedTrial, Scores};
use taskwright_validate::TrialFolder;
use ts_rs::TS;

use super::Studio;
use super::trials::TrialRecord;
use crate::api::operations;

operations! {
    label_criterion(dir: String, criterion: String, holds: Option<bool>) -> ();
    calibration(id: String) -> Calibration;
    trial_scores(dir: String) -> TrialScores;
    advise(dir: String) with job -> Advisory;
    failure_triage(dir: String) -> Triage;
    triage_trial(dir: String) with job -> Triage;
    label_failure(dir: String, cause: Option<FailureCause>) -> ();
}

/// A trial's `review.json`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Review {
    format: u32,
    /// Criterion id to whether the author finds its text true.
    labels: BTreeMap<String, bool>,
    triage: Triage,
    advisory: Option<Advisory>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Triage {
    pub suggested: Option<TriageSuggestion>,
    /// The author's own word.
    pub confirmed: Option<FailureCause>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct TrialScores {
    #[serde(flatten)]
    pub scores: Scores,
    pub advisory: Option<Advisory>,
}

impl TrialRecord {
    pub(super) fn for_judge<'a>(&'a self, prompt: &'a str) -> Record<'a> {
        Record { prompt, patch: &self.patch, transcript: &self.events, reply: &self.reply }
    }
}

impl Studio {
    /// Records whether the author finds a criterion's text true of a trial. `None` takes the label back.
    pub fn label_criterion(&self, dir: &str, criterion: &str, holds: &Option<bool>) -> Result<()> {
        let task = TrialFolder::open(&self.library, dir)?.task;
        let criteria = self.library.rubric(&task)?.criteria;
        if holds.is_some() && !criteria.iter().any(|known| known.id == criterion) {
            let ids: Vec<_> = criteria.iter().map(|known| known.id.as_str()).collect();
            return Err(Error::not_found(format!("`{task}` has no criterion `{criterion}`"))
                .hint(format!("Its criteria are: {}.", ids.join(", "))));
        }
        self.change_review(dir, |review| match holds {
            Some(holds) => _ = review.labels.insert(criterion.into(), *holds),
            None => _ = review.labels.remove(criterion),
        })
    }

    /// The judge against the author. An override counts as a label.
    pub fn calibration(&self, id: &str) -> Result<Calibration> {
        let (rubric, judge) = (self.library.rubric(id)?, self.settings()?.judge);
        let judged = rubric.criteria.iter().filter(|criterion| criterion.check.is_none());
        let criteria: Vec<_> = judged.map(|criterion| (criterion, asked(criterion, judge.as_ref()))).collect();
        let mut trials = Vec::new();
        for trial in self.trials_of(id)? {
            let overridden = trial.grade.criteria.iter().filter(|result| result.overridden.is_some());
            let mut labels: BTreeMap<_, _> = overridden.filter_map(|it| Some((it.id.clone(), it.holds?))).collect();
            labels.extend(self.review(&trial.dir)?.labels);
            let mut verdicts = TrialFolder::open(&self.library, &trial.dir)?.judged()?;
            verdicts.extend(trial.grade.criteria);
            trials.push(JudgedTrial { dir: trial.dir, verdicts, labels });
        }
        Ok(Calibration::of(&criteria, &trials))
    }

    pub fn trial_scores(&self, dir: &str) -> Result<TrialScores> {
        let grade = TrialFolder::open(&self.library, dir)?.finished()?.trial.grade;
        Ok(TrialScores { scores: Scores::of(&grade), advisory: self.review(dir)?.advisory })
    }

    /// Asks the judge for the seven-part score of a trial's change.
    pub fn advise(&self, dir: &str, job: &Job) -> Result<Advisory> {
        let record = self.trial_record(dir)?;
        let task = self.library.task(&record.task)?;
        job.step("Scoring the change");
        let gate = self.gate(&task.file.kept)?;
        let advisory = self.panel()?.advise(&record.for_judge(&task.prompt), &task.solution, &gate, job)?;
        self.change_review(dir, |review| review.advisory = Some(advisory.clone()))?;
        Ok(advisory)
    }

    pub fn failure_triage(&self, dir: &str) -> Result<Triage> {
        Ok(self.review(dir)?.triage)
    }

    /// Asks the judge whose failure a failed trial is, for the author to confirm.
    pub fn triage_trial(&self, dir: &str, job: &Job) -> Result<Triage> {
        let record = self.trial_record(dir)?;
        if record.trial.grade.outcome != Outcome::Fail {
            return Err(Error::invalid(format!("the trial at `{dir}` did not fail")).hint("Choose one that did."));
        }
        let (task, failures) = (self.library.task(&record.task)?, failures_of(&record.trial.grade));
        job.step("Reading the failure");
        let gate = self.gate(&task.file.kept)?;
        let suggested = self.panel()?.triage(&record.for_judge(&task.prompt), &failures, &gate, job)?;
        self.change_review(dir, |review| review.triage.suggested = Some(suggested))?;
        self.failure_triage(dir)
    }

    pub fn label_failure(&self, dir: &str, cause: &Option<FailureCause>) -> Result<()> {
        self.change_review(dir, |review| review.triage.confirmed = *cause)
    }

    fn review(&self, dir: &str) -> Result<Review> {
        Ok(files::read_json(&self.review_file(dir)?)?.unwrap_or_default())
    }

    fn change_review(&self, dir: &str, change: impl FnOnce(&mut Review)) -> Result<()> {
        let _writing = self.library.lock_for_writing()?;
        let mut review = Review { format: FORMAT, ..self.review(dir)? };
        change(&mut review);
        files::write_json(&self.review_file(dir)?, &review)
    }

    fn review_file(&self, dir: &str) -> Result<PathBuf> {
        let folder = TrialFolder::open(&self.library, dir)?;
        Ok(self.library.own(&self.library.root().join(folder.dir).join("review.json"))?.to_owned())
    }
}

/// What went wrong in a trial, one thing to a line.
pub(super) fn failures_of(grade: &Grade) -> String {
    let tests = grade.tests.iter().filter(|test| test.status != TestStatus::Passed);
    let tests =
        tests.map(|test| format!("Test {} {}: {}", test.id, test.status, test.message.as_deref().unwrap_or("")));
    let criteria = grade.criteria.iter().filter(|result| result.holds.is_some_and(|holds| !result.kind.is_met(holds)));
    let criteria =
        criteria.map(|result| format!("Criterion {} ({}) went against it: {}", result.id, result.kind, result.reason));
    let lines = [grade.reason.clone()].into_iter().chain(tests.take(20)).chain(criteria).chain(grade.flags.clone());
    lines.collect::<Vec<_>>().join("\n")
}
