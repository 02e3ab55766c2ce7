//! Browsing a source's history. All of it is original text, for the author's eyes only.

use std::path::Path;

use serde::Serialize;
use taskwright_deid::vault::Source;
use taskwright_model::{Job, Result};
use taskwright_snapshot::patch::{DiffFile, Patch};
use taskwright_snapshot::{
    Commit, CommitSuggestion, CommitSummary, OriginKind, Place, Repository, changed_files, promising_commits,
};
use ts_rs::TS;

use super::Studio;
use crate::api::operations;

const PREVIEWED_COMMITS: usize = 50;

operations! {
    inspect_origin(path: String) -> OriginPreview;
    source_commits(name: String, offset: usize, limit: usize) -> Vec<CommitSummary>;
    suggest_commits(name: String, limit: usize) with job -> Vec<CommitSuggestion>;
    commit_diff(name: String, rev: String) with job -> Vec<DiffFile>;
}

/// What can be told of a place before it is imported.
#[derive(Clone, Debug, Serialize, TS)]
pub struct OriginPreview {
    pub kind: OriginKind,
    /// A suggested name for the source.
    pub name: String,
    /// The newest, where the repository is on this machine.
    pub commits: Vec<CommitSummary>,
}

impl Studio {
    pub fn inspect_origin(&self, path: &str) -> Result<OriginPreview> {
        let place = Place::find(Path::new(path), &self.host)?;
        let mut commits = Vec::new();
        if let Some(repository) = place.repository()
            && let Some(head) = repository.find_commit("HEAD")?
        {
            commits = page(repository, &head, 0, PREVIEWED_COMMITS)?;
        }
        Ok(OriginPreview { kind: place.kind(), name: place.suggested_name(), commits })
    }

    /// From the imported commit back. A source without a history has none.
    pub fn source_commits(&self, name: &str, offset: &usize, limit: &usize) -> Result<Vec<CommitSummary>> {
        let source = self.vault().source(name)?;
        if source.head_revision().commit.is_none() {
            return Ok(Vec::new());
        }
        let (repository, head) = self.imported_commit(&source)?;
        page(&repository, &head, *offset, *limit)
    }

    /// The commits that would make good tasks, best first.
    pub fn suggest_commits(&self, name: &str, limit: &usize, job: &Job) -> Result<Vec<CommitSuggestion>> {
        let source = self.vault().source(name)?;
        let (repository, head) = self.imported_commit(&source)?;
        Ok(promising_commits(&repository, &head, &source.selection, job)?.into_iter().take(*limit).collect())
    }

    pub fn commit_diff(&self, name: &str, rev: &str, job: &Job) -> Result<Vec<DiffFile>> {
        let source = self.vault().source(name)?;
        let (repository, commit) = self.vault().commit(&source, rev, &self.host)?;
        let [before, after] = changed_files(&repository, &commit, &source.selection, job)?;
        Ok(Patch::between(&before, &after)?.view())
    }

    fn imported_commit(&self, source: &Source) -> Result<(Repository, Commit)> {
        self.vault().commit(source, source.head_revision().commit.as_deref().unwrap_or("HEAD"), &self.host)
    }
}

fn page(repository: &Repository, head: &Commit, offset: usize, limit: usize) -> Result<Vec<CommitSummary>> {
    repository.log(head)?.skip(offset).take(limit).map(|commit| Ok(commit?.summary())).collect()
}
