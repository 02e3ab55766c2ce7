//! One task, cleared and set up, with all that running it takes.

use std::num::NonZero;
use std::sync::OnceLock;
use std::time::Duration;

use taskwright_grade::{DEFAULT_TIMEOUT_SECONDS, Examination, Grader, Submission, Venue};
use taskwright_judge::Panel;
use taskwright_model::{Bundle, Cleared, ExpectedTests, Gate, Job, Result, Settings, TestMode, Tree};
use taskwright_provider::{Budget, Gateway};
use taskwright_sandbox::{Broken, Command, Prepared, Session};
use taskwright_snapshot::patch;

use crate::Evidence;

const SOLVER_DIR: &str = "/solution";

/// What all the tasks of one run have in common.
pub struct Shared {
    pub settings: Settings,
    pub budget: Budget,
    pub judge: Judging,
}

/// The judge, or why there is none.
pub type Judging = Result<Panel, String>;

pub const NO_JUDGE: &str = "no judge is set up in taskwright.toml";

impl Shared {
    /// How many sandboxes run at once.
    pub(crate) fn width(&self) -> usize {
        let processors = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.settings.validation.parallel.map_or_else(processors, |width| width as usize)
    }
}

pub struct Bench<'a> {
    pub bundle: Cleared<Bundle>,
    pub evidence: Evidence,
    pub(crate) shared: &'a Shared,
    pub(crate) gate: Box<dyn Gate>,
    pub(crate) venue: Venue,
    pub(crate) hosts: Vec<String>,
    /// Set once the reference has passed during this run, which shows that the environment still works.
    pub(crate) proven: OnceLock<()>,
    _gateway: Option<Gateway>,
}

/// The reference solution, ready to be graded.
pub(crate) enum Reference {
    Tree(Tree),
    /// A script that has to run again on top of this tree in each sandbox, since it may change anything there.
    Script(Tree),
}

impl Reference {
    pub fn tree(&self) -> &Tree {
        let (Self::Tree(tree) | Self::Script(tree)) = self;
        tree
    }
}

/// A task that brings its own verifier and image may be solved anywhere in that image, so no patch can stand for the
/// work. It is graded where the work was done, as Harbor grades it.
pub(crate) fn is_graded_in_place(bundle: &Bundle) -> bool {
    let has_verifier = bundle.grader.tests.as_ref().is_some_and(|tests| tests.mode == TestMode::Verifier);
    has_verifier && (bundle.agent.workspace.is_empty() || !bundle.agent.image.is_empty())
}

impl<'a> Bench<'a> {
    /// `hosts` are those that the user has approved for this task.
    pub fn new(
        bundle: Cleared<Bundle>,
        gate: Box<dyn Gate>,
        prepared: Prepared,
        hosts: Vec<String>,
        evidence: Evidence,
        shared: &'a Shared,
    ) -> Result<Self> {
        let gateway = (!hosts.is_empty()).then(|| Gateway::for_hosts(&hosts)).transpose()?;
        let venue = Venue { prepared, proxy: gateway.as_ref().map(|gateway| gateway.socket().to_owned()) };
        Ok(Self { bundle, evidence, shared, gate, venue, hosts, proven: OnceLock::new(), _gateway: gateway })
    }

    /// Unless the task sets a limit, tests that take thirty times as long as on the reference are taken to hang.
    pub(crate) fn grader(&self, expected: &ExpectedTests, reference_seconds: Option<f64>) -> Result<Grader<'_>> {
        let mut grader = Grader::new(&self.bundle, expected, &self.venue)?;
        let is_open =
            grader.plan.tests.as_ref().is_some_and(|tests| tests.timeout_seconds.is_none() && tests.speed.is_none());
        if let Some(seconds) = reference_seconds.filter(|_| is_open) {
            grader.plan.timeout_seconds = ((30.0 * seconds) as u32).saturating_add(60).min(DEFAULT_TIMEOUT_SECONDS);
        }
        Ok(grader)
    }

    /// The outer error is the machine's, and the inner one the solution's.
    pub(crate) fn reference(&self, job: &Job) -> Result<Result<Reference, Broken>> {
        let patched = match patch::apply(&self.bundle.agent.workspace, &self.bundle.grader.solution) {
            Ok(tree) => tree,
            Err(error) => {
                return Ok(Err(Broken { what: format!("it does not apply: {}", error.message), log: String::new() }));
            }
        };
        if self.bundle.grader.solver.is_empty() {
            return Ok(Ok(Reference::Tree(patched)));
        }
        if is_graded_in_place(&self.bundle) {
            return Ok(Ok(Reference::Script(patched)));
        }
        let (session, broken) = self.solve(&patched, Vec::new(), job)?;
        Ok(match broken {
            Some(broken) => Err(broken),
            None => Ok(Reference::Tree(session.capture(&self.output_paths())?.tree)),
        })
    }

    fn solve(&self, tree: &Tree, mut files: Vec<(String, Tree)>, job: &Job) -> Result<(Session, Option<Broken>)> {
        files.push((SOLVER_DIR.to_owned(), self.bundle.grader.solver.clone()));
        let session = self.venue.start(tree, files, job)?;
        let _ = session.start_services(job)?;
        let script = Command::new(format!("bash {SOLVER_DIR}/solve.sh")).merged().timeout(self.agent_timeout());
        let output = session.run(script, job)?;
        let broken = (!output.succeeded())
            .then(|| Broken { what: format!("solver/solve.sh {}", output.exit), log: output.text() });
        Ok((session, broken))
    }

    /// The tests on the reference, and the checks too if there is a `reply` for them.
    pub(crate) fn examine_reference(
        &self,
        grader: &Grader,
        reference: &Reference,
        reply: Option<&str>,
        job: &Job,
    ) -> Result<Examination> {
        match (reference, reply) {
            (Reference::Tree(tree), None) => grader.test(tree, job),
            (Reference::Tree(tree), Some(reply)) => grader.examine(Submission { tree, reply }, job),
            (Reference::Script(tree), _) => {
                let (session, broken) = self.solve(tree, grader.verifier_folders(), job)?;
                let mut examination = grader.examine_in_place(&session, reply.unwrap_or_default(), job)?;
                examination.tests.log.extend(broken.map(|broken| format!("\n--- {}\n{}", broken.what, broken.log)));
                Ok(examination)
            }
        }
    }

    /// Files that are part of the work even if the workspace ignores them.
    pub(crate) fn output_paths(&self) -> Vec<String> {
        self.bundle.grader.tests.iter().flat_map(|tests| &tests.outputs).map(|output| output.path.clone()).collect()
    }

    pub(crate) fn agent_timeout(&self) -> Duration {
        Duration::from_secs(self.shared.settings.validation.agent_timeout_seconds.into())
    }
}
