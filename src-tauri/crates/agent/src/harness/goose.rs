use super::*;

pub const HARNESS: Harness = Harness {
    kind: HarnessKind::Goose,
    title: "Goose",
    program: "goose",
    pinned: "1.50.0",
    package: Package::Binary { spec: "@aaif/goose-binary-linux-{cpu}@{version}", program: "bin/goose" },
    version_flag: "--version",
    protocols: &[Protocol::Anthropic, Protocol::Openai],
    takes_context: true,
    takes_mcp: true,
    launch,
};

/// Goose gives a Claude model that is newer than itself only 4,096 tokens for an answer.
const CLAUDE_ANSWER_TOKENS: u32 = 64_000;

/// Goose will not start without a certificate to trust, even for plain HTTP, and slim images have none. This one
/// is good only for `.invalid` names, and its key was never kept.
const UNUSED_ROOT: &str = include_str!("unused-root.crt");

fn launch(briefing: &Briefing) -> Launch {
    let (host, key) = match briefing.protocol {
        Protocol::Anthropic => ("ANTHROPIC_HOST", "ANTHROPIC_API_KEY"),
        Protocol::Openai => ("OPENAI_HOST", "OPENAI_API_KEY"),
    };
    let extensions = briefing.mcp.iter().map(|server| format!("{}:{}", server.name, command_line(server)));
    let certificate = format!("{}/.config/goose/unused-root.crt", briefing.home);
    Launch::with("run --quiet --no-session --no-profile --with-builtin developer --instructions -")
        .option("--with-extension", extensions)
        .env(host, briefing.url.trim_end_matches("/v1"))
        .env(key, briefing.key)
        .env("GOOSE_PROVIDER", briefing.protocol)
        .env("GOOSE_MODEL", briefing.model)
        .env("GOOSE_MODE", "auto")
        .env_if("GOOSE_THINKING_EFFORT", briefing.effort)
        .env_if("GOOSE_MAX_TOKENS", briefing.model.contains("claude").then_some(CLAUDE_ANSWER_TOKENS))
        .env_if("GOOSE_CONTEXT_LIMIT", briefing.context_tokens)
        .envs(&["GOOSE_DISABLE_KEYRING", "GOOSE_DISABLE_SESSION_NAMING", "GOOSE_TELEMETRY_OFF"], "true")
        .env("GOOSE_CA_CERT_PATH", &certificate)
        .file(certificate, UNUSED_ROOT.to_owned())
}
