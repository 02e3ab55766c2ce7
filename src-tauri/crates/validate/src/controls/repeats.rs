//! Runs the tests on both sides again and again, so that a flaky test is not taken for a failing one.

use std::time::{Duration, Instant};

use taskwright_grade::{Grader, TestRun};
use taskwright_model::{Finding, Job, Result};

use super::findings;
use super::sample::{Sample, agrees};
use crate::bench::Reference;
use crate::{Bench, parallel};

/// No further repeat starts after this long.
const TIME_BUDGET: Duration = Duration::from_secs(15 * 60);

/// How often each side runs whole when a sample makes the other repeats.
const WHOLE_RUNS: u32 = 3;

/// Every run of the whole suite, the first included.
pub struct Repeats<'a> {
    pub untouched: Vec<TestRun>,
    pub reference: Vec<TestRun>,
    /// Present if it came out as the whole suite does.
    pub sample: Option<Sample<'a>>,
    pub note: Option<Finding>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Reference,
    Untouched,
}

impl Bench<'_> {
    pub(super) fn repeat<'a>(
        &self,
        grader: &Grader<'a>,
        solved: &Reference,
        untouched: &TestRun,
        reference: &TestRun,
        job: &Job,
    ) -> Result<Repeats<'a>> {
        let wanted = if grader.plan.tests.is_some() { self.shared.settings.validation.repeats } else { 0 };
        let first = |side| if side == Side::Reference { reference } else { untouched };
        let tree = |side| if side == Side::Reference { solved.tree() } else { &self.bundle.agent.workspace };
        // A side that hangs is not waited for twice.
        let sides = [Side::Reference, Side::Untouched].into_iter().filter(|side| !first(*side).timed_out);
        let (started, label) = (Instant::now(), format!("{}: repeating the tests", self.bundle.id));
        let in_turns = |rounds: u32, run: &(dyn Fn(Side, &Job) -> Result<TestRun> + Sync)| {
            let turns: Vec<_> = (0..rounds).flat_map(|_| sides.clone()).collect();
            let turn = |&side: &Side, job: &Job| {
                (started.elapsed() < TIME_BUDGET).then(|| Ok((side, run(side, job)?))).transpose()
            };
            parallel::map(&turns, self.shared.width(), &label, job, turn)
        };

        let mut sample = Sample::of(grader, untouched, reference).filter(|_| wanted > WHOLE_RUNS);
        let mut sampled = Vec::new();
        for rounds in [1, wanted.saturating_sub(WHOLE_RUNS + 1)] {
            let Some(part) = &sample else { break };
            sampled.extend(in_turns(rounds, &|side, job| part.test(tree(side), job))?);
            sample = sample.filter(|_| sampled.iter().flatten().all(|(side, run)| agrees(run, first(*side))));
        }
        let rounds = if sample.is_some() { WHOLE_RUNS } else { wanted }.saturating_sub(1);
        let whole = in_turns(rounds, &|side, job| match side {
            Side::Reference => Ok(self.examine_reference(grader, solved, None, job)?.tests),
            Side::Untouched => Ok(grader.test(tree(side), job)?.tests),
        })?;

        let note = whole.iter().chain(&sampled).any(Option::is_none).then(|| {
            let what = format!(
                "the tests are too slow to run {wanted} times on each side, so a flaky one may have been missed"
            );
            findings::not_checked(what, "Narrow the test command to the tests that matter.")
        });
        let mut repeats =
            Repeats { untouched: vec![untouched.clone()], reference: vec![reference.clone()], sample, note };
        for (side, run) in whole.into_iter().flatten() {
            if side == Side::Reference { &mut repeats.reference } else { &mut repeats.untouched }.push(run);
        }
        Ok(repeats)
    }
}
