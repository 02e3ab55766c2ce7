//! The `[tests]` table: how a piece of work is graded without a model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    /// Runs in the workspace and writes its report to `$REPORT`.
    pub command: Option<String>,
    pub mode: TestMode,
    pub timeout_seconds: Option<u32>,
    /// In `score` mode, the lowest passing score. The default is 1.
    pub min_score: Option<f64>,
    /// Tests that never decide an outcome, each with its reason.
    pub set_aside: Vec<SetAside>,
    /// Globs of the only paths that the work may change. Empty allows all.
    pub may_change: Vec<String>,
    /// Globs of paths that the work must leave alone.
    pub must_not_change: Vec<String>,
    /// Reports and data files that the work must produce.
    pub outputs: Vec<OutputCheck>,
    pub speed: Option<SpeedCheck>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum TestMode {
    /// The command writes a report of single tests.
    #[default]
    Report,
    /// Exit 0 is a pass.
    ExitCode,
    /// The command writes one number to `$REPORT`.
    Score,
    /// The agent's own tests must pass on the workspace and fail on every patch in `faults/`.
    TestsOnly,
    /// The task brings a verifier in Harbor's form, in `verifier/`.
    Verifier,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct SetAside {
    pub test: String,
    pub reason: String,
}

/// A JSON or CSV file, checked by shape and by value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct OutputCheck {
    pub path: String,
    /// A JSON Schema that the file must meet. A CSV file is read as a list of objects.
    pub schema: Option<Value>,
    /// Values that the file must hold. Objects may have further keys.
    pub expect: Option<Value>,
    /// How far a number may be from the expected one.
    pub tolerance: Option<f64>,
    /// The same, as a share of the expected number.
    pub relative_tolerance: Option<f64>,
}

/// A command timed on the work and on the reference, in the same run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct SpeedCheck {
    pub command: String,
    /// The most that the work may take, as a multiple of the reference's time.
    pub max_ratio: f64,
    pub repeats: Option<u32>,
}
