//! What running a task leaves behind, and the verdict that follows from it.

use serde::{Deserialize, Serialize};
use strum::Display;
use ts_rs::TS;

use crate::tags::Tags;
use crate::{AgentSettings, CriterionKind, Digest, Digests, Dimension, EvidenceKind, Finding, SandboxKind, Usage};

/// A fault of ours, the sandbox, the provider or the judge is `NoVerdict`, never `Fail`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    Pass,
    Fail,
    NoVerdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Broken,
    Draft,
    TooEasy,
    Hard,
    Unproven,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum TestStatus {
    Passed,
    Failed,
    Skipped,
    /// Expected, and not in the report.
    Missing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TestResult {
    pub id: String,
    pub status: TestStatus,
    pub message: Option<String>,
}

/// The tests that decide an outcome, worked out by running them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ExpectedTests {
    /// Fail before the solution and pass after it.
    pub target: Vec<String>,
    /// Pass on both sides.
    pub guard: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Quote {
    pub source: EvidenceKind,
    pub text: String,
    /// The line of the patch or reply, from 1, or the index of the transcript event, from 0.
    pub position: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Vote {
    pub model: String,
    pub holds: bool,
    pub reason: String,
    pub quotes: Vec<Quote>,
    /// For a verdict that something is absent: what was looked for.
    pub searched: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CriterionResult {
    pub id: String,
    pub kind: CriterionKind,
    pub dimension: Option<Dimension>,
    /// Whether the criterion's text is true. Absent when it could not be decided.
    pub holds: Option<bool>,
    pub reason: String,
    /// Empty when a `check` decided it.
    pub votes: Vec<Vote>,
    /// Of the criterion and of who was asked, so that a regrade asks again only what changed.
    pub asked: Digest,
    /// The author's reason, when `holds` is theirs and not the judge's.
    pub overridden: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Grade {
    pub outcome: Outcome,
    pub reason: String,
    /// The share of the hidden tests that passed.
    pub partial_reward: Option<f64>,
    /// Every target test, and each guard test that did not pass.
    pub tests: Vec<TestResult>,
    pub criteria: Vec<CriterionResult>,
    /// Signs of tampering, such as a test hook that was put back before grading.
    pub flags: Vec<String>,
    pub judge_usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SandboxUsed {
    pub kind: SandboxKind,
    /// Absent when the host's toolchains stood in for the image.
    pub image_digest: Option<String>,
    /// The limits that were really applied.
    pub limits: Vec<String>,
}

/// One run that needs no agent: doing nothing, the reference, an example attempt or a probe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ControlRun {
    pub name: String,
    pub kind: ControlKind,
    pub expected: Outcome,
    pub outcome: Outcome,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ControlKind {
    Untouched,
    Reference,
    Attempt,
    Probe,
    Mutant,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Controls {
    pub format: u32,
    pub digests: Digests,
    pub sandbox: SandboxUsed,
    pub tests: ExpectedTests,
    pub runs: Vec<ControlRun>,
    pub findings: Vec<Finding>,
}

/// A trial's `result.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Trial {
    pub format: u32,
    pub agent: String,
    #[serde(flatten)]
    pub grade: Grade,
    /// Relative to the studio.
    pub dir: String,
    pub digests: Digests,
    pub settings: AgentSettings,
    pub harness_version: Option<String>,
    pub timeout_seconds: u32,
    pub sandbox: SandboxUsed,
    /// RFC 3339.
    pub started: String,
    pub seconds: f64,
    pub turns: u32,
    pub usage: Usage,
}

/// One agent's current trials on one task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AgentTally {
    pub agent: String,
    pub passed: u32,
    pub failed: u32,
    pub no_verdict: u32,
    /// The 95% Wilson interval of the pass rate.
    pub interval: Option<(f64, f64)>,
    pub partial_reward: Option<f64>,
    pub mean_turns: Option<f64>,
    pub mean_seconds: Option<f64>,
    pub usage: Usage,
    pub scripted: bool,
}

/// Where a task stands. Always derived, never stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskStatus {
    pub id: String,
    pub title: String,
    pub tags: Tags,
    pub verdict: Verdict,
    /// One sentence that says why, and names the agents behind the verdict.
    pub summary: String,
    pub findings: Vec<Finding>,
    /// Current controls.
    pub controls: Option<Controls>,
    /// Agents' current trials.
    pub trials: Vec<Trial>,
    pub agents: Vec<AgentTally>,
    /// What an edit has made stale, in words.
    pub stale: Vec<String>,
}
