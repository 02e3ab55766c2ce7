//! Rewrites text, paths, files and trees by a map. It detects nothing: only what the map names can change.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use taskwright_decode::{Edit, Handling, Place, Reader, Rewritten, Role, Unreadable};
use taskwright_library::Store;
use taskwright_model::{Blob, Digest, Entry, Error, Job, Private, Result, Tree, TreePath};

use crate::finding::Decision;
use crate::map::{Map, MapEntry, sought};
use crate::scan::{BATCH, content_key};
use crate::search::{FileSearch, Matcher, apart, lines_of};
use crate::setting::Setting;

/// One change that the map makes to a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    /// The id of the finding.
    pub finding: String,
    /// 0 inside a container.
    pub line: u32,
    pub before: String,
    pub after: String,
}

/// Says, of a finding's id, a file and a line, whether to make that replacement.
pub type Only<'a> = &'a (dyn Fn(&str, &TreePath, u32) -> bool + Sync);

pub struct NameMap {
    map: Map,
    matcher: Matcher,
}

impl NameMap {
    pub fn new(map: Map) -> Self {
        Self { matcher: Matcher::new(sought(&map.entries)), map }
    }

    /// This map, with `first` taking precedence.
    pub fn with(&self, first: impl IntoIterator<Item = MapEntry>) -> Self {
        Self::new(Map {
            entries: first.into_iter().chain(self.map.entries.iter().cloned()).collect(),
            ..self.map.clone()
        })
    }

    pub(crate) fn allowing(mut self, allowed: std::collections::BTreeSet<Digest>) -> Self {
        self.map.allowed = allowed;
        self
    }

    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Whether `deid apply` has ever run on the source.
    pub fn is_applied(&self) -> bool {
        self.map.format > 0
    }

    /// For a title, a command or a test's id.
    pub fn rewrite_text(&self, text: &str) -> String {
        let hits = apart(self.matcher.find(text, Setting::of("text")).open);
        let edits: Vec<_> = hits
            .map(|hit| Edit {
                replacement: self.map.entries[hit.owner].rewritten(&text[hit.range.clone()]),
                range: hit.range,
            })
            .collect();
        taskwright_decode::apply(text, &edits)
    }

    pub fn rewrite_path(&self, path: &TreePath) -> Result<TreePath> {
        self.rewriter(&path.to_text(), Digest([0; 32]), None).path(path)
    }

    /// What changes in the content of one original file.
    pub fn replacements(&self, path: &TreePath, original: &[u8]) -> Vec<Replacement> {
        let name = path.to_text();
        let mut rewriter = self.rewriter(&name, Digest::of(original), Some((path, &|_, _, _| true)));
        taskwright_decode::open(&name, original, &mut rewriter);
        rewriter.made
    }

    /// Changed files go to `store`, and the others stay where they are.
    pub fn rewrite_tree(&self, tree: &Private<Tree>, store: &Store, job: &Job) -> Result<Tree> {
        self.tree(tree.reveal(), None, &|bytes| store.put_bytes(&bytes), job)
    }

    pub fn rewrite_tree_where(&self, tree: &Private<Tree>, store: &Store, only: Only, job: &Job) -> Result<Tree> {
        self.tree(tree.reveal(), Some(only), &|bytes| store.put_bytes(&bytes), job)
    }

    /// For files that are in a studio already. Those that change are held in memory.
    pub fn rewrite_again(&self, tree: &Tree) -> Result<Tree> {
        self.tree(tree, None, &|bytes| Ok(Blob::new(bytes)), &Job::silent())
    }

    fn tree(
        &self,
        tree: &Tree,
        only: Option<Only>,
        keep: &(dyn Fn(Vec<u8>) -> Result<Blob> + Sync),
        job: &Job,
    ) -> Result<Tree> {
        let done = AtomicUsize::new(0);
        let file = |(path, entry): (&TreePath, &Entry)| {
            job.go_on()?;
            let count = done.fetch_add(1, Ordering::Relaxed);
            if count.is_multiple_of(256) {
                job.count("Rewriting", count, tree.len());
            }
            let name = path.to_text();
            let mut rewriter = self.rewriter(&name, entry.blob.digest(), only.map(|only| (path, only)));
            let rewritten = taskwright_decode::open(&name, &entry.blob.read()?, &mut rewriter);
            let new_path = rewriter.path(path)?;
            Ok(match rewritten {
                _ if rewriter.is_dropped => None,
                Rewritten::Dropped => None,
                Rewritten::Unchanged => Some((new_path, entry.clone())),
                Rewritten::Changed(bytes) => Some((new_path, Entry { mode: entry.mode, blob: keep(bytes)? })),
            })
        };
        let mut rewritten = Tree::default();
        for batch in tree.iter().collect::<Vec<_>>().chunks(BATCH) {
            let files: Vec<_> = batch.par_iter().copied().with_max_len(16).map(file).collect::<Result<_>>()?;
            for (path, entry) in files.into_iter().flatten() {
                if rewritten.insert(path.clone(), entry).is_some() {
                    return Err(Error::invalid(format!("two files would both be called `{path}`"))
                        .hint("Give one of the names in it another pseudonym."));
                }
            }
        }
        Ok(rewritten)
    }

    fn rewriter<'a>(&'a self, name: &'a str, digest: Digest, only: Option<(&'a TreePath, Only<'a>)>) -> Rewriter<'a> {
        Rewriter {
            map: &self.map,
            search: self.matcher.in_file(Setting::of(name)),
            digest,
            only,
            made: Vec::new(),
            is_dropped: false,
        }
    }
}

struct Rewriter<'a> {
    map: &'a Map,
    search: FileSearch<'a>,
    digest: Digest,
    /// When present, each replacement is put to it, and listed in `made`.
    only: Option<(&'a TreePath, Only<'a>)>,
    made: Vec<Replacement>,
    is_dropped: bool,
}

impl Rewriter<'_> {
    fn path(&mut self, path: &TreePath) -> Result<TreePath> {
        let only = self.only.take();
        let mut new = Vec::new();
        for chunk in path.as_bytes().utf8_chunks() {
            let edits = self.text(&Place { role: Role::Name, ..Place::default() }, chunk.valid());
            new.extend(taskwright_decode::apply(chunk.valid(), &edits).bytes().chain(chunk.invalid().iter().copied()));
        }
        self.only = only;
        TreePath::new(new)
    }
}

impl Reader for Rewriter<'_> {
    fn text(&mut self, place: &Place, text: &str) -> Vec<Edit> {
        let hits = self.search.find(place, text).open;
        self.is_dropped |= hits.iter().any(|hit| self.map.entries[hit.owner].decision == Decision::Drop);
        let mut line_of = lines_of(place, text);
        let mut edits = Vec::new();
        for hit in apart(hits).filter(|_| place.role != Role::Strings) {
            let (entry, found) = (&self.map.entries[hit.owner], &text[hit.range.clone()]);
            let replacement = entry.rewritten(found);
            if let Some((path, only)) = self.only {
                let line = line_of(hit.range.start).unwrap_or(0);
                if !only(&entry.id, path, line) {
                    self.search.spare(found);
                    continue;
                }
                self.made.push(Replacement {
                    finding: entry.id.clone(),
                    line,
                    before: found.to_owned(),
                    after: replacement.clone(),
                });
            }
            edits.push(Edit { range: hit.range, replacement });
        }
        edits
    }

    fn unreadable(&mut self, place: &Place, _: &Unreadable) -> Handling {
        // A scan lists all that is in the originals, so anything else is the author's own addition to a task.
        match self.map.unreadable.get(&content_key(self.digest, place)) {
            Some(Decision::Replace) => Handling::Blank,
            Some(Decision::Drop) => Handling::Drop,
            Some(Decision::Keep) | None => Handling::Keep,
        }
    }
}
