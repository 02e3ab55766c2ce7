//! Applies a patch to a tree. Lines match whatever blanks they end in, and a file keeps its own line ends.

use bstr::ByteSlice;
use taskwright_model::{Blob, Entry, Error, FileMode, Result, Tree};

use super::{Binary, DiffLineKind, FilePatch, Hunk, Patch, binary};
use crate::one_commit::blob_id;

impl Patch {
    pub fn apply(&self, tree: &Tree) -> Result<Tree> {
        let mut patched = tree.clone();
        for file in &self.files {
            file.apply(tree, &mut patched)?;
        }
        for file in self.files.iter().filter(|file| file.old != file.new) {
            file.check_room(&patched)?;
        }
        Ok(patched)
    }
}

impl FilePatch {
    fn error(&self, line: u32, cause: impl std::fmt::Display) -> Error {
        let error = Error::invalid(format!("{}: {cause}", self.old.as_ref().unwrap_or(self.path())));
        let error = error.hint("Make the patch again from the workspace as it is now, with `git diff --binary`.");
        if line == 0 { error } else { error.at_line(line) }
    }

    fn apply(&self, original: &Tree, tree: &mut Tree) -> Result<()> {
        let before = match &self.old {
            Some(old) if self.copy => original.get(old).or(tree.get(old)).cloned(),
            Some(old) => tree.remove(old),
            None => None,
        };
        // `diff -N` shows a new file as a change to an empty one.
        let from_nothing = self.old.is_none() || matches!(&self.hunks[..], [only] if only.old_start == 0);
        if before.is_none() && !from_nothing {
            return Err(self.error(self.patch_line, "the patch changes this file, but there is no such file"));
        }
        let blob = self.content(before.as_ref().map_or(Blob::new(""), |entry| entry.blob.clone()))?;
        match &self.new {
            None if blob.size() > 0 && !self.hunks.is_empty() => {
                Err(self
                    .error(self.patch_line, "the patch deletes this file, but the file has more lines than it shows"))
            }
            None => Ok(()),
            Some(new) if tree.contains(new) => {
                Err(self.error(self.patch_line, format!("the patch creates `{new}`, which already exists")))
            }
            Some(new) => {
                let kept = before.map(|entry| entry.mode);
                let mode = self.mode_change().map(|(_, mode)| mode).or(kept).or(self.new_mode);
                tree.insert(new.clone(), Entry { mode: mode.unwrap_or(FileMode::File), blob });
                Ok(())
            }
        }
    }

    /// Nothing may be written through a link, or be both a file and a folder.
    fn check_room(&self, tree: &Tree) -> Result<()> {
        let path = self.path().as_bytes();
        let holds_files = || tree.paths().any(|other| matches!(other.as_bytes().strip_prefix(path), Some([b'/', ..])));
        if tree.contains(path) && (path.find_iter("/").any(|slash| tree.contains(&path[..slash])) || holds_files()) {
            return Err(self.error(self.patch_line, "a file, link or folder of the tree stands in its way"));
        }
        Ok(())
    }

    fn content(&self, before: Blob) -> Result<Blob> {
        match &self.binary {
            None if self.hunks.is_empty() => Ok(before),
            None => self.patched_text(&before.read()?).map(Blob::new),
            Some(_) if self.new.is_none() => Ok(Blob::new("")),
            Some(change) => self.patched_binary(change, &before.read()?).map(Blob::new),
        }
    }

    fn patched_binary(&self, change: &Binary, before: &[u8]) -> Result<Vec<u8>> {
        let differs = || self.error(self.patch_line, "this binary file is not the one that the patch was made from");
        let expected = self.ids.as_ref().map(|(old, _)| old).filter(|id| id.len() == 40 && self.old.is_some());
        match change {
            Binary::Omitted => {
                Err(self.error(self.patch_line, "the patch says that this binary file differs, not how"))
            }
            _ if expected.is_some() && expected != Some(&blob_id(before)?.to_string()) => Err(differs()),
            Binary::Literal(bytes) => Ok(bytes.clone()),
            Binary::Delta(delta) => binary::apply_delta(before, delta).ok_or_else(differs),
        }
    }

    fn patched_text(&self, before: &[u8]) -> Result<Vec<u8>> {
        let lines: Vec<_> = before.lines_with_terminator().collect();
        let (mut after, mut done, mut drift) = (Vec::with_capacity(before.len()), 0, 0);
        for (index, hunk) in self.hunks.iter().enumerate() {
            let count = hunk.old_count() as usize;
            let stated = (hunk.old_start as usize).saturating_sub(usize::from(count > 0));
            let expected = stated.saturating_add_signed(drift);
            let at = hunk.find(&lines, done, expected).ok_or_else(|| {
                let cause = hunk.mismatch(&lines, expected);
                self.error(hunk.patch_line, format!("hunk {} ({}) does not apply: {cause}", index + 1, hunk.header()))
            })?;
            lines[done..at].iter().for_each(|line| push_line(&mut after, line));
            hunk.write_over(&lines[at..at + count], &mut after);
            (done, drift) = (at + count, at as isize - stated as isize);
        }
        lines[done..].iter().for_each(|line| push_line(&mut after, line));
        Ok(after)
    }
}

impl Hunk {
    /// The place nearest to `expected`, and not before `first`, that holds this hunk's old lines.
    fn find(&self, lines: &[&[u8]], first: usize, expected: usize) -> Option<usize> {
        let wanted: Vec<_> = self.old_lines().collect();
        let last = lines.len().checked_sub(wanted.len()).filter(|last| *last >= first)?;
        let expected = expected.clamp(first, last);
        let outwards = (0..=last - first).flat_map(|step| [Some(expected + step), expected.checked_sub(step + 1)]);
        let mut places = outwards.flatten().filter(|at| (first..=last).contains(at));
        places.find(|&at| wanted.iter().zip(&lines[at..]).all(|(wanted, line)| alike(&wanted.text, line)))
    }

    fn mismatch(&self, lines: &[&[u8]], at: usize) -> String {
        let shown = |line: &[u8]| format!("`{:.80}`", line.trim_ascii_end().to_str_lossy());
        let difference = self.old_lines().zip(at..).find_map(|(wanted, index)| match lines.get(index) {
            Some(line) if alike(&wanted.text, line) => None,
            Some(line) => Some(format!("line {} is {}, not {}", index + 1, shown(line), shown(&wanted.text))),
            None => Some(format!("the file ends before {}", shown(&wanted.text))),
        });
        difference.unwrap_or_else(|| "it overlaps the hunk before it".into())
    }

    /// Writes the new side of this hunk, given the file's own lines for the old side.
    fn write_over(&self, found: &[&[u8]], out: &mut Vec<u8>) {
        let mut ends = self.old_lines().zip(found).map(|(wanted, line)| (line_end(&wanted.text), line_end(line)));
        let converted = ends.find(|(patch, file)| patch != file && !patch.is_empty() && !file.is_empty());
        let mut found = found.iter().copied();
        for line in &self.lines {
            match (line.kind, converted) {
                (DiffLineKind::Context, _) => push_line(out, found.next().unwrap_or_default()),
                (DiffLineKind::Removed, _) => drop(found.next()),
                (DiffLineKind::Added, Some((from, to))) if line_end(&line.text) == from => {
                    push_line(out, &[&line.text[..line.text.len() - from.len()], to.as_bytes()].concat());
                }
                (DiffLineKind::Added, _) => push_line(out, &line.text),
            }
        }
    }
}

fn alike(a: &[u8], b: &[u8]) -> bool {
    let bare = |line| <[u8]>::strip_prefix(line, b"\xef\xbb\xbf").unwrap_or(line).trim_ascii_end();
    bare(a) == bare(b)
}

fn line_end(line: &[u8]) -> &'static str {
    ["\r\n", "\n"].into_iter().find(|end| line.ends_with_str(end)).unwrap_or_default()
}

/// A line that was last in its file may no longer be.
fn push_line(out: &mut Vec<u8>, line: &[u8]) {
    if out.last().is_some_and(|end| *end != b'\n') {
        out.push(b'\n');
    }
    out.extend_from_slice(line);
}
