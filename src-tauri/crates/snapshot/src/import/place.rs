//! Tells what a path or address is, and takes a tree from it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use taskwright_library::{Store, folder as written};
use taskwright_model::{At, Error, FileMode, Host, Job, Result, Tree, text};

use super::commit::tracked_paths;
use super::folder::{self, Despite};
use super::{CommitReader, Filter, Imported, archive};
use crate::conventions::pattern;
use crate::git::{self, Commit, Repository};
use crate::{OriginKind, Selection};

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^((https?|ssh|git|file)://|[\w.-]+@[\w.-]+:)"));
static ARCHIVE_ENDING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\.tar)?\.(git|bundle|zip|tar|t?[gx]z|t?bz2)$"));

/// Somewhere to import from.
pub struct Place {
    found: Found,
    /// An absolute path, or an address without its password.
    pub location: String,
    host: Host,
}

enum Found {
    /// With the folder that was named, if it is a part of the repository.
    Repository(Repository, Option<String>),
    Folder(PathBuf),
    Archive(PathBuf),
    /// Or a git bundle, which is cloned in the same way.
    Url(String),
}

#[derive(Default)]
pub struct Wanted {
    pub revision: Option<String>,
    pub selection: Selection,
    /// The work tree as it stands, and not a commit.
    pub uncommitted: bool,
    /// With what `.gitignore` names and what tools made.
    pub ignored: bool,
}

pub struct Taken {
    pub imported: Imported,
    /// With its folder given from the root of the repository.
    pub selection: Selection,
    pub repository: Option<Repository>,
    /// The commit that was taken, or the one that uncommitted work builds on.
    pub commit: Option<Commit>,
    pub uncommitted: bool,
}

impl Place {
    pub fn find(given: &Path, host: &Host) -> Result<Self> {
        let text = given.to_string_lossy();
        if ADDRESS.is_match(&text) && !given.exists() {
            return Ok(Self {
                location: git::without_password(&text),
                found: Found::Url(text.into()),
                host: host.clone(),
            });
        }
        if !given.exists() {
            let missing = Error::not_found("does not exist").in_file(given);
            return Err(missing.hint("Name a git repository, a folder, a zip file, a tarball or a git URL."));
        }
        let path = given.canonicalize().at(given)?;
        let location = path.display().to_string();
        let found = if path.is_dir() {
            repository_of(&path, host)?.unwrap_or(Found::Folder(path))
        } else if !path.is_file() {
            return Err(Error::invalid("is neither a file nor a folder")
                .in_file(given)
                .hint("Save it to a file first."));
        } else if is_bundle(&path) {
            Found::Url(location.clone())
        } else {
            Found::Archive(path)
        };
        Ok(Self { found, location, host: host.clone() })
    }

    pub fn kind(&self) -> OriginKind {
        match self.found {
            Found::Repository(..) => OriginKind::Repository,
            Found::Folder(_) => OriginKind::Folder,
            Found::Archive(_) => OriginKind::Archive,
            Found::Url(_) => OriginKind::Url,
        }
    }

    /// The repository that is on this machine already.
    pub fn repository(&self) -> Option<&Repository> {
        if let Found::Repository(repository, _) = &self.found { Some(repository) } else { None }
    }

    /// A name for a source made from here.
    pub fn suggested_name(&self) -> String {
        let last = self.location.rsplit(['/', '\\', ':']).find(|part| !["", ".git"].contains(part)).unwrap_or_default();
        let name = ARCHIVE_ENDING.replace(last, "").replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "-");
        name.trim_matches(|letter: char| !letter.is_alphanumeric()).to_owned()
    }

    /// `scratch` is an empty folder that must outlive the repository in the result.
    pub fn take(&self, wanted: &Wanted, store: &Store, scratch: &Path, job: &Job) -> Result<Taken> {
        Filter::new(&wanted.selection)?;
        let (selection, clone) = (wanted.selection.clone(), scratch.join("clone"));
        let plain = |imported| Taken { imported, selection, repository: None, commit: None, uncommitted: false };
        let taken = || match &self.found {
            Found::Repository(repository, part) => from_repository(repository, part.as_deref(), wanted, store, job),
            Found::Url(url) => {
                from_repository(&git::clone_url(url, &clone, &self.host, job)?, None, wanted, store, job)
            }
            Found::Folder(_) if wanted.revision.is_some() => Err(has_no_commits()),
            Found::Folder(root) => {
                let despite = if wanted.ignored { Despite::Everything } else { Despite::Nothing };
                folder::read(root, &wanted.selection, &despite, store, job).map(plain)
            }
            Found::Archive(path) => {
                let (imported, records) = archive::read_with_history(path, &wanted.selection, store, job)?;
                match (unpack_repository(records, &clone, &self.host)?, &wanted.revision) {
                    (Some(repository), Some(_)) => from_repository(&repository, None, wanted, store, job),
                    (None, Some(_)) => Err(has_no_commits()),
                    (repository, None) => {
                        let commit = repository.as_ref().and_then(|found| found.find_commit("HEAD").ok().flatten());
                        let repository = repository.filter(|_| commit.is_some());
                        Ok(Taken { uncommitted: commit.is_some(), repository, commit, ..plain(imported) })
                    }
                }
            }
        };
        // Faults are told of the place that the user named, and never of a clone in the scratch folder.
        taken().map_err(|error| match &error.file {
            Some(file) if !Path::new(file).starts_with(&clone) => error,
            _ => error.in_file(&self.location),
        })
    }
}

/// The repository that `dir` is, or that tracks it. An untracked folder inside one is just a folder.
fn repository_of(dir: &Path, host: &Host) -> Result<Option<Found>> {
    if let Some(repository) = Repository::at(dir, host) {
        return Ok(Some(Found::Repository(repository, None)));
    }
    let Some(repository) = Repository::around(dir, host) else { return Ok(None) };
    let (Some(root), Ok(Some(head))) = (repository.work_dir(), repository.find_commit("HEAD")) else { return Ok(None) };
    let part = format!("{}/", written::relative(root, dir)?);
    let is_tracked = tracked_paths(&repository, &head)?.iter().any(|path| path.starts_with(part.as_bytes()));
    Ok(is_tracked.then_some(Found::Repository(repository, Some(part))))
}

fn is_bundle(path: &Path) -> bool {
    let mut start = [0; 16];
    let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start.starts_with(b"# v") && start.ends_with(b" git bundle\n")
}

fn has_no_commits() -> Error {
    Error::invalid("is not a git repository, so it has no commits to choose from").hint("Leave `--rev` out.")
}

/// Writes out the history that came in an archive: objects and references, and nothing that points elsewhere.
fn unpack_repository(mut records: Tree, into: &Path, host: &Host) -> Result<Option<Repository>> {
    records.retain(|path, entry| {
        let path = path.to_text();
        let is_history = ["objects/", "refs/", "reftable/", "lfs/objects/"].iter().any(|start| path.starts_with(start))
            || ["HEAD", "config", "packed-refs", "shallow"].contains(&&*path);
        is_history && !path.starts_with("objects/info/") && entry.mode != FileMode::Link
    });
    written::write(&records, into)?;
    std::fs::create_dir_all(into.join("refs")).at(into)?;
    Ok(Repository::at(into, host))
}

fn from_repository(
    repository: &Repository,
    part: Option<&str>,
    wanted: &Wanted,
    store: &Store,
    job: &Job,
) -> Result<Taken> {
    let folder = part.map(|part| part.to_owned() + wanted.selection.folder.as_deref().unwrap_or_default());
    let selection = Selection { folder: folder.or(wanted.selection.folder.clone()), ..wanted.selection.clone() };
    let uncommitted = wanted.uncommitted || wanted.ignored;
    let (imported, commit) = match (&wanted.revision, repository.work_dir()) {
        (Some(revision), _) if !uncommitted => {
            let commit = repository.commit(revision)?;
            (CommitReader::new(repository, &selection, store, job).read(&commit)?, Some(commit))
        }
        (None, _) if !uncommitted => {
            let commit = repository.commit("HEAD")?;
            let mut imported = CommitReader::new(repository, &selection, store, job).read(&commit)?;
            list_uncommitted(repository, &selection, &mut imported)?;
            (imported, Some(commit))
        }
        (None, Some(root)) => {
            let head = repository.find_commit("HEAD")?;
            let paths = head.as_ref().map(|head| tracked_paths(repository, head)).transpose()?.unwrap_or_default();
            let tracked = Despite::Tracked { paths: &paths, local_rules: &repository.local_ignore_rules() };
            let despite = if wanted.ignored { &Despite::Everything } else { &tracked };
            (folder::read(root, &selection, despite, store, job)?, head)
        }
        _ => {
            return Err(Error::invalid("uncommitted work comes only from a work tree as it stands")
                .hint("Name a checkout without `--rev`, or leave `--uncommitted` and `--ignored` out."));
        }
    };
    Ok(Taken { imported, selection, repository: Some(repository.clone()), commit, uncommitted })
}

fn list_uncommitted(repository: &Repository, selection: &Selection, imported: &mut Imported) -> Result<()> {
    let Some(changes) = repository.uncommitted() else {
        imported.warnings.push("Only the commit was read. Pass `--uncommitted` to take work in progress too.".into());
        return Ok(());
    };
    let (mut filter, mut unsaved) = (Filter::new(selection)?, 0);
    for (path, is_ignored) in &changes {
        let Some(inside) = filter.inside(path) else { continue };
        let reason = match imported.tree.contains(inside) {
            _ if *is_ignored => "ignored by git",
            true => "its uncommitted changes",
            false => "not committed",
        };
        imported.leave_out(inside, reason);
        unsaved += usize::from(!is_ignored);
    }
    if unsaved > 0 {
        let changes = text::counted(unsaved, "uncommitted change");
        imported.warnings.push(format!("The commit was taken without {changes}. `--uncommitted` takes those too."));
    }
    imported.left_out.sort();
    Ok(())
}
