//! The built-in examples are sound, and cover what their README says.

use std::collections::BTreeSet;

use serde_json::Value;
use taskwright_model::tags::{DOMAINS, domain_of};

fn items<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    value[key].as_array().unwrap().iter()
}

/// With no judge, whatever only a judge can decide has no verdict. Everything else must come out as expected.
fn assert_controls_hold(task: &Value) {
    assert_eq!(task["verdict"], "unproven", "{task:#}");
    for run in items(&task["controls"], "runs") {
        let awaits_judge = run["expected"] == "pass" && run["reason"].as_str().unwrap().contains("no judge is set up");
        assert!(run["outcome"] == run["expected"] || awaits_judge, "{}: {run:#}", task["id"]);
    }
    for kind in ["attempts/good/", "attempts/bad/"] {
        let is_of_kind = |run: &Value| run["name"].as_str().unwrap().starts_with(kind);
        assert!(items(&task["controls"], "runs").any(is_of_kind), "{} has no {kind}", task["id"]);
    }
}

#[test]
fn the_examples_pass_their_controls_with_no_findings() {
    let world = crate::world();
    world.run(["init", "--examples"]).exits(0);
    world.write("studio/taskwright.toml", "format = 1\n[validation]\nrepeats = 1\nprobe_seconds = 3600\n");
    let checked = world.run(["check", "--json"]).exits(0).json();
    let values =
        |tag: &str| items(&checked, "tasks").map(|task| task["tags"][tag].as_str().unwrap()).collect::<BTreeSet<_>>();
    assert_eq!(values("role").len(), 5);
    assert_eq!(values("category").into_iter().filter_map(domain_of).collect::<BTreeSet<_>>().len(), DOMAINS.len());
    let ids: Vec<_> = items(&checked, "tasks").map(|task| task["id"].as_str().unwrap()).collect();
    assert!(ids.len() >= 10 && ids.iter().all(|id| include_str!("../../tasks/README.md").contains(id)), "{ids:?}");

    for task in items(&world.run(["validate", "--json"]).exits(0).json(), "tasks") {
        assert_controls_hold(task);
        assert_eq!(items(task, "findings").count(), 0, "{}: {:#}", task["id"], task["findings"]);
    }
}
