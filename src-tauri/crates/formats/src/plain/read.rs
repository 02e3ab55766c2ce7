//! A project in plain folders, as one task or as several.

use std::collections::BTreeSet;
use std::path::Path;

use taskwright_library::files::names_in;
use taskwright_model::{Entry, Result, Tree, TreePath};
use taskwright_sandbox::quote;
use taskwright_snapshot::patch;

use super::{GRADE, PROBLEM};
use crate::grader::{DOCKERFILE, TEST};
use crate::import::{Imported, id_from, text_of};
use crate::record::{Layout, Record};
use crate::{ExportFormat, harbor};

const LAYOUT: Layout =
    Layout { format: ExportFormat::Plain, workspace: "environment", context: "image", grader: "grader" };

pub fn is_project(dir: &Path) -> bool {
    let environment = dir.join("environment");
    let has_part = || {
        names_in(&environment).is_ok_and(|names| names.iter().any(|name| environment.join(name).join(PROBLEM).exists()))
    };
    environment.join(PROBLEM).exists() || (dir.join("grader").is_dir() && has_part())
}

/// A project with a `PROBLEM.md` in each folder of `environment/` is a task for each.
pub fn read(id: &str, mut files: Tree, dir: &Path) -> Result<Vec<Result<Imported>>> {
    let prompt_path = format!("environment/{PROBLEM}");
    if let Some(record) = Record::read(&files, &LAYOUT, dir)? {
        let prompt = text_of(&files, &prompt_path, dir)?.unwrap_or_default();
        match files.get(format!("image/workspace/{PROBLEM}")).cloned() {
            Some(own) => files.insert(TreePath::new(&prompt_path)?, own),
            None => files.remove(&prompt_path),
        };
        return Ok(vec![record.into_task(id, prompt, files, &LAYOUT)]);
    }
    if files.contains(&prompt_path) {
        return Ok(vec![foreign(id, "", &[], &files, dir)]);
    }
    let part_of = |path: &TreePath| {
        Some(path.to_text().strip_suffix(PROBLEM)?.to_owned()).filter(|part| part.matches('/').count() == 1)
    };
    let parts: Vec<_> = files.folder("environment").paths().filter_map(part_of).collect();
    let id_of = |part: &str| id_from(&format!("{id}-{}", part.trim_end_matches('/')));
    Ok(parts.iter().map(|part| foreign(&id_of(part), part, &parts, &files, dir)).collect())
}

/// `part` is empty or ends in a slash, as do all the project's `parts`.
fn foreign(id: &str, part: &str, parts: &[String], files: &Tree, dir: &Path) -> Result<Imported> {
    let inside = |top: &str| files.folder(format!("{top}/{part}").trim_end_matches('/'));
    let is_anothers = |path: &str| parts.iter().any(|other| other != part && path.starts_with(other));
    let prompt = text_of(files, &format!("environment/{part}{PROBLEM}"), dir)?.unwrap_or_default();
    let mut imported = Imported::with_own_verifier(id, None, prompt, ExportFormat::Plain);
    let Imported { task, notes, .. } = &mut imported;
    task.workspace = inside("environment");
    task.workspace.remove(PROBLEM);

    let mut grader = files.folder("grader");
    grader.retain(|path, _| !is_anothers(&path.to_text()));
    let script = grading_script(&grader, part);
    task.verifier = grader.within("grader")?;
    task.verifier.insert(TreePath::new(TEST)?, Entry::executable(verifier(part, script.as_deref())));
    notes.push(match script {
        Some(script) => format!(
            "verifier/test.sh runs grader/{script} and takes exit 0 as a pass. Add whatever must be running first."
        ),
        None => {
            "grader/ has no grade.sh, so verifier/test.sh gives no verdict until you make it run the grader.".to_owned()
        }
    });
    let rubric_notes;
    (task.rubric, rubric_notes) = harbor::read_rubrics(&task.verifier)?;
    notes.extend(rubric_notes);

    let (solved, unplaced) = solved(&task.workspace, inside("solution"))?;
    task.solution = patch::diff(&task.workspace, &solved)?;
    if task.solution.is_empty() {
        notes.push("No file of solution/ has a place in the workspace, so there is no reference yet.".to_owned());
    }
    if let Some(dockerfile) = text_of(files, DOCKERFILE, dir)? {
        task.image.add(DOCKERFILE, before_copying(&dockerfile))?;
        notes.push("image/Dockerfile stops at the project's first COPY, since it goes on to copy in the grader and the solution. Put the steps that are still needed under `setup`.".to_owned());
    }

    let mut rest = files.clone();
    rest.retain(|path, _| match path.to_text().split_once('/') {
        Some(("grader", _)) => false,
        Some(("environment" | "solution", inner)) => !inner.starts_with(part) && !is_anothers(inner),
        _ => true,
    });
    rest.overlay(&unplaced.within("solution")?);
    imported.keep_unmapped(rest)?;
    Ok(imported)
}

/// One of the usual names, or else the only shell script at the top of this part of the grader.
fn grading_script(grader: &Tree, part: &str) -> Option<String> {
    let usual = [GRADE, TEST, "run.sh"].map(|name| format!("{part}{name}"));
    let is_script =
        |path: &String| path.strip_prefix(part).is_some_and(|name| name.ends_with(".sh") && !name.contains('/'));
    let scripts = grader.paths().map(ToString::to_string).filter(is_script);
    usual.into_iter().find(|name| grader.contains(name)).or_else(|| the_only(scripts))
}

fn the_only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// Such graders find the work at `../environment`.
fn verifier(part: &str, script: Option<&str>) -> String {
    let Some(script) = script else {
        return "#!/bin/bash\necho 'Run /tests/grader here, and write 1 or 0 to /logs/verifier/reward.txt.' >&2\n"
            .into();
    };
    let place = quote(format!("environment/{part}").trim_end_matches('/'));
    format!(
        "#!/bin/bash\nset -e\nworkspace=$PWD\ncd \"$(mktemp -d)\"\ncp -R /tests/grader grader\n\
         mkdir -p \"$(dirname {place})\" /logs/verifier\nln -s \"$workspace\" {place}\ncd grader\n\
         if bash {}; then reward=1; else reward=0; fi\necho $reward >/logs/verifier/reward.txt\n",
        quote(script)
    )
}

/// The workspace with the solution's files in place, and those for which no place could be told.
///
/// A solution either mirrors the workspace or is a heap of its files. In a heap, a file replaces its only namesake, and
/// new code joins the files of its language, if those all went to one folder.
fn solved(workspace: &Tree, solution: Tree) -> Result<(Tree, Tree)> {
    let namesake = |path: &TreePath| {
        let ending = format!("/{path}");
        the_only(workspace.paths().filter(|known| known.to_text().ends_with(&ending))).map(ToString::to_string)
    };
    let beside_its_kind = |path: &TreePath| {
        let kind = solution.paths().filter(|other| other.extension() == path.extension() && path.extension() != "md");
        let folders = kind.filter_map(|other| Some(namesake(other)?.strip_suffix(&*other.to_text())?.to_owned()));
        the_only(BTreeSet::from_iter(folders).into_iter()).map(|folder| format!("{folder}{path}"))
    };
    let mirrors = solution.paths().any(|path| workspace.contains(path));
    let (mut placed, mut unplaced) = (Tree::default(), Tree::default());
    for (path, entry) in solution.iter() {
        match (!mirrors).then(|| namesake(path).or_else(|| beside_its_kind(path))) {
            None => placed.insert(path.clone(), entry.clone()),
            Some(Some(place)) => placed.insert(TreePath::new(place)?, entry.clone()),
            Some(None) => unplaced.insert(path.clone(), entry.clone()),
        };
    }
    let mut solved = workspace.clone();
    solved.overlay(&placed);
    Ok((solved, unplaced))
}

fn before_copying(dockerfile: &str) -> String {
    let is_copy = |line: &str| ["COPY ", "ADD "].iter().any(|word| line.to_uppercase().starts_with(word));
    dockerfile.lines().take_while(|line| !is_copy(line)).map(|line| format!("{line}\n")).collect()
}
