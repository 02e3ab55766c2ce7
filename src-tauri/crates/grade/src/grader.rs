//! Follows a plan on one piece of work, in sandboxes that the work's author never touched.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use taskwright_model::{Bundle, ExpectedTests, Job, Result, TestMode, Tree};
use taskwright_sandbox::{Command, Prepared, SCRATCH_DIR, Session, Start};

use crate::modes::read_file;
use crate::report::both_ends;
use crate::stage::stage;
use crate::{CheckRun, Examination, Plan, TestRun, outputs};

/// A task's environment after set-up, from which fresh sandboxes start.
#[derive(Clone)]
pub struct Venue {
    pub prepared: Prepared,
    /// The way to the hosts that the user approved for this task.
    pub proxy: Option<PathBuf>,
}

impl Venue {
    /// A fresh sandbox that holds `tree`, with writable `files` outside the workspace.
    pub fn start(&self, tree: &Tree, files: Vec<(String, Tree)>, job: &Job) -> Result<Session> {
        let start = Start { tree: Some(tree), files, proxy: self.proxy.clone(), ..Start::default() };
        self.prepared.start(start, job)
    }
}

#[derive(Clone, Copy)]
pub struct Submission<'a> {
    pub tree: &'a Tree,
    pub reply: &'a str,
}

#[derive(Clone)]
pub struct Grader<'a> {
    pub bundle: &'a Bundle,
    pub venue: &'a Venue,
    pub plan: Plan,
}

impl<'a> Grader<'a> {
    pub fn new(bundle: &'a Bundle, expected: &ExpectedTests, venue: &'a Venue) -> Result<Self> {
        Ok(Self { bundle, venue, plan: Plan::of(bundle, expected)? })
    }

    pub fn examine(&self, work: Submission, job: &Job) -> Result<Examination> {
        let mut examination = self.test(work.tree, job)?;
        examination.checks = self.check(work, job)?;
        Ok(examination)
    }

    /// Whether nothing of `work` is left once hooks and tests are put back, so that the tests would see no change.
    pub fn undoes(&self, work: &Tree) -> Result<bool> {
        let tested = |tree| stage(&self.plan, self.bundle, tree).map(|staged| staged.for_tests);
        Ok(tested(work)? == tested(&self.bundle.agent.workspace)?)
    }

    /// Everything under `[tests]`, without the rubric's checks.
    pub fn test(&self, work: &Tree, job: &Job) -> Result<Examination> {
        let staged = stage(&self.plan, self.bundle, work)?;
        let Some(tests) = &self.plan.tests else {
            return Ok(Examination { flags: staged.flags, ..Examination::default() });
        };
        let session = self.venue.start(&staged.for_tests, self.verifier_folders(), job)?;
        let mut run = match tests.mode {
            TestMode::Verifier => self.run_verifier(&session, job)?,
            TestMode::TestsOnly => self.hunt_faults(&session, &staged.for_tests, job)?,
            _ => self.run_command(&session, job)?,
        };
        for output in &tests.outputs {
            let content = read_file(&session, &output.path)?;
            run.results.push(outputs::check(output, content.as_deref().map(String::from_utf8_lossy).as_deref()));
        }
        if let Some(speed) = &tests.speed {
            run.results.push(self.race(speed, &session, work, job)?);
        }
        run.results.extend(staged.paths);
        Ok(Examination { tests: run, flags: staged.flags, ..Examination::default() })
    }

    /// Grades in the sandbox where the work was done, for a task whose work is not confined to a workspace.
    pub fn examine_in_place(&self, session: &Session, reply: &str, job: &Job) -> Result<Examination> {
        let tests = self.run_verifier(session, job)?;
        Ok(Examination { tests, checks: self.run_checks(session, reply, job)?, flags: Vec::new() })
    }

    /// The rubric's `check` commands.
    pub fn check(&self, work: Submission, job: &Job) -> Result<BTreeMap<String, CheckRun>> {
        if self.plan.checks.is_empty() {
            return Ok(BTreeMap::new());
        }
        let session = self.venue.start(&stage(&self.plan, self.bundle, work.tree)?.for_checks, Vec::new(), job)?;
        // A check that needs a service which the work broke fails by itself, and the others still count.
        let _ = session.start_services(job)?;
        self.run_checks(&session, work.reply, job)
    }

    fn run_checks(&self, session: &Session, reply: &str, job: &Job) -> Result<BTreeMap<String, CheckRun>> {
        let reply_file = format!("{SCRATCH_DIR}/reply.md");
        session.write(&reply_file, reply.as_bytes())?;
        let mut runs = BTreeMap::new();
        for check in &self.plan.checks {
            let output = session.run(self.command(&check.command).env("REPLY_FILE", &reply_file), job)?;
            let printed = both_ends(output.text().trim(), 1000);
            let never_started = output.code() == Some(127) && printed.contains("command not found");
            let reason = format!("the check {}\n{printed}", output.exit).trim_end().to_owned();
            runs.insert(check.id.clone(), CheckRun { holds: output.succeeded(), reason, never_started });
        }
        Ok(runs)
    }

    pub(crate) fn command<'c>(&self, script: &str) -> Command<'c> {
        Command::new(script).merged().timeout(Duration::from_secs(self.plan.timeout_seconds.into()))
    }

    /// The run that stands for the tests when a service that they need did not come up.
    pub(crate) fn start_services(&self, session: &Session, job: &Job) -> Result<Option<TestRun>> {
        let broken = session.start_services(job)?.err();
        Ok(broken.map(|broken| TestRun { services_failed: true, ..TestRun::troubled(broken.what, broken.log) }))
    }
}
