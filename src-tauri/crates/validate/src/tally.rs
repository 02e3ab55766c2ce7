//! Counting trials, and telling when further ones could no longer change the verdict.

use taskwright_model::{AgentTally, HardWhen, Outcome, Trial, Usage, Validation, Verdict};

/// The 95% Wilson interval of a pass rate.
pub fn wilson(passed: u32, total: u32) -> Option<(f64, f64)> {
    const Z: f64 = 1.959_963_984_540_054;
    let (passed, total) = (f64::from(passed), f64::from(total));
    (total > 0.0).then(|| {
        let centre = passed + Z * Z / 2.0;
        let reach = Z * (passed * (total - passed) / total + Z * Z / 4.0).sqrt();
        let bound = |count: f64| (count / (total + Z * Z)).clamp(0.0, 1.0);
        (bound(centre - reach), bound(centre + reach))
    })
}

/// Means are over the trials that have a verdict. What was spent is over all of them.
pub fn tally(agent: &str, scripted: bool, trials: &[&Trial]) -> AgentTally {
    let count = |outcome| trials.iter().filter(|trial| trial.grade.outcome == outcome).count() as u32;
    let (passed, failed) = (count(Outcome::Pass), count(Outcome::Fail));
    let mean = |of: fn(&Trial) -> Option<f64>| {
        let graded = trials.iter().filter(|trial| trial.grade.outcome != Outcome::NoVerdict);
        let values: Vec<_> = graded.filter_map(|trial| of(trial)).collect();
        (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
    };
    let mut usage = Usage::default();
    trials.iter().for_each(|trial| usage += trial.usage);
    AgentTally {
        agent: agent.to_owned(),
        passed,
        failed,
        no_verdict: count(Outcome::NoVerdict),
        interval: wilson(passed, passed + failed),
        partial_reward: mean(|trial| trial.grade.partial_reward),
        mean_turns: mean(|trial| Some(trial.turns.into())),
        mean_seconds: mean(|trial| Some(trial.seconds)),
        usage,
        scripted,
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub passed: u32,
    pub failed: u32,
}

/// What makes a task hard.
#[derive(Clone, Copy, Debug)]
pub struct Bar {
    pub trials: u32,
    pub max_pass_rate: f64,
    pub hard_when: HardWhen,
}

impl Bar {
    pub fn new(rules: &Validation, trials: Option<u32>) -> Self {
        Self { trials: trials.unwrap_or(rules.trials), max_pass_rate: rules.max_pass_rate, hard_when: rules.hard_when }
    }

    /// Whether an agent stays at or under the rate, once its remaining trials cannot change that.
    pub fn stays_under(self, score: Score) -> Option<bool> {
        let graded = score.passed + score.failed;
        let total = self.trials.max(graded);
        let is_under = |passes: u32| f64::from(passes) <= self.max_pass_rate * f64::from(total) + 1e-9;
        let (worst, best) = (is_under(score.passed), is_under(total - score.failed));
        (graded > 0 && worst == best).then_some(worst)
    }

    /// `Hard` or `TooEasy`, from the scores of all the agents that count.
    pub fn verdict(self, scores: impl IntoIterator<Item = Score>) -> Option<Verdict> {
        let answers: Vec<_> = scores.into_iter().map(|score| self.stays_under(score)).collect();
        // One agent with this answer decides. The other answer takes all of them.
        let decisive = self.hard_when == HardWhen::Any;
        let is_hard = match answers.as_slice() {
            _ if answers.contains(&Some(decisive)) => decisive,
            [] => return None,
            _ if answers.contains(&None) => return None,
            _ => !decisive,
        };
        Some(if is_hard { Verdict::Hard } else { Verdict::TooEasy })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_scipy() {
        // scipy.stats.binomtest(k, n).proportion_ci(method="wilson")
        for (passed, total, low, high) in
            [(0, 5, 0.0, 0.434_482), (2, 5, 0.117_621, 0.769_276), (10, 10, 0.722_467, 1.0)]
        {
            let found = wilson(passed, total).unwrap();
            assert!((found.0 - low).abs() < 1e-6 && (found.1 - high).abs() < 1e-6, "{found:?}");
        }
        assert_eq!(wilson(0, 0), None);
    }

    #[test]
    fn a_verdict_comes_exactly_when_no_further_trial_could_change_it() {
        let verdict = |hard_when, scores: &[(u32, u32)]| {
            let bar = Bar { trials: 5, max_pass_rate: 0.4, hard_when };
            bar.verdict(scores.iter().map(|&(passed, failed)| Score { passed, failed }))
        };
        use {HardWhen::*, Verdict::*};
        assert_eq!(verdict(All, &[]), None);
        assert_eq!(verdict(All, &[(2, 2)]), None);
        assert_eq!(verdict(All, &[(2, 3), (0, 3)]), Some(Hard));
        assert_eq!(verdict(All, &[(0, 3), (0, 2)]), None);
        assert_eq!(verdict(All, &[(3, 0), (0, 0)]), Some(TooEasy));
        assert_eq!(verdict(Any, &[(3, 0), (0, 0)]), None);
        assert_eq!(verdict(Any, &[(3, 0), (0, 3)]), Some(Hard));
        assert_eq!(verdict(Any, &[(3, 0), (3, 1)]), Some(TooEasy));
        assert_eq!(verdict(All, &[(4, 6)]), Some(Hard));
    }
}
