//! The sources in the vault: importing, describing, backing up and forgetting them.

use std::path::Path;

use serde::{Deserialize, Serialize};
use taskwright_deid::vault::{Source, Vault};
use taskwright_model::{Job, Result};
use taskwright_snapshot::{LeftOut, OriginKind, Place, Recipe, Selection, Survey, Wanted, suggest_recipe, survey};
use ts_rs::TS;

use super::Studio;
use crate::api::operations;

operations! {
    sources() -> Vec<SourceSummary>;
    source(name: String) -> SourceDetail;
    import_source(request: ImportRequest) with job -> SourceDetail;
    suggest_recipe(name: String) -> Option<Recipe>;
    suggest_task_recipe(id: String) -> Option<Recipe>;
    vendor_dependency(name: String, dependency: String, path: String) with job -> SourceDetail;
    forget_source(name: String) -> Forgotten;
    backup_vault(out: String) with job -> Vec<String>;
    restore_vault(path: String) with job -> Vec<String>;
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
pub struct ImportRequest {
    /// A repository, a folder, an archive or a git URL.
    pub path: String,
    pub name: String,
    pub rev: Option<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// The part of a monorepo that becomes the root.
    pub folder: Option<String>,
    /// Take the work tree as it stands.
    pub uncommitted: bool,
    /// Also take what `.gitignore` names and what tools made.
    #[ts(optional)]
    pub ignored: Option<bool>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SourceSummary {
    pub id: String,
    pub name: String,
    pub kind: OriginKind,
    pub location: String,
    pub commit: Option<String>,
    pub subject: String,
    pub files: usize,
    /// This studio's tasks that were made from it.
    pub tasks: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SourceDetail {
    #[serde(flatten)]
    pub summary: SourceSummary,
    pub selection: Selection,
    pub uncommitted: bool,
    pub version_tag: Option<String>,
    pub survey: Survey,
    pub left_out: Vec<LeftOut>,
    pub left_out_count: usize,
    pub warnings: Vec<String>,
    /// How many the history names.
    pub people: usize,
    /// The private packages that it carries.
    pub vendored: Vec<String>,
    pub recipe: Option<Recipe>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Forgotten {
    pub name: String,
    /// They stay, and can no longer be checked for the source's names.
    pub tasks: Vec<String>,
}

impl Studio {
    pub fn vault(&self) -> Vault {
        Vault::new(self.home.vault_dir())
    }

    pub fn sources(&self) -> Result<Vec<SourceSummary>> {
        let summary = |source| self.summary_of(source, self.vault().head_tree(source)?.reveal().len());
        self.vault().sources()?.iter().map(summary).collect()
    }

    pub fn source(&self, name: &str) -> Result<SourceDetail> {
        self.detail_of(&self.vault().source(name)?)
    }

    pub fn import_source(&self, request: &ImportRequest, job: &Job) -> Result<SourceDetail> {
        self.import_from(Path::new(&request.path), request, job)
    }

    /// As `import_source`, for a path that may not be UTF-8.
    pub fn import_from(&self, path: &Path, request: &ImportRequest, job: &Job) -> Result<SourceDetail> {
        let ImportRequest { name, rev, include, exclude, folder, uncommitted, ignored, .. } = request.clone();
        let selection = Selection { folder, include, exclude };
        let wanted = Wanted { revision: rev, selection, uncommitted, ignored: ignored.unwrap_or_default() };
        self.detail_of(&self.vault().import(&name, &Place::find(path, &self.host)?, &wanted, &self.host, job)?)
    }

    /// In the source's own names, as `deid verify` takes them.
    pub fn suggest_recipe(&self, name: &str) -> Result<Option<Recipe>> {
        suggest_recipe(self.vault().head_tree(&self.vault().source(name)?)?.reveal())
    }

    pub fn suggest_task_recipe(&self, id: &str) -> Result<Option<Recipe>> {
        let task = self.library.task(id)?;
        taskwright_snapshot::suggest_recipe_for(&task.workspace, &task.hidden)
    }

    /// Copies a private package into the source, under the same map, so that set-up needs no private registry.
    pub fn vendor_dependency(&self, name: &str, dependency: &str, path: &str, job: &Job) -> Result<SourceDetail> {
        self.detail_of(&self.vault().vendor(name, dependency, &Place::find(Path::new(path), &self.host)?, job)?)
    }

    pub fn forget_source(&self, name: &str) -> Result<Forgotten> {
        let source = self.vault().source(name)?;
        let tasks = self.tasks_made_from(&source)?;
        self.vault().forget(&source)?;
        Ok(Forgotten { name: source.name, tasks })
    }

    /// Gives the names of the sources that were saved.
    pub fn backup_vault(&self, out: &str, job: &Job) -> Result<Vec<String>> {
        Ok(self.vault().back_up(Path::new(out), job)?.into_iter().map(|source| source.name).collect())
    }

    /// Gives the names of the sources that were added.
    pub fn restore_vault(&self, path: &str, job: &Job) -> Result<Vec<String>> {
        Ok(self.vault().restore(Path::new(path), job)?.into_iter().map(|source| source.name).collect())
    }

    fn tasks_made_from(&self, source: &Source) -> Result<Vec<String>> {
        let mut ids = self.library.task_ids()?;
        ids.retain(|id| self.library.task_file(id).is_ok_and(|file| file.source.as_ref() == Some(&source.id)));
        Ok(ids)
    }

    fn summary_of(&self, source: &Source, files: usize) -> Result<SourceSummary> {
        let head = source.head_revision();
        Ok(SourceSummary {
            id: source.id.clone(),
            name: source.name.clone(),
            kind: source.origin.kind,
            location: source.origin.location.clone(),
            commit: head.commit.clone(),
            subject: head.subject.clone(),
            files,
            tasks: self.tasks_made_from(source)?,
        })
    }

    fn detail_of(&self, source: &Source) -> Result<SourceDetail> {
        let (head, tree) = (source.head_revision().clone(), self.vault().head_tree(source)?);
        Ok(SourceDetail {
            summary: self.summary_of(source, tree.reveal().len())?,
            selection: source.selection.clone(),
            uncommitted: head.uncommitted,
            version_tag: head.version_tag,
            survey: survey(tree.reveal())?,
            left_out_count: head.left_out.len(),
            left_out: head.left_out,
            warnings: head.warnings,
            people: source.people.len(),
            vendored: source.vendored.iter().map(|package| package.name.clone()).collect(),
            recipe: suggest_recipe(tree.reveal())?,
        })
    }
}
