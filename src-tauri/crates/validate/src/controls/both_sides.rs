//! Runs the tests before and after the solution, again and again, to learn which of them decide.

use std::time::{Duration, Instant};

use taskwright_grade::{Examination, Grader, Submission, TestRun, aligned, changed_paths};
use taskwright_model::{ExpectedTests, Finding, Job, Result, TestMode, TestResult, TestStatus, Tree};
use taskwright_snapshot::is_test_path;

use super::sorting::{Sorted, names, sort};
use super::{blame, findings};
use crate::bench::Reference;
use crate::{Bench, parallel};

/// No further repeat starts after this long.
const REPEAT_BUDGET: Duration = Duration::from_secs(15 * 60);

pub struct BothSides {
    pub untouched: Examination,
    pub reference: Examination,
    pub expected: ExpectedTests,
    pub findings: Vec<Finding>,
}

impl Bench<'_> {
    pub(super) fn both_sides(&self, solved: &Reference, job: &Job) -> Result<BothSides> {
        let (id, workspace) = (&self.bundle.id, &self.bundle.agent.workspace);
        job.step(format!("{id}: grading the reference"));
        let reply = self.bundle.grader.answer.as_deref().unwrap_or_default();
        let reference =
            self.examine_reference(&self.grader(&ExpectedTests::default(), None)?, solved, Some(reply), job)?;
        job.step(format!("{id}: grading the untouched workspace"));
        let grader = self.grader(&ExpectedTests::default(), Some(reference.tests.elapsed.as_secs_f64()))?;
        let untouched = grader.examine(Submission { tree: workspace, reply: "" }, job)?;

        let mut sides = BothSides { untouched, reference, expected: ExpectedTests::default(), findings: Vec::new() };
        let (before, after) = (&sides.untouched.tests, &sides.reference.tests);
        let is_mute = |run: &TestRun| run.trouble.is_some() || run.no_verdict.is_some();
        if is_mute(after) && is_mute(before) {
            sides.findings.push(findings::no_report(after));
            return Ok(sides);
        }
        let (before, after) = self.repeated(&grader, solved, (before, after), &mut sides.findings, job)?;
        if after.iter().all(is_mute) {
            let what = after[0].trouble.as_deref().or(after[0].no_verdict.as_deref()).unwrap_or_default();
            sides.findings.push(findings::reference_fails(what, &after[0].log));
            return Ok(sides);
        }
        let set_aside = grader.plan.tests.as_ref().map_or(&[][..], |tests| &tests.set_aside);
        for aside in set_aside
            .iter()
            .filter(|aside| !after.iter().flat_map(|run| &run.results).any(|test| names(&aside.test, &test.id)))
        {
            let what = format!("`{}` is set aside, but no test has that name", aside.test);
            sides.findings.push(findings::not_checked(what, "Spell it as the report does, or remove it."));
        }
        let mut sorted = sort(&before, &after, set_aside);
        self.leave_out_the_solutions_own_tests(&grader, solved, &mut sorted, job)?;
        let (unrelated, failing) = self.blame(&grader, sorted.failing, job)?;
        sides.findings.extend(findings::left_failing(&self.bundle, &failing));
        sides.findings.extend(findings::breaks(&self.bundle, &sorted.broken));
        sides.findings.extend(findings::flaky(&self.bundle, &sorted.flaky));
        sides.findings.extend(findings::unrelated(&self.bundle, &unrelated));
        // The run that stands for a side must be a usual one, or a flaky test would show as a second fault.
        sides.reference.tests = after.into_iter().min_by_key(|run| misses(&sorted.expected, run)).unwrap_or_default();
        sides.untouched.tests = before.into_iter().max_by_key(|run| misses(&sorted.expected, run)).unwrap_or_default();
        sides.expected = sorted.expected;
        Ok(sides)
    }

    /// Every run of each side, the `first` included. A side that hangs is not waited for twice.
    fn repeated(
        &self,
        grader: &Grader,
        solved: &Reference,
        first: (&TestRun, &TestRun),
        findings: &mut Vec<Finding>,
        job: &Job,
    ) -> Result<(Vec<TestRun>, Vec<TestRun>)> {
        let (mut before, mut after) = (vec![first.0.clone()], vec![first.1.clone()]);
        let repeats = if grader.plan.tests.is_some() { self.shared.settings.validation.repeats } else { 0 };
        let sides = [(true, first.1), (false, first.0)]
            .into_iter()
            .filter(|(_, run)| !run.timed_out)
            .map(|(is_reference, _)| is_reference);
        let turns: Vec<_> = (1..repeats).flat_map(|_| sides.clone()).collect();
        let (started, label) = (Instant::now(), format!("{}: repeating the tests", self.bundle.id));
        let runs = parallel::map(&turns, self.shared.width(), &label, job, |&is_reference, job| {
            Ok(match is_reference {
                _ if started.elapsed() > REPEAT_BUDGET => None,
                true => Some(self.examine_reference(grader, solved, None, job)?.tests),
                false => Some(grader.test(&self.bundle.agent.workspace, job)?.tests),
            })
        })?;
        let is_cut_short = runs.iter().any(Option::is_none);
        for (is_reference, run) in turns.into_iter().zip(runs) {
            if is_reference { &mut after } else { &mut before }.extend(run);
        }
        if is_cut_short {
            let what =
                format!("the tests are slow, so they ran {} times on the reference and not {repeats}", after.len());
            findings.push(findings::not_checked(what, "Narrow the test command to the tests that matter."));
        }
        Ok((before, after))
    }

    /// No agent could guess the names of tests that the solution adds, nor keep those that it removes.
    fn leave_out_the_solutions_own_tests(
        &self,
        grader: &Grader,
        solved: &Reference,
        sorted: &mut Sorted,
        job: &Job,
    ) -> Result<()> {
        let (workspace, hidden) = (&self.bundle.agent.workspace, &self.bundle.grader.hidden);
        let mut edited = changed_paths(workspace, solved.tree());
        edited.retain(|path| is_test_path(&path.to_text()) && !hidden.contains(path.as_bytes()));
        if edited.is_empty() || !reads_reports(grader) {
            return Ok(());
        }
        let mut reverted = solved.tree().clone();
        reverted.retain(|path, _| !edited.contains(path));
        reverted.overlay(
            &edited
                .iter()
                .filter_map(|path| Some((path.clone(), workspace.get(path.as_bytes())?.clone())))
                .collect::<Tree>(),
        );
        let results = grader.test(&reverted, job)?.tests.results;
        let exists = |id: &str| aligned([id], &results).iter().any(|result| result.status != TestStatus::Missing);
        if sorted.expected.target.iter().any(|id| exists(id)) {
            sorted.expected.target.retain(|id| exists(id));
        }
        sorted.broken.retain(|test| test.status != TestStatus::Missing || !exists(&test.id));
        Ok(())
    }

    /// Splits tests that fail on both sides into those that have nothing to do with the task, and the rest.
    fn blame(
        &self,
        grader: &Grader,
        failing: Vec<TestResult>,
        job: &Job,
    ) -> Result<(Vec<TestResult>, Vec<TestResult>)> {
        if failing.is_empty() || !reads_reports(grader) {
            return Ok((Vec::new(), failing));
        }
        let mut bare = (*self.bundle).clone();
        bare.grader.hidden = Tree::default();
        let mut plan = grader.plan.clone();
        // What the task adds to the report is never somebody else's failure.
        plan.tests.iter_mut().for_each(|tests| (tests.outputs, tests.speed) = (Vec::new(), None));
        let alone = Grader { bundle: &bare, venue: &self.venue, plan }.test(&bare.agent.workspace, job)?.tests;
        Ok(failing.into_iter().partition(|test| blame::is_unrelated(&self.bundle, test, &alone)))
    }
}

fn reads_reports(grader: &Grader) -> bool {
    grader.plan.tests.as_ref().is_some_and(|tests| tests.mode == TestMode::Report && tests.command.is_some())
}

fn misses(expected: &ExpectedTests, run: &TestRun) -> usize {
    let results = aligned(expected.target.iter().chain(&expected.guard).map(String::as_str), &run.results);
    results.iter().filter(|result| result.status != TestStatus::Passed).count()
}
