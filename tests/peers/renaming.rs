//! Real projects lose their name and their people, and their own tests still pass.

use std::path::Path;

use serde_json::Value;
use taskwright_test_support::{Run, World, peer};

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

#[test]
fn werkzeug() {
    let (world, _) = renamed(&peer::pypi_source("werkzeug", "3.1.9"), "werkzeug");
    assert_gone(&world, &["werkzeug", "palletsprojects"]);
    assert_tests_hold(&world, &[], 900);
}

#[test]
fn tera() {
    let (world, _) = renamed(&peer::crate_source("tera", "1.20.0"), "tera");
    assert_gone(&world, &["tera::", "::tera", "\"tera\"", "keats", "prouillet"]);
    assert!(!world.files_holding("cleared", "Iterator").is_empty());
    let cargo = "CARGO_PROFILE_DEV_DEBUG=false cargo test";
    let (setup, test) = (format!("{cargo} --no-run"), format!("{cargo} --offline --lib > $REPORT 2>&1"));
    assert_tests_hold(&world, &["--setup", &setup, "--test", &test], 350);
}

#[test]
fn avvio() {
    let (world, _) = renamed(&peer::npm_source("avvio", "9.2.0"), "avvio");
    assert_gone(&world, &["avvio", "collina", "vedova"]);
    let test = "node --test --test-reporter=junit --test-reporter-destination=$REPORT test/*.test.js";
    assert_tests_hold(&world, &["--setup", "npm install --omit=dev --no-audit --no-fund", "--test", test], 190);
}

/// Prints each file under the current folder that holds the name outside the kept values, opening what Python can.
const UNLISTED: &str = r#"
import bz2, gettext, gzip, io, lzma, pathlib, sys, zipfile
def opened(name, data):
    if name.endswith(".mo"):
        gettext.GNUTranslations(io.BytesIO(data))
    if data.startswith(b"PK\3\4"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        return b" ".join(member.encode() + opened(member, archive.read(member)) for member in archive.namelist())
    unpack = {"gz": gzip, "bz2": bz2, "xz": lzma}.get(name.rsplit(".")[-1])
    return unpack.decompress(data) if unpack else data
for path in filter(pathlib.Path.is_file, pathlib.Path().rglob("*")):
    data = (bytes(path) + opened(str(path), path.read_bytes())).lower()
    for kept in sys.argv[1:]:
        data = data.replace(kept.lower().encode(), b"")
    if b"django" in data:
        print(path)
"#;

#[test]
fn django_loses_its_name_and_each_broken_test_is_explained() {
    let (world, applied) = renamed(&peer::pypi_source("django", "5.2.20"), "django");
    let kept = applied["kept"].as_array().unwrap().iter().map(|finding| finding["value"].as_str().unwrap());
    let mut search = world.command("python3");
    search.current_dir(world.path("cleared")).args(["-c", UNLISTED]);
    search.args(kept.filter(|value| value.to_lowercase().contains("django")));
    assert_eq!(Run::of(&mut search).exits(0).stdout, "");

    let part = "signing signed_cookies_tests utils_tests.test_crypto i18n.tests basic";
    let test = format!("PYTHONPATH=. python tests/runtests.py -v 2 --parallel 1 {part} > $REPORT 2>&1");
    let verify = ["deid", "verify", "project", "--setup", "pip install asgiref sqlparse", "--test", &test, "--json"];
    let tests = world.run(verify).exits(1).json()["tests"].clone();
    assert!(tests["passed_after"].as_u64().unwrap() >= 200, "{tests:#}");
    let broken = tests["broken"].as_array().unwrap();
    assert_eq!(broken.len(), 4, "{tests:#}");
    for test in broken {
        assert_eq!(test["causes"][0]["original"], "django", "{test:#}");
    }
    let hmac = broken.iter().find(|test| test["id"].to_string().contains("test_salted_hmac")).unwrap();
    assert_eq!((&hmac["confirmed"], &hmac["causes"][0]["file"]), (&true.into(), &"tests/test_sqlite.py".into()));
}
