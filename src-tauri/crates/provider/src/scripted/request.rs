//! What the scripted model was asked.

use serde_json::{Value, json};

use super::Reply;
use crate::{Api, ToolOutput, wire};

#[derive(Clone, Debug)]
pub struct Request {
    pub api: Api,
    pub model: String,
    pub streamed: bool,
    pub body: Value,
}

impl Request {
    /// Every string in it, one to a line.
    pub fn text(&self) -> String {
        fn collect(value: &Value, lines: &mut String) {
            match value {
                Value::String(text) => lines.extend([text.as_str(), "\n"]),
                Value::Array(items) => items.iter().for_each(|item| collect(item, lines)),
                Value::Object(fields) => fields.values().for_each(|field| collect(field, lines)),
                _ => {}
            }
        }
        let mut lines = String::new();
        collect(&self.body, &mut lines);
        lines
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        let tools = wire::tools(&self.body).into_iter();
        tools.filter_map(|tool| tool["name"].as_str().or(tool["function"]["name"].as_str())).collect()
    }

    /// Oldest first.
    pub fn tool_outputs(&self) -> Vec<ToolOutput> {
        self.api.tool_outputs(&self.body)
    }

    /// A call to whichever tool on offer runs shell commands.
    pub fn shell(&self, command: &str) -> Reply {
        let call = |tool: &str| match tool.rsplit("__").next()? {
            "bash" | "Bash" | "shell" | "shell_command" => Some(Reply::call(tool, json!({"command": command}))),
            "exec_command" => Some(Reply::call(tool, json!({"cmd": command, "yield_time_ms": 30_000}))),
            // Codex's newer models reach every tool through JavaScript.
            "exec" => {
                let arguments = json!({"cmd": command, "yield_time_ms": 30_000});
                Some(Reply::call(tool, json!(format!("text(await tools.exec_command({arguments}))"))))
            }
            _ => None,
        };
        self.tools().into_iter().find_map(call).unwrap_or_else(|| Reply::say("I was given no shell."))
    }
}
