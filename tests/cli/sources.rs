//! Importing sources, making tasks from them, and looking after the vault.

use serde_json::Value;
use taskwright_test_support::World;

use crate::world;

const CODE: &str = "zorblatt/rates.py";
const TESTS: &str = "tests/test_rates.py";

fn test_of(name: &str, check: &str) -> String {
    format!("\n\nclass {name}(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual({check})\n")
}

fn commit(world: &World, subject: &str) {
    world.git("repo", ["add", "-A"]);
    world.git("repo", ["commit", "-qm", subject]);
}

/// Two commits, of which the second mends a bug and tests it.
fn company() -> World {
    let mut world = world();
    world.set_env("TASKWRIGHT_SEED", "sources");
    world.write(format!("repo/{CODE}"), "def zorblatt_fee(cents):\n    return cents // 10\n");
    world.write(format!("repo/{TESTS}"), "import unittest\n\nfrom zorblatt.rates import *\n");
    world.append(&format!("repo/{TESTS}"), &test_of("ZorblattFee", "zorblatt_fee(100), 10"));
    world.git("repo", ["init", "-q"]);
    commit(&world, "Start");
    world.git("repo", ["tag", "v1.4.0"]);
    world.write(format!("repo/{CODE}"), "def zorblatt_fee(cents):\n    return -(-cents // 10)\n");
    world.append(&format!("repo/{TESTS}"), &test_of("Rounding", "zorblatt_fee(101), 11"));
    commit(&world, "Fix the rounding of Zorblatt fees (#41)");
    world.git("repo", ["tag", "v1.4.1"]);
    world
}

fn import(world: &World) -> Value {
    let source = world.run(["import", "../repo", "--name", "zorblatt", "--json"]).exits(0).json();
    world.run(["deid", "apply", "zorblatt", "--term", "zorblatt", "--accept"]).exits(0);
    source
}

fn new_task(world: &World, id: &str, commit: &str) -> Value {
    world.run(["task", "new", id, "--source", "zorblatt", "--from-commit", commit, "--json"]).exits(0).json()
}

fn findings(world: &World, id: &str, code: &str) -> Vec<Value> {
    let checked = world.run(["check", id, "--json"]).json();
    checked["tasks"][0]["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["code"] == code)
        .cloned()
        .collect()
}

#[test]
fn a_commit_becomes_a_task_with_no_name_in_the_studio_even_once_the_repository_is_gone() {
    let world = company();
    let source = import(&world);
    assert_eq!(
        (&source["survey"]["languages"][0]["name"], &source["recipe"]["runner"]),
        (&"Python".into(), &"unittest".into())
    );
    let best = world.run(["task", "suggest", "--json"]).exits(0).json()["commits"][0]["commit"]["id"].clone();
    std::fs::remove_dir_all(world.path("repo")).unwrap();

    let task = new_task(&world, "rounding", best.as_str().unwrap());

    assert_eq!(task["hidden"], serde_json::json!([TESTS]));
    assert!(task["solution"][0].as_str().unwrap().ends_with("/rates.py") && task["solution"][1].is_null(), "{task}");
    assert!(task["title"].as_str().unwrap().ends_with(" fees"), "{task}");
    assert!(world.read("studio/tasks/rounding/task.toml").contains(r#"version_tag = "v1.4.0""#));
    for name in ["zorblatt", "fenmarsh"] {
        assert_eq!(world.files_holding("studio", name), [""; 0]);
    }
}

#[test]
fn checkout_writes_either_side_and_never_over_other_files() {
    let world = company();
    import(&world);
    world.run(["checkout", "zorblatt", "../original", "--original"]).exits(0);
    world.run(["checkout", "zorblatt", "../cleared"]).exits(0);
    assert_eq!(world.read(format!("original/{CODE}")), world.read(format!("repo/{CODE}")));
    assert_eq!((world.files("cleared").len(), world.files_holding("cleared", "zorblatt").len()), (2, 0));
    assert!(world.run(["checkout", "zorblatt", "../original"]).exits(2).stderr.contains("is not empty"));
}

#[test]
fn bad_input_names_its_cause_and_changes_nothing() {
    let world = company();
    world.write("other/a.txt", "a");
    world.git("", ["init", "-q", "empty"]);
    import(&world);
    let before = (world.files("home/vault"), world.files("studio/tasks"));
    let cases = [
        ("import ../nowhere --name x", 2, "does not exist"),
        ("import ../empty --name x", 2, "no commit"),
        ("import ../repo --name x --rev v9", 2, "no commit `v9`"),
        ("import ../repo --name x --include nothing", 2, "no files left"),
        ("import ../repo --name ../x", 2, "cannot be"),
        ("import ../other/a.txt --name x", 2, "not a repository"),
        ("import ../other --name zorblatt", 2, "already a source"),
        ("task new a --source zorblat", 2, "nearest is `zorblatt`"),
        ("task new a --source zorblatt --from-commit HEAD~1", 2, "first commit"),
        ("task new zorblatt-fees --source zorblatt", 1, "private-term"),
        ("vault restore ../other/a.txt", 2, "not a whole backup"),
    ];
    for (command, code, cause) in cases {
        let run = world.run(command.split(' ')).exits(code);
        assert!(run.stderr.contains(cause) && run.stderr.contains("hint: "), "{run}");
    }
    assert!(before == (world.files("home/vault"), world.files("studio/tasks")));
}

#[test]
fn a_url_is_cloned_and_a_later_import_keeps_the_map() {
    let world = company();
    let url = format!("file://{}", world.path("repo").display());
    let first = world.run(["import", &url, "--name", "zorblatt", "--rev", "v1.4.0", "--json"]).exits(0).json();
    world.run(["deid", "apply", "zorblatt", "--term", "zorblatt", "--accept"]).exits(0);
    world.run(["checkout", "zorblatt", "../old"]).exits(0);
    let second = import(&world);
    world.run(["checkout", "zorblatt", "../new"]).exits(0);
    assert_eq!((&first["kind"], &first["id"]), (&"url".into(), &second["id"]));
    assert!(world.files("old").keys().eq(world.files("new").keys()) && world.files("old") != world.files("new"));
}

#[test]
fn without_its_source_a_task_says_so_until_the_backup_is_restored() {
    let world = company();
    import(&world);
    new_task(&world, "rounding", "HEAD");
    let is_unchecked =
        || findings(&world, "rounding", "not-checked").iter().any(|found| found.to_string().contains("name check"));
    world.run(["vault", "backup", "../vault.tar.gz"]).exits(0);
    assert!(!is_unchecked());

    assert_eq!(world.run(["source", "forget", "zorblatt", "--json"]).exits(0).json()["tasks"][0], "rounding");
    assert_eq!(world.files_holding("home", "zorblatt"), [""; 0]);
    assert!(is_unchecked());

    std::fs::remove_dir_all(world.path("repo")).unwrap();
    world.run(["vault", "restore", "../vault.tar.gz"]).exits(0);
    assert!(!is_unchecked());
    new_task(&world, "again", "HEAD");
    assert_eq!(world.read("studio/tasks/again/solution.patch"), world.read("studio/tasks/rounding/solution.patch"));
}

#[test]
fn a_clean_room_workspace_may_share_no_run_of_code() {
    let world = company();
    let copied = "def settle(ledger, rows):\n    total = 0\n    for row in rows:\n        if row.amount > ledger.limit:\n            \
        total += ledger.post(row.id, row.amount * 2)\n    return round(total / len(rows), 2)\n";
    world.write("repo/zorblatt/settle.py", copied);
    commit(&world, "Settle");
    let settings = format!("format = 1\ntitle = \"Settle\"\nclean_room_of = {}\n", import(&world)["id"]);
    world.task("settle", &[("task.toml", &settings), ("workspace/books.py", &copied.replace("    ", "  "))]);
    let shared = findings(&world, "settle", "shared-code");
    assert_eq!((&shared[0]["file"], &shared[0]["severity"]), (&"workspace/books.py".into(), &"blocker".into()));

    world.task("settle", &[("workspace/books.py", "def settle(ledger, rows):\n    raise NotImplementedError\n")]);
    assert_eq!(findings(&world, "settle", "shared-code"), Vec::<Value>::new());
}

#[test]
fn verify_names_the_replacement_that_broke_a_test_and_either_repair_mends_it() {
    for repair in 0..2 {
        let world = company();
        let hashed = "__import__('hashlib').md5(b'zorblatt').hexdigest()[:16], 'HASH'";
        let hash = world.command("python3").args(["-c", &format!("print(({hashed})[0])")]).output().unwrap().stdout;
        world.append(
            &format!("repo/{TESTS}"),
            &test_of("Tag", &hashed.replace("HASH", String::from_utf8(hash).unwrap().trim())),
        );
        commit(&world, "Tag it");
        import(&world);
        let verify = || world.run(["deid", "verify", "zorblatt", "--json"]);

        let tests = verify().exits(1).json()["tests"].clone();
        let broken = &tests["broken"][0];
        assert!(broken["id"].as_str().unwrap().contains("Tag") && tests["broken"][1].is_null(), "{tests:#}");
        assert_eq!((&broken["causes"][0]["original"], &broken["confirmed"]), (&"zorblatt".into(), &true.into()));

        world.run(broken["repairs"][repair]["command"].as_str().unwrap().split(' ').skip(1)).exits(0);
        assert_eq!(verify().exits(0).json()["tests"]["passed_after"], 3);
    }
}

#[test]
fn a_vendored_dependency_installs_under_its_pseudonym_with_no_registry() {
    let mut world = world();
    world.set_env("TASKWRIGHT_SEED", "sources");
    world.write("kit/package.json", r#"{"name": "@zorblatt/kit", "version": "1.0.0"}"#);
    world.write("kit/index.js", "exports.zorblattRate = 3;\n");
    world.write("repo/package.json", r#"{"name": "shop", "dependencies": {"@zorblatt/kit": "^1.0.0"}}"#);
    world.write(
        "repo/test/rate.js",
        "require('node:test')('rate', () => require('assert').equal(require('@zorblatt/kit').zorblattRate, 3));\n",
    );
    world.run(["import", "../repo", "--name", "shop"]).exits(0);
    world.run(["source", "vendor", "shop", "@zorblatt/kit", "../kit"]).exits(0);
    world.run(["deid", "apply", "shop", "--term", "zorblatt", "--accept"]).exits(0);

    let verified =
        world.run(["deid", "verify", "shop", "--setup", "npm install --offline --no-audit", "--json"]).exits(0).json();
    assert_eq!(verified["tests"]["passed_after"], 1);
    world.run(["checkout", "shop", "../cleared"]).exits(0);
    assert_eq!(world.files_holding("cleared", "zorblatt"), [""; 0]);
}
