//! `solution/`: a script that puts the reference in place, and the rest of what the author wrote about answers.

use taskwright_library::task_folder::{self, ANSWER, SOLUTION};
use taskwright_model::{Bundle, Entry, Result, Tree, TreePath};
use taskwright_sandbox::quote;

use crate::grader::{self, Change};

pub const SOLVE: &str = "solve.sh";

/// Holds the patch, the reply, the attempts and the faults, named as in a task's folder.
pub const AUTHORED: &str = "taskwright";

pub fn files(bundle: &Bundle) -> Result<Tree> {
    let mut files = bundle.grader.solver.clone();
    if files.is_empty() {
        let change = Change::between(&bundle.agent.workspace, &grader::reference(bundle)?)?;
        files = change.files.within("files")?;
        files.insert(TreePath::new(SOLVE)?, Entry::executable(script(bundle, &change)));
    }
    files.overlay(&authored(bundle)?.within(AUTHORED)?);
    Ok(files)
}

fn authored(bundle: &Bundle) -> Result<Tree> {
    let grader = &bundle.grader;
    let mut files = Tree::default();
    files.add(SOLUTION, grader.solution.as_slice())?;
    files.add(ANSWER, grader.answer.clone().unwrap_or_default())?;
    files.retain(|_, entry| entry.blob.size() > 0);
    for (name, patch) in &grader.faults {
        files.add(format!("faults/{name}.patch"), patch.as_slice())?;
    }
    for attempt in &grader.attempts {
        files.overlay(&task_folder::attempt_files(attempt)?);
    }
    Ok(files)
}

/// Copies whole files, as the studio does, so that it needs no tool and does not mind what set-up has changed.
fn script(bundle: &Bundle, change: &Change) -> String {
    let mut lines = vec![
        "#!/bin/sh".to_owned(),
        format!("# Puts the reference solution in place. {}", grader::marker(bundle)),
        "set -eu".to_owned(),
        r#"here=$(cd "$(dirname "$0")" && pwd)"#.to_owned(),
        format!(r#"cd "${{TASKWRIGHT_WORKSPACE:-{}}}""#, grader::workdir(bundle)),
    ];
    let written = change.files.paths().map(ToString::to_string).chain(change.links.keys().cloned());
    lines.extend(change.removed.iter().cloned().chain(written).map(|path| format!("rm -rf -- {}", quote(&path))));
    if !change.files.is_empty() {
        lines.push(r#"cp -R "$here/files/." ."#.to_owned());
    }
    lines.extend(change.executables.iter().map(|path| format!("chmod +x {}", quote(&format!("./{path}")))));
    for (path, target) in &change.links {
        let (path, target) = (quote(&format!("./{path}")), quote(target));
        lines.push(format!(r#"mkdir -p "$(dirname {path})" && ln -s -- {target} {path}"#));
    }
    if bundle.grader.answer.is_some() {
        lines.push(r#"logs="${TASKWRIGHT_LOGS:-/logs}/agent""#.to_owned());
        lines.push(format!(r#"mkdir -p "$logs" && cp "$here/{AUTHORED}/{ANSWER}" "$logs/reply.md""#));
    }
    lines.join("\n") + "\n"
}
