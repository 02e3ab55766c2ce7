//! Means, intervals, draws and agreement.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;
use ts_rs::TS;

/// A mean over tasks of a figure between 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct Estimate {
    pub value: f64,
    /// Student's 95% interval, cut to 0 and 1. Absent with one task.
    pub interval: Option<(f64, f64)>,
}

impl Estimate {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        let (value, count) = (mean(values.iter().copied())?, values.len() as f64);
        let interval = StudentsT::new(0.0, 1.0, count - 1.0).ok().map(|t| {
            let reach = t.inverse_cdf(0.975) * values.iter().std_dev() / count.sqrt();
            ((value - reach).max(0.0), (value + reach).min(1.0))
        });
        Some(Self { value, interval })
    }
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The best of `k` scores drawn without replacement, averaged over every such draw. For scores of 0 and 1 this is the
/// unbiased estimate of pass@k.
pub fn best_of(k: usize, mut scores: Vec<f64>) -> f64 {
    scores.sort_by(|a, b| b.total_cmp(a));
    let mut none_drawn_yet = 1.0;
    let mut expected = 0.0;
    for (rank, score) in scores.iter().enumerate() {
        let is_drawn = (k as f64 / (scores.len() - rank) as f64).min(1.0);
        expected += none_drawn_yet * is_drawn * score;
        none_drawn_yet *= 1.0 - is_drawn;
    }
    expected
}

/// Cohen's kappa. Absent when both sides always give one and the same answer, so that chance explains everything.
pub fn kappa(pairs: &[(bool, bool)]) -> Option<f64> {
    let share = |test: fn(&(bool, bool)) -> bool| mean(pairs.iter().map(|pair| f64::from(test(pair))));
    let (agreed, first, second) = (share(|pair| pair.0 == pair.1)?, share(|pair| pair.0)?, share(|pair| pair.1)?);
    let by_chance = first * second + (1.0 - first) * (1.0 - second);
    (by_chance < 1.0).then(|| (agreed - by_chance) / (1.0 - by_chance))
}
