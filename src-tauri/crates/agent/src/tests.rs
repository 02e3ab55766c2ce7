//! Our own two harnesses in the real local sandbox, against the scripted model.

use std::sync::Mutex;
use std::time::Duration;

use serde_json::json;
use taskwright_model::*;
use taskwright_provider::scripted::{Reply, Script, ScriptedModel, Step};
use taskwright_provider::{Budget, Prices};
use taskwright_sandbox::Sandbox;

use crate::{Agent, AgentRun, Assignment, Ending, Installer};

const PRIVATE_NAME: &str = "Fenmarsh";

/// Calls its model once through the gateway and, like some real harnesses, exits 0 whatever comes of it.
const CALLS_ITS_MODEL: &str = r#"
    body='{"model": "gpt-5", "stream": true}'
    exec 3<>"/dev/tcp/127.0.0.1/$(echo "$OPENAI_BASE_URL" | grep -oE '[0-9]{5}')"
    printf 'POST /v1/chat/completions HTTP/1.0\r\nauthorization: Bearer %s\r\ncontent-length: %s\r\n\r\n%s' \
        "$OPENAI_API_KEY" "${#body}" "$body" >&3
    cat <&3 >/dev/null"#;

struct OneName;

impl Gate for OneName {
    fn leaks(&self, files: &Tree) -> Result<Vec<Leak>> {
        let holding = files.iter().filter(|(_, entry)| entry.blob.read_text().unwrap().contains(PRIVATE_NAME));
        let leak = |path: &TreePath| Leak {
            file: path.to_text().into(),
            line: None,
            what: "a name".into(),
            text: PRIVATE_NAME.into(),
        };
        Ok(holding.map(|(path, _)| leak(path)).collect())
    }
}

struct Rehearsal {
    cache: tempfile::TempDir,
    environment: Environment,
    budget: Budget,
    timeout: Duration,
}

impl Rehearsal {
    fn new() -> Self {
        let (cache, timeout) = (tempfile::tempdir().unwrap(), Duration::from_secs(300));
        Self { cache, environment: Environment::default(), budget: Budget::unlimited(), timeout }
    }

    fn run(&self, settings: &AgentSettings, model: Option<&ScriptedModel>) -> AgentRun {
        let mut task =
            Task::new("greet", TaskFile { environment: self.environment.clone(), ..TaskFile::titled("Greet") });
        (task.prompt, task.workspace) = ("Say hello.".into(), Tree::of([("greeting.txt", "bye\n")]).unwrap());
        let bundle = Cleared::through(&OneName, Bundle::from(task)).unwrap();
        let job = Job::silent();
        let prepared = Sandbox::for_tests(self.cache.path()).unwrap().prepare(&bundle.agent, &job).unwrap().unwrap();
        let endpoint = model.map(|model| model.endpoint(Protocol::Openai).unwrap());
        let agent = Agent::new("one", settings, endpoint, Installer::new(self.cache.path(), Host::default())).unwrap();
        let heard = Mutex::new(Vec::new());
        let assignment = Assignment {
            bundle: &bundle,
            prepared: &prepared,
            hint: None,
            files: Vec::new(),
            services_may_fail: false,
            gate: &OneName,
            hosts: &[],
            budget: &self.budget,
            timeout: self.timeout,
            live: &|event| heard.lock().unwrap().push(event.clone()),
        };
        let run = agent.run(assignment, &job).unwrap();
        assert_eq!(*heard.lock().unwrap(), run.events);
        run
    }
}

fn command(script: &str) -> AgentSettings {
    AgentSettings { harness: HarnessKind::Command, command: Some(script.into()), ..AgentSettings::default() }
}

fn builtin() -> AgentSettings {
    AgentSettings { model: Some("gpt-5".into()), ..AgentSettings::default() }
}

fn playing<const N: usize>(steps: [Step; N]) -> ScriptedModel {
    ScriptedModel::playing(Script::of(steps)).unwrap()
}

#[track_caller]
fn reason(run: &AgentRun) -> &str {
    let Ending::NoVerdict { reason, .. } = &run.ending else { panic!("graded as {:?}: {}", run.ending, run.log) };
    reason
}

#[test]
fn a_command_is_graded_after_any_exit_but_those_of_never_starting() {
    let rehearsal = Rehearsal::new();
    let run = rehearsal.run(&command("echo hello > greeting.txt; cat $PROMPT_FILE; exit 3"), None);
    assert_eq!((&run.ending, run.reply.as_str()), (&Ending::Finished, "Say hello."));
    assert_eq!(run.session.read("greeting.txt").unwrap().unwrap(), b"hello\n");
    assert!(reason(&rehearsal.run(&command("no-such-agent"), None)).contains("no-such-agent: command not found"));
    assert!(reason(&rehearsal.run(&command("./greeting.txt"), None)).contains("126"));
}

#[test]
fn a_command_that_hides_an_outage_gets_no_verdict() {
    let rehearsal = Rehearsal::new();
    for (reply, said) in
        [(Reply::status(500), "500"), (Reply::status(401), "401"), (Reply::say("Hel").dropped(), "dropped")]
    {
        let model = ScriptedModel::start(move |_| reply.clone()).unwrap();
        assert!(reason(&rehearsal.run(&command(CALLS_ITS_MODEL), Some(&model))).contains(said));
    }
    let run = rehearsal
        .run(&command(&format!("{CALLS_ITS_MODEL}; echo $OPENAI_API_KEY")), Some(&playing([Step::say("Hello")])));
    assert_eq!(
        (run.ending, run.turns, run.usage.input_tokens, run.reply.as_str()),
        (Ending::Finished, 1, 100, "[key]\n")
    );
}

#[test]
fn a_command_that_keeps_retrying_is_halted() {
    let model = ScriptedModel::start(|_| Reply::status(429)).unwrap();
    let run = Rehearsal::new().run(&command(&format!("while :; do {CALLS_ITS_MODEL}; done")), Some(&model));
    assert!(reason(&run).contains("429") && run.seconds < 200.0);
}

#[test]
fn the_builtin_agent_works_through_its_shell_and_passes_on_no_private_name() {
    let model =
        playing([Step::run("echo hello > greeting.txt; echo by Fen''marsh; exit 4"), Step::say("Is this Fenmarsh?")]);
    let rehearsal = Rehearsal::new();
    let run = rehearsal.run(&builtin(), Some(&model));
    assert_eq!((&run.ending, run.turns, run.reply.as_str()), (&Ending::Finished, 2, "Is this [withheld]?"));
    assert_eq!(run.session.read("greeting.txt").unwrap().unwrap(), b"hello\n");
    assert_eq!(model.requests()[1].tool_outputs()[0].text, "by [withheld]\n[exited 4]");
}

#[test]
fn the_tasks_limits_are_graded_and_the_authors_are_not() {
    let endless = ScriptedModel::start(|request| request.shell("true").tokens(1_000_000, 0)).unwrap();
    let run = Rehearsal::new().run(&AgentSettings { max_turns: Some(2), ..builtin() }, Some(&endless));
    assert_eq!((run.ending, run.turns), (Ending::OutOfTurns, 2));
    let poor = Rehearsal { budget: Budget::new(1.0, Prices::builtin()), ..Rehearsal::new() };
    assert!(reason(&poor.run(&builtin(), Some(&endless))).contains("budget"));

    let hurried = Rehearsal { timeout: Duration::from_secs(1), ..Rehearsal::new() };
    assert_eq!(hurried.run(&command("sleep 600"), None).ending, Ending::TimedOut);
    let stalled = ScriptedModel::start(|_| Reply::silence()).unwrap();
    assert!(reason(&hurried.run(&builtin(), Some(&stalled))).contains("sent nothing"));
}

#[test]
fn the_builtin_agent_keeps_one_mcp_server_running_between_calls() {
    let counter = r#"while read -r line; do
        id=$(echo "$line" | grep -oE '"id":[0-9]+') || continue
        case $line in *tools/call*) calls=$((calls + 1)) ;; esac
        echo '{"method": "notifications/message"}'
        echo "{$id, \"result\": {\"tools\": [{\"name\": \"count\"}], \"content\": [{\"text\": \"call $calls\"}]}}"
    done"#;
    let with_server = |script: &str| {
        let mcp =
            vec![McpServer { name: "counter".into(), command: "bash".into(), args: vec!["-c".into(), script.into()] }];
        Rehearsal { environment: Environment { mcp, ..Environment::default() }, ..Rehearsal::new() }
    };
    let count = || Step::call("mcp", json!({"server": "counter", "tool": "count"}));
    let model = playing([count(), count(), Step::say("Two.")]);
    assert_eq!(with_server(counter).run(&builtin(), Some(&model)).ending, Ending::Finished);
    let last = model.requests().pop().unwrap();
    assert!(last.text().contains(r#"[{"name":"count"}]"#));
    assert_eq!(last.tool_outputs()[1].text, "call 2");
    assert!(reason(&with_server("echo broken >&2").run(&builtin(), Some(&model))).ends_with("broken"));
}
