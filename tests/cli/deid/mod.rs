//! De-identification, from a folder of files to the checkout that comes out.

mod decisions;
mod files;
mod late;
mod names;
mod secrets;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use taskwright_test_support::{Run, World};

/// A world with these files in `repo/`.
fn project(files: &[(&str, &str)]) -> World {
    let mut world = crate::world();
    world.set_env("TASKWRIGHT_SEED", "deid");
    files.iter().for_each(|(path, content)| world.write(format!("repo/{path}"), content));
    world
}

fn import(world: &World) {
    world.run(["import", "../repo", "--name", "app"]).exits(0);
}

#[track_caller]
fn apply(world: &World, options: &[&str]) -> Run {
    world.run([&["deid", "apply", "app", "--accept"], options].concat()).exits(0)
}

/// Imports `repo/`, takes every recommendation and checks the result out to `cleared/`.
#[track_caller]
fn clear(world: &World, options: &[&str]) -> Findings {
    import(world);
    apply(world, options);
    check_out(world);
    scan(world, &[])
}

fn check_out(world: &World) {
    let _ = std::fs::remove_dir_all(world.path("cleared"));
    world.run(["checkout", "app", "../cleared"]).exits(0);
}

fn scan(world: &World, options: &[&str]) -> Findings {
    Findings(world.run([&["deid", "scan", "app", "--reveal", "--json"], options].concat()).exits(0).json())
}

struct Findings(Value);

impl Findings {
    fn all(&self) -> &[Value] {
        self.0["findings"].as_array().unwrap()
    }

    #[track_caller]
    fn of(&self, value: &str) -> &Value {
        let values: Vec<_> = self.all().iter().map(|finding| finding["value"].as_str().unwrap()).collect();
        let Some(at) = values.iter().position(|found| *found == value) else { panic!("no {value} among {values:#?}") };
        assert_ne!(self.all()[at]["why"], "");
        &self.all()[at]
    }

    /// Its kind and its recommendation, as in `secret: replace`.
    #[track_caller]
    fn verdict(&self, value: &str) -> String {
        let finding = self.of(value);
        format!("{}: {}", finding["kind"].as_str().unwrap(), finding["recommended"].as_str().unwrap())
    }

    /// In lower case.
    #[track_caller]
    fn pseudonym(&self, value: &str) -> String {
        self.of(value)["replacement"].as_str().unwrap().to_lowercase()
    }
}

#[track_caller]
fn assert_gone(world: &World, folder: &str, values: &[&str]) {
    for value in values {
        assert_eq!(world.files_holding(folder, value), [""; 0], "{value}");
    }
}

#[track_caller]
fn assert_untouched(world: &World, path: &str) {
    assert_eq!(world.read(format!("cleared/{path}")), world.read(format!("repo/{path}")));
}

/// Letters and digits as a generator of keys would draw them.
fn generated(seed: u64, length: usize) -> String {
    ChaCha8Rng::seed_from_u64(seed).sample_iter(rand::distr::Alphanumeric).take(length).map(char::from).collect()
}

/// Runs Python in a folder, to write and read files with code that is not ours.
#[track_caller]
fn python(world: &World, folder: &str, script: &str) -> String {
    std::fs::create_dir_all(world.path(folder)).unwrap();
    Run::of(world.command("python3").current_dir(world.path(folder)).args(["-B", "-c", script])).exits(0).stdout
}
