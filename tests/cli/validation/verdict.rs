//! Verdicts, exit codes, and what an edit makes stale.

use super::*;

#[test]
fn a_task_goes_from_draft_through_unproven_to_hard() {
    let world = shop("trials = 5");
    assert_eq!(task(&world, "check", 0)["verdict"], "draft");
    let proven = task(&world, "validate", 0);
    assert_eq!(proven["verdict"], "unproven");
    assert_eq!(proven["controls"]["tests"], serde_json::json!({"target": ["free"], "guard": ["total", "paid"]}));

    add_agent(&world, "idle", "echo nothing to do");
    let hard = task(&world, "validate", 0);
    assert_eq!(
        (&hard["verdict"], outcomes(&hard)),
        (&"hard".into(), vec!["fail"; 3]),
        "three failures of five settle it"
    );
    assert_says(&hard["summary"], "idle passed 0 of 3");
    assert_says(&hard["summary"], "No call to a model was seen");
    assert!(trial_file(&world, &hard["trials"][0], "trajectory.json").contains("nothing to do"));
    assert_eq!(trial_file(&world, &hard["trials"][0], "work.patch"), "");

    std::fs::remove_dir_all(world.path("studio/.taskwright")).unwrap();
    assert_eq!(task(&world, "validate", 0)["trials"], hard["trials"]);
    assert_eq!(task(&world, "task list", 0)["verdict"], "hard");
    assert_eq!(outcomes(&task(&world, "validate --agent idle", 0)).len(), 5);
}

#[test]
fn one_agent_that_passes_decides_unless_any_agent_failing_is_enough() {
    let world = shop("hard_when = \"all\"");
    assert_eq!(race(&world, &[("fixer", FIX), ("idle", "true")])["verdict"], "too-easy");
    task(&world, "validate", 1);
    task(&world, "check", 0);
    edit(&world, "taskwright.toml", "\"all\"", "\"any\"");
    assert_eq!(task(&world, "task list", 0)["verdict"], "hard");
}

#[test]
fn an_edit_makes_stale_exactly_what_depends_on_it() {
    let world = shop("agent_timeout_seconds = 600");
    add_agent(&world, "idle", "true");
    let mut last = task(&world, "validate", 0);
    for (path, from, to, verdict, runs_again) in [
        ("tasks/shop/task.toml", "Free shipping\"", "Free post\"\n[tags]\nrole = \"PM\"", "hard", false),
        ("tasks/shop/prompt.md", "\n", "\r\n", "hard", false),
        ("tasks/shop/prompt.md", "should", "must", "unproven", true),
        ("taskwright.toml", "true", ":", "unproven", true),
        ("taskwright.toml", "600", "700", "unproven", true),
        ("tasks/shop/hidden/tests/new.sh", "ship 100", "ship 200", "draft", false),
        ("tasks/shop/solution.patch", ">= 100", "> 99", "draft", false),
        ("tasks/shop/workspace/tests/old.sh", "ship 99", "ship 98", "draft", true),
        ("tasks/shop/task.toml", "[tests]", "[environment]\nenv = { A = \"1\" }\n[tests]", "draft", true),
    ] {
        edit(&world, path, from, to);
        let edited = task(&world, "check", 0);
        assert_eq!(
            (&edited["verdict"], edited["stale"][0].is_null()),
            (&verdict.into(), verdict == "hard"),
            "{path}: {to}"
        );
        let again = task(&world, "validate", 0);
        assert_eq!((&again["verdict"], again["stale"][0].is_null()), (&"hard".into(), true), "{path}: {to}");
        assert_eq!(each(&again["trials"], "dir") != each(&last["trials"], "dir"), runs_again, "{path}: {to}");
        last = again;
    }
}

#[test]
fn regrade_changes_an_outcome_without_running_the_agent() {
    let world = shop("");
    let first = race(&world, &[("narrow", "echo 'ship() { [ $1 = 100 ] && echo 0 || echo 5; }' >>shop.sh")]);
    assert_eq!(outcomes(&first), ["pass"]);
    world.append("studio/tasks/shop/hidden/tests/new.sh", "t large test \"$(ship 500)\" = 0\n");
    let second = task(&world, "regrade", 0);
    assert_eq!((outcomes(&second), &second["trials"][0]["dir"]), (vec!["fail"], &first["trials"][0]["dir"]));
    assert_eq!(second["trials"][0]["partial_reward"], 0.5);
}

#[test]
fn a_task_that_cannot_be_read_hides_no_other() {
    let world = shop("");
    world.task("bad", &[("task.toml", "format = 1\ntitel = \"x\"\n")]);
    let tasks = world.run(["validate", "--json"]).exits(1).json()["tasks"].take();
    assert_eq!(each(&tasks, "verdict"), ["broken", "unproven"]);
    let run = world.run(["check", "bad"]).exits(2);
    assert!(run.stderr.contains("task.toml:2") && run.stderr.contains("title"), "{run}");
    assert!(world.run(["validate", "shoq"]).exits(2).stderr.contains("`shop`"));
    world.run(["validate", "shop", "--agent", "nobody"]).exits(2);
}

#[test]
fn a_missing_sandbox_is_an_error_of_the_machine_and_leaves_no_finding() {
    let world = shop("");
    world.run(["validate", "--sandbox", "container"]).exits(2);
    assert_eq!(task(&world, "check", 0)["verdict"], "draft");
}

#[test]
fn damaged_evidence_is_named_and_run_again() {
    let world = shop("");
    let first = race(&world, &[("idle", "true")]);
    world.write(format!("studio/{}/result.json", first["trials"][0]["dir"].as_str().unwrap()), "{");
    world.write("studio/runs/shop/controls.json", "<<<<<<< HEAD");
    let damaged = task(&world, "check", 0);
    assert_eq!(damaged["verdict"], "draft");
    assert_says(&damaged["findings"], "result.json");
    assert_eq!(task(&world, "validate", 0)["verdict"], "hard");
}

#[test]
fn tries_hinted_runs_and_the_scripted_model_never_count() {
    let world = shop("");
    add_agent(&world, "slow", &format!("grep -q threshold $PROMPT_FILE && {FIX}; echo done"));
    let tried = world.run(["try", "shop", "--json"]).exits(0).json();
    assert_eq!(trial_file(&world, &tried, "reply.md").trim(), "done");
    assert_eq!(task(&world, "check", 0)["verdict"], "draft");
    assert_eq!(world.run(["try", "shop", "--hint", "Add a threshold.", "--json"]).exits(0).json()["outcome"], "pass");
    assert_eq!(outcomes(&task(&world, "check", 0)), [""; 0]);
    assert_eq!(each(&world.run(["trial", "list", "shop", "--json"]).json()["trials"], "kind"), ["hinted", "try"]);

    edit(
        &world,
        "taskwright.toml",
        "[agents.slow]",
        "[agents.demo]\nharness = \"builtin\"\nprovider = \"scripted\"\n[agents.slow]\nenabled = false",
    );
    let scripted = task(&world, "validate", 0);
    assert_eq!((&scripted["verdict"], outcomes(&scripted)), (&"unproven".into(), vec!["fail"]));
    assert_says(&scripted["summary"], "scripted");
}
