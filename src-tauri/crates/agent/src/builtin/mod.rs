//! The `builtin` harness: a model with a shell. The loop runs on the host, and only its commands enter the sandbox.

mod mcp;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::json;
use taskwright_model::{Error, ErrorCode, Gate, Job, Result};
use taskwright_provider::{Client, Conversation, ToolCall, ToolOutput, withholding};
use taskwright_sandbox::Command;

use crate::Ending;
use crate::agent::{Played, Stage};

const INSTRUCTIONS: &str = "You are a software engineer working in the repository in the current folder. Use the bash tool to \
    read, change and test it. Each command starts a new shell in that folder. Nobody can answer questions while you \
    work. When you are done, reply to the user without calling a tool.";

const DEFAULT_TURNS: u32 = 500;
const COMMAND_TIME: Duration = Duration::from_secs(600);
/// Of one command's output. The middle of a longer one is cut.
const SHOWN_BYTES: usize = 30_000;

struct Loop<'a> {
    stage: &'a Stage<'a>,
    client: Client,
    /// Cancelled at the deadline too.
    job: Job,
    turns: u32,
    asking_since: Option<Instant>,
}

pub fn play(stage: &Stage) -> Result<Played> {
    let endpoint = stage.endpoint.cloned().ok_or_else(|| Error::internal("the built-in agent has no provider"))?;
    let client =
        Client::new(endpoint, stage.model(), stage.settings.effort.as_deref(), stage.assignment.budget.clone());
    let mut agent = Loop { stage, client, job: stage.job.child(), turns: 0, asking_since: None };

    let (started, timeout) = (Instant::now(), stage.assignment.timeout);
    let (_running, ended) = mpsc::channel::<()>();
    let deadline = agent.job.clone();
    std::thread::spawn(move || {
        (ended.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout)).then(|| deadline.cancel())
    });

    let ending = match agent.converse() {
        Err(error) if error.code == ErrorCode::Budget => Ending::out_of_budget(),
        Err(error) if error.code == ErrorCode::Cancelled => {
            stage.job.go_on()?;
            let silence = agent.asking_since.map(|since| since.elapsed()).unwrap_or_default();
            Ending::timed_out(if agent.turns == 0 { timeout } else { silence }, timeout)
        }
        ending => ending?,
    };
    let version = Some(env!("CARGO_PKG_VERSION").to_owned());
    Ok(Played {
        ending,
        turns: agent.turns,
        usage: agent.client.usage(),
        time: started.elapsed(),
        version,
        ..Played::default()
    })
}

impl Loop<'_> {
    fn converse(&mut self) -> Result<Ending> {
        let (stage, gate): (_, &dyn Gate) = (self.stage, self.stage.assignment.gate);
        let command = json!({"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]});
        let mut conversation = Conversation::new(INSTRUCTIONS).with_tool("bash", "Runs a shell command.", command);
        let mut servers = match mcp::Servers::start(stage.session, stage.mcp_servers(), &self.job)? {
            Ok(servers) => servers,
            Err(reason) => return Ok(Ending::no_verdict(reason, true)),
        };
        if let Some(listing) = servers.listing() {
            conversation = conversation.with_tool(mcp::TOOL, mcp::DESCRIPTION, mcp::parameters());
            conversation.say(&withholding(gate, listing)?);
        }
        conversation.say(&withholding(gate, stage.prompt.to_owned())?);

        while self.turns < stage.settings.max_turns.unwrap_or(DEFAULT_TURNS) {
            self.asking_since = Some(Instant::now());
            let answer = match self.client.try_ask(&mut conversation, &self.job)? {
                Ok(answer) => answer,
                Err(fault) => return Ok(Ending::of_fault(&fault)),
            };
            (self.turns, self.asking_since) = (self.turns + 1, None);
            stage.recorder.record(answer.events())?;
            match (answer.calls.is_empty(), answer.cut_off) {
                (true, false) => return Ok(Ending::Finished),
                (true, true) => conversation.remind("Your answer was cut off at the token limit. Go on."),
                (false, _) => {}
            }
            for call in &answer.calls {
                let (text, is_error) = self.use_tool(call, &mut servers)?;
                let text = withholding(gate, text)?;
                conversation.tool_result(call, &text, is_error);
                stage
                    .recorder
                    .record([ToolOutput { id: call.id.clone(), text: text.to_string(), is_error }.into_event()])?;
            }
        }
        Ok(Ending::OutOfTurns)
    }

    /// What the model is told, and whether that is an error.
    fn use_tool(&self, call: &ToolCall, servers: &mut mcp::Servers) -> Result<(String, bool)> {
        match (call.tool.as_str(), call.input["command"].as_str()) {
            (mcp::TOOL, _) => servers.call(&call.input, &self.job),
            ("bash", Some(script)) if !script.contains('\0') => {
                let command = Command::new(script).merged().keep(SHOWN_BYTES).timeout(COMMAND_TIME);
                let output = self.stage.session.run(command, &self.job)?;
                Ok((
                    format!("{}\n[{}]", output.text().trim_end(), output.exit).trim_start_matches('\n').to_owned(),
                    !output.succeeded(),
                ))
            }
            _ => Ok(("Call `bash` with one string of text, `command`.".to_owned(), true)),
        }
    }
}
