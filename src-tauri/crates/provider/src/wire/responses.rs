//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::*;
use crate::conversation::Turn;

pub struct Responses;

impl Dialect for Responses {
    fn request(&self, ask: &Ask) -> Value {
        let Conversation { system, tools, schema, turns } = ask.conversation;
        let tools = tools.iter().map(|tool| {
            json!({"type": "function", "name": tool.name, "description": tool.description,
                   "parameters": tool.parameters, "strict": false})
        });
        let text = schema.as_ref().map(
            |(name, schema)| json!({"format": {"type": "json_schema", "name": name, "schema": schema, "strict": true}}),
        );
        json!({
            "model": ask.model,
            "instructions": system,
            "input": turns.iter().flat_map(input).collect::<Vec<_>>(),
            "tools": unless_empty(tools),
            "reasoning": ask.effort.map(|effort| json!({"effort": effort})),
            "text": text,
            "store": false,
            "include": ["reasoning.encrypted_content"],
        })
    }

    fn tool_outputs(&self, request: &Value) -> Vec<ToolOutput> {
        let output = |item: &Value| ToolOutput {
            id: string(&item["call_id"]).to_owned(),
            text: text_of(&item["output"]),
            is_error: false,
        };
        items(&request["input"]).filter(|item| string(&item["type"]).ends_with("_output")).map(output).collect()
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> bool {
        match string(&event["type"]) {
            "response.output_item.done" => *slot(field(whole, "output"), &Value::Null) = event["item"].clone(),
            "response.completed" | "response.incomplete" => {
                // Some servers do not repeat the items at the end.
                let streamed = field(whole, "output").take();
                *whole = event["response"].clone();
                if !streamed.is_null() {
                    *field(whole, "output") = streamed;
                }
                return true;
            }
            _ => {}
        }
        false
    }

    fn has_stopped(&self, _whole: &Value) -> bool {
        false
    }

    fn answer(&self, whole: &Value) -> Answer {
        let output = &whole["output"];
        let prose = |kind: &str, key: &str| {
            paragraphs(items(output).filter(|item| item["type"] == kind).map(|item| text_of(&item[key])))
        };
        Answer {
            text: prose("message", "content"),
            thinking: paragraphs([prose("reasoning", "summary"), prose("reasoning", "content")].into_iter()),
            calls: items(output).filter(|item| string(&item["type"]).ends_with("_call")).map(call).collect(),
            cut_off: whole["status"] == "incomplete",
            raw: output.clone(),
        }
    }

    fn tokens(&self, usage: &Value) -> Tokens {
        Tokens {
            input: count(&usage["input_tokens"]),
            cached: count(&usage["input_tokens_details"]["cached_tokens"]),
            cache_written: count(&usage["input_tokens_details"]["cache_write_tokens"]),
            output: count(&usage["output_tokens"]),
        }
    }
}

fn input(turn: &Turn) -> Vec<Value> {
    match turn {
        Turn::User(text) => vec![json!({"role": "user", "content": text})],
        Turn::Model(answer) => items(&answer.raw).cloned().collect(),
        Turn::Tool(output) => {
            vec![json!({"type": "function_call_output", "call_id": output.id, "output": output.text})]
        }
    }
}

fn call(item: &Value) -> ToolCall {
    let given = ["input", "action", "operation"].into_iter().find_map(|key| item.get(key));
    ToolCall {
        id: string(&item["call_id"]).to_owned(),
        tool: item["name"].as_str().unwrap_or(string(&item["type"]).trim_end_matches("_call")).to_owned(),
        input: given.cloned().unwrap_or_else(|| arguments(&item["arguments"])),
    }
}
