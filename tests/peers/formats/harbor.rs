//! Real Harbor: its loader, linter and digests, and trials on Podman.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};
use taskwright_core::formats::{ExportFormat, Package};
use taskwright_core::library::files::names_in;
use taskwright_core::library::{Library, folder};
use taskwright_core::model::Settings;
use taskwright_test_support::scripted::{Reply, ScriptedModel};
use taskwright_test_support::{Protocol, Run, World, peer};

use super::{IMAGE, podman_for, shop, twins};

const DIGESTS: &str = r#"
import json, pathlib, sys
from harbor.models.dataset.manifest import DatasetManifest
from harbor.models.task.task import Task
from harbor.publisher.packager import Packager

out = pathlib.Path(sys.argv[1])
computed = {Task(dir).name: Packager.compute_content_hash(dir)[0] for dir in out.iterdir() if dir.is_dir()}
listed = {task.name: task.digest for task in DatasetManifest.from_toml_file(out / "dataset.toml").tasks}
print(json.dumps({"computed": computed, "listed": listed}))
"#;

fn with_harbor(world: &mut World) {
    world.set_env("PATH", format!("{}:{}", std::env::var("PATH").unwrap(), peer::harbor().join("bin").display()));
    world.set_env("HARBOR_TELEMETRY", "0");
}

/// Harbor deletes images after each trial, which would break the builds of other tests. Theirs is only read from here.
fn with_own_store(world: &mut World) {
    let store = peer::cached("podman-harbor", |dir| {
        let (graph, run, shared) = (dir.join("graph"), dir.join("run"), peer::cache_dir().join("podman/graph"));
        let places = format!(
            "graphroot = {graph:?}\nrunroot = {run:?}\n[storage.options]\nadditionalimagestores = [{shared:?}]"
        );
        std::fs::write(dir.join("storage.conf"), format!("[storage]\ndriver = 'overlay'\n{places}\n")).unwrap();
    });
    world.set_env("CONTAINERS_STORAGE_CONF", store.join("storage.conf"));
}

fn harbor(world: &World, arguments: &[&str]) -> Run {
    Run::of(world.command(peer::harbor().join("bin/harbor")).args(arguments))
}

/// A trial in which Podman itself fails has no verdict, and is run again.
fn decided(trials: &Value) -> Vec<&Value> {
    trials.as_array().unwrap().iter().filter(|trial| trial["outcome"] != "no-verdict").collect()
}

fn outcomes(results: &Value) -> Value {
    let outcomes =
        |task: &Value| decided(&task["trials"]).iter().map(|trial| trial["outcome"].clone()).collect::<Value>();
    results["tasks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|task| json!([task["id"], task["verdict"], outcomes(task)]))
        .collect()
}

#[test]
fn harbor_loads_and_lints_a_suite_and_every_example_and_computes_our_digests() {
    let mut world = shop();
    with_harbor(&mut world);
    world.run(["validate", "--controls-only"]).exits(0);
    world.run(["export", "--suite", "shop", "--out", "../out", "--allow", "unproven"]).exits(0);

    // Which tests an example expects makes no difference to its form, so its controls need not run.
    world.run(["init", "../examples", "--examples"]).exits(0);
    let examples = Library::open(&world.path("examples")).unwrap();
    let mut digests = json!({});
    for id in examples.task_ids().unwrap() {
        let files = twins::exported(&examples.task(&id).unwrap().into(), &Default::default(), &Settings::default());
        folder::write(&files, &world.path("out").join(&id)).unwrap();
        let package = Package { format: ExportFormat::Harbor, files, not_carried: Vec::new() };
        digests[format!("taskwright/{id}")] = json!(package.digest().unwrap());
    }
    let tasks = names_in(&world.path("out")).unwrap().into_iter().map(|name| world.path("out").join(name));
    Run::of(world.command(peer::harbor().join("bin/harbor")).arg("lint").args(tasks.filter(|task| task.is_dir())))
        .exits(0);

    let found =
        Run::of(world.command(peer::harbor().join("bin/python")).args(["-c", DIGESTS, "../out"])).exits(0).json();
    assert_eq!(found["listed"].as_object().unwrap().len(), 3);
    for (name, digest) in found["listed"].as_object().unwrap() {
        digests[name] = json!(digest.as_str().unwrap().strip_prefix("sha256:"));
    }
    assert_eq!(found["computed"], digests);

    world.append("out/cart/task.toml", "\n[verifer]\n");
    harbor(&world, &["lint", "../out/cart"]).exits(1);
}

/// Installing a real harness in Harbor's sandbox takes the internet, so this stops where Harbor's own checks end.
#[test]
fn harbor_accepts_our_job_for_each_harness_that_it_has() {
    let mut world = shop();
    let model = ScriptedModel::start(|_| Reply::say("Never asked.")).unwrap();
    let _podman = podman_for(&mut world);
    world.provider("messages", Protocol::Anthropic, &model);
    world.provider("responses", Protocol::Openai, &model);
    let real = peer::harbor().join("bin");
    world.write("bin/harbor", format!("#!/bin/sh\nexec {}/harbor \"$@\" --dry-run\n", real.display()));
    std::fs::set_permissions(world.path("bin/harbor"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = std::env::var("PATH").unwrap();
    world.set_env("PATH", format!("{}:{path}:{}", world.path("bin").display(), real.display()));
    let agent = |harness: &str, provider: &str, more: &str| {
        format!(
            "[agents.{harness}]\nharness = '{harness}'\nprovider = '{provider}'\nmodel = 'made-up'\neffort = 'high'\n{more}\n"
        )
    };
    let agents = [
        agent("claude-code", "messages", "max_turns = 9\ncontext_tokens = 200000"),
        agent("codex", "responses", "context_tokens = 200000"),
        agent("goose", "responses", "max_turns = 9\ncontext_tokens = 200000"),
        agent("mini-swe-agent", "messages", "max_turns = 9"),
    ];
    let settings = "format = 1\n[validation]\ntrials = 1\nrepeats = 1\nretries = 0\nprobe_seconds = 0\n";
    world.write("studio/taskwright.toml", format!("{settings}{}", agents.concat()));
    let validate = || world.run(["validate", "totals", "--engine", "harbor", "--env", "podman"]);
    validate().exits(0);
    assert_eq!(world.files_holding("home/cache/harbor", "Dry run OK").len(), agents.len());
    assert_eq!(world.files_holding("", model.key()), [""; 0]);

    world.write("studio/taskwright.toml", format!("{settings}{}", agent("codex", "responses", "max_turns = 9")));
    assert!(validate().exits(2).stderr.contains("`max_turns` with codex"));
}

#[test]
fn a_harbor_task_validates_in_its_own_image_and_survives_a_round_trip() {
    let (mut first, second) = (crate::world(), crate::world());
    let _podman = podman_for(&mut first);
    for (path, content) in [
        ("task.toml", "version = '1.0'\n[metadata]\nauthor_name = 'Pat'\n[agent]\ntimeout_sec = 60.0\n"),
        ("instruction.md", "Put a greeting in /etc/motd.\n"),
        ("environment/Dockerfile", &format!("FROM {IMAGE}\nWORKDIR /app\nCOPY word .\n")),
        ("environment/word", "hello\n"),
        ("tests/test.sh", "grep -q hello /etc/motd; echo $(($? == 0)) >/logs/verifier/reward.txt\n"),
        ("solution/solve.sh", "cp word /etc/motd\n"),
    ] {
        first.write(format!("greet/{path}"), content);
    }
    first.write("studio/taskwright.toml", "format = 1\n[validation]\nrepeats = 1\nprobe_seconds = 0\n");
    first.run(["task", "import", "../greet"]).exits(0);
    assert_eq!(first.run(["validate", "--json"]).exits(0).json()["tasks"][0]["verdict"], "unproven");
    let export = ["export", "greet", "--out", "../out", "--allow", "unproven"];
    first.run(export).exits(0);

    // Evidence holds only for the very task that it ran on.
    second.run(["task", "import", first.path("out").to_str().unwrap()]).exits(0);
    first.files("studio/runs").iter().for_each(|(path, content)| second.write(format!("studio/runs/{path}"), content));
    second.run(export).exits(0);
    assert_eq!(second.files("out"), first.files("out"));
    assert_eq!(first.read("out/greet/environment/Dockerfile"), first.read("greet/environment/Dockerfile"));
    assert!(first.read("out/greet/task.toml").contains("author_name = \"Pat\""));
}

fn reward(job: &Path) -> Value {
    let trials = std::fs::read_dir(job).unwrap().map(|trial| trial.unwrap().path().join("result.json"));
    let result = trials.into_iter().find_map(|file| std::fs::read(file).ok()).unwrap();
    let result: Value = serde_json::from_slice(&result).unwrap();
    assert_eq!(result["exception_info"], Value::Null);
    result["verifier_result"]["rewards"].clone()
}

#[test]
fn a_suite_on_harbor_gives_the_local_verdicts_and_the_oracle_beats_nop() {
    let (local, mut world) = (shop(), shop());
    with_harbor(&mut world);
    let _podman = podman_for(&mut world);
    with_own_store(&mut world);
    let expected =
        json!([["cart", "too-easy", ["pass"]], ["served", "too-easy", ["pass"]], ["totals", "hard", ["fail"]]]);
    assert_eq!(outcomes(&local.run(["validate", "--json"]).exits(1).json()), expected);

    let run = world.run(["validate", "--json", "--engine", "harbor", "--env", "podman"]).exits(1);
    assert_eq!(outcomes(&run.json()), expected, "{run}");
    assert!(run.stderr.contains("hidden tests and solutions included"), "{run}");
    let results = run.json();
    let trial = decided(&results["tasks"][0]["trials"])[0];
    assert!(world.read(format!("studio/{}/work.patch", trial["dir"].as_str().unwrap())).contains("+total = sum"));
    assert!(trial["flags"].to_string().contains("conftest.py"), "{trial}");
    assert_eq!(outcomes(&world.run(["regrade", "--json"]).exits(1).json()), expected);

    // The same job is evidence in any studio that holds the same tasks, once.
    let other = shop();
    other.run(["validate", "--controls-only"]).exits(0);
    other.task("totals", &[("prompt.md", "Another request for totals.json and its `total`.\n")]);
    let jobs = std::fs::read_dir(world.path("home/cache/harbor"))
        .unwrap()
        .map(|job| job.unwrap().path())
        .find(|job| job.is_dir());
    let attach = || other.run([Path::new("attach"), "--json".as_ref(), jobs.as_deref().unwrap()]);
    let attached = attach().exits(0).json();
    assert_eq!(
        Value::from_iter(decided(&attached["trials"]).iter().map(|trial| trial["outcome"].clone())),
        json!(["pass", "pass"])
    );
    assert!(attached["skipped"].to_string().contains("its digest is not"), "{attached}");
    assert_eq!(attach().exits(1).json()["trials"], json!([]));

    world.run(["export", "served", "--out", "../out", "--allow", "too-easy", "--network", "none"]).exits(0);
    for (agent, score) in [("oracle", 1.0), ("nop", 0.0)] {
        let options = ["-e", "podman", "-o", "../jobs", "--job-name", agent, "--max-retries", "2"];
        harbor(&world, &[&["run", "-p", "../out/served", "-a", agent], &options[..]].concat()).exits(0);
        assert_eq!(reward(&world.path("jobs").join(agent)), json!({"reward": score}));
    }
}
