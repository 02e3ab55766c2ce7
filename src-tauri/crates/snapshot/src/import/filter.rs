//! A `Selection` at work: which paths it takes, and an account of the others.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use taskwright_model::{Error, Result, TreePath, text};

use super::Imported;
use crate::Selection;
use crate::disk::folders_above;

/// Paths go in relative to the origin's root, and come out relative to the chosen folder.
pub(crate) struct Filter {
    /// Empty, or ends in a slash.
    folder: String,
    include: Gitignore,
    exclude: Gitignore,
    unused: Vec<String>,
    /// A folder's path ends in a slash.
    passed_over: Vec<(Vec<u8>, String)>,
    outside: Vec<Vec<u8>>,
    folder_found: bool,
}

impl Filter {
    pub fn new(selection: &Selection) -> Result<Self> {
        let folder = selection.folder.as_deref().map(|folder| folder.trim_start_matches("./").trim_matches('/'));
        let folder = folder.filter(|folder| !["", "."].contains(folder)).map(TreePath::new).transpose()?;
        Ok(Self {
            folder_found: folder.is_none(),
            folder: folder.map_or(String::new(), |folder| format!("{folder}/")),
            include: globs(&selection.include)?,
            exclude: globs(&selection.exclude)?,
            unused: selection.include.iter().chain(&selection.exclude).map(|glob| as_line(glob)).collect(),
            passed_over: Vec::new(),
            outside: Vec::new(),
        })
    }

    /// Where a file goes, if it is taken.
    pub fn take(&mut self, path: &[u8]) -> Option<TreePath> {
        let Some(inside) = self.inside(path) else {
            self.outside.push(path.to_vec());
            return None;
        };
        let included = self.include.is_empty() || self.matching(true, inside, false).is_some();
        let reason = match self.matching(false, inside, false) {
            Some(glob) => format!("excluded by `{glob}`"),
            None if included => return TreePath::new(inside).ok(),
            None => "not included".to_owned(),
        };
        self.passed_over.push((inside.to_vec(), reason));
        None
    }

    /// Whether anything in this folder could be taken.
    pub fn enter(&mut self, folder: &[u8]) -> bool {
        let path = [folder, b"/"].concat();
        if self.folder.as_bytes().starts_with(&path) {
            return true;
        }
        let Some(inside) = self.inside(folder) else {
            self.outside.push(path);
            return false;
        };
        let Some(glob) = self.matching(false, inside, true) else { return true };
        self.passed_over.push(([inside, b"/"].concat(), format!("excluded by `{glob}`")));
        false
    }

    /// `path` from the chosen folder, if it is in there.
    pub fn inside<'a>(&mut self, path: &'a [u8]) -> Option<&'a [u8]> {
        let inside = path.strip_prefix(self.folder.as_bytes()).filter(|inside| !inside.is_empty());
        self.folder_found |= inside.is_some();
        inside
    }

    /// The include or exclude glob that matches.
    fn matching(&mut self, include: bool, path: &[u8], is_folder: bool) -> Option<String> {
        let globs = if include { &self.include } else { &self.exclude };
        let found = globs.matched_path_or_any_parents(path.to_path_lossy(), is_folder);
        self.unused.retain(|unused| found.inner().is_none_or(|glob| glob.original() != unused));
        if let Match::Ignore(glob) = found { Some(glob.original().to_owned()) } else { None }
    }

    /// Why nothing was taken, if the selection is the reason.
    pub fn why_nothing(&self) -> Option<Error> {
        if !self.folder_found {
            let missing = Error::not_found(format!("has no folder `{}`", self.folder));
            return Some(missing.hint("Give `--folder` a path from the root of the repository or archive."));
        }
        let (path, reason) = self.passed_over.first()?;
        let nothing = format!("has no files left to import: `{}`, for one, is {reason}", path.as_bstr());
        Some(Error::invalid(nothing).hint("Check `--include` and `--exclude`. They are read as `.gitignore` is."))
    }

    /// Lists what was passed over. A folder from which nothing was taken is one entry.
    pub fn account(self, imported: &mut Imported) {
        let taken_from: HashSet<_> = folders_above(imported.tree.paths().map(TreePath::as_bytes));
        let mut groups = BTreeMap::new();
        for (path, reason) in &self.passed_over {
            let top = path.find_iter("/").find(|slash| !taken_from.contains(&path[..*slash]));
            let files = usize::from(!path.ends_with(b"/"));
            *groups.entry((top.map_or(&path[..], |slash| &path[..=slash]), reason)).or_insert(0) += files;
        }
        for ((path, reason), files) in groups {
            let is_counted = path.ends_with(b"/") && files > 0;
            let count = if is_counted { format!(" ({})", text::counted(files, "file")) } else { String::new() };
            imported.leave_out(path, format!("{reason}{count}"));
        }
        let up = "../".repeat(self.folder.matches('/').count());
        for path in &self.outside {
            let beside = path.find_iter("/").find(|slash| !self.folder.as_bytes().starts_with(&path[..=*slash]));
            let top = beside.map_or(&path[..], |slash| &path[..=slash]);
            imported.leave_out([up.as_bytes(), top].concat(), format!("outside `{}`", self.folder));
        }
        imported.warnings.extend(self.unused.iter().map(|glob| format!("The glob `{glob}` matches nothing.")));
    }
}

/// `./src` means the `src` at the root, which `.gitignore` spells `/src`.
fn as_line(glob: &str) -> String {
    glob.trim().strip_prefix("./").map_or(glob.trim().to_owned(), |rest| format!("/{rest}"))
}

fn globs(sources: &[String]) -> Result<Gitignore> {
    let unreadable =
        |error: ignore::Error| Error::invalid(error).hint("Write globs as in `.gitignore`, such as `docs/**`.");
    let mut builder = GitignoreBuilder::new(".");
    for glob in sources {
        builder.add_line(None, &as_line(glob)).map_err(unreadable)?;
    }
    builder.build().map_err(unreadable)
}
