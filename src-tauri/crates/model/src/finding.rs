//! What can be wrong with a task.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;
use ts_rs::TS;

use crate::Waiver;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FindingCode {
    /// One of the task's files cannot be read.
    InvalidTask,
    PrivateTerm,
    EnvironmentBroken,
    ReferenceFails,
    UntouchedPasses,
    FlakyTest,
    AnswerVisible,
    GraderFooled,
    GoodAttemptFails,
    BadAttemptPasses,
    /// A clean-room workspace shares a run of code with its source.
    SharedCode,
    UnstatedRequirement,
    WeakTests,
    /// A small change to the solution, such as `<` for `<=`, still passes. It may make no difference to behaviour.
    UntestedEdge,
    PromptGivesAnswer,
    /// There is no prompt yet, or nothing to grade.
    Incomplete,
    /// The prompt names the cause or the file, or reads like a specification.
    PromptStyle,
    /// A criterion is compound, vague, repeated or short of context.
    RubricStyle,
    /// The judge and the author disagree about an example attempt.
    JudgeDisagrees,
    /// The judge and an agent are of one model family.
    JudgeRelated,
    MissingTag,
    UnknownTag,
    /// A test that has nothing to do with the task fails before and after the solution.
    UnrelatedFailure,
    /// Something was not checked, and why.
    NotChecked,
}

impl FindingCode {
    pub fn severity(self) -> Severity {
        use FindingCode::*;
        match self {
            InvalidTask | PrivateTerm | EnvironmentBroken | ReferenceFails | UntouchedPasses | FlakyTest
            | AnswerVisible | GraderFooled | GoodAttemptFails | BadAttemptPasses | SharedCode => Severity::Blocker,
            UnstatedRequirement | WeakTests | PromptGivesAnswer | JudgeDisagrees | JudgeRelated | MissingTag
            | UnknownTag | Incomplete => Severity::Warning,
            PromptStyle | RubricStyle | UnrelatedFailure | UntestedEdge | NotChecked => Severity::Note,
        }
    }

    pub fn can_be_waived(self) -> bool {
        !matches!(self, Self::InvalidTask | Self::PrivateTerm | Self::EnvironmentBroken | Self::ReferenceFails)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Severity {
    Blocker,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Finding {
    pub code: FindingCode,
    pub severity: Severity,
    pub message: String,
    /// Relative to the task's folder.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// What shows it: a few lines of output, or a patch.
    pub detail: Option<String>,
    /// How to mend it.
    pub mend: Option<String>,
    /// The author's reason for letting it stand.
    pub waived: Option<String>,
}

impl Finding {
    pub fn new(code: FindingCode, message: impl Into<String>) -> Self {
        let (severity, message) = (code.severity(), message.into());
        Self { code, severity, message, file: None, line: None, detail: None, mend: None, waived: None }
    }

    pub fn at(self, file: impl ToString, line: impl Into<Option<u32>>) -> Self {
        Self { file: Some(file.to_string()), line: line.into(), ..self }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    pub fn mend(self, mend: impl Into<String>) -> Self {
        Self { mend: Some(mend.into()), ..self }
    }

    pub fn under(self, waivers: &[Waiver]) -> Self {
        let waiver = waivers.iter().find(|waiver| waiver.finding == self.code && self.code.can_be_waived());
        Self { waived: waiver.map(|waiver| waiver.reason.clone()), ..self }
    }

    pub fn blocks(&self) -> bool {
        self.severity == Severity::Blocker && self.waived.is_none()
    }
}
