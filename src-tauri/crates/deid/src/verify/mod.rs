//! Compares a project's own tests before and after de-identification, and finds out why each broken one broke.
//!
//! Nothing here runs a test: the caller does, as a [`Laboratory`].

mod blame;
mod new_value;
mod pairing;
mod suspects;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use taskwright_model::{Result, TestResult, TestStatus, Tree, TreePath};
use ts_rs::TS;

use blame::Inquiry;
pub use new_value::SHORTEST_VALUE;
use pairing::paired;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct TestComparison {
    pub passed_before: usize,
    pub passed_after: usize,
    /// These say nothing about the rewrite.
    pub failed_before: usize,
    /// Passed before, and do not pass now.
    pub broken: Vec<BrokenTest>,
    /// Failed after the rewrite, and then passed with nothing changed.
    pub flaky: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BrokenTest {
    pub id: String,
    pub renamed_id: String,
    pub message: String,
    pub causes: Vec<Cause>,
    /// Whether the test was seen to pass with the causes undone.
    pub confirmed: bool,
    pub explanation: String,
    pub repairs: Vec<Repair>,
}

/// A replacement, at its place in the original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Cause {
    pub original: String,
    pub replacement: String,
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Repair {
    pub description: String,
    /// The command line that makes it.
    pub command: String,
    pub action: RepairAction,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum RepairAction {
    /// Leave these lines as they were. Each is `PATH:LINE`.
    KeepAt { places: Vec<String> },
    /// Leave these findings as they were, everywhere.
    Keep { findings: Vec<String> },
    /// Make the test expect what the renamed code gives.
    AcceptValue { old: String, new: String },
}

/// One replacement that the rewrite made.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub finding: String,
    /// A name is undone line by line, since paths and imports rest on it. Any other finding is undone whole.
    pub is_name: bool,
    pub file: TreePath,
    /// 0 for a whole file that was blanked or dropped.
    pub line: u32,
    pub before: String,
    pub after: String,
}

pub trait Laboratory {
    /// A test's id as the rewrite spells it.
    fn renamed(&self, id: &str) -> String;

    /// The file and line in the original at which a test is written.
    fn locate(&self, id: &str) -> Option<(TreePath, u32)>;

    fn edits(&self) -> Result<Vec<Edit>>;

    /// The results on the rewritten tree with `undone` as they were. Absent once the time for experiments is spent.
    fn run_without(&self, undone: &[&Edit]) -> Result<Option<Vec<TestResult>>>;
}

/// `log` is what the run after the rewrite printed, which is all that a test has to show if it never ran.
pub fn compare(
    source: &str,
    original: &Tree,
    before: &[TestResult],
    after: &[TestResult],
    log: &str,
    laboratory: &dyn Laboratory,
) -> Result<TestComparison> {
    let count = |results: &[TestResult], status| results.iter().filter(|result| result.status == status).count();
    let mut comparison = TestComparison {
        passed_before: count(before, TestStatus::Passed),
        passed_after: count(after, TestStatus::Passed),
        failed_before: count(before, TestStatus::Failed),
        ..TestComparison::default()
    };
    let renamed: Vec<_> = before.iter().map(|result| laboratory.renamed(&result.id)).collect();
    let now = paired(before, &renamed, after);
    let broke = |at: &usize| before[*at].status == TestStatus::Passed && !passes(now[*at]);
    let broken: Vec<_> = (0..before.len()).filter(broke).collect();
    if broken.is_empty() {
        return Ok(comparison);
    }

    let edits = laboratory.edits()?;
    let mut inquiry = Inquiry::new(source, original, before, &renamed, &edits, laboratory);
    let flaky = inquiry.mended_by(&[], &broken)?;
    let broken: Vec<_> = broken.into_iter().filter(|at| !flaky.contains(at)).collect();
    inquiry.investigate(&broken)?;
    comparison.flaky = flaky.iter().map(|at| before[*at].id.clone()).collect();
    for at in broken {
        let message = match now[at] {
            Some(result) => result.message.clone().unwrap_or_else(|| format!("It was {}.", result.status)),
            None => "It did not run.".to_owned(),
        };
        comparison.broken.push(inquiry.account(at, message, now[at].is_none().then_some(log))?);
    }
    Ok(comparison)
}

fn passes(result: Option<&TestResult>) -> bool {
    result.is_some_and(|result| result.status == TestStatus::Passed)
}
