//! Sorts tests by how they did before and after the solution, over every repeat.

use std::collections::HashSet;

use taskwright_grade::{TestRun, aligned, shape};
use taskwright_model::{ExpectedTests, SetAside, TestResult, TestStatus};

#[derive(Debug, Default)]
pub struct Sorted {
    pub expected: ExpectedTests,
    pub flaky: Vec<Flake>,
    /// Passed before the solution and never after it, each as it was after.
    pub broken: Vec<TestResult>,
    /// Passed on neither side, each as it was after.
    pub failing: Vec<TestResult>,
}

#[derive(Debug)]
pub struct Flake {
    /// One of the runs in which it did not pass.
    pub failure: TestResult,
    pub side: &'static str,
    pub passes: usize,
    pub runs: usize,
}

pub fn sort(untouched: &[TestRun], reference: &[TestRun], set_aside: &[SetAside]) -> Sorted {
    let mut ids = every_id(reference.iter().chain(untouched));
    let align =
        |runs: &[TestRun]| runs.iter().map(|run| aligned(ids.iter().copied(), &run.results)).collect::<Vec<_>>();
    let (before, after) = (align(untouched), align(reference));
    let families: Vec<HashSet<_>> =
        reference.iter().map(|run| run.results.iter().filter_map(|result| family(&result.id)).collect()).collect();

    let mut sorted = Sorted::default();
    for (index, id) in ids.drain(..).enumerate().filter(|(_, id)| !set_aside.iter().any(|aside| names(&aside.test, id)))
    {
        let (before, after): (Vec<_>, Vec<_>) =
            (before.iter().map(|run| &run[index]).collect(), after.iter().map(|run| &run[index]).collect());
        // A case named after data that changes, or that the solution changes, has gone and not failed.
        let is_renamed = |(result, families): (&&TestResult, &HashSet<&str>)| {
            result.status == TestStatus::Missing && family(id).is_some_and(|family| families.contains(family))
        };
        if !after.iter().zip(&families).any(is_renamed) {
            sorted.place(id, &before, &after);
        }
    }
    sorted
}

impl Sorted {
    fn place(&mut self, id: &str, before: &[&TestResult], after: &[&TestResult]) {
        let passes =
            |results: &[&TestResult]| results.iter().filter(|result| result.status == TestStatus::Passed).count();
        let has_failed = |results: &[&TestResult]| results.iter().any(|result| result.status == TestStatus::Failed);
        let (passed_before, passed_after) = (passes(before), passes(after));
        if passed_after == 0 {
            let Some(&last) = after.iter().find(|result| result.status == TestStatus::Failed).or(after.first()) else {
                return;
            };
            let is_dodged = last.status == TestStatus::Skipped && has_failed(before);
            match passed_before {
                0 if has_failed(after) || is_dodged => self.failing.push(last.clone()),
                0 => {}
                _ => self.broken.push(last.clone()),
            }
            return;
        }
        let flake = |side, results: &[&TestResult], passes| {
            let failure = results.iter().find(|result| result.status != TestStatus::Passed).filter(|_| passes > 0)?;
            Some(Flake { failure: (*failure).clone(), side, passes, runs: results.len() })
        };
        let flake = flake("the reference", after, passed_after)
            .or_else(|| flake("the untouched workspace", before, passed_before));
        // If the author lets a flaky test stand, it still decides where it tells the two sides apart.
        if passed_before == 0 || (passed_before < before.len() && passed_after == after.len()) {
            self.expected.target.push(id.to_owned());
        } else if flake.is_none() {
            self.expected.guard.push(id.to_owned());
        }
        self.flaky.extend(flake);
    }
}

/// Each test once, however its id varies between runs.
fn every_id<'a>(runs: impl Iterator<Item = &'a TestRun>) -> Vec<&'a str> {
    let (mut ids, mut known, mut shapes) = (Vec::new(), HashSet::new(), HashSet::new());
    for run in runs {
        let all = run.results.iter().map(|result| result.id.as_str());
        let new: Vec<_> = all.filter(|id| !known.contains(id) && !shapes.contains(&shape(id))).collect();
        known.extend(new.iter().copied());
        shapes.extend(new.iter().map(|id| shape(id)));
        ids.extend(new);
    }
    ids
}

/// What the cases of a parametrised test have in common.
fn family(id: &str) -> Option<&str> {
    id.split_once('[').map(|(family, _)| family).filter(|family| !family.is_empty())
}

/// Whether the author's `name` means the test `id`: all of it or its last parts, with or without its parameters.
pub fn names(name: &str, id: &str) -> bool {
    let ends_with_name =
        |id: &str| id.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '.', '/']));
    !name.is_empty() && (ends_with_name(id) || family(id).is_some_and(ends_with_name))
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Each run is a line of `+passed -failed ~skipped`.
    pub fn runs(lines: &[&str]) -> Vec<TestRun> {
        let result = |word: &str| {
            let status = match &word[..1] {
                "+" => TestStatus::Passed,
                "-" => TestStatus::Failed,
                _ => TestStatus::Skipped,
            };
            TestResult { id: word[1..].into(), status, message: None }
        };
        lines
            .iter()
            .map(|line| TestRun { results: line.split_whitespace().map(result).collect(), ..TestRun::default() })
            .collect()
    }

    fn ids(results: &[TestResult]) -> Vec<&str> {
        results.iter().map(|result| result.id.as_str()).collect()
    }

    #[test]
    fn tests_are_sorted_by_both_sides() {
        let before = runs(&["-fixed +kept +broke +gone -old -dodged ~never -collecting"]);
        let sorted = sort(&before, &runs(&["+fixed +kept -broke -old ~dodged ~never +new"]), &[]);
        assert_eq!(
            sorted.expected,
            ExpectedTests { target: vec!["fixed".into(), "new".into()], guard: vec!["kept".into()] }
        );
        assert_eq!((ids(&sorted.broken), ids(&sorted.failing)), (vec!["broke", "gone"], vec!["old", "dodged"]));
    }

    #[test]
    fn a_test_that_fails_on_the_first_run_alone_is_flaky_and_not_failing() {
        let sorted = sort(&runs(&["-t +g", "-t -g", "-t +g"]), &runs(&["-t +g", "+t +g", "+t +g"]), &[]);
        let flaky: Vec<_> =
            sorted.flaky.iter().map(|flake| (flake.failure.id.as_str(), flake.side, flake.passes)).collect();
        assert_eq!(flaky, [("t", "the reference", 2), ("g", "the untouched workspace", 2)]);
        assert!(sorted.failing.is_empty() && sorted.broken.is_empty());
    }

    #[test]
    fn ids_that_change_between_runs_are_not_flaky() {
        let before = runs(&["+at[10:00:01] +pick[a] +pick[same]"]);
        let sorted =
            sort(&before, &runs(&["+at[10:00:02] +pick[b] +pick[same]", "+at[10:00:03] +pick[c] +pick[same]"]), &[]);
        assert_eq!(sorted.expected.guard, ["at[10:00:02]", "pick[same]"]);
        assert!(sorted.flaky.is_empty() && sorted.broken.is_empty() && sorted.expected.target.is_empty(), "{sorted:?}");
    }

    #[test]
    fn a_test_that_is_set_aside_decides_nothing() {
        let aside = [SetAside { test: "test_net".into(), reason: "needs a network".into() }];
        let sorted = sort(&runs(&["+m::test_net[1] -m::best_net"]), &runs(&["-m::test_net[1] +m::best_net"]), &aside);
        assert!(sorted.broken.is_empty());
        assert_eq!(sorted.expected.target, ["m::best_net"]);
    }
}
