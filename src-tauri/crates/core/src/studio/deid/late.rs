//! A map that changes after tasks were made: the tasks, their snapshots, runs and history follow it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::process::{Command, Stdio};

use taskwright_deid::{Map, MapEntry, NameMap};
use taskwright_library::files::{self, Staged};
use taskwright_library::task_folder::TASK_FILE;
use taskwright_library::{Store, folder, toml_file};
use taskwright_model::{At, Blob, Digest, Entry, Error, ErrorCode, Job, Kept, Result, TaskFile, Tree, TreePath};
use taskwright_snapshot::patch;
use taskwright_validate::Evidence;

use super::Studio;

impl Studio {
    /// Returns the tasks that changed. Their evidence goes stale by itself, since it records what it ran on.
    pub(super) fn rewrite_made_from(
        &self,
        source_id: &str,
        names: &NameMap,
        earlier: &Map,
        job: &Job,
    ) -> Result<Vec<String>> {
        let _writing = self.library.lock_for_writing()?;
        let mut settings = HashMap::new();
        for id in self.library.task_ids()? {
            // As text, so that a task with a fault in its file is not left holding the name.
            settings.insert(
                id.clone(),
                String::from_utf8_lossy(
                    &files::read(&self.library.task_dir(&id)?.join(TASK_FILE))?.unwrap_or_default(),
                )
                .into_owned(),
            );
        }
        let mut ids: Vec<_> =
            settings.iter().filter(|(_, text)| text.contains(source_id)).map(|(id, _)| id.clone()).collect();
        ids.sort();
        if ids.is_empty() && earlier.format == 0 {
            return Ok(ids);
        }
        let rewriter = TaskRewriter {
            names: names.with(names.map().corrections(earlier)),
            snapshots: self.library.snapshots(),
            done: RefCell::default(),
        };
        let mut rewritten = Vec::new();
        for (done, id) in ids.iter().enumerate() {
            job.go_on()?;
            job.count("Rewriting tasks", done, ids.len());
            rewritten.extend(self.rewrite_task(id, &rewriter)?);
        }
        if names.map() != earlier || !rewritten.is_empty() {
            for gone in
                files::names_in(&self.library.runs_dir())?.iter().filter(|id| self.library.task_dir(id).is_err())
            {
                self.rewrite_runs(gone, &rewriter.names)?;
            }
            self.rewrite_history(&|files| rewriter.task(files))?;
            self.forget_unused_snapshots()?;
            // Caches quote tasks, or are named after them.
            self.disposable_caches()?.iter().try_for_each(|cache| files::remove(cache))?;
        }
        Ok(rewritten)
    }

    /// Its id afterwards, if it changed.
    fn rewrite_task(&self, id: &str, rewriter: &TaskRewriter) -> Result<Option<String>> {
        let dir = self.library.task_dir(id)?;
        let old = folder::read(&dir)?;
        let names = rewriter.keeping(&kept_by(&old)?);
        let names = names.as_ref().unwrap_or(&rewriter.names);
        let (new, new_id) = (rewriter.task(&old)?, names.rewrite_text(id));
        let is_changed = new != old || new_id != id;
        if is_changed && Evidence::of(&self.library, id).is_busy() {
            let busy =
                Error::new(ErrorCode::Busy, format!("the task `{id}` must be rewritten, and is being validated"));
            return Err(busy.hint("Stop that run or wait for it, then run the same command again."));
        }
        self.rewrite_runs(id, names)?;
        if new != old {
            replace_folder(&dir, &new)?;
        }
        if new_id != id {
            self.rename_task(id, &new_id)?;
        }
        Ok(is_changed.then_some(new_id))
    }

    fn rewrite_runs(&self, id: &str, names: &NameMap) -> Result<()> {
        let (dir, new_dir) = (self.library.runs_dir().join(id), self.library.runs_dir().join(names.rewrite_text(id)));
        let old = folder::read(self.library.own(&dir)?)?;
        let new = names.rewrite_again(&old)?;
        if new != old {
            replace_folder(&dir, &new)?;
        }
        rename_if_there(&dir, &new_dir)
    }

    fn rename_task(&self, id: &str, new_id: &str) -> Result<()> {
        self.library.check_new_id(new_id)?;
        if let Ok(mut settings) = self.library.settings() {
            let members = settings.suites.values_mut().flat_map(|suite| &mut suite.tasks);
            if members.filter(|member| *member == id).map(|member| new_id.clone_into(member)).count() > 0 {
                self.library.save_settings(&settings)?;
            }
        }
        files::remove(&self.library.lock_file(&format!("runs-{id}")))?;
        let history = self.library.cache_dir().join("history");
        [history, self.library.tasks_dir()].iter().try_for_each(|dir| rename_if_there(&dir.join(id), &dir.join(new_id)))
    }

    fn forget_unused_snapshots(&self) -> Result<()> {
        let mut used = HashSet::new();
        for id in self.library.task_ids()? {
            used.extend(snapshot_in(&files::read(&self.library.task_dir(&id)?.join(TASK_FILE))?.unwrap_or_default()));
        }
        self.library.snapshots().keep_only(&used)
    }

    /// We rewrite the studio's files, and never its git history.
    pub(super) fn warning_of_git_history(&self, map: &Map, earlier: &Map) -> Option<String> {
        let git = self
            .host
            .find_program("git")
            .filter(|_| self.library.root().ancestors().any(|dir| dir.join(".git").exists()))?;
        let spellings = |term: &String| {
            let words: Vec<_> =
                term.split(|mark: char| !mark.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let joined = words.join("[^[:alnum:]]*");
            if term.len() > 5 { joined } else { format!("(^|[^[:alpha:]]){joined}") }
        };
        let new: Vec<_> = map.terms.iter().filter(|term| !earlier.terms.contains(term)).map(spellings).collect();
        let search = |option: &str| {
            let mut command = Command::new(&git);
            command.env_clear().envs(&self.host.env).current_dir(self.library.root()).stdin(Stdio::null());
            command.args([
                "log",
                "--all",
                "-1",
                "--format=%h",
                "-i",
                "-E",
                "--no-ext-diff",
                "--no-textconv",
                "--no-show-signature",
            ]);
            let output = command.arg(format!("{option}{}", new.join("|"))).args(["--", "."]).output().ok()?;
            Some(String::from_utf8_lossy(&output.stdout).trim().to_owned()).filter(|commit| !commit.is_empty())
        };
        let commit = ["-G", "--grep="].into_iter().filter(|_| !new.is_empty()).find_map(search)?;
        Some(format!(
            "The studio's own git history still holds a new term, in commit {commit}. Rewrite that history or start it afresh before you share it."
        ))
    }
}

struct TaskRewriter {
    names: NameMap,
    snapshots: Store,
    /// What each snapshot became, under what its task keeps. Many tasks share one.
    done: RefCell<HashMap<(Digest, Vec<String>), Digest>>,
}

impl TaskRewriter {
    fn keeping(&self, kept: &[String]) -> Option<NameMap> {
        (!kept.is_empty()).then(|| self.names.with(kept.iter().map(|text| MapEntry::keeping(text))))
    }

    /// A task's folder, or a version of it from the history.
    fn task(&self, old: &Tree) -> Result<Tree> {
        let kept = kept_by(old)?;
        let names = self.keeping(&kept);
        let names = names.as_ref().unwrap_or(&self.names);
        let mut new = names.rewrite_again(old)?;
        let settings = new.get(TASK_FILE).map(|entry| entry.blob.read_text()).transpose()?.unwrap_or_default();
        let before = match snapshot_in(settings.as_bytes()).filter(|digest| self.snapshots.contains(*digest)) {
            Some(digest) => {
                let (before, mut done) = (self.snapshots.get(digest)?, self.done.borrow_mut());
                let key = (digest, kept);
                let after = match done.get(&key) {
                    Some(after) => *after,
                    None => *done.entry(key).or_insert(self.snapshots.put(&names.rewrite_again(&before)?)?),
                };
                new.add(TASK_FILE, settings.replace(&digest.to_string(), &after.to_string()))?;
                before
            }
            None => old.folder("workspace"),
        };
        for (path, entry) in old.iter().filter(|(path, _)| is_patch(path)) {
            if let Some(patch) = rewritten_patch(&before, &entry.blob.read()?, names)? {
                new.insert(names.rewrite_path(path)?, Entry { mode: entry.mode, blob: Blob::new(patch) });
            }
        }
        Ok(new)
    }
}

fn is_patch(path: &TreePath) -> bool {
    let path = path.to_text();
    path.ends_with(".patch") && (!path.contains('/') || path.starts_with("attempts/") || path.starts_with("faults/"))
}

/// Made again from both sides, since a patch as text hides binary files and splits wrapped names. `None` when it does
/// not apply, or when the files that it touches do not change.
fn rewritten_patch(workspace: &Tree, text: &[u8], names: &NameMap) -> Result<Option<Vec<u8>>> {
    let Ok(mut after) = patch::apply(workspace, text) else { return Ok(None) };
    let mut before = workspace.clone();
    before.retain(|path, entry| after.get(path) != Some(entry));
    after.retain(|path, entry| workspace.get(path) != Some(entry));
    let (new_before, new_after) = (names.rewrite_again(&before)?, names.rewrite_again(&after)?);
    (new_before != before || new_after != after).then(|| patch::diff(&new_before, &new_after)).transpose()
}

fn kept_by(files: &Tree) -> Result<Vec<String>> {
    let text = files.get(TASK_FILE).map(|entry| entry.blob.read_text()).transpose()?.unwrap_or_default();
    let file = toml_file::parse::<TaskFile>(&taskwright_model::text::normalised(&text), Path::new(TASK_FILE));
    Ok(file.map(|file| file.kept).unwrap_or_default().into_iter().map(|Kept { text, .. }| text).collect())
}

fn snapshot_in(settings: &[u8]) -> Option<Digest> {
    let settings = String::from_utf8_lossy(settings);
    settings
        .lines()
        .filter(|line| line.contains("snapshot"))
        .find_map(|line| line.split(['"', '\'']).find_map(|part| part.parse().ok()))
}

fn replace_folder(dir: &Path, files: &Tree) -> Result<()> {
    let staged = Staged::beside(dir)?;
    folder::write(files, staged.path())?;
    staged.commit()
}

fn rename_if_there(old: &Path, new: &Path) -> Result<()> {
    if old != new && old.exists() { std::fs::rename(old, new).at(new) } else { Ok(()) }
}
