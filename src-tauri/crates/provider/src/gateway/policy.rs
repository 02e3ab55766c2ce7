//! What may be asked of a provider. A sandbox with no network must not borrow the provider's.

use serde_json::Value;

use crate::wire::{self, items, string};

/// How the types of tools that the harness itself runs begin. Any other type runs at the provider.
const OWN_TOOLS: [&str; 10] = [
    "function",
    "custom",
    "namespace",
    "local_shell",
    "apply_patch",
    "tool_search",
    "bash_",
    "text_editor_",
    "computer",
    "memory_",
];

/// Fields with which one provider or another turns on the web.
const WEB_FIELDS: [&str; 5] = ["mcp_servers", "web_search_options", "search_parameters", "enable_search", "plugins"];
const WEB_MODELS: [&str; 3] = ["-search", ":online", "deep-research"];

/// Why a request must not be passed on, if it must not.
pub fn objection(request: &Value) -> Option<String> {
    if let Some(tool) = wire::tools(request).into_iter().find(|tool| !is_own(tool)) {
        return Some(format!("the gateway refuses the provider-side tool `{}`", string(&tool["type"])));
    }
    let is_on =
        |value: &Value| !value.is_null() && *value != false && value.as_array().is_none_or(|list| !list.is_empty());
    if let Some(field) = WEB_FIELDS.into_iter().find(|field| is_on(&request[field])) {
        return Some(format!("the gateway refuses `{field}`, which reaches the web"));
    }
    let model = string(&request["model"]);
    if WEB_MODELS.iter().any(|mark| model.contains(mark)) {
        return Some(format!("the gateway refuses `{model}`, which searches the web"));
    }
    let links = items(&request["messages"]).chain(items(&request["input"])).any(links_out);
    links.then(|| "the gateway refuses a picture or file that the provider would fetch from the web".to_owned())
}

fn is_own(tool: &Value) -> bool {
    match tool["type"].as_str() {
        None => tool["type"].is_null(),
        Some("shell") => tool["environment"].is_null() || tool["environment"]["type"] == "local",
        Some(kind) => OWN_TOOLS.iter().any(|start| kind.starts_with(start)),
    }
}

/// Looks only at content. A tool call's arguments may hold any address.
fn links_out(part: &Value) -> bool {
    let addresses = [&part["source"]["url"], &part["image_url"], &part["image_url"]["url"], &part["file_url"]];
    addresses.into_iter().filter_map(Value::as_str).any(|address| !address.starts_with("data:"))
        || [&part["content"], &part["output"], &part["source"]["content"]].into_iter().flat_map(items).any(links_out)
}
