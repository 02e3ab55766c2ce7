//! All that can be learnt about a piece of work without a model.

use std::collections::BTreeMap;
use std::time::Duration;

use taskwright_model::{TestResult, TestStatus};

#[derive(Clone, Debug, Default)]
pub struct Examination {
    pub tests: TestRun,
    /// By criterion id.
    pub checks: BTreeMap<String, CheckRun>,
    /// Signs of tampering.
    pub flags: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct TestRun {
    pub results: Vec<TestResult>,
    pub score: Option<f64>,
    /// Why the command gave no results. The work may be to blame, or the environment.
    pub trouble: Option<String>,
    pub timed_out: bool,
    pub services_failed: bool,
    /// Why the work cannot be graded at all.
    pub no_verdict: Option<String>,
    /// What was printed, with the middle of a long stream cut out.
    pub log: String,
    pub elapsed: Duration,
}

impl TestRun {
    pub fn any_passed(&self) -> bool {
        self.results.iter().any(|result| result.status == TestStatus::Passed)
    }

    pub(crate) fn troubled(why: impl Into<String>, log: String) -> Self {
        Self { trouble: Some(why.into()), log, ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub struct CheckRun {
    pub holds: bool,
    /// How the command ended, and what it printed.
    pub reason: String,
    /// The shell found no such program.
    pub never_started: bool,
}
