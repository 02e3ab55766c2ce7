//! Files that are made from the code's own definitions.

use std::fs;
use std::path::Path;

use crate::world;

#[test]
fn the_committed_copies_are_current() {
    let world = world();
    let schemas = ["task", "rubric", "taskwright", "providers"];
    let schemas = schemas.map(|file| (format!("schema {file}"), format!("docs/schemas/{file}.json")));
    let others = [("typescript", "ui/src/api/generated.ts"), ("reference", "docs/commands.md")];
    for (what, path) in schemas.into_iter().chain(others.map(|(what, path)| (what.into(), path.into()))) {
        let made = world.run(["generate"].into_iter().chain(what.split(' '))).exits(0).stdout;
        let committed = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(&path)).unwrap();
        assert!(made == committed, "{path} is out of date: run `make generate`");
    }
}

#[test]
fn completions_and_the_manual_page_know_the_commands() {
    let world = world();
    for what in ["completions bash", "completions zsh", "completions fish", "man"] {
        let made = world.run(["generate"].into_iter().chain(what.split(' '))).exits(0).stdout;
        assert!(made.contains("regrade") && made.contains("from-commit"), "{what}");
    }
}
