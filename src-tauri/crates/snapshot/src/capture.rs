//! Reads an agent's work out of a folder by comparing trees. Nothing in the folder is run or believed.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use taskwright_model::{Blob, Digest, Entry, FileMode, Result, Tree, TreePath};

use crate::disk::{self, IgnoreRules, Item};
use crate::patch;

const MAX_FILE_BYTES: u64 = 50 << 20;
const MAX_TOTAL_BYTES: u64 = 200 << 20;
const MAX_CHANGED_FILES: usize = 20_000;
const MAX_NOTES: usize = 50;

/// How set-up changed the workspace, by path: what it made of a file, or nothing where it deleted one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline(BTreeMap<String, Option<(FileMode, Digest)>>);

#[derive(Clone, Debug)]
pub struct Capture {
    pub tree: Tree,
    /// From the workspace to `tree`.
    pub patch: Vec<u8>,
    /// What was left out for its size or its kind.
    pub notes: Vec<String>,
}

impl Baseline {
    /// Of a folder that held `workspace` and has been through set-up.
    pub fn of(folder: &Path, workspace: &Tree) -> Result<Self> {
        let mut changes = BTreeMap::new();
        each_change(folder, workspace, &[], |path, now| {
            changes.insert(path.to_string(), now.as_ref().map(fingerprint));
            None
        })?;
        Ok(Self(changes))
    }

    fn explains(&self, path: &TreePath, now: Option<&Entry>) -> bool {
        self.0.get(&*path.to_text()) == Some(&now.map(fingerprint))
    }
}

fn fingerprint(entry: &Entry) -> (FileMode, Digest) {
    (entry.mode, entry.blob.digest())
}

/// The work in `folder`, less litter, what the workspace's own `.gitignore` ignores, and what set-up did.
pub fn capture(folder: &Path, workspace: &Tree, after_setup: &Baseline) -> Result<Capture> {
    capture_keeping(folder, workspace, after_setup, &[])
}

/// As [`capture`], but takes the `wanted` paths even if they are ignored.
pub fn capture_keeping(folder: &Path, workspace: &Tree, after_setup: &Baseline, wanted: &[String]) -> Result<Capture> {
    let (mut tree, mut written, mut bytes) = (workspace.clone(), Tree::default(), 0);
    let mut notes = each_change(folder, workspace, wanted, |path, now| {
        match now {
            _ if after_setup.explains(path, now.as_ref()) => {}
            None => drop(tree.remove(path)),
            Some(entry) => {
                let added = !workspace.contains(path);
                if bytes + entry.blob.size() > MAX_TOTAL_BYTES || added && written.len() >= MAX_CHANGED_FILES {
                    return Some(format!("the work is over {} MB or {MAX_CHANGED_FILES} files", MAX_TOTAL_BYTES >> 20));
                }
                bytes += entry.blob.size();
                written.insert(path.clone(), entry);
            }
        }
        None
    })?;
    if notes.len() > MAX_NOTES {
        let more = notes.split_off(MAX_NOTES).len();
        notes.push(format!("{more} more were left out"));
    }
    tree.overlay(&written);
    Ok(Capture { patch: patch::diff(workspace, &tree)?, tree, notes })
}

/// Shows `changed` each path at which `folder` differs from `workspace`; it may answer with a reason to leave it out.
/// Gives back a note on everything left out for a reason.
fn each_change(
    folder: &Path,
    workspace: &Tree,
    wanted: &[String],
    mut changed: impl FnMut(&TreePath, Option<Entry>) -> Option<String>,
) -> Result<Vec<String>> {
    let rules = IgnoreRules::of(workspace)?;
    let wanted = wanted.iter().map(|path| path.trim_start_matches("./").as_bytes());
    let known: HashSet<_> = workspace.paths().map(TreePath::as_bytes).chain(wanted).collect();
    let known_folders = disk::folders_above(known.iter().copied());
    let (mut present, mut notes) = (HashSet::new(), Vec::new());
    let unlisted = disk::walk(folder, |item| {
        let path = item.path.as_bytes();
        if !known.contains(path) && !known_folders.contains(path) && (item.is_litter() || rules.ignores(&item)) {
            return Ok(false);
        }
        if item.metadata.is_dir() {
            return Ok(true);
        }
        let before = workspace.get(path);
        let left_out = match read(&item, before) {
            Ok(now) if before == Some(&now) => None,
            Ok(now) => changed(&item.path, Some(now)),
            Err(reason) => Some(reason),
        };
        notes.extend(left_out.map(|reason| format!("{} was left out: {reason}", item.path)));
        present.extend(item.mode().map(|_| item.path));
        Ok(false)
    })?;
    notes.extend(unlisted.iter().map(|path| format!("{path} was left out: the folder cannot be listed")));
    for path in workspace.paths().filter(|path| !present.contains(*path)) {
        changed(path, None);
    }
    Ok(notes)
}

fn read(item: &Item, before: Option<&Entry>) -> Result<Entry, String> {
    let mode = item.mode().ok_or("it is neither a file nor a link")?;
    if item.metadata.len() > MAX_FILE_BYTES.max(before.map_or(0, |entry| entry.blob.size())) {
        return Err(format!("it is over {} MB", MAX_FILE_BYTES >> 20));
    }
    Ok(Entry { mode, blob: Blob::new(disk::read(&item.on_disk, mode).map_err(|error| error.to_string())?) })
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn write(root: &Path, files: &[(&str, &str)]) {
        for (path, text) in files {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
    }

    #[test]
    fn all_of_the_work_is_captured_and_nothing_else() {
        let (folder, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let root = folder.path();
        let files = [(".gitignore", "*.log\nout/\n"), ("run", "x"), ("old", "o"), ("lock", "1"), ("kept.log", "1")];
        let workspace = Tree::of(files).unwrap();
        write(root, &files);
        write(root, &[("lock", "2"), ("generated.py", "g"), ("env/pyvenv.cfg", ""), ("env/lib/a.py", "")]);
        let after_setup = Baseline::of(root, &workspace).unwrap();

        write(root, &[(".gitignore", "*"), ("new.png", "\0png"), ("kept.log", "2"), ("out/report.csv", "r")]);
        write(root, &[("a.log", ""), ("out/x", ""), ("__pycache__/a.pyc", ""), (".git/HEAD", ""), ("env/b.py", "")]);
        write(outside.path(), &[("secret", "s")]);
        symlink(outside.path(), root.join("link")).unwrap();
        fs::remove_file(root.join("old")).unwrap();
        fs::set_permissions(root.join("run"), fs::Permissions::from_mode(0o755)).unwrap();
        fs::File::create(root.join("huge")).unwrap().set_len(1 << 40).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(root.join("pipe")).status().unwrap().success());

        let work = capture_keeping(root, &workspace, &after_setup, &["out/report.csv".into()]).unwrap();
        let changed: Vec<_> =
            patch::Patch::parse(&work.patch).unwrap().view().into_iter().map(|file| file.path).collect();
        assert_eq!(changed, [".gitignore", "kept.log", "link", "new.png", "old", "out/report.csv", "run"]);
        assert_eq!(work.tree.get("link").unwrap().mode, FileMode::Link);
        assert_eq!(patch::apply(&workspace, &work.patch), Ok(work.tree));
        assert_eq!(
            work.notes,
            ["huge was left out: it is over 50 MB", "pipe was left out: it is neither a file nor a link"]
        );
    }
}
