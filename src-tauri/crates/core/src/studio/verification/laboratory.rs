//! Runs a source's own tests in a sandbox: as it was, as it is rewritten, and with chosen replacements undone.

use std::cell::Cell;
use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde::Serialize;
use taskwright_deid::NameMap;
use taskwright_deid::review::PrivateFinding;
use taskwright_deid::vault::Source;
use taskwright_deid::verify::{Edit, Laboratory};
use taskwright_grade::{Grader, TestRun, Venue};
use taskwright_library::Store;
use taskwright_model::{
    Bundle, Environment, ExpectedTests, Job, Private, Result, Task, TaskFile, TestMode, TestResult, Tests, Tree,
    TreePath,
};
use taskwright_snapshot::{Recipe, is_test_path};

use super::edits::{BLANK, edits};

const SUITE_SECONDS: u32 = 3600;
/// No experiment starts after this many, or after this long.
const MAX_EXPERIMENTS: usize = 24;
const MAX_EXPERIMENTING: Duration = Duration::from_secs(300);

/// How a project's tests are set up and run.
#[derive(Serialize)]
pub(super) struct Suite {
    pub environment: Environment,
    pub test: String,
}

impl Suite {
    pub fn chosen(source: &Source, setup: &[String], test: &Option<String>, recipe: Option<Recipe>) -> Option<Self> {
        let suggested = recipe.as_ref().filter(|_| setup.is_empty() && test.is_none());
        let environment = Environment {
            image: recipe.as_ref().map(|recipe| recipe.image.clone()),
            setup: suggested.map_or(setup, |recipe| &recipe.setup).to_vec(),
            version_tag: source.head_revision().version_tag.clone(),
            ..Environment::default()
        };
        Some(Self { environment, test: test.clone().or(recipe.map(|recipe| recipe.test))? })
    }

    pub fn renamed(&self, map: &NameMap) -> Self {
        let environment = Environment {
            setup: self.environment.setup.iter().map(|command| map.rewrite_text(command)).collect(),
            version_tag: self.environment.version_tag.as_ref().map(|tag| map.rewrite_text(tag)),
            ..self.environment.clone()
        };
        Self { environment, test: map.rewrite_text(&self.test) }
    }

    /// A command that was not written for Taskwright still gives single results where it can: pytest is asked for a
    /// report, other output is read as one, and failing both the exit code is the one test.
    pub fn on(&self, workspace: Tree) -> Bundle {
        let command = if self.test.contains("REPORT") {
            self.test.clone()
        } else {
            include_str!("any-test-command.sh").replace("COMMAND", &taskwright_sandbox::quote(&self.test))
        };
        let tests = Tests {
            command: Some(command),
            mode: TestMode::Report,
            timeout_seconds: Some(SUITE_SECONDS),
            ..Tests::default()
        };
        let file = TaskFile { environment: self.environment.clone(), tests: Some(tests), ..TaskFile::titled("verify") };
        Task { workspace, ..Task::new("verify", file) }.into()
    }

    pub fn run(bundle: &Bundle, venue: &Venue, tree: &Tree, job: &Job) -> Result<TestRun> {
        // Staging puts back the workspace's own tests, so the tree to be tested has to be the workspace.
        let mut bundle = bundle.clone();
        bundle.agent.workspace = tree.clone();
        Ok(Grader::new(&bundle, &ExpectedTests::default(), venue)?.test(tree, job)?.tests)
    }
}

pub(super) struct Experiments<'a> {
    pub original: &'a Tree,
    pub map: &'a NameMap,
    pub findings: &'a [PrivateFinding],
    /// The rewritten tree, and its environment after set-up.
    pub bundle: &'a Bundle,
    pub venue: &'a Venue,
    pub store: Store,
    pub job: &'a Job,
    pub started: Instant,
    pub made: Cell<usize>,
}

impl Laboratory for Experiments<'_> {
    fn renamed(&self, id: &str) -> String {
        self.map.rewrite_text(id)
    }

    fn locate(&self, id: &str) -> Option<(TreePath, u32)> {
        // Parsing every test file for each test would take minutes, and the id nearly always names the file.
        let is_named = |path: &TreePath| path.file_name().split('.').next().is_some_and(|stem| id.contains(stem));
        let name = id.split('[').next()?.rsplit("::").next()?;
        let mut tests = self.original.clone();
        tests.retain(|path, _| is_test_path(&path.to_text()));
        let is_file_named = tests.paths().any(is_named);
        tests.retain(|path, entry| {
            let holds_name = || entry.blob.read_text().is_ok_and(|text| text.contains(name));
            if is_file_named { is_named(path) && (name.contains(' ') || holds_name()) } else { holds_name() }
        });
        let bundle = Task { workspace: tests, ..Task::new("verify", TaskFile::titled("verify")) }.into();
        let (file, line) = taskwright_audit::locate_test(&bundle, id)?;
        Some((TreePath::new(file.strip_prefix("workspace/")?).ok()?, line))
    }

    fn edits(&self) -> Result<Vec<Edit>> {
        self.job.step("Listing the replacements");
        edits(self.original, self.map, self.findings, self.job)
    }

    fn run_without(&self, undone: &[&Edit]) -> Result<Option<Vec<TestResult>>> {
        let made = self.made.replace(self.made.get() + 1);
        if made >= MAX_EXPERIMENTS || made > 0 && self.started.elapsed() > MAX_EXPERIMENTING {
            return Ok(None);
        }
        self.job.step(format!("Finding the cause: experiment {}", made + 1));
        let places: HashSet<_> = undone.iter().map(|edit| (edit.finding.as_str(), &edit.file, edit.line)).collect();
        let files: HashSet<_> = undone.iter().map(|edit| &edit.file).collect();
        let mut touched = self.original.clone();
        touched.retain(|path, _| files.contains(path));
        let is_made = |finding: &str, file: &TreePath, line: u32| !places.contains(&(finding, file, line));
        let mut tree = self.bundle.agent.workspace.clone();
        tree.overlay(&self.map.rewrite_tree_where(&Private::new(touched), &self.store, &is_made, self.job)?);
        for edit in undone.iter().filter(|edit| edit.after == BLANK) {
            if let Some(entry) = self.original.get(&edit.file) {
                tree.insert(self.map.rewrite_path(&edit.file)?, entry.clone());
            }
        }
        Ok(Some(Suite::run(self.bundle, self.venue, &tree, self.job)?.results))
    }
}
