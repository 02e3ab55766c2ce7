//! A task, as its folder holds it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::Display;
use ts_rs::TS;

use crate::tags::Tags;
use crate::{Digest, Environment, FORMAT, FindingCode, Rubric, Tests, Tree};

/// `task.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct TaskFile {
    pub format: u32,
    pub title: String,
    /// The stored tree that stands in for `workspace/`.
    #[schemars(with = "Option<String>")]
    pub snapshot: Option<Digest>,
    /// The opaque id of the source that it was made from. A source's name may be private, so it stays in the vault.
    pub source: Option<String>,
    /// The id of a source with which a clean-room workspace must share no run of code.
    pub clean_room_of: Option<String>,
    /// Hidden from lists, and left out when a command acts on every task.
    #[serde(default)]
    pub archived: bool,
    #[serde(default)]
    pub tags: Tags,
    #[serde(default)]
    pub environment: Environment,
    pub tests: Option<Tests>,
    #[serde(default, rename = "waiver")]
    pub waivers: Vec<Waiver>,
    #[serde(default, rename = "keep")]
    pub kept: Vec<Kept>,
    /// What another format held that has no place here. It is written back on export.
    #[serde(default)]
    pub imported: BTreeMap<String, Value>,
}

impl TaskFile {
    pub fn titled(title: impl Into<String>) -> Self {
        Self {
            format: FORMAT,
            title: title.into(),
            snapshot: None,
            source: None,
            clean_room_of: None,
            archived: false,
            tags: Tags::new(),
            environment: Environment::default(),
            tests: None,
            waivers: Vec::new(),
            kept: Vec::new(),
            imported: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    pub finding: FindingCode,
    pub reason: String,
}

/// Text that the leak gate lets through in this task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Kept {
    pub text: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub id: String,
    pub file: TaskFile,
    /// `prompt.md`.
    pub prompt: String,
    /// `rubric.toml`.
    pub rubric: Rubric,
    /// `workspace/`, or the snapshot.
    pub workspace: Tree,
    /// `hidden/`.
    pub hidden: Tree,
    /// `solution.patch`; empty when there is none.
    pub solution: Vec<u8>,
    /// `answer.md`.
    pub answer: Option<String>,
    /// `attempts/`.
    pub attempts: Vec<Attempt>,
    /// `faults/NAME.patch`: the faulty versions that a tests-only task must catch.
    pub faults: BTreeMap<String, Vec<u8>>,
    /// `image/`: the build context of a task that brings its own Dockerfile.
    pub image: Tree,
    /// `verifier/`: the `tests/` folder of a task that brings its own verifier.
    pub verifier: Tree,
    /// `solver/`: the `solution/` folder of a task whose reference is a script, `solve.sh`.
    pub solver: Tree,
}

impl Task {
    pub fn new(id: impl Into<String>, file: TaskFile) -> Self {
        Self {
            id: id.into(),
            file,
            prompt: String::new(),
            rubric: Rubric::default(),
            workspace: Tree::default(),
            hidden: Tree::default(),
            solution: Vec::new(),
            answer: None,
            attempts: Vec::new(),
            faults: BTreeMap::new(),
            image: Tree::default(),
            verifier: Tree::default(),
            solver: Tree::default(),
        }
    }
}

/// `attempts/KIND/NAME.patch`, with its reply in `NAME.md` and the author's labels in `NAME.toml`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Attempt {
    pub kind: AttemptKind,
    pub name: String,
    pub patch: Vec<u8>,
    pub reply: Option<String>,
    /// Criterion id to whether its text is true of this attempt.
    pub labels: BTreeMap<String, bool>,
}

impl Attempt {
    /// Its path in the task's folder, without the extension.
    pub fn stem(&self) -> String {
        format!("attempts/{}/{}", self.kind, self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AttemptKind {
    Good,
    Bad,
}
