//! Trees to folders and back. Links are stored as their text and never followed, in either direction.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bstr::{ByteSlice, ByteVec};
use rayon::prelude::*;
use taskwright_model::{At, Blob, Digest, Entry, Error, FileMode, Result, Tree, TreePath};
use walkdir::WalkDir;

use crate::files;

/// What tools leave in a folder that a person works in. History would also show an agent the answer.
const LITTER: [&str; 4] = [".git", "__pycache__", ".pytest_cache", ".DS_Store"];

/// A file changed this recently could change again without its times moving.
const SETTLING: Duration = Duration::from_millis(50);

/// The digest of a file's place, size and times, to the digest of its content.
type Stamps = HashMap<Digest, Digest>;

/// Everything in `dir` but litter and special files. A missing folder is an empty tree.
///
/// Contents stay on disk, so the tree is good for as long as the folder is left alone.
pub fn read(dir: &Path) -> Result<Tree> {
    Ok(read_with(dir, &Stamps::new())?.0)
}

/// As `read`, without opening the files that `cache` shows to be unchanged.
pub fn read_cached(dir: &Path, cache: &Path) -> Result<Tree> {
    let stored = fs::read(cache).unwrap_or_default();
    let (digests, _) = stored.as_chunks::<32>();
    let known: Stamps = digests.chunks_exact(2).map(|pair| (Digest(pair[0]), Digest(pair[1]))).collect();
    let (tree, stamps) = read_with(dir, &known)?;
    if stamps != known {
        let bytes: Vec<u8> = stamps.iter().flat_map(|(stamp, content)| [stamp.0, content.0]).flatten().collect();
        // A studio on a read-only disk still opens.
        let _ = files::write_unsynced(cache, bytes);
    }
    Ok(tree)
}

fn read_with(dir: &Path, known: &Stamps) -> Result<(Tree, Stamps)> {
    if !dir.exists() {
        return Ok(Default::default());
    }
    if !dir.is_dir() {
        return Err(Error::invalid("is a file, where a folder is expected").in_file(dir).hint("Move or rename it."));
    }
    let is_litter = |name: &str| LITTER.contains(&name) || name.starts_with(files::UNFINISHED);
    let mut paths = Vec::new();
    for found in
        WalkDir::new(dir).min_depth(1).into_iter().filter_entry(|e| !is_litter(&e.file_name().to_string_lossy()))
    {
        let found = found.map_err(std::io::Error::from).at(dir)?;
        if found.file_type().is_file() || found.file_type().is_symlink() {
            paths.push(found.into_path());
        }
    }
    let read_one = |path: PathBuf| Ok((relative(dir, &path)?, entry_at(path, known)?));
    let entries: Vec<_> = paths.into_par_iter().with_min_len(64).map(read_one).collect::<Result<_>>()?;
    let stamps = entries.iter().filter_map(|(_, (entry, stamp))| Some(((*stamp)?, entry.blob.digest()))).collect();
    Ok((entries.into_iter().map(|(path, (entry, _))| (path, entry)).collect(), stamps))
}

/// The place of `path` in a tree whose root is `dir`.
pub fn relative(dir: &Path, path: &Path) -> Result<TreePath> {
    let inside = Vec::from_path_lossy(path.strip_prefix(dir).unwrap_or(path));
    TreePath::new(inside.replace(std::path::MAIN_SEPARATOR_STR, "/"))
}

fn entry_at(path: PathBuf, known: &Stamps) -> Result<(Entry, Option<Digest>)> {
    let found = fs::symlink_metadata(&path).at(&path)?;
    if found.is_symlink() {
        let text = Vec::from_path_lossy(&fs::read_link(&path).at(&path)?).into_owned();
        return Ok((Entry { mode: FileMode::Link, blob: Blob::new(text) }, None));
    }
    let stamp = stamp(&path, &found);
    let digest = match stamp.and_then(|stamp| known.get(&stamp)) {
        Some(digest) => *digest,
        None => Digest::of(fs::read(&path).at(&path)?),
    };
    let mode = if system::is_executable(&found) { FileMode::Executable } else { FileMode::File };
    Ok((Entry { mode, blob: Blob::on_disk(path, digest, found.len()) }, stamp))
}

fn stamp(path: &Path, found: &Metadata) -> Option<Digest> {
    let changed = system::changed_at(found)?;
    let since_epoch = changed.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_nanos();
    let parts = [path.as_os_str().as_encoded_bytes(), &found.len().to_le_bytes(), &since_epoch.to_le_bytes()];
    (changed.elapsed().ok()? > SETTLING).then(|| Digest::of(parts.concat()))
}

/// Lays `tree` over `dir`. Whatever is in a file's way is removed, so nothing is ever written through a link.
pub fn write(tree: &Tree, dir: &Path) -> Result<()> {
    fs::create_dir_all(dir).at(dir)?;
    let mut folders = HashSet::new();
    for path in tree.paths() {
        let bytes = path.as_bytes();
        for folder in bytes.find_iter("/").map(|slash| &bytes[..slash]) {
            if tree.contains(folder) {
                return Err(Error::invalid(format!("`{}` is both a file and a folder", folder.as_bstr())));
            }
            if folders.insert(folder) {
                make_folder(&dir.join(folder.to_path_lossy()))?;
            }
        }
    }
    let entries: Vec<_> = tree.iter().collect();
    entries.into_par_iter().with_min_len(64).try_for_each(|(path, entry)| write_entry(entry, &path.under(dir)))
}

fn make_folder(path: &Path) -> Result<()> {
    if fs::symlink_metadata(path).is_ok_and(|found| found.is_dir()) {
        return Ok(());
    }
    files::remove(path)?;
    fs::create_dir(path).at(path)
}

fn write_entry(entry: &Entry, path: &Path) -> Result<()> {
    let content = entry.blob.read()?;
    files::remove(path)?;
    if entry.mode == FileMode::Link {
        return system::link(&content.to_path_lossy(), path).at(path);
    }
    let mut file = File::create_new(path).at(path)?;
    if entry.mode == FileMode::Executable {
        system::make_executable(&file).at(path)?;
    }
    file.write_all(&content).at(path)
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    use super::*;

    pub fn link(text: &Path, at: &Path) -> std::io::Result<()> {
        std::os::unix::fs::symlink(text, at)
    }

    pub fn is_executable(found: &Metadata) -> bool {
        found.mode() & 0o100 != 0
    }

    pub fn make_executable(file: &File) -> std::io::Result<()> {
        file.set_permissions(fs::Permissions::from_mode(0o755))
    }

    /// The status time, which, unlike the modification time, no program can set back.
    pub fn changed_at(found: &Metadata) -> Option<SystemTime> {
        let since_epoch = Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec().try_into().ok()?);
        Some(SystemTime::UNIX_EPOCH + since_epoch)
    }
}

#[cfg(not(unix))]
mod system {
    use super::*;

    /// As git does without the right to make links: a file that holds the link's text.
    pub fn link(text: &Path, at: &Path) -> std::io::Result<()> {
        fs::write(at, text.as_os_str().as_encoded_bytes())
    }

    pub fn is_executable(_: &Metadata) -> bool {
        false
    }

    pub fn make_executable(_: &File) -> std::io::Result<()> {
        Ok(())
    }

    pub fn changed_at(found: &Metadata) -> Option<SystemTime> {
        found.modified().ok()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_tree_comes_back_as_it_was_written() {
        let dir = tempfile::tempdir().unwrap();
        let mut tree = Tree::of([(&b"caf\xe9/a.txt"[..], "a")]).unwrap();
        tree.insert(TreePath::new("run").unwrap(), Entry::executable("#!/bin/sh"));
        tree.insert(TreePath::new("loop").unwrap(), Entry { mode: FileMode::Link, blob: Blob::new("loop") });
        write(&tree, dir.path()).unwrap();
        assert_eq!(read(dir.path()).unwrap(), tree);
    }

    #[test]
    fn nothing_is_written_through_a_link() {
        let (dir, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        system::link(outside.path(), &dir.path().join("tests")).unwrap();
        write(&Tree::of([("tests/a", "x")]).unwrap(), dir.path()).unwrap();
        assert!(dir.path().join("tests/a").exists() && !outside.path().join("a").exists());
    }

    #[test]
    fn the_cache_never_hides_an_edit() {
        let root = tempfile::tempdir().unwrap();
        let (dir, cache) = (root.path().join("w"), root.path().join("cache"));
        for content in ["one", "two", "six"] {
            let tree = Tree::of([("a", content)]).unwrap();
            write(&tree, &dir).unwrap();
            std::thread::sleep(SETTLING * 2);
            assert_eq!(read_cached(&dir, &cache).unwrap(), tree);
        }
    }
}
