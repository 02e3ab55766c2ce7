//! A task's evidence, held up against the task as it stands.

use std::collections::BTreeSet;

use taskwright_grade::Plan;
use taskwright_judge::asked;
use taskwright_model::text::counted;
use taskwright_model::{
    AgentSettings, Bundle, Digest, Digests, Error, ErrorCode, Finding, FindingCode, Outcome, Result, SCRIPTED_PROVIDER,
    Settings, TaskStatus, Verdict,
};

use crate::bench::is_graded_in_place;
use crate::criteria::is_judged;
use crate::heat::{Heat, Lane};
use crate::tally::{Bar, Score, tally};
use crate::{ControlsRecord, Evidence, NO_JUDGE, StoredTrial, ValidateRequest, summary};

pub struct Standing<'a> {
    pub(crate) bundle: &'a Bundle,
    pub(crate) settings: &'a Settings,
    digests: Digests,
    /// Current or not.
    controls: Option<ControlsRecord>,
    pub(crate) trials: Vec<StoredTrial>,
    damaged: Vec<Error>,
    count: Option<u32>,
}

impl<'a> Standing<'a> {
    pub fn of(bundle: &'a Bundle, settings: &'a Settings, evidence: &Evidence) -> Result<Self> {
        let (trials, mut damaged) = evidence.stored()?;
        let controls = match evidence.controls() {
            Err(error) if error.code == ErrorCode::NewerFormat => return Err(error),
            read => read.unwrap_or_else(|error| {
                damaged.push(error);
                None
            }),
        };
        let count = evidence.count(settings.validation.trials);
        Ok(Self { bundle, settings, digests: bundle.digests(), controls, trials, damaged, count })
    }

    pub fn controls(&self) -> Option<&ControlsRecord> {
        self.controls.as_ref().filter(|record| record.is_current(&self.digests))
    }

    /// The edit that means an agent has to run again, if there has been one.
    fn outdated_by(&self, stored: &StoredTrial) -> Option<&'static str> {
        let trial = &stored.trial;
        let acts = |settings: &AgentSettings| AgentSettings { enabled: None, ..settings.clone() };
        let changes = [
            (trial.digests.environment != self.digests.environment, "the workspace or the environment"),
            (trial.digests.prompt != self.digests.prompt, "the prompt"),
            (self.settings.agents.get(&trial.agent).map(acts) != Some(acts(&trial.settings)), "the agent's settings"),
            (trial.timeout_seconds != self.settings.validation.agent_timeout_seconds, "the time limit"),
            (
                is_graded_in_place(self.bundle) && !self.is_graded(stored),
                "the verifier, which needs the agent's own sandbox,",
            ),
        ];
        changes.into_iter().find_map(|(changed, what)| changed.then_some(what))
    }

    fn is_graded(&self, stored: &StoredTrial) -> bool {
        stored.setback.is_some() || stored.trial.digests.grader == self.digests.grader
    }

    pub fn is_current(&self, stored: &StoredTrial) -> bool {
        self.outdated_by(stored).is_none() && self.is_graded(stored)
    }

    /// Trials whose work still answers this task.
    pub fn gradable(&self) -> impl Iterator<Item = &StoredTrial> {
        self.trials.iter().filter(|stored| stored.setback.is_none() && self.outdated_by(stored).is_none())
    }

    /// Those of them whose grade is missing, stale or from another judge.
    pub fn awaiting_grade(&self) -> impl Iterator<Item = &StoredTrial> {
        let criteria = self.bundle.grader.rubric.criteria.iter();
        let judged = criteria.filter(|criterion| is_judged(criterion) && self.settings.judge.is_some());
        let questions: Vec<_> = judged.map(|criterion| asked(criterion, self.settings.judge.as_ref())).collect();
        self.gradable().filter(move |stored| {
            let results = &stored.trial.grade.criteria;
            let is_answered =
                |question: &Digest| results.iter().any(|result| result.asked == *question && result.holds.is_some());
            !self.is_graded(stored) || stored.ruling.is_none() || !questions.iter().all(is_answered)
        })
    }

    /// Whether the controls have to run for `request`.
    pub fn needs_controls(&self, request: &ValidateRequest) -> bool {
        let Some(record) = self.controls() else { return true };
        let judge = self.settings.judge.as_ref().filter(|_| self.bundle.grader.rubric.needs_judge());
        let awaits_judge =
            judge.is_some_and(|judge| record.unjudged.is_some() || record.judge != Some(Digest::of_value(judge)));
        // What broke an environment, such as a lost network, may have passed without any edit to the task.
        let is_environment_broken =
            record.controls.findings.iter().any(|finding| finding.code == FindingCode::EnvironmentBroken);
        let is_elsewhere = request.sandbox.is_some_and(|kind| kind != record.controls.sandbox.kind);
        request.fresh || is_environment_broken || is_elsewhere || (awaits_judge && !self.is_blocked(&[]))
    }

    /// The static findings and those of the current controls, worst first and with the author's waivers.
    fn findings(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.extend(Plan::vet(self.bundle).err().map(invalid_task));
        findings.extend(self.controls().iter().flat_map(|record| &record.controls.findings).cloned());
        findings.extend(self.damaged.iter().map(|error| {
            Finding::new(FindingCode::NotChecked, format!("some evidence cannot be read, and is left out: {error}"))
                .mend("Restore the file, or remove it.")
        }));
        let mut findings: Vec<_> = findings.into_iter().map(|finding| finding.under(&self.bundle.waivers)).collect();
        findings.sort_by_key(|finding| (finding.severity, finding.waived.is_some()));
        findings
    }

    pub fn is_blocked(&self, static_findings: &[Finding]) -> bool {
        self.findings(static_findings.to_vec()).iter().any(Finding::blocks)
    }

    /// A lane for each agent of `request`, with the trials that it already has.
    pub(crate) fn heat(&self, request: &ValidateRequest) -> Result<Heat> {
        let lanes = request.agents_in(self.settings)?.into_iter().map(|(name, agent)| {
            let mut lane = Lane { counts: counts(agent), named: !request.agents.is_empty(), ..Lane::default() };
            for stored in self.gradable().filter(|stored| stored.trial.agent == *name) {
                lane.add(if self.is_graded(stored) { stored.trial.grade.outcome } else { Outcome::NoVerdict });
            }
            lane
        });
        let rules = &self.settings.validation;
        Ok(Heat { bar: Bar::new(rules, request.trials), retries: rules.retries, lanes: lanes.collect() })
    }

    pub fn status(&self, static_findings: Vec<Finding>) -> TaskStatus {
        let findings = self.findings(static_findings);
        let trials: Vec<_> =
            self.trials.iter().filter(|stored| self.is_current(stored)).map(|stored| stored.trial.clone()).collect();
        let (mut agents, mut scores) = (Vec::new(), Vec::new());
        for (name, agent) in &self.settings.agents {
            let own: Vec<_> = trials.iter().filter(|trial| trial.agent == *name).collect();
            let tally = tally(name, agent.is_scripted(), &own);
            scores.extend(counts(agent).then_some(Score { passed: tally.passed, failed: tally.failed }));
            agents.extend((agent.is_enabled() || !own.is_empty()).then_some(tally));
        }
        let bar = Bar::new(&self.settings.validation, self.count);
        let unjudged = self.unjudged();
        let verdict = match self.controls() {
            _ if findings.iter().any(Finding::blocks) => Verdict::Broken,
            None => Verdict::Draft,
            Some(_) if unjudged.is_some() => Verdict::Unproven,
            Some(_) => bar.verdict(scores).unwrap_or(Verdict::Unproven),
        };
        let mut status = TaskStatus {
            id: self.bundle.id.clone(),
            title: self.bundle.title.clone(),
            tags: self.bundle.tags.clone(),
            verdict,
            summary: String::new(),
            findings,
            controls: self.controls().map(|record| record.controls.clone()),
            trials,
            agents,
            stale: self.stale(),
        };
        status.summary = summary::of(&status, self, bar, unjudged);
        status
    }

    /// Why a rubric that needs a judge cannot be relied on yet.
    fn unjudged(&self) -> Option<&str> {
        match &self.settings.judge {
            _ if !self.bundle.grader.rubric.needs_judge() => None,
            None => Some(NO_JUDGE),
            Some(judge) if judge.provider == SCRIPTED_PROVIDER => Some("the scripted model never counts as evidence"),
            Some(_) => self.controls()?.unjudged.as_deref(),
        }
    }

    /// What edits have made stale, leaving out what has been run again since.
    fn stale(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(old) = self.controls.as_ref().filter(|record| !record.is_current(&self.digests)) {
            let is_environment = old.controls.digests.environment != self.digests.environment;
            let what = if is_environment {
                "the workspace or the environment"
            } else {
                "the tests, the rubric or the solution"
            };
            notes.push(format!("The controls must run again: {what} changed."));
        }
        let waiting = self.gradable().filter(|stored| !self.is_graded(stored) || stored.ruling.is_none()).count();
        notes.extend(
            (waiting > 0)
                .then(|| format!("{} must be graded again. No agent has to run for that.", counted(waiting, "trial"))),
        );
        let renewed: BTreeSet<_> = self.gradable().map(|stored| &stored.trial.agent).collect();
        for (name, _) in
            self.settings.agents.iter().filter(|(name, agent)| agent.is_enabled() && !renewed.contains(name))
        {
            let last = self.trials.iter().rfind(|stored| stored.trial.agent == *name);
            notes.extend(
                last.and_then(|last| self.outdated_by(last))
                    .map(|what| format!("{name} must run again: {what} changed.")),
            );
        }
        notes
    }
}

/// Whether the verdict depends on this agent.
pub(crate) fn counts(agent: &AgentSettings) -> bool {
    agent.is_enabled() && !agent.is_scripted()
}

fn invalid_task(error: Error) -> Finding {
    Finding {
        file: error.file,
        line: error.line,
        mend: error.hint,
        ..Finding::new(FindingCode::InvalidTask, error.message)
    }
}

/// The status of a task whose files cannot be read.
pub fn unreadable(id: &str, error: Error) -> TaskStatus {
    TaskStatus {
        id: id.to_owned(),
        title: id.to_owned(),
        tags: Default::default(),
        verdict: Verdict::Broken,
        summary: format!("It cannot be read: {error}"),
        findings: vec![invalid_task(error)],
        controls: None,
        trials: Vec::new(),
        agents: Vec::new(),
        stale: Vec::new(),
    }
}
