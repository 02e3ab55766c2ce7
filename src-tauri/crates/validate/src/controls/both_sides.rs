//! Runs the tests before and after the solution, again and again, to learn which of them decide.

use taskwright_grade::report::result_of;
use taskwright_grade::{Examination, Grader, Submission, TestRun, aligned, changed_paths};
use taskwright_model::{ExpectedTests, Finding, Job, Result, TestMode, TestResult, TestStatus, Tree};
use taskwright_snapshot::is_test_path;

use super::repeats::Repeats;
use super::sample::Sample;
use super::sorting::{Sorted, names, sort};
use super::{blame, findings};
use crate::Bench;
use crate::bench::Reference;

pub struct BothSides<'a> {
    pub untouched: Examination,
    pub reference: Examination,
    pub expected: ExpectedTests,
    pub findings: Vec<Finding>,
    /// Present if the suite is large, and its sample came out as the whole does.
    pub sample: Option<Sample<'a>>,
}

impl Bench<'_> {
    pub(super) fn both_sides(&self, solved: &Reference, job: &Job) -> Result<BothSides<'_>> {
        let (id, workspace) = (&self.bundle.id, &self.bundle.agent.workspace);
        job.step(format!("{id}: grading the reference"));
        let reply = self.bundle.grader.answer.as_deref().unwrap_or_default();
        let reference =
            self.examine_reference(&self.grader(&ExpectedTests::default(), None)?, solved, Some(reply), job)?;
        job.step(format!("{id}: grading the untouched workspace"));
        let grader = self.grader(&ExpectedTests::default(), Some(reference.tests.elapsed.as_secs_f64()))?;
        let untouched = grader.examine(Submission { tree: workspace, reply: "" }, job)?;

        let mut sides =
            BothSides { untouched, reference, expected: ExpectedTests::default(), findings: Vec::new(), sample: None };
        let (before, after) = (&sides.untouched.tests, &sides.reference.tests);
        let is_mute = |run: &TestRun| run.trouble.is_some() || run.no_verdict.is_some();
        if is_mute(after) && is_mute(before) {
            // If the runner works without the hidden tests, it is the solution that does not fit them.
            let runner_works = reads_reports(&grader) && !after.timed_out && self.alone(&grader, job)?.any_passed();
            let what = after.trouble.as_deref().unwrap_or_default();
            sides.findings.push(if runner_works {
                findings::reference_fails(what, &after.log)
            } else {
                findings::no_report(after)
            });
            return Ok(sides);
        }
        if let Some(package) = blame::missing_package(workspace, after) {
            sides.findings.push(findings::environment_broken(&format!("`{package}` is not installed"), &after.log));
            return Ok(sides);
        }
        let Repeats { untouched: before, reference: after, sample, note } =
            self.repeat(&grader, solved, before, after, job)?;
        sides.sample = sample;
        sides.findings.extend(note);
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
        let mut best = after.into_iter().min_by_key(|run| misses(&sorted.expected, run)).unwrap_or_default();
        best.results.retain(|test| !sorted.flaky.iter().any(|flake| flake.failure.id == test.id));
        best.results.extend(sorted.flaky.iter().map(|flake| result_of(&flake.failure.id, None)));
        sides.reference.tests = best;
        sides.untouched.tests = before.into_iter().max_by_key(|run| misses(&sorted.expected, run)).unwrap_or_default();
        sides.expected = sorted.expected;
        Ok(sides)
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
        let alone = self.alone(grader, job)?;
        Ok(failing.into_iter().partition(|test| blame::is_unrelated(&self.bundle, test, &alone)))
    }

    /// The workspace's own tests, without anything that the task adds.
    fn alone(&self, grader: &Grader, job: &Job) -> Result<TestRun> {
        let mut bare = (*self.bundle).clone();
        bare.grader.hidden = Tree::default();
        let mut plan = grader.plan.clone();
        plan.tests.iter_mut().for_each(|tests| (tests.outputs, tests.speed) = (Vec::new(), None));
        Ok(Grader { bundle: &bare, venue: &self.venue, plan }.test(&bare.agent.workspace, job)?.tests)
    }
}

fn reads_reports(grader: &Grader) -> bool {
    grader.plan.tests.as_ref().is_some_and(|tests| tests.mode == TestMode::Report && tests.command.is_some())
}

fn misses(expected: &ExpectedTests, run: &TestRun) -> usize {
    let results = aligned(expected.target.iter().chain(&expected.guard).map(String::as_str), &run.results);
    results.iter().filter(|result| result.status != TestStatus::Passed).count()
}
