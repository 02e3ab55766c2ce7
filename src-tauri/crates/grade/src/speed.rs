//! Times the work beside the reference, turn and turn about, so that a busy machine slows both alike.

use std::time::Duration;

use taskwright_model::{Job, Result, SpeedCheck, TestResult, Tree};
use taskwright_sandbox::Session;
use taskwright_snapshot::patch;

use crate::Grader;
use crate::report::result_of;
use crate::stage::stage;

const DEFAULT_REPEATS: u32 = 5;

impl Grader<'_> {
    pub(crate) fn race(&self, speed: &SpeedCheck, session: &Session, work: &Tree, job: &Job) -> Result<TestResult> {
        let verdict = |failure| Ok(result_of("speed", failure));
        let reference = patch::apply(&self.bundle.agent.workspace, &self.bundle.grader.solution)?;
        if *work == reference {
            let output = session.run(self.command(&speed.command), job)?;
            return verdict((!output.succeeded()).then(|| format!("the timed command {}", output.exit)));
        }
        let rival = self.venue.start(&stage(&self.plan, self.bundle, &reference)?.for_tests, Vec::new(), job)?;
        self.start_services(&rival, job)?;
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..speed.repeats.unwrap_or(DEFAULT_REPEATS).max(1) {
            theirs.push(rival.run(self.command(&speed.command), job)?.elapsed);
            let output = session.run(self.command(&speed.command), job)?;
            if !output.succeeded() {
                return verdict(Some(format!("the timed command {}", output.exit)));
            }
            ours.push(output.elapsed);
        }
        verdict(too_slow(ours, theirs, speed.max_ratio))
    }
}

fn too_slow(ours: Vec<Duration>, theirs: Vec<Duration>, limit: f64) -> Option<String> {
    let ratio = median(ours).div_duration_f64(median(theirs));
    (ratio > limit).then(|| format!("it took {ratio:.2} times as long as the reference; the limit is {limit}"))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_medians_are_compared_so_one_stall_decides_nothing() {
        let times = |seconds: [u64; 3]| seconds.map(Duration::from_secs).to_vec();
        assert_eq!(too_slow(times([4, 90, 4]), times([2, 2, 2]), 2.0), None);
        assert!(too_slow(times([5, 5, 1]), times([2, 90, 2]), 2.0).unwrap().contains("2.50 times"));
    }
}
