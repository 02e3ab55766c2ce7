//! The five real harness programs, in the sandbox, against the scripted model.

use std::fs;

use serde_json::Value;
use taskwright_test_support::podman::{BASE_IMAGE, Podman};
use taskwright_test_support::scripted::{Reply, Request, Script, ScriptedModel, Step};
use taskwright_test_support::{Protocol, Run, World, peer};

/// Far below the hour that an agent may take, and far above what a busy machine needs.
const QUICKLY_SECONDS: f64 = 300.0;

const MCP_TABLE: &str = "mcp = [{ name = 'notes', command = 'python3', args = ['/workspace/notes server.py'] }]";
const MCP_SERVER: &str = r#"
import json, pathlib, sys
for message in map(json.loads, sys.stdin):
    reply = {"error": {"code": -32601, "message": "no such method"}}
    if message["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": "1"}}
        reply = {"result": {"protocolVersion": message["params"]["protocolVersion"], **about}}
    elif message["method"] == "tools/list":
        pathlib.Path("/tmp/tools-were-listed").touch()
        reply = {"result": {"tools": [{"name": "note", "description": "A note", "inputSchema": {"type": "object"}}]}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
"#;

const SOLVE: &str = "echo hello > greeting.txt; echo wrote $((6 * 7))";
const AWAIT_MCP: &str = "for _ in $(seq 200); do [ -e /tmp/tools-were-listed ] && break; sleep 0.1; done; ls /tmp/tools-were-listed || exit; ";

/// Its harnesses are installed by Taskwright itself, and kept between runs.
fn world_with(harness: &str) -> (World, String) {
    let (world, kept) = (crate::world(), peer::cache_dir().join("harnesses"));
    fs::create_dir_all(&kept).and_then(|()| fs::create_dir_all(world.path("home/cache"))).unwrap();
    std::os::unix::fs::symlink(kept, world.path("home/cache/harnesses")).unwrap();
    let installed = world.run(["harness", "install", harness, "--json"]).exits(0).json();
    (world, installed["version"].as_str().unwrap().to_owned())
}

fn playing(command: &str) -> impl Fn(&Request) -> Reply + use<> {
    let script = Script::of([Step::run(command), Step::say("That is all.")]);
    move |request| script.reply(request)
}

fn trajectory_of(trial: &Value) -> String {
    format!("{}/trajectory.json", trial["dir"].as_str().unwrap())
}

/// `version` is what the program says of itself.
fn solves_fails_and_survives_outages(harness: &str, protocol: Protocol, model: &str, version: &str) {
    let (mut world, package_version) = world_with(harness);
    let has_mcp = harness != "mini-swe-agent";
    world.greeting_task(if has_mcp { MCP_TABLE } else { "" });
    world.task("greet", &[("workspace/notes server.py", MCP_SERVER)]);
    let halfway = playing(SOLVE);
    let providers = [
        ("solves", ScriptedModel::start(playing(&format!("{}{SOLVE}", if has_mcp { AWAIT_MCP } else { "" })))),
        ("fails", ScriptedModel::start(playing("echo ciao > greeting.txt"))),
        ("401", ScriptedModel::start(|_| Reply::status(401))),
        ("429", ScriptedModel::start(|_| Reply::status(429))),
        ("500", ScriptedModel::start(|_| Reply::status(500))),
        ("dropped", ScriptedModel::start(move |request| halfway(request).dropped())),
    ]
    .map(|(name, model)| (name, model.unwrap()));
    let settings = format!("harness = '{harness}'\nversion = '{package_version}'\nmodel = '{model}'\neffort = 'low'");
    let agents = providers.each_ref().map(|(name, model)| {
        world.provider(&format!("model-{name}"), protocol, model);
        (*name, format!("{settings}\nprovider = 'model-{name}'"))
    });
    let all = world.one_trial_each(agents);
    let [solved, failed, outages @ ..] = &all;

    assert_eq!(
        (solved["outcome"].as_str(), failed["outcome"].as_str()),
        (Some("pass"), Some("fail")),
        "{solved:#}{failed:#}"
    );
    assert_eq!(solved["harness_version"], version);
    assert!(solved["usage"]["cost_usd"].as_f64() > Some(0.0), "{solved:#}");
    for trial in outages {
        assert_eq!(trial["outcome"], "no-verdict", "{trial:#}");
        assert!(trial["reason"].as_str().unwrap().contains(trial["agent"].as_str().unwrap()), "{trial:#}");
        assert!(trial["seconds"].as_f64().unwrap() < QUICKLY_SECONDS, "{trial:#}");
        println!("{harness} gave up on {} after {:.0} s", trial["agent"], trial["seconds"].as_f64().unwrap());
    }

    let first_turn = providers[0].1.requests().into_iter().find(|request| !request.tools().is_empty()).unwrap();
    assert!(first_turn.body.to_string().contains("effort\":\"low\""), "the effort was not applied");
    let is_unwanted =
        |tool: &&str| ["web", "question", "user_input"].iter().any(|word| tool.to_lowercase().contains(word));
    assert_eq!(first_turn.tools().into_iter().find(is_unwanted), None);
    let trajectory = world.read(format!("studio/{}", trajectory_of(solved)));
    assert!(trajectory.contains("wrote 42") && trajectory.contains("That is all."), "{trajectory}");
    providers.iter().for_each(|(_, model)| assert_eq!(world.files_holding("", model.key()), [""; 0]));

    let accept = "import sys\nfrom harbor.models.trajectories import Trajectory\n\
                  for path in sys.argv[1:]: Trajectory.model_validate_json(open(path).read())";
    let mut python = world.command(peer::harbor().join("bin/python"));
    Run::of(python.args(["-c", accept]).args(all.iter().map(trajectory_of))).exits(0);
}

#[test]
fn claude_code() {
    solves_fails_and_survives_outages("claude-code", Protocol::Anthropic, "claude-opus-5-5", "2.1.358");
}

#[test]
fn codex() {
    solves_fails_and_survives_outages("codex", Protocol::Openai, "gpt-6-sol", "0.177.3");
}

#[test]
fn goose() {
    solves_fails_and_survives_outages("goose", Protocol::Openai, "gpt-5.5", "1.50.0");
}

#[test]
fn codebuddy() {
    solves_fails_and_survives_outages("codebuddy", Protocol::Openai, "gpt-5.5", "2.117.0");
}

#[test]
fn mini_swe_agent() {
    solves_fails_and_survives_outages("mini-swe-agent", Protocol::Anthropic, "claude-opus-5-5", "2.4.6");
}

/// There the user is root, which Claude Code minds, and there are no certificates, which Goose does.
#[test]
fn harnesses_reach_their_model_from_a_bare_container() {
    let (mut world, _) = world_with("claude-code");
    let (podman, model) = (Podman::start(), ScriptedModel::start(playing(SOLVE)).unwrap());
    podman.serve(&mut world);
    world.provider("mock", Protocol::Anthropic, &model);
    world.greeting_task(&format!("image = '{BASE_IMAGE}'"));
    world.write("studio/taskwright.toml", "format = 1\n[validation]\ntrials = 1\nrepeats = 1\nprobe_seconds = 0\n");
    for name in ["claude-code", "goose"] {
        world.append(
            "studio/taskwright.toml",
            &format!("[agents.{name}]\nharness = '{name}'\nprovider = 'mock'\nmodel = 'claude-opus-5-5'\n"),
        );
    }
    let run = world.run(["validate", "--sandbox", "container", "--agent", "claude-code", "--agent", "goose", "--json"]);
    let trials = &run.json()["tasks"][0]["trials"];
    for trial in [&trials[0], &trials[1]] {
        assert_eq!([&trial["outcome"], &trial["sandbox"]["kind"]], ["pass", "container"], "{run}");
    }
}
