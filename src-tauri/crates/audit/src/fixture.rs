//! Small tasks for this crate's tests.

use taskwright_model::{Bundle, Finding, FindingCode, Task, TaskFile, Tests, Tree};
use taskwright_snapshot::patch;

use crate::Audit;

pub type Files<'a> = &'a [(&'a str, &'a str)];

/// A task whose solution lays `solved` over `workspace`.
pub fn task(prompt: &str, workspace: Files, solved: Files, hidden: Files) -> Bundle {
    let tree = |files: Files| Tree::of(files.iter().copied()).unwrap();
    let mut task = Task::new("sample", TaskFile::titled("A sample"));
    let mut after = tree(workspace);
    after.overlay(&tree(solved));
    task.file.tests = Some(Tests { command: Some("run".into()), ..Tests::default() });
    task.solution = patch::diff(&tree(workspace), &after).unwrap();
    (task.prompt, task.workspace, task.hidden) = (prompt.into(), tree(workspace), tree(hidden));
    task.into()
}

pub fn found(bundle: &Bundle, code: FindingCode) -> Vec<Finding> {
    let findings = Audit::of(bundle).unwrap().findings(&bundle.agent.prompt);
    findings.into_iter().filter(|finding| finding.code == code).collect()
}
