//! What is said to a model. It takes our own fixed words and cleared text, and nothing else.

use serde_json::Value;
use taskwright_model::Cleared;

use crate::{Answer, ToolCall, ToolOutput};

#[derive(Clone)]
pub struct Conversation {
    pub(crate) system: &'static str,
    pub(crate) tools: Vec<Tool>,
    pub(crate) schema: Option<(&'static str, Value)>,
    pub(crate) turns: Vec<Turn>,
}

#[derive(Clone)]
pub(crate) struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: Value,
}

#[derive(Clone)]
pub(crate) enum Turn {
    User(String),
    Model(Answer),
    Tool(ToolOutput),
}

impl Conversation {
    pub fn new(system: &'static str) -> Self {
        Self { system, tools: Vec::new(), schema: None, turns: Vec::new() }
    }

    pub fn with_tool(mut self, name: &'static str, description: &'static str, parameters: Value) -> Self {
        self.tools.push(Tool { name, description, parameters });
        self
    }

    /// Holds the model's text to a JSON Schema, which must require every property and allow no others.
    pub fn with_schema(self, name: &'static str, schema: Value) -> Self {
        Self { schema: Some((name, schema)), ..self }
    }

    pub fn say(&mut self, text: &Cleared<String>) {
        self.turns.push(Turn::User(text.to_string()));
    }

    /// A user's turn in our own words.
    pub fn remind(&mut self, text: &'static str) {
        self.turns.push(Turn::User(text.to_owned()));
    }

    pub fn tool_result(&mut self, call: &ToolCall, output: &Cleared<String>, is_error: bool) {
        self.turns.push(Turn::Tool(ToolOutput { id: call.id.clone(), text: output.to_string(), is_error }));
    }
}
