//! A patch as the window shows it.

use bstr::ByteSlice;
use serde::Serialize;
use taskwright_model::FileMode;
use ts_rs::TS;

use super::{DiffLineKind, FilePatch, Hunk, Line, Patch};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct DiffFile {
    pub path: String,
    /// Where a renamed or copied file came from.
    pub old_path: Option<String>,
    pub change: DiffChange,
    pub binary: bool,
    /// The new mode, when it changed.
    pub mode: Option<FileMode>,
    pub added: u32,
    pub removed: u32,
    pub hunks: Vec<DiffHunk>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum DiffChange {
    Added,
    Deleted,
    Modified,
    Renamed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct DiffHunk {
    pub header: String,
    pub lines: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct DiffLine {
    pub kind: DiffLineKind,
    pub old: Option<u32>,
    pub new: Option<u32>,
    /// Without its line end.
    pub text: String,
}

impl Patch {
    pub fn view(&self) -> Vec<DiffFile> {
        self.files.iter().map(file_view).collect()
    }
}

fn file_view(file: &FilePatch) -> DiffFile {
    let change = match (&file.old, &file.new) {
        (None, _) => DiffChange::Added,
        (_, None) => DiffChange::Deleted,
        _ if file.copy => DiffChange::Added,
        _ if file.is_moved() => DiffChange::Renamed,
        _ => DiffChange::Modified,
    };
    DiffFile {
        path: file.path().to_string(),
        old_path: file.old.as_ref().filter(|_| file.is_moved()).map(ToString::to_string),
        change,
        binary: file.binary.is_some(),
        mode: file.mode_change().map(|(_, new)| new),
        added: file.added().count() as u32,
        removed: file.removed().count() as u32,
        hunks: file.hunks.iter().map(hunk_view).collect(),
    }
}

fn hunk_view(hunk: &Hunk) -> DiffHunk {
    let line_view = |line: &Line| {
        let text = line.text.lines().next().unwrap_or_default().to_str_lossy().into_owned();
        DiffLine { kind: line.kind, old: line.old, new: line.new, text }
    };
    let header = format!("{} {}", hunk.header(), hunk.section).trim_end().to_owned();
    DiffHunk { header, lines: hunk.lines.iter().map(line_view).collect() }
}
