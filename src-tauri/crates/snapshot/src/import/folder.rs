//! A folder as it stands.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;
use taskwright_library::Store;
use taskwright_model::{At, Entry, FileMode, Job, Result, Tree, TreePath};

use super::limits::Tally;
use super::{Filter, Imported};
use crate::Selection;
use crate::disk::{self, IgnoreRules, Item};

/// What is taken although a `.gitignore` names it or it looks like a tool's litter.
pub enum Despite<'a> {
    Nothing,
    /// The files that git tracks, with the further ignore rules of the clone.
    Tracked {
        paths: &'a [Vec<u8>],
        local_rules: &'a [u8],
    },
    Everything,
}

/// All that is kept of a file until the whole folder is known to be within the limits.
struct Listed {
    inside: TreePath,
    from_root: TreePath,
    mode: FileMode,
}

pub fn read_folder(root: &Path, selection: &Selection, store: &Store, job: &Job) -> Result<Imported> {
    read(root, selection, &Despite::Nothing, store, job)
}

pub(super) fn read(
    root: &Path,
    selection: &Selection,
    despite: &Despite,
    store: &Store,
    job: &Job,
) -> Result<Imported> {
    let (tracked, local_rules): (&[Vec<u8>], &[u8]) =
        if let Despite::Tracked { paths, local_rules } = despite { (paths, local_rules) } else { (&[], &[]) };
    let mut kept: HashSet<_> = disk::folders_above(tracked.iter().map(Vec::as_slice));
    kept.extend(tracked.iter().map(Vec::as_slice));
    let mut rules = IgnoreRules::default();
    rules.add(b"", &[local_rules, b"\n", &ignore_file(root)].concat());

    let (mut filter, mut tally) = (Filter::new(selection)?, Tally::default());
    let (mut imported, mut files) = (Imported::default(), Vec::new());
    job.step("Listing files");
    let unlisted = disk::walk(root, |item| {
        job.go_on()?;
        let (path, is_folder) = (item.path.as_bytes(), item.metadata.is_dir());
        tally.entry(path)?;
        let is_kept = matches!(despite, Despite::Everything) || kept.contains(path);
        if let Some(inside) = filter.inside(path)
            && let Some(reason) = reason_to_pass(&item, &rules, is_kept, store)
        {
            imported.leave_out([inside, if is_folder { b"/" } else { b"" }].concat(), reason);
            return Ok(false);
        }
        if is_folder {
            rules.add(&[path, b"/"].concat(), &ignore_file(&item.on_disk));
            return Ok(filter.enter(path));
        }
        if let Some((inside, mode)) = filter.take(path).zip(item.mode()) {
            tally.file(inside.as_bytes(), item.metadata.len())?;
            files.push(Listed { inside, from_root: item.path, mode });
        }
        Ok(false)
    })?;
    unlisted.iter().for_each(|path| imported.leave_out(format!("{path}/"), "the folder cannot be listed"));
    imported.tree = store_all(root, files, store, job)?;
    imported.finish(filter)
}

fn reason_to_pass(item: &Item, rules: &IgnoreRules, is_kept: bool, store: &Store) -> Option<&'static str> {
    let is_folder = item.metadata.is_dir();
    if is_folder && store.root().starts_with(&item.on_disk) {
        Some("it holds Taskwright's own vault")
    } else if !is_folder && item.mode().is_none() {
        Some("neither a file nor a link")
    } else if is_kept {
        None
    } else if item.is_litter() {
        Some("made by a tool")
    } else {
        rules.ignores(item).then_some("ignored by .gitignore")
    }
}

fn ignore_file(folder: &Path) -> Vec<u8> {
    let file = folder.join(".gitignore");
    let is_plain = file.symlink_metadata().is_ok_and(|found| found.is_file());
    is_plain.then(|| std::fs::read(file).ok()).flatten().unwrap_or_default()
}

fn store_all(root: &Path, files: Vec<Listed>, store: &Store, job: &Job) -> Result<Tree> {
    job.count("Reading files", 0, files.len());
    let stored = files.into_par_iter().map(|Listed { inside, from_root, mode }| {
        job.go_on()?;
        let on_disk = from_root.under(root);
        Ok((inside, Entry { mode, blob: store.put_bytes(&disk::read(&on_disk, mode).at(&on_disk)?)? }))
    });
    Ok(stored.collect::<Result<Vec<_>>>()?.into_iter().collect())
}
