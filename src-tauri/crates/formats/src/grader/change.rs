//! The difference between two trees, as whole files that need no tool to apply.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use taskwright_model::{Blob, Entry, FileMode, Result, Tree, TreePath};

/// Path to target. Harbor refuses a task that holds a link which dangles or leaves it, so links travel as text.
pub type Links = BTreeMap<String, String>;

#[derive(Default, Serialize, Deserialize)]
pub struct Change {
    /// Where the files are, from the grader's root.
    pub folder: String,
    #[serde(skip)]
    pub files: Tree,
    /// Archives and uploads do not all keep modes.
    pub executables: Vec<String>,
    pub links: Links,
    pub removed: Vec<String>,
}

impl Change {
    pub fn adding(tree: &Tree) -> Result<Self> {
        Self::between(&Tree::default(), tree)
    }

    pub fn between(old: &Tree, new: &Tree) -> Result<Self> {
        let removed = old.paths().filter(|path| !new.contains(path)).map(ToString::to_string).collect();
        let mut change = Self { removed, ..Self::default() };
        for (path, entry) in new.iter().filter(|(path, entry)| old.get(path) != Some(entry)) {
            if entry.mode == FileMode::Link {
                change.links.insert(path.to_string(), entry.blob.read_text()?);
                continue;
            }
            change.executables.extend((entry.mode == FileMode::Executable).then(|| path.to_string()));
            change.files.insert(path.clone(), entry.clone());
        }
        Ok(change)
    }

    /// Puts its files into `folder` of `grader`.
    pub fn stowed(self, grader: &mut Tree, folder: &str) -> Result<Self> {
        grader.overlay(&self.files.within(folder)?);
        Ok(Self { folder: folder.to_owned(), ..self })
    }

    /// `files` are what was in its folder.
    pub fn apply(&self, tree: &Tree, files: Tree) -> Result<Tree> {
        let mode_of = |path: &TreePath| match self.executables.contains(&path.to_string()) {
            true => FileMode::Executable,
            false => FileMode::File,
        };
        let written = files.into_iter().filter(|(_, entry)| entry.mode != FileMode::Link);
        let mut written: Tree =
            written.map(|(path, entry)| (path.clone(), Entry { mode: mode_of(&path), ..entry })).collect();
        for (path, target) in &self.links {
            written.insert(TreePath::new(path)?, Entry { mode: FileMode::Link, blob: Blob::new(target.as_str()) });
        }
        let mut tree = tree.clone();
        self.removed.iter().for_each(|path| drop(tree.remove(path)));
        tree.overlay(&written);
        Ok(tree)
    }
}
