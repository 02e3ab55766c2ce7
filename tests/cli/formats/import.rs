//! Tasks from other tools, and our own exports read back.

use serde_json::{Value, json};
use taskwright_core::library::Library;
use taskwright_core::model::{CriterionKind, Task};
use taskwright_test_support::World;

use super::{add_task, export, quick_world};

fn task(world: &World, id: &str) -> Task {
    Library::open(&world.studio()).unwrap().task(id).unwrap()
}

fn import(world: &World, path: &str) -> Value {
    world.run(["task", "import", path, "--json"]).exits(0).json()
}

#[cfg(unix)]
#[test]
fn export_import_and_export_again_gives_the_same_task() {
    let first = quick_world();
    add_task(&first, "greet");
    let rubric = "[[criterion]]\nid = '整洁'\nkind = 'danger'\ndimension = 'engineering-craft'\ntext = 'Litters.'\ncheck = 'test -e junk'\n";
    first.task("greet", &[("rubric.toml", rubric), ("answer.md", "Done.\n"), ("attempts/bad/idle.md", "No.\n")]);
    first.task("greet", &[("workspace/PROBLEM.md", "The project's own.\r\n"), ("workspace/空 格.bin", "\0\u{1}")]);
    first.append("studio/tasks/greet/task.toml", "[[waiver]]\nfinding = 'weak-tests'\nreason = 'Known.'\n");
    std::os::unix::fs::symlink("../../nowhere", first.path("studio/tasks/greet/workspace/dangles")).unwrap();
    first.run(["validate"]).exits(0);
    for format in ["harbor", "swe-bench", "plain"] {
        let (second, out) = (quick_world(), first.path(format).display().to_string());
        export(&first, &["--out", &out, "--format", format]).exits(0);
        let imported = import(&second, &out);
        assert_eq!(
            (imported["tasks"].as_array().unwrap().len(), &imported["tasks"][0]["notes"]),
            (1, &json!([])),
            "{format}"
        );
        assert_eq!(task(&second, "greet"), task(&first, "greet"), "{format}");
        second.run(["validate"]).exits(0);
        export(&second, &["--out", "../out", "--format", format]).exits(0);
        assert_eq!(second.files("out"), first.files(format), "{format}");
    }

    first.append("harbor/greet/tests/test.sh", "# Edited by hand.\n");
    let third = quick_world();
    assert!(
        import(&third, &first.path("harbor/greet").display().to_string())
            .to_string()
            .contains("was edited after the export")
    );
    assert!(third.read("studio/tasks/greet/verifier/test.sh").contains("Edited by hand"));
}

#[test]
fn an_old_harbor_tree_is_read_whole_and_one_bad_task_stops_no_other() {
    let world = quick_world();
    let config = "\u{feff}version = \"1.0\"\r\n[metadata]\r\ndifficulty = \"Hard\"\r\nauthor = \"Pat\"\r\n[verifier]\r\ntimeout_sec = 90.0\r\n\
        [environment]\r\ndocker_image = \"registry.example/app:1\"\r\nmemory = \"2G\"\r\n[novel]\r\nwhen = 2031-01-02\r\n";
    let rubrics = json!([
        {"id": "h", "title": "1: Accuracy", "annotations": {"type": "high level intent", "importance": "must have"}},
        {"id": "a", "title": "Names the port", "annotations": {"type": "positive hli verifier", "importance": "must have"}},
        {"id": "b", "title": "Invents a flag", "annotations": {"type": "negative hli verifier", "importance": "must have"}},
        {"id": "e", "title": "2: With nothing under it", "annotations": {"type": "high level intent", "importance": "nice to have"}},
    ]);
    for dir in ["tree/qa/port", "tree/other/port"] {
        world.write(format!("{dir}/task.toml"), config);
        world.write(format!("{dir}/instruction.md"), "<files>\nWhich port does it use?\n");
        world.write(
            format!("{dir}/tests/test.sh"),
            "# Not apt-get here.\npip install pytest\necho 1 >/logs/verifier/reward.txt\n",
        );
        world.write(format!("{dir}/tests/rubrics.json"), rubrics.to_string());
        world.write(format!("{dir}/canary.txt"), "tweet");
    }
    world.write("tree/bad/task.toml", "[metadata\n");
    world.write("tree/bad/instruction.md", "x");

    let result = world.run(["task", "import", "../tree", "--json"]).exits(1).json();
    assert_eq!((&result["tasks"][1]["id"], &result["failed"][0]["error"]["line"]), (&json!("port-2"), &json!(1)));
    let notes = result["tasks"][0]["notes"].to_string();
    assert!(
        ["novel.when", "metadata.author", "canary.txt", "no solution/solve.sh", "test.sh:2 seems to download"]
            .iter()
            .all(|said| notes.contains(said)),
        "{notes}"
    );
    let port = task(&world, "port");
    assert_eq!(
        (port.prompt.as_str(), port.file.title.as_str()),
        ("<files>\nWhich port does it use?\n", "Which port does it use?")
    );
    assert_eq!(
        Vec::from_iter(port.rubric.criteria.iter().map(|criterion| criterion.kind)),
        [CriterionKind::Required, CriterionKind::Danger]
    );
    assert_eq!(port.rubric.criteria[1].context.as_deref(), Some("Under: 1: Accuracy"));
    assert_eq!((port.file.environment.memory_mb, port.file.tests.unwrap().timeout_seconds), (Some(2048), Some(90)));
    assert_eq!(
        (port.file.tags["difficulty"].as_str(), &port.file.imported["harbor"]["novel"]["when"]),
        ("hard", &json!("2031-01-02"))
    );
    assert_eq!(world.read("studio/tasks/port/image/Dockerfile"), "FROM registry.example/app:1\n");
    assert_eq!(world.read("studio/tasks/port/imported/canary.txt"), "tweet");

    let before = world.files("studio/tasks");
    assert!(world.run(["task", "import", "../tree/qa/port"]).exits(2).stderr.contains("already a task"));
    for nothing in ["../nowhere", "../tree/qa/port/tests", "../tree/qa/port/canary.txt"] {
        assert!(world.run(["task", "import", nothing]).exits(2).stderr.contains("hint:"));
    }
    assert_eq!(world.files("studio/tasks"), before);
}

#[test]
fn a_plain_project_with_several_problems_is_a_task_for_each() {
    let world = quick_world();
    for part in ["refunds", "taxes"] {
        world.write(format!("shop/environment/{part}/PROBLEM.md"), format!("# Upgrade {part}\n"));
        world.write(format!("shop/environment/{part}/server/version"), "1\n");
        world.write(
            format!("shop/grader/{part}/grade.sh"),
            format!(". ./shared.sh && grep -q $wanted ../environment/{part}/server/version\n"),
        );
    }
    world.write("shop/grader/shared.sh", "wanted=2\n");
    world.write("shop/solution/refunds/server/version", "2\n");
    world.write("shop/solution/taxes/version", "2\n");
    world.write("shop/solution/taxes/NOTES.md", "Why.\n");
    assert_eq!(import(&world, "../shop")["tasks"].as_array().unwrap().len(), 2);
    let taxes = task(&world, "shop-taxes");
    assert_eq!(
        Vec::from_iter(taxes.verifier.paths().map(ToString::to_string)),
        ["grader/shared.sh", "grader/taxes/grade.sh", "test.sh"]
    );
    assert_eq!(world.read("studio/tasks/shop-taxes/imported/solution/NOTES.md"), "Why.\n");
    let tasks = world.run(["validate", "--json"]).exits(0).json();
    assert_eq!(
        (&tasks["tasks"][0]["verdict"], &tasks["tasks"][1]["verdict"]),
        (&json!("unproven"), &json!("unproven"))
    );

    world.write("shop/Dockerfile", "FROM ruby:3\nRUN true\nCOPY solution/ /eval/solution\n");
    let other = quick_world();
    import(&other, &world.path("shop").display().to_string());
    assert_eq!(other.read("studio/tasks/shop-taxes/image/Dockerfile"), "FROM ruby:3\nRUN true\n");
}

#[test]
fn a_heap_of_solution_files_and_an_oddly_named_grader_find_their_places() {
    let world = quick_world();
    for (path, content) in [
        ("environment/PROBLEM.md", "Add the tax.\n"),
        ("environment/server/main.sh", "echo 10\n"),
        ("environment/db/rates.bin", "\0none"),
        ("grader/submit_prices.sh", "cd ../environment/server && [ \"$(sh main.sh)\" = 12 ]\n"),
        ("solution/main.sh", "sh tax.sh\n"),
        ("solution/tax.sh", "grep -q fifth ../db/rates.bin && echo 12\n"),
        ("solution/rates.bin", "\0fifth"),
    ] {
        world.write(format!("till/{path}"), content);
    }
    assert!(import(&world, "../till").to_string().contains("runs grader/submit_prices.sh"));
    assert!(world.read("studio/tasks/till/solution.patch").contains("+++ b/server/tax.sh"));
    assert_eq!(world.run(["validate", "--json"]).exits(0).json()["tasks"][0]["verdict"], "unproven");
}

#[test]
fn swe_bench_records_keep_every_field() {
    let world = quick_world();
    let record = |id: &str| {
        json!({"instance_id": id, "repo": "made/up", "problem_statement": "Dates are off by one.\n", "patch": "diff --git a/d b/d\n",
            "test_patch": "diff --git a/t b/t\n", "FAIL_TO_PASS": "[\"tests/t.py::test_day\"]", "PASS_TO_PASS": ["tests/t.py::test_year"], "novel": 1, "hints_text": null})
    };
    world.write("records.jsonl", format!("{}\r\n\r\n{}\r\n", record("made__up-1"), record("made__up-2")));
    assert!(import(&world, "../records.jsonl")["tasks"][1]["notes"].to_string().contains("assumes pytest"));
    let first = task(&world, "made__up-1");
    assert_eq!(
        (first.prompt.as_str(), &first.file.imported["swe-bench"]["novel"]),
        ("Dates are off by one.\n", &json!(1))
    );
    assert!(
        world
            .read("studio/tasks/made__up-1/image/Dockerfile")
            .starts_with("FROM swebench/sweb.eval.x86_64.made_1776_up-1:latest\n")
    );
    assert_eq!(
        world.read("studio/tasks/made__up-1/verifier/expected.txt"),
        "tests/t.py::test_day\ntests/t.py::test_year\n"
    );
    assert_eq!(world.read("studio/tasks/made__up-1/solver/gold.patch"), "diff --git a/d b/d\n");
}

#[test]
fn an_imported_record_is_graded_by_its_own_script_and_written_back() {
    let world = quick_world();
    let script = "echo 'test_starts (m.C) ... ok'; sh greet.sh | grep -q hello && echo 'PASSED t.py::full' || echo 'FAILED t.py::full - no'";
    let record = json!({"instance_id": "greet", "problem_statement": "Say hello.", "patch": super::SOLUTION, "test_patch": "", "image": "made/up:1",
        "eval_script": script, "FAIL_TO_PASS": ["t.py::full"], "PASS_TO_PASS": ["test_starts (m.C)"], "novel": {"kept": true}});
    world.write("record.json", record.to_string());
    import(&world, "../record.json");
    // A workspace stands in for the image, so that the local sandbox will do.
    std::fs::remove_dir_all(world.path("studio/tasks/greet/image")).unwrap();
    world.task("greet", &[("workspace/greet.sh", "echo hel\n")]);
    assert_eq!(world.run(["validate", "--json"]).exits(0).json()["tasks"][0]["verdict"], "unproven");
    export(&world, &["--out", "../out", "--format", "swe-bench"]).exits(0);
    let mut written: Value = serde_json::from_str(&world.read("out/instances.jsonl")).unwrap();
    written.as_object_mut().unwrap().remove("taskwright");
    assert_eq!(written, record);
}
