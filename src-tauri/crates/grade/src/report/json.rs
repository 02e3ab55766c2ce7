//! The JSON that Jest, Vitest, RSpec and `go test` write with no plug-in.

use std::collections::HashMap;

use serde_json::Value;
use taskwright_model::{TestResult, TestStatus, WORKSPACE_DIR};

use super::result;

/// One document, perhaps after other output.
pub fn document(report: &str) -> Vec<TestResult> {
    let starts = report.match_indices("{\"").chain(report.match_indices("{\n")).map(|(start, _)| start).take(200);
    let documents =
        starts.filter_map(|start| serde_json::Deserializer::from_str(&report[start..]).into_iter().next()?.ok());
    let read = |document: Value| [jest(&document), rspec(&document)].concat();
    documents.map(read).find(|results| !results.is_empty()).unwrap_or_default()
}

fn jest(document: &Value) -> Vec<TestResult> {
    let mut results = Vec::new();
    for file in items(&document["testResults"]) {
        let path = text(&file["name"]).trim_start_matches(WORKSPACE_DIR).trim_start_matches('/');
        let tests = items(&file["assertionResults"]);
        if tests.is_empty() && file["status"] == "failed" {
            results.push(result(path.to_owned(), TestStatus::Failed, text(&file["message"])));
        }
        for test in tests {
            let titles = items(&test["ancestorTitles"]).iter().chain([&test["title"]]).map(text);
            let id: Vec<_> = [path].into_iter().chain(titles).filter(|part| !part.is_empty()).collect();
            let message: Vec<_> = items(&test["failureMessages"]).iter().map(text).collect();
            results.push(result(id.join("::"), status(&test["status"]), &message.join("\n")));
        }
    }
    results
}

fn rspec(document: &Value) -> Vec<TestResult> {
    let examples = items(&document["examples"]).iter().map(|example| {
        let id =
            format!("{}::{}", text(&example["file_path"]).trim_start_matches("./"), text(&example["full_description"]));
        result(id, status(&example["status"]), text(&example["exception"]["message"]))
    });
    let has_errors = document["summary"]["errors_outside_of_examples_count"].as_u64().is_some_and(|count| count > 0);
    let messages: Vec<_> = items(&document["messages"]).iter().map(text).collect();
    let outside = has_errors.then(|| result("outside of examples".into(), TestStatus::Failed, &messages.join("\n")));
    examples.chain(outside).collect()
}

/// One event to a line. A test that started and never ended has failed, and so has a package that did not build.
pub fn go(report: &str) -> Vec<TestResult> {
    let mut results = Vec::new();
    let mut running: HashMap<String, String> = HashMap::new();
    let events = report.lines().filter(|line| line.starts_with('{') && line.contains("\"Action\""));
    for event in events.filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let package = text(&event["Package"]);
        let Some(test) = event["Test"].as_str() else {
            let has_tests = || results.iter().any(|seen: &TestResult| seen.id.starts_with(&format!("{package}::")));
            if event["Action"] == "fail" && !has_tests() {
                results.push(result(package.to_owned(), TestStatus::Failed, "the package did not build or start"));
            }
            continue;
        };
        let id = format!("{package}::{test}");
        match text(&event["Action"]) {
            "run" => drop(running.insert(id, String::new())),
            "output" => running.get_mut(&id).into_iter().for_each(|output| output.push_str(text(&event["Output"]))),
            "pass" | "fail" | "skip" => {
                let output = running.remove(&id).unwrap_or_default();
                results.push(result(id, status(&event["Action"]), &output));
            }
            _ => {}
        }
    }
    let mut unfinished: Vec<_> = running.into_iter().collect();
    unfinished.sort();
    results.extend(unfinished.into_iter().map(|(id, output)| result(id, TestStatus::Failed, &output)));
    results
}

fn status(word: &Value) -> TestStatus {
    match text(word) {
        "pass" | "passed" => TestStatus::Passed,
        "skip" | "skipped" | "pending" | "todo" | "disabled" => TestStatus::Skipped,
        _ => TestStatus::Failed,
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
