//! Running things: controls, trials, regrades, and single runs that never count.

use std::collections::BTreeSet;

use taskwright_judge::Panel;
use taskwright_model::text::counted;
use taskwright_model::{Bundle, Cleared, Error, ErrorCode, Job, Result, SandboxKind, Settings, Trial};
use taskwright_sandbox::{Broken, Sandbox, default_kind};
use taskwright_validate::{
    Bench, Entrant, NO_JUDGE, Shared, Standing, TaskPlan, TrialKind, ValidateRequest, ValidationPlan,
    broken_environment, schedule, screened,
};

use super::Studio;
use super::status::TaskList;
use crate::api::operations;

/// How many tasks are locked and held in memory at once.
const BATCH: usize = 100;

operations! {
    validation_plan(request: ValidateRequest) -> ValidationPlan;
    validate(request: ValidateRequest) with job -> TaskList;
    regrade(ids: Vec<String>) with job -> TaskList;
    judge_again(id: String) with job -> ();
    try_task(id: String, agent: Option<String>) with job -> Trial;
    hinted_run(id: String, agent: Option<String>, hint: String) with job -> Trial;
}

/// Which stored trials are graded again.
#[derive(Clone, Copy, PartialEq)]
enum Regrade {
    Stale,
    All,
}

impl Studio {
    /// What `validate` would run, cost and send away.
    pub fn validation_plan(&self, request: &ValidateRequest) -> Result<ValidationPlan> {
        let (settings, prices) = (self.settings()?, self.price_table()?);
        let agents = request.agents_in(&settings)?;
        let (mut tasks, mut leaves, mut is_judged) = (Vec::new(), BTreeSet::new(), false);
        for id in self.chosen_tasks(&request.ids)? {
            let Ok((bundle, findings)) = self.checked_bundle(&id) else {
                tasks.push(TaskPlan::blocked(&id, "it cannot be read".to_owned()));
                continue;
            };
            tasks.push(Standing::of(&bundle, &settings, &self.evidence(&id))?.plan(&findings, request, &prices)?);
            is_judged |= bundle.grader.rubric.criteria.iter().any(|criterion| criterion.check.is_none());
            leaves.extend(network_use(&bundle));
        }
        for (name, agent) in agents {
            let address = agent.provider.as_deref().and_then(|provider| self.address_of(provider));
            leaves
                .extend(address.map(|to| format!("The prompt, and what `{name}` reads of the workspace, go to {to}.")));
        }
        let judge = settings.judge.iter().filter(|_| is_judged);
        for provider in judge.flat_map(|judge| judge.panel.iter().map(|other| &other.provider).chain([&judge.provider]))
        {
            let what = "The rubric, the reference and each trial's record";
            leaves.extend(self.address_of(provider).map(|to| format!("{what} go to the judge at {to}.")));
        }
        let leaves = leaves.into_iter().rev().collect();
        let sandbox = request.sandbox.or(settings.validation.sandbox).unwrap_or_else(default_kind);
        let estimate_usd = tasks.iter().map(TaskPlan::estimate_usd).sum();
        Ok(ValidationPlan { sandbox, budget_usd: settings.validation.budget_usd, estimate_usd, leaves, tasks })
    }

    fn address_of(&self, provider: &str) -> Option<String> {
        Some(self.home.providers().ok()?.remove(provider)?.base_url)
    }

    /// Static checks, then controls, then agents. Current evidence is reused, so a run that was killed carries on.
    pub fn validate(&self, request: &ValidateRequest, job: &Job) -> Result<TaskList> {
        self.run(request, Regrade::Stale, job)
    }

    /// Grades stored trials again, after the controls if those are stale. No agent runs.
    pub fn regrade(&self, ids: &[String], job: &Job) -> Result<TaskList> {
        self.run(&ValidateRequest { ids: ids.to_vec(), controls_only: true, ..Default::default() }, Regrade::All, job)
    }

    fn run(&self, request: &ValidateRequest, regrade: Regrade, job: &Job) -> Result<TaskList> {
        let shared = self.shared()?;
        request.agents_in(&shared.settings)?;
        let mut ids = self.chosen_tasks(&request.ids)?;
        // Every process takes the tasks' locks in this order.
        ids.sort();
        let mut failure = None;
        for batch in ids.chunks(BATCH) {
            let _locks: Vec<_> = batch.iter().map(|id| self.evidence(id).lock(job)).collect::<Result<_>>()?;
            let mut ready = Vec::new();
            for id in batch {
                match self.ready_for_agents(id, request, regrade, &shared, job) {
                    Ok(task) => ready.extend(task),
                    Err(error) if error.code == ErrorCode::Cancelled || ids.len() == 1 => return Err(error),
                    Err(error) => {
                        job.note(format!("{id}: {error}"));
                        failure.get_or_insert(error);
                    }
                }
            }
            let (benches, plans): (Vec<_>, Vec<_>) = ready.into_iter().unzip();
            if !benches.is_empty() {
                let entrants = self.entrants(request, &shared.settings, job)?;
                job.note(estimate(&plans, &shared.settings));
                schedule(&benches, &entrants, request, &shared, job)?;
            }
        }
        failure.map_or_else(|| self.check(&request.ids), Err)
    }

    /// Brings a task's controls and grades up to date. Gives its bench if it is sound and has trials left to run.
    fn ready_for_agents<'a>(
        &self,
        id: &str,
        request: &ValidateRequest,
        regrade: Regrade,
        shared: &'a Shared,
        job: &Job,
    ) -> Result<Option<(Bench<'a>, TaskPlan)>> {
        // The status says why a task cannot be read.
        let Ok((bundle, findings)) = self.checked_bundle(id) else { return Ok(None) };
        let (evidence, prices) = (self.evidence(id), self.price_table()?);
        let standing = || Standing::of(&bundle, &shared.settings, &evidence);
        evidence.sweep()?;
        if !request.controls_only {
            evidence.save_count(request.trials, shared.settings.validation.trials)?;
        }
        let before = standing()?;
        let plan = before.plan(&findings, request, &prices)?;
        let regrades_all = regrade == Regrade::All && plan.blocked.is_none() && before.gradable().next().is_some();
        if !plan.controls && plan.regrades == 0 && plan.trials() == 0 && !regrades_all {
            return Ok(None);
        }
        let sandbox = self.sandbox_for(&bundle, request.sandbox)?;
        let bench = match self.bench(&bundle, &sandbox, shared, job)? {
            Ok(bench) => bench,
            Err(broken) => {
                return evidence.save_controls(&broken_environment(&bundle, sandbox.kind(), &broken)).map(|()| None);
            }
        };
        if plan.controls {
            let is_blocked = findings.iter().any(|finding| finding.clone().under(&bundle.waivers).blocks());
            bench.run_controls(is_blocked, request.fresh, job)?;
        }
        let proven = standing()?;
        if proven.is_blocked(&findings) {
            return Ok(None);
        }
        let stale: Vec<_> =
            if regrade == Regrade::All { proven.gradable().collect() } else { proven.awaiting_grade().collect() };
        bench.regrade(&stale, job)?;
        let plan = standing()?.plan(&findings, request, &prices)?;
        Ok((plan.trials() > 0).then_some((bench, plan)))
    }

    /// Runs an agent on a task as it stands, even a draft, and grades nothing.
    pub fn try_task(&self, id: &str, agent: &Option<String>, job: &Job) -> Result<Trial> {
        self.single_run(TrialKind::Try, id, agent, None, job)
    }

    /// A graded run in which the agent is given the insight. It shows that the task can be solved, and never counts.
    pub fn hinted_run(&self, id: &str, agent: &Option<String>, hint: &str, job: &Job) -> Result<Trial> {
        if hint.trim().is_empty() {
            return Err(Error::invalid("the hint is empty").hint("Say what an agent has to notice."));
        }
        let request = ValidateRequest { ids: vec![id.to_owned()], controls_only: true, ..Default::default() };
        let tasks = self.validate(&request, job)?.tasks;
        if let Some(blocker) = tasks.iter().flat_map(|task| &task.findings).find(|finding| finding.blocks()) {
            let refusal =
                Error::new(ErrorCode::Refused, format!("`{id}` is broken: {}: {}", blocker.code, blocker.message));
            return Err(refusal.hint("Mend it first: a hinted run is graded."));
        }
        self.single_run(TrialKind::Hinted, id, agent, Some(hint.trim()), job)
    }

    fn single_run(
        &self,
        kind: TrialKind,
        id: &str,
        agent: &Option<String>,
        hint: Option<&str>,
        job: &Job,
    ) -> Result<Trial> {
        let (bundle, shared) = (Bundle::from(self.library.task(id)?), self.shared()?);
        let request = ValidateRequest { agents: agent.iter().cloned().collect(), ..Default::default() };
        let Some(&(name, _)) = request.agents_in(&shared.settings)?.first() else {
            let error = Error::invalid("no agent is enabled").in_file(self.library.settings_file());
            return Err(error.hint("Add an [agents.NAME] table, or name an agent with `--agent`."));
        };
        let entrants =
            self.entrants(&ValidateRequest { agents: vec![name.clone()], ..request }, &shared.settings, job)?;
        let bench = self.working_bench(&bundle, &shared, job)?;
        job.step(format!("{id}: running {name}"));
        Ok(bench.trial(kind, &entrants[0], hint, job)?.trial)
    }

    /// Asks the judge afresh about every current trial, for calibration. No outcome changes.
    pub fn judge_again(&self, id: &str, job: &Job) -> Result<()> {
        let (mut trials, shared) = (self.task_status(id)?.trials, self.shared()?);
        trials.retain(|trial| !trial.grade.criteria.is_empty());
        self.working_bench(&self.library.task(id)?.into(), &shared, job)?.judge_again(&trials, job)
    }

    fn working_bench<'a>(&self, bundle: &Bundle, shared: &'a Shared, job: &Job) -> Result<Bench<'a>> {
        self.bench(bundle, &self.sandbox_for(bundle, None)?, shared, job)?.map_err(|broken| {
            Error::new(ErrorCode::Refused, format!("environment-broken: {broken}")).hint("Mend `setup` in task.toml.")
        })
    }

    fn shared(&self) -> Result<Shared> {
        let (settings, budget) = (self.settings()?, self.budget()?);
        let judge = match &settings.judge {
            Some(judge) => Panel::new(judge, &budget, |provider| self.endpoint(provider))
                .map_err(|error| format!("the judge cannot be used: {error}")),
            None => Err(NO_JUDGE.to_owned()),
        };
        Ok(Shared { settings, budget, judge })
    }

    fn entrants(&self, request: &ValidateRequest, settings: &Settings, job: &Job) -> Result<Vec<Entrant>> {
        let agents = request.agents_in(settings)?.into_iter();
        agents
            .map(|(name, settings)| {
                Ok(Entrant { name: name.clone(), settings: settings.clone(), agent: self.agent(name, settings, job)? })
            })
            .collect()
    }

    /// The host's toolchains cannot stand in for a task's own Dockerfile.
    fn sandbox_for(&self, bundle: &Bundle, wanted: Option<SandboxKind>) -> Result<Sandbox> {
        self.sandbox(wanted.or((!bundle.agent.image.is_empty()).then_some(SandboxKind::Container)))
    }

    fn bench<'a>(
        &self,
        bundle: &Bundle,
        sandbox: &Sandbox,
        shared: &'a Shared,
        job: &Job,
    ) -> Result<Result<Bench<'a>, Broken>> {
        let gate = self.gate(&bundle.kept)?;
        let cleared = Cleared::through(&gate, bundle.clone())?;
        let hosts = self.allowed_hosts(&bundle.agent.environment)?;
        match sandbox.prepare(&bundle.agent, job)? {
            Ok(prepared) => {
                Bench::new(cleared, Box::new(gate), prepared, hosts, self.evidence(&bundle.id), shared).map(Ok)
            }
            Err(broken) => Ok(Err(Broken { log: screened(&gate, &broken.log)?, ..broken })),
        }
    }
}

fn network_use(bundle: &Bundle) -> Vec<String> {
    let (id, environment) = (&bundle.id, &bundle.agent.environment);
    let setup = (!environment.setup.is_empty()).then(|| "Set-up commands run once, with a network.".to_owned());
    let hosts = (!environment.hosts.is_empty()).then(|| format!("`{id}` may reach {}.", environment.hosts.join(", ")));
    setup.into_iter().chain(hosts).collect()
}

fn estimate(plans: &[TaskPlan], settings: &Settings) -> String {
    let trials = counted(plans.iter().map(|plan| plan.trials() as usize).sum(), "trial");
    let budget = settings.validation.budget_usd;
    match plans.iter().map(TaskPlan::estimate_usd).sum::<Option<f64>>() {
        Some(0.0) => format!("Up to {trials} to run."),
        Some(cost) => format!("Up to {trials} to run, for about ${cost:.2}. The budget is ${budget:.2}."),
        None => format!("Up to {trials} to run, at a cost that is unknown. The budget is ${budget:.2}."),
    }
}
