//! The static checks, split so that the dear half is done once and the prompt can be checked on every keystroke.

use serde::{Deserialize, Serialize};
use taskwright_model::{Bundle, Finding, Result, Rubric};
use ts_rs::TS;

use crate::needs::{PromptMap, Requirements};
use crate::prompt::{Giveaways, PromptMark};
use crate::solution::Solution;
use crate::{Answer, basics};

/// All that is learned by reading the workspace and the grader. It does not depend on the prompt.
pub struct Audit {
    findings: Vec<Finding>,
    requirements: Requirements,
    giveaways: Giveaways,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PromptReview {
    /// What to underline.
    pub marks: Vec<PromptMark>,
    pub findings: Vec<Finding>,
    pub map: PromptMap,
}

impl Audit {
    pub fn of(bundle: &Bundle) -> Result<Self> {
        let solution = Solution::of(bundle)?;
        let answer = Answer::new(bundle, &solution)?;
        let mut findings = basics::patches_that_do_not_apply(bundle);
        findings.extend(answer.find_in_task(bundle, &solution)?);
        let giveaways = Giveaways::new(&solution, &answer);
        Ok(Self { findings, requirements: Requirements::new(bundle, &solution)?, giveaways })
    }

    pub fn findings(&self, prompt: &str) -> Vec<Finding> {
        let on_prompt = self.giveaways.lint(prompt).into_iter().map(|lint| lint.finding);
        self.findings.iter().cloned().chain(self.requirements.findings(prompt)).chain(on_prompt).collect()
    }

    /// The findings here are only those that an edit to the prompt can change.
    pub fn review(&self, prompt: &str, rubric: &Rubric) -> PromptReview {
        let lints = self.giveaways.lint(prompt);
        let marks = lints.iter().flat_map(|lint| lint.marks(prompt)).collect();
        let mut findings = self.requirements.findings(prompt);
        findings.extend(lints.into_iter().map(|lint| lint.finding));
        PromptReview { marks, findings, map: self.requirements.map(prompt, rubric) }
    }
}
