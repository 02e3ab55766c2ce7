use super::*;

pub const HARNESS: Harness = Harness {
    kind: HarnessKind::MiniSweAgent,
    title: "mini-swe-agent",
    program: "mini",
    pinned: "2.4.6",
    package: Package::Python { spec: "mini-swe-agent=={version}", module: "minisweagent.run.mini", function: "app" },
    version_flag: "--help",
    protocols: &[Protocol::Anthropic, Protocol::Openai],
    takes_context: false,
    takes_mcp: false,
    launch,
};

fn launch(briefing: &Briefing) -> Launch {
    let mut call = json!({"api_base": briefing.url, "api_key": briefing.key});
    if let Some(effort) = briefing.effort {
        call["reasoning_effort"] = json!(effort);
    }
    // The gateway keeps the budget, so mini's own limit of $3 is lifted.
    let config = json!({
        "run": {"task": briefing.prompt},
        "agent": {"cost_limit": 0},
        "model": {"model_kwargs": call, "cost_tracking": "ignore_errors"},
    });
    let path = format!("{}/taskwright.yaml", briefing.home);
    Launch::with("--yolo --exit-immediately")
        .option("--config", ["mini.yaml", &path])
        .option("--model", [format!("{}/{}", briefing.protocol, briefing.model)])
        .envs(&["MSWEA_CONFIGURED", "LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"], "True")
        .file(path, as_yaml(&config.to_string()))
}

/// JSON is YAML once it is ASCII, which also spares it from the sandbox's locale.
fn as_yaml(json: &str) -> String {
    let escaped = |letter: char| match letter {
        ' '..='~' => letter.to_string(),
        _ => format!("\\U{:08x}", u32::from(letter)),
    };
    json.chars().map(escaped).collect()
}
