//! Every control, attempt and probe of a task, through both graders.

use std::path::Path;

use taskwright_core::audit::probes;
use taskwright_core::library::{Library, folder};
use taskwright_core::model::{Bundle, ControlKind, Outcome};
use taskwright_core::sandbox::Sandbox;
use taskwright_core::snapshot::patch;

use super::twins::Twins;

/// Some mutants loop for ever.
const COMMAND_SECONDS: u32 = 60;

#[derive(Debug, Default)]
pub struct Tally {
    pub tasks: usize,
    pub passed: usize,
    pub failed: usize,
    /// Tasks on which nothing can be graded.
    pub ungradable: Vec<String>,
    pub differences: Vec<String>,
}

/// `tasks` is a folder of the repository, of which the `wanted` tasks are compared.
pub fn compare(tasks: &str, wanted: impl Fn(&str) -> bool) -> Tally {
    let studio = tempfile::tempdir().unwrap();
    let library = Library::init(studio.path()).unwrap();
    let files = folder::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(tasks)).unwrap();
    folder::write(&files, &library.tasks_dir()).unwrap();
    let cache = tempfile::tempdir().unwrap();
    let sandbox = Sandbox::for_tests(cache.path()).unwrap();
    let mut tally = Tally::default();
    for id in library.task_ids().unwrap().iter().filter(|id| wanted(id)) {
        let mut bundle = Bundle::from(library.task(id).unwrap());
        if let Some(tests) = &mut bundle.grader.tests {
            tests.timeout_seconds.get_or_insert(COMMAND_SECONDS);
        }
        let Some(twins) = Twins::of(bundle, &sandbox) else {
            tally.ungradable.push(id.clone());
            continue;
        };
        let Bundle { agent, grader, .. } = &twins.bundle;
        let answer = grader.answer.clone().unwrap_or_default();
        let mut works = vec![("untouched".to_owned(), Vec::new(), String::new())];
        works.extend(
            grader
                .attempts
                .iter()
                .map(|attempt| (attempt.stem(), attempt.patch.clone(), attempt.reply.clone().unwrap_or_default())),
        );
        works.extend(probes(&twins.bundle, &twins.expected).unwrap().into_iter().map(|probe| {
            (probe.name, probe.patch, if probe.kind == ControlKind::Mutant { answer.clone() } else { String::new() })
        }));
        let works = works
            .into_iter()
            .map(|(name, patch, reply)| (name, patch::apply(&agent.workspace, &patch).unwrap(), reply));
        for (name, work, reply) in works.chain([("reference".to_owned(), twins.reference.clone(), answer.clone())]) {
            match twins.outcome(&work, &reply) {
                Ok(Outcome::Pass) => tally.passed += 1,
                Ok(Outcome::Fail) => tally.failed += 1,
                Ok(Outcome::NoVerdict) => tally.differences.push(format!("{id}, {name}: neither has a verdict")),
                Err(difference) => tally.differences.push(format!("{id}, {name}: {difference}")),
            }
        }
        tally.tasks += 1;
        eprintln!(
            "{id}: {} passed, {} failed and {} differ so far",
            tally.passed,
            tally.failed,
            tally.differences.len()
        );
    }
    tally
}
