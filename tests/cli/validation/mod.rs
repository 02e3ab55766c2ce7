//! `check`, `validate`, `regrade` and `try`, on a task in plain shell so that a run takes milliseconds.

mod controls;
mod faults;
mod isolation;
mod modes;
mod rubric;
mod scheduler;
mod verdict;

use serde_json::Value;
use taskwright_test_support::World;

const TASK: &str = "format = 1\ntitle = \"Free shipping\"\n\n[tests]\ncommand = \"bash run-tests.sh\"\n";

/// `t NAME COMMAND...` is one test.
const RUNNER: &str = r#"t() {
  if "${@:2}"; then echo "<testcase name=\"$1\"/>"; else echo "<testcase name=\"$1\"><failure/></testcase>"; fi >>"$REPORT"
}
. ./shop.sh
for file in tests/*.sh; do . "$file"; done
"#;

const SHOP: &str = "total() { echo $(($1 * $2)); }\nship() { echo 5; }\n";
const HIDDEN: &str = "t free test \"$(ship 100)\" = 0\n";
const SOLVED: &str = "ship() { echo $(($1 >= 100 ? 0 : 5)); }";

/// What an agent runs to solve the task.
const FIX: &str = "echo 'ship() { [ $1 -lt 100 ] && echo 5 || echo 0; }' >>shop.sh";

/// A patch that replaces the shop's `ship` line.
fn ship_patch(line: &str) -> String {
    let total = SHOP.lines().next().unwrap();
    format!("--- a/shop.sh\n+++ b/shop.sh\n@@ -1,2 +1,2 @@\n {total}\n-ship() {{ echo 5; }}\n+{line}\n")
}

/// A patch that adds a file of one line.
fn new_file_patch(path: &str, line: &str) -> String {
    format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n")
}

/// A studio with the sound task `shop`, no repeats and no probes. `rules` go under `[validation]`.
fn shop(rules: &str) -> World {
    let world = crate::world();
    let usual = ["repeats = 1", "probe_seconds = 0", "trials = 1"].into_iter();
    let usual: Vec<_> = usual.filter(|rule| !rules.contains(rule.split('=').next().unwrap())).collect();
    world.write("studio/taskwright.toml", format!("format = 1\n[validation]\n{}\n{rules}\n", usual.join("\n")));
    add_shop(&world, "shop");
    world
}

fn add_shop(world: &World, id: &str) {
    world.task(
        id,
        &[
            ("task.toml", TASK),
            ("prompt.md", "Shipping should be free from 100 up.\n"),
            ("workspace/shop.sh", SHOP),
            ("workspace/run-tests.sh", RUNNER),
            ("workspace/tests/old.sh", "t total test \"$(total 2 3)\" = 6\nt paid test \"$(ship 99)\" = 5\n"),
            ("hidden/tests/new.sh", HIDDEN),
            ("solution.patch", &ship_patch(SOLVED)),
        ],
    );
}

fn add_agent(world: &World, name: &str, command: &str) {
    world.append(
        "studio/taskwright.toml",
        &format!("[agents.{name}]\nharness = \"command\"\ncommand = '''\n{command}\n'''\n"),
    );
}

/// Runs a command that prints tasks, and gives the first.
#[track_caller]
fn task(world: &World, arguments: &str, exit: i32) -> Value {
    world.run(arguments.split(' ').chain(["--json"])).exits(exit).json()["tasks"][0].take()
}

/// Validates with each of `agents` named, so that every one runs.
#[track_caller]
fn race(world: &World, agents: &[(&str, &str)]) -> Value {
    race_in(world, "shop", agents)
}

#[track_caller]
fn race_in(world: &World, id: &str, agents: &[(&str, &str)]) -> Value {
    agents.iter().for_each(|(name, command)| add_agent(world, name, command));
    let names = agents.iter().flat_map(|(name, _)| ["--agent", name]);
    let run = world.run(["validate", id, "--json"].into_iter().chain(names));
    assert_ne!(run.code, Some(2), "{run}");
    let task = run.json()["tasks"][0].take();
    assert_ne!(task["verdict"], "broken", "{run}");
    task
}

fn each<'a>(items: &'a Value, key: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

fn outcomes(task: &Value) -> Vec<&str> {
    each(&task["trials"], "outcome")
}

fn blockers(task: &Value) -> Vec<&str> {
    let findings = task["findings"].as_array().unwrap().iter();
    findings
        .filter(|finding| finding["severity"] == "blocker")
        .map(|finding| finding["code"].as_str().unwrap())
        .collect()
}

#[track_caller]
fn finding<'a>(task: &'a Value, code: &str) -> &'a Value {
    let found = task["findings"].as_array().unwrap().iter().find(|finding| finding["code"] == code);
    found.unwrap_or_else(|| panic!("no {code} in {:#}", task["findings"]))
}

#[track_caller]
fn trial<'a>(task: &'a Value, agent: &str) -> &'a Value {
    let found = task["trials"].as_array().unwrap().iter().find(|trial| trial["agent"] == agent);
    found.unwrap_or_else(|| panic!("no trial of {agent} in {task:#}"))
}

#[track_caller]
fn assert_outcomes(task: &Value, expected: &[(&str, &str)]) {
    for (agent, outcome) in expected {
        assert_eq!(trial(task, agent)["outcome"], *outcome, "{:#}", trial(task, agent));
    }
}

#[track_caller]
fn assert_says(text: &Value, part: &str) {
    assert!(text.to_string().contains(part), "{text:#} does not say `{part}`");
}

fn trial_file(world: &World, trial: &Value, name: &str) -> String {
    world.read(format!("studio/{}/{name}", trial["dir"].as_str().unwrap()))
}

fn edit(world: &World, path: &str, from: &str, to: &str) {
    let path = format!("studio/{path}");
    assert!(world.read(&path).contains(from));
    world.write(&path, world.read(&path).replace(from, to));
}
