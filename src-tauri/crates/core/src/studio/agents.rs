//! Agents and models, put together from the studio's settings and the user's profile.

use taskwright_agent::Agent;
use taskwright_agent::harness::{self, HarnessInfo};
use taskwright_library::toml_file;
use taskwright_model::{AgentSettings, Environment, HarnessKind, Job, ProviderSettings, Result, SCRIPTED_PROVIDER};
use taskwright_provider::{Budget, Client, Endpoint, Price, Prices};

use super::Studio;
use crate::api::operations;
use crate::profile::{
    Diagnosis, DoctorArea, DoctorCheck, HostApproval, PriceRow, Profile, ProviderStatus, ProviderTest,
};

/// What the built-in scripted model plays.
pub const SCRIPT_FILE: &str = "scripted.toml";

operations! {
    providers() -> Vec<ProviderStatus>;
    save_provider(name: String, settings: ProviderSettings) -> ();
    remove_provider(name: String) -> ();
    save_provider_key(name: String, key: String) -> ();
    forget_provider_key(name: String) -> ();
    test_provider(name: String, model: Option<String>) with job -> ProviderTest;
    prices() -> Vec<PriceRow>;
    save_price(model: String, price: Option<Price>) -> ();
    approved_hosts() -> Vec<String>;
    task_hosts(id: String) -> Vec<HostApproval>;
    approve_hosts(hosts: Vec<String>, approved: bool) -> ();
    harnesses() -> Vec<HarnessInfo>;
    install_harness(kind: HarnessKind) with job -> String;
    doctor() with job -> Diagnosis;
}

impl Studio {
    pub fn profile(&self) -> Profile {
        Profile { home: self.home.clone(), host: self.host.clone() }
    }

    pub fn agent(&self, name: &str, settings: &AgentSettings, job: &Job) -> Result<Agent> {
        let endpoint = settings.provider.as_deref().map(|provider| self.endpoint(provider)).transpose()?;
        let agent = Agent::new(name, settings, endpoint, self.profile().installer())?;
        agent.unapplied().into_iter().chain(self.unpriced(settings)?).for_each(|text| job.note(text));
        Ok(agent)
    }

    /// One for a whole run.
    pub fn budget(&self) -> Result<Budget> {
        Ok(Budget::new(self.settings()?.validation.budget_usd, self.price_table()?))
    }

    pub fn client(&self, provider: &str, model: &str, effort: Option<&str>, budget: &Budget) -> Result<Client> {
        Ok(Client::new(self.endpoint(provider)?, model, effort, budget.clone()))
    }

    pub fn endpoint(&self, provider: &str) -> Result<Endpoint> {
        if provider != SCRIPTED_PROVIDER {
            return self.profile().endpoint(provider);
        }
        let script = toml_file::load(self.library.own(&self.library.root().join(SCRIPT_FILE))?)?;
        Endpoint::scripted(script.unwrap_or_default())
    }

    pub fn allowed_hosts(&self, environment: &Environment) -> Result<Vec<String>> {
        self.profile().allowed_hosts(&environment.hosts)
    }

    pub fn task_hosts(&self, id: &str) -> Result<Vec<HostApproval>> {
        self.profile().approvals(&self.library.task_file(id)?.environment.hosts)
    }

    pub fn harnesses(&self) -> Result<Vec<HarnessInfo>> {
        let outside = harness::ALL.map(|harness| harness.kind);
        Ok([HarnessKind::Builtin].into_iter().chain(outside).chain([HarnessKind::Command]).map(harness::info).collect())
    }

    pub fn doctor(&self, job: &Job) -> Result<Diagnosis> {
        let mut diagnosis = self.profile().doctor(true, job)?;
        diagnosis.checks.extend(self.agent_checks());
        Ok(diagnosis)
    }

    /// Whether each agent, and the judge, could start.
    pub fn agent_checks(&self) -> Vec<DoctorCheck> {
        let settings = match self.settings() {
            Ok(settings) => settings,
            Err(error) => return vec![DoctorCheck::of(DoctorArea::Agent, "taskwright.toml", Err(error))],
        };
        let describe = |name: &str, agent: &AgentSettings| {
            let remarks = [self.agent(name, agent, &Job::silent())?.unapplied(), self.unpriced(agent)?];
            let model = agent.model.as_ref().map(|model| format!(" with {model}")).unwrap_or_default();
            Ok(remarks
                .into_iter()
                .flatten()
                .fold(format!("{}{model}.", agent.harness), |text, more| format!("{text} {more}")))
        };
        let agents =
            settings.agents.iter().map(|(name, agent)| DoctorCheck::of(DoctorArea::Agent, name, describe(name, agent)));
        let judge = settings.judge.iter().map(|judge| {
            DoctorCheck::of(DoctorArea::Agent, "the judge", self.endpoint(&judge.provider).map(|_| judge.model.clone()))
        });
        agents.chain(judge).collect()
    }

    fn unpriced(&self, agent: &AgentSettings) -> Result<Option<String>> {
        let Some(model) = agent.model.as_deref().filter(|_| agent.provider.is_some() && !agent.is_scripted()) else {
            return Ok(None);
        };
        let warning = format!(
            "The budget cannot count `{model}`, whose price is unknown: add it with `taskwright provider price`."
        );
        Ok(self.price_table()?.of(model).is_none().then_some(warning))
    }
}

/// The profile, as the window reaches it.
impl Studio {
    pub fn providers(&self) -> Result<Vec<ProviderStatus>> {
        self.profile().providers()
    }

    pub fn save_provider(&self, name: &str, settings: &ProviderSettings) -> Result<()> {
        self.profile().save_provider(name, settings)
    }

    pub fn remove_provider(&self, name: &str) -> Result<()> {
        self.profile().remove_provider(name)
    }

    pub fn save_provider_key(&self, name: &str, key: &str) -> Result<()> {
        self.profile().save_provider_key(name, key)
    }

    pub fn forget_provider_key(&self, name: &str) -> Result<()> {
        self.profile().forget_provider_key(name)
    }

    pub fn test_provider(&self, name: &str, model: &Option<String>, job: &Job) -> Result<ProviderTest> {
        self.profile().test_provider(name, model.as_deref(), job)
    }

    pub fn price_table(&self) -> Result<Prices> {
        self.profile().price_table()
    }

    pub fn prices(&self) -> Result<Vec<PriceRow>> {
        self.profile().prices()
    }

    pub fn save_price(&self, model: &str, price: &Option<Price>) -> Result<()> {
        self.profile().save_price(model, *price)
    }

    pub fn approved_hosts(&self) -> Result<Vec<String>> {
        self.profile().approved_hosts()
    }

    pub fn approve_hosts(&self, hosts: &[String], approved: &bool) -> Result<()> {
        self.profile().approve_hosts(hosts, *approved)
    }

    pub fn install_harness(&self, kind: &HarnessKind, job: &Job) -> Result<String> {
        self.profile().install_harness(*kind, job)
    }
}
