//! `taskwright.toml`, which a team shares, and `providers.toml`, which is the user's own.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};
use ts_rs::TS;

use crate::FORMAT;
use crate::tags::Vocabulary;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub format: u32,
    pub validation: Validation,
    pub agents: BTreeMap<String, AgentSettings>,
    pub judge: Option<JudgeSettings>,
    /// The studio's own tags, and further values for the standard ones.
    pub tags: Vocabulary,
    pub suites: BTreeMap<String, SuiteSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: FORMAT,
            validation: Validation::default(),
            agents: BTreeMap::new(),
            judge: None,
            tags: Vocabulary::new(),
            suites: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Validation {
    pub trials: u32,
    pub max_pass_rate: f64,
    pub hard_when: HardWhen,
    /// The most that one run may spend on agents and the judge.
    pub budget_usd: f64,
    pub agent_timeout_seconds: u32,
    pub sandbox: Option<SandboxKind>,
    /// How many sandboxes run at once. The default is the number of processors.
    pub parallel: Option<u32>,
    /// How often the controls are repeated to catch flaky tests.
    pub repeats: u32,
    /// The time that grader probes may take for one task.
    pub probe_seconds: u32,
    /// How often a trial that gave no verdict is run again.
    pub retries: u32,
}

impl Default for Validation {
    fn default() -> Self {
        Self {
            trials: 5,
            max_pass_rate: 0.4,
            hard_when: HardWhen::All,
            budget_usd: 100.0,
            agent_timeout_seconds: 3600,
            sandbox: None,
            parallel: None,
            repeats: 12,
            probe_seconds: 120,
            retries: 2,
        }
    }
}

/// Whether all of the agents, or any one, must stay at or under `max_pass_rate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum HardWhen {
    All,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum SandboxKind {
    Local,
    Container,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct AgentSettings {
    pub harness: HarnessKind,
    /// A table in `providers.toml`, or `scripted` for the built-in scripted model.
    pub provider: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// For the `command` harness: any shell command, run in the workspace.
    pub command: Option<String>,
    /// The harness version to install, in place of the pinned one.
    pub version: Option<String>,
    pub max_turns: Option<u32>,
    pub context_tokens: Option<u32>,
    /// `false` leaves the agent out unless it is asked for by name.
    pub enabled: Option<bool>,
}

impl AgentSettings {
    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    pub fn is_scripted(&self) -> bool {
        self.provider.as_deref() == Some(SCRIPTED_PROVIDER)
    }
}

/// The provider name of the built-in scripted model, which never counts as evidence.
pub const SCRIPTED_PROVIDER: &str = "scripted";

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    VariantArray,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum HarnessKind {
    #[default]
    Builtin,
    ClaudeCode,
    Codex,
    Goose,
    Codebuddy,
    MiniSweAgent,
    Command,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct JudgeSettings {
    pub provider: String,
    pub model: String,
    pub effort: Option<String>,
    /// How often each judge is asked about each criterion. The default is 1.
    pub votes: Option<u32>,
    /// Further judges, whose votes count alike.
    #[serde(default)]
    pub panel: Vec<ModelChoice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct ModelChoice {
    pub provider: String,
    pub model: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, deny_unknown_fields)]
pub struct SuiteSettings {
    pub description: Option<String>,
    pub tasks: Vec<String>,
    /// For each tag, how many tasks each value should have.
    pub target: BTreeMap<String, BTreeMap<String, u32>>,
}

/// `providers.toml`: provider name to endpoint.
pub type Providers = BTreeMap<String, ProviderSettings>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct ProviderSettings {
    pub protocol: Protocol,
    /// As the provider's own SDK takes it: for `openai` it ends in `/v1`.
    pub base_url: String,
    /// The environment variable that holds the key. Without it, the system keychain does.
    pub key_env: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Protocol {
    Anthropic,
    Openai,
}
