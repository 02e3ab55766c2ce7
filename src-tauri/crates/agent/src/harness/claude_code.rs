use super::*;

pub const HARNESS: Harness = Harness {
    kind: HarnessKind::ClaudeCode,
    title: "Claude Code",
    program: "claude",
    pinned: "2.1.358",
    package: Package::Binary { spec: "@anthropic-ai/claude-code-linux-{cpu}@{version}", program: "claude" },
    version_flag: "--version",
    protocols: &[Protocol::Anthropic],
    takes_context: true,
    takes_mcp: true,
    launch,
};

/// So that subagents and housekeeping use the model under test, and no other.
const OTHER_MODELS: [&str; 4] = [
    "ANTHROPIC_DEFAULT_HAIKU_MODEL",
    "ANTHROPIC_DEFAULT_SONNET_MODEL",
    "ANTHROPIC_DEFAULT_OPUS_MODEL",
    "CLAUDE_CODE_SUBAGENT_MODEL",
];

fn launch(briefing: &Briefing) -> Launch {
    Launch::with("--print --permission-mode bypassPermissions --no-session-persistence --strict-mcp-config")
        .option("--disallowedTools", ["WebSearch,WebFetch,AskUserQuestion"])
        .option("--mcp-config", [mcp_config(briefing.mcp)])
        .option("--model", [briefing.model])
        .option("--effort", briefing.effort)
        .env("ANTHROPIC_BASE_URL", briefing.url)
        .env("ANTHROPIC_API_KEY", briefing.key)
        .envs(&OTHER_MODELS, briefing.model)
        .env_if("CLAUDE_CODE_AUTO_COMPACT_WINDOW", briefing.context_tokens)
        // Without `IS_SANDBOX` it refuses to run as root, which is most images' user.
        .envs(&["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "IS_SANDBOX"], "1")
}
