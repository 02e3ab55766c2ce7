//! The harnesses that others make. Each is one file: where it comes from, and how it is started with no one watching.

mod claude_code;
mod codebuddy;
mod codex;
mod goose;
mod mini_swe_agent;

use serde::Serialize;
use serde_json::{Map, json};
use taskwright_model::{HarnessKind, McpServer, Protocol};
use taskwright_sandbox::quote;
use ts_rs::TS;

use crate::agent::GATEWAY_PORT;

pub const ALL: [&Harness; 5] =
    [&claude_code::HARNESS, &codex::HARNESS, &goose::HARNESS, &codebuddy::HARNESS, &mini_swe_agent::HARNESS];

pub struct Harness {
    pub kind: HarnessKind,
    pub title: &'static str,
    /// What an installed copy is called.
    pub program: &'static str,
    /// The version of its package that we install and test.
    pub pinned: &'static str,
    pub(crate) package: Package,
    /// Makes it print its version and stop.
    pub(crate) version_flag: &'static str,
    pub(crate) protocols: &'static [Protocol],
    pub(crate) takes_context: bool,
    pub(crate) takes_mcp: bool,
    pub(crate) launch: fn(&Briefing) -> Launch,
}

/// In each text, `{version}` is the version, `{arch}` is `x86_64` or `aarch64`, and `{cpu}` is `x64` or `arm64`.
pub(crate) enum Package {
    /// An npm package that holds a Linux program.
    Binary { spec: &'static str, program: &'static str },
    /// An npm package that holds a script for Node.
    Node { spec: &'static str, script: &'static str },
    /// A package on PyPI, and the function that is its program.
    Python { spec: &'static str, module: &'static str, function: &'static str },
}

/// What a harness is told.
pub(crate) struct Briefing<'a> {
    pub prompt: &'a str,
    pub model: &'a str,
    pub effort: Option<&'a str>,
    pub context_tokens: Option<u32>,
    pub protocol: Protocol,
    /// The gateway, as the protocol's SDK takes it.
    pub url: &'a str,
    pub key: &'a str,
    pub mcp: &'a [McpServer],
    pub home: &'a str,
}

/// How to start a harness. The prompt is on its standard input.
#[derive(Default)]
pub(crate) struct Launch {
    pub arguments: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    /// Absolute paths and their content.
    pub files: Vec<(String, String)>,
}

impl Launch {
    /// `words` are split at spaces.
    fn with(words: &str) -> Self {
        Self { arguments: words.split_whitespace().map(str::to_owned).collect(), ..Self::default() }
    }

    fn option(mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        self.arguments.extend(values.into_iter().flat_map(|value| [name.to_owned(), value.to_string()]));
        self
    }

    fn env(self, name: &'static str, value: impl ToString) -> Self {
        self.env_if(name, Some(value))
    }

    fn env_if(mut self, name: &'static str, value: Option<impl ToString>) -> Self {
        self.env.extend(value.map(|value| (name, value.to_string())));
        self
    }

    /// Sets each of `names` to `value`.
    fn envs(self, names: &[&'static str], value: &str) -> Self {
        names.iter().fold(self, |launch, name| launch.env(name, value))
    }

    fn file(mut self, path: String, content: String) -> Self {
        self.files.push((path, content));
        self
    }
}

/// What a harness can do.
#[derive(Clone, Debug, Serialize, TS)]
pub struct HarnessInfo {
    pub kind: HarnessKind,
    pub title: String,
    pub protocols: Vec<Protocol>,
    pub pinned: Option<String>,
    /// Whether it applies `effort`, applies `context_tokens`, and can use a task's MCP servers.
    pub effort: bool,
    pub context: bool,
    pub mcp: bool,
}

pub fn info(kind: HarnessKind) -> HarnessInfo {
    let harness = outside(kind);
    let own_title = if kind == HarnessKind::Command { "Any command" } else { "Built-in" };
    HarnessInfo {
        kind,
        title: harness.map_or(own_title, |harness| harness.title).to_owned(),
        protocols: harness.map_or(&[Protocol::Anthropic, Protocol::Openai][..], |harness| harness.protocols).to_vec(),
        pinned: harness.map(|harness| harness.pinned.to_owned()),
        effort: true,
        context: harness.is_some_and(|harness| harness.takes_context),
        mcp: harness.is_none_or(|harness| harness.takes_mcp),
    }
}

/// `None` for the two that are part of Taskwright.
pub fn outside(kind: HarnessKind) -> Option<&'static Harness> {
    ALL.into_iter().find(|harness| harness.kind == kind)
}

pub(crate) fn gateway_url(protocol: Protocol) -> String {
    format!("http://127.0.0.1:{GATEWAY_PORT}{}", if protocol == Protocol::Openai { "/v1" } else { "" })
}

/// In the form that most MCP clients read.
pub(crate) fn mcp_config(servers: &[McpServer]) -> String {
    let entry = |server: &McpServer| {
        (server.name.clone(), json!({"type": "stdio", "command": server.command, "args": server.args}))
    };
    json!({"mcpServers": servers.iter().map(entry).collect::<Map<_, _>>()}).to_string()
}

pub(crate) fn command_line(server: &McpServer) -> String {
    [&server.command].into_iter().chain(&server.args).map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}
