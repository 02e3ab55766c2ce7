//! A tree of files whose contents stay on disk until they are asked for.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Debug, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use ts_rs::TS;

use crate::{Blob, Digest, Error, Result};

/// A relative path with `/` between its parts, which cannot climb out of its tree. It stays bytes until it is shown.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TreePath(Arc<[u8]>);

impl TreePath {
    pub fn new(path: impl AsRef<[u8]>) -> Result<Self> {
        let path = path.as_ref();
        if path.contains(&0) || path.split(|byte| *byte == b'/').any(|part| matches!(part, b"" | b"." | b"..")) {
            return Err(Error::invalid(format!("`{}` is not a path inside the tree", path.as_bstr()))
                .hint("Use a relative path without `..`."));
        }
        Ok(Self(path.into()))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn to_text(&self) -> Cow<'_, str> {
        self.0.to_str_lossy()
    }

    pub fn file_name(&self) -> Cow<'_, str> {
        self.0.rsplit_str("/").next().unwrap_or_default().to_str_lossy()
    }

    /// In lower case and without the dot; empty when there is none.
    pub fn extension(&self) -> String {
        self.file_name().rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
    }

    /// Where this file is when its tree is written to `root`.
    pub fn under(&self, root: &Path) -> PathBuf {
        root.join(self.0.to_path_lossy())
    }
}

impl Display for TreePath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self.0.as_bstr(), out)
    }
}

impl Debug for TreePath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(self.0.as_bstr(), out)
    }
}

impl std::borrow::Borrow<[u8]> for TreePath {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum FileMode {
    File,
    Executable,
    /// The content is the link's text. Links are never followed.
    Link,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub mode: FileMode,
    pub blob: Blob,
}

impl Entry {
    pub fn file(bytes: impl Into<Vec<u8>>) -> Self {
        Self { mode: FileMode::File, blob: Blob::new(bytes) }
    }

    pub fn executable(bytes: impl Into<Vec<u8>>) -> Self {
        Self { mode: FileMode::Executable, blob: Blob::new(bytes) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree(BTreeMap<TreePath, Entry>);

impl Tree {
    /// A tree of ordinary files, from pairs of path and content.
    pub fn of<P: AsRef<[u8]>, C: Into<Vec<u8>>>(files: impl IntoIterator<Item = (P, C)>) -> Result<Self> {
        files.into_iter().map(|(path, content)| Ok((TreePath::new(path)?, Entry::file(content)))).collect()
    }

    pub fn get(&self, path: impl AsRef<[u8]>) -> Option<&Entry> {
        self.0.get(path.as_ref())
    }

    pub fn contains(&self, path: impl AsRef<[u8]>) -> bool {
        self.get(path).is_some()
    }

    pub fn insert(&mut self, path: TreePath, entry: Entry) -> Option<Entry> {
        self.0.insert(path, entry)
    }

    /// Adds an ordinary file.
    pub fn add(&mut self, path: impl AsRef<[u8]>, content: impl Into<Vec<u8>>) -> Result<()> {
        self.insert(TreePath::new(path)?, Entry::file(content));
        Ok(())
    }

    pub fn remove(&mut self, path: impl AsRef<[u8]>) -> Option<Entry> {
        self.0.remove(path.as_ref())
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&TreePath, &Entry) -> bool) {
        self.0.retain(|path, entry| keep(path, entry));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&TreePath, &Entry)> {
        self.0.iter()
    }

    pub fn paths(&self) -> impl Iterator<Item = &TreePath> {
        self.0.keys()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Lays `upper` over this tree. A file or link of ours that stands where `upper` has a folder gives way, and so
    /// does a folder that stands where `upper` has a file.
    pub fn overlay(&mut self, upper: &Tree) {
        for path in upper.paths() {
            for slash in path.0.find_iter("/") {
                self.remove(&path.0[..slash]);
            }
        }
        self.retain(|path, _| !path.0.find_iter("/").any(|slash| upper.contains(&path.0[..slash])));
        self.0.extend(upper.0.clone());
    }

    /// The same files, moved into `folder`.
    pub fn within(&self, folder: &str) -> Result<Tree> {
        let moved = |path: &TreePath| TreePath::new([folder.as_bytes(), b"/", path.as_bytes()].concat());
        self.iter().map(|(path, entry)| Ok((moved(path)?, entry.clone()))).collect()
    }

    /// The files inside `folder`, as a tree of their own.
    pub fn folder(&self, folder: &str) -> Tree {
        let prefix = format!("{folder}/");
        let inside = |path: &TreePath| path.0.strip_prefix(prefix.as_bytes()).map(|rest| TreePath(rest.into()));
        self.iter().filter_map(|(path, entry)| Some((inside(path)?, entry.clone()))).collect()
    }

    pub fn digest(&self) -> Digest {
        let mut listing = Sha256::new();
        for (path, entry) in self.iter() {
            listing.update(path.as_bytes());
            listing.update([0, entry.mode as u8]);
            listing.update(entry.blob.digest().0);
        }
        Digest(listing.finalize().into())
    }
}

impl AsRef<[u8]> for TreePath {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl FromIterator<(TreePath, Entry)> for Tree {
    fn from_iter<I: IntoIterator<Item = (TreePath, Entry)>>(files: I) -> Self {
        Self(files.into_iter().collect())
    }
}

impl IntoIterator for Tree {
    type Item = (TreePath, Entry);
    type IntoIter = std::collections::btree_map::IntoIter<TreePath, Entry>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_cannot_leave_its_tree() {
        for path in ["../x", "/x", "a/../../x", "a//b", ""] {
            assert!(TreePath::new(path).is_err(), "{path}");
        }
    }

    #[test]
    fn an_overlay_wins_over_files_and_folders_in_its_way() {
        let mut work = Tree::of([("tests", "a file"), ("data/old", "x"), ("kept", "y")]).unwrap();
        work.overlay(&Tree::of([("tests/test_a.py", "t"), ("data", "d")]).unwrap());
        assert_eq!(work.paths().map(ToString::to_string).collect::<Vec<_>>(), ["data", "kept", "tests/test_a.py"]);
    }
}
