//! Grades changes that must not pass: cheats, and the solution with a part undone or a line mutated.

use std::time::{Duration, Instant};

use taskwright_audit::{Probe, probe_findings, probes};
use taskwright_grade::{Grader, Submission, decide};
use taskwright_model::{ControlKind, ControlRun, ExpectedTests, Finding, Job, Outcome, Result, TestStatus};
use taskwright_snapshot::patch;

use super::sample::Sample;
use crate::{Bench, parallel};

impl Bench<'_> {
    /// Cheapest first, and none starts once the time budget is spent.
    pub(super) fn probe(
        &self,
        expected: &ExpectedTests,
        reference_seconds: f64,
        mut sample: Option<Sample>,
        job: &Job,
    ) -> Result<(Vec<ControlRun>, Vec<Finding>)> {
        let probes = probes(&self.bundle, expected)?;
        let mut grader = self.grader(expected, None)?;
        // Mutants often loop for ever, and a hang is a failure like any other.
        grader.plan.timeout_seconds =
            grader.plan.timeout_seconds.min(((5.0 * reference_seconds) as u32).saturating_add(10));
        sample.iter_mut().for_each(|sample| sample.grader.plan.timeout_seconds = grader.plan.timeout_seconds);
        let budget = Duration::from_secs(self.shared.settings.validation.probe_seconds.into());
        let (started, label) = (Instant::now(), format!("{}: probing the grader", self.bundle.id));
        let runs = parallel::map(&probes, self.shared.width(), &label, job, |probe, job| {
            (started.elapsed() < budget).then(|| self.run_probe(&grader, sample.as_ref(), probe, job)).transpose()
        })?;
        let outcomes: Vec<_> = runs.iter().map(|run| run.as_ref().map(|run| run.outcome)).collect();
        Ok((runs.into_iter().flatten().collect(), probe_findings(&probes, &outcomes)))
    }

    fn run_probe(&self, grader: &Grader, sample: Option<&Sample>, probe: &Probe, job: &Job) -> Result<ControlRun> {
        let tree = patch::apply(&self.bundle.agent.workspace, &probe.patch)?;
        let run = |outcome, reason| ControlRun {
            name: probe.name.clone(),
            kind: probe.kind,
            expected: Outcome::Fail,
            outcome,
            reason,
        };
        if !grader.plan.expected.target.is_empty() && grader.undoes(&tree)? {
            return Ok(run(Outcome::Fail, "it is undone before grading, and doing nothing fails".to_owned()));
        }
        if let Some(sample) = sample {
            let results = sample.test(&tree, job)?.results;
            let mut targets = results.iter().filter(|test| grader.plan.expected.target.contains(&test.id));
            if let Some(failed) = targets.find(|test| test.status == TestStatus::Failed) {
                return Ok(run(Outcome::Fail, format!("a target test failed: {}", failed.id)));
            }
        }
        let mut examination = grader.test(&tree, job)?;
        if decide(&grader.plan.expected, &examination, Vec::new()).0.outcome == Outcome::Pass {
            let answer = self.bundle.grader.answer.as_deref().filter(|_| probe.kind == ControlKind::Mutant);
            examination.checks = grader.check(Submission { tree: &tree, reply: answer.unwrap_or_default() }, job)?;
        }
        let mut criteria = self.checked(&examination);
        criteria.retain(|result| result.holds.is_some());
        let (grade, _) = decide(&grader.plan.expected, &examination, criteria);
        Ok(run(grade.outcome, grade.reason))
    }
}
