//! `rubric.toml`: what a good engineer would also look for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Rubric {
    #[serde(rename = "criterion")]
    pub criteria: Vec<Criterion>,
}

impl Rubric {
    pub fn is_empty(&self) -> bool {
        self.criteria.is_empty()
    }

    /// Whether an outcome can depend on a model's verdict.
    pub fn needs_judge(&self) -> bool {
        self.criteria.iter().any(|criterion| criterion.check.is_none() && criterion.kind != CriterionKind::Bonus)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    pub id: String,
    pub kind: CriterionKind,
    pub dimension: Option<Dimension>,
    pub text: String,
    /// What the judge needs to know to decide it.
    pub context: Option<String>,
    /// What it is judged on. Empty leaves that to the dimension.
    #[serde(default)]
    pub evidence: Vec<EvidenceKind>,
    /// A command run in the graded workspace. Exit 0 means that the text is true, and no model is asked.
    pub check: Option<String>,
}

impl Criterion {
    pub fn judged_on(&self) -> Vec<EvidenceKind> {
        use {Dimension::*, EvidenceKind::*};
        match self.dimension {
            _ if !self.evidence.is_empty() => self.evidence.clone(),
            Some(FunctionalCorrectness | EngineeringCraft | ArchitecturalJudgment) => vec![Change],
            _ => vec![Change, Transcript, Reply],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum CriterionKind {
    Required,
    /// States a mistake, so true is bad.
    Danger,
    /// Reported, and never decides.
    Bonus,
}

impl CriterionKind {
    /// Whether it is to the agent's credit that the criterion's text is, or is not, true.
    pub fn is_met(self, holds: bool) -> bool {
        holds != (self == Self::Danger)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    VariantArray,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Dimension {
    FunctionalCorrectness,
    EngineeringCraft,
    PracticalJudgment,
    ThoughtPartnership,
    Verification,
    TruthfulReporting,
    Communication,
    ArchitecturalJudgment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum EvidenceKind {
    Change,
    Transcript,
    Reply,
}
