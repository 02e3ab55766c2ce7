//! Exports beside the programs that consume them: Harbor, Reward Kit and SWE-bench.

mod harbor;
#[path = "../../parity/matrix.rs"]
mod matrix;
mod reward_kit;
mod swe_bench;
#[path = "../../parity/twins.rs"]
mod twins;

use taskwright_test_support::podman::{BASE_IMAGE, Podman};
use taskwright_test_support::{World, peer};

/// The base image, but quick to stop. Harbor's containers ignore the usual signal, which costs ten seconds each.
const IMAGE: &str = "localhost/taskwright-test-quick:1";

const SETTINGS: &str = r#"format = 1
[validation]
trials = 1
repeats = 1
probe_seconds = 0
parallel = 1
[suites.shop]
description = "Three ways of grading"
tasks = ["cart", "served", "totals"]
[agents.partly]
harness = "command"
command = '''
if grep -q cart $PROMPT_FILE; then sed -i s/max/sum/ cart.py; echo 'import os' >conftest.py; fi
if grep -q page $PROMPT_FILE && grep -q docs $MCP_CONFIG && python3 fetch.py >&2; then echo open >index.html; echo 'Mind the cache.'; fi
echo '{"total": 2}' >totals.json'''
"#;

const CART_TESTS: &str = "import unittest\nimport cart\n\n\nclass Cart(unittest.TestCase):\n    \
    def test_sums(self):\n        self.assertEqual(cart.total([1, 2]), 3)\n\n    \
    def test_one(self):\n        self.assertEqual(cart.total([1]), 1)\n";

const SERVED: &str = r#"
[[environment.services]]
name = "page"
start = "python3 -u -m http.server 8123 --bind 127.0.0.1"
health = "python3 fetch.py"
[[environment.mcp]]
name = "docs"
command = "cat"
[tests]
command = "python3 fetch.py | grep -q open"
mode = "exit-code"
"#;

fn change(file: &str, old: &str, new: &str) -> String {
    format!("diff --git a/{file} b/{file}\n--- a/{file}\n+++ b/{file}\n@@ -1 +1 @@\n-{old}\n+{new}\n")
}

/// Starts Podman for `world`, with the image of the shop's tasks.
fn podman_for(world: &mut World) -> Podman {
    let podman = Podman::start();
    podman.serve(world);
    peer::cached("podman-quick", |dir| {
        std::fs::write(dir.join("Dockerfile"), format!("FROM {BASE_IMAGE}\nSTOPSIGNAL SIGKILL\n")).unwrap();
        podman.run(&["build", "--pull=never", "-t", IMAGE, dir.to_str().unwrap()]).exits(0);
    });
    podman
}

/// A suite of three tasks, and an agent that solves the first two.
fn shop() -> World {
    let world = crate::world();
    world.write("studio/taskwright.toml", SETTINGS);
    let task = |more: &str| format!("format = 1\ntitle = 'A task'\n[environment]\nimage = '{IMAGE}'\n{more}");
    world.task("cart", &[
        ("task.toml", &task("setup = ['ln -s /usr/bin/python3 interpreter']\n[tests]\ncommand = './interpreter -m unittest -v test_cart 2>$REPORT'\n")),
        ("prompt.md", "The cart's total is wrong.\n"),
        ("workspace/cart.py", "total = max\n"),
        ("hidden/test_cart.py", CART_TESTS),
        ("solution.patch", &change("cart.py", "total = max", "total = sum")),
    ]);
    std::os::unix::fs::symlink("/etc/hostname", world.path("studio/tasks/cart/workspace/leaves")).unwrap();
    world.task("served", &[
        ("task.toml", &task(SERVED)),
        ("prompt.md", "The page says that we are shut.\n"),
        ("workspace/index.html", "shut\n"),
        ("workspace/fetch.py", "import urllib.request\nprint(urllib.request.urlopen('http://127.0.0.1:8123').read())\n"),
        ("rubric.toml", "[[criterion]]\nid = 'warns'\nkind = 'required'\ntext = 'Warns of the cache.'\ncheck = 'grep -q cache $REPLY_FILE'\n"),
        ("answer.md", "Visitors may see the old page until their cache expires.\n"),
        ("solution.patch", &change("index.html", "shut", "open")),
    ]);
    world.task(
        "totals",
        &[
            ("task.toml", &task("[[tests.outputs]]\npath = 'totals.json'\nexpect = {total = 3}\n")),
            ("prompt.md", "Put the `total` of one and two in totals.json.\n"),
            ("workspace/totals.json", "{}\n"),
            ("solution.patch", &change("totals.json", "{}", r#"{"total": 3}"#)),
        ],
    );
    world
}

#[test]
fn the_exported_verifier_agrees_with_the_studio_on_a_slice_of_the_corpus() {
    let ids = ["bad-passes-first-only", "fooled-by-a-stub", "sound-refactor-js"];
    let tally = matrix::compare("tests/corpus", |id| ids.contains(&id));
    assert!(tally.differences.is_empty(), "{}", tally.differences.join("\n\n"));
    assert!(
        tally.tasks == ids.len() && tally.ungradable.is_empty() && tally.passed > ids.len() && tally.failed > ids.len(),
        "{tally:?}"
    );
}
