//! Trials that Harbor runs: `validate --engine harbor`, and jobs that were run by hand.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use taskwright_agent::harness;
use taskwright_deid::LeakGate;
use taskwright_formats::engine::{
    Connection, Contestant, Harbor, HarborJob, HarborTrial, LOCAL_ENVIRONMENTS, finished_trials, refuse_reaching_out,
};
use taskwright_formats::{Delivery, ExportFormat, ExportNetwork};
use taskwright_grade::Plan;
use taskwright_library::files::{self, Lock};
use taskwright_model::text::counted;
use taskwright_model::{
    At, Bundle, Cleared, Criterion, Digest, Error, ErrorCode, Job, Outcome, Result, SCRIPTED_PROVIDER, Settings, Trial,
    Verdict,
};
use taskwright_snapshot::patch;
use taskwright_validate::ValidateRequest;
use ts_rs::TS;

use super::Studio;
use super::status::TaskList;
use crate::api::operations;

operations! {
    harbor_plan(ids: Vec<String>, agents: Vec<String>, environment: String) -> HarborPlan;
    validate_on_harbor(request: ValidateRequest, environment: String) with job -> TaskList;
    attach_harbor_job(path: String) with job -> Attached;
}

#[derive(Debug, Serialize, TS)]
pub struct HarborPlan {
    pub environment: String,
    /// Whether that environment is someone else's machine.
    pub remote: bool,
    pub tasks: Vec<String>,
    pub agents: Vec<String>,
    /// What leaves the machine, in sentences.
    pub leaves: Vec<String>,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct Attached {
    pub trials: Vec<AttachedTrial>,
    pub skipped: Vec<SkippedTrial>,
}

#[derive(Debug, Serialize, TS)]
pub struct AttachedTrial {
    pub task: String,
    pub agent: String,
    pub outcome: Outcome,
    pub dir: String,
}

#[derive(Debug, Serialize, TS)]
pub struct SkippedTrial {
    pub trial: String,
    pub reason: String,
}

/// What it takes to store Harbor's trials.
struct Intake {
    settings: Settings,
    gate: LeakGate,
    /// Harbor puts real keys into its sandboxes, so a transcript may hold one.
    keys: Vec<String>,
    /// By the digest of its export.
    tasks: HashMap<Digest, Cleared<Bundle>>,
}

impl Studio {
    /// Where Harbor runs when nobody says.
    pub fn harbor_environment(&self) -> &'static str {
        let is_installed = |program| self.host.find_program(program).is_some();
        if is_installed("podman") && !is_installed("docker") { "podman" } else { "docker" }
    }

    pub fn harbor_plan(&self, ids: &[String], agents: &[String], environment: &str) -> Result<HarborPlan> {
        let (settings, tasks) = (self.settings()?, self.chosen_tasks(ids)?);
        let request = ValidateRequest { ids: ids.to_vec(), agents: agents.to_vec(), ..Default::default() };
        let agents = request.agents_in(&settings)?;
        agents.iter().try_for_each(|(name, agent)| Contestant::vet(name, agent))?;
        let remote = !LOCAL_ENVIRONMENTS.contains(&environment);
        let whole = format!("{} whole, hidden tests and solutions included,", counted(tasks.len(), "task"));
        let mut leaves = vec![match remote {
            true => format!("Harbor sends {whole} to {environment}, once the leak gate has read them."),
            false => format!("Harbor runs {whole} on this machine's {environment}, which pulls their base images."),
        }];
        leaves.extend(self.validation_plan(&request)?.leaves);
        if agents.iter().any(|(_, agent)| agent.provider.is_some()) || settings.judge.is_some() {
            let unguarded = "There is no gateway: Harbor puts the real keys into its sandboxes, the gate does not read \
                what agents send, and the budget is checked only as each trial ends.";
            leaves.push(unguarded.to_owned());
        }
        let agents = agents.into_iter().map(|(name, _)| name.clone()).collect();
        Ok(HarborPlan { environment: environment.to_owned(), remote, tasks, agents, leaves })
    }

    /// Checks and controls run here, and agents' trials on Harbor. A run that was killed loses no finished trial.
    pub fn validate_on_harbor(&self, request: &ValidateRequest, environment: &str, job: &Job) -> Result<TaskList> {
        let plan = self.harbor_plan(&request.ids, &request.agents, environment)?;
        let harbor = Harbor::find(&self.host)?;
        plan.leaves.iter().for_each(|sentence| job.note(sentence));
        let controlled = self.validate(&ValidateRequest { controls_only: true, ..request.clone() }, job)?;
        if request.controls_only {
            return Ok(controlled);
        }
        let home = self
            .home
            .cache_dir()
            .join("harbor")
            .join(Digest::of(self.library.root().as_os_str().as_encoded_bytes()).short());
        let _running = Lock::wait(&home.with_extension("lock"))?;
        if !finished_trials(&home, &[]).is_empty() {
            self.attach_harbor_job(&home.display().to_string(), job)?;
        }
        files::remove(&home)?;

        let mut intake = self.intake()?;
        let (request, mut spent) = (ValidateRequest { fresh: false, ..request.clone() }, 0.0);
        for task in &plan.tasks {
            self.evidence(task).save_count(request.trials, intake.settings.validation.trials)?;
        }
        for round in 0..=intake.settings.validation.retries {
            for agent in &plan.agents {
                let dir = home.join(format!("{round}-{}", Digest::of(agent).short()));
                let run = Run { harbor: &harbor, environment, dir: &dir, agent, request: &request };
                self.run_agent_on_harbor(run, &mut intake, &mut spent, job)?;
            }
        }
        self.check(&request.ids)
    }

    /// Runs the trials that one agent still owes.
    fn run_agent_on_harbor(&self, run: Run, intake: &mut Intake, spent: &mut f64, job: &Job) -> Result<()> {
        let owed =
            self.validation_plan(run.request)?.tasks.into_iter().filter(|task| !task.controls).filter_map(|task| {
                let to_run = task.agents.iter().find(|plan| plan.agent == run.agent)?.to_run;
                (to_run > 0).then_some((task.id, to_run as usize))
            });
        let settings = intake.settings.agents[run.agent].clone();
        let mut tasks = Vec::new();
        for (id, count) in owed {
            let is_offline = settings.provider.is_none() && matches!(run.environment, "docker" | "podman");
            tasks.extend(vec![self.hand_over(&id, &run.dir.join("tasks"), is_offline, intake, job)?; count]);
        }
        if tasks.is_empty() {
            return Ok(());
        }
        let connection = settings.provider.as_deref().map(|provider| self.connection(provider)).transpose()?;
        let is_judged = intake.tasks.values().any(|bundle| needs_model(bundle));
        let judge = intake.settings.judge.as_ref().filter(|judge| is_judged && judge.provider != SCRIPTED_PROVIDER);
        let judge = judge.map(|judge| self.connection(&judge.provider)).transpose()?;
        let rules = &intake.settings.validation;
        let processors = || std::thread::available_parallelism().map_or(1, |count| count.get() as u32);
        let contestant = Contestant { pinned: harness::info(settings.harness).pinned, settings, connection };
        let parallel = rules.parallel.unwrap_or_else(processors);
        let (total, mut seen) = (tasks.len(), Vec::new());
        let order = HarborJob {
            dir: run.dir,
            environment: run.environment,
            contestant: &contestant,
            judge: judge.as_ref(),
            tasks,
            parallel,
        };
        run.harbor.run(&order, || {
            for finished in finished_trials(&run.dir.join(HarborJob::TRIALS), &seen) {
                match self.take_in(&finished, Some(run.agent), intake)? {
                    Ok((_, trial)) => *spent += trial.usage.cost_usd.unwrap_or_default(),
                    Err(reason) => job.note(format!("Harbor's trial {} is left out: {reason}", finished.name())),
                }
                seen.push(finished.dir);
            }
            job.count(format!("Harbor is running {}", run.agent), seen.len(), total);
            if *spent > rules.budget_usd {
                let error = Error::new(
                    ErrorCode::Budget,
                    format!("the budget of ${} is spent, so Harbor was stopped", rules.budget_usd),
                );
                return Err(error.hint("Raise `budget_usd`, or validate again. Trials that finished are kept."));
            }
            job.go_on()
        })
    }

    /// Exports a task for Harbor. A run that needs no network gets none, which spares Harbor its policy's sidecar.
    fn hand_over(&self, id: &str, out: &Path, is_offline: bool, intake: &mut Intake, job: &Job) -> Result<PathBuf> {
        let bundle = Bundle::from(self.library.task(id)?);
        refuse_reaching_out(&bundle)?;
        let needs_network = !self.allowed_hosts(&bundle.agent.environment)?.is_empty() || needs_model(&bundle);
        let network = if is_offline && !needs_network { ExportNetwork::None } else { ExportNetwork::Policy };
        let packed = self.pack(&self.task_status(id)?, ExportFormat::Harbor, network, &intake.gate)?;
        Delivery::to(out)?.deliver(&[(id.to_owned(), packed.cleared(&intake.gate)?)].into(), None, &job.child())?;
        intake.tasks.insert(packed.package.digest()?, packed.bundle);
        Ok(out.join(id))
    }

    /// Stores the trials of a finished job that ran an export of a task as it stands, with one of this studio's agents.
    pub fn attach_harbor_job(&self, path: &str, job: &Job) -> Result<Attached> {
        let finished = finished_trials(&Path::new(path).canonicalize().at(path)?, &[]);
        if finished.is_empty() {
            return Err(Error::not_found("holds no finished Harbor trial")
                .in_file(path)
                .hint("Give a job's folder, such as jobs/NAME."));
        }
        let mut intake = self.intake()?;
        let statuses = self.statuses(&[])?;
        for status in statuses.iter().filter(|status| !matches!(status.verdict, Verdict::Broken | Verdict::Draft)) {
            job.go_on()?;
            job.step(format!("Working out the digests of {}", status.id));
            for network in [ExportNetwork::Policy, ExportNetwork::None] {
                // A task that cannot be exported has no trials on Harbor.
                let Ok(packed) = self.pack(status, ExportFormat::Harbor, network, &intake.gate) else { continue };
                intake.tasks.insert(packed.package.digest()?, packed.bundle);
            }
        }
        let mut attached = Attached::default();
        for finished in finished {
            job.go_on()?;
            match self.take_in(&finished, None, &intake)? {
                Ok((task, Trial { agent, grade, dir, .. })) => {
                    attached.trials.push(AttachedTrial { task, agent, outcome: grade.outcome, dir })
                }
                Err(reason) => attached.skipped.push(SkippedTrial { trial: finished.name().to_owned(), reason }),
            }
        }
        Ok(attached)
    }

    /// The task and the stored trial, or why it is no evidence here.
    fn take_in(
        &self,
        finished: &HarborTrial,
        agent: Option<&str>,
        intake: &Intake,
    ) -> Result<Result<(String, Trial), String>> {
        let Intake { settings, gate, keys, tasks } = intake;
        let Some(bundle) = finished.digest.and_then(|digest| tasks.get(&digest)) else {
            return Ok(Err(
                "its digest is not that of a validated task as it stands, exported with its network closed".into(),
            ));
        };
        let mut agents = settings.agents.iter().filter(|(name, _)| agent.is_none_or(|agent| agent == *name));
        let Some((name, agent)) = agents.find(|(_, agent)| finished.ran_as(agent)) else {
            return Ok(Err(format!("no agent in taskwright.toml has its settings ({})", finished.agent())));
        };
        if finished.bends_the_task() {
            return Ok(Err("it ran with another time limit or with further instructions".into()));
        }
        if self.trials_of(&bundle.id)?.iter().any(|known| known.started == finished.started()) {
            return Ok(Err("it is attached already".into()));
        }
        let redact =
            |text: &str| gate.redact(&keys.iter().fold(text.to_owned(), |text, key| text.replace(key, "[withheld]")));
        let asked = |criterion: &Criterion| {
            taskwright_judge::asked(criterion, settings.judge.as_ref().filter(|_| criterion.check.is_none()))
        };
        let mut read =
            finished.read_back(bundle, (name, agent), settings.validation.agent_timeout_seconds, &redact, &asked)?;
        read.trial.grade.flags = taskwright_grade::flags(&Plan::of(bundle, &Default::default())?, bundle, &read.work)?;
        let patch = patch::diff(&bundle.agent.workspace, &read.work)?;
        Ok(Ok((bundle.id.clone(), self.record_trial(&bundle.id, read.trial, &patch, read.trajectory.as_bytes())?)))
    }

    fn intake(&self) -> Result<Intake> {
        let settings = self.settings()?;
        let providers = settings
            .agents
            .values()
            .filter_map(|agent| agent.provider.as_ref())
            .chain(settings.judge.iter().map(|judge| &judge.provider));
        let keys = providers.filter_map(|provider| self.connection(provider).ok()).map(|connection| connection.key);
        let keys = keys.filter(|key| !key.is_empty()).collect();
        Ok(Intake { gate: self.gate(&[])?, keys, tasks: HashMap::new(), settings })
    }

    fn connection(&self, provider: &str) -> Result<Connection> {
        let (settings, key) = self.profile().settings_and_key(provider)?;
        Ok(Connection { protocol: settings.protocol, base_url: settings.base_url, key })
    }
}

struct Run<'a> {
    harbor: &'a Harbor,
    environment: &'a str,
    dir: &'a Path,
    agent: &'a str,
    request: &'a ValidateRequest,
}

fn needs_model(bundle: &Bundle) -> bool {
    bundle.grader.rubric.criteria.iter().any(|criterion| criterion.check.is_none())
}
