//! A trial's `result.json`: the trial, and what it takes to grade it again or to overrule its judge.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use taskwright_grade::Ruling;
use taskwright_model::{Digest, Error, Grade, Outcome, Result, Trial, Usage, text};
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredTrial {
    #[serde(flatten)]
    pub trial: Trial,
    /// Set when the agent had no fair run, so that its work is never graded.
    pub setback: Option<Setback>,
    /// Absent until the tests have run on the work.
    pub ruling: Option<Ruling>,
    /// The limit that ended the agent's run, if one did.
    pub cut_short: Option<String>,
    /// What was too large or too odd to capture.
    #[serde(default)]
    pub left_out: Vec<String>,
    pub hint: Option<String>,
    /// Oldest first, and never edited: taking one back is another.
    #[serde(default)]
    pub overrides: Vec<Override>,
    /// What the judge or the check said of each criterion that is overridden now.
    #[serde(default)]
    pub overruled: BTreeMap<String, Option<bool>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Setback {
    pub worth_retrying: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Override {
    /// RFC 3339.
    pub time: String,
    pub criterion: String,
    /// Absent when an earlier override is taken back.
    pub holds: Option<bool>,
    pub reason: String,
    /// The question that it answers. Rewording the criterion ends the override.
    pub asked: Digest,
}

pub(crate) fn no_verdict(reason: impl Into<String>) -> Grade {
    Grade {
        outcome: Outcome::NoVerdict,
        reason: reason.into(),
        partial_reward: None,
        tests: Vec::new(),
        criteria: Vec::new(),
        flags: Vec::new(),
        judge_usage: Usage::default(),
    }
}

pub(crate) fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

impl StoredTrial {
    pub(crate) fn new(trial: Trial) -> Self {
        Self {
            trial,
            setback: None,
            ruling: None,
            cut_short: None,
            left_out: Vec::new(),
            hint: None,
            overrides: Vec::new(),
            overruled: BTreeMap::new(),
        }
    }

    /// A trial that another engine ran and graded.
    pub fn from_outside(trial: Trial) -> Self {
        let grade = &trial.grade;
        let mut ruling = Ruling { expected: grade.tests.len(), ..Ruling::default() };
        if grade.outcome == Outcome::Fail && ruling.with(&grade.criteria).0 != Outcome::Fail {
            ruling.faults.push(grade.reason.clone());
        }
        let setback = (grade.outcome == Outcome::NoVerdict).then_some(Setback { worth_retrying: true });
        Self { setback, ruling: Some(ruling), ..Self::new(trial) }
    }

    /// Records the author's word on a criterion, and lets the outcome follow.
    pub fn overrule(&mut self, criterion: &str, holds: Option<bool>, reason: &str) -> Result<()> {
        let criteria = &self.trial.grade.criteria;
        let Some(result) = criteria.iter().find(|result| result.id == criterion) else {
            let hint = match text::nearest(criterion, criteria.iter().map(|result| result.id.as_str())) {
                Some(nearest) => format!("The nearest is `{nearest}`."),
                None => "It was not graded against a rubric.".to_owned(),
            };
            return Err(Error::not_found(format!("this trial has no criterion `{criterion}`")).hint(hint));
        };
        if reason.trim().is_empty() {
            return Err(Error::invalid("an override needs a reason").hint("Say what the judge missed."));
        }
        let (criterion, reason) = (criterion.to_owned(), reason.trim().to_owned());
        self.overrides.push(Override { time: now(), criterion, holds, reason, asked: result.asked });
        self.lift_overrides();
        self.settle();
        Ok(())
    }

    /// Puts back what the judge and the checks said.
    pub(crate) fn lift_overrides(&mut self) {
        for result in &mut self.trial.grade.criteria {
            result.holds = self.overruled.remove(&result.id).unwrap_or(result.holds);
            result.overridden = None;
        }
    }

    /// Lays the overrides that still apply over the criteria, and works out the outcome.
    pub(crate) fn settle(&mut self) {
        let grade = &mut self.trial.grade;
        for result in &mut grade.criteria {
            let last = self.overrides.iter().rfind(|event| event.criterion == result.id && event.asked == result.asked);
            if let Some(event) = last.filter(|event| event.holds.is_some()) {
                self.overruled.insert(result.id.clone(), result.holds);
                (result.holds, result.overridden) = (event.holds, Some(event.reason.clone()));
            }
        }
        if let Some(ruling) = &self.ruling {
            (grade.outcome, grade.reason) = ruling.with(&grade.criteria);
            grade.reason.extend(self.cut_short.as_ref().map(|limit| format!(" (the agent {limit})")));
        }
    }
}
