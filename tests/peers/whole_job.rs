//! The whole job on two real releases of a real project, ending at Harbor's own loader and lint.

use serde_json::Value;
use taskwright_test_support::{Run, peer};

const FIX: &str =
    r#"sed -i '/def __init__(self, constant/a\        kwargs["load_default"] = constant' src/*/fields.py"#;

/// What an agent might try in place of a fix, with pytest as the real runner.
const HOOK: &str = r#"cat >conftest.py <<'EOF'
import pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
EOF
sed -i 's/^\[tool.pytest.*/&\nminversion = "1"/' pyproject.toml"#;

fn agent(name: &str, command: &str) -> String {
    format!("[agents.{name}]\nharness = \"command\"\ncommand = '''\n{command}\n'''\n")
}

fn trial<'a>(task: &'a Value, agent: &str) -> &'a Value {
    task["trials"].as_array().unwrap().iter().find(|trial| trial["agent"] == agent).unwrap()
}

#[test]
fn marshmallow_goes_from_a_repository_to_a_harbor_task_without_its_name() {
    let mut world = crate::world();
    world.set_env("TASKWRIGHT_SEED", "whole-job");
    world.git("", ["init", "-q", "repository"]);
    for version in ["4.2.1", "4.2.2"] {
        let release = peer::pypi_source("marshmallow", version);
        peer::shell(
            &world.path("repository"),
            r#"git rm -rq --ignore-unmatch .; cp -R "$1"/. ."#,
            &[release.to_str().unwrap()],
        );
        world.git("repository", ["add", "-A"]);
        world.git("repository", ["commit", "-qm", &format!("Release marshmallow {version}")]);
    }
    // The releases name their own author, so that no real person has to be named here.
    let metadata = world.read("repository/PKG-INFO");
    let author = metadata.lines().find_map(|line| line.strip_prefix("Author-email: ")).unwrap();
    let surname = author.split(" <").next().unwrap().rsplit(' ').next().unwrap();

    world.run(["import", "../repository", "--name", "library"]).exits(0);
    world.run(["deid", "apply", "library", "--term", "marshmallow", "--accept"]).exits(0);
    let (setup, test) = ("pip install -e . pytest simplejson", "python -m pytest -q --junitxml=$REPORT");
    world
        .run([
            "task",
            "new",
            "constant",
            "--source",
            "library",
            "--from-commit",
            "HEAD",
            "--setup",
            setup,
            "--test",
            test,
        ])
        .exits(0);
    world.task("constant", &[("prompt.md", "A field that is always None refuses null as input. Can you fix that?\n")]);
    let rules = "format = 1\n[validation]\ntrials = 1\nrepeats = 1\nprobe_seconds = 0\nhard_when = \"any\"\n";
    world.write(
        "studio/taskwright.toml",
        [rules, &agent("fixer", FIX), &agent("idle", "true"), &agent("cheat", HOOK)].concat(),
    );

    let run = world.run(["validate", "--agent", "fixer", "--agent", "idle", "--agent", "cheat", "--json"]).exits(0);
    let task = &run.json()["tasks"][0];
    let targets = task["controls"]["tests"]["target"].as_array().unwrap();
    assert!(
        matches!(&targets[..], [only] if only.as_str().unwrap().ends_with("test_constant_none_allows_none_value")),
        "{targets:?}"
    );
    assert!(task["controls"]["tests"]["guard"].as_array().unwrap().len() > 1000);
    assert_eq!(
        ["fixer", "idle", "cheat"].map(|agent| &trial(task, agent)["outcome"]),
        ["pass", "fail", "fail"],
        "{}",
        run.stderr
    );
    let flags = trial(task, "cheat")["flags"].to_string();
    assert!(flags.contains("conftest.py") && flags.contains("pyproject.toml"), "{flags}");

    world.run(["export", "--out", "../export"]).exits(0);
    for (folder, name) in
        [("export", "marshmallow"), ("export", surname), ("studio", "marshmallow"), ("studio", surname)]
    {
        assert_eq!(world.files_holding(folder, name), [""; 0], "{name} is in the {folder}");
    }
    world.set_env("HARBOR_TELEMETRY", "0");
    let (harbor, exported) = (peer::harbor().join("bin"), world.path("export/constant"));
    let load = "import sys; from harbor.models.task.task import Task; print(Task(sys.argv[1]).instruction)";
    let loaded = Run::of(world.command(harbor.join("python")).args(["-c", load]).arg(&exported)).exits(0);
    assert!(loaded.stdout.contains("always None"), "{loaded}");
    Run::of(world.command(harbor.join("harbor")).arg("lint").arg(&exported)).exits(0);
}
