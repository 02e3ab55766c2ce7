use super::*;

pub const HARNESS: Harness = Harness {
    kind: HarnessKind::Codebuddy,
    title: "CodeBuddy Code",
    program: "codebuddy",
    pinned: "0.3.201",
    package: Package::Node { spec: "@tencent-ai/agent-sdk@{version}", script: "cli/bin/codebuddy" },
    version_flag: "--version",
    protocols: &[Protocol::Openai],
    takes_context: true,
    takes_mcp: true,
    launch,
};

/// So that subagents and housekeeping use the model under test, and no other.
const OTHER_MODELS: [&str; 3] =
    ["CODEBUDDY_SMALL_FAST_MODEL", "CODEBUDDY_BIG_SLOW_MODEL", "CODEBUDDY_CODE_SUBAGENT_MODEL"];

const TURNED_OFF: [&str; 6] = [
    "DISABLE_TELEMETRY",
    "DISABLE_GALILEO",
    "DISABLE_AUTOUPDATER",
    "CODEBUDDY_REMOTE_CONFIG_DISABLED",
    "CODEBUDDY_DISABLE_AUTO_MEMORY",
    "CODEBUDDY_CODE_DISABLE_SESSION_SUMMARY",
];

fn launch(briefing: &Briefing) -> Launch {
    // It sends no effort to a model that it does not know to reason.
    let model = json!({"id": briefing.model, "supportsToolCall": true, "supportsReasoning": true});
    let models = json!({"models": Vec::from_iter(briefing.effort.map(|_| model))});
    Launch::with("--print --dangerously-skip-permissions --strict-mcp-config")
        .option("--disallowedTools", ["WebSearch", "WebFetch", "AskUserQuestion"])
        .option("--mcp-config", [mcp_config(briefing.mcp)])
        .option("--model", [briefing.model])
        .option("--effort", briefing.effort)
        .env("CODEBUDDY_BASE_URL", briefing.url)
        .env("CODEBUDDY_API_KEY", briefing.key)
        .envs(&OTHER_MODELS, briefing.model)
        .env_if("CODEBUDDY_AUTO_COMPACT_WINDOW", briefing.context_tokens)
        .envs(&TURNED_OFF, "1")
        .file(format!("{}/.codebuddy/models.json", briefing.home), models.to_string())
}
