//! Real projects lose their name and their people, and their own tests still pass.

use std::path::Path;

use serde_json::Value;
use taskwright_test_support::{World, peer};

use crate::world;

/// Imports a release as the source `project`, takes every recommendation, and checks the result out to `cleared/`.
fn renamed(release: &Path, name: &str) -> (World, Value) {
    let mut world = world();
    world.set_env("TASKWRIGHT_SEED", "releases");
    world.run(["import", release.to_str().unwrap(), "--name", "project"]).exits(0);
    let applied = world.run(["deid", "apply", "project", "--term", name, "--accept", "--json"]).exits(0).json();
    world.run(["checkout", "project", "../cleared"]).exits(0);
    (world, applied)
}

#[track_caller]
fn assert_gone(world: &World, names: &[&str]) {
    for name in names {
        assert_eq!(world.files_holding("cleared", name), [""; 0], "{name}");
    }
}

#[track_caller]
fn assert_tests_hold(world: &World, commands: &[&str], at_least: u64) {
    let verified = world.run([&["deid", "verify", "project", "--json"], commands].concat()).exits(0).json();
    let tests = &verified["tests"];
    assert_eq!(tests["broken"], serde_json::json!([]));
    assert!(tests["passed_before"].as_u64().unwrap() >= at_least, "{verified:#}");
}

#[test]
fn marshmallow() {
    let (world, _) = renamed(&peer::pypi_source("marshmallow", "4.4.0"), "marshmallow");
    assert_gone(&world, &["marshmallow", "sloria", "lafrech"]);
    assert_tests_hold(&world, &[], 1150);
}
