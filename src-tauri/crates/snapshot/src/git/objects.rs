//! The few questions that are put to a repository, and git2's answers to them.

use std::path::Path;

use git2::{ErrorCode, Oid, RepositoryOpenFlags};
use taskwright_model::{Error, Result};

/// Ids are hexadecimal text of any length, since SHA-256 repositories have longer ones.
pub(crate) trait Objects {
    /// The commit that a revision names.
    fn resolve(&mut self, revision: &str) -> Result<Option<String>>;

    /// Every branch and tag by its full name, with the commit that it leads to.
    fn references(&mut self) -> Result<Vec<(String, String)>>;

    /// Absent when the object is not in this clone.
    fn size(&mut self, id: &str) -> Result<Option<u64>>;

    fn read(&mut self, id: &str) -> Result<Option<Vec<u8>>>;
}

pub(super) struct Library(git2::Repository);

impl Library {
    pub fn open(git_dir: &Path) -> Result<Self, git2::Error> {
        // Hashing each object again would double the time of an import, and zlib's checksum already finds damage.
        git2::opts::strict_hash_verification(false);
        let exactly = RepositoryOpenFlags::NO_SEARCH | RepositoryOpenFlags::BARE | RepositoryOpenFlags::NO_DOTGIT;
        git2::Repository::open_ext(git_dir, exactly, std::iter::empty::<&Path>()).map(Self)
    }

    fn found<T>(&self, answer: Result<T, git2::Error>) -> Result<Option<T>> {
        match answer {
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            answer => answer.map(Some).map_err(|error| damaged(self.0.path(), error.message())),
        }
    }
}

impl Objects for Library {
    fn resolve(&mut self, revision: &str) -> Result<Option<String>> {
        let commit = self.0.revparse_single(revision).and_then(|object| object.peel_to_commit());
        Ok(commit.ok().map(|commit| commit.id().to_string()))
    }

    fn references(&mut self) -> Result<Vec<(String, String)>> {
        let named = |reference: git2::Reference| {
            let commit = reference.peel_to_commit().ok()?.id().to_string();
            Some((String::from_utf8_lossy(reference.name_bytes()).into_owned(), commit))
        };
        Ok(self.found(self.0.references())?.into_iter().flatten().flatten().filter_map(named).collect())
    }

    fn size(&mut self, id: &str) -> Result<Option<u64>> {
        self.found(self.0.odb().and_then(|store| Ok(store.read_header(Oid::from_str(id)?)?.0 as u64)))
    }

    fn read(&mut self, id: &str) -> Result<Option<Vec<u8>>> {
        self.found(self.0.odb().and_then(|store| Ok(store.read(Oid::from_str(id)?)?.data().to_vec())))
    }
}

pub(super) fn damaged(git_dir: &Path, cause: &str) -> Error {
    Error::invalid(format!("cannot be read as a git repository: {}", cause.trim()))
        .in_file(git_dir)
        .hint("Run `git fsck` there, or clone the repository again.")
}
