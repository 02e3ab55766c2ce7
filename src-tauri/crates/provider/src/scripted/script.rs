//! A script that any harness can be led through. It keeps no state: the request shows how far the play has come.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Reply, Request};

/// mini-swe-agent ends only when its model prints this.
const SUBMISSION: &str = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT";

/// `scripted.toml`. The first scene that fits a request is played.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Script {
    #[serde(rename = "scene")]
    pub scenes: Vec<Scene>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// Fits only requests for this model.
    pub model: Option<String>,
    /// Fits only requests that hold this text.
    pub when: Option<String>,
    pub steps: Vec<Step>,
}

/// One answer. The next step follows once a tool has given its result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub say: Option<String>,
    /// A shell command.
    pub run: Option<String>,
    /// Any other tool, and its `input`.
    pub call: Option<String>,
    pub input: Option<Value>,
}

impl Script {
    /// One scene that fits every request.
    pub fn of(steps: impl IntoIterator<Item = Step>) -> Self {
        Self { scenes: vec![Scene { steps: steps.into_iter().collect(), ..Scene::default() }] }
    }

    pub fn reply(&self, request: &Request) -> Reply {
        let text = request.text();
        let fits = |scene: &&Scene| {
            scene.model.as_ref().is_none_or(|model| *model == request.model)
                && scene.when.as_ref().is_none_or(|when| text.contains(when))
        };
        let step = match self.scenes.iter().find(fits) {
            Some(scene) => scene.steps.get(request.tool_outputs().len()).cloned().unwrap_or_else(|| Step::say("Done.")),
            None => Step::say("I am the scripted model and have no script for this, so I changed nothing."),
        };
        let reply = match (&step.run, &step.call) {
            (Some(_), _) | (_, Some(_)) if request.tools().is_empty() => return Reply::say("A scripted session"),
            (Some(command), _) => request.shell(command),
            (_, Some(tool)) => Reply::call(tool, step.input.unwrap_or_else(|| json!({}))),
            _ if text.contains(SUBMISSION) => request.shell(SUBMISSION),
            _ => Reply::default(),
        };
        match step.say {
            Some(text) => reply.saying(text),
            None => reply,
        }
    }
}

impl Step {
    pub fn say(text: impl Into<String>) -> Self {
        Self { say: Some(text.into()), ..Self::default() }
    }

    pub fn run(command: impl Into<String>) -> Self {
        Self { run: Some(command.into()), ..Self::default() }
    }

    pub fn call(tool: impl Into<String>, input: Value) -> Self {
        Self { call: Some(tool.into()), input: Some(input), ..Self::default() }
    }
}
