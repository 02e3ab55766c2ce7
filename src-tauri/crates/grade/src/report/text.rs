//! The runners that have no report of their own: `unittest -v`, `cargo test`, tape and `minitest -v`. Their output
//! counts only if it ends as the runner ends it, so that code which prints pass lines and exits is not believed.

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

/// tape heads the assertions of each test with its name, as a comment.
pub fn tape(report: &str) -> Vec<TestResult> {
    static END: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^1\.\.[0-9]+\r?\n# tests [0-9]+"));
    let listing = END.find(report).map_or("", |end| &report[..end.start()]);
    let test = |part: &str| {
        let (name, assertions) = part.split_once('\n')?;
        let ran = |line: &str| line.starts_with("ok ") && !line.contains("# SKIP");
        let (status, message) = match part.split_once("\nnot ok ") {
            Some((_, failure)) => (TestStatus::Failed, failure),
            None if assertions.lines().any(ran) => (TestStatus::Passed, ""),
            None => return None,
        };
        Some(result(name.trim().to_owned(), status, message))
    };
    listing.split("\n# ").skip(1).filter_map(test).collect()
}

pub fn minitest(report: &str) -> Vec<TestResult> {
    static END: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[0-9]+ runs, [0-9]+ assertions, "));
    static TEST: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^(\w[^#\n]*#test_[^\n]*?) = (?s:.*?)[0-9]+\.[0-9]+ s = ([.FES])"));
    let test = |found: regex::Captures| {
        let status = match &found[2] {
            "." => TestStatus::Passed,
            "S" => TestStatus::Skipped,
            _ => TestStatus::Failed,
        };
        let account = |ending| report.split_once(&format!("\n{}{ending}", &found[1]));
        let account = (status == TestStatus::Failed).then(|| account(" [").or(account(":\n"))).flatten();
        result(found[1].to_owned(), status, account.and_then(|(_, rest)| rest.split("\n\n").next()).unwrap_or_default())
    };
    if END.is_match(report) { TEST.captures_iter(report).map(test).collect() } else { Vec::new() }
}
