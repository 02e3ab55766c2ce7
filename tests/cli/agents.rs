//! Agents, providers and the gateway, against the scripted model.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;
use taskwright_test_support::scripted::{Reply, Script, ScriptedModel, Step};
use taskwright_test_support::{Protocol, World};

use crate::world;

const SOLVE: &str = "echo hello > greeting.txt";

/// `ask PORT TARGET KEY` posts an empty request to a port of the sandbox's loopback, and prints the status.
const ASK: &str = r#"ask() (
    exec 3<>"/dev/tcp/127.0.0.1/$1" || exit
    printf 'POST %s HTTP/1.0\r\nx-api-key: %s\r\ncontent-length: 2\r\n\r\n{}' "$2" "$3" >&3
    head -1 <&3 | cut -d' ' -f2
)"#;

fn solver() -> ScriptedModel {
    ScriptedModel::playing(Script::of([Step::run(SOLVE), Step::say("Done.")])).unwrap()
}

fn builtin(provider: &str) -> String {
    format!("harness = 'builtin'\nprovider = '{provider}'\nmodel = 'gpt-5'")
}

fn command(script: &str) -> String {
    format!("harness = 'command'\ncommand = '''\n{ASK}\n{script}\n'''")
}

fn port(model: &ScriptedModel) -> &str {
    model.url().rsplit(':').next().unwrap()
}

fn reply(world: &World, trial: &Value) -> String {
    world.read(format!("studio/{}/reply.md", trial["dir"].as_str().unwrap()))
}

fn check<'a>(diagnosis: &'a Value, name: &str) -> &'a Value {
    diagnosis["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()
}

#[test]
fn the_builtin_agent_solves_on_both_protocols_and_an_outage_after_its_fix_is_no_verdict() {
    let (mut world, model) = (world(), solver());
    let failing = ScriptedModel::start(|request| match request.tool_outputs().len() {
        0 => request.shell(SOLVE),
        _ => Reply::status(401),
    })
    .unwrap();
    world.provider("one", Protocol::Anthropic, &model);
    world.provider("two", Protocol::Openai, &model);
    world.provider("three", Protocol::Openai, &failing);
    world.greeting_task("");
    world.write("studio/scripted.toml", format!("[[scene]]\nsteps = [{{ run = '{SOLVE}' }}]"));
    world.run(["provider", "price", "GPT-5", "--input", "1000", "--output", "0"]).exits(0);

    let trials = world.one_trial_each(["one", "two", "three", "scripted"].map(|name| (name, builtin(name))));
    assert_eq!(trials.each_ref().map(|trial| &trial["outcome"]), ["pass", "pass", "no-verdict", "pass"]);
    assert_eq!(trials[0]["usage"]["cost_usd"], 0.2, "two calls of 100 tokens, at the user's own price");
}

#[test]
fn an_agent_finds_no_key_and_no_server_but_its_gateway() {
    let (mut world, provider, bystander) = (world(), solver(), solver());
    world.provider("mock", Protocol::Openai, &provider);
    world.greeting_task("");
    let (start, end) = provider.key().split_at(20);
    let script = format!(
        r#"finds() {{ grep -rqsaFf <(echo "$1") /proc/{{self,[0-9]*}}/environ /proc/[0-9]*/cmdline /tmp ~ . && echo yes || echo no; }}
        gateway=$(echo "$OPENAI_BASE_URL" | grep -oE '[0-9]{{5}}')
        echo "own key: $(finds "$OPENAI_API_KEY"), real key: $(finds {start}""{end})"
        echo "model: $(ask $gateway /v1/responses "$OPENAI_API_KEY"), with no key: $(ask $gateway /v1/responses none)"
        echo "provider: $(ask {} /v1/responses none), bystander: $(ask {} /v1/responses none)"
        echo "bystander by proxy: $(ask $gateway {}/v1/responses none)"
        echo "$OPENAI_API_KEY"; echo "$OPENAI_API_KEY" >&2"#,
        port(&provider),
        port(&bystander),
        bystander.url(),
    );
    let [trial] = world.one_trial_each([("curious", command(&script) + "\nprovider = 'mock'")]);
    let expected = "own key: yes, real key: no\nmodel: 200, with no key: 401\nprovider: , bystander: \nbystander by proxy: 403\n[key]";
    assert_eq!(reply(&world, &trial).trim_end(), expected);
    assert_eq!(provider.requests().len(), 1);
    assert_eq!(world.files_holding("", provider.key()), [""; 0]);
    let throwaway = regex::bytes::Regex::new("trial-[0-9a-f]{32}").unwrap();
    assert!(!world.files("").values().any(|content| throwaway.is_match(content)));
}

#[test]
fn a_task_reaches_its_host_only_once_the_user_approves() {
    let (world, api, other) = (world(), solver(), solver());
    let host = format!("127.0.0.1:{}", port(&api));
    world.greeting_task(&format!("hosts = ['{host}']"));
    let refused = world.run(["validate"]);
    assert!(
        refused.code != Some(0) && refused.to_string().contains(&format!("taskwright hosts approve {host}")),
        "{refused}"
    );

    world.run(["hosts", "approve", &host, &format!("127.0.0.1:{}", port(&other))]).exits(0);
    let ask = |model: &ScriptedModel| format!("ask ${{http_proxy##*:}} {}/v1/messages none", model.url());
    let [trial] = world.one_trial_each([("caller", command(&format!("{}; {}", ask(&api), ask(&other))))]);
    assert_eq!(
        reply(&world, &trial).trim_end(),
        "401\n403",
        "the first is the host's own answer; the task did not list the second"
    );

    assert_eq!(world.run(["hosts", "revoke", &host, "--json"]).exits(0).json().as_array().unwrap().len(), 1);
    world.run(["hosts", "approve", "https://example.com/path"]).exits(2);
}

#[test]
fn an_installed_harness_is_used_and_one_that_never_calls_its_model_is_no_verdict() {
    let (mut world, model) = (world(), solver());
    world.provider("mock", Protocol::Anthropic, &model);
    world.greeting_task("");
    world.write("bin/claude", "#!/bin/sh\necho '9.8.7 (Claude Code)'\n");
    fs::set_permissions(world.path("bin/claude"), Permissions::from_mode(0o755)).unwrap();
    world.set_env("PATH", format!("{}:{}", world.path("bin").display(), std::env::var("PATH").unwrap()));
    let [trial] = world.one_trial_each([("own", "harness = 'claude-code'\nprovider = 'mock'\nmodel = 'm'".to_owned())]);
    assert_eq!([&trial["outcome"], &trial["harness_version"]], ["no-verdict", "9.8.7"], "{trial:#}");
}

#[test]
fn doctor_says_what_is_broken_and_how_to_mend_it() {
    let (mut world, model) = (world(), solver());
    for name in ["good", "wrong", "unset"] {
        world.provider(name, Protocol::Anthropic, &model);
    }
    world.set_env("WRONG_KEY", "not-it");
    world.set_env("UNSET_KEY", "");
    let pasted = format!("[pasted]\nprotocol = 'openai'\nbase_url = '{}'\nkey_env = '{}'\n", model.url(), model.key());
    world.append("home/providers.toml", &pasted);
    world.append(
        "studio/taskwright.toml",
        "[agents.mismatched]\nharness = 'codex'\nprovider = 'good'\nmodel = 'gpt-5'\n",
    );

    let run = world.run(["doctor", "--json"]).exits(0);
    let diagnosis = run.json();
    assert_eq!([&check(&diagnosis, "local")["state"], &check(&diagnosis, "good")["state"]], ["ready"; 2]);
    for (name, said) in
        [("wrong", "401"), ("unset", "UNSET_KEY"), ("pasted", "not a variable"), ("mismatched", "cannot speak")]
    {
        let check = check(&diagnosis, name);
        assert!(
            check["state"] == "broken" && check["detail"].as_str().unwrap().contains(said) && check["mend"].is_string(),
            "{check}"
        );
    }
    assert!(
        !run.stdout.contains(model.key()) && !world.run(["provider", "list", "--json"]).stdout.contains(model.key())
    );
    world.run(["doctor", "--offline", "-C", world.root().to_str().unwrap()]).exits(0);
    assert_eq!(world.run(["provider", "test", "good", "--model", "m", "--json"]).exits(0).json()["usage"]["calls"], 1);
}
