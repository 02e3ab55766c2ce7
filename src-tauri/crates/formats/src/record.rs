//! `grading/task.json`: what an export remembers of its task, so that importing it gives that task again.

use std::collections::BTreeMap;
use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use taskwright_library::files;
use taskwright_model::{Bundle, Digest, Error, FORMAT, Kept, Outgoing, Result, Rubric, Task, TaskFile, Tree};

use crate::grader::{self, Change, DOCKERFILE, HIDDEN, PLAN, TEST};
use crate::import::Imported;
use crate::solution::{AUTHORED, SOLVE};
use crate::{ExportFormat, json};

pub const RECORD: &str = "grading/task.json";

#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u32,
    marker: String,
    task: TaskFile,
    rubric: Rubric,
    workspace: Option<Change>,
    hidden: Change,
    /// The files of `image/`, and its Dockerfile before our steps were added.
    image: Vec<String>,
    dockerfile: Option<String>,
    own_solver: bool,
    /// Files that were made from the task. Once one has been edited, the task no longer says what the export does.
    generated: BTreeMap<String, Digest>,
    /// Files that the format put among the task's own.
    pub added: Vec<String>,
    /// Harbor's `task.toml` as it was written, to tell later edits from our own settings.
    pub config: Value,
}

/// Where a format keeps the parts of a task.
pub struct Layout {
    pub format: ExportFormat,
    pub workspace: &'static str,
    /// The build context.
    pub context: &'static str,
    pub grader: &'static str,
}

impl Record {
    pub fn of(bundle: &Bundle) -> Result<Self> {
        let Bundle { agent, grader, .. } = bundle;
        let task = TaskFile {
            tags: bundle.tags.clone(),
            environment: agent.environment.clone(),
            tests: grader.tests.clone(),
            waivers: bundle.waivers.clone(),
            kept: kept_and_present(bundle)?,
            imported: bundle.imported.clone(),
            ..TaskFile::titled(&bundle.title)
        };
        Ok(Self {
            format: FORMAT,
            marker: grader::marker(bundle),
            task,
            rubric: grader.rubric.clone(),
            workspace: (!agent.workspace.is_empty()).then(|| Change::adding(&agent.workspace)).transpose()?,
            hidden: Change::adding(&grader.hidden)?,
            image: agent.image.paths().map(ToString::to_string).collect(),
            dockerfile: agent.image.get(DOCKERFILE).map(|entry| entry.blob.read_text()).transpose()?,
            own_solver: !grader.solver.is_empty(),
            generated: BTreeMap::new(),
            added: Vec::new(),
            config: Value::Null,
        })
    }

    /// Adds itself to an export whose grader is in `folder`.
    pub fn file_in(mut self, export: &mut Tree, folder: &str) -> Result<()> {
        let mut made = vec![format!("environment/{DOCKERFILE}")];
        made.retain(|_| folder == "tests");
        if !grader::brings_own(self.task.tests.as_ref()) {
            made.extend([TEST, PLAN, DOCKERFILE, "rubric/rubric.toml"].map(|name| format!("{folder}/{name}")));
        }
        made.extend((!self.own_solver).then(|| format!("solution/{SOLVE}")));
        let digest = |path: String| export.get(&path).map(|entry| (path, entry.blob.digest()));
        self.generated = made.into_iter().filter_map(digest).collect();
        export.add(format!("{folder}/{RECORD}"), json::pretty(&self)?)
    }

    /// `None` for an export that another tool wrote.
    pub fn read(export: &Tree, layout: &Layout, dir: &Path) -> Result<Option<Self>> {
        let name = format!("{}/{RECORD}", layout.grader);
        let Some(entry) = export.get(&name) else { return Ok(None) };
        let path = dir.join(name);
        let damaged =
            |error| Error::invalid(format!("is damaged: {error}")).in_file(&path).hint("Export the task again.");
        let text = entry.blob.read_text()?;
        if !text.contains(grader::MARKER) {
            return Ok(None);
        }
        let value: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(damaged)?;
        files::check_format(value["format"].as_u64().map_or(FORMAT, |format| format as u32), &path)?;
        serde_json::from_value(value).map_err(damaged)
    }

    pub fn edited_file(&self, export: &Tree) -> Option<&str> {
        let is_edited = |path: &str, digest: &Digest| export.get(path).is_none_or(|now| now.blob.digest() != *digest);
        self.generated.iter().find(|(path, digest)| is_edited(path, digest)).map(|(path, _)| path.as_str())
    }

    pub fn into_task(self, id: &str, prompt: String, mut export: Tree, layout: &Layout) -> Result<Imported> {
        let edited = self
            .edited_file(&export)
            .map(|path| format!("{path} was edited after the export. That edit is not imported."));
        self.added.iter().for_each(|path| drop(export.remove(path)));
        let (mut grader, mut solution) = (export.folder(layout.grader), export.folder("solution"));
        let mut task = Task::new(id, self.task);
        task.prompt = prompt;
        task.rubric = self.rubric;
        task.hidden = self.hidden.apply(&Tree::default(), grader.folder(HIDDEN))?;
        if let Some(workspace) = self.workspace {
            task.workspace = workspace.apply(&Tree::default(), export.folder(layout.workspace))?;
        }
        task.image = export.folder(layout.context);
        task.image.retain(|path, _| self.image.contains(&path.to_string()));
        if let Some(dockerfile) = self.dockerfile {
            task.image.add(DOCKERFILE, dockerfile)?;
        }
        if grader::brings_own(task.file.tests.as_ref()) {
            grader.remove(RECORD);
            task.verifier = grader;
        }
        let extra = solution.folder(AUTHORED);
        if self.own_solver {
            solution.retain(|path, _| !path.to_text().starts_with(&format!("{AUTHORED}/")));
            task.solver = solution;
        }
        Ok(Imported { task, extra, format: layout.format, notes: Vec::from_iter(edited) })
    }
}

/// A `[[keep]]` entry for text that the task no longer holds would be the only way for that text to leave.
fn kept_and_present(bundle: &Bundle) -> Result<Vec<Kept>> {
    let mut absent: Vec<_> = bundle.kept.iter().collect();
    if !absent.is_empty() {
        for (path, entry) in bundle.files()?.iter() {
            let content = [path.as_bytes(), b"\n", &entry.blob.read()?].concat().to_lowercase();
            absent.retain(|kept| !content.contains_str(kept.text.to_lowercase()));
        }
    }
    Ok(bundle.kept.iter().filter(|kept| !absent.contains(kept)).cloned().collect())
}
