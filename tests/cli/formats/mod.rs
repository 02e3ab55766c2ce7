//! `export` and `task import`.

mod export;
mod grading;
mod import;
mod teamwork;
#[path = "../../parity/twins.rs"]
mod twins;

use taskwright_test_support::{Run, World};

const TASK: &str = r#"format = 1
title = "Greet in full"
[tags]
role = "pm"
[environment]
image = "ruby:3.3-slim"
[tests]
command = "sh tests/run.sh"
"#;
const TESTS: &str = r#"[ "$(sh greet.sh)" = hello ] || fault='<failure/>'
echo "<testcase name='greets in full'>$fault</testcase><testcase name='starts'/>" >"$REPORT"
"#;
const SOLUTION: &str =
    "diff --git a/greet.sh b/greet.sh\n--- a/greet.sh\n+++ b/greet.sh\n@@ -1 +1 @@\n-echo hel\n+echo hello\n";
const QUICK: &str = "format = 1\n[validation]\ntrials = 1\nrepeats = 1\nprobe_seconds = 0\n";

fn quick_world() -> World {
    let world = crate::world();
    world.write("studio/taskwright.toml", QUICK);
    world
}

fn add_task(world: &World, id: &str) {
    let files = [("task.toml", TASK), ("prompt.md", "It should say hello.\n"), ("workspace/greet.sh", "echo hel\n")];
    world.task(id, &files);
    world.task(id, &[("hidden/tests/run.sh", TESTS), ("solution.patch", SOLUTION)]);
}

/// A studio whose tasks have passed their controls, and so are unproven.
fn validated(ids: &[&str]) -> World {
    let world = quick_world();
    ids.iter().for_each(|id| add_task(&world, id));
    world.run(["validate"]).exits(0);
    world
}

fn export(world: &World, arguments: &[&str]) -> Run {
    world.run([&["export", "--allow", "unproven"], arguments].concat())
}
