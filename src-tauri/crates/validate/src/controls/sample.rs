//! A large suite cut down to the test files that matter, for runs that are made many times.
//!
//! A sample is only ever a shortcut. Whatever it finds that is out of the ordinary is put to the whole suite.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use taskwright_grade::{Grader, TestRun, aligned};
use taskwright_model::{Job, Result, TestStatus, Tree, TreePath};

use super::blame::is_named_after;

/// A suite that is smaller or quicker than this is always run whole.
const FEWEST_TESTS: usize = 100;
const SHORTEST_RUN: Duration = Duration::from_secs(1);

/// Files that hold tests and nothing that other tests need.
static TEST_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^test_.*\.(py|rb)$|_(test|spec)\.(py|rb)$|\.(test|spec)\.[cm]?[jt]sx?$|Tests?\.java$")
        .expect("a valid pattern")
});

pub struct Sample<'a> {
    pub grader: Grader<'a>,
    left_out: HashSet<TreePath>,
}

impl<'a> Sample<'a> {
    /// The hidden test files, and those in which a test failed on either side.
    pub fn of(grader: &Grader<'a>, untouched: &TestRun, reference: &TestRun) -> Option<Self> {
        if reference.results.len() < FEWEST_TESTS || reference.elapsed < SHORTEST_RUN {
            return None;
        }
        let failed: Vec<_> = untouched
            .results
            .iter()
            .chain(&reference.results)
            .filter(|test| test.status == TestStatus::Failed)
            .collect();
        let (workspace, hidden) = (&grader.bundle.agent.workspace, &grader.bundle.grader.hidden);
        let is_spare = |path: &&TreePath| {
            let name = path.file_name();
            TEST_FILE.is_match(&name)
                && !hidden.contains(path.as_bytes())
                && !failed.iter().any(|test| is_named_after(&test.id, &name))
        };
        let left_out: HashSet<_> = workspace.paths().filter(is_spare).cloned().collect();
        let mut grader = grader.clone();
        grader.plan.exempt.extend(left_out.iter().map(ToString::to_string));
        (!left_out.is_empty()).then_some(Self { grader, left_out })
    }

    pub fn test(&self, work: &Tree, job: &Job) -> Result<TestRun> {
        let mut work = work.clone();
        work.retain(|path, _| !self.left_out.contains(path));
        Ok(self.grader.test(&work, job)?.tests)
    }
}

/// Whether every test of a sample's run came out as in the `whole` run, and every failure there was among them.
pub fn agrees(sample: &TestRun, whole: &TestRun) -> bool {
    let statuses: HashMap<_, _> = whole.results.iter().map(|test| (test.id.as_str(), test.status)).collect();
    let failed = whole.results.iter().filter(|test| test.status == TestStatus::Failed).map(|test| test.id.as_str());
    sample.trouble.is_some() == whole.trouble.is_some()
        && sample
            .results
            .iter()
            .all(|test| statuses.get(test.id.as_str()).copied().unwrap_or(TestStatus::Passed) == test.status)
        && aligned(failed, &sample.results).iter().all(|test| test.status == TestStatus::Failed)
}

#[cfg(test)]
mod tests {
    use super::super::sorting::tests::runs;
    use super::*;

    #[test]
    fn a_sample_agrees_only_if_it_shows_the_same_results_and_every_failure() {
        let agreement = |sample| {
            let runs = runs(&[sample, "+a +b -c"]);
            agrees(&runs[0], &runs[1])
        };
        assert!(agreement("+a -c"));
        assert!(!agreement("-a -c") && !agreement("+a +c") && !agreement("+a") && !agreement("-c -new"));
    }
}
