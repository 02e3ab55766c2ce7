//! How far a judge agrees with the author's own labels, and how steady it is.

use std::collections::BTreeMap;

use serde::Serialize;
use taskwright_model::{Criterion, CriterionResult, Digest};
use taskwright_validate::wilson;
use ts_rs::TS;

use crate::statistics::kappa;

/// With fewer trials than this, all of them meeting a criterion says little.
const FEWEST_TRIALS: usize = 3;

pub struct JudgedTrial {
    pub dir: String,
    /// Every verdict that it has had, oldest first.
    pub verdicts: Vec<CriterionResult>,
    /// Criterion id to whether the author finds its text true.
    pub labels: BTreeMap<String, bool>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Calibration {
    pub overall: Agreement,
    pub criteria: Vec<CriterionCalibration>,
    pub labels: Vec<CriterionLabel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Agreement {
    /// Verdicts that the author has labelled too.
    pub labelled: u32,
    pub agreed: u32,
    pub rate: Option<f64>,
    /// The 95% Wilson interval of the rate.
    pub interval: Option<(f64, f64)>,
    pub kappa: Option<f64>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CriterionCalibration {
    pub id: String,
    pub agreement: Agreement,
    /// The same question about the same trial has had both answers.
    pub flips: bool,
    /// It tells no trial from another.
    pub always_met: bool,
    /// The trials whose verdict the last rewording changed.
    pub reworded: Vec<Rewording>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Rewording {
    pub dir: String,
    pub before: bool,
    pub after: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CriterionLabel {
    pub dir: String,
    pub criterion: String,
    pub holds: bool,
}

impl Agreement {
    /// Of pairs of the author's label and the judge's verdict.
    pub fn of(pairs: &[(bool, bool)]) -> Self {
        let (labelled, agreed) = (pairs.len() as u32, pairs.iter().filter(|pair| pair.0 == pair.1).count() as u32);
        let rate = (labelled > 0).then(|| f64::from(agreed) / f64::from(labelled));
        Self { labelled, agreed, rate, interval: wilson(agreed, labelled), kappa: kappa(pairs) }
    }
}

impl Calibration {
    /// Each criterion comes with the digest of the question as it would be asked now.
    pub fn of(criteria: &[(&Criterion, Digest)], trials: &[JudgedTrial]) -> Self {
        let mut all_pairs = Vec::new();
        let mut calibrate = |&(criterion, asked): &(&Criterion, Digest)| {
            let (mut pairs, mut met, mut reworded, mut flips) = (Vec::new(), Vec::new(), Vec::new(), false);
            for trial in trials {
                let verdicts = trial.verdicts.iter().filter(|it| it.id == criterion.id && it.overridden.is_none());
                let (now, earlier): (Vec<_>, Vec<_>) = verdicts.partition(|verdict| verdict.asked == asked);
                let Some(after) = now.iter().find_map(|verdict| verdict.holds) else { continue };
                flips |= now.iter().flat_map(|verdict| &verdict.votes).any(|vote| vote.holds != after);
                met.push(criterion.kind.is_met(after));
                pairs.extend(trial.labels.get(&criterion.id).map(|label| (*label, after)));
                let before = earlier.iter().rev().find_map(|verdict| verdict.holds).filter(|before| *before != after);
                reworded.extend(before.map(|before| Rewording { dir: trial.dir.clone(), before, after }));
            }
            all_pairs.extend(&pairs);
            let always_met = met.len() >= FEWEST_TRIALS && !met.contains(&false);
            CriterionCalibration {
                id: criterion.id.clone(),
                agreement: Agreement::of(&pairs),
                flips,
                always_met,
                reworded,
            }
        };
        let criteria = criteria.iter().map(&mut calibrate).collect();
        let labels = trials.iter().flat_map(|trial| {
            let label = |(id, holds): (&String, &bool)| CriterionLabel {
                dir: trial.dir.clone(),
                criterion: id.clone(),
                holds: *holds,
            };
            trial.labels.iter().map(label)
        });
        Self { overall: Agreement::of(&all_pairs), criteria, labels: labels.collect() }
    }
}
