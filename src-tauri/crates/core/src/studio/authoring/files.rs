//! Reading and saving a task's own files. A save names the text that it started from, so none overwrites another.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use taskwright_library::task_folder::{RUBRIC, TASK_FILE};
use taskwright_library::{files, folder, toml_file};
use taskwright_model::{Error, ErrorCode, Result, Rubric, TaskFile, Tree, TreePath};
use taskwright_snapshot::patch::{DiffFile, Patch};
use ts_rs::TS;

use crate::Studio;
use crate::api::operations;

const MAX_SHOWN_BYTES: usize = 2 << 20;

operations! {
    task_draft(id: String) -> TaskDraft;
    read_task_file(id: String, path: String) -> FileText;
    save_task_file(id: String, path: String, text: String, base: Option<String>) -> SavedFile;
    delete_task_file(id: String, path: String) -> ();
    save_task_settings(id: String, file: TaskFile, base: TaskFile) -> ();
    save_rubric(id: String, rubric: Rubric, base: Rubric) -> ();
    workspace_files(id: String) -> Vec<String>;
    read_workspace_file(id: String, path: String) -> FileText;
    patch_view(id: String, path: String) -> Vec<DiffFile>;
}

/// A task as far as it can be read, which a half-edited one can too.
#[derive(Clone, Debug, Serialize, TS)]
pub struct TaskDraft {
    pub id: String,
    pub dir: PathBuf,
    pub file: Option<TaskFile>,
    pub file_error: Option<Error>,
    pub rubric: Option<Rubric>,
    pub rubric_error: Option<Error>,
    /// Everything in its folder but the workspace.
    pub files: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct FileText {
    pub path: String,
    /// Absent when the file is binary or too large to show. Empty when there is no such file.
    pub text: Option<String>,
    pub size: usize,
    pub exists: bool,
    /// What is wrong with a TOML file or a patch.
    pub error: Option<Error>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SavedFile {
    /// What is on disk now.
    pub file: FileText,
    /// Someone else changed the file first, so nothing was written.
    pub collision: bool,
}

impl FileText {
    pub(super) fn new(path: &str, bytes: Option<&[u8]>) -> Self {
        let content = bytes.unwrap_or_default();
        let text = str::from_utf8(content).ok().filter(|text| text.len() <= MAX_SHOWN_BYTES && !text.contains('\0'));
        let text = text.map(|text| if has_crlf_throughout(content) { text.replace("\r\n", "\n") } else { text.into() });
        Self { path: path.into(), text, size: content.len(), exists: bytes.is_some(), error: None }
    }
}

/// Such a file is shown with LF, which editors in a page use, and saved with CRLF again.
pub(super) fn has_crlf_throughout(bytes: &[u8]) -> bool {
    let mut lines = bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")).peekable();
    lines.peek().is_some() && lines.all(|line| line.ends_with(b"\r\n"))
}

impl Studio {
    pub fn task_draft(&self, id: &str) -> Result<TaskDraft> {
        let (file, rubric) = (self.library.task_file(id), self.library.rubric(id));
        Ok(TaskDraft {
            id: id.into(),
            dir: self.library.task_dir(id)?,
            file_error: file.as_ref().err().cloned(),
            file: file.ok(),
            rubric_error: rubric.as_ref().err().cloned(),
            rubric: rubric.ok(),
            files: self.own_files(id)?.paths().map(ToString::to_string).collect(),
        })
    }

    pub fn read_task_file(&self, id: &str, path: &str) -> Result<FileText> {
        let full = self.path_in_task(id, path)?;
        let file = FileText::new(path, files::read(&full)?.as_deref());
        let text = file.text.as_deref().unwrap_or_default().trim_start_matches('\u{feff}');
        let error = match path {
            TASK_FILE => self.library.task_file(id).err(),
            RUBRIC => self.library.rubric(id).err(),
            _ if path.starts_with("hidden/") || path.starts_with("workspace/") => None,
            _ if path.ends_with(".patch") => self.patch_fault(id, text).map(|error| error.in_file(&full)),
            _ if path.starts_with("attempts/") && path.ends_with(".toml") => {
                toml_file::parse::<BTreeMap<String, bool>>(text, &full).err()
            }
            _ => None,
        };
        Ok(FileText { error, ..file })
    }

    fn patch_fault(&self, id: &str, patch: &str) -> Option<Error> {
        taskwright_snapshot::patch::apply(&self.library.task(id).ok()?.workspace, patch.as_bytes()).err()
    }

    /// Saves `text`, even with a fault in it, unless the file no longer holds `base`.
    pub fn save_task_file(&self, id: &str, path: &str, text: &str, base: &Option<String>) -> Result<SavedFile> {
        let full = self.path_in_task(id, path)?;
        let collision = self.edit_task(id, || {
            let old = files::read(&full)?;
            let on_disk = FileText::new(path, old.as_deref()).text;
            if on_disk.as_deref() == Some(text) && old.is_some() {
                return Ok(false);
            }
            if on_disk.as_deref() != Some(base.as_deref().unwrap_or_default()) {
                return Ok(true);
            }
            let is_crlf = old.is_some_and(|old| has_crlf_throughout(&old));
            files::write_atomic(&full, if is_crlf { text.replace('\n', "\r\n") } else { text.into() })?;
            Ok(false)
        })?;
        Ok(SavedFile { file: self.read_task_file(id, path)?, collision })
    }

    pub fn delete_task_file(&self, id: &str, path: &str) -> Result<()> {
        if path == TASK_FILE || path.split('/').next() == Some("workspace") {
            return Err(Error::invalid(format!("`{path}` cannot be deleted here")).hint("Archive the task instead."));
        }
        self.edit_task(id, || files::remove(&self.path_in_task(id, path)?))
    }

    pub fn save_task_settings(&self, id: &str, file: &TaskFile, base: &TaskFile) -> Result<()> {
        self.edit_task(id, || save_over(&self.path_in_task(id, TASK_FILE)?, file, base, &self.library.task_file(id)?))
    }

    pub fn save_rubric(&self, id: &str, rubric: &Rubric, base: &Rubric) -> Result<()> {
        let ids = || rubric.criteria.iter().map(|criterion| &criterion.id);
        if let Some(twin) = ids().find(|id| ids().filter(|other| other == id).count() > 1) {
            return Err(
                Error::invalid(format!("two criteria have the id `{twin}`")).hint("Give each an id of its own.")
            );
        }
        self.edit_task(id, || save_over(&self.path_in_task(id, RUBRIC)?, rubric, base, &self.library.rubric(id)?))
    }

    pub fn workspace_files(&self, id: &str) -> Result<Vec<String>> {
        Ok(self.library.task(id)?.workspace.paths().map(ToString::to_string).collect())
    }

    pub fn read_workspace_file(&self, id: &str, path: &str) -> Result<FileText> {
        let workspace = self.library.task(id)?.workspace;
        let bytes = workspace.get(path).map(|entry| entry.blob.read()).transpose()?;
        Ok(FileText::new(path, bytes.as_deref()))
    }

    pub fn patch_view(&self, id: &str, path: &str) -> Result<Vec<DiffFile>> {
        let full = self.path_in_task(id, path)?;
        Ok(Patch::parse(&files::read(&full)?.unwrap_or_default()).map_err(|error| error.in_file(&full))?.view())
    }

    /// Everything in a task's folder but its workspace.
    pub(super) fn own_files(&self, id: &str) -> Result<Tree> {
        let stamps = self.library.cache_dir().join("stamps").join(id).join("folder");
        let mut files = folder::read_cached(&self.library.task_dir(id)?, &stamps)?;
        files.retain(|path, _| !path.as_bytes().starts_with(b"workspace/"));
        Ok(files)
    }

    fn path_in_task(&self, id: &str, path: &str) -> Result<PathBuf> {
        let path = TreePath::new(path.replace('\\', "/"))?.under(&self.library.task_dir(id)?);
        Ok(self.library.own(&path)?.to_owned())
    }
}

fn save_over<T: Serialize + DeserializeOwned + PartialEq>(path: &Path, value: &T, base: &T, on_disk: &T) -> Result<()> {
    if on_disk != base && on_disk != value {
        return Err(Error::new(ErrorCode::Conflict, "was changed by something else while you were editing it")
            .in_file(path)
            .hint("Look at the other change, then make yours again."));
    }
    toml_file::save(path, value)
}
