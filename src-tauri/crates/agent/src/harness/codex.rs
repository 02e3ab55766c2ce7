use super::*;

pub const HARNESS: Harness = Harness {
    kind: HarnessKind::Codex,
    title: "Codex",
    program: "codex",
    pinned: "0.177.3",
    package: Package::Binary {
        spec: "@openai/codex@{version}-linux-{cpu}",
        program: "vendor/{arch}-unknown-linux-musl/bin/codex",
    },
    version_flag: "--version",
    protocols: &[Protocol::Openai],
    takes_context: true,
    takes_mcp: true,
    launch,
};

fn launch(briefing: &Briefing) -> Launch {
    let server = |server: &McpServer| {
        (server.name.clone(), json!({"command": server.command, "args": server.args, "required": true}))
    };
    let mut config = json!({
        "model": briefing.model,
        "model_reasoning_effort": briefing.effort,
        "model_context_window": briefing.context_tokens,
        "model_provider": "gateway",
        "web_search": "disabled",
        "tools": {"experimental_request_user_input": {"enabled": false}},
        // A login shell would reset PATH, and lose the task's toolchain.
        "allow_login_shell": false,
        "check_for_update_on_startup": false,
        "analytics": {"enabled": false},
        "feedback": {"enabled": false},
        "features": {"apps": false, "plugins": false, "image_generation": false},
        "model_providers": {
            "gateway": {"name": "gateway", "base_url": briefing.url, "env_key": "GATEWAY_KEY", "wire_api": "responses"},
        },
        "mcp_servers": briefing.mcp.iter().map(server).collect::<Map<_, _>>(),
    });
    if let Some(fields) = config.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    let config = toml::to_string(&config).expect("a table with no nulls is TOML");
    Launch::with("exec --dangerously-bypass-approvals-and-sandbox --skip-git-repo-check --ephemeral -")
        .env("GATEWAY_KEY", briefing.key)
        .file(format!("{}/.codex/config.toml", briefing.home), config)
}
