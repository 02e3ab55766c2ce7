//! What users stored with a release opens, whole, in every later one. Never make these fixtures again: add a new one.

use std::path::Path;

use serde_json::json;
use taskwright_test_support::World;
use taskwright_test_support::peer::shell;

fn stored_with(format: &str) -> World {
    let world = crate::world();
    let archive = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../tests/fixtures/{format}.tar.gz"));
    shell(world.root(), r#"rm -rf studio home && tar -xzf "$1" --no-same-owner"#, &[archive.to_str().unwrap()]);
    world
}

#[test]
fn a_studio_of_format_1_keeps_its_evidence_and_exports() {
    let world = stored_with("format-1");
    let task = world.run(["check", "--json"]).exits(0).json()["tasks"][0].take();
    assert_eq!((&task["verdict"], &task["stale"]), (&json!("unproven"), &json!([])));
    let trials = task["trials"].as_array().unwrap();
    assert_eq!(trials.iter().filter(|trial| trial["outcome"] == "pass").count(), 2);
    assert_eq!(trials.iter().filter(|trial| trial["outcome"] == "fail").count(), 4);
    let shown = world.run(["trial", "show", trials[0]["dir"].as_str().unwrap()]).exits(0);
    assert!(shown.stdout.contains("scripted"), "{shown}");
    assert_eq!(world.run(["rubric", "calibrate", "short-invoices", "--json"]).json()["overall"]["labelled"], 1);
    assert_eq!(world.run(["suite", "list", "--json"]).json()["core"]["tasks"], json!(["short-invoices"]));
    world.run(["export", "--out", "../out", "--allow", "unproven"]).exits(0);
    assert!(!world.files_holding("out", "STEP_GRAMS").is_empty());
}

#[test]
fn a_vault_of_format_1_keeps_its_originals_and_its_names() {
    let world = stored_with("format-1");
    world.run(["checkout", "shipping", "../original", "--original"]).exits(0);
    assert!(world.read("original/quillfeather/parcels.py").contains("STEP_GRAMS"));

    world.run(["task", "new", "again", "--source", "shipping", "--from-commit", "HEAD"]).exits(0);
    let solution = |id: &str| world.read(format!("studio/tasks/{id}/solution.patch"));
    assert_eq!(solution("again"), solution("short-invoices"), "the name map is the same");

    world.append("studio/tasks/short-invoices/prompt.md", "Ask at Quillfeather.\n");
    assert!(world.run(["check", "short-invoices"]).exits(1).stdout.contains("private-term"));
}
