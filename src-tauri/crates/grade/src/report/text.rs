//! The two runners that have no report of their own: `unittest -v` and `cargo test`. Their output counts only if it
//! ends as the runner ends it, so that code which prints pass lines and exits is not believed.

use std::sync::LazyLock;

use regex::Regex;
use taskwright_model::{TestResult, TestStatus};

use super::result;

fn pattern(expression: &str) -> Regex {
    Regex::new(expression).expect("a valid pattern")
}

/// Tests may print between their name and their status, so failures are read from the list at the end.
pub fn unittest(report: &str) -> Vec<TestResult> {
    static END: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^Ran [0-9]+ tests? in .*\n\s*(?:OK|FAILED)"));
    static START: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)(?:^|\.\.\. )(\w+) \(([\w.]+)\)(?: \.\.\.|\r?$)"));
    static SKIP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)(?:^|\.\.\. )(?:skipped ['\x22]|expected failure)"));
    static FAILURE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)"));
    if !END.is_match(report) {
        return Vec::new();
    }
    let id = |name: &str, place: &str| format!("{}::{name}", place.strip_suffix(&format!(".{name}")).unwrap_or(place));
    let rule = format!("{}\n", "=".repeat(70));
    let mut parts = report.split(&rule);
    let listing = parts.next().unwrap_or_default();
    let mut results = Vec::new();
    let mut next = START.captures(listing);
    while let Some(start) = next {
        let end = start.get(2).map_or(listing.len(), |place| place.end());
        next = START.captures_at(listing, end);
        let until = next.as_ref().map_or(listing.len(), |next| next.get_match().start());
        let status = if SKIP.is_match(&listing[end..until]) { TestStatus::Skipped } else { TestStatus::Passed };
        results.push(result(id(&start[1], &start[2]), status, ""));
    }
    let failures = parts.filter_map(|part| FAILURE.captures(part).map(|found| (id(&found[1], &found[2]), part)));
    results.extend(failures.map(|(id, part)| result(id, TestStatus::Failed, part)));
    results
}

pub fn libtest(report: &str) -> Vec<TestResult> {
    static TEST: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^test (.+?)(?: \(line [0-9]+\))?(?: - should panic)? \.\.\. (ok|FAILED|ignored)"));
    let (mut results, mut unconfirmed) = (Vec::new(), Vec::new());
    for line in report.lines() {
        if line.starts_with("running ") {
            unconfirmed.clear();
        } else if line.starts_with("test result: ") {
            results.append(&mut unconfirmed);
        } else if let Some(found) = TEST.captures(line) {
            let status = match &found[2] {
                "ok" => TestStatus::Passed,
                "ignored" => TestStatus::Skipped,
                _ => TestStatus::Failed,
            };
            let output =
                (status == TestStatus::Failed).then(|| report.split_once(&format!("---- {} stdout ----", &found[1])));
            let message = output.flatten().and_then(|(_, rest)| rest.trim_start().split("\n\n").next());
            unconfirmed.push(result(found[1].to_owned(), status, message.unwrap_or_default()));
        }
    }
    results
}
