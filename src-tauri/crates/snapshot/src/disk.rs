//! Walks a folder that nobody vouches for: links are never followed, and only plain files are opened.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use taskwright_model::{At, FileMode, Result, Tree, TreePath};

use crate::conventions::{BUILD_FOLDERS, LITTER_MARKERS, is_git_path, is_litter};

pub struct Item {
    pub path: TreePath,
    pub on_disk: PathBuf,
    pub metadata: Metadata,
}

impl Item {
    /// Absent for folders, FIFOs, sockets and devices.
    pub fn mode(&self) -> Option<FileMode> {
        #[cfg(unix)]
        if self.metadata.is_file() && std::os::unix::fs::MetadataExt::mode(&self.metadata) & 0o100 != 0 {
            return Some(FileMode::Executable);
        }
        let link = self.metadata.is_symlink().then_some(FileMode::Link);
        self.metadata.is_file().then_some(FileMode::File).or(link)
    }

    /// Whether a tool made this: known by its name, by a marker inside it, or by the build file beside it.
    pub fn is_litter(&self) -> bool {
        let inside = |name: &str| self.on_disk.join(name).symlink_metadata().is_ok();
        let beside = |name: &str| self.on_disk.with_file_name(name).symlink_metadata().is_ok();
        let name = self.path.file_name();
        let built = || BUILD_FOLDERS.iter().any(|(folder, manifest)| name == *folder && beside(manifest));
        is_litter(&name) || self.metadata.is_dir() && (LITTER_MARKERS.into_iter().any(inside) || built())
    }
}

/// A file's bytes, or a link's text.
pub fn read(on_disk: &Path, mode: FileMode) -> io::Result<Vec<u8>> {
    match mode {
        FileMode::Link => Ok(Vec::from_path_lossy(&fs::read_link(on_disk)?).into_owned()),
        FileMode::File | FileMode::Executable => fs::read(on_disk),
    }
}

/// Shows `visit` everything under `root` but `.git`, in order of name, and enters the folders for which it returns true.
/// Gives back the folders that could not be listed.
pub fn walk(root: &Path, mut visit: impl FnMut(Item) -> Result<bool>) -> Result<Vec<TreePath>> {
    let mut waiting = list(root, None).at(root)?;
    let mut unlisted = Vec::new();
    while let Some(item) = waiting.pop() {
        let folder = item.metadata.is_dir().then(|| (item.path.clone(), item.on_disk.clone()));
        if let (true, Some((path, on_disk))) = (visit(item)?, folder) {
            match list(&on_disk, Some(&path)) {
                Ok(items) => waiting.extend(items),
                Err(_) => unlisted.push(path),
            }
        }
    }
    Ok(unlisted)
}

/// Last name first.
fn list(folder: &Path, parent: Option<&TreePath>) -> io::Result<Vec<Item>> {
    let prefix = parent.map_or(Vec::new(), |parent| [parent.as_bytes(), b"/"].concat());
    let mut items = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        let path = TreePath::new([&prefix[..], &Vec::from_os_str_lossy(&name)].concat()).map_err(io::Error::other)?;
        if !is_git_path(&path) {
            items.push(Item { path, on_disk: entry.path(), metadata: entry.metadata()? });
        }
    }
    items.sort_by(|a, b| b.path.cmp(&a.path));
    Ok(items)
}

/// The `.gitignore` files of a tree, by the folder that holds each. The user's global rules play no part.
#[derive(Default)]
pub struct IgnoreRules(HashMap<Vec<u8>, Gitignore>);

impl IgnoreRules {
    pub fn of(tree: &Tree) -> Result<Self> {
        let mut rules = Self::default();
        for (path, entry) in tree.iter().filter(|(path, _)| path.file_name() == ".gitignore") {
            rules.add(path.as_bytes().strip_suffix(b".gitignore").unwrap_or_default(), &entry.blob.read()?);
        }
        Ok(rules)
    }

    /// `folder` is empty or ends in a slash.
    pub fn add(&mut self, folder: &[u8], text: &[u8]) {
        let mut builder = GitignoreBuilder::new(".");
        for line in text.to_str_lossy().trim_start_matches('\u{feff}').lines() {
            // Git passes over a pattern that it cannot read, too.
            builder.add_line(None, line).ok();
        }
        self.0.extend(builder.build().map(|rules| (folder.to_vec(), rules)));
    }

    pub fn ignores(&self, item: &Item) -> bool {
        let path = item.path.as_bytes();
        let nearest_first = path.rfind_iter("/").map(|slash| slash + 1).chain([0]);
        let mut verdicts = nearest_first.filter_map(|split| {
            let rules = self.0.get(&path[..split])?;
            Some(rules.matched_path_or_any_parents(path[split..].to_path_lossy(), item.metadata.is_dir()))
        });
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

/// Every folder above one of `paths`.
pub fn folders_above<'a>(paths: impl Iterator<Item = &'a [u8]>) -> std::collections::HashSet<&'a [u8]> {
    paths.flat_map(|path| path.find_iter("/").map(|slash| &path[..slash])).collect()
}
