//! What a run is asked to do, and what that would take.

use serde::{Deserialize, Serialize};
use taskwright_grade::Plan;
use taskwright_model::{AgentSettings, Error, Finding, FindingCode, Result, SandboxKind, Settings, text};
use taskwright_provider::Prices;
use ts_rs::TS;

use crate::Standing;

/// Tokens in, of those cached, and out, for a trial of an agent that has never run on the task.
const TYPICAL_TRIAL: (u64, u64, u64) = (4_000_000, 3_600_000, 60_000);

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ValidateRequest {
    /// Empty means every task.
    pub ids: Vec<String>,
    /// Empty means every agent that is enabled, for as long as the verdict is open.
    pub agents: Vec<String>,
    pub trials: Option<u32>,
    pub sandbox: Option<SandboxKind>,
    /// Runs the controls and grades stored trials, and starts no agent.
    pub controls_only: bool,
    /// Runs the controls even if they are current.
    pub fresh: bool,
}

impl ValidateRequest {
    pub fn agents_in<'a>(&self, settings: &'a Settings) -> Result<Vec<(&'a String, &'a AgentSettings)>> {
        if self.trials == Some(0) {
            return Err(
                Error::invalid("the number of trials must be at least 1").hint("`--controls-only` runs no agent.")
            );
        }
        if let Some(unknown) = self.agents.iter().find(|name| !settings.agents.contains_key(*name)) {
            let hint = match text::nearest(unknown, settings.agents.keys().map(String::as_str)) {
                Some(nearest) => format!("The nearest is `{nearest}`."),
                None => format!("Add an [agents.{unknown}] table."),
            };
            return Err(Error::not_found(format!("there is no agent `{unknown}`"))
                .in_file("taskwright.toml")
                .hint(hint));
        }
        let is_chosen = |(name, agent): &(&String, &AgentSettings)| {
            !self.controls_only && if self.agents.is_empty() { agent.is_enabled() } else { self.agents.contains(name) }
        };
        Ok(settings.agents.iter().filter(is_chosen).collect())
    }
}

#[derive(Debug, Serialize, TS)]
pub struct ValidationPlan {
    pub sandbox: SandboxKind,
    pub budget_usd: f64,
    /// For agents, if no verdict is settled early. Absent when a price is unknown.
    pub estimate_usd: Option<f64>,
    /// What leaves the machine, in sentences.
    pub leaves: Vec<String>,
    pub tasks: Vec<TaskPlan>,
}

#[derive(Debug, Serialize, TS)]
pub struct TaskPlan {
    pub id: String,
    /// Whether the controls will run.
    pub controls: bool,
    pub regrades: usize,
    /// Why no agent will run.
    pub blocked: Option<String>,
    pub agents: Vec<AgentPlan>,
}

#[derive(Debug, Serialize, TS)]
pub struct AgentPlan {
    pub agent: String,
    pub have: u32,
    /// At most.
    pub to_run: u32,
    pub estimate_usd: Option<f64>,
}

impl TaskPlan {
    pub fn blocked(id: &str, why: String) -> Self {
        Self { id: id.to_owned(), controls: false, regrades: 0, blocked: Some(why), agents: Vec::new() }
    }

    pub fn trials(&self) -> u32 {
        self.agents.iter().map(|agent| agent.to_run).sum()
    }

    pub fn estimate_usd(&self) -> Option<f64> {
        self.agents.iter().map(|agent| agent.estimate_usd).sum()
    }
}

impl Standing<'_> {
    pub fn plan(&self, static_findings: &[Finding], request: &ValidateRequest, prices: &Prices) -> Result<TaskPlan> {
        let status = self.status(static_findings.to_vec());
        let blocker = status.findings.iter().find(|finding| finding.blocks());
        let controls = self.needs_controls(request)
            && !static_findings.iter().any(stops_controls)
            && Plan::vet(self.bundle).is_ok();
        let may_clear =
            controls && !static_findings.iter().any(|finding| finding.clone().under(&self.bundle.waivers).blocks());
        let blocked = blocker.filter(|_| !may_clear).map(|finding| format!("{}: {}", finding.code, finding.message));
        let heat = self.heat(request)?;
        let agents = request.agents_in(self.settings)?.into_iter().zip(&heat.lanes).map(|((name, agent), lane)| {
            let to_run = if blocked.is_none() && heat.wants(lane) { heat.bar.trials - lane.done() } else { 0 };
            let each = if to_run == 0 { Some(0.0) } else { self.cost_of_a_trial(agent, prices) };
            AgentPlan {
                agent: name.clone(),
                have: lane.done(),
                to_run,
                estimate_usd: each.map(|each| each * f64::from(to_run)),
            }
        });
        let agents = agents.collect();
        let regrades = if blocked.is_none() { self.awaiting_grade().count() } else { 0 };
        Ok(TaskPlan { id: self.bundle.id.clone(), controls, regrades, blocked, agents })
    }

    /// What this harness and model have cost on this task, stale trials included, or else what a typical trial would.
    fn cost_of_a_trial(&self, agent: &AgentSettings, prices: &Prices) -> Option<f64> {
        if agent.provider.is_none() || agent.is_scripted() {
            return Some(0.0);
        }
        let finished = self.trials.iter().filter(|stored| stored.setback.is_none()).map(|stored| &stored.trial);
        let alike =
            finished.filter(|trial| (trial.settings.harness, &trial.settings.model) == (agent.harness, &agent.model));
        let costs: Vec<_> = alike.filter_map(|trial| trial.usage.cost_usd).collect();
        if !costs.is_empty() {
            return Some(costs.iter().sum::<f64>() / costs.len() as f64);
        }
        let (input, cached, output) = TYPICAL_TRIAL;
        Some(prices.of(agent.model.as_deref()?)?.estimate(input, cached, output))
    }
}

/// There is nothing to run, or running it would copy a private name into the evidence.
fn stops_controls(finding: &Finding) -> bool {
    matches!(finding.code, FindingCode::InvalidTask | FindingCode::ReferenceFails | FindingCode::PrivateTerm)
}
