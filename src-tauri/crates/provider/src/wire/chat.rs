//! OpenAI's Chat Completions API, which most other providers also serve.

use serde_json::{Value, json};

use super::*;
use crate::conversation::Turn;

pub struct Chat;

impl Dialect for Chat {
    fn request(&self, ask: &Ask) -> Value {
        let Conversation { system, tools, schema, turns } = ask.conversation;
        let system = (!system.is_empty()).then(|| json!({"role": "system", "content": system}));
        let tools = tools.iter().map(|tool| {
            let function = json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters});
            json!({"type": "function", "function": function})
        });
        let format = schema.as_ref().map(|(name, schema)| {
            json!({"type": "json_schema", "json_schema": {"name": name, "schema": schema, "strict": true}})
        });
        json!({
            "model": ask.model,
            "messages": system.into_iter().chain(turns.iter().map(message)).collect::<Vec<_>>(),
            "tools": unless_empty(tools),
            "reasoning_effort": ask.effort,
            "response_format": format,
        })
    }

    fn tool_outputs(&self, request: &Value) -> Vec<ToolOutput> {
        let output = |message: &Value| ToolOutput {
            id: string(&message["tool_call_id"]).to_owned(),
            text: text_of(&message["content"]),
            is_error: false,
        };
        items(&request["messages"]).filter(|message| message["role"] == "tool").map(output).collect()
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> bool {
        if event["usage"].is_object() {
            *field(whole, "usage") = event["usage"].clone();
        }
        let Some(update) = event["choices"].get(0) else { return false };
        let choice = slot(field(whole, "choices"), &json!(0));
        if update["finish_reason"].is_string() {
            *field(choice, "finish_reason") = update["finish_reason"].clone();
        }
        let message = field(choice, "message");
        for key in ["content", "refusal", "reasoning_content", "reasoning"] {
            append(field(message, key), &update["delta"][key]);
        }
        for part in items(&update["delta"]["tool_calls"]) {
            let call = slot(field(message, "tool_calls"), &part["index"]);
            if !string(&part["id"]).is_empty() {
                *field(call, "id") = part["id"].clone();
                *field(call, "type") = json!("function");
            }
            for key in ["name", "arguments"] {
                append(field(field(call, "function"), key), &part["function"][key]);
            }
        }
        // Usage may follow the reason for stopping, so only `[DONE]` ends this stream.
        false
    }

    fn has_stopped(&self, whole: &Value) -> bool {
        whole["choices"][0]["finish_reason"].is_string()
    }

    fn answer(&self, whole: &Value) -> Answer {
        let message = &whole["choices"][0]["message"];
        let first = |keys: [&str; 2]| keys.map(|key| text_of(&message[key])).into_iter().find(|text| !text.is_empty());
        let call = |call: &Value| ToolCall {
            id: string(&call["id"]).to_owned(),
            tool: string(&call["function"]["name"]).to_owned(),
            input: arguments(&call["function"]["arguments"]),
        };
        Answer {
            text: first(["content", "refusal"]).unwrap_or_default(),
            thinking: first(["reasoning_content", "reasoning"]).unwrap_or_default(),
            calls: items(&message["tool_calls"]).map(call).collect(),
            cut_off: whole["choices"][0]["finish_reason"] == "length",
            raw: message.clone(),
        }
    }

    fn tokens(&self, usage: &Value) -> Tokens {
        Tokens {
            input: count(&usage["prompt_tokens"]),
            cached: count(&usage["prompt_tokens_details"]["cached_tokens"]),
            cache_written: count(&usage["prompt_tokens_details"]["cache_write_tokens"]),
            output: count(&usage["completion_tokens"]),
        }
    }
}

fn message(turn: &Turn) -> Value {
    match turn {
        Turn::User(text) => json!({"role": "user", "content": text}),
        Turn::Tool(output) => json!({"role": "tool", "tool_call_id": output.id, "content": output.text}),
        Turn::Model(answer) => without_nulls(json!({
            "role": "assistant",
            "content": answer.text,
            "reasoning_content": answer.raw["reasoning_content"],
            "tool_calls": unless_empty(items(&answer.raw["tool_calls"]).cloned()),
        })),
    }
}
