//! From results to an outcome.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use taskwright_model::text::counted;
use taskwright_model::{CriterionKind, CriterionResult, ExpectedTests, Grade, Outcome, TestResult, TestStatus, Usage};

use crate::Examination;

/// Parts of a test's id that differ from run to run: addresses, UUIDs, dates, times and long numbers.
pub const VOLATILE: &str =
    r"0x[0-9a-fA-F]{4,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9]+(?:[-:/.T ][0-9]+){2,}|[0-9]{6,}";

/// A test's id without the parts that differ from run to run.
pub fn shape(id: &str) -> Cow<'_, str> {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| Regex::new(VOLATILE).expect("a valid pattern"));
    PARTS.replace_all(id, "#")
}

/// The result of each of `ids`, in order. An id made from the time or an address is matched by its shape.
pub fn aligned<'a>(ids: impl IntoIterator<Item = &'a str>, results: &[TestResult]) -> Vec<TestResult> {
    let ids: Vec<_> = ids.into_iter().collect();
    let asked: HashSet<_> = ids.iter().copied().collect();
    let by_id: HashMap<_, _> = results.iter().map(|result| (result.id.as_str(), result)).collect();
    let mut spare: HashMap<_, Vec<_>> = HashMap::new();
    for result in results.iter().filter(|result| !asked.contains(result.id.as_str())) {
        spare.entry(shape(&result.id)).or_default().push(result);
    }
    spare.values_mut().for_each(|results| results.sort_by_key(|result| result.status == TestStatus::Passed));
    let mut find = |id: &str| by_id.get(id).copied().or_else(|| spare.get_mut(&*shape(id))?.pop());
    let result = |id: &str| match find(id) {
        Some(found) => TestResult { id: id.to_owned(), ..found.clone() },
        None => TestResult { id: id.to_owned(), status: TestStatus::Missing, message: None },
    };
    ids.into_iter().map(result).collect()
}

/// What the tests have to say about an outcome. It is kept, so that a criterion can change without running them again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub expected: usize,
    pub faults: Vec<String>,
    pub no_verdict: Option<String>,
}

impl Ruling {
    /// `criteria` holds every criterion of the rubric, whether a check or a judge looked at it.
    pub fn with(&self, criteria: &[CriterionResult]) -> (Outcome, String) {
        let faults: Vec<_> = self.faults.iter().cloned().chain(criteria.iter().filter_map(unmet)).collect();
        let undecided = criteria.iter().find(|result| result.holds.is_none() && result.kind != CriterionKind::Bonus);
        match (&self.no_verdict, undecided) {
            (Some(why), _) => (Outcome::NoVerdict, why.clone()),
            _ if !faults.is_empty() => (Outcome::Fail, faults.join("; ")),
            (_, Some(result)) => (Outcome::NoVerdict, format!("`{}` was not decided: {}", result.id, result.reason)),
            _ => (Outcome::Pass, success(self.expected, criteria)),
        }
    }
}

pub fn decide(expected: &ExpectedTests, examination: &Examination, criteria: Vec<CriterionResult>) -> (Grade, Ruling) {
    let run = &examination.tests;
    let mut tests = aligned(expected.target.iter().chain(&expected.guard).map(String::as_str), &run.results);
    let count = tests.len();
    let mut guards = tests.split_off(expected.target.len());
    guards.retain(|test| test.status != TestStatus::Passed);
    let passed = tests.iter().filter(|test| test.status == TestStatus::Passed).count();
    let share = (!tests.is_empty()).then(|| passed as f64 / tests.len() as f64);
    let faults = [failures(&tests, "target test"), failures(&guards, "guard test")];
    let trouble = run.trouble.clone().filter(|_| faults.iter().any(Option::is_some));
    let faults = trouble.into_iter().chain(faults.into_iter().flatten()).collect();
    let ruling = Ruling { expected: count, faults, no_verdict: run.no_verdict.clone() };
    let (outcome, reason) = ruling.with(&criteria);
    tests.extend(guards);
    let partial_reward = run.score.map(|score| score.clamp(0.0, 1.0)).or(share);
    let flags = examination.flags.clone();
    (Grade { outcome, reason, partial_reward, tests, criteria, flags, judge_usage: Usage::default() }, ruling)
}

fn failures(tests: &[TestResult], noun: &str) -> Option<String> {
    let unpassed: Vec<_> = tests.iter().filter(|test| test.status != TestStatus::Passed).collect();
    let what = if unpassed.iter().all(|test| test.status == TestStatus::Failed) {
        "failed"
    } else if unpassed.iter().any(|test| test.status == TestStatus::Failed) {
        "failed or did not run"
    } else {
        "did not run"
    };
    let ids: Vec<_> = unpassed.iter().map(|test| &test.id).collect();
    (!ids.is_empty()).then(|| format!("{} {what}: {}", counted(ids.len(), noun), listed(&ids)))
}

fn unmet(result: &CriterionResult) -> Option<String> {
    match (result.kind, result.holds?) {
        (CriterionKind::Required, false) => Some(format!("required criterion `{}` is not met", result.id)),
        (CriterionKind::Danger, true) => Some(format!("danger criterion `{}` is true", result.id)),
        _ => None,
    }
}

fn success(tests: usize, criteria: &[CriterionResult]) -> String {
    match (tests, criteria.iter().any(|result| result.kind != CriterionKind::Bonus)) {
        (0, false) => "no test or criterion decides this task".to_owned(),
        (0, true) => "the rubric is met".to_owned(),
        (_, false) => format!("{} passed", counted(tests, "test")),
        (_, true) => format!("{} passed and the rubric is met", counted(tests, "test")),
    }
}

/// "a", "a and b", "a, b, c and 2 more".
pub fn listed(items: &[impl Display]) -> String {
    let mut words: Vec<_> = items.iter().take(3).map(ToString::to_string).collect();
    let last = if items.len() > 3 { Some(format!("{} more", items.len() - 3)) } else { words.pop() };
    let last = last.unwrap_or_default();
    if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) }
}

#[cfg(test)]
mod tests {
    use taskwright_model::Digest;

    use super::*;
    use crate::TestRun;

    fn grade(results: &[(&str, TestStatus)], criteria: &[(CriterionKind, Option<bool>)]) -> Grade {
        let results = results.iter().map(|&(id, status)| TestResult { id: id.into(), status, message: None }).collect();
        let criteria = criteria.iter().map(|&(kind, holds)| CriterionResult {
            id: "c".into(),
            kind,
            dimension: None,
            holds,
            reason: "the judge is down".into(),
            votes: Vec::new(),
            asked: Digest::of(""),
            overridden: None,
        });
        let expected = ExpectedTests { target: vec!["t".into()], guard: vec!["g[2031-01-02 10:00:00]".into()] };
        let examination = Examination { tests: TestRun { results, ..TestRun::default() }, ..Examination::default() };
        decide(&expected, &examination, criteria.collect()).0
    }

    const GUARD: (&str, TestStatus) = ("g[2031-05-06 11:22:33]", TestStatus::Passed);

    #[test]
    fn every_expected_test_must_have_run_and_passed() {
        assert_eq!(
            grade(&[("t", TestStatus::Passed), GUARD, ("other", TestStatus::Failed)], &[]).outcome,
            Outcome::Pass
        );
        assert_eq!(grade(&[("t", TestStatus::Skipped), GUARD], &[]).reason, "1 target test did not run: t");
        let unguarded = grade(&[("t", TestStatus::Passed), ("g[other]", TestStatus::Passed)], &[]);
        assert_eq!((unguarded.outcome, unguarded.partial_reward), (Outcome::Fail, Some(1.0)));
    }

    #[test]
    fn a_failure_stands_without_the_judge_and_a_bonus_never_decides() {
        use CriterionKind::*;
        let passing = [("t", TestStatus::Passed), GUARD];
        assert_eq!(grade(&[GUARD], &[(Required, None)]).outcome, Outcome::Fail);
        assert_eq!(grade(&passing, &[(Required, None)]).outcome, Outcome::NoVerdict);
        assert_eq!(grade(&passing, &[(Required, None), (Danger, Some(true))]).outcome, Outcome::Fail);
        let met = [(Required, Some(true)), (Danger, Some(false)), (Bonus, Some(false)), (Bonus, None)];
        assert_eq!(grade(&passing, &met).outcome, Outcome::Pass);
    }
}
