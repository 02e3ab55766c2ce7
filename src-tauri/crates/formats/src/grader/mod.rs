//! A grader that runs without Taskwright: the studio's plan as data, and a small Python program that follows it.
//!
//! The program, in this crate's `grader/` folder, is the twin of the `grade` crate. The parity tests hold them together.

mod capture;
mod change;
mod reward_kit;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use taskwright_grade::{DEFAULT_TIMEOUT_SECONDS, Plan, VOLATILE};
use taskwright_library::task_folder::SOLUTION;
use taskwright_model::{Bundle, Digest, Entry, Environment, Result, TestMode, Tests, Tree, TreePath, WORKSPACE_DIR};
use taskwright_sandbox::{SERVICE_LOGS_DIR, build_context, dockerfile, quote, services_program};
use taskwright_snapshot::patch;

pub use change::Change;
pub use reward_kit::RewardKit;

use crate::export::cannot_carry;
use crate::{Shipment, json};

pub const TEST: &str = "test.sh";
pub const DOCKERFILE: &str = "Dockerfile";
pub const PLAN: &str = "grading/plan.json";
pub const HIDDEN: &str = "grading/hidden";
/// The starting files, in the build context and so beside the grader too.
pub const WORKSPACE: &str = "workspace";
pub const MARKER: &str = "taskwright-canary-";
/// In `/logs/artifacts` once Harbor has set out to collect the agent's work.
pub const COLLECTED: &str = "collected";

const PREPARED: &str = "/opt/taskwright/prepared";
/// In the verifier's own workspace until Harbor replaces that with the agent's.
const UNDELIVERED: &str = ".taskwright-undelivered";

macro_rules! sources {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../grader/", $name)))),*] };
}

/// The part of a grader that is the same for every task.
pub fn program() -> Result<Tree> {
    let sources = sources!(
        "provide-tools.sh" "verify/__init__.py" "verify/__main__.py" "verify/bench.py" "verify/capture.py"
        "verify/decide.py" "verify/judge.py" "verify/modes.py" "verify/outputs.py" "verify/patterns.py"
        "verify/schema.py" "verify/shell.py" "verify/stage.py" "verify/transcript.py" "verify/trees.py"
        "verify/reports/__init__.py" "verify/reports/documents.py" "verify/reports/junit.py"
        "verify/reports/result.py" "verify/reports/text.py"
    );
    Tree::of(sources)?.within("grading")
}

/// Whether `path` is a file of `program` in one of an export's top folders.
pub fn is_program(program: &Tree, path: &TreePath) -> bool {
    path.to_text().split_once('/').is_some_and(|(_, inside)| program.contains(inside))
}

/// Unique to a task's content. Wherever else it turns up, the grader side has leaked.
pub fn marker(bundle: &Bundle) -> String {
    format!("{MARKER}{}", &Digest::of_value(&(&bundle.id, bundle.digests())).to_string()[..32])
}

pub fn brings_own(tests: Option<&Tests>) -> bool {
    tests.is_some_and(|tests| tests.mode == TestMode::Verifier)
}

/// Where commands start in the task's image.
pub fn workdir(bundle: &Bundle) -> String {
    let set_by = |line: &str| Some(line.trim().strip_prefix("WORKDIR ")?.trim().trim_matches('"').to_owned());
    dockerfile(&bundle.agent).lines().rev().find_map(set_by).unwrap_or(WORKSPACE_DIR.to_owned())
}

/// The longest that a task's services may take to start.
pub fn service_seconds(environment: &Environment) -> u32 {
    environment.services.iter().map(|service| service.timeout_seconds.unwrap_or(60).saturating_add(5)).sum()
}

pub struct Grader {
    /// Harbor's `tests/` folder.
    pub files: Tree,
    pub judge: Option<RewardKit>,
    /// The longest that grading can take within the task's own limits.
    pub most_seconds: u64,
    pub not_carried: Vec<String>,
}

/// What differs between formats.
#[derive(Clone, Copy)]
pub struct Variant<'a> {
    pub asks_judge: bool,
    /// Files that the format itself puts into the workspace.
    pub not_work: &'a [&'a str],
}

impl Grader {
    pub fn of(shipment: Shipment, variant: Variant) -> Result<Self> {
        let bundle: &Bundle = shipment.bundle;
        if brings_own(bundle.grader.tests.as_ref()) {
            return Self::own(bundle);
        }
        let settings = shipment.settings.judge.as_ref();
        let judge = RewardKit::of(&bundle.grader.rubric, settings)?.filter(|_| variant.asks_judge);
        let mut files = program()?;
        let mut plan = plan(shipment, variant, &mut files)?;
        plan["judge"] = json!(judge);
        files.add(PLAN, json::pretty(&plan)?)?;
        let script = format!("{}# {}\n", include_str!("../../grader/test.sh"), marker(bundle));
        files.insert(TreePath::new(TEST)?, Entry::executable(script));
        judge.iter().for_each(|judge| files.overlay(&judge.files));

        let mut context = build_context(&bundle.agent)?;
        if let Some(path) = files.paths().find(|path| context.contains(path)) {
            return Err(cannot_carry(format!("image/{path} is where a file of the grader goes"), "Rename it."));
        }
        context.overlay(&files);
        let own_steps = format!("RUN touch {}\nCOPY . /tests\n", quote(&format!("{}/{UNDELIVERED}", workdir(bundle))));
        context.add(DOCKERFILE, image(bundle, judge.is_some()) + &own_steps)?;

        let mut not_carried = Vec::new();
        if judge.is_some() {
            not_carried.push("Reward Kit's judge reads the record in one go. It cannot search it or run commands, and its quotes are not checked.".into());
            let has_panel = settings.is_some_and(|settings| !settings.panel.is_empty());
            not_carried.extend(has_panel.then(|| "Only the first judge of the panel is asked.".to_owned()));
        }
        let most_seconds = most_seconds(bundle) + judge.as_ref().map_or(0, |judge| u64::from(judge.seconds));
        Ok(Self { files: context, judge, most_seconds, not_carried })
    }

    /// A verifier that the task brought is written as it is, so nothing that the studio adds around it can be.
    fn own(bundle: &Bundle) -> Result<Self> {
        let tests = bundle.grader.tests.clone().unwrap_or_default();
        let criteria = &bundle.grader.rubric.criteria;
        let added = [
            ("hidden/", !bundle.grader.hidden.is_empty()),
            ("`outputs`", !tests.outputs.is_empty()),
            ("`speed`", tests.speed.is_some()),
            ("rules on paths", !tests.may_change.is_empty() || !tests.must_not_change.is_empty()),
            ("`min_score`", tests.min_score.is_some_and(|least| least != 1.0)),
            ("a criterion's `check`", criteria.iter().any(|criterion| criterion.check.is_some())),
        ];
        if let Some((what, _)) = added.iter().find(|(_, is_there)| *is_there) {
            let why = format!("a task with its own verifier cannot also be exported with {what}");
            return Err(cannot_carry(why, "Move that into verifier/test.sh, or grade with a `command` under [tests]."));
        }
        let unjudged = "rubric.toml is not graded: the task's own verifier decides, by its own rubric files.";
        Ok(Self {
            files: bundle.grader.verifier.clone(),
            judge: None,
            most_seconds: tests.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS).into(),
            not_carried: Vec::from_iter((!criteria.is_empty()).then(|| unjudged.to_owned())),
        })
    }
}

/// The agent's Dockerfile, and then what any image needs to grade in: a copy of what set-up made, and Python.
pub fn image(bundle: &Bundle, with_judge: bool) -> String {
    let version = if with_judge { reward_kit::VERSION } else { "" };
    [
        dockerfile(&bundle.agent).trim_end(),
        "USER root",
        "COPY grading/provide-tools.sh /opt/taskwright/",
        format!("RUN sh /opt/taskwright/provide-tools.sh {version}").trim_end(),
        &format!("RUN cp -a {}/. {PREPARED}\n", quote(&workdir(bundle))),
    ]
    .join("\n")
}

pub fn reference(bundle: &Bundle) -> Result<Tree> {
    patch::apply(&bundle.agent.workspace, &bundle.grader.solution).map_err(|error| error.in_file(SOLUTION))
}

/// The studio's own plan, and what the studio reads from the bundle as it goes. Adds the files that it names.
fn plan(shipment: Shipment, variant: Variant, files: &mut Tree) -> Result<Value> {
    let bundle: &Bundle = shipment.bundle;
    let (original, environment) = (&bundle.agent.workspace, &bundle.agent.environment);
    let reference = reference(bundle)?;
    let mut faults = BTreeMap::new();
    for (name, fault) in &bundle.grader.faults {
        let faulty = patch::apply(&reference, fault).map_err(|error| error.in_file(format!("faults/{name}.patch")))?;
        faults.insert(name, Change::between(&reference, &faulty)?.stowed(files, &format!("grading/faults/{name}"))?);
    }
    let is_timed = bundle.grader.tests.as_ref().is_some_and(|tests| tests.speed.is_some());
    let rival = is_timed.then(|| Change::between(original, &reference)?.stowed(files, "grading/reference"));
    let kinds =
        bundle.grader.rubric.criteria.iter().map(|criterion| (criterion.id.clone(), criterion.kind.to_string()));
    let services =
        |program| json!({"program": program, "logs": SERVICE_LOGS_DIR, "seconds": service_seconds(environment)});
    let mut plan = json!({
        "marker": marker(bundle),
        "prompt": bundle.agent.prompt,
        "workspace": workdir(bundle),
        "prepared": PREPARED,
        "undelivered": UNDELIVERED,
        "collected": COLLECTED,
        "env": environment.env,
        "services": services_program(environment).map(services),
        "criteria": kinds.collect::<Value>(),
        "volatile": VOLATILE,
        "capture": capture::rules(bundle, &[variant.not_work, &[UNDELIVERED]].concat())?,
        "original": Change { folder: WORKSPACE.to_owned(), ..Change::adding(original)? },
        "hidden": Change::adding(&bundle.grader.hidden)?.stowed(files, HIDDEN)?,
        "faults": faults,
        "reference": rival.transpose()?,
    });
    let Value::Object(rules) = json!(Plan::of(bundle, shipment.expected)?) else { return Ok(plan) };
    rules.into_iter().for_each(|(key, rule)| plan[key] = rule);
    Ok(plan)
}

fn most_seconds(bundle: &Bundle) -> u64 {
    let tests = bundle.grader.tests.clone().unwrap_or_default();
    let checks = bundle.grader.rubric.criteria.iter().filter(|criterion| criterion.check.is_some()).count();
    let timed = tests.speed.map_or(0, |speed| 2 * u64::from(speed.repeats.unwrap_or(5)));
    let commands = (1 + bundle.grader.faults.len() + checks) as u64 + timed;
    let each = u64::from(tests.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS));
    let copying = 120;
    commands * (each + u64::from(service_seconds(&bundle.agent.environment)) + copying)
}
