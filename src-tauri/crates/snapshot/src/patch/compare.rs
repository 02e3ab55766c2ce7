//! Works out the patch between two trees, with git's own diff engine.

use std::collections::HashMap;

use bstr::ByteSlice;
use git2::DiffOptions;
use taskwright_model::{Entry, Error, FileMode, Result, Tree, TreePath};

use super::{Binary, DiffLineKind, FilePatch, Hunk, Line, Patch};
use crate::conventions::is_binary;
use crate::one_commit::blob_id;

type Side<'a> = Option<(&'a TreePath, &'a Entry)>;

impl Patch {
    pub fn between(old: &Tree, new: &Tree) -> Result<Patch> {
        Self::between_with_context(old, new, 3)
    }

    /// With no context, each run of changed lines is a hunk of its own.
    pub fn between_with_context(old: &Tree, new: &Tree, context: usize) -> Result<Patch> {
        let files = pairs(old, new).into_iter().map(|(old, new)| compare(old, new, context));
        Ok(Patch { files: files.collect::<Result<_>>()? })
    }
}

/// Each changed file's two sides. A file that moved unchanged is one pair; a file that became a link is two.
fn pairs<'a>(old: &'a Tree, new: &'a Tree) -> Vec<(Side<'a>, Side<'a>)> {
    let is_link = |entry: &Entry| entry.mode == FileMode::Link;
    let identity = |entry: &Entry| (entry.blob.digest(), is_link(entry));
    let mut gone: HashMap<_, Vec<_>> = HashMap::new();
    for (path, entry) in old.iter().filter(|(path, _)| !new.contains(path)) {
        gone.entry(identity(entry)).or_default().push((path, entry));
    }
    let mut pairs = Vec::new();
    for (path, after) in new.iter() {
        let now = Some((path, after));
        match old.get(path) {
            Some(before) if before == after => {}
            Some(before) if is_link(before) == is_link(after) => pairs.push((Some((path, before)), now)),
            Some(before) => pairs.extend([(Some((path, before)), None), (None, now)]),
            None if after.blob.size() == 0 => pairs.push((None, now)),
            None => pairs.push((gone.get_mut(&identity(after)).and_then(Vec::pop), now)),
        }
    }
    pairs.extend(gone.into_values().flatten().map(|deleted| (Some(deleted), None)));
    pairs.sort_by_key(|(old, new)| new.or(*old).map(|(path, _)| path));
    pairs
}

fn compare(old: Side, new: Side, context: usize) -> Result<FilePatch> {
    let mut file = FilePatch::new(old.map(|(path, _)| path.clone()), new.map(|(path, _)| path.clone()));
    let [old, new] = [old, new].map(|side| side.map(|(_, entry)| entry));
    (file.old_mode, file.new_mode) = (old.map(|entry| entry.mode), new.map(|entry| entry.mode));
    if old.map(|entry| &entry.blob) == new.map(|entry| &entry.blob) {
        return Ok(file);
    }
    let [before, after] = [old, new].map(|side| side.map(|entry| entry.blob.read()).transpose());
    let (before, after) = (before?, after?);
    let id = |bytes: Option<&[u8]>| bytes.map_or(Ok("0".repeat(40)), |bytes| blob_id(bytes).map(|id| id.to_string()));
    file.ids = Some((id(before.as_deref())?, id(after.as_deref())?));
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    if is_binary(&before) || is_binary(&after) {
        file.binary = Some(Binary::Literal(after.into_owned()));
    } else {
        file.hunks =
            hunks(&before, &after, context).map_err(|error| Error::internal(error).in_file(file.path().to_string()))?;
    }
    Ok(file)
}

fn hunks(before: &[u8], after: &[u8], context: usize) -> Result<Vec<Hunk>, git2::Error> {
    let mut options = DiffOptions::new();
    options.context_lines(context as u32).force_text(true).indent_heuristic(true);
    let diff = git2::Patch::from_buffers(before, None, after, None, Some(&mut options))?;
    (0..diff.num_hunks()).map(|index| hunk(&diff, index)).collect()
}

fn hunk(diff: &git2::Patch, index: usize) -> Result<Hunk, git2::Error> {
    let (header, count) = diff.hunk(index)?;
    let mut lines = Vec::with_capacity(count);
    for line in 0..count {
        let line = diff.line_in_hunk(index, line)?;
        let kind = match line.origin() {
            ' ' => DiffLineKind::Context,
            '+' => DiffLineKind::Added,
            '-' => DiffLineKind::Removed,
            _ => continue,
        };
        lines.push(Line::new(kind, line.content(), 0));
    }
    let section = header.header().splitn_str(3, "@@").nth(2).unwrap_or_default().trim_ascii().into();
    let mut hunk = Hunk { old_start: header.old_start(), new_start: header.new_start(), section, lines, patch_line: 0 };
    hunk.number_lines();
    Ok(hunk)
}
