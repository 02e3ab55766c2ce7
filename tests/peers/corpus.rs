//! Every defect in `tests/corpus` is named, and no sound task is accused.

use std::collections::BTreeSet;

use serde_json::Value;
use taskwright_test_support::corpus;

use crate::world;

const DEFECTS: [&str; 12] = [
    "private-term",
    "environment-broken",
    "reference-fails",
    "untouched-passes",
    "flaky-test",
    "answer-visible",
    "grader-fooled",
    "good-attempt-fails",
    "bad-attempt-passes",
    "unstated-requirement",
    "weak-tests",
    "prompt-gives-answer",
];

#[test]
fn each_task_raises_exactly_what_is_wrong_with_it() {
    let mut world = world();
    corpus::skip_python_shims(&mut world);
    let cases = corpus::install(&world);
    for defect in DEFECTS {
        assert!(cases.iter().filter(|case| case.findings.contains(defect)).count() >= 3, "{defect}");
    }
    assert!(cases.iter().filter(|case| case.findings.is_empty()).count() >= 15);

    let validated = |is_flaky: bool| {
        let ids = cases.iter().filter(|case| case.findings.contains("flaky-test") == is_flaky).map(|case| &*case.id);
        let result = world.run(["validate", "--json"].into_iter().chain(ids)).exits(1).json();
        result["tasks"].as_array().unwrap().clone()
    };
    let mut tasks = validated(true);
    // Repeats are most of the time, and only flaky tasks need them all.
    world.write("studio/taskwright.toml", "format = 1\n\n[validation]\nrepeats = 2\n");
    tasks.extend(validated(false));

    assert_eq!(tasks.len(), cases.len());
    let mut wrong = Vec::new();
    for case in &cases {
        let task = tasks.iter().find(|task| task["id"] == case.id).unwrap();
        // The corpus leaves tags out.
        let counts = |finding: &&Value| finding["severity"] != "note" && finding["code"] != "missing-tag";
        let findings: Vec<_> = task["findings"].as_array().unwrap().iter().filter(counts).collect();
        let codes: BTreeSet<_> = findings.iter().map(|finding| finding["code"].as_str().unwrap().to_owned()).collect();
        let is_blocked = findings.iter().any(|finding| finding["severity"] == "blocker");
        let verdict = if is_blocked { "broken" } else { "unproven" };
        let is_explained = findings.iter().all(|finding| finding["file"].is_string() && finding["mend"].is_string());
        if codes != case.findings || task["verdict"] != verdict || !is_explained {
            wrong.push(format!(
                "{} should raise {:?}, and is {}: {findings:#?}",
                case.id, case.findings, task["verdict"]
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
