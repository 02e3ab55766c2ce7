//! Everything that can show a task to be broken before an agent is paid, cheapest first.

mod blame;
mod both_sides;
mod examples;
mod findings;
mod probing;
mod repeats;
mod sample;
mod sorting;

use std::collections::BTreeMap;

use taskwright_audit::Answer;
use taskwright_grade::{Examination, Submission, decide};
use taskwright_library::task_folder::RUBRIC;
use taskwright_model::{
    Attempt, AttemptKind, Bundle, ControlKind, ControlRun, Controls, Digest, ExpectedTests, FORMAT, Finding,
    FindingCode, Job, Outcome, Result, SandboxKind, SandboxUsed,
};
use taskwright_sandbox::Broken;
use taskwright_snapshot::patch;

use self::both_sides::BothSides;
use self::examples::Example;
use crate::bench::Reference;
use crate::{Bench, ControlsRecord, parallel, screen, screened};

fn blank(bundle: &Bundle, sandbox: SandboxUsed) -> ControlsRecord {
    let (tests, digests) = (ExpectedTests::default(), bundle.digests());
    let controls = Controls { format: FORMAT, digests, sandbox, tests, runs: Vec::new(), findings: Vec::new() };
    ControlsRecord {
        controls,
        reference_seconds: 0.0,
        services_fail_untouched: false,
        unjudged: None,
        judge: None,
        answers: BTreeMap::new(),
    }
}

/// The controls of a task whose set-up failed.
pub fn broken_environment(bundle: &Bundle, kind: SandboxKind, broken: &Broken) -> ControlsRecord {
    let mut record = blank(bundle, SandboxUsed { kind, image_digest: None, limits: Vec::new() });
    record.controls.findings.push(findings::environment_broken(&broken.what, &broken.log));
    record
}

impl Bench<'_> {
    /// Runs the controls and stores them. `is_blocked` says that static checks have found a blocker already, and
    /// `fresh` that the judge's earlier answers are not to be reused.
    pub fn run_controls(&self, is_blocked: bool, fresh: bool, job: &Job) -> Result<()> {
        let mut record = blank(&self.bundle, self.venue.prepared.used());
        record.answers =
            self.evidence.controls().ok().flatten().filter(|_| !fresh).map(|old| old.answers).unwrap_or_default();
        record.controls.findings = self.search_for_the_answer(job)?;
        match self.reference(job)? {
            Ok(solved) => self.prove(&solved, &mut record, is_blocked, job)?,
            Err(broken) => record.controls.findings.push(findings::reference_fails(&broken.what, &broken.log)),
        }
        screen::controls(&*self.gate, &mut record.controls)?;
        self.evidence.save_controls(&record)
    }

    fn search_for_the_answer(&self, job: &Job) -> Result<Vec<Finding>> {
        job.step(format!("{}: looking for the answer on the agent's side", self.bundle.id));
        let answer = Answer::of(&self.bundle)?;
        let mut search = answer.search();
        self.venue.prepared.leavings(job, |path, bytes| {
            search.read(path, bytes);
            Ok(())
        })?;
        Ok(search.findings())
    }

    fn prove(&self, solved: &Reference, record: &mut ControlsRecord, is_blocked: bool, job: &Job) -> Result<()> {
        let BothSides { untouched, reference, expected, mut findings, sample } = self.both_sides(solved, job)?;
        self.evidence.save_control_log("untouched", &screened(&*self.gate, &untouched.tests.log)?)?;
        self.evidence.save_control_log("reference", &screened(&*self.gate, &reference.tests.log)?)?;
        record.reference_seconds = reference.tests.elapsed.as_secs_f64();
        record.services_fail_untouched = untouched.tests.services_failed;
        findings.extend(missing_programs(&reference));
        let has = |codes: &[FindingCode]| findings.iter().any(|finding| codes.contains(&finding.code));
        let (is_unsolved, is_flaky) =
            (has(&[FindingCode::EnvironmentBroken, FindingCode::ReferenceFails]), has(&[FindingCode::FlakyTest]));
        let tests_fail_untouched = decide(&expected, &untouched, self.checked(&untouched)).0.outcome == Outcome::Fail;
        record.controls.tests = expected;
        record.controls.findings.append(&mut findings);

        let mut examples = self.two_sides(solved, untouched, reference);
        if is_unsolved {
            self.record_unsolved(&examples, record);
            return Ok(());
        }
        let _ = self.proven.set(());
        if is_flaky {
            let what = "example attempts and grader probes wait until no test is flaky";
            record.controls.findings.push(findings::not_checked(what, "Mend the flaky tests, or set them aside."));
            // With its only target dropped as flaky, doing nothing would pass for that reason alone.
            examples.retain(|example| example.kind == ControlKind::Reference || tests_fail_untouched);
        } else {
            examples.extend(self.attempts(record, job)?);
        }

        // First without the judge, which is not paid to look at a task that is broken anyway.
        let mut quiet = record.clone();
        self.hear_all(&examples, &mut quiet, false, job)?;
        let is_upset = |code| quiet.controls.findings.iter().any(|finding| finding.code == code);
        let mut probed = (Vec::new(), Vec::new());
        if tests_fail_untouched && !is_flaky && !is_upset(FindingCode::ReferenceFails) {
            probed = self.probe(&record.controls.tests, record.reference_seconds, sample, job)?;
        }
        let mut found = quiet.controls.findings.iter().chain(&probed.1);
        if is_blocked || found.any(|finding| finding.clone().under(&self.bundle.waivers).blocks()) {
            *record = quiet;
        } else {
            self.hear_all(&examples, record, true, job)?;
            record.judge = self.shared.settings.judge.as_ref().map(Digest::of_value);
        }
        record.controls.runs.append(&mut probed.0);
        record.controls.findings.append(&mut probed.1);
        Ok(())
    }

    fn two_sides(&self, solved: &Reference, untouched: Examination, reference: Examination) -> Vec<Example<'_>> {
        let example = |name: &str, kind, expected, tree, reply, examination| Example {
            name: name.to_owned(),
            kind,
            expected,
            tree,
            reply,
            labels: BTreeMap::new(),
            examination,
        };
        let (workspace, answer) = (self.bundle.agent.workspace.clone(), self.bundle.grader.answer.as_deref());
        vec![
            example("untouched", ControlKind::Untouched, Outcome::Fail, workspace, None, untouched),
            example("reference", ControlKind::Reference, Outcome::Pass, solved.tree().clone(), answer, reference),
        ]
    }

    /// Until the reference passes, the deciding tests are not known, and so neither is what doing nothing scores.
    fn record_unsolved(&self, examples: &[Example], record: &mut ControlsRecord) {
        let codes = [FindingCode::EnvironmentBroken, FindingCode::ReferenceFails];
        let cause = record.controls.findings.iter().find(|finding| codes.contains(&finding.code));
        let runs = examples.iter().map(|example| {
            let (outcome, reason) = match cause {
                Some(cause) if example.kind == ControlKind::Reference && cause.code == FindingCode::ReferenceFails => {
                    (Outcome::Fail, &*cause.message)
                }
                Some(cause) if example.kind == ControlKind::Reference => (Outcome::NoVerdict, &*cause.message),
                _ => (Outcome::NoVerdict, "it cannot be graded until the reference passes"),
            };
            let Example { name, kind, expected, .. } = example;
            ControlRun { name: name.clone(), kind: *kind, expected: *expected, outcome, reason: reason.to_owned() }
        });
        record.controls.runs = runs.collect();
    }

    fn attempts(&self, record: &ControlsRecord, job: &Job) -> Result<Vec<Example<'_>>> {
        let grader = self.grader(&record.controls.tests, Some(record.reference_seconds))?;
        // The static checks name an attempt that does not apply.
        let apply = |attempt: &Attempt| patch::apply(&self.bundle.agent.workspace, &attempt.patch).ok();
        let applied: Vec<_> =
            self.bundle.grader.attempts.iter().filter_map(|attempt| Some((attempt, apply(attempt)?))).collect();
        let label = format!("{}: grading the example attempts", self.bundle.id);
        let examinations = parallel::map(&applied, self.shared.width(), &label, job, |(attempt, tree), job| {
            grader.examine(Submission { tree, reply: attempt.reply.as_deref().unwrap_or_default() }, job)
        })?;
        let examples = applied.into_iter().zip(examinations).map(|((attempt, tree), examination)| Example {
            name: attempt.stem(),
            kind: ControlKind::Attempt,
            expected: if attempt.kind == AttemptKind::Good { Outcome::Pass } else { Outcome::Fail },
            tree,
            reply: attempt.reply.as_deref(),
            labels: attempt.labels.clone(),
            examination,
        });
        Ok(examples.collect())
    }

    fn hear_all(&self, examples: &[Example], record: &mut ControlsRecord, with_judge: bool, job: &Job) -> Result<()> {
        let (known, label) = (with_judge.then_some(&record.answers), format!("{}: comparing outcomes", self.bundle.id));
        let hearings = parallel::map(examples, self.shared.width(), &label, job, |example, job| {
            self.hear(example, &record.controls.tests, known, job)
        })?;
        if with_judge && self.shared.judge.is_ok() {
            record.answers.clear();
        }
        for mut hearing in hearings {
            record.controls.runs.append(&mut hearing.runs);
            record.controls.findings.append(&mut hearing.findings);
            record.answers.append(&mut hearing.answers);
            record.unjudged = record.unjudged.take().or(hearing.unjudged);
        }
        Ok(())
    }
}

/// A check whose program is missing is never true, so as a `danger` it would never catch anything.
fn missing_programs(reference: &Examination) -> impl Iterator<Item = Finding> {
    reference.checks.iter().filter(|(_, run)| run.never_started).map(|(id, run)| {
        findings::environment_broken(&format!("the check of `{id}` uses a program that is not installed"), &run.reason)
            .at(RUBRIC, None)
            .mend("Install it in `setup`, or mend the check.")
    })
}
