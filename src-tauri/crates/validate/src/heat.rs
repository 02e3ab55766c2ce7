//! Which trial of one task to start next. Nothing here runs anything, or reads a clock.

use std::time::{Duration, Instant};

use taskwright_model::Outcome;

use crate::tally::{Bar, Score};

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(120);

/// One task's agents, a lane to each.
pub struct Heat {
    pub bar: Bar,
    pub retries: u32,
    pub lanes: Vec<Lane>,
}

#[derive(Default)]
pub struct Lane {
    /// Whether the verdict depends on it.
    pub counts: bool,
    /// Asked for by name, so it runs its full count whatever is settled.
    pub named: bool,
    pub score: Score,
    /// Finished work that waits for a grade. It is paid for, so it is never run again.
    pub ungraded: u32,
    pub running: u32,
    pub started: u32,
    /// Runs in a row that left nothing to grade.
    pub setbacks: u32,
    pub resting_until: Option<Instant>,
    pub given_up: bool,
}

#[derive(Clone, Copy)]
pub enum Finish {
    Done(Outcome),
    Setback { worth_retrying: bool },
}

impl Lane {
    pub fn add(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Pass => self.score.passed += 1,
            Outcome::Fail => self.score.failed += 1,
            Outcome::NoVerdict => self.ungraded += 1,
        }
    }

    pub fn done(&self) -> u32 {
        self.score.passed + self.score.failed + self.ungraded
    }

    /// The score if every trial in flight ends the same way.
    fn score_if(&self, all_pass: bool) -> Score {
        let Score { passed, failed } = self.score;
        if all_pass {
            Score { passed: passed + self.running, failed }
        } else {
            Score { passed, failed: failed + self.running }
        }
    }
}

impl Heat {
    /// Whether a lane needs another trial however the trials in flight end. One that might be wasted has to wait.
    pub fn wants(&self, lane: &Lane) -> bool {
        if lane.given_up || lane.done() + lane.running >= self.bar.trials || (lane.setbacks > 0 && lane.running > 0) {
            return false;
        }
        let is_settled = |all_pass| {
            let scores = self.lanes.iter().filter(|lane| lane.counts).map(|lane| lane.score_if(all_pass));
            self.bar.verdict(scores).is_some()
                || (lane.counts && self.bar.stays_under(lane.score_if(all_pass)).is_some())
        };
        lane.named || !(is_settled(true) || is_settled(false))
    }

    /// Takes the lane whose turn it is.
    pub fn start(&mut self, now: Instant) -> Option<usize> {
        let is_ready = |lane: &Lane| self.wants(lane) && lane.resting_until.is_none_or(|until| until <= now);
        let ready = self.lanes.iter().enumerate().filter(|(_, lane)| is_ready(lane));
        let (index, _) = ready.min_by_key(|(_, lane)| lane.done() + lane.running)?;
        self.lanes[index].running += 1;
        self.lanes[index].started += 1;
        Some(index)
    }

    pub fn finish(&mut self, index: usize, finish: Finish, now: Instant) {
        let lane = &mut self.lanes[index];
        lane.running -= 1;
        match finish {
            Finish::Done(outcome) => {
                lane.add(outcome);
                (lane.setbacks, lane.resting_until, lane.given_up) = (0, None, false);
            }
            Finish::Setback { worth_retrying } => {
                let retries = worth_retrying && lane.setbacks < self.retries;
                let backoff = FIRST_BACKOFF.saturating_mul(4u32.saturating_pow(lane.setbacks)).min(LONGEST_BACKOFF);
                lane.setbacks += 1;
                lane.resting_until = retries.then(|| now + backoff);
                let is_owed = lane.named && lane.done() + lane.setbacks + lane.running < self.bar.trials;
                lane.given_up = !retries && !is_owed;
            }
        }
    }

    /// The most trials that may still be started or finished.
    pub fn remaining(&self) -> usize {
        let open = self.lanes.iter().filter(|lane| lane.running > 0 || self.wants(lane));
        open.map(|lane| self.bar.trials.saturating_sub(lane.done()) as usize).sum()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use taskwright_model::HardWhen;

    use super::*;

    fn heat(lanes: usize, named: bool, hard_when: HardWhen) -> Heat {
        let lanes = (0..lanes).map(|_| Lane { counts: true, named, ..Lane::default() }).collect();
        Heat { bar: Bar { trials: 5, max_pass_rate: 0.4, hard_when }, retries: 2, lanes }
    }

    fn start_all(heat: &mut Heat, now: Instant) -> Vec<usize> {
        std::iter::from_fn(|| heat.start(now)).collect()
    }

    #[test]
    fn only_trials_that_are_sure_to_be_needed_run_at_once() {
        let (mut heat, now) = (heat(1, false, HardWhen::All), Instant::now());
        assert_eq!(start_all(&mut heat, now).len(), 3);
        heat.finish(0, Finish::Done(Outcome::Fail), now);
        assert_eq!(heat.start(now), None);
        heat.finish(0, Finish::Done(Outcome::Pass), now);
        assert_eq!(start_all(&mut heat, now).len(), 1);
    }

    #[test]
    fn a_named_agent_runs_its_full_count() {
        assert_eq!(start_all(&mut heat(1, true, HardWhen::All), Instant::now()).len(), 5);
    }

    #[test]
    fn setbacks_are_retried_after_longer_and_longer_rests_and_then_given_up() {
        let (mut heat, mut now) = (heat(1, false, HardWhen::All), Instant::now());
        for rest in [1, 4] {
            assert_eq!(heat.start(now), Some(0));
            heat.finish(0, Finish::Setback { worth_retrying: true }, now);
            now += Duration::from_secs(rest);
            assert_eq!(heat.start(now - Duration::from_millis(1)), None);
        }
        assert_eq!(start_all(&mut heat, now), [0]);
        heat.finish(0, Finish::Setback { worth_retrying: true }, now);
        assert_eq!(heat.remaining(), 0);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn stopping_early_gives_the_verdict_of_running_everything(passes: [[bool; 5]; 3], any: bool) {
            let (mut heat, now) = (heat(3, false, if any { HardWhen::Any } else { HardWhen::All }), Instant::now());
            while heat.remaining() > 0 {
                for lane in start_all(&mut heat, now) {
                    let passed = passes[lane][heat.lanes[lane].done() as usize];
                    heat.finish(lane, Finish::Done(if passed { Outcome::Pass } else { Outcome::Fail }), now);
                }
            }
            let in_full = passes.map(|lane| lane.iter().filter(|passed| **passed).count() as u32);
            let expected = heat.bar.verdict(in_full.map(|passed| Score { passed, failed: 5 - passed }));
            prop_assert_eq!(heat.bar.verdict(heat.lanes.iter().map(|lane| lane.score)), expected);
        }
    }
}
