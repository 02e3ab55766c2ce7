//! Harbor's `task.toml`, to and from a task's own settings.

use serde_json::{Value, json};
use taskwright_model::{Bundle, Digest, Environment, McpServer, TaskFile, TestMode, tags};
use taskwright_sandbox::SERVICES_PROGRAM;

use crate::grader::{self, COLLECTED, Grader, RewardKit};
use crate::{ExportNetwork, Shipment, json};

/// The key in `[imported]` under which Harbor's settings wait to be written back.
pub const IMPORTED: &str = "harbor";

const BUILD_SECONDS: u32 = 1800;

/// A name that Harbor accepts, and that no other `id` has.
pub fn name(id: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    if id.chars().all(is_plain) && id.starts_with(|first: char| first.is_ascii_alphanumeric()) && !id.contains("..") {
        return format!("taskwright/{id}");
    }
    let words: Vec<_> = id.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
    format!("taskwright/{}", [words, vec![&Digest::of(id).short()]].concat().join("-"))
}

/// An imported task keeps the name that it came with.
pub fn name_of(bundle: &Bundle) -> String {
    let imported = bundle.imported.get(IMPORTED).and_then(|config| json::text(&config["task"]["name"]));
    imported.unwrap_or_else(|| name(&bundle.id))
}

/// Our defaults, under what was imported, under what the author wrote.
pub fn write(shipment: Shipment, grader: &Grader) -> Value {
    let bundle: &Bundle = shipment.bundle;
    let own = &bundle.agent.environment;
    let mut config = json!({
        "schema_version": "1.4",
        "task": {"name": name(&bundle.id), "description": bundle.title},
        "metadata": {},
        "agent": {"timeout_sec": shipment.settings.validation.agent_timeout_seconds},
        "verifier": {"timeout_sec": grader.most_seconds},
        "environment": {"build_timeout_sec": BUILD_SECONDS},
    });
    let imported = bundle.imported.get(IMPORTED).filter(|imported| imported.is_object());
    let brings_verifier = grader::brings_own(bundle.grader.tests.as_ref());
    // Such a verifier may look at more than the workspace, and only the workspace reaches a separate one.
    let stays_shared =
        brings_verifier && (imported.is_some() || !bundle.agent.image.is_empty() || !own.services.is_empty());
    if !stays_shared {
        json::merge(&mut config, separate_verifier(shipment, grader));
    }
    let keeps_its_own_network = brings_verifier && imported.is_some() && own.hosts.is_empty();
    json::merge(&mut config, imported.cloned().unwrap_or_default());
    if shipment.network == ExportNetwork::Policy && !keeps_its_own_network {
        json::merge(&mut config, json!({"agent": policy(&own.hosts)}));
    }
    // Variables are in the Dockerfile, which Harbor passes over when it has a prebuilt image.
    let variables = (config["environment"]["docker_image"].is_string() && !own.env.is_empty()).then_some(&own.env);
    json::merge(&mut config, json!({"metadata": bundle.tags, "environment": environment(own)}));
    json::merge(&mut config, json!({"environment": {"env": variables}}));
    json::without_nulls(config)
}

fn separate_verifier(shipment: Shipment, grader: &Grader) -> Value {
    let environment = &shipment.bundle.agent.environment;
    let mut own =
        json!({"build_timeout_sec": BUILD_SECONDS, "cpus": environment.cpus, "memory_mb": environment.memory_mb});
    if shipment.network == ExportNetwork::Policy {
        let judge_host = grader.judge.iter().map(|judge| judge.host.to_owned());
        json::merge(&mut own, policy(&environment.hosts.iter().cloned().chain(judge_host).collect::<Vec<_>>()));
    }
    let passed_on =
        |judge: &RewardKit| judge.variables.map(|name| (name, format!("${{{name}:-}}"))).into_iter().collect::<Value>();
    let collect = format!(
        "mkdir -p /logs/artifacts && cd /logs/artifacts && rm -rf trajectory.json reply.md && touch {COLLECTED}; \
         cp /logs/agent/trajectory.json /logs/agent/reply.md /logs/artifacts/ 2>/dev/null; true"
    );
    json!({
        "artifacts": [grader::workdir(shipment.bundle)],
        "verifier": {
            "environment_mode": "separate",
            "environment": own,
            "env": grader.judge.as_ref().map(passed_on),
            "collect": [{"command": collect}],
        },
    })
}

fn policy(hosts: &[String]) -> Value {
    // Harbor's lists take no ports.
    let without_port = |host: &String| match host.split_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name.to_owned(),
        _ => host.clone(),
    };
    match hosts {
        [] => json!({"network_mode": "no-network"}),
        _ => json!({"network_mode": "allowlist", "allowed_hosts": hosts.iter().map(without_port).collect::<Vec<_>>()}),
    }
}

fn environment(environment: &Environment) -> Value {
    let stdio = |server: &McpServer| json!({"name": server.name, "transport": "stdio", "command": server.command, "args": server.args});
    let servers: Vec<_> = environment.mcp.iter().map(stdio).collect();
    // Harbor runs this before the agent starts, and it returns once every service is ready.
    let healthcheck = json!({
        "command": SERVICES_PROGRAM,
        "timeout_sec": grader::service_seconds(environment),
        "retries": 1,
    });
    json!({
        "cpus": environment.cpus,
        "memory_mb": environment.memory_mb,
        "mcp_servers": (!servers.is_empty()).then_some(servers),
        "healthcheck": (!environment.services.is_empty()).then_some(healthcheck),
    })
}

/// Moves what has a place in `file` there, and the rest into its `[imported]` table. Returns the names of the rest.
pub fn absorb(mut config: Value, file: &mut TaskFile) -> Vec<String> {
    for (tag, values) in tags::vocabulary(&Default::default()) {
        let known =
            |value: &Value| values.iter().find(|known| value.as_str().is_some_and(|v| known.eq_ignore_ascii_case(v)));
        if let Some(value) = json::take(&mut config, &format!("/metadata/{tag}"), |value| known(value).cloned()) {
            file.tags.insert(tag, value);
        }
    }
    absorb_environment(&mut config, &mut file.environment);
    if let Some(tests) = file.tests.as_mut().filter(|tests| tests.mode == TestMode::Verifier) {
        tests.timeout_seconds = json::take(&mut config, "/verifier/timeout_sec", whole).or(tests.timeout_seconds);
    }
    json::tidy(&mut config);
    let unmapped = json::leaves(&config);
    if !unmapped.is_empty() {
        json::merge(file.imported.entry(IMPORTED.to_owned()).or_default(), config);
    }
    unmapped
}

fn absorb_environment(config: &mut Value, environment: &mut Environment) {
    environment.cpus = json::take(config, "/environment/cpus", whole).or(environment.cpus);
    environment.memory_mb = json::take(config, "/environment/memory_mb", whole)
        .or_else(|| json::take(config, "/environment/memory", |size| megabytes(size.as_str()?)))
        .or(environment.memory_mb);

    let list = |hosts: &Value| serde_json::from_value::<Vec<String>>(hosts.clone()).ok().filter(|all| !all.is_empty());
    if let Some(hosts) = json::take(config, "/agent/allowed_hosts", list) {
        json::take(config, "/agent/network_mode", json::text);
        environment.hosts = hosts;
    } else if let Some(hosts) = list(&config["environment"]["allowed_hosts"]) {
        environment.hosts = hosts;
    }

    let servers = |list: &Value| list.as_array()?.iter().map(stdio_server).collect::<Option<Vec<_>>>();
    if let Some(servers) = json::take(config, "/environment/mcp_servers", servers) {
        environment.mcp = servers;
    }

    // A template names a variable of the user's machine, which a task here never sees.
    let literal = |value: &Value| json::text(value).filter(|text| !text.contains("${"));
    for name in json::leaves(&config["environment"]["env"]) {
        if let Some(value) = json::take(config, &format!("/environment/env/{name}"), literal) {
            environment.env.insert(name, value);
        }
    }
}

fn whole(value: &Value) -> Option<u32> {
    value.as_f64().filter(|number| number.fract() == 0.0 && *number >= 1.0).map(|number| number as u32)
}

fn stdio_server(server: &Value) -> Option<McpServer> {
    let mut server = server.clone();
    json::take(&mut server, "/transport", |transport| (transport == "stdio").then_some(()))?;
    serde_json::from_value(server).ok()
}

/// Older schemas give sizes as "2G" or "512M".
fn megabytes(size: &str) -> Option<u32> {
    let size = size.trim().to_uppercase();
    let sized = |(unit, scale): (char, f64)| Some((size.strip_suffix(unit)?.parse::<f64>().ok()? * scale) as u32);
    [('G', 1024.0), ('M', 1.0)].into_iter().find_map(sized)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_id_gets_a_name_of_its_own_that_harbor_accepts() {
        assert_eq!(name("ack-order"), "taskwright/ack-order");
        assert!(name("退款").is_ascii() && name("退款") != name("重试") && !name("a..b").contains(".."));
    }

    #[test]
    fn what_has_no_place_is_kept() {
        let config = json!({
            "version": "1.0",
            "metadata": {"difficulty": "Hard", "category": "Onboarding"},
            "environment": {"memory": "2G", "cpus": 0.5, "env": {"MODE": "test", "KEY": "${KEY}"}},
        });
        let mut file = TaskFile::titled("t");
        let unmapped = absorb(config, &mut file);
        assert_eq!(unmapped, ["environment.cpus", "environment.env.KEY", "metadata.category", "version"]);
        assert_eq!((file.tags["difficulty"].as_str(), file.environment.memory_mb), ("hard", Some(2048)));
        assert_eq!(file.environment.env.keys().collect::<Vec<_>>(), ["MODE"]);
    }
}
