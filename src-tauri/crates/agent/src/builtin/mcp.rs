//! A task's MCP servers, for the built-in agent. Each runs in the sandbox between two named pipes.

use std::time::Duration;

use serde_json::{Value, json};
use taskwright_model::{Job, McpServer, Result};
use taskwright_sandbox::{Command, SCRATCH_DIR, Session, quote};

use crate::ending::last_words;
use crate::harness::command_line;

pub const TOOL: &str = "mcp";
pub const DESCRIPTION: &str =
    "Calls a tool of one of the MCP servers that are listed at the start of the conversation.";

const PROTOCOL_VERSION: &str = "2025-06-18";
const ANSWER_TIME: Duration = Duration::from_secs(180);
const LONGEST_MESSAGE: usize = 16 << 20;
/// What is read in place of a message once a server has exited.
const GONE: &str = "the server has exited";

pub fn parameters() -> Value {
    let properties = json!({"server": {"type": "string"}, "tool": {"type": "string"}, "arguments": {"type": "object"}});
    json!({"type": "object", "properties": properties, "required": ["server", "tool"]})
}

pub struct Servers<'a>(Vec<Server<'a>>);

struct Server<'a> {
    session: &'a Session,
    name: &'a str,
    dir: String,
    tools: Vec<Value>,
    last_id: u64,
    is_gone: bool,
}

/// An answer, or why there is none.
type Answered = Result<Result<Value, String>>;

impl<'a> Servers<'a> {
    /// The servers, or why one of them did not start.
    pub fn start(session: &'a Session, servers: &'a [McpServer], job: &Job) -> Result<Result<Self, String>> {
        let mut started = Vec::new();
        for (index, wanted) in servers.iter().enumerate() {
            let dir = format!("{SCRATCH_DIR}/mcp-{index}");
            let mut server = Server { session, name: &wanted.name, dir, tools: Vec::new(), last_id: 0, is_gone: false };
            if let Err(why) = server.start(wanted, job)? {
                let log = session.read(&format!("{}/log", server.dir))?.unwrap_or_default();
                let said = last_words(&String::from_utf8_lossy(&log));
                return Ok(Err(format!("the MCP server `{}` did not start ({why}){said}", wanted.name)));
            }
            started.push(server);
        }
        Ok(Ok(Self(started)))
    }

    pub fn listing(&self) -> Option<String> {
        let describe =
            |server: &Server| format!("MCP server `{}` has these tools:\n{}\n", server.name, json!(server.tools));
        (!self.0.is_empty()).then(|| self.0.iter().map(describe).collect())
    }

    /// What the model is told, and whether that is an error.
    pub fn call(&mut self, input: &Value, job: &Job) -> Result<(String, bool)> {
        let Some(server) = self.0.iter_mut().find(|server| input["server"] == server.name) else {
            return Ok(("There is no such MCP server.".to_owned(), true));
        };
        let arguments = input.get("arguments").cloned().unwrap_or_else(|| json!({}));
        Ok(match server.ask("tools/call", json!({"name": input["tool"], "arguments": arguments}), job)? {
            Ok(result) => (crate::atif::text_of(&result["content"]), result["isError"] == true),
            Err(why) => (why, true),
        })
    }
}

impl Server<'_> {
    fn start(&mut self, wanted: &McpServer, job: &Job) -> Answered {
        // Both pipes are held open for reading and writing, so that neither ends between our commands.
        let (dir, program) = (&self.dir, command_line(wanted));
        let serve = format!("{program}; echo; echo {GONE}; sleep infinity");
        let script = format!(
            "mkdir {dir} && mkfifo {dir}/in {dir}/out && set -m && {{ bash -c {} <>{dir}/in 1<>{dir}/out 2>{dir}/log & }}",
            quote(&serve)
        );
        self.session.run(Command::new(script), job)?;
        let client = json!({"name": "taskwright", "version": env!("CARGO_PKG_VERSION")});
        let greeting = json!({"protocolVersion": PROTOCOL_VERSION, "capabilities": {}, "clientInfo": client});
        if let Err(why) = self.ask("initialize", greeting, job)? {
            return Ok(Err(why));
        }
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}), job)?;
        let mut wanted_page = json!({});
        loop {
            let page = match self.ask("tools/list", wanted_page, job)? {
                Ok(page) => page,
                failure => return Ok(failure),
            };
            self.tools.extend(page["tools"].as_array().cloned().unwrap_or_default());
            let Some(cursor) = page["nextCursor"].as_str() else { return Ok(Ok(page)) };
            wanted_page = json!({"cursor": cursor});
        }
    }

    fn ask(&mut self, method: &str, params: Value, job: &Job) -> Answered {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}), job)?;
        while !self.is_gone {
            // Unlike other programs, `read` takes no more from a pipe than the one line.
            let script = format!(r#"IFS= read -r line <>{}/out && printf %s "$line""#, self.dir);
            let line = self.session.run(Command::new(script).keep(LONGEST_MESSAGE).timeout(ANSWER_TIME), job)?;
            if !line.succeeded() {
                return Ok(Err("the server did not answer".to_owned()));
            }
            self.is_gone = line.stdout == GONE.as_bytes();
            let message: Value = serde_json::from_slice(&line.stdout).unwrap_or_default();
            if message["id"] == self.last_id && message["method"].is_null() {
                return Ok(message.get("result").cloned().ok_or_else(|| message["error"].to_string()));
            }
        }
        Ok(Err(GONE.to_owned()))
    }

    fn send(&self, message: &Value, job: &Job) -> Result<()> {
        let command = Command::new(format!("cat 1<>{}/in", self.dir)).stdin(format!("{message}\n").into_bytes());
        self.session.run(command.timeout(ANSWER_TIME), job).map(drop)
    }
}
