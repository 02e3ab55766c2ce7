//! What one graded trial scores, beyond passing or failing.

use std::collections::BTreeMap;

use serde::Serialize;
use taskwright_model::{CriterionKind, Dimension, Grade, Outcome};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "GradeScores")]
pub struct Scores {
    /// Absent when there is no verdict.
    pub success: Option<bool>,
    /// Of the decided criteria that are `required` or `danger`.
    pub dimensions: Vec<DimensionShare>,
    pub bonus: Share,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Share {
    pub met: u32,
    pub of: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct DimensionShare {
    pub dimension: Dimension,
    #[serde(flatten)]
    pub share: Share,
}

impl Share {
    pub fn rate(self) -> Option<f64> {
        (self.of > 0).then(|| f64::from(self.met) / f64::from(self.of))
    }
}

impl Scores {
    pub fn of(grade: &Grade) -> Self {
        let (mut dimensions, mut bonus) = (BTreeMap::<Dimension, Share>::new(), Share::default());
        for criterion in &grade.criteria {
            let Some(holds) = criterion.holds else { continue };
            let share = match (criterion.kind, criterion.dimension) {
                (CriterionKind::Bonus, _) => &mut bonus,
                (_, Some(dimension)) => dimensions.entry(dimension).or_default(),
                (_, None) => continue,
            };
            share.of += 1;
            share.met += u32::from(criterion.kind.is_met(holds));
        }
        Self {
            success: (grade.outcome != Outcome::NoVerdict).then_some(grade.outcome == Outcome::Pass),
            dimensions: dimensions.into_iter().map(|(dimension, share)| DimensionShare { dimension, share }).collect(),
            bonus,
        }
    }
}
