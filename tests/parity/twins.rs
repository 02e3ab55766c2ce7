//! Grades one piece of work twice in the local sandbox: as the studio does, and with the exported `tests/test.sh`.

use taskwright_core::formats::{ExportFormat, ExportNetwork, Shipment};
use taskwright_core::grade::{Grader, Submission, Venue, decide};
use taskwright_core::model::{
    Bundle, Cleared, Criterion, CriterionResult, Digest, ExpectedTests, Gate, Job, Leak, Outcome, Result, Settings,
    TestStatus, Tree,
};
use taskwright_core::sandbox::{Command, Mount, Sandbox, Start};
use taskwright_core::snapshot::patch;

struct Open;

impl Gate for Open {
    fn leaks(&self, _: &Tree) -> Result<Vec<Leak>> {
        Ok(Vec::new())
    }
}

/// The Harbor export, which `export` itself would refuse for a defective task.
pub fn exported(bundle: &Bundle, expected: &ExpectedTests, settings: &Settings) -> Tree {
    let bundle = Cleared::through(&Open, bundle.clone()).unwrap();
    ExportFormat::Harbor
        .package(Shipment { bundle: &bundle, expected, settings, network: ExportNetwork::Policy })
        .unwrap()
        .files
}

pub fn decided(criterion: &Criterion, holds: Option<bool>) -> CriterionResult {
    let Criterion { id, kind, dimension, .. } = criterion.clone();
    CriterionResult {
        id,
        kind,
        dimension,
        holds,
        reason: String::new(),
        votes: Vec::new(),
        asked: Digest::of(""),
        overridden: None,
    }
}

pub struct Twins {
    pub bundle: Bundle,
    pub reference: Tree,
    pub expected: ExpectedTests,
    venue: Venue,
    tests: Tree,
}

impl Twins {
    /// `None` for a task on which nothing can be graded: its set-up fails, or its solution does not apply.
    pub fn of(mut bundle: Bundle, sandbox: &Sandbox) -> Option<Self> {
        // A judge is no part of this, and the Reward Kit test covers it.
        bundle.grader.rubric.criteria.retain(|criterion| criterion.check.is_some());
        let job = Job::silent();
        let reference = patch::apply(&bundle.agent.workspace, &bundle.grader.solution).ok()?;
        let venue = Venue { prepared: sandbox.prepare(&bundle.agent, &job).unwrap().ok()?, proxy: None };
        let grader = Grader::new(&bundle, &ExpectedTests::default(), &venue).unwrap();
        let [before, after] = [&bundle.agent.workspace, &reference].map(|work| {
            let results = grader.test(work, &job).unwrap().tests.results.into_iter();
            results.filter(|result| result.status == TestStatus::Passed).map(|result| result.id).collect::<Vec<_>>()
        });
        let (guard, target) = after.into_iter().partition(|test| before.contains(test));
        let expected = ExpectedTests { target, guard };
        let tests = exported(&bundle, &expected, &Settings::default()).folder("tests");
        Some(Self { bundle, reference, expected, venue, tests })
    }

    /// The outcome that both give, or how they differ.
    pub fn outcome(&self, work: &Tree, reply: &str) -> Result<Outcome, String> {
        let job = Job::silent();
        let logs = Tree::of([("artifacts/reply.md", reply)]).unwrap();
        let prepared = Mount { from: self.venue.prepared.folder().unwrap().to_owned(), to: "/prepared".into() };
        let files = vec![("/tests".into(), self.tests.clone()), ("/logs".into(), logs)];
        let start = Start { tree: Some(work), repository: true, files, mounts: vec![prepared], ..Start::default() };
        let session = self.venue.prepared.start(start, &job).unwrap();

        let outputs: Vec<_> = self
            .bundle
            .grader
            .tests
            .iter()
            .flat_map(|tests| &tests.outputs)
            .map(|output| output.path.clone())
            .collect();
        let captured = session.capture(&outputs).unwrap().tree;
        let grader = Grader::new(&self.bundle, &self.expected, &self.venue).unwrap();
        let examination = grader.examine(Submission { tree: &captured, reply }, &job).unwrap();
        let checked = |criterion| decided(criterion, examination.checks.get(&criterion.id).map(|check| check.holds));
        let criteria = self.bundle.grader.rubric.criteria.iter().map(checked).collect();
        let (studio, _) = decide(&self.expected, &examination, criteria);

        let verifier = Command::new("/tests/test.sh").env("TASKWRIGHT_PREPARED", "/prepared").merged();
        let log = session.run(verifier, &job).unwrap().text();
        let export = match session.read("/logs/verifier/reward.txt").unwrap().as_deref() {
            Some(b"1\n") => Outcome::Pass,
            Some(b"0\n") => Outcome::Fail,
            _ => Outcome::NoVerdict,
        };
        if export == studio.outcome {
            return Ok(export);
        }
        Err(format!("the studio gives {} ({}), and the export {export}:\n{log}", studio.outcome, studio.reason))
    }
}
