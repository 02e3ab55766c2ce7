//! The ways in which a source's files come out of the vault: as a folder, and as a new task.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use taskwright_deid::vault::Revision;
use taskwright_library::files::Staged;
use taskwright_library::{folder, task_folder};
use taskwright_model::{At, Cleared, Error, ErrorCode, Gate, Job, Result, Task, TaskFile, TestMode, Tests, Tree};
use taskwright_snapshot::{case_twins, is_case_blind, patch, split, suggest_recipe_for, survey};
use ts_rs::TS;

use super::Studio;
use crate::api::operations;

operations! {
    checkout(name: String, dir: String, original: bool) with job -> CheckedOut;
    new_task(request: NewTask) with job -> CreatedTask;
}

/// References to a tracker, which would lead back to the original.
static TICKET: LazyLock<Regex> = LazyLock::new(|| {
    let ticket = r"(?:#|\bgh-)[0-9]+|\b[A-Z]{2,10}-[0-9]{2,}\b";
    Regex::new(&format!(
        r"\s*[(\[][^()\[\]]*(?:{ticket})[^()\[\]]*[)\]]|^(?:{ticket})\W*|^\w+ (?:{ticket})(?::| -+)\s*|\s*(?:#|\bgh-)[0-9]+"
    ))
    .expect("the pattern is fixed")
});

#[derive(Clone, Debug, Serialize, TS)]
pub struct CheckedOut {
    pub dir: String,
    pub files: usize,
    pub warnings: Vec<String>,
}

/// What is not given is suggested by the repository. Commands and the title may use original names.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
pub struct NewTask {
    pub id: String,
    pub source: String,
    pub from_commit: Option<String>,
    pub title: Option<String>,
    pub image: Option<String>,
    pub setup: Vec<String>,
    pub test: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CreatedTask {
    pub id: String,
    pub dir: String,
    pub title: String,
    pub hidden: Vec<String>,
    /// The files that the solution changes.
    pub solution: Vec<String>,
    pub notes: Vec<String>,
}

impl Studio {
    /// Writes a source's de-identified tree, or its original, to a new or empty folder.
    pub fn checkout(&self, name: &str, dir: &str, original: &bool, job: &Job) -> Result<CheckedOut> {
        let source = self.vault().source(name)?;
        let dir = std::path::absolute(dir).at(dir)?;
        let dir = dir.canonicalize().unwrap_or(dir);
        if dir.symlink_metadata().is_ok() && !dir.read_dir().is_ok_and(|mut inside| inside.next().is_none()) {
            return Err(Error::new(ErrorCode::AlreadyExists, "is not empty")
                .in_file(&dir)
                .hint("Name a new or empty folder."));
        }
        let tree =
            if *original { self.vault().head_tree(&source)?.reveal().clone() } else { self.cleared_tree(name, job)? };
        let staged = Staged::beside(&dir)?;
        let mut warnings = case_twins(&tree);
        if let Some(twins) = warnings.first().filter(|_| is_case_blind(staged.path())) {
            return Err(Error::invalid(format!("is on a case-blind disk, where files would be lost: {twins}"))
                .in_file(&dir)
                .hint("Choose a case-sensitive disk, or import again with `--exclude` for one of them."));
        }
        job.step("Writing files");
        folder::write(&tree, staged.path())?;
        staged.commit_new()?;
        if *original && dir.canonicalize().at(&dir)?.starts_with(self.library.root()) {
            warnings.push(
                "These are the original files, inside the studio. Move them before you commit or share it.".into(),
            );
        }
        Ok(CheckedOut { dir: dir.display().to_string(), files: tree.len(), warnings })
    }

    /// Starts a task on the imported tree. From a commit, its parent is the workspace, its tests are hidden and the
    /// rest is the solution.
    pub fn new_task(&self, request: &NewTask, job: &Job) -> Result<CreatedTask> {
        self.library.check_new_id(&request.id)?;
        let source = self.vault().source(&request.source)?;
        let (mut task, mut notes) = (Task::new(&request.id, TaskFile::titled(&request.id)), Vec::new());
        check_id(&self.gate(&[])?, &request.id)?;
        let (start, subject) = match &request.from_commit {
            None => {
                task.workspace = self.cleared_tree(&source.name, job)?;
                (source.head_revision().clone(), None)
            }
            Some(revision) => {
                let [parent, commit] = self.fill_from_commit(&mut task, &source.name, revision, &mut notes, job)?;
                (parent, Some(TICKET.replace_all(&commit.subject, "").trim().to_owned()))
            }
        };

        let (map, gate) = (self.name_map(&source.name)?, self.gate(&[])?);
        let renamed = |text: &String| map.rewrite_text(text);
        let is_clear = |text: &String| !text.is_empty() && Cleared::through(&gate, text.clone()).is_ok();
        let title = request.title.as_ref().map(renamed).or(subject.as_ref().map(renamed).filter(is_clear));
        let recipe = suggest_recipe_for(&task.workspace, &task.hidden)?;
        let file = &mut task.file;
        file.title = title.unwrap_or(request.id.clone());
        (file.source, file.snapshot) = (Some(source.id), Some(task.workspace.digest()));
        file.tags
            .extend([("origin".into(), "private".into()), ("complexity".into(), survey(&task.workspace)?.complexity)]);
        file.environment.version_tag = start.version_tag.as_ref().map(renamed).filter(is_clear);
        file.environment.image = request.image.clone().or(recipe.as_ref().map(|recipe| recipe.image.clone()));
        // A test command of the author's own may need none of what the suggested one does.
        file.environment.setup = match &recipe {
            Some(recipe) if request.setup.is_empty() && request.test.is_none() => recipe.setup.clone(),
            _ => request.setup.iter().filter(|command| !command.trim().is_empty()).map(renamed).collect(),
        };
        if let Some(recipe) = recipe.as_ref().filter(|recipe| !recipe.setup.is_empty())
            && request.setup.is_empty()
            && request.test.is_some()
        {
            notes.push(format!("There is no set-up. The repository suggests `{}`.", recipe.setup.join(" && ")));
        }
        let with_mode = |command: String| (command.clone(), mode_of(&command, [&task.hidden, &task.workspace]));
        let given = request.test.as_ref().map(renamed).map(with_mode);
        let tests = given.or(recipe.map(|recipe| (recipe.test, recipe.mode)));
        file.tests = tests.map(|(command, mode)| Tests { command: Some(command), mode, ..Tests::default() });
        match &file.tests {
            None => notes.push("No test runner was recognised. Set `command` under [tests] in task.toml.".into()),
            Some(tests) if tests.mode == TestMode::ExitCode => {
                notes.push(
                    "The test command writes no report to $REPORT, so its exit code alone grades the work.".into(),
                );
            }
            Some(_) => {}
        }

        // The trees have been through the gate already, and this is all that was added to them.
        let mut added = task_folder::files_of(&task)?;
        added.retain(|path, _| path.as_bytes() == task_folder::TASK_FILE.as_bytes());
        Cleared::through(&gate, added)?;
        let _writing = self.library.lock_for_writing()?;
        self.library.create_task(&task)?;
        Ok(CreatedTask {
            dir: self.library.task_dir(&task.id)?.display().to_string(),
            hidden: task.hidden.paths().map(ToString::to_string).collect(),
            solution: patch::Patch::parse(&task.solution)?.files.iter().map(|file| file.path().to_string()).collect(),
            title: task.file.title,
            id: task.id,
            notes,
        })
    }

    /// Gives the parent and the commit.
    fn fill_from_commit(
        &self,
        task: &mut Task,
        name: &str,
        revision: &str,
        notes: &mut Vec<String>,
        job: &Job,
    ) -> Result<[Revision; 2]> {
        let (source, [parent, commit]) = self.vault().take_change(name, revision, &self.host, job)?;
        let (before, after) = (self.vault().tree(&source, parent.tree)?, self.vault().tree(&source, commit.tree)?);
        let cleared: [Tree; 2] = self
            .cleared_trees(name, &[&before, &after], job)?
            .try_into()
            .map_err(|_| Error::internal("a tree was lost"))?;
        let [before, after] = cleared;
        if before == after {
            return Err(Error::invalid(format!(
                "`{revision}` changes nothing in what `{name}` takes of the repository"
            ))
            .hint(format!("Choose another commit. `taskwright task suggest {name}` ranks them.")));
        }
        let parts = split(&before, &after);
        (task.solution, task.hidden, task.workspace) = (patch::diff(&before, &parts.solved)?, parts.hidden, before);
        if task.hidden.is_empty() {
            notes.push("The commit changes no test file. Write tests in hidden/, or a rubric.".into());
        }
        if task.solution.is_empty() {
            notes.push("The commit changes only tests, so there is no solution yet.".into());
        }
        let deleted = |path| {
            format!("The commit deletes `{path}`. If the solution breaks its tests, set them aside in task.toml.")
        };
        notes.extend(parts.deleted_tests.iter().map(deleted));
        let known = &source.head_revision().left_out;
        let left_out = parent.left_out.iter().filter(|left| known.iter().all(|known| known.path != left.path));
        notes.extend(left_out.map(|left| format!("`{}` was left out: {}.", left.path, left.reason)));
        Ok([parent, commit])
    }
}

fn check_id(gate: &dyn Gate, id: &str) -> Result<()> {
    let refused = |error: Error| error.hint("Choose an id without it: the id names the task's folder and its export.");
    Cleared::through(gate, Tree::of([("task id", id)])?).map(drop).map_err(refused)
}

/// A command that never mentions `$REPORT` can only be graded by how it ends, unless a script that it runs does.
fn mode_of(command: &str, trees: [&Tree; 2]) -> TestMode {
    let mut scripts = command.split_whitespace().map(|word| match word {
        "make" => "Makefile",
        "npm" | "pnpm" | "yarn" => "package.json",
        path => path.trim_start_matches("./"),
    });
    let mentions_report = |path: &str| {
        let entry = trees.iter().find_map(|tree| tree.get(path));
        entry.is_some_and(|entry| entry.blob.read_text().is_ok_and(|text| text.contains("REPORT")))
    };
    if command.contains("REPORT") || scripts.any(mentions_report) { TestMode::Report } else { TestMode::ExitCode }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_loses_its_tickets() {
        for subject in
            ["Round up (#12)", "[PAY-104] Round up", "PAY-104: Round up", "Fixed #3312 -- Round up", "Round up #7"]
        {
            assert_eq!(TICKET.replace_all(subject, "").trim(), "Round up", "{subject}");
        }
        assert_eq!(TICKET.replace_all("Use SHA-256 (not MD5)", ""), "Use SHA-256 (not MD5)");
    }
}
