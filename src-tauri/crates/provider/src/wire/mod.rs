//! The three model APIs as they are on the wire, read into one form.

mod chat;
mod messages;
mod reading;
mod responses;

pub use reading::{Reading, whole_body};
use serde::de::DeserializeOwned;
use serde_json::Value;
use taskwright_model::{Result, TranscriptEvent};

use crate::{Conversation, net};

pub const ANTHROPIC_VERSION: &str = "2023-06-01";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Messages,
    Responses,
    Chat,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub text: String,
    pub thinking: String,
    pub calls: Vec<ToolCall>,
    /// Whether the model was stopped at a token limit.
    pub cut_off: bool,
    /// As the provider sent it. Signed reasoning must go back untouched.
    pub(crate) raw: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub tool: String,
    /// A string where the model wrote something other than JSON.
    pub input: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolOutput {
    pub id: String,
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tokens {
    /// Includes `cached` and `cache_written`.
    pub input: u64,
    pub cached: u64,
    pub cache_written: u64,
    pub output: u64,
}

pub struct Ask<'a> {
    pub model: &'a str,
    pub effort: Option<&'a str>,
    pub conversation: &'a Conversation,
}

/// What differs between the APIs.
trait Dialect {
    fn request(&self, ask: &Ask) -> Value;
    fn tool_outputs(&self, request: &Value) -> Vec<ToolOutput>;
    /// Builds up the body that an unstreamed reply would have had. True at the stream's last event.
    fn absorb(&self, whole: &mut Value, event: &Value) -> bool;
    /// Whether the model had said why it stopped.
    fn has_stopped(&self, whole: &Value) -> bool;
    fn answer(&self, whole: &Value) -> Answer;
    fn tokens(&self, usage: &Value) -> Tokens;
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Messages, Self::Responses, Self::Chat];

    /// Below the API's version.
    pub fn path(self) -> &'static str {
        match self {
            Self::Messages => "/messages",
            Self::Responses => "/responses",
            Self::Chat => "/chat/completions",
        }
    }

    pub(crate) fn at(path: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|api| api.path() == path)
    }

    pub(crate) fn request(self, ask: &Ask) -> Value {
        without_nulls(self.dialect().request(ask))
    }

    /// The results of tool calls that a request carries, oldest first.
    pub(crate) fn tool_outputs(self, request: &Value) -> Vec<ToolOutput> {
        self.dialect().tool_outputs(request)
    }

    fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Messages => &messages::Messages,
            Self::Responses => &responses::Responses,
            Self::Chat => &chat::Chat,
        }
    }
}

impl ToolOutput {
    pub fn into_event(self) -> TranscriptEvent {
        TranscriptEvent::ToolResult { id: self.id, output: self.text, is_error: self.is_error }
    }
}

impl Answer {
    pub fn events(&self) -> Vec<TranscriptEvent> {
        let prose = |text: &String| Some(text.clone()).filter(|text| !text.trim().is_empty());
        let thinking = prose(&self.thinking).map(|text| TranscriptEvent::Thinking { text });
        let message = prose(&self.text).map(|text| TranscriptEvent::Message { text });
        let calls = self.calls.iter().cloned().map(|ToolCall { id, tool, input }| TranscriptEvent::ToolCall {
            id,
            tool,
            input,
        });
        thinking.into_iter().chain(message).chain(calls).collect()
    }

    /// The text as exactly one JSON value, with or without a code fence around it.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let text = self.text.trim();
        let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
        let fault = match serde_json::from_str(fenced.map_or(text, |inner| inner.trim_start_matches("json"))) {
            _ if self.cut_off => "was cut off at the token limit".to_owned(),
            _ if text.is_empty() => "was empty".to_owned(),
            Ok(value) => return Ok(value),
            Err(error) => format!("is not the JSON that was asked for: {error}"),
        };
        Err(net::provider_error(format!("the model's reply {fault}")).hint("Try again, or choose another model."))
    }
}

impl Tokens {
    /// From sizes in bytes, for a provider that reports nothing.
    pub fn guess(asked: usize, answered: usize) -> Self {
        Self { input: asked as u64 / 4, output: answered as u64 / 4, ..Self::default() }
    }
}

/// Every tool that a request offers, including those in namespaces and those added along the way.
pub fn tools(request: &Value) -> Vec<&Value> {
    let holders = std::iter::once(request).chain(items(&request["input"]));
    let mut tools: Vec<_> = holders.flat_map(|holder| items(&holder["tools"])).collect();
    let mut next = 0;
    while let Some(&tool) = tools.get(next) {
        tools.extend(items(&tool["tools"]));
        next += 1;
    }
    tools
}

pub fn names_effort(request: &Value) -> bool {
    let places = ["/reasoning_effort", "/reasoning/effort", "/output_config/effort", "/thinking/budget_tokens"];
    places.into_iter().filter_map(|place| request.pointer(place)).any(|effort| !effort.is_null())
}

pub fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or([].iter(), |items| items.iter())
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Bounded, so that no sum of counts can overflow.
fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default().min(u32::MAX.into())
}

/// Content that is a string or a list of parts. A part with no text is named by its type.
fn text_of(content: &Value) -> String {
    let part = |part: &Value| {
        let text = part["text"].as_str().or(part["refusal"].as_str());
        text.map_or_else(|| format!("[{}]", string(&part["type"])), str::to_owned)
    };
    content.as_str().map_or_else(|| paragraphs(items(content).map(part)), str::to_owned)
}

fn paragraphs(texts: impl Iterator<Item = String>) -> String {
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Arguments that came as JSON inside a string.
fn arguments(written: &Value) -> Value {
    match written.as_str() {
        Some("") => Value::Object(Default::default()),
        text => text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| written.clone()),
    }
}

/// The field `key`, made if need be. Unlike indexing, it cannot panic on a reply of the wrong shape.
fn field<'a>(object: &'a mut Value, key: &str) -> &'a mut Value {
    if !object.is_object() {
        *object = Value::Object(Default::default());
    }
    &mut object[key]
}

/// The item at `index`, or a new last one if there is none.
fn slot<'a>(list: &'a mut Value, index: &Value) -> &'a mut Value {
    let length = items(list).len();
    let index = index.as_u64().map_or(length, |index| length.min(index as usize));
    match list {
        Value::Array(items) if index == length => items.push(Value::Null),
        Value::Array(_) => {}
        _ => *list = Value::Array(vec![Value::Null]),
    }
    &mut list[index]
}

fn append(text: &mut Value, more: &Value) {
    match (text, more) {
        (Value::String(text), Value::String(more)) => text.push_str(more),
        (text, Value::String(_)) => *text = more.clone(),
        _ => {}
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// Providers refuse an empty list of tools.
fn unless_empty(list: impl Iterator<Item = Value>) -> Option<Vec<Value>> {
    Some(list.collect::<Vec<_>>()).filter(|list| !list.is_empty())
}
