//! Suites and their coverage.

use serde_json::json;

use crate::world;

#[test]
fn a_suite_shows_its_gaps_and_twins_and_keeps_the_authors_comments() {
    let world = world();
    world.greeting_task("");
    world.append("studio/tasks/greet/task.toml", "[tags]\nrole = \"PM\"\n");
    world.run(["task", "copy", "greet", "again"]).exits(0);
    world.write("studio/taskwright.toml", "format = 1\n# For March.\n[suites.core]\ntarget = { role = { pm = 5 } }\n");
    world.run(["suite", "add", "core"]).exits(0);
    assert!(world.read("studio/taskwright.toml").contains("# For March."));

    let coverage = world.run(["suite", "show", "core", "--json"]).exits(0).json();
    assert_eq!(coverage["tasks"], 2);
    assert!(coverage["gaps"].to_string().contains("3 more"), "{coverage:#}");
    assert_eq!(coverage["near_duplicates"], json!([{ "first": "again", "second": "greet", "likeness": 1.0 }]));

    let smaller = world.run(["suite", "remove", "core", "again", "--json"]).exits(0).json();
    assert_eq!(smaller["tasks"], json!(["greet"]));
    let report = world.run(["report", "--suite", "core", "--json"]).exits(0).json();
    assert_eq!(report["left_out"], json!([{ "id": "greet", "reason": "its verdict is draft" }]));
}

#[test]
fn an_unknown_suite_task_or_tag_is_named() {
    let world = world();
    for (arguments, message) in [
        ("suite show nope", "there is no suite `nope`"),
        ("suite add core nope", "`nope`"),
        ("suite remove nope greet", "there is no suite `nope`"),
        ("report --by roles", "Did you mean `role`?"),
    ] {
        let run = world.run(arguments.split(' ')).exits(2);
        assert!(run.stderr.contains(message), "{run}");
    }
}
