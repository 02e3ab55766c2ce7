//! Names that turn up after tasks were made.

use super::*;

const TEST: &str = "import unittest\nfrom fees import *\n\n\nclass Fees(unittest.TestCase):\n    \
    def test_quorvane(self):\n        self.assertEqual(quorvane_fee(), 2)\n";

/// The task `id`, from a commit that mentions `quorvane`, which is not yet a term.
fn with_task(id: &str) -> World {
    let world = project(&[("fees.py", "def quorvane_fee():\n    return 1  # zorblatt\n")]);
    ["init -q", "add -A", "commit -qm Start"].iter().for_each(|step| drop(world.git("repo", step.split(' '))));
    world.write("repo/fees.py", "def quorvane_fee():\n    return 2  # zorblatt\n");
    world.write("repo/test_fees.py", TEST);
    ["add -A", "commit -qm Double"].iter().for_each(|step| drop(world.git("repo", step.split(' '))));
    import(&world);
    apply(&world, &["--term", "zorblatt"]);
    world.run(["task", "new", id, "--source", "app", "--from-commit", "HEAD"]).exits(0);
    world.task(id, &[("prompt.md", "The Quorvane fee is half of what it should be.\n")]);
    world
}

fn only_task(world: &World, command: &[&str]) -> Value {
    world.run([command, &["--json"]].concat()).json()["tasks"][0].clone()
}

#[test]
fn a_late_term_leaves_tasks_snapshots_and_runs_and_makes_evidence_stale() {
    let world = with_task("quorvane-fee");
    assert_eq!(only_task(&world, &["validate"])["verdict"], "unproven");
    ["init -q", "add -A", "commit -qm Start"].iter().for_each(|step| drop(world.git("studio", step.split(' '))));

    let applied = apply(&world, &["--term", "quorvane"]);

    assert!(applied.stdout.contains("git history still holds"), "{applied}");
    std::fs::remove_dir_all(world.path("studio/.git")).unwrap();
    assert_gone(&world, "studio", &["quorvane"]);
    assert_eq!(only_task(&world, &["task", "list"])["verdict"], "draft");
    assert_eq!(only_task(&world, &["validate"])["verdict"], "unproven");
}

#[test]
fn a_name_typed_into_any_part_of_a_task_blocks_its_export() {
    let world = with_task("fee");
    assert_eq!(only_task(&world, &["validate"])["verdict"], "unproven");
    let assert_refused = |id: &str| {
        let task = only_task(&world, &["check", id]);
        assert!(task["findings"].as_array().unwrap().iter().any(|found| found["code"] == "private-term"), "{task:#}");
        world.run(["export", id, "--out", "../out", "--allow", "unproven"]).exits(1);
        assert!(!world.path("out").join(id).exists());
    };
    let typed = [
        ("prompt.md", "Mend the Zorblatt fee.\n".to_owned()),
        ("rubric.toml", "[[criterion]]\nid = \"a\"\nkind = \"bonus\"\ntext = \"Names ZORBLATT.\"\n".to_owned()),
        ("solution.patch", world.read("studio/tasks/fee/solution.patch").replace("return 2", "return 2  # zor_blatt")),
        ("hidden/zorblatt.txt", "x\n".to_owned()),
    ];
    for (name, content) in typed {
        let path = world.path("studio/tasks/fee").join(name);
        let before = std::fs::read(&path);
        world.task("fee", &[(name, &content)]);
        assert_refused("fee");
        before.map_or_else(|_| std::fs::remove_file(&path), |before| std::fs::write(&path, before)).unwrap();
    }
    world.run(["export", "fee", "--out", "../clean", "--allow", "unproven"]).exits(0);
    std::fs::rename(world.path("studio/tasks/fee"), world.path("studio/tasks/zorblatt-fee")).unwrap();
    assert_refused("zorblatt-fee");
}
