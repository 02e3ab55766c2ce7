//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::*;
use crate::conversation::Turn;

/// The API demands a limit. This one fits every current model and a reply that is not streamed.
const MAX_TOKENS: u32 = 20_000;

pub struct Messages;

impl Dialect for Messages {
    fn request(&self, ask: &Ask) -> Value {
        let Conversation { system, tools, schema, turns } = ask.conversation;
        let tools = tools
            .iter()
            .map(|tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters}));
        let format = schema.as_ref().map(|(_, schema)| json!({"type": "json_schema", "schema": schema}));
        let output = without_nulls(json!({"effort": ask.effort, "format": format}));
        // Effort alone leaves thinking off. The 4.5 models take an effort, but not this way of thinking.
        let thinks = ask.effort.is_some() && !ask.model.contains("-4-5");
        json!({
            "model": ask.model,
            "thinking": thinks.then(|| json!({"type": "adaptive"})),
            "max_tokens": MAX_TOKENS,
            "system": Some(system).filter(|system| !system.is_empty()),
            "messages": messages(turns),
            "tools": unless_empty(tools),
            "output_config": (output != json!({})).then_some(output),
        })
    }

    fn tool_outputs(&self, request: &Value) -> Vec<ToolOutput> {
        let blocks = items(&request["messages"]).flat_map(|message| items(&message["content"]));
        let output = |block: &Value| ToolOutput {
            id: string(&block["tool_use_id"]).to_owned(),
            text: text_of(&block["content"]),
            is_error: block["is_error"] == true,
        };
        blocks.filter(|block| block["type"] == "tool_result").map(output).collect()
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> bool {
        match string(&event["type"]) {
            "message_start" => *whole = event["message"].clone(),
            "content_block_start" => *slot(field(whole, "content"), &event["index"]) = event["content_block"].clone(),
            "content_block_delta" => {
                let block = slot(field(whole, "content"), &event["index"]);
                for key in ["text", "thinking", "signature", "partial_json"] {
                    if let Some(more) = event["delta"].get(key) {
                        append(field(block, key), more);
                    }
                }
            }
            "message_delta" => {
                *field(whole, "stop_reason") = event["delta"]["stop_reason"].clone();
                for (key, total) in event["usage"].as_object().into_iter().flatten().filter(|(_, n)| n.is_number()) {
                    *field(field(whole, "usage"), key) = total.clone();
                }
            }
            _ => {}
        }
        event["type"] == "message_stop"
    }

    fn has_stopped(&self, whole: &Value) -> bool {
        whole["stop_reason"].is_string()
    }

    fn answer(&self, whole: &Value) -> Answer {
        let mut raw = whole["content"].clone();
        for block in raw.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            if let Some(written) = block.remove("partial_json") {
                block.insert("input".into(), arguments(&written));
            }
        }
        let blocks = |kind: &'static str| items(&raw).filter(move |block| block["type"] == kind);
        let prose = |kind| paragraphs(blocks(kind).map(|block| string(&block[kind]).to_owned()));
        let call = |block: &Value| ToolCall {
            id: string(&block["id"]).to_owned(),
            tool: string(&block["name"]).to_owned(),
            input: block["input"].clone(),
        };
        Answer {
            text: prose("text"),
            thinking: prose("thinking"),
            calls: blocks("tool_use").map(call).collect(),
            cut_off: matches!(string(&whole["stop_reason"]), "max_tokens" | "model_context_window_exceeded"),
            raw,
        }
    }

    fn tokens(&self, usage: &Value) -> Tokens {
        let cached = count(&usage["cache_read_input_tokens"]);
        let cache_written = count(&usage["cache_creation_input_tokens"]);
        let input = count(&usage["input_tokens"]) + cached + cache_written;
        Tokens { input, cached, cache_written, output: count(&usage["output_tokens"]) }
    }
}

/// Neighbouring turns of one role become one message, and the last block marks all before it for the cache.
fn messages(turns: &[Turn]) -> Vec<Value> {
    let mut messages: Vec<(&str, Vec<Value>)> = Vec::new();
    for turn in turns {
        let (role, mut blocks) = match turn {
            Turn::User(text) => ("user", vec![json!({"type": "text", "text": text})]),
            Turn::Model(answer) => ("assistant", items(&answer.raw).cloned().collect()),
            Turn::Tool(ToolOutput { id, text, is_error }) => {
                ("user", vec![json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error})])
            }
        };
        blocks.retain(|block| block["text"] != "");
        match messages.last_mut() {
            Some((last, content)) if *last == role => content.extend(blocks),
            _ if blocks.is_empty() => {}
            _ => messages.push((role, blocks)),
        }
    }
    if let Some(block) = messages.last_mut().and_then(|(_, content)| content.last_mut()) {
        *field(block, "cache_control") = json!({"type": "ephemeral"});
    }
    messages.into_iter().map(|(role, content)| json!({"role": role, "content": content})).collect()
}
