//! `deid verify`: the leak gate, then a source's own tests before and after the rewrite.

mod edits;
mod laboratory;

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Instant;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use taskwright_deid::review::QueueFilter;
use taskwright_deid::vault::Source;
use taskwright_deid::verify::{RepairAction, SHORTEST_VALUE, TestComparison, compare};
use taskwright_deid::{Decision, UserPattern};
use taskwright_grade::report::both_ends;
use taskwright_grade::{TestRun, Venue};
use taskwright_library::Store;
use taskwright_library::files::{self, Staged};
use taskwright_model::{Digest, Error, FORMAT, Gate, Job, Leak, Result, TestResult, TestStatus, Tree};
use taskwright_sandbox::{Machine, Sandbox};
use taskwright_snapshot::suggest_recipe;
use ts_rs::TS;

use self::laboratory::{Experiments, Suite};
use super::Studio;
use super::deid::ApplyRequest;
use crate::api::operations;

const LOG_BYTES: usize = 3000;
const SUSPECTS_NAMED: usize = 5;

operations! {
    verify_source(name: String, setup: Vec<String>, test: Option<String>) with job -> Verification;
    last_verification(name: String) -> Option<LastVerification>;
    repair_source(name: String, action: RepairAction) with job -> ();
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Verification {
    /// Nothing leaks, and every test that passed still passes.
    pub passed: bool,
    pub leaks: Vec<Leak>,
    pub setup: Vec<String>,
    /// Absent when none was given and no runner was recognised, so that only the gate ran.
    pub test: Option<String>,
    pub tests: Option<TestComparison>,
    /// Why the tests could not be compared.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct LastVerification {
    pub verification: Verification,
    /// Whether the files and the decisions are still those that it ran on.
    pub current: bool,
}

/// Something kept in the vault, with the digest of what it was worked out from.
#[derive(Serialize, Deserialize)]
struct Dated<T> {
    format: u32,
    of: Digest,
    value: T,
}

impl Studio {
    /// The commands use the original names. With neither given, the repository suggests both.
    pub fn verify_source(
        &self,
        name: &str,
        setup: &[String],
        test: &Option<String>,
        job: &Job,
    ) -> Result<Verification> {
        let source = self.vault().source(name)?;
        let cleared = self.cleared_tree(name, job)?;
        let state = self.rewrite_state(&source)?;
        job.step("Looking for leaks");
        let leaks = self.gate(&[])?.leaks(&cleared)?;

        let original = self.vault().head_tree(&source)?;
        let suite = Suite::chosen(&source, setup, test, suggest_recipe(original.reveal())?);
        let compared = suite.as_ref().map(|suite| self.compare_tests(&source, suite, cleared, job)).transpose()?;
        let (tests, problem, hold) = match compared {
            Some(Ok(tests)) => (Some(tests.clone()), None, tests.broken.is_empty()),
            Some(Err(problem)) => (None, Some(problem), false),
            None => {
                (None, Some("No test runner was recognised, so no tests ran. Name one with `--test`.".into()), true)
            }
        };
        let (setup, test) = suite.map_or((setup.to_vec(), None), |suite| (suite.environment.setup, Some(suite.test)));
        let verification = Verification { passed: hold && leaks.is_empty(), leaks, setup, test, tests, problem };
        files::write_json(
            &self.verification_file(&source),
            &Dated { format: FORMAT, of: state, value: &verification },
        )?;
        Ok(verification)
    }

    pub fn last_verification(&self, name: &str) -> Result<Option<LastVerification>> {
        let source = self.vault().source(name)?;
        let (stored, state) = (files::read_json(&self.verification_file(&source))?, self.rewrite_state(&source)?);
        Ok(stored.map(|Dated { of, value, .. }| LastVerification { verification: value, current: of == state }))
    }

    /// Makes a repair that `verify_source` offered, and rewrites the source with it.
    pub fn repair_source(&self, name: &str, action: &RepairAction, job: &Job) -> Result<()> {
        let mut request = ApplyRequest::default();
        match action {
            RepairAction::KeepAt { places } => request.keep_at.clone_from(places),
            RepairAction::Keep { findings } => drop(self.deid_decide(name, findings, &Some(Decision::Keep))?),
            RepairAction::AcceptValue { old, new } => self.accept_value(name, old, new, job)?,
        }
        self.deid_apply(name, &request, job).map(drop)
    }

    /// The old value becomes a finding, with the new one as its pseudonym.
    fn accept_value(&self, name: &str, old: &str, new: &str, job: &Job) -> Result<()> {
        let tree = self.vault().head_tree(&self.vault().source(name)?)?;
        let is_written =
            tree.reveal().iter().any(|(_, entry)| entry.blob.read().is_ok_and(|bytes| bytes.contains_str(old)));
        if old.len() < SHORTEST_VALUE || old.len() != new.len() || !is_written {
            return Err(Error::invalid(format!("`{old}` is not a value in `{name}` that `{new}` can stand for"))
                .hint(format!("Give two values of one length, {SHORTEST_VALUE} or more, as `deid verify` does.")));
        }
        let pattern = UserPattern { name: "a value worked out from a name".into(), regex: regex::escape(old) };
        self.deid_add_pattern(name, &pattern, job)?;
        self.deid_set_pseudonym(name, old, new)?;
        self.deid_decide(name, &[old.to_owned()], &Some(Decision::Replace)).map(drop)
    }

    /// The comparison, or why there can be none.
    fn compare_tests(
        &self,
        source: &Source,
        suite: &Suite,
        cleared: Tree,
        job: &Job,
    ) -> Result<Result<TestComparison, String>> {
        let before = match self.baseline(source, suite, job)? {
            Ok(results) => results,
            Err(problem) => return Ok(Err(problem)),
        };
        job.step("Running the tests after the rewrite");
        let (map, original) = (self.name_map(&source.name)?, self.vault().head_tree(source)?);
        let findings = self.deid_queue(&source.name, &QueueFilter::default(), &0, &usize::MAX)?.items;
        let bundle = suite.renamed(&map).on(cleared);
        let venue = match self.sandbox(None)?.prepare(&bundle.agent, job)? {
            Ok(prepared) => Venue { prepared, proxy: None },
            Err(broken) => {
                let suspects =
                    edits::mentioned_in(&broken.log, &edits::edits(original.reveal(), &map, &findings, job)?);
                let suspects: String =
                    suspects.iter().take(SUSPECTS_NAMED).map(|suspect| format!(" {suspect}.")).collect();
                let advice = "If that is a dependency, keep its name with `--keep`, or vendor it.";
                let log = both_ends(broken.log.trim(), LOG_BYTES);
                return Ok(Err(format!("Only after the rewrite, {}.{suspects} {advice}\n{log}", broken.what)));
            }
        };
        let after = Suite::run(&bundle, &venue, &bundle.agent.workspace, job)?;
        let scratch = Staged::beside(&self.vault().dir(source).join("experiments"))?;
        let experiments = Experiments {
            original: original.reveal(),
            map: &map,
            findings: &findings,
            bundle: &bundle,
            venue: &venue,
            store: Store::new(scratch.path().to_owned()),
            job,
            started: Instant::now(),
            made: Cell::new(0),
        };
        compare(&source.name, original.reveal(), &before, &after.results, &after.log, &experiments).map(Ok)
    }

    /// The results on the original, which are kept, or why there are none.
    fn baseline(&self, source: &Source, suite: &Suite, job: &Job) -> Result<Result<Vec<TestResult>, String>> {
        let (file, of) = (self.vault().dir(source).join("baseline.json"), Digest::of_value(&(source.head, suite)));
        if let Some(kept) = files::read_json::<Dated<_>>(&file)?.filter(|kept| kept.of == of) {
            return Ok(Ok(kept.value));
        }
        job.step("Running the tests on the original");
        // Set-up leaves copies of the original, so its layer stays in the vault and goes when the run ends.
        let layers = Staged::beside(&self.vault().dir(source).join("layers"))?;
        let machine = Machine { cache_dir: layers.path().to_owned(), ..self.machine() };
        let sandbox = Sandbox::open(self.sandbox(None)?.kind(), machine)?;
        let bundle = suite.on(self.vault().head_tree(source)?.reveal().clone());
        let run = match sandbox.prepare(&bundle.agent, job)? {
            Ok(prepared) => Suite::run(&bundle, &Venue { prepared, proxy: None }, &bundle.agent.workspace, job),
            Err(broken) => Ok(TestRun { trouble: Some(broken.what), log: broken.log, ..TestRun::default() }),
        };
        sandbox.forget(&bundle.agent)?;
        let run = run?;
        if run.results.iter().all(|result| result.status != TestStatus::Passed) {
            let (why, log) = (run.trouble.unwrap_or("no test passes".into()), both_ends(run.log.trim(), LOG_BYTES));
            return Ok(Err(format!(
                "Before any rewrite, {why}. Give commands that work with `--setup` and `--test`.\n{log}"
            )));
        }
        files::write_json(&file, &Dated { format: FORMAT, of, value: &run.results })?;
        Ok(Ok(run.results))
    }

    fn rewrite_state(&self, source: &Source) -> Result<Digest> {
        Ok(Digest::of_value(&(source.head, self.gate_state()?)))
    }

    fn verification_file(&self, source: &Source) -> PathBuf {
        self.vault().dir(source).join("verification.json")
    }
}
