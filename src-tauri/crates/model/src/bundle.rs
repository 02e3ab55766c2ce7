//! A task split into what the agent gets and what the grader gets. Validation runs a bundle and export writes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::tags::Tags;
use crate::{Attempt, Digest, Environment, Kept, Outgoing, Result, Rubric, Task, Tests, Tree, Waiver};

/// Where the workspace is, in every sandbox and every exported image.
pub const WORKSPACE_DIR: &str = "/workspace";

#[derive(Clone, Debug)]
pub struct Bundle {
    pub id: String,
    pub title: String,
    pub tags: Tags,
    pub waivers: Vec<Waiver>,
    pub kept: Vec<Kept>,
    pub imported: BTreeMap<String, Value>,
    pub agent: AgentSide,
    pub grader: GraderSide,
}

#[derive(Clone, Debug, Default)]
pub struct AgentSide {
    pub prompt: String,
    pub workspace: Tree,
    pub environment: Environment,
    pub image: Tree,
}

#[derive(Clone, Debug, Default)]
pub struct GraderSide {
    pub tests: Option<Tests>,
    pub hidden: Tree,
    pub rubric: Rubric,
    pub solution: Vec<u8>,
    pub answer: Option<String>,
    pub attempts: Vec<Attempt>,
    pub faults: BTreeMap<String, Vec<u8>>,
    pub verifier: Tree,
    pub solver: Tree,
}

/// What evidence records of the task that it ran on. An edit makes stale exactly what depends on the part it touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Digests {
    /// The workspace and its environment. Controls and trials depend on it.
    pub environment: Digest,
    /// Trials depend on it.
    pub prompt: Digest,
    /// Hidden tests, rubric, solution and attempts. Controls and grades depend on it.
    pub grader: Digest,
}

impl From<Task> for Bundle {
    fn from(task: Task) -> Self {
        let Task { id, file, prompt, rubric, workspace, hidden, solution, answer, attempts, faults, .. } = task;
        Self {
            id,
            title: file.title,
            tags: file.tags,
            waivers: file.waivers,
            kept: file.kept,
            imported: file.imported,
            agent: AgentSide { prompt, workspace, environment: file.environment, image: task.image },
            grader: GraderSide {
                tests: file.tests,
                hidden,
                rubric,
                solution,
                answer,
                attempts,
                faults,
                verifier: task.verifier,
                solver: task.solver,
            },
        }
    }
}

impl Bundle {
    pub fn digests(&self) -> Digests {
        let words: Vec<_> = self.agent.prompt.trim_end().lines().map(str::trim_end).collect();
        Digests { environment: self.agent.digest(), prompt: Digest::of(words.join("\n")), grader: self.grader.digest() }
    }
}

impl AgentSide {
    /// Of everything but the prompt.
    pub fn digest(&self) -> Digest {
        Digest::of_value(&(self.workspace.digest(), &self.environment, self.image.digest()))
    }
}

impl GraderSide {
    pub fn digest(&self) -> Digest {
        let trees = [&self.hidden, &self.verifier, &self.solver].map(Tree::digest);
        let solution = Digest::of(&self.solution);
        let answer = self.answer.as_deref().map(str::trim_end);
        Digest::of_value(&(&self.tests, trees, &self.rubric, solution, answer, &self.attempts, &self.faults))
    }
}

/// Named as in the task's folder, so that a leak points at the file to edit.
impl Outgoing for Bundle {
    fn files(&self) -> Result<Tree> {
        let Self { agent, grader, .. } = self;
        let mut files = Tree::default();
        for (folder, tree) in [
            ("workspace", &agent.workspace),
            ("image", &agent.image),
            ("hidden", &grader.hidden),
            ("verifier", &grader.verifier),
            ("solver", &grader.solver),
        ] {
            files.overlay(&tree.within(folder)?);
        }
        let settings = (&self.title, &self.tags, &self.waivers, &self.imported, &agent.environment, &grader.tests);
        let reasons: Vec<_> = self.kept.iter().map(|kept| &kept.reason).collect();
        files.add("task id", self.id.as_str())?;
        files.add("task.toml", strings_in(&(settings, reasons)))?;
        files.add("rubric.toml", strings_in(&grader.rubric))?;
        files.add("prompt.md", agent.prompt.as_str())?;
        files.add("solution.patch", grader.solution.clone())?;
        files.add("answer.md", grader.answer.clone().unwrap_or_default())?;
        for attempt in &grader.attempts {
            files.add(format!("{}.patch", attempt.stem()), attempt.patch.clone())?;
            files.add(format!("{}.md", attempt.stem()), attempt.reply.clone().unwrap_or_default())?;
        }
        for (name, patch) in &grader.faults {
            files.add(format!("faults/{name}.patch"), patch.clone())?;
        }
        Ok(files)
    }
}

/// Every string in `value` with its key, one to a line and free of escapes.
fn strings_in(value: &impl Serialize) -> String {
    fn collect(key: &str, value: &Value, lines: &mut String) {
        match value {
            Value::String(text) => lines.push_str(&format!("{key} = \"{text}\"\n")),
            Value::Array(items) => items.iter().for_each(|item| collect(key, item, lines)),
            Value::Object(fields) => fields.iter().for_each(|(key, field)| collect(key, field, lines)),
            _ => {}
        }
    }
    let mut lines = String::new();
    collect("text", &serde_json::json!(value), &mut lines);
    lines
}
