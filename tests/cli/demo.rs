//! `demo`, and the commands that read the evidence that it leaves.

use serde_json::{Value, json};
use taskwright_test_support::{Run, World};

use crate::world;

const TASK: &str = "short-invoices";
const CRITERION: &str = "mentions-old-invoices";

#[track_caller]
fn in_demo(world: &World, arguments: &str) -> Value {
    world.run(["-C", "../demo", "--json"].into_iter().chain(arguments.split(' '))).exits(0).json()
}

fn trial_of<'a>(demo: &'a Value, agent: &str) -> &'a Value {
    demo["task"]["trials"].as_array().unwrap().iter().find(|trial| trial["agent"] == agent).unwrap()
}

#[test]
fn the_demo_does_the_whole_job_and_its_evidence_can_be_reported_on() {
    let world = world();
    let mut offline = world.command("unshare");
    offline.args(["--net", "--map-current-user"]).arg(world.taskwright().get_program());
    let demo = Run::of(offline.args(["demo", "../demo", "--json"])).exits(0).json();
    assert_eq!(demo["task"]["verdict"], "unproven", "a scripted model is no evidence");
    assert_eq!(demo["task"]["findings"], json!([]));
    for (agent, outcome) in [("scripted-careful", "pass"), ("scripted-hasty", "fail"), ("scripted-silent", "fail")] {
        assert_eq!(trial_of(&demo, agent)["outcome"], outcome, "{:#}", trial_of(&demo, agent));
    }
    assert!(world.read(format!("demo/export/{TASK}/instruction.md")).contains("carrier's bill"));
    for private in ["quillfeather", "fenwarden", "odalys"] {
        assert_eq!(world.files_holding("demo", private), [""; 0], "{private}");
    }
    assert_eq!(world.run(["source", "list", "--json"]).json()["sources"], json!([]), "the user's vault is left alone");

    let report = in_demo(&world, "report --by Role --out ../report");
    let rows = report["slices"][0]["rows"].as_array().unwrap();
    let rates: Vec<_> = rows.iter().map(|row| row["pass_rate"]["value"].as_f64().unwrap()).collect();
    assert_eq!((&report["slices"][0]["value"], rates), (&json!("pm"), vec![1.0, 0.0, 0.0]));
    assert!(rows.iter().all(|row| row["scripted"] == true));
    assert_eq!(world.files_holding("report", "scripted-careful"), ["report.csv", "report.html", "report.json"]);

    let silent = trial_of(&demo, "scripted-silent")["dir"].as_str().unwrap();
    let scores = in_demo(&world, &format!("rubric score {silent}"));
    assert_eq!(scores["dimensions"], json!([{ "dimension": "thought-partnership", "met": 0, "of": 1 }]));
    in_demo(&world, &format!("rubric label {silent} {CRITERION} true"));
    let overall = in_demo(&world, &format!("rubric calibrate {TASK} --again"))["overall"].take();
    assert_eq!((&overall["labelled"], &overall["agreed"]), (&json!(1), &json!(0)));

    world.append(&format!("demo/tasks/{TASK}/answer.md"), "Sorry.\n");
    in_demo(&world, "clean --runs");
    assert!(world.path("demo").join(silent).exists(), "a trial that only needs a regrade stays");
    world.append(&format!("demo/tasks/{TASK}/prompt.md"), "Thanks!\n");
    in_demo(&world, "clean --runs --dry-run");
    assert!(world.path("demo").join(silent).exists());
    in_demo(&world, "clean --runs");
    assert!(!world.path("demo").join(silent).exists());
}

#[test]
fn the_demo_leaves_a_folder_with_content_alone() {
    let world = world();
    world.write("mine/notes.txt", "mine");
    let run = world.run(["demo", "../mine"]).exits(2);
    assert!(run.stderr.contains("is not an empty folder"), "{run}");
    assert_eq!(world.files("mine").len(), 1);
}
