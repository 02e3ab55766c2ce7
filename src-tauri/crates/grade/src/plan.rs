//! A task's grading rules as data. The studio follows them, and so does the exported verifier.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use taskwright_model::{Bundle, CriterionKind, Error, ExpectedTests, Result, TestMode, Tests, Tree, TreePath};
use taskwright_snapshot::{is_test_path, patch};

use crate::guard::guarded;
use crate::pattern::any_match;
use crate::rules::{
    DRIVERS, GUARDS, KEYWORDS, OWN_TESTS, READERS, SCRIPT, SOURCE, STALE_REPORTS, WRITES_REPORT, named,
};
use crate::stage::changed_paths;
use crate::{Guard, Part, Pattern, schema};

pub const DEFAULT_TIMEOUT_SECONDS: u32 = 900;

#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    pub tests: Option<Tests>,
    /// For each command, checks included.
    pub timeout_seconds: u32,
    pub expected: ExpectedTests,
    pub may_change: Vec<Pattern>,
    pub must_not_change: Vec<Pattern>,
    pub guards: Vec<Guard>,
    /// Paths that the solution itself has to change, so the work's version stands whatever the rules below say.
    pub exempt: Vec<String>,
    /// Files of the workspace that are put back while the tests run.
    pub test_files: Vec<String>,
    /// New files that are left out while the tests run.
    pub own_tests: Vec<Pattern>,
    /// New files that are removed.
    pub stale_reports: Vec<Pattern>,
    /// What the command copies to `$REPORT`, as shell words. They are deleted before it starts.
    pub sweep: Vec<String>,
    /// In a tests-only task, source files that gain a blank last line for the run on the right code.
    pub nudged: Vec<String>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub id: String,
    pub kind: CriterionKind,
    pub command: String,
}

impl Plan {
    pub fn of(bundle: &Bundle, expected: &ExpectedTests) -> Result<Self> {
        Self::vet(bundle)?;
        let tests = bundle.grader.tests.clone().unwrap_or_default();
        let globs = |globs: &[String]| globs.iter().map(|glob| Pattern::glob(glob)).collect::<Result<_>>();
        let checks = bundle.grader.rubric.criteria.iter().filter_map(|criterion| {
            Some(Check { id: criterion.id.clone(), kind: criterion.kind, command: criterion.check.clone()? })
        });
        let mut plan = Self {
            tests: bundle.grader.tests.clone(),
            timeout_seconds: tests.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS),
            expected: expected.clone(),
            may_change: globs(&tests.may_change)?,
            must_not_change: globs(&tests.must_not_change)?,
            guards: Vec::new(),
            exempt: Vec::new(),
            test_files: Vec::new(),
            own_tests: Vec::new(),
            stale_reports: Vec::new(),
            sweep: Vec::new(),
            nudged: Vec::new(),
            checks: checks.collect(),
        };
        if tests.mode != TestMode::Verifier {
            plan.protect(bundle, &tests)?;
        }
        Ok(plan)
    }

    /// Refuses a `[tests]` table that no work could be graded by. It reads none of the task's files.
    pub fn vet(bundle: &Bundle) -> Result<()> {
        bundle.grader.tests.iter().try_for_each(|tests| refuse_unusable(bundle, tests))
    }

    fn protect(&mut self, bundle: &Bundle, tests: &Tests) -> Result<()> {
        let original = &bundle.agent.workspace;
        let is_tests_only = tests.mode == TestMode::TestsOnly;
        if !is_tests_only {
            let commands = tests.command.iter().chain(tests.speed.iter().map(|speed| &speed.command));
            let commands = commands.chain(self.checks.iter().map(|check| &check.command));
            self.guards = GUARDS.iter().cloned().chain(commands.flat_map(|text| guards_for(text, original))).collect();
        }
        if tests.mode == TestMode::Report && !bundle.grader.hidden.is_empty() {
            self.own_tests = vec![OWN_TESTS.clone()];
        }
        self.stale_reports = vec![STALE_REPORTS.clone()];
        self.sweep = copied_reports(tests.command.as_deref().unwrap_or_default(), bundle);

        // A solution that does not apply is named by the controls. Until it is mended, nothing is exempt.
        let reference = patch::apply(original, &bundle.grader.solution).unwrap_or_else(|_| original.clone());
        let solved = changed_paths(original, &reference);
        self.exempt = tests.outputs.iter().map(|output| output.path.clone()).collect();
        for path in &solved {
            let (before, after) = (original.get(path), reference.get(path));
            let is_dropped =
                before.is_none() && (any_match(&self.own_tests, path) || STALE_REPORTS.is_match(path.as_bytes()));
            if is_dropped || guarded(&self.guards, path, before, after)?.as_ref() != after {
                self.exempt.push(path.to_string());
            }
        }

        for fault in bundle.grader.faults.values().filter(|_| is_tests_only) {
            let faulty = patch::apply(original, fault).unwrap_or_else(|_| original.clone());
            let touched = changed_paths(original, &faulty).into_iter().filter(|path| SOURCE.is_match(path.as_bytes()));
            self.nudged.extend(touched.map(|path| path.to_string()));
        }
        self.nudged.sort();
        self.nudged.dedup();

        let is_hook = |path: &TreePath| is_tests_only && GUARDS.iter().any(|guard| any_match(&guard.paths, path));
        let is_put_back = |path: &&TreePath| is_test_path(&path.to_text()) != is_tests_only && !is_hook(path);
        let files = original.paths().filter(is_put_back).filter(|path| !solved.contains(*path));
        self.test_files = files.map(ToString::to_string).filter(|path| !self.exempt.contains(path)).collect();
        Ok(())
    }
}

fn refuse_unusable(bundle: &Bundle, tests: &Tests) -> Result<()> {
    let refuse = |why: &str, hint: &str| Err(Error::invalid(why).in_file("task.toml").hint(hint));
    match tests.mode {
        TestMode::Verifier if !bundle.grader.verifier.contains("test.sh") => {
            return refuse("the mode is `verifier`, but there is no verifier/test.sh", "Add it, or change the mode.");
        }
        TestMode::ExitCode | TestMode::Score | TestMode::TestsOnly if tests.command.is_none() => {
            return refuse("this mode of [tests] needs a `command`", "Add the command that runs the tests.");
        }
        TestMode::TestsOnly if bundle.grader.faults.is_empty() => {
            let hint = "Add faults/NAME.patch for each faulty version that the agent's tests must catch.";
            return refuse("the mode is `tests-only`, but there is no fault to catch", hint);
        }
        _ => {}
    }
    if tests.speed.as_ref().is_some_and(|speed| speed.max_ratio.is_nan() || speed.max_ratio <= 1.0) {
        return refuse(
            "`max_ratio` must be above 1, or the reference itself could not pass",
            "Use 2 to allow twice the reference's time.",
        );
    }
    tests.may_change.iter().chain(&tests.must_not_change).try_for_each(|glob| Pattern::glob(glob).map(drop))?;
    for output in &tests.outputs {
        TreePath::new(&output.path).map_err(|error| error.in_file("task.toml"))?;
        output.schema.iter().try_for_each(schema::refuse_unsupported)?;
    }
    Ok(())
}

/// Guards for the scripts and build files through which `command` reaches the tests.
fn guards_for(command: &str, workspace: &Tree) -> Vec<Guard> {
    let steps = command.split(['\n', ';', '&', '|', '(', ')', '`']).map(words_of);
    let only_reads = |step: &[&str]| {
        step.iter().find(|word| !KEYWORDS.contains(word)).is_some_and(|program| READERS.contains(program))
    };
    let words: Vec<_> = steps.filter(|step| !only_reads(step)).flatten().collect();
    let drivers = DRIVERS.iter().filter(|(program, _)| words.contains(program)).map(|(_, files)| named(files));
    let modules =
        words.windows(2).filter(|pair| pair[0] == "-m").map(|pair| format!("{}.py", pair[1].replace('.', "/")));
    let files = words.iter().map(ToString::to_string).chain(modules);
    let is_script = |word: &String| {
        let Some(entry) = workspace.get(word) else { return false };
        SCRIPT.is_match(word) || entry.blob.read().is_ok_and(|content| WRITES_REPORT.is_match(content))
    };
    let scripts = files.filter(is_script).filter(|word| !OWN_TESTS.is_match(word));
    let scripts = scripts.map(|word| Pattern::fixed(&format!("^{}$", regex::escape(&word))));
    let paths: Vec<_> = drivers.chain(scripts).collect();
    let runs = words.windows(2).filter(|pair| matches!(pair[0], "run" | "yarn" | "pnpm") && !pair[1].contains('/'));
    let pointers: Vec<_> =
        runs.flat_map(|pair| ["pre", "", "post"].map(|when| format!("/scripts/{when}{}", pair[1]))).collect();
    let mut guards = vec![Guard { paths, part: Part::Whole }];
    if !pointers.is_empty() {
        guards.push(Guard { paths: vec![named(r"package\.json")], part: Part::Keys { pointers } });
    }
    guards.retain(|guard| !guard.paths.is_empty());
    guards
}

fn words_of(step: &str) -> Vec<&str> {
    let words = step.split(|letter: char| letter.is_whitespace() || "!'\"=<>".contains(letter));
    words.map(|word| word.trim_start_matches("./")).filter(|word| !word.is_empty()).collect()
}

/// The sources of `cp`, `mv` and `cat` commands that end at `$REPORT`, unless they are the task's own files.
fn copied_reports(command: &str, bundle: &Bundle) -> Vec<String> {
    static COPY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\b(?:cp|mv|cat)\s+([\w\s./*-]+?)\s*>?\s*"?\$\{?REPORT"#).expect("a valid pattern")
    });
    let outputs = bundle.grader.tests.iter().flat_map(|tests| &tests.outputs).map(|output| output.path.as_str().into());
    let own = bundle.agent.workspace.paths().chain(bundle.grader.hidden.paths()).map(TreePath::to_text).chain(outputs);
    let own: Vec<_> = own.collect();
    let sources = COPY.captures_iter(command).flat_map(|found| found.extract::<1>().1[0].split_whitespace());
    let is_report = |word: &&str| {
        let start = word.trim_start_matches("./").split('*').next().unwrap_or_default().trim_end_matches("/.");
        !word.starts_with('-') && !word.contains("..") && !own.iter().any(|path| path.starts_with(start))
    };
    let sources: BTreeSet<_> = sources.filter(is_report).map(|word| word.trim_end_matches("/.").to_owned()).collect();
    sources.into_iter().collect()
}
