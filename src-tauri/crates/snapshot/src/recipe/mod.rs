//! Suggests the image, set-up and test command of a project from its files. Nothing is run.

mod node;
mod others;
mod python;

use serde::{Deserialize, Serialize};
use taskwright_model::{Result, TestMode, Tree, TreePath};
use ts_rs::TS;

use crate::conventions::{is_litter, is_test_path};
use crate::vendoring::VENDORED_DIR;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Recipe {
    pub runner: String,
    pub image: String,
    pub setup: Vec<String>,
    pub test: String,
    /// `exit-code` for a runner that cannot report single tests.
    pub mode: TestMode,
    /// What in the project points to this runner.
    pub reason: String,
}

type Suggest = fn(&Project) -> Result<Option<Recipe>>;

/// Each ecosystem, with the extensions of its code.
const ECOSYSTEMS: [(Suggest, &[&str]); 6] = [
    (python::suggest, &["py"]),
    (node::suggest, &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"]),
    (others::ruby, &["rb"]),
    (others::go, &["go"]),
    (others::jvm, &["java", "kt", "scala"]),
    (others::rust, &["rs"]),
];

/// In a project of several languages, the one with the most test files is tried first.
pub fn suggest_recipe(tree: &Tree) -> Result<Option<Recipe>> {
    suggest_recipe_for(tree, &Tree::default())
}

/// As `suggest_recipe`, but the language of `tests` comes first.
pub fn suggest_recipe_for(tree: &Tree, tests: &Tree) -> Result<Option<Recipe>> {
    let project = Project(tree);
    let weight = |extensions: &[&str]| {
        (Project(tests).code(extensions).count(), project.tests(extensions).count(), project.code(extensions).count())
    };
    let mut present: Vec<_> = ECOSYSTEMS.iter().map(|(suggest, extensions)| (weight(extensions), suggest)).collect();
    present.retain(|((_, _, files), _)| *files > 0);
    present.sort_by_key(|(weight, _)| std::cmp::Reverse(*weight));
    present.iter().find_map(|(_, suggest)| suggest(&project).transpose()).transpose()
}

#[derive(Clone, Copy)]
struct Project<'a>(&'a Tree);

impl<'a> Project<'a> {
    fn has(self, path: &str) -> bool {
        self.0.contains(path)
    }

    /// Empty when there is no such file.
    fn text(self, path: impl AsRef<[u8]>) -> Result<String> {
        let text = self.0.get(path).map(|entry| entry.blob.read_text()).transpose()?.unwrap_or_default();
        Ok(taskwright_model::text::normalised(&text))
    }

    fn code(self, extensions: &'a [&'a str]) -> impl Iterator<Item = &'a TreePath> {
        self.0.paths().filter(move |path| extensions.contains(&&*path.extension()) && !is_litter(&path.to_text()))
    }

    fn tests(self, extensions: &'a [&'a str]) -> impl Iterator<Item = &'a TreePath> {
        self.code(extensions).filter(|path| is_test_path(&path.to_text()))
    }

    /// The folders of the vendored packages that have one of `manifests`.
    fn vendored(self, manifests: &[&str]) -> Vec<String> {
        let folder = |path: &TreePath| {
            let path = path.to_text();
            let (folder, name) = path.rsplit_once('/')?;
            (folder.rsplit_once('/')?.0 == VENDORED_DIR && manifests.contains(&name)).then(|| format!("./{folder}"))
        };
        self.0.paths().filter_map(folder).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The first of `paths` whose text holds `word`.
    fn mention<P: AsRef<[u8]>>(self, word: &str, paths: impl IntoIterator<Item = P>) -> Result<Option<String>> {
        for path in paths {
            if self.text(&path)?.contains(word) {
                return Ok(Some(String::from_utf8_lossy(path.as_ref()).into_owned()));
            }
        }
        Ok(None)
    }
}

impl Recipe {
    fn new(runner: &str, image: impl Into<String>, test: impl Into<String>, reason: impl Into<String>) -> Self {
        let (image, test, reason) = (image.into(), test.into(), reason.into());
        Self { runner: runner.into(), image, setup: Vec::new(), test, mode: TestMode::Report, reason }
    }

    fn after<S: Into<String>>(self, setup: impl IntoIterator<Item = S>) -> Self {
        Self { setup: setup.into_iter().map(Into::into).collect(), ..self }
    }

    fn by_exit_code(self) -> Self {
        Self { mode: TestMode::ExitCode, ..self }
    }
}

/// The first number after `marker`, such as the 13 of `>=3.13` after `3.`.
fn number_after(text: &str, marker: &str) -> Option<u32> {
    text.split_once(marker)?.1.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recipe(files: &[(&str, &str)]) -> Recipe {
        suggest_recipe(&Tree::of(files.iter().copied()).unwrap()).unwrap().unwrap()
    }

    #[test]
    fn each_runner_is_told_from_its_files() {
        let unittest = "import unittest\nclass A(unittest.TestCase): pass";
        let projects: [(&str, &[(&str, &str)]); 13] = [
            ("tape", &[("package.json", r#"{"scripts": {"test": "nyc tape 'test/*.js'"}}"#), ("test/a.js", "")]),
            ("Minitest", &[("lib/a.rb", ""), ("test/a_test.rb", "require 'minitest/autorun'")]),
            ("pytest", &[("a.py", ""), ("tests/test_a.py", "def test_a(): pass")]),
            ("unittest", &[("a.py", ""), ("tests/test_a.py", unittest)]),
            ("Jest", &[("package.json", r#"{"devDependencies": {"jest": "29"}}"#), ("a.test.js", "")]),
            ("Vitest", &[("package.json", r#"{"scripts": {"test": "vitest"}}"#), ("a.test.ts", "")]),
            ("Node", &[("test/a.mjs", "import test from 'node:test'"), ("tool.py", "")]),
            ("RSpec", &[("lib/a.rb", ""), ("spec/a_spec.rb", "")]),
            ("Go", &[("go.mod", "module a\n\ngo 1.19\n"), ("a_test.go", "")]),
            ("Maven", &[("pom.xml", ""), ("src/test/java/ATest.java", "")]),
            ("Gradle", &[("build.gradle", ""), ("src/test/java/ATest.java", "")]),
            ("cargo test", &[("Cargo.toml", ""), ("src/lib.rs", "")]),
            ("nextest", &[("Cargo.toml", ""), ("src/lib.rs", ""), (".config/nextest.toml", "")]),
        ];
        for (runner, files) in projects {
            let recipe = recipe(files);
            assert_eq!(recipe.runner, runner);
            assert!(recipe.test.contains("$REPORT"), "{recipe:?}");
        }
        assert_eq!(suggest_recipe(&Tree::of([("README.md", "")]).unwrap()), Ok(None));
    }

    #[test]
    fn python_set_up_installs_the_project_and_what_its_tests_need() {
        let pyproject = r#"
            build-system.requires = ["flit_core"]
            project = { name = "a", requires-python = ">=3.13" }
            dependency-groups = { base = ["b>=2"], tests = ["pytest-timeout", { include-group = "base" }] }"#;
        let recipe = recipe(&[("pyproject.toml", pyproject), ("src/a.py", ""), ("tests/test_a.py", "")]);
        assert_eq!(recipe.image, "python:3.13-slim");
        assert_eq!(recipe.setup, ["pip install -e . pytest-timeout 'b>=2' pytest"]);
    }

    #[test]
    fn a_test_script_keeps_its_own_arguments() {
        let package =
            r#"{"scripts": {"test": "eslint . && TZ=UTC nyc mocha --reporter spec --bail -r test/env test/"}}"#;
        let recipe = recipe(&[("package.json", package), ("test/a.js", "")]);
        assert_eq!(recipe.test, "TZ=UTC npx mocha -r test/env test/ --reporter xunit --reporter-option output=$REPORT");
    }
}
