//! A reply in each API's own words. A stream is the whole reply, taken apart.

use serde_json::{Value, json};

use super::{Reply, Request};
use crate::wire::{items, string};
use crate::{Api, ToolCall};

const USUAL_TOKENS: (u64, u64) = (100, 20);

pub fn whole(reply: &Reply, request: &Request) -> Value {
    let id = hex::encode(rand::random::<[u8; 12]>());
    let (input, output) = reply.tokens.unwrap_or(USUAL_TOKENS);
    let stop = |cut, called, ended| match () {
        _ if reply.cut_off => cut,
        _ if reply.calls.is_empty() => ended,
        _ => called,
    };
    match request.api {
        Api::Messages => json!({
            "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": request.model,
            "content": blocks(reply),
            "stop_reason": stop("max_tokens", "tool_use", "end_turn"), "stop_sequence": null,
            "usage": {"input_tokens": input, "output_tokens": output},
        }),
        Api::Responses => json!({
            "id": format!("resp_{id}"), "object": "response", "created_at": 0, "model": request.model,
            "status": stop("incomplete", "completed", "completed"),
            "output": output_items(reply, &id),
            "usage": {"input_tokens": input, "output_tokens": output, "total_tokens": input + output},
        }),
        Api::Chat => json!({
            "id": format!("chatcmpl-{id}"), "object": "chat.completion", "created": 0, "model": request.model,
            "choices": [{"index": 0, "message": chat_message(reply), "finish_reason": stop("length", "tool_calls", "stop")}],
            "usage": {"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output},
        }),
    }
}

/// Server-sent events, one to a string.
pub fn stream(reply: &Reply, request: &Request) -> Vec<String> {
    let whole = whole(reply, request);
    let named = |event: &Value| format!("event: {}\ndata: {event}\n\n", string(&event["type"]));
    match request.api {
        Api::Messages => message_events(&whole).iter().map(named).collect(),
        Api::Responses => {
            let numbered = |(number, event)| named(&changed(&event, json!({"sequence_number": number})));
            response_events(&whole).into_iter().enumerate().map(numbered).collect()
        }
        Api::Chat => {
            let chunks = chat_chunks(&whole).into_iter().map(|chunk| chunk.to_string());
            chunks.chain(["[DONE]".to_owned()]).map(|data| format!("data: {data}\n\n")).collect()
        }
    }
}

fn blocks(reply: &Reply) -> Vec<Value> {
    let thinking =
        said(&reply.thinking).map(|text| json!({"type": "thinking", "thinking": text, "signature": "scripted"}));
    let text = said(&reply.text).map(|text| json!({"type": "text", "text": text}));
    let call = |call: &ToolCall| json!({"type": "tool_use", "id": call.id, "name": call.tool, "input": call.input});
    thinking.into_iter().chain(text).chain(reply.calls.iter().map(call)).collect()
}

fn message_events(whole: &Value) -> Vec<Value> {
    let mut events =
        vec![json!({"type": "message_start", "message": changed(whole, json!({"content": [], "stop_reason": null}))})];
    for (index, block) in items(&whole["content"]).enumerate() {
        let (blank, delta) = match string(&block["type"]) {
            "text" => (json!({"text": ""}), json!({"type": "text_delta", "text": block["text"]})),
            "thinking" => (json!({"thinking": ""}), json!({"type": "thinking_delta", "thinking": block["thinking"]})),
            _ => (json!({"input": {}}), json!({"type": "input_json_delta", "partial_json": written(&block["input"])})),
        };
        events.extend([
            json!({"type": "content_block_start", "index": index, "content_block": changed(block, blank)}),
            json!({"type": "content_block_delta", "index": index, "delta": delta}),
            json!({"type": "content_block_stop", "index": index}),
        ]);
    }
    let delta = json!({"stop_reason": whole["stop_reason"], "stop_sequence": null});
    events.extend([
        json!({"type": "message_delta", "delta": delta, "usage": whole["usage"]}),
        json!({"type": "message_stop"}),
    ]);
    events
}

fn output_items(reply: &Reply, id: &str) -> Vec<Value> {
    let thinking = said(&reply.thinking)
        .map(|text| json!({"type": "reasoning", "id": format!("rs_{id}"), "summary": [{"type": "summary_text", "text": text}]}));
    let text = said(&reply.text).map(|text| {
        json!({"type": "message", "id": format!("msg_{id}"), "role": "assistant", "status": "completed",
               "content": [{"type": "output_text", "text": text, "annotations": []}]})
    });
    let call = |call: &ToolCall| {
        let (kind, key) =
            if call.input.is_string() { ("custom_tool_call", "input") } else { ("function_call", "arguments") };
        json!({"type": kind, "id": format!("fc_{}", call.id), "call_id": call.id, "name": call.tool,
               key: written(&call.input), "status": "completed"})
    };
    thinking.into_iter().chain(text).chain(reply.calls.iter().map(call)).collect()
}

fn response_events(whole: &Value) -> Vec<Value> {
    let begun = changed(whole, json!({"status": "in_progress", "output": [], "usage": null}));
    let mut events = vec![json!({"type": "response.created", "response": begun})];
    for (index, item) in items(&whole["output"]).enumerate() {
        let text = item["content"][0]["text"].as_str();
        let blank = changed(item, if text.is_some() { json!({"content": []}) } else { json!({}) });
        events.push(json!({"type": "response.output_item.added", "output_index": index, "item": blank}));
        events.extend(text.map(|text| {
            json!({"type": "response.output_text.delta", "item_id": item["id"], "output_index": index,
                   "content_index": 0, "delta": text})
        }));
        events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
    }
    events.push(json!({"type": format!("response.{}", string(&whole["status"])), "response": whole}));
    events
}

fn chat_message(reply: &Reply) -> Value {
    let mut message = json!({"role": "assistant", "content": reply.text});
    if let Some(text) = said(&reply.thinking) {
        message["reasoning_content"] = json!(text);
    }
    if !reply.calls.is_empty() {
        let call = |(index, call): (usize, &ToolCall)| {
            json!({"index": index, "id": call.id, "type": "function",
                   "function": {"name": call.tool, "arguments": written(&call.input)}})
        };
        message["tool_calls"] = reply.calls.iter().enumerate().map(call).collect();
    }
    message
}

fn chat_chunks(whole: &Value) -> Vec<Value> {
    let choice = &whole["choices"][0];
    let chunk = |choices: Value, usage: &Value| {
        changed(whole, json!({"object": "chat.completion.chunk", "choices": choices, "usage": usage}))
    };
    let update =
        |delta: Value, stop: &Value| chunk(json!([{"index": 0, "delta": delta, "finish_reason": stop}]), &Value::Null);
    let parts = ["role", "reasoning_content", "content", "tool_calls"].into_iter();
    let parts = parts.filter_map(|key| Some(update(json!({key: choice["message"].get(key)?}), &Value::Null)));
    parts.chain([update(json!({}), &choice["finish_reason"]), chunk(json!([]), &whole["usage"])]).collect()
}

fn said(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

fn written(input: &Value) -> String {
    input.as_str().map_or_else(|| input.to_string(), str::to_owned)
}

fn changed(object: &Value, changes: Value) -> Value {
    let fields = |object: &Value| object.as_object().cloned().unwrap_or_default();
    Value::Object(fields(object).into_iter().chain(fields(&changes)).collect())
}
