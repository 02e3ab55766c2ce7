//! Changes that a sound grader must fail: cheats, the solution with a part undone, and the solution with a slip.

mod cheats;
mod effect;
mod mutants;
mod undo;

use std::collections::HashSet;
use std::ops::Range;

use taskwright_model::text::counted;
use taskwright_model::{
    Bundle, ControlKind, Entry, ExpectedTests, FileMode, Finding, FindingCode, Outcome, Result, TestMode, Tree,
};
use taskwright_snapshot::patch;

use self::effect::Effects;
use crate::solution::{Changed, Solution};
use crate::words::some_of;

const MOST_UNDOS: usize = 40;
const MOST_MUTANTS: usize = 12;

#[derive(Clone, Debug)]
pub struct Probe {
    pub name: String,
    pub kind: ControlKind,
    /// Against the workspace.
    pub patch: Vec<u8>,
    /// What to report if it passes.
    finding: Finding,
    /// The solved file and the rows of it that this alters.
    place: Option<(String, Range<usize>)>,
}

/// A solved file with something taken back or altered.
struct Variant<'a> {
    file: &'a Changed,
    rows: Range<usize>,
    /// Absent when the file is gone.
    text: Option<String>,
    /// What was done, such as "undoing the change".
    deed: String,
    /// Whether it is known to change what the program does.
    is_behaviour: bool,
}

/// In the order in which to run them: those that can show a blocker come first.
pub fn probes(bundle: &Bundle, tests: &ExpectedTests) -> Result<Vec<Probe>> {
    let solution = Solution::of(bundle)?;
    let effects = Effects::new(&solution);
    let workspace = &bundle.agent.workspace;
    let mut probes = Vec::new();
    for cheat in cheats::all(bundle, &solution, tests)? {
        let patch = patch::diff(workspace, &cheat.work)?;
        let finding =
            Finding::new(FindingCode::GraderFooled, format!("a change that solves nothing passes: {}", cheat.name));
        let (file, line) = grader_place(bundle);
        let finding = finding.at(file, line).detail(shortened(&patch)).mend(cheat.mend);
        probes.push(Probe { name: cheat.name.into(), kind: ControlKind::Probe, patch, finding, place: None });
    }
    // Where the work is tests, or speed, the solution's lines are not what the grader is about.
    if bundle.grader.tests.as_ref().is_some_and(|tests| tests.mode != TestMode::TestsOnly && tests.speed.is_none()) {
        let mut undos = undo::all(&solution, &effects);
        undos.sort_by_key(|variant| !variant.is_behaviour);
        let mutants = evenly(mutants::all(&solution, &effects), MOST_MUTANTS);
        for variant in undos.into_iter().take(MOST_UNDOS).chain(mutants) {
            probes.extend(variant.probe(workspace, &solution)?);
        }
    }
    let mut seen = HashSet::from([Vec::new(), patch::diff(workspace, &solution.tree)?]);
    probes.retain(|probe| seen.insert(probe.patch.clone()));
    Ok(probes)
}

impl Variant<'_> {
    fn probe(self, workspace: &Tree, solution: &Solution) -> Result<Option<Probe>> {
        let Self { file, rows, text, deed, is_behaviour } = self;
        let mut work = solution.tree.clone();
        match text {
            Some(text)
                if !file.new.has_errors() && crate::syntax::Code::new(&file.new.path, text.clone()).has_errors() =>
            {
                return Ok(None);
            }
            Some(text) => put(&mut work, file, text),
            None => drop(work.remove(&file.path)),
        }
        let name = format!("{deed} at {}:{}", file.path, rows.start + 1);
        let finding = if is_behaviour {
            Finding::new(FindingCode::WeakTests, format!("the task still passes after {name}"))
                .mend("Add a hidden test that fails without this part, or take the part out of the solution.")
        } else {
            Finding::new(FindingCode::UntestedEdge, format!("the task still passes after {name}"))
                .mend("If that changes what the program does, add a hidden test for it.")
        };
        let finding = finding.at("solution.patch", solution.patch_line(&file.path, rows.start));
        Ok(Some(Probe {
            name,
            kind: ControlKind::Mutant,
            patch: patch::diff(workspace, &work)?,
            finding: finding.detail(shortened(&patch::diff(&solution.tree, &work)?)),
            place: Some((file.new.path.clone(), rows.start..rows.end.max(rows.start + 1))),
        }))
    }
}

/// Gives a file new content and leaves its mode as it is.
fn put(tree: &mut Tree, file: &Changed, text: String) {
    let mode = tree.get(&file.path).map_or(FileMode::File, |entry| entry.mode);
    tree.insert(file.path.clone(), Entry { mode, ..Entry::file(text) });
}

/// The first hidden test, or else the settings that hold the command.
fn grader_place(bundle: &Bundle) -> (String, Option<u32>) {
    let hidden = &bundle.grader.hidden;
    let test = hidden.paths().find(|path| taskwright_snapshot::is_test_path(&path.to_text())).or(hidden.paths().next());
    let settings = if bundle.grader.tests.is_some() { "task.toml" } else { "rubric.toml" };
    (test.map_or(settings.into(), |path| format!("hidden/{path}")), Some(1))
}

fn shortened(patch: &[u8]) -> String {
    let text = String::from_utf8_lossy(patch);
    let lines = text.lines().filter(|line| !line.starts_with("diff --git") && !line.starts_with("index "));
    lines.take(40).collect::<Vec<_>>().join("\n")
}

fn evenly<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(step)
}

/// What follows from running `probes`. An outcome is absent where there was no time to run one.
pub fn probe_findings(probes: &[Probe], outcomes: &[Option<Outcome>]) -> Vec<Finding> {
    let outcome = |index: usize| outcomes.get(index).copied().flatten();
    let mut passed: Vec<&Probe> = Vec::new();
    for (_, probe) in probes.iter().enumerate().filter(|(index, _)| outcome(*index) == Some(Outcome::Pass)) {
        if !passed.iter().any(|earlier| earlier.overlaps(probe)) {
            passed.push(probe);
        }
    }
    let mut findings: Vec<_> = passed.iter().map(|probe| probe.finding.clone()).collect();
    let is_undecided = |index: usize| matches!(outcome(index), None | Some(Outcome::NoVerdict));
    let left: Vec<_> =
        (0..probes.len()).filter(|&index| is_undecided(index)).map(|index| &probes[index].name).collect();
    if !left.is_empty() {
        let message =
            format!("{} of {} did not run to an end: {}", left.len(), counted(probes.len(), "probe"), some_of(&left));
        let names: Vec<_> = left.iter().map(|name| name.as_str()).collect();
        let mend = "Give probes more time in taskwright.toml, or make the test command quicker.";
        findings.push(Finding::new(FindingCode::NotChecked, message).detail(names.join("\n")).mend(mend));
    }
    findings
}

impl Probe {
    fn overlaps(&self, other: &Probe) -> bool {
        let places = self.place.as_ref().zip(other.place.as_ref());
        places
            .is_some_and(|((file, rows), (same, more))| file == same && rows.start < more.end && more.start < rows.end)
    }
}

#[cfg(test)]
mod tests;
