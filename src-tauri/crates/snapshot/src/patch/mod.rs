//! Patches in the form that `git diff --binary` writes. Reading is lenient, since people paste them.

mod apply;
mod binary;
mod compare;
mod parse;
mod quoting;
#[cfg(test)]
mod tests;
mod view;
mod write;

use bstr::BString;
use serde::Serialize;
use taskwright_model::{FileMode, Result, Tree, TreePath};
use ts_rs::TS;

pub use binary::Binary;
pub use view::{DiffChange, DiffFile, DiffHunk, DiffLine};

/// The patch that turns `old` into `new`; empty when they are equal.
pub fn diff(old: &Tree, new: &Tree) -> Result<Vec<u8>> {
    Ok(Patch::between(old, new)?.to_bytes())
}

/// `tree` with `patch` applied. An error's line is the line in the patch.
pub fn apply(tree: &Tree, patch: &[u8]) -> Result<Tree> {
    Patch::parse(patch)?.apply(tree)
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patch {
    pub files: Vec<FilePatch>,
}

/// At least one of `old` and `new` is present.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilePatch {
    /// Absent when the file is created.
    pub old: Option<TreePath>,
    /// Absent when the file is deleted.
    pub new: Option<TreePath>,
    pub old_mode: Option<FileMode>,
    pub new_mode: Option<FileMode>,
    /// Whether `old` stays where it is when `new` has another name.
    pub copy: bool,
    pub hunks: Vec<Hunk>,
    pub binary: Option<Binary>,
    /// Git's ids for the content before and after.
    ids: Option<(String, String)>,
    /// Where this file's header is in the patch; 0 unless it was parsed.
    pub patch_line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    /// As in the `@@` line: a side with no lines names the line before the hunk.
    pub old_start: u32,
    pub new_start: u32,
    /// The function that git names after `@@`.
    pub section: BString,
    pub lines: Vec<Line>,
    pub patch_line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub kind: DiffLineKind,
    /// With its line end, if it has one.
    pub text: BString,
    pub old: Option<u32>,
    pub new: Option<u32>,
    pub patch_line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum DiffLineKind {
    Context,
    Added,
    Removed,
}

impl Patch {
    /// This patch less one hunk, for the same tree. A file with nothing left to change is dropped.
    pub fn without_hunk(&self, file: usize, hunk: usize) -> Patch {
        let mut rest = self.clone();
        let Some(changed) = rest.files.get_mut(file).filter(|changed| hunk < changed.hunks.len()) else { return rest };
        let undone = changed.hunks.remove(hunk);
        for later in &mut changed.hunks[hunk..] {
            later.new_start = later.new_start.saturating_add(undone.old_count()).saturating_sub(undone.new_count());
            later.number_lines();
        }
        changed.ids = None;
        let still_changes = changed.is_moved() || changed.mode_change().is_some() || !changed.hunks.is_empty();
        if still_changes { rest } else { self.without_file(file) }
    }

    pub fn without_file(&self, file: usize) -> Patch {
        let others = self.files.iter().enumerate().filter(|(index, _)| *index != file);
        Patch { files: others.map(|(_, other)| other.clone()).collect() }
    }
}

impl FilePatch {
    fn new(old: Option<TreePath>, new: Option<TreePath>) -> Self {
        Self {
            old,
            new,
            old_mode: None,
            new_mode: None,
            copy: false,
            hunks: Vec::new(),
            binary: None,
            ids: None,
            patch_line: 0,
        }
    }

    /// The new name, or the old one of a deleted file.
    pub fn path(&self) -> &TreePath {
        self.new.as_ref().or(self.old.as_ref()).expect("a file patch names a file")
    }

    pub fn added(&self) -> impl Iterator<Item = &Line> {
        self.lines_of(DiffLineKind::Added)
    }

    pub fn removed(&self) -> impl Iterator<Item = &Line> {
        self.lines_of(DiffLineKind::Removed)
    }

    fn lines_of(&self, kind: DiffLineKind) -> impl Iterator<Item = &Line> {
        self.hunks.iter().flat_map(|hunk| &hunk.lines).filter(move |line| line.kind == kind)
    }

    fn is_moved(&self) -> bool {
        self.old.is_some() && self.new.is_some() && self.old != self.new
    }

    fn mode_change(&self) -> Option<(FileMode, FileMode)> {
        self.old_mode.zip(self.new_mode).filter(|(old, new)| old != new)
    }
}

impl Hunk {
    pub fn old_count(&self) -> u32 {
        self.old_lines().count() as u32
    }

    pub fn new_count(&self) -> u32 {
        self.lines.iter().filter(|line| line.kind != DiffLineKind::Removed).count() as u32
    }

    /// The `@@` line, without the section.
    pub fn header(&self) -> String {
        let range = |start: u32, count: u32| if count == 1 { start.to_string() } else { format!("{start},{count}") };
        format!("@@ -{} +{} @@", range(self.old_start, self.old_count()), range(self.new_start, self.new_count()))
    }

    fn old_lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.kind != DiffLineKind::Added)
    }

    fn number_lines(&mut self) {
        let (mut old, mut new) = (self.old_start..u32::MAX, self.new_start..u32::MAX);
        for line in &mut self.lines {
            line.old = if line.kind == DiffLineKind::Added { None } else { old.next() };
            line.new = if line.kind == DiffLineKind::Removed { None } else { new.next() };
        }
    }
}

impl Line {
    fn new(kind: DiffLineKind, text: impl Into<BString>, patch_line: u32) -> Self {
        Self { kind, text: text.into(), old: None, new: None, patch_line }
    }
}
