//! The `[environment]` table: what a task needs around its workspace.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Environment {
    /// The base image for containers and exports.
    pub image: Option<String>,
    /// Commands run once in the workspace, with a network. Their result is cached.
    pub setup: Vec<String>,
    /// Variables for set-up, the agent and the tests.
    pub env: BTreeMap<String, String>,
    /// A git tag for the workspace's one commit, for projects that take their version from tags.
    pub version_tag: Option<String>,
    /// Started before the agent and before the tests.
    pub services: Vec<Service>,
    /// Whether a headless Chromium is provided, at `$BROWSER`.
    pub browser: bool,
    /// MCP servers offered to the agent.
    pub mcp: Vec<McpServer>,
    /// Hosts that the task may reach, once the user has approved them.
    pub hosts: Vec<String>,
    pub memory_mb: Option<u32>,
    pub cpus: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Service {
    pub name: String,
    pub start: String,
    /// A command that exits 0 once the service is ready.
    pub health: Option<String>,
    pub timeout_seconds: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct McpServer {
    pub name: String,
    /// A program in the sandbox that speaks MCP on its standard streams.
    pub command: String,
    #[serde(default)]
    pub args: Vec<String>,
}
