//! What leaves, what is refused, and what happens to the output folder.

use std::fs;

use serde_json::{Value, json};
use taskwright_test_support::{Run, World};

use super::{add_task, export, validated};

fn receipt(world: &World, dir: &str) -> Value {
    serde_json::from_str(&world.read(format!("{dir}/receipt.json"))).unwrap()
}

#[test]
fn the_agents_side_holds_nothing_of_the_graders() {
    let world = validated(&["greet"]);
    export(&world, &["greet", "--out", "../out"]).exits(0);
    let config: toml::Table = world.read("out/greet/task.toml").parse().unwrap();
    assert_eq!(config["verifier"]["environment_mode"].as_str(), Some("separate"));
    assert_eq!(config["artifacts"][0].as_str(), Some("/workspace"));
    assert_eq!(config["agent"]["network_mode"].as_str(), Some("no-network"));
    assert_eq!(config["metadata"]["role"].as_str(), Some("pm"));
    assert_eq!(world.read("out/greet/instruction.md"), "It should say hello.\n");
    assert_eq!(Vec::from_iter(world.files("out/greet/environment").into_keys()), ["Dockerfile", "workspace/greet.sh"]);

    let receipt = receipt(&world, "out/greet");
    let marked = world.files_holding("out/greet", receipt["marker"].as_str().unwrap());
    assert_eq!(
        marked,
        ["receipt.json", "solution/solve.sh", "tests/grading/plan.json", "tests/grading/task.json", "tests/test.sh"]
    );
    assert_eq!((&receipt["controls"]["target_tests"], &receipt["controls"]["guard_tests"]), (&json!(1), &json!(1)));
    let notes = receipt["notes"].to_string();
    assert!(notes.contains("image was never built") && notes.contains("name check could not be repeated"), "{notes}");

    export(&world, &["greet", "--out", "../again"]).exits(0);
    assert_eq!(world.files("out"), world.files("again"));
}

#[test]
fn only_an_allowed_verdict_leaves_and_a_refusal_writes_nothing() {
    let world = validated(&["greet"]);
    let refusal = |arguments: &[&str]| {
        let run = world.run([&["export", "--json", "--out", "../deep/out"], arguments].concat()).exits(1);
        assert!(!world.path("deep").exists());
        run.json()["refused"][0]["verdict"].clone()
    };
    let both = ["--allow", "unproven", "--allow", "too-easy"];
    assert_eq!(refusal(&["--allow", "too-easy"]), "unproven");
    add_task(&world, "unrun");
    assert_eq!(refusal(&both), "draft");
    world.task("unrun", &[("task.toml", "format = 1\ntitel = 'x'\n")]);
    assert_eq!(refusal(&both), "broken");

    world.append(
        "studio/taskwright.toml",
        "[agents.able]\nharness = 'command'\ncommand = 'echo echo hello >greet.sh'\n",
    );
    world.run(["validate", "greet"]).exits(1);
    assert_eq!(refusal(&["greet", "--allow", "unproven"]), "too-easy");
    world.run(["export", "greet", "--out", "../out", "--allow", "too-easy"]).exits(0);
    let receipt = receipt(&world, "out/greet");
    assert_eq!((&receipt["agents"][0]["agent"], &receipt["agents"][0]["passed"]), (&json!("able"), &json!(1)));
    assert!(receipt["notes"].to_string().contains("No call to a model was seen"));
}

#[test]
fn a_name_from_the_vault_never_leaves_and_is_only_counted() {
    let mut world = super::quick_world();
    world.set_env("TASKWRIGHT_SEED", "export");
    world.write("company/greet.sh", "echo hel\n");
    world.write("company/NOTES", "Quillmere greets you.\n");
    world.run(["import", "../company", "--name", "company"]).exits(0);
    // The grader's own source holds the second word, and that gives nothing away.
    world.run(["deid", "apply", "company", "--term", "Quillmere", "--term", "subreaper", "--accept"]).exits(0);
    world.run(["task", "new", "greet", "--source", "company", "--test", "sh tests/run.sh $REPORT"]).exits(0);
    world.task(
        "greet",
        &[("prompt.md", "Say hello.\n"), ("hidden/tests/run.sh", super::TESTS), ("solution.patch", super::SOLUTION)],
    );
    world.run(["validate"]).exits(0);
    export(&world, &["greet", "--out", "../out"]).exits(0);
    let names = &receipt(&world, "out/greet")["names"];
    assert!(names["checked"] == true && names["removed"].as_u64() >= Some(1), "{names}");
    assert_eq!(world.files_holding("out", "Quillmere"), [""; 0]);

    // Neither of these is in the task, so only the scan of the finished files can find them.
    let before = world.files("out");
    let settings = world.read("studio/taskwright.toml");
    for leak in [
        "[suites.all]\ntasks = ['greet']\ndescription = 'For Quillmere'\n",
        "[suites.all]\ntasks = ['greet']\n[agents.quillmere]\nharness = 'command'\ncommand = 'true'\n",
    ] {
        world.write("studio/taskwright.toml", settings.clone() + leak);
        world.run(["validate"]);
        let run = export(&world, &["--suite", "all", "--out", "../out"]).exits(1);
        assert!(run.to_string().contains("private-term"), "{run}");
        assert_eq!(world.files("out"), before);
    }
}

#[test]
fn a_name_that_is_also_a_word_of_the_format_leaves_only_when_kept() {
    let mut world = validated(&["greet"]);
    world.set_env("TASKWRIGHT_SEED", "export");
    world.write("company/NOTES", "Mocha greets you.\n");
    world.run(["import", "../company", "--name", "company"]).exits(0);
    world.run(["deid", "apply", "company", "--term", "Mocha", "--accept"]).exits(0);
    assert!(export(&world, &["--out", "../out"]).exits(1).stdout.contains("by chance"));
    world.append("studio/tasks/greet/task.toml", "[[keep]]\ntext = 'Mocha'\nreason = 'A test runner.'\n");
    export(&world, &["--out", "../out"]).exits(0);
    assert_eq!(world.files_holding("out", "Mocha"), ["greet/tests/grading/plan.json"]);
}

#[test]
fn only_an_untouched_export_is_replaced() {
    let world = validated(&["greet", "wave"]);
    world.write("out/notes.txt", "mine");
    world.write("out/.tmp-taskwright-export/new/greet/task.toml", "left by a kill");
    export(&world, &["--out", "../out"]).exits(0);
    assert!(!world.path("out/.tmp-taskwright-export").exists());

    world.task("greet", &[("prompt.md", "Say hello, in full.\n")]);
    let before = world.files("out");
    for mine in ["out/wave/mine.txt", "out/wave/.git/HEAD", "out/wave/instruction.md", "out/DATA_CARD.md"] {
        let old = fs::read(world.path(mine)).ok();
        world.write(mine, [b"mine\n", old.as_deref().unwrap_or_default()].concat());
        assert!(export(&world, &["--out", "../out"]).exits(2).stderr.contains("is not replaced"), "{mine}");
        match old {
            Some(old) => world.write(mine, old),
            None => fs::remove_file(world.path(mine)).unwrap(),
        }
        assert_eq!(world.files("out"), before);
    }
    export(&world, &["greet", "--out", "../out"]).exits(0);
    assert_eq!(world.read("out/greet/instruction.md"), "Say hello, in full.\n");
    assert_eq!(world.read("out/notes.txt"), "mine");
    for id in ["greet", "wave"] {
        let digest = receipt(&world, &format!("out/{id}"))["digest"].as_str().unwrap().to_owned();
        assert!(world.read("out/dataset.toml").contains(&digest) && world.read("out/DATA_CARD.md").contains(&digest));
    }
    for own in ["tasks", "tasks/greet/workspace/out", "../out/notes.txt"] {
        export(&world, &["greet", "--out", own]).exits(2);
    }
}

#[test]
fn a_plain_export_grades_itself() {
    let world = validated(&["greet"]);
    export(&world, &["greet", "--out", "../out", "--format", "plain"]).exits(0);
    assert_eq!(world.read("out/greet/environment/PROBLEM.md"), "It should say hello.\n");
    let grade = || Run::of(&mut world.command(world.path("out/greet/grader/grade.sh")));
    grade().exits(1);
    let mut solve = world.command(world.path("out/greet/solution/solve.sh"));
    Run::of(solve.env("TASKWRIGHT_WORKSPACE", world.path("out/greet/environment"))).exits(0);
    assert!(grade().exits(0).stdout.contains("PASSED greets%20in%20full"));
    assert!(!world.path("out/greet/environment/tests").exists());
}

#[test]
fn a_format_that_cannot_grade_a_task_refuses_it() {
    let world = super::quick_world();
    let rubric = "[[criterion]]\nid = 'warns'\nkind = 'required'\ntext = 'Warns of lost events.'\n";
    world.task(
        "advice",
        &[("task.toml", "format = 1\ntitle = 'Advice'\n"), ("prompt.md", "Well?\n"), ("rubric.toml", rubric)],
    );
    world.task("advice", &[("workspace/app.py", "pass\n"), ("answer.md", "Events would be lost.\n")]);
    world.run(["validate"]).exits(0);
    assert!(
        export(&world, &["--out", "../out", "--format", "swe-bench"]).exits(1).stdout.contains("which carry a rubric")
    );
    export(&world, &["--out", "../out"]).exits(0);
    assert!(world.read("out/advice/tests/rubric/rubric.toml").contains("required-pass"));
}
