//! The defective and sound tasks of `tests/corpus`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use crate::{Run, World};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus");
/// The made-up company that the `private-` tasks give away.
pub const PRIVATE_NAME: &str = "Quillmere";

pub struct Case {
    pub id: String,
    /// The codes that it must raise. Empty for a sound task.
    pub findings: BTreeSet<String>,
}

/// Copies every task into the studio, and puts [`PRIVATE_NAME`] in the vault.
pub fn install(world: &World) -> Vec<Case> {
    world.write("company/README.md", format!("{PRIVATE_NAME} sells stationery.\n"));
    world.run(["import", "../company", "--name", "company"]).exits(0);
    world.run(["deid", "apply", "company", "--term", PRIVATE_NAME, "--accept"]).exits(0);

    for (path, content) in world.files(FOLDER).into_iter().filter(|(path, _)| path.contains('/')) {
        let with_token = String::from_utf8(content).map(|text| text.replace("@FAKE_TOKEN@", &fake_token()));
        let content = with_token.map_or_else(|binary| binary.into_bytes(), String::into_bytes);
        world.write(format!("studio/tasks/{path}"), content);
    }

    let expected = fs::read_to_string(Path::new(FOLDER).join("expected.toml")).unwrap();
    let expected: BTreeMap<String, toml::Table> = toml::from_str(&expected).unwrap();
    let case =
        |(id, about): (String, toml::Table)| Case { id, findings: about["findings"].clone().try_into().unwrap() };
    expected.into_iter().map(case).collect()
}

/// Puts the real interpreter first on the path. A version manager's shim takes longer to start than a task's tests run.
pub fn skip_python_shims(world: &mut World) {
    let python = Run::of(world.command("python3").args(["-c", "import sys; print(sys.executable)"])).exits(0).stdout;
    let folder = Path::new(python.trim()).parent().unwrap();
    world.set_env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
}

/// Shaped like a GitHub token, and the same on every run.
fn fake_token() -> String {
    let alphabet: Vec<_> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    let letter = |index: u32| {
        let mut hasher = DefaultHasher::new();
        index.hash(&mut hasher);
        alphabet[hasher.finish() as usize % alphabet.len()]
    };
    "ghp_".chars().chain((0..36).map(letter)).collect()
}
