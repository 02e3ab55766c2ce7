//! Transcripts in Harbor's Agent Trajectory Interchange Format.

use serde::Serialize;
use serde_json::{Value, json};
use taskwright_model::{AgentSettings, TranscriptEvent, Usage};

const SCHEMA_VERSION: &str = "ATIF-v1.8";
/// ATIF wants a call's arguments to be an object, so any other input goes under this name.
const FREE_INPUT: &str = "free_input";

#[derive(Default, Serialize)]
struct Step {
    step_id: usize,
    source: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    observation: Option<Observation>,
}

#[derive(Default, Serialize)]
struct Observation {
    results: Vec<Value>,
}

pub fn trajectory(
    session_id: &str,
    settings: &AgentSettings,
    version: Option<&str>,
    events: &[TranscriptEvent],
    usage: Usage,
) -> Value {
    let steps = steps(events);
    let counted = |tokens: u64| Some(tokens).filter(|_| usage.calls > 0);
    let limits =
        json!({"effort": settings.effort, "max_turns": settings.max_turns, "context_tokens": settings.context_tokens});
    json!({
        "schema_version": SCHEMA_VERSION,
        "session_id": session_id,
        "agent": {"name": settings.harness, "version": version.unwrap_or("unknown"), "model_name": settings.model, "extra": limits},
        "notes": settings.is_scripted().then_some("A scripted model played this. It is no evidence about any real model."),
        "final_metrics": {
            "total_prompt_tokens": counted(usage.input_tokens),
            "total_completion_tokens": counted(usage.output_tokens),
            "total_cached_tokens": counted(usage.cached_tokens),
            "total_cost_usd": usage.cost_usd,
            "total_steps": steps.len(),
        },
        "steps": steps,
    })
}

fn steps(events: &[TranscriptEvent]) -> Vec<Step> {
    let mut steps = Vec::new();
    for event in events.iter().cloned() {
        match event {
            TranscriptEvent::Prompt { text } => step(&mut steps, "user", |_| false).message = text,
            TranscriptEvent::Notice { text } => step(&mut steps, "system", |_| false).message = text,
            TranscriptEvent::Thinking { text } => step(&mut steps, "agent", |_| false).reasoning_content = Some(text),
            TranscriptEvent::Message { text } => {
                step(&mut steps, "agent", |last| last.message.is_empty() && last.tool_calls.is_empty()).message = text;
            }
            TranscriptEvent::ToolCall { id, tool, input } => {
                let arguments = if input.is_object() { input } else { json!({FREE_INPUT: input}) };
                let call = json!({"tool_call_id": id, "function_name": tool, "arguments": arguments});
                step(&mut steps, "agent", |last| last.observation.is_none()).tool_calls.push(call);
            }
            TranscriptEvent::ToolResult { id, output, is_error } => {
                let made_the_call = |step: &Step| step.tool_calls.iter().any(|call| call["tool_call_id"] == id);
                let (step, id) = match steps.iter().rposition(made_the_call) {
                    Some(index) => (&mut steps[index], Some(id)),
                    None => (step(&mut steps, "system", |_| false), None),
                };
                let result = json!({"source_call_id": id, "content": output, "extra": {"is_error": is_error}});
                step.observation.get_or_insert_default().results.push(result);
            }
        }
    }
    steps
}

/// The last step if it is from `source` and `has_room`, or else a new one.
fn step<'a>(steps: &'a mut Vec<Step>, source: &'static str, has_room: fn(&Step) -> bool) -> &'a mut Step {
    if !steps.last().is_some_and(|last| last.source == source && has_room(last)) {
        steps.push(Step { step_id: steps.len() + 1, source, ..Step::default() });
    }
    let last = steps.len() - 1;
    &mut steps[last]
}

/// Reads a trajectory, whoever wrote it.
pub fn events(trajectory: &Value) -> Vec<TranscriptEvent> {
    let mut events = Vec::new();
    for step in items(&trajectory["steps"]) {
        let prose = |key| Some(text_of(&step[key])).filter(|text| !text.is_empty());
        events.extend(prose("reasoning_content").map(|text| TranscriptEvent::Thinking { text }));
        events.extend(prose("message").map(|text| match step["source"].as_str() {
            Some("user") => TranscriptEvent::Prompt { text },
            Some("agent") => TranscriptEvent::Message { text },
            _ => TranscriptEvent::Notice { text },
        }));
        events.extend(items(&step["tool_calls"]).map(|call| TranscriptEvent::ToolCall {
            id: text_of(&call["tool_call_id"]),
            tool: text_of(&call["function_name"]),
            input: call["arguments"].get(FREE_INPUT).unwrap_or(&call["arguments"]).clone(),
        }));
        events.extend(items(&step["observation"]["results"]).map(|result| TranscriptEvent::ToolResult {
            id: text_of(&result["source_call_id"]),
            output: text_of(&result["content"]),
            is_error: result["extra"]["is_error"] == true,
        }));
    }
    events
}

/// The agent's last message.
pub fn reply(events: &[TranscriptEvent]) -> String {
    let message = |event: &TranscriptEvent| match event {
        TranscriptEvent::Message { text } => Some(text.clone()),
        _ => None,
    };
    events.iter().rev().find_map(message).unwrap_or_default()
}

/// Content that is a string or a list of parts. A part with no text is named by its type.
pub(crate) fn text_of(content: &Value) -> String {
    let part =
        |part: &Value| part["text"].as_str().map_or_else(|| format!("[{}]", text_of(&part["type"])), str::to_owned);
    content.as_str().map_or_else(|| items(content).map(part).collect::<Vec<_>>().join("\n\n"), str::to_owned)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_comes_back_as_it_went_in() {
        let transcript: Vec<TranscriptEvent> = serde_json::from_value(json!([
            {"kind": "prompt", "text": "Fix it"},
            {"kind": "thinking", "text": "Hm"},
            {"kind": "message", "text": "Looking"},
            {"kind": "tool-call", "id": "a", "tool": "bash", "input": {"command": "ls"}},
            {"kind": "tool-call", "id": "b", "tool": "exec", "input": "run()"},
            {"kind": "tool-result", "id": "a", "output": "x", "is_error": false},
            {"kind": "tool-result", "id": "b", "output": "", "is_error": true},
            {"kind": "message", "text": "Done"},
            {"kind": "notice", "text": "The time ran out."},
        ]))
        .unwrap();
        let written = trajectory("one", &AgentSettings::default(), None, &transcript, Usage::default());
        assert_eq!(written["final_metrics"]["total_steps"], 4);
        assert!(written["final_metrics"]["total_cost_usd"].is_null());
        assert_eq!(events(&written), transcript);
        assert_eq!(reply(&transcript), "Done");
    }
}
