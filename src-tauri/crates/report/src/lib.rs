//! Figures from evidence: leaderboards, a suite's coverage, a trial's scores and a judge's calibration.

mod calibration;
mod coverage;
mod leaderboard;
mod page;
mod scores;
mod statistics;
mod table;
#[cfg(test)]
mod tests;

pub use calibration::{Agreement, Calibration, CriterionCalibration, CriterionLabel, JudgedTrial, Rewording};
pub use coverage::{Coverage, NearDuplicate, SuiteTask, TagCoverage, ValueCoverage};
pub use leaderboard::{DimensionScore, Report, Slice, Standing, TaskTrials, Uncounted};
pub use scores::{DimensionShare, Scores, Share};
pub use statistics::Estimate;
