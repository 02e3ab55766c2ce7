//! The answer search: can the solution or the hidden tests be found in what the agent can read?
//!
//! A line alone proves little, since code repeats itself. So source code must be a copy of a solved file to count,
//! while notes, comments and patches need only quote lines that no source file rightly holds.

mod git;
mod prints;
mod sighting;

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;
use taskwright_decode::{Edit, Handling, Place, Reader, Unreadable};
use taskwright_model::{Bundle, Digest, FileMode, Finding, FindingCode, Result, Tree};
use taskwright_snapshot::is_test_path;

use self::prints::{Fix, HiddenTest};
use self::sighting::{Setting, Sighting, Subject};
use crate::solution::Solution;
use crate::syntax::{Code, extension, file_stem, without_comments};
use crate::words::{is_in, some_of, squashed};

const MOST_FINDINGS: usize = 10;

pub struct Answer {
    fixes: Vec<Fix>,
    tests: Vec<HiddenTest>,
    /// Lines of the solution that the workspace's own source holds already, squashed.
    held: Vec<String>,
    workspace: HashSet<Digest>,
}

impl Answer {
    pub fn of(bundle: &Bundle) -> Result<Self> {
        Self::new(bundle, &Solution::of(bundle)?)
    }

    pub(crate) fn new(bundle: &Bundle, solution: &Solution) -> Result<Self> {
        let workspace = &bundle.agent.workspace;
        let mut fixes = prints::fixes(solution);
        let held = prints::rightly_held(&fixes, workspace)?;
        for fix in &mut fixes {
            fix.lines.retain(|line| !held.contains(&line.text));
        }
        let digests = workspace.iter().map(|(_, entry)| entry.blob.digest()).collect();
        Ok(Self { fixes, tests: prints::hidden_tests(bundle)?, held, workspace: digests })
    }

    pub(crate) fn is_rightly_held(&self, squashed_code: &str) -> bool {
        self.held.iter().any(|line| line.contains(squashed_code))
    }

    pub(crate) fn find_in_task(&self, bundle: &Bundle, solution: &Solution) -> Result<Vec<Finding>> {
        let mut sightings = self.sight_tree(&bundle.agent.workspace, "workspace")?;
        sightings.extend(self.sight_tree(&bundle.agent.image, "image")?);
        let variables =
            bundle.agent.environment.env.values().flat_map(|value| self.sight_file("", "", value.as_bytes(), false));
        sightings.extend(variables.map(|sighting| Sighting {
            file: "task.toml".into(),
            inside: vec!["a variable".into()],
            ..sighting
        }));
        let mut findings = self.judge(sightings);
        findings.extend(tests_in_plain_sight(bundle, solution)?);
        Ok(findings)
    }

    /// Starts a search of what set-up leaves behind.
    pub fn search(&self) -> Leavings<'_> {
        Leavings { answer: self, sightings: Vec::new() }
    }

    fn sight_tree(&self, files: &Tree, root: &str) -> Result<Vec<Sighting>> {
        if self.fixes.is_empty() && self.tests.is_empty() {
            return Ok(Vec::new());
        }
        let files: Vec<_> = files.iter().filter(|(_, entry)| entry.mode != FileMode::Link).collect();
        let sightings: Vec<_> = files
            .par_iter()
            .map(|(path, entry)| Ok(self.sight_file(root, &path.to_text(), &entry.blob.read()?, false)))
            .collect::<Result<_>>()?;
        Ok(sightings.into_iter().flatten().collect())
    }

    fn sight_file(&self, root: &str, name: &str, bytes: &[u8], installed: bool) -> Vec<Sighting> {
        let mut search = Search { answer: self, name, installed, sightings: Vec::new() };
        match std::str::from_utf8(bytes) {
            _ if extension(name) == "pyc" => search.sightings.extend(self.sight_bytecode(name, bytes)),
            // Installed code is far too much to search for encoded runs, and nobody hides an answer there.
            Ok(text) if installed => search.read(name, &[], text),
            _ if git::holds_objects(name, bytes) => {
                git::blobs(bytes, |text| search.read("", &["git history".into()], text))
            }
            _ => drop(taskwright_decode::open(name, bytes, &mut search)),
        }
        let file = format!("{}/{name}", root.trim_end_matches('/'));
        search.sightings.into_iter().map(|sighting| Sighting { file: file.clone(), ..sighting }).collect()
    }

    /// Python records the size of the source in the header of what it compiles.
    fn sight_bytecode(&self, name: &str, bytes: &[u8]) -> Option<Sighting> {
        let size = u32::from_le_bytes(bytes.get(12..16)?.try_into().ok()?) as usize;
        let is_source = |fix: &&Fix| file_stem(&fix.path) == file_stem(name) && fix.new_size == Some(size);
        let fix = self.fixes.iter().filter(is_source).find(|fix| fix.is_named_in(bytes))?;
        Some(Sighting::of(Subject::Solution, &fix.path, "a compiled copy of"))
    }

    fn judge(&self, mut sightings: Vec<Sighting>) -> Vec<Finding> {
        // A project may rightly hold twins of a few small files. Together they must be a fair part of the answer.
        for (subject, whole) in [
            (Subject::Solution, self.fixes.iter().map(Fix::weight).sum::<usize>()),
            (Subject::Tests, self.tests.iter().map(HiddenTest::weight).sum()),
        ] {
            let twins = sightings.iter().filter(|sighting| sighting.subject == subject);
            let weights: BTreeSet<_> = twins.filter_map(|twin| Some((&twin.original, twin.twin_weight?))).collect();
            if weights.iter().map(|(_, weight)| weight).sum::<usize>() * 2 < whole {
                sightings.retain(|sighting| sighting.subject != subject || sighting.twin_weight.is_none());
            }
        }
        sightings.dedup_by(|a, b| a.file == b.file && a.subject == b.subject);
        let rest: Vec<_> = sightings.iter().skip(MOST_FINDINGS).map(|sighting| sighting.file.as_str()).collect();
        let mut findings: Vec<_> = sightings.iter().take(MOST_FINDINGS).map(Sighting::finding).collect();
        if let (Some(last), false) = (findings.last_mut(), rest.is_empty()) {
            last.message += &format!("; there is more in {}", some_of(&rest));
        }
        findings
    }
}

pub struct Leavings<'a> {
    answer: &'a Answer,
    sightings: Vec<Sighting>,
}

impl Leavings<'_> {
    /// `path` is absolute, as the agent sees it.
    pub fn read(&mut self, path: &str, bytes: &[u8]) {
        if !is_machine_code(path) {
            self.sightings.extend(self.answer.sight_file("", path.trim_start_matches('/'), bytes, true));
        }
    }

    pub fn findings(mut self) -> Vec<Finding> {
        self.sightings.sort_by(|a, b| a.file.cmp(&b.file));
        self.answer.judge(self.sightings)
    }
}

fn is_machine_code(name: &str) -> bool {
    is_in("so a o node dylib dll exe rlib rmeta wasm class png jpg gif ico woff woff2 ttf mo", extension(name))
        || name.contains(".so.")
}

struct Search<'a> {
    answer: &'a Answer,
    name: &'a str,
    installed: bool,
    sightings: Vec<Sighting>,
}

impl Search<'_> {
    fn read(&mut self, name: &str, inside: &[String], text: &str) {
        let packed = !inside.is_empty();
        let setting = if self.installed || packed { Setting::of_installed(name) } else { Setting::in_workspace(name) };
        let found = sighting::sight(&self.answer.fixes, &self.answer.tests, name, text, setting);
        let is_own_file = || (self.installed || packed) && self.answer.workspace.contains(&Digest::of(text));
        if !found.is_empty() && !is_own_file() {
            self.sightings.extend(found.into_iter().map(|sighting| Sighting { inside: inside.to_vec(), ..sighting }));
        }
    }
}

impl Reader for Search<'_> {
    fn text(&mut self, place: &Place, text: &str) -> Vec<Edit> {
        self.read(place.name(self.name), &place.inside, text);
        Vec::new()
    }

    fn unreadable(&mut self, _: &Place, _: &Unreadable) -> Handling {
        Handling::Keep
    }
}

/// Pinning a copy of a visible test is sound, unless such copies are all that decides the task.
fn tests_in_plain_sight(bundle: &Bundle, solution: &Solution) -> Result<Option<Finding>> {
    let grader = &bundle.grader;
    let Some(tests) = grader.tests.as_ref().filter(|tests| tests.outputs.is_empty() && tests.speed.is_none()) else {
        return Ok(None);
    };
    if !grader.rubric.is_empty() || !grader.faults.is_empty() {
        return Ok(None);
    }
    let mut visible = None;
    for (path, entry) in grader.hidden.iter() {
        let code = Code::new(&path.to_text(), entry.blob.read_text()?);
        let first_case = code.cases().into_iter().next();
        let solid = |text: &str| squashed(&without_comments(&code.path, text));
        let own = bundle.agent.workspace.get(path).map(|own| own.blob.read_text()).transpose()?;
        if own.is_some_and(|own| solid(&own).contains(&solid(&code.text))) {
            let line = first_case.map(|case| case.rows.start as u32 + 1).filter(|_| is_test_path(&code.path));
            visible = visible.or(line.map(|line| (path, line)));
            continue;
        }
        let is_run = tests.command.as_ref().is_some_and(|command| command.contains(&*path.file_name()));
        let tests_something =
            first_case.is_some() || solution.program().any(|file| code.text.contains(file_stem(&file.new.path)));
        if entry.blob.size() > 0 && (!is_run || tests_something) {
            return Ok(None);
        }
    }
    Ok(visible.map(|(path, line)| {
        Finding::new(
            FindingCode::AnswerVisible,
            format!("the hidden tests are not hidden: the workspace has the same {path}"),
        )
        .at(format!("workspace/{path}"), line)
        .mend("Take the new tests out of the workspace's copy. If the agent is meant to see them, waive this finding.")
    }))
}

#[cfg(test)]
mod tests;
