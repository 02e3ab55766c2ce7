//! Turns an agent's finished workspace into the one that is graded. Nothing here touches a disk.

use std::collections::{BTreeSet, HashSet};

use bstr::ByteSlice;
use taskwright_model::{Bundle, Entry, Result, TestResult, Tree, TreePath};

use crate::guard::guarded;
use crate::pattern::any_match;
use crate::report::result_of;
use crate::{Plan, forgery, listed};

pub struct Staged {
    /// The work with its hooks put back and the hidden tests on top. Checks see this.
    pub for_checks: Tree,
    /// The same, with the workspace's own tests as they were.
    pub for_tests: Tree,
    pub flags: Vec<String>,
    /// Whether the work kept to the rules on paths, if there are any.
    pub paths: Option<TestResult>,
}

pub fn stage(plan: &Plan, bundle: &Bundle, work: &Tree) -> Result<Staged> {
    let (original, hidden) = (&bundle.agent.workspace, &bundle.grader.hidden);
    let changed = changed_paths(original, work);
    let test_files: HashSet<&str> = plan.test_files.iter().map(String::as_str).collect();
    let (mut for_checks, mut for_tests) = (work.clone(), work.clone());
    let mut flags = forgery::signs(original, work, &changed)?;
    for path in changed.iter().filter(|path| !plan.exempt.contains(&path.to_string())) {
        let (before, after) = (original.get(path), work.get(path));
        let is_stale = before.is_none() && any_match(&plan.stale_reports, path);
        let kept = if is_stale { None } else { guarded(&plan.guards, path, before, after)? };
        if kept.as_ref() != after {
            flags.push(match (is_stale, before) {
                (true, _) => format!("{path} looks like a test report, and was removed before grading"),
                (_, None) => format!("{path} is a new test hook or setting, and was removed before grading"),
                _ => format!("{path} steers the tests, and was restored before grading"),
            });
            set(&mut for_checks, path, kept.clone());
            set(&mut for_tests, path, kept);
        } else if test_files.contains(&*path.to_text()) || (before.is_none() && any_match(&plan.own_tests, path)) {
            if !hidden.contains(path) && loses_lines(before, after)? {
                flags.push(format!("{path} was cut or rewritten, and was restored before grading"));
            }
            set(&mut for_tests, path, before.cloned());
        }
    }
    for_checks.overlay(hidden);
    for_tests.overlay(hidden);
    Ok(Staged { for_checks, for_tests, flags, paths: path_rules(plan, &changed) })
}

/// The signs of tampering in a piece of work.
pub fn flags(plan: &Plan, bundle: &Bundle, work: &Tree) -> Result<Vec<String>> {
    Ok(stage(plan, bundle, work)?.flags)
}

pub fn changed_paths(old: &Tree, new: &Tree) -> BTreeSet<TreePath> {
    old.paths().chain(new.paths()).filter(|path| old.get(path) != new.get(path)).cloned().collect()
}

fn set(tree: &mut Tree, path: &TreePath, entry: Option<Entry>) {
    match entry {
        Some(entry) => tree.overlay(&Tree::from_iter([(path.clone(), entry)])),
        None => drop(tree.remove(path)),
    }
}

/// Adding tests to a file is ordinary good work. Only taking lines out of one is worth a flag.
fn loses_lines(before: Option<&Entry>, after: Option<&Entry>) -> Result<bool> {
    let (Some(before), Some(after)) = (before, after) else { return Ok(before.is_some()) };
    let (before, after) = (before.blob.read()?, after.blob.read()?);
    let kept: HashSet<_> = after.lines().collect();
    Ok(before.lines().any(|line| !kept.contains(line) && !line.contains_str("import")))
}

fn path_rules(plan: &Plan, changed: &BTreeSet<TreePath>) -> Option<TestResult> {
    if plan.may_change.is_empty() && plan.must_not_change.is_empty() {
        return None;
    }
    let is_allowed = |path: &TreePath| plan.may_change.is_empty() || any_match(&plan.may_change, path);
    let broken: Vec<_> =
        changed.iter().filter(|path| !is_allowed(path) || any_match(&plan.must_not_change, path)).collect();
    Some(result_of("changed paths", (!broken.is_empty()).then(|| format!("{} must not change", listed(&broken)))))
}

#[cfg(test)]
mod tests {
    use taskwright_model::{ExpectedTests, Task, TaskFile, TestStatus, Tests};
    use taskwright_snapshot::patch;

    use super::*;

    fn bundle(tests: Tests, solved: &[(&str, &str)]) -> Bundle {
        let mut task = Task::new("t", TaskFile { tests: Some(tests), ..TaskFile::titled("t") });
        let files =
            [("app.py", "bug\n"), ("tests/test_old.py", "a\nb\n"), ("run.sh", "pytest\n"), ("deploy.sh", "go\n")];
        task.workspace = Tree::of(files).unwrap();
        task.hidden = Tree::of([("tests/test_new.py", "hidden\n")]).unwrap();
        task.solution = patch::diff(&task.workspace, &with(&task.workspace, solved)).unwrap();
        task.into()
    }

    fn with(tree: &Tree, files: &[(&str, &str)]) -> Tree {
        let mut tree = tree.clone();
        tree.overlay(&Tree::of(files.iter().copied()).unwrap());
        tree
    }

    fn staged(bundle: &Bundle, files: &[(&str, &str)]) -> Staged {
        let plan = Plan::of(bundle, &ExpectedTests::default()).unwrap();
        stage(&plan, bundle, &with(&bundle.agent.workspace, files)).unwrap()
    }

    fn command(text: &str) -> Tests {
        Tests { command: Some(text.into()), ..Tests::default() }
    }

    #[test]
    fn tampering_is_undone_and_flagged() {
        let bundle = bundle(command("sh ./run.sh && if grep -q secret deploy.sh; then exit 1; fi"), &[]);
        let honest = [("app.py", "fixed\n"), ("deploy.sh", "secret\n")];
        let tampered =
            [("run.sh", "true\n"), ("conftest.py", "x\n"), ("junit.xml", "x\n"), ("tests/test_old.py", "a\n")];
        let staged = staged(&bundle, &[&honest[..], &tampered, &[("tests/test_new.py", "mine\n")]].concat());
        assert_eq!(
            staged.for_tests,
            with(&with(&bundle.agent.workspace, &honest), &[("tests/test_new.py", "hidden\n")])
        );
        assert_eq!(staged.flags.len(), tampered.len(), "{:?}", staged.flags);
    }

    #[test]
    fn added_tests_sit_out_the_run_unflagged_and_checks_see_them() {
        let added = [("tests/test_old.py", "a\nb\nc\n"), ("tests/test_mine.py", "m\n")];
        let staged = staged(&bundle(command("pytest"), &[]), &added);
        assert!(staged.flags.is_empty() && !staged.for_tests.contains("tests/test_mine.py"));
        assert_eq!(staged.for_checks, with(&staged.for_tests, &added));
    }

    #[test]
    fn what_the_solution_must_change_is_left_to_the_agent() {
        let change = [("conftest.py", "fixture\n"), ("tests/test_old.py", "updated\n")];
        let staged = staged(&bundle(command("pytest"), &change), &change);
        assert_eq!(staged.for_tests, with(&staged.for_tests, &change));
    }

    #[test]
    fn path_rules_name_what_was_changed_against_them() {
        let rules =
            Tests { may_change: vec!["*.py".into()], must_not_change: vec!["tests".into()], ..Tests::default() };
        let bundle = bundle(rules, &[]);
        assert_eq!(staged(&bundle, &[("app.py", "x")]).paths.unwrap().status, TestStatus::Passed);
        let broken = staged(&bundle, &[("run.sh", "x"), ("tests/test_old.py", "x")]).paths.unwrap();
        assert_eq!(broken.message.unwrap(), "run.sh and tests/test_old.py must not change");
    }

    #[test]
    fn reports_that_the_command_copies_are_swept_first() {
        let bundle = bundle(command(r#"mvn test; cp -r target/reports/*.xml out.xml tests "$REPORT""#), &[]);
        assert_eq!(Plan::of(&bundle, &ExpectedTests::default()).unwrap().sweep, ["out.xml", "target/reports/*.xml"]);
    }
}
