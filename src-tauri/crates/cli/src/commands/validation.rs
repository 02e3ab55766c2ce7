//! `check`, `validate`, `regrade`, `try` and `task list`.

use clap::{Args, Subcommand, ValueEnum};
use serde_json::json;
use taskwright_core::model::text::counted;
use taskwright_core::model::{
    AgentTally, ControlKind, ControlRun, Error, Finding, FindingCode, Outcome, Result, SandboxKind, Severity,
    TaskStatus, Verdict,
};
use taskwright_core::studio::status::TaskList;
use taskwright_core::validate::{NOT_GRADED, ValidateRequest, ValidationPlan};

use super::trials::describe_trial;
use crate::Answer;
use crate::context::Context;
use crate::output::{self, Page};

/// Of a finding's detail.
const SHOWN_LINES: usize = 12;

#[derive(Subcommand)]
pub enum Command {
    /// Run the static checks. Exit 1 if a task is broken
    Check {
        /// [default: every task]
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Run the checks, the controls, then agents. Exit 1 if a task is broken or too easy
    Validate(Validate),
    /// Grade stored trials again, without running agents
    Regrade {
        /// [default: every task]
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Run an agent ungraded, to find a failure worth writing a task around
    Try {
        id: String,
        /// [default: the first that is enabled]
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// Add this to the prompt and grade the run, to show that the task can be solved. It never counts
        #[arg(long, value_name = "TEXT")]
        hint: Option<String>,
    },
}

#[derive(Args)]
pub struct Validate {
    /// [default: every task]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Run only this agent, for its full count
    #[arg(long = "agent", value_name = "NAME")]
    agents: Vec<String>,
    /// Trials for each agent, in place of the studio's number
    #[arg(long, value_name = "N")]
    trials: Option<u32>,
    #[arg(long)]
    sandbox: Option<Sandbox>,
    /// Hand the agents' trials to this engine. The checks and controls still run here
    #[arg(long, value_parser = ["harbor"])]
    engine: Option<String>,
    /// Where the engine runs them: docker, podman, modal, daytona, gke or another of its own [default: docker, or podman if only that is installed]
    #[arg(long = "env", value_name = "NAME", requires = "engine")]
    environment: Option<String>,
    /// Start no agent
    #[arg(long)]
    controls_only: bool,
    /// Run the controls even if they are current
    #[arg(long)]
    fresh: bool,
    /// Show what would run, what it may cost and what would leave the machine, and run nothing
    #[arg(long)]
    plan: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Sandbox {
    Local,
    Container,
}

#[derive(Subcommand)]
pub enum TaskCommand {
    /// List every task with its verdict
    List,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let studio = context.studio()?;
        match self {
            Self::Check { ids } => conclude(context, &studio.check(&ids)?, &ids, &[Verdict::Broken]),
            Self::Validate(arguments) => arguments.run(context),
            Self::Regrade { ids } => conclude(context, &studio.regrade(&ids, context.job())?, &ids, &REJECTED),
            Self::Try { id, agent, hint } => {
                let trial = match &hint {
                    Some(hint) => studio.hinted_run(&id, &agent, hint, context.job())?,
                    None => studio.try_task(&id, &agent, context.job())?,
                };
                let (detail, diff) = (studio.trial(&trial.dir)?, studio.trial_diff(&trial.dir)?);
                context.print(&trial, |page, _| describe_trial(page, &detail, &diff))?;
                Ok(match trial.grade.outcome {
                    Outcome::NoVerdict if trial.grade.reason != NOT_GRADED => Answer::Faulty,
                    outcome => (outcome != Outcome::Fail).into(),
                })
            }
        }
    }
}

const REJECTED: [Verdict; 2] = [Verdict::Broken, Verdict::TooEasy];

impl Validate {
    fn run(self, context: &Context) -> Result<Answer> {
        let Self { ids, agents, trials, controls_only, fresh, .. } = self;
        let sandbox = self.sandbox.map(|sandbox| match sandbox {
            Sandbox::Local => SandboxKind::Local,
            Sandbox::Container => SandboxKind::Container,
        });
        let (studio, request) =
            (context.studio()?, ValidateRequest { ids, agents, trials, sandbox, controls_only, fresh });
        let on_harbor = self.engine.map(|_| self.environment.unwrap_or_else(|| studio.harbor_environment().into()));
        if self.plan {
            let mut plan = studio.validation_plan(&request)?;
            if let Some(environment) = &on_harbor {
                plan.leaves = studio.harbor_plan(&request.ids, &request.agents, environment)?.leaves;
            }
            context.print(&plan, describe_plan)?;
            return Ok(Answer::Yes);
        }
        let tasks = match &on_harbor {
            Some(environment) => studio.validate_on_harbor(&request, environment, context.job())?,
            None => studio.validate(&request, context.job())?,
        };
        conclude(context, &tasks, &request.ids, &REJECTED)
    }
}

impl TaskCommand {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let mut tasks = context.studio()?.statuses(&[])?;
        for task in &mut tasks {
            task.controls = None;
            task.trials.iter_mut().for_each(|trial| (trial.grade.tests, trial.grade.criteria) = Default::default());
        }
        context.print(&json!({ "tasks": tasks }), |page, _| {
            if tasks.is_empty() {
                page.line(NO_TASKS);
            }
            page.table(
                tasks.iter().map(|task| [task.id.clone(), task.verdict.to_string(), task.title.clone(), remark(task)]),
            );
        })?;
        Ok(Answer::Yes)
    }
}

const NO_TASKS: &str = "There are no tasks yet. Start one with `taskwright task new`.";

fn remark(task: &TaskStatus) -> String {
    let scores = task.agents.iter().filter(|tally| tally.passed + tally.failed > 0);
    let scores = scores.map(|tally| format!("{} {}/{}", agent_name(tally), tally.passed, tally.passed + tally.failed));
    match task.findings.iter().find(|finding| finding.blocks()) {
        Some(blocker) => {
            format!("{}{}: {}", place(blocker), blocker.code, blocker.message.lines().next().unwrap_or_default())
        }
        None => scores.collect::<Vec<_>>().join(", "),
    }
}

/// Prints the tasks. One that cannot be read is an error if it was asked for by name, or if there is nothing else.
fn conclude(context: &Context, list: &TaskList, named: &[String], rejected: &[Verdict]) -> Result<Answer> {
    context.print(list, |page, list| {
        if list.tasks.is_empty() {
            page.line(NO_TASKS);
        }
        for (index, task) in list.tasks.iter().enumerate() {
            if index > 0 {
                page.line("");
            }
            describe_task(page, task);
        }
    })?;
    let faults: Vec<_> = list.tasks.iter().filter_map(unreadable).collect();
    if !faults.is_empty() && (!named.is_empty() || faults.len() == list.tasks.len()) {
        faults.iter().for_each(|fault| output::report_error(fault, false));
        return Ok(Answer::Faulty);
    }
    Ok((!list.tasks.iter().any(|task| rejected.contains(&task.verdict))).into())
}

fn unreadable(task: &TaskStatus) -> Option<Error> {
    let finding = task.findings.iter().find(|finding| finding.code == FindingCode::InvalidTask)?;
    let file = std::path::Path::new("tasks").join(&task.id).join(finding.file.as_deref().unwrap_or_default());
    Some(Error { line: finding.line, hint: finding.mend.clone(), ..Error::invalid(&finding.message).in_file(file) })
}

fn describe_task(page: &mut Page, task: &TaskStatus) {
    page.line(format!("{}: {}", task.id, task.verdict));
    page.line(format!("  {}", task.summary));
    task.stale.iter().for_each(|note| page.line(format!("  {note}")));
    if let Some(controls) =
        task.controls.as_ref().filter(|controls| !controls.runs.is_empty() && task.verdict != Verdict::Broken)
    {
        let (mutants, others): (Vec<_>, Vec<_>) = controls.runs.iter().partition(|run| run.kind == ControlKind::Mutant);
        let held = |runs: &[&ControlRun]| runs.iter().filter(|run| run.outcome == run.expected).count();
        let (target, guard) =
            (counted(controls.tests.target.len(), "target test"), counted(controls.tests.guard.len(), "guard test"));
        page.line(format!(
            "  {target}, {guard}; {} of {} came out as they should.",
            held(&others),
            counted(others.len(), "control")
        ));
        if !mutants.is_empty() {
            let changes = counted(mutants.len(), "change");
            page.line(format!("  The tests caught {} of {changes} to the solution.", held(&mutants)));
        }
    }
    page.table(task.agents.iter().filter(|tally| tally.passed + tally.failed + tally.no_verdict > 0).map(tally_row));
    for trial in
        task.trials.iter().filter(|trial| trial.grade.outcome == Outcome::NoVerdict || !trial.grade.flags.is_empty())
    {
        let remark = trial.grade.flags.first().filter(|_| trial.grade.outcome != Outcome::NoVerdict);
        page.line(format!("  {}: {}: {}", trial.dir, trial.grade.outcome, remark.unwrap_or(&trial.grade.reason)));
    }
    task.findings.iter().for_each(|finding| describe_finding(page, finding));
}

fn agent_name(tally: &AgentTally) -> String {
    format!("{}{}", tally.agent, if tally.scripted { " (scripted)" } else { "" })
}

fn tally_row(tally: &AgentTally) -> [String; 7] {
    let shown = |value: Option<f64>, show: fn(f64) -> String| value.map(show).unwrap_or_default();
    [
        format!("  {}", agent_name(tally)),
        format!("{}/{} passed", tally.passed, tally.passed + tally.failed),
        tally.interval.map(|(low, high)| format!("95%: {:.0}-{:.0}%", low * 100.0, high * 100.0)).unwrap_or_default(),
        shown(tally.partial_reward, |reward| format!("partial {reward:.2}")),
        shown(tally.mean_turns.filter(|turns| *turns > 0.0), |turns| format!("{turns:.0} turns")),
        shown(tally.mean_seconds, |seconds| format!("{seconds:.0} s")),
        if tally.usage.calls == 0 { String::new() } else { dollars(tally.usage.cost_usd) },
    ]
}

fn dollars(cost: Option<f64>) -> String {
    cost.map_or_else(|| "cost unknown".to_owned(), |cost| format!("${cost:.2}"))
}

fn place(finding: &Finding) -> String {
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    finding.file.as_ref().map(|file| format!("{file}{line}: ")).unwrap_or_default()
}

fn describe_finding(page: &mut Page, finding: &Finding) {
    page.line(format!("  {} [{}] {}{}", finding.severity, finding.code, place(finding), finding.message));
    if let Some(reason) = &finding.waived {
        return page.line(format!("      waived: {reason}"));
    }
    if finding.severity != Severity::Note {
        let lines: Vec<_> = finding.detail.iter().flat_map(|detail| detail.lines()).collect();
        let cut = SHOWN_LINES / 2..lines.len().saturating_sub(SHOWN_LINES / 2);
        for (index, line) in lines.iter().enumerate().filter(|(index, _)| !cut.contains(index) || *index == cut.start) {
            page.line(format!("      | {}", if cut.contains(&index) && cut.len() > 1 { "…" } else { line }));
        }
    }
    finding.mend.iter().for_each(|mend| page.line(format!("      {mend}")));
}

fn describe_plan(page: &mut Page, plan: &ValidationPlan) {
    page.table(plan.tasks.iter().map(|task| {
        let trials = task.agents.iter().filter(|agent| agent.to_run > 0);
        let trials =
            trials.map(|agent| format!("up to {} of {}", counted(agent.to_run as usize, "trial"), agent.agent));
        let steps = task.controls.then(|| "the controls".to_owned()).into_iter();
        let steps: Vec<_> =
            steps.chain((task.regrades > 0).then(|| counted(task.regrades, "regrade"))).chain(trials).collect();
        let steps = if steps.is_empty() { "nothing to run".to_owned() } else { steps.join(", ") };
        [task.id.clone(), steps, task.blocked.clone().unwrap_or_default()]
    }));
    let (estimate, budget) = (dollars(plan.estimate_usd), dollars(Some(plan.budget_usd)));
    page.line(format!("Sandbox: {}. Estimate for agents: {estimate}. Budget: {budget}.", plan.sandbox));
    plan.leaves.iter().for_each(|sentence| page.line(sentence));
}
