//! Trees stored by content, so that a file is kept once however many trees hold it.
//!
//! `objects/AB/REST` is a file's bytes. `trees/DIGEST` lists a tree, and is written last: a tree that has a listing
//! is whole.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::{ByteSlice, ByteVec};
use rayon::prelude::*;
use taskwright_model::{Blob, Digest, Entry, Error, FORMAT, FileMode, Result, Tree, TreePath};

use crate::files;

const MODES: [(FileMode, &str); 3] =
    [(FileMode::File, "file"), (FileMode::Executable, "exec"), (FileMode::Link, "link")];

#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
    objects: Arc<Path>,
}

impl Store {
    pub fn new(root: PathBuf) -> Self {
        Self { objects: root.join("objects").into(), root }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Stores one file's bytes. The blob that comes back holds none of them in memory.
    pub fn put_bytes(&self, bytes: &[u8]) -> Result<Blob> {
        let digest = Digest::of(bytes);
        let path = self.object(digest);
        if !holds(&path, bytes.len() as u64) {
            files::write_unsynced(&path, bytes)?;
        }
        Ok(Blob::stored(self.objects.clone(), digest, bytes.len() as u64))
    }

    pub fn put(&self, tree: &Tree) -> Result<Digest> {
        let blobs: Vec<_> = tree.iter().map(|(_, entry)| &entry.blob).collect();
        blobs.into_par_iter().try_for_each(|blob| {
            let path = self.object(blob.digest());
            if holds(&path, blob.size()) { Ok(()) } else { files::write_unsynced(&path, blob.read()?) }
        })?;
        let mut listing = format!("format {FORMAT}\n");
        for (path, Entry { mode, blob }) in tree.iter() {
            let mode = MODES.iter().find(|(known, _)| known == mode).map_or("file", |(_, name)| name);
            listing += &format!("{mode} {} {} {}\n", blob.digest(), blob.size(), path.as_bytes().escape_bytes());
        }
        let digest = tree.digest();
        files::write_atomic(&self.listing(digest), listing)?;
        Ok(digest)
    }

    pub fn contains(&self, digest: Digest) -> bool {
        self.listing(digest).is_file()
    }

    pub fn get(&self, digest: Digest) -> Result<Tree> {
        let path = self.listing(digest);
        let restore = "Restore it from version control or a backup.";
        let listing = files::read(&path)?.ok_or_else(|| {
            Error::not_found(format!("snapshot {} is missing", digest.short())).in_file(&path).hint(restore)
        })?;
        let listing = String::from_utf8_lossy(&listing);
        let mut lines = listing.lines();
        let format = lines.next().and_then(|header| header.strip_prefix("format ")?.parse().ok());
        files::check_format(format.unwrap_or(FORMAT), &path)?;
        let tree: Option<Tree> = lines.map(|line| self.parse_line(line)).collect();
        tree.filter(|tree| tree.digest() == digest)
            .ok_or_else(|| Error::invalid("does not list the tree that it is named after").in_file(&path).hint(restore))
    }

    fn parse_line(&self, line: &str) -> Option<(TreePath, Entry)> {
        let mut fields = line.splitn(4, ' ');
        let mode = fields.next().and_then(|mode| MODES.iter().find(|(_, name)| *name == mode))?.0;
        let digest = fields.next()?.parse().ok()?;
        let blob = Blob::stored(self.objects.clone(), digest, fields.next()?.parse().ok()?);
        let path = fields.next()?;
        let path = if path.contains('\\') { TreePath::new(Vec::unescape_bytes(path)) } else { TreePath::new(path) };
        Some((path.ok()?, Entry { mode, blob }))
    }

    pub fn trees(&self) -> Result<Vec<Digest>> {
        Ok(files::names_in(&self.root.join("trees"))?.iter().filter_map(|name| name.parse().ok()).collect())
    }

    /// Deletes every tree but `kept`, then every file that none of those holds.
    pub fn keep_only(&self, kept: &HashSet<Digest>) -> Result<()> {
        let mut used = HashSet::new();
        for digest in self.trees()? {
            if kept.contains(&digest) {
                used.extend(self.get(digest)?.iter().map(|(_, entry)| self.object(entry.blob.digest())));
            } else {
                files::remove(&self.listing(digest))?;
            }
        }
        for found in walkdir::WalkDir::new(&self.objects).min_depth(2).into_iter().flatten() {
            if !used.contains(found.path()) {
                files::remove(found.path())?;
            }
        }
        Ok(())
    }

    fn object(&self, digest: Digest) -> PathBuf {
        digest.under(&self.objects)
    }

    fn listing(&self, digest: Digest) -> PathBuf {
        self.root.join(format!("trees/{digest}"))
    }
}

/// Objects are not synced, so after a power cut one may be there and be short.
fn holds(object: &Path, size: u64) -> bool {
    object.symlink_metadata().is_ok_and(|found| found.len() == size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trees_share_files_and_survive_a_sweep() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::new(dir.path().to_owned());
        let kept = Tree::of([(&b"odd \xff\n\\name"[..], "shared")]).unwrap();
        let other = store.put(&Tree::of([("a", "shared"), ("b", "own")]).unwrap()).unwrap();
        let digest = store.put(&kept).unwrap();

        store.keep_only(&HashSet::from([digest])).unwrap();

        let (path, entry) = store.get(digest).unwrap().into_iter().next().unwrap();
        assert!(kept.contains(path));
        assert_eq!(entry.blob.read_text().unwrap(), "shared");
        assert!(store.get(other).is_err() && !store.object(Digest::of("own")).exists());
    }
}
