//! Bringing trees into the vault: a new source, a newer state of one, and any commit of its history.

use std::collections::HashSet;
use std::path::Path;

use taskwright_library::Store;
use taskwright_library::files::{self, Staged};
use taskwright_library::task_folder::check_name;
use taskwright_model::{Error, ErrorCode, Host, Job, Result, Tree};
use taskwright_snapshot::{Commit, CommitReader, History, Imported, Place, Repository, Wanted};

use super::{COMMIT_IDS, HISTORY, Origin, OriginKind, RECORD, Revision, STORE, Source, Vault};

/// Set when a source is first imported, this makes its id and its pseudonyms repeatable.
const SEED_VARIABLE: &str = "TASKWRIGHT_SEED";

impl Vault {
    /// Makes the source `name`, or moves it on to another state of the same project under the same map.
    pub fn import(&self, name: &str, place: &Place, wanted: &Wanted, host: &Host, job: &Job) -> Result<Source> {
        check_name("a source's name", name)?;
        let _changing = self.lock()?;
        self.clear_unfinished()?;
        let known = self.sources()?.into_iter().find(|source| source.name == name);
        let origin = Origin { kind: place.kind(), location: place.location.clone() };
        let mut source = known.clone().unwrap_or_else(|| {
            Source::new(name, origin.clone(), Revision::of(Tree::default().digest()), host.var(SEED_VARIABLE))
        });
        let (staged, scratch) = (Staged::beside(&self.dir(&source))?, Staged::beside(&self.dir(&source))?);
        let store = Store::new(staged.path().join(STORE));

        let mut taken = place.take(wanted, &store, scratch.path(), job)?;
        taken.imported.tree = self.with_vendored(&source, taken.imported.tree)?;
        let (repository, tree) = (taken.repository.as_ref(), &taken.imported.tree);
        job.step("Reading the history");
        let history =
            repository.map(|found| found.history(taken.commit.as_ref(), job)).transpose()?.unwrap_or_default();
        if known.is_some()
            && source.origin.location != origin.location
            && !self.is_same_project(&source, &history, tree)?
        {
            let message = format!("there is already a source `{name}`, from {}", source.origin.location);
            let hint = format!("Choose another name, or run `taskwright source forget {name}` first.");
            return Err(Error::new(ErrorCode::AlreadyExists, message).hint(hint));
        }

        let head = revision(&taken.imported, repository.zip(taken.commit.as_ref()))?;
        if known.is_none() {
            source.revisions.clear();
        }
        source.set_head(Revision { uncommitted: taken.uncommitted, ..head });
        (source.origin, source.selection) = (origin, taken.selection);
        let address = (place.kind() == OriginKind::Url).then(|| place.location.clone());
        source.meet(history.people, repository.into_iter().flat_map(Repository::remotes).chain(address));

        if known.is_some() {
            self.store(&source).put(tree)?;
            self.write_records(&self.dir(&source), &source, repository, history.commit_ids, job)?;
        } else {
            let digest = store.put(tree)?;
            if place.kind() == OriginKind::Archive {
                // An archive is stored whole before its root is known, so what was not selected is still there.
                store.keep_only(&HashSet::from([digest]))?;
            }
            self.write_records(staged.path(), &source, repository, history.commit_ids, job)?;
            staged.commit_new()?;
        }
        Ok(source)
    }

    /// Whether the two share a commit, or half of their files.
    fn is_same_project(&self, source: &Source, history: &History, tree: &Tree) -> Result<bool> {
        let known: HashSet<_> = self.commit_ids(source)?.into_iter().collect();
        let old = self.head_tree(source)?;
        let same = tree.iter().filter(|(path, entry)| old.reveal().get(path) == Some(entry)).count();
        Ok(history.commit_ids.iter().any(|id| known.contains(id)) || same * 2 >= tree.len())
    }

    fn write_records(
        &self,
        dir: &Path,
        source: &Source,
        repository: Option<&Repository>,
        mut ids: Vec<String>,
        job: &Job,
    ) -> Result<()> {
        if let Some(repository) = repository {
            let copy = Staged::beside(&dir.join(HISTORY))?;
            repository.copy_history(copy.path(), job)?;
            copy.commit()?;
        }
        ids.extend(self.commit_ids(source)?);
        ids.sort();
        ids.dedup();
        files::write_atomic(&dir.join(COMMIT_IDS), ids.join("\n"))?;
        files::write_json(&dir.join(RECORD), source)
    }

    /// A commit of the source, from where it was imported if that is still there, and otherwise from the vault's copy.
    pub fn commit(&self, source: &Source, revision: &str, host: &Host) -> Result<(Repository, Commit)> {
        let kept = Repository::at(&self.dir(source).join(HISTORY), host).ok_or_else(|| {
            Error::invalid(format!(
                "the source `{}` has no commits: it came from {}",
                source.name, source.origin.location
            ))
            .hint("Import the project's git repository to make tasks from its commits.")
        })?;
        let location = Path::new(&source.origin.location);
        let is_there = source.origin.kind == OriginKind::Repository && location.is_dir();
        let live = is_there.then(|| Repository::around(location, host)).flatten();
        // Another repository may have taken the folder's place.
        let imported = source.head_revision().commit.as_deref().unwrap_or("HEAD");
        let live = live.filter(|live| live.find_commit(imported).is_ok_and(|commit| commit.is_some()));
        for repository in live.into_iter().chain([kept]) {
            if let Some(commit) = repository.find_commit(revision)? {
                return Ok((repository, commit));
            }
        }
        let hint = format!("Name a commit, branch or tag. `taskwright task suggest {}` lists good ones.", source.name);
        Err(Error::not_found(format!("the source `{}` has no commit `{revision}`", source.name)).hint(hint))
    }

    /// Stores the trees of a commit's parent and of the commit, as revisions of the source.
    pub fn take_change(
        &self,
        name: &str,
        revision_name: &str,
        host: &Host,
        job: &Job,
    ) -> Result<(Source, [Revision; 2])> {
        let _changing = self.lock()?;
        let mut source = self.source(name)?;
        let (repository, commit) = self.commit(&source, revision_name, host)?;
        let parent = repository.parent_of(&commit)?;
        let (store, selection) = (self.store(&source), source.selection.clone());
        let mut reader = CommitReader::new(&repository, &selection, &store, job);
        let mut take = |commit: &Commit| {
            let mut imported = reader.read(commit)?;
            imported.tree = self.with_vendored(&source, imported.tree)?;
            store.put(&imported.tree)?;
            revision(&imported, Some((&repository, commit)))
        };
        let change = [take(&parent)?, take(&commit)?];
        change.iter().for_each(|revision| source.add(revision.clone()));
        if !self.commit_ids(&source)?.contains(&commit.id) {
            // Made since the import, perhaps by someone new.
            let history = repository.history(Some(&commit), job)?;
            source.meet(history.people, []);
            self.write_records(&self.dir(&source), &source, Some(&repository), history.commit_ids, job)?;
        }
        self.save(&source)?;
        Ok((source, change))
    }
}

fn revision(imported: &Imported, at: Option<(&Repository, &Commit)>) -> Result<Revision> {
    Ok(Revision {
        commit: at.map(|(_, commit)| commit.id.clone()),
        subject: at.map_or("", |(_, commit)| commit.subject()).to_owned(),
        version_tag: at.map(|(repository, commit)| repository.version_tag(commit)).transpose()?.flatten(),
        left_out: imported.left_out.clone(),
        warnings: imported.warnings.clone(),
        ..Revision::of(imported.tree.digest())
    })
}
