//! A commit's stored bytes, with LFS files filled and submodules inlined from what is on this machine.

use std::collections::HashMap;
use std::sync::LazyLock;

use bstr::ByteSlice;
use rayon::prelude::*;
use regex::bytes::Regex;
use taskwright_library::Store;
use taskwright_model::{At, Blob, Digest, Entry, Error, FileMode, Job, Result, TreePath, text};

use super::limits::Tally;
use super::{Filter, Imported};
use crate::Selection;
use crate::conventions::is_git_path;
use crate::git::{Commit, Listing, Objects, Repository};
use crate::one_commit::file_mode;

const MAX_POINTER_BYTES: usize = 1024;
const MISSING_NAMED: usize = 20;

static LFS_POINTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\Aversion https://\S+/spec/v1\r?\n(?s-u:.*?)oid sha256:([0-9a-f]{64})\r?\nsize [0-9]+")
        .expect("the pattern is fixed")
});

/// Reads commits of one repository. A file that two of them share is read once.
pub struct CommitReader<'a> {
    repository: &'a Repository,
    selection: &'a Selection,
    store: &'a Store,
    job: &'a Job,
    known: HashMap<String, Blob>,
}

/// One commit on its way to a tree.
struct Reading {
    filter: Filter,
    tally: Tally,
    imported: Imported,
    missing: Vec<String>,
}

struct File {
    path: TreePath,
    mode: FileMode,
    id: String,
}

enum Content {
    Whole(Blob),
    /// An LFS pointer whose content is not on this machine.
    Pointer(Blob),
    Missing,
}

impl<'a> CommitReader<'a> {
    pub fn new(repository: &'a Repository, selection: &'a Selection, store: &'a Store, job: &'a Job) -> Self {
        Self { repository, selection, store, job, known: HashMap::new() }
    }

    pub fn read(&mut self, commit: &Commit) -> Result<Imported> {
        let filter = Filter::new(self.selection)?;
        let mut reading = Reading { filter, tally: Tally::default(), imported: Imported::default(), missing: vec![] };
        self.job.step(format!("Reading commit {}", commit.short_id()));
        self.add(self.repository, commit, Vec::new(), &mut reading)?;
        if reading.missing.is_empty() {
            return reading.imported.finish(reading.filter);
        }
        reading.missing.sort();
        let (count, name) = (reading.missing.len(), commit.short_id());
        let named = reading.missing[..count.min(MISSING_NAMED)].join(", ");
        let more = if count > MISSING_NAMED { ", …" } else { "" };
        let lacking = text::counted(count, "file");
        Err(Error::not_found(format!("is a partial clone that is missing {lacking} of commit {name}: {named}{more}"))
            .in_file(self.repository.place())
            .hint(format!("Nothing was fetched. Run `git checkout {name}` there to fetch them, or `--exclude` them.")))
    }

    /// Adds a commit of the repository, or of a submodule at `prefix`.
    fn add(&mut self, repository: &Repository, commit: &Commit, prefix: Vec<u8>, reading: &mut Reading) -> Result<()> {
        let mut objects = repository.objects()?;
        let (mut folders, mut files) = (vec![(prefix.clone(), commit.tree.clone())], Vec::new());
        while let Some((folder, id)) = folders.pop() {
            self.job.go_on()?;
            let Some(listing) = Listing::read(&mut *objects, &id)? else {
                reading.missing.push(format!("{}*", folder.as_bstr()));
                continue;
            };
            for (name, listed) in listing.0 {
                let path = [&folder[..], &name].concat();
                reading.tally.entry(&path)?;
                if name.contains(&b'/') || TreePath::new(&name).ok().is_none_or(|name| is_git_path(&name)) {
                    reading.imported.leave_out(&path, "git itself refuses this name");
                } else if let Some(mode) = file_mode(listed.mode) {
                    files.extend(reading.filter.take(&path).map(|path| File { path, mode, id: listed.id }));
                } else if !reading.filter.enter(&path) {
                    continue;
                } else if listed.is_submodule() {
                    let inside = [&path[..], b"/"].concat();
                    match repository.submodule(&path[prefix.len()..].to_path_lossy(), &listed.id) {
                        Some((clone, pinned)) => self.add(&clone, &pinned, inside, reading)?,
                        None => reading.leave_out_submodule(&inside, &listed.id),
                    }
                } else {
                    folders.push(([&path[..], b"/"].concat(), listed.id));
                }
            }
        }
        for file in &files {
            let size = match self.known.get(&file.id) {
                Some(blob) => Some(blob.size()),
                None => objects.size(&file.id)?,
            };
            reading.tally.file(file.path.as_bytes(), size.unwrap_or(0))?;
        }
        self.add_files(repository, files, reading)
    }

    fn add_files(&mut self, repository: &Repository, files: Vec<File>, reading: &mut Reading) -> Result<()> {
        let read_share = |share: &[File]| {
            let mut objects = repository.objects()?;
            share.iter().map(|file| self.content(repository, &mut *objects, file)).collect::<Result<Vec<_>>>()
        };
        let share = files.len().div_ceil(rayon::current_num_threads()).max(200);
        let contents = files.par_chunks(share).map(read_share).collect::<Result<Vec<_>>>()?;
        for (File { path, mode, id }, content) in files.into_iter().zip(contents.into_iter().flatten()) {
            let blob = match content {
                Content::Whole(blob) => self.known.entry(id).or_insert(blob).clone(),
                Content::Pointer(blob) => {
                    let reason = "its Git LFS content is missing here, so the pointer stands in: run `git lfs fetch`";
                    reading.imported.leave_out(&path, reason);
                    blob
                }
                Content::Missing => {
                    reading.missing.push(path.to_string());
                    continue;
                }
            };
            reading.imported.tree.insert(path, Entry { mode, blob });
        }
        Ok(())
    }

    fn content(&self, repository: &Repository, objects: &mut dyn Objects, file: &File) -> Result<Content> {
        self.job.go_on()?;
        if let Some(blob) = self.known.get(&file.id) {
            return Ok(Content::Whole(blob.clone()));
        }
        let Some(bytes) = objects.read(&file.id)? else { return Ok(Content::Missing) };
        let Some(pointer) = (bytes.len() < MAX_POINTER_BYTES).then(|| LFS_POINTER.captures(&bytes)).flatten() else {
            return self.store.put_bytes(&bytes).map(Content::Whole);
        };
        let id = pointer[1].to_str_lossy();
        let object = repository.lfs_object(&id);
        if let Some(found) = object.metadata().ok().filter(|found| found.is_file()) {
            Tally::default().file(file.path.as_bytes(), found.len())?;
            let filled = std::fs::read(&object).at(&object)?;
            if Digest::of(&filled).to_string() == id {
                return self.store.put_bytes(&filled).map(Content::Whole);
            }
        }
        self.store.put_bytes(&bytes).map(Content::Pointer)
    }
}

impl Reading {
    fn leave_out_submodule(&mut self, path: &[u8], pinned: &str) {
        let inside = self.filter.inside(path).unwrap_or(path);
        let pinned = &pinned[..10];
        let reason = format!("a submodule whose commit {pinned} is missing here: run `git submodule update --init`");
        self.imported.leave_out(inside, reason);
    }
}

/// The path of every file and submodule in a commit, without reading any of them.
pub(super) fn tracked_paths(repository: &Repository, commit: &Commit) -> Result<Vec<Vec<u8>>> {
    let (mut objects, mut tally) = (repository.objects()?, Tally::default());
    let (mut folders, mut paths) = (vec![(Vec::new(), commit.tree.clone())], Vec::new());
    while let Some((folder, id)) = folders.pop() {
        for (name, listed) in Listing::read(&mut *objects, &id)?.unwrap_or_default().0 {
            let path = [&folder[..], &name].concat();
            tally.entry(&path)?;
            if listed.is_folder() { folders.push(([&path[..], b"/"].concat(), listed.id)) } else { paths.push(path) }
        }
    }
    Ok(paths)
}
