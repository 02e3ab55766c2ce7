//! Reads git repositories as stores of objects. Nothing is checked out or fetched, so no hook, filter, attribute or
//! setting of the repository ever runs or changes a byte.

mod copy;
mod history;
mod objects;
mod program;
mod trees;

use std::fs;
use std::path::{Path, PathBuf};

use taskwright_model::{Error, Host, Result};

pub(crate) use copy::clone_url;
pub use history::{Commit, CommitSummary, History};
pub(crate) use objects::Objects;
pub(crate) use trees::{Listed, Listing};

#[derive(Clone)]
pub struct Repository {
    git_dir: PathBuf,
    /// Where objects and settings are: another folder for a linked worktree.
    common_dir: PathBuf,
    work_dir: Option<PathBuf>,
    host: Host,
}

impl Repository {
    /// The repository whose work tree or git folder is exactly `dir`.
    pub fn at(dir: &Path, host: &Host) -> Option<Self> {
        let dot_git = dir.join(".git");
        let (git_dir, work_dir) = match pointer(&dot_git, "gitdir:") {
            Some(elsewhere) => (dir.join(elsewhere), Some(dir)),
            None if dot_git.is_dir() => (dot_git, Some(dir)),
            None => (dir.to_owned(), dir.parent().filter(|_| dir.ends_with(".git"))),
        };
        let common_dir = pointer(&git_dir.join("commondir"), "").map_or(git_dir.clone(), |common| git_dir.join(common));
        let is_repository = git_dir.join("HEAD").is_file() && common_dir.join("objects").is_dir();
        is_repository.then(|| Self { git_dir, common_dir, work_dir: work_dir.map(Path::to_owned), host: host.clone() })
    }

    /// The nearest repository at or above `dir`.
    pub fn around(dir: &Path, host: &Host) -> Option<Self> {
        dir.ancestors().find_map(|folder| Self::at(folder, host))
    }

    pub fn work_dir(&self) -> Option<&Path> {
        self.work_dir.as_deref()
    }

    /// The commit that `revision` names, as git understands it.
    pub fn commit(&self, revision: &str) -> Result<Commit> {
        self.find_commit(revision)?.ok_or_else(|| {
            let error = match revision {
                "HEAD" => Error::invalid("is a repository with no commit on its current branch")
                    .hint("Commit something, name a branch with `--rev`, or pass `--uncommitted`."),
                _ => Error::not_found(format!("has no commit `{revision}`"))
                    .hint("Name a commit, branch or tag that `git log` shows there."),
            };
            error.in_file(self.place())
        })
    }

    pub fn find_commit(&self, revision: &str) -> Result<Option<Commit>> {
        let mut objects = self.objects()?;
        match objects.resolve(revision)? {
            Some(id) => Commit::read(&mut *objects, &id),
            None => Ok(None),
        }
    }

    /// The first parent, which is the state of the project before `commit`.
    pub fn parent_of(&self, commit: &Commit) -> Result<Commit> {
        let name = commit.short_id();
        let parent = commit.parents.first().ok_or_else(|| {
            Error::invalid(format!("{name} is the first commit, so there is no parent to be the workspace"))
                .hint("Choose a later commit. `taskwright task suggest` ranks them.")
        })?;
        Commit::read(&mut *self.objects()?, parent)?.ok_or_else(|| {
            Error::not_found(format!("is a shallow clone that lacks the parent of {name}"))
                .in_file(self.place())
                .hint("Run `git fetch --deepen 1` there, then try again.")
        })
    }

    /// The addresses of its remotes and submodules, without passwords.
    pub fn remotes(&self) -> Vec<String> {
        let urls = settings(&self.common_dir.join("config"), r"^(remote|submodule)\..*\.(push)?url$");
        let mut urls: Vec<_> = urls.iter().map(|(_, url)| without_password(url)).collect();
        urls.sort();
        urls.dedup();
        urls
    }

    /// What the work tree holds beyond its last commit, each path with whether git ignores it. Absent where only the
    /// git program could tell, since it would run the repository's filters to find out.
    pub(crate) fn uncommitted(&self) -> Option<Vec<(Vec<u8>, bool)>> {
        let Some(work_dir) = &self.work_dir else { return Some(Vec::new()) };
        let mut options = git2::StatusOptions::new();
        options.include_untracked(true).include_ignored(true).exclude_submodules(true);
        let repository = git2::Repository::open(work_dir).ok()?;
        let changes = repository.statuses(Some(&mut options)).ok()?;
        Some(changes.iter().map(|change| (change.path_bytes().to_vec(), change.status().is_ignored())).collect())
    }

    /// The user's own ignore rules for this clone.
    pub(crate) fn local_ignore_rules(&self) -> Vec<u8> {
        fs::read(self.common_dir.join("info/exclude")).unwrap_or_default()
    }

    /// Where git-lfs keeps the content whose SHA-256 is `id`.
    pub(crate) fn lfs_object(&self, id: &str) -> PathBuf {
        self.lfs_dir().join("objects").join(&id[..2]).join(&id[2..4]).join(id)
    }

    fn lfs_dir(&self) -> PathBuf {
        let own = settings(&self.common_dir.join("config"), r"^lfs\.storage$").pop();
        self.common_dir.join(own.map_or("lfs".to_owned(), |(_, storage)| storage))
    }

    /// The local clone of a submodule that holds its pinned commit.
    pub(crate) fn submodule(&self, path: &Path, pinned: &str) -> Option<(Repository, Commit)> {
        let checked_out = self.work_dir.iter().map(|work_dir| work_dir.join(path));
        let kept = [&self.git_dir, &self.common_dir].into_iter().flat_map(|dir| clones_in(&dir.join("modules")));
        let mut clones = checked_out.chain(kept).filter_map(|dir| Self::at(&dir, &self.host));
        clones.find_map(|clone| clone.find_commit(pinned).ok().flatten().map(|commit| (clone, commit)))
    }

    /// A reader of its own for each caller, so that threads can read side by side.
    pub(crate) fn objects(&self) -> Result<Box<dyn Objects>> {
        match objects::Library::open(&self.git_dir) {
            Ok(library) => Ok(Box::new(library)),
            Err(cause) => Ok(Box::new(program::Program::open(self, cause.message())?)),
        }
    }

    pub(crate) fn place(&self) -> &Path {
        self.work_dir.as_deref().unwrap_or(&self.git_dir)
    }
}

/// The path in a one-line file such as `.git` or `commondir`.
fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = file.is_file().then(|| fs::read_to_string(file).ok()).flatten()?;
    Some(text.strip_prefix(prefix)?.trim().into())
}

/// The names and values in a git configuration file whose names match `pattern`.
fn settings(file: &Path, pattern: &str) -> Vec<(String, String)> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut found = Vec::new();
    // A file that cannot be read has no settings: whoever then opens the repository says what is wrong with it.
    let _ = git2::Config::open(file).and_then(|config| {
        config.entries(Some(pattern))?.for_each(|entry| {
            found.extend(entry.has_value().then(|| (text(entry.name_bytes()), text(entry.value_bytes()))));
        })
    });
    found
}

/// The git folders under `modules`, where a submodule's name may hold slashes.
fn clones_in(modules: &Path) -> Vec<PathBuf> {
    let inside = fs::read_dir(modules).into_iter().flatten().flatten();
    let folders = inside.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path());
    folders.flat_map(|dir| if dir.join("HEAD").is_file() { vec![dir] } else { clones_in(&dir) }).collect()
}

/// A token may stand where the user's name does, so both go.
pub(crate) fn without_password(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let host = rest.split('/').next().and_then(|authority| authority.rfind('@')).map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}
