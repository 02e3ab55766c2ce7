//! The repository that an agent gets: one commit, with no history, remote, reflog or hook.

use std::fs;
use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use git2::{ErrorClass, IndexEntry, IndexTime, ObjectType, Oid, Repository, Signature, Time};
use rayon::prelude::*;
use taskwright_model::{At, Entry, Error, ErrorCode, FileMode, Result, Tree, TreePath};

use crate::conventions::is_git_path;

const NAME: &str = "Developer";
const EMAIL: &str = "developer@example.com";
const FIRST_OF_2020: i64 = 1_577_836_800;

pub(crate) fn git_mode(mode: FileMode) -> u32 {
    match mode {
        FileMode::File => 0o100_644,
        FileMode::Executable => 0o100_755,
        FileMode::Link => 0o120_000,
    }
}

/// Absent for folders and submodules.
pub(crate) fn file_mode(git_mode: u32) -> Option<FileMode> {
    match git_mode & 0o170_000 {
        0o100_000 if git_mode & 0o100 != 0 => Some(FileMode::Executable),
        0o100_000 => Some(FileMode::File),
        0o120_000 => Some(FileMode::Link),
        _ => None,
    }
}

pub(crate) fn blob_id(bytes: &[u8]) -> Result<Oid> {
    Oid::hash_object(ObjectType::Blob, bytes).map_err(Error::internal)
}

/// Makes `folder/.git` with one commit of `tree`, whose files are already in `folder`. The same input gives the same
/// commit id.
pub fn init_repository(folder: &Path, tree: &Tree, version_tag: Option<&str>) -> Result<()> {
    if let Some(tag) = version_tag.filter(|tag| tag.contains('\0') || !git2::Tag::is_valid_name(tag)) {
        return Err(
            Error::invalid(format!("`{tag}` cannot be a git tag")).hint("Set `version_tag` to one like v1.2.0.")
        );
    }
    let git = folder.join(".git");
    fs::create_dir(&git).at(&git)?;
    for part in ["objects", "info", "refs/heads", "refs/tags"] {
        fs::create_dir_all(git.join(part)).at(&git)?;
    }
    let write = |name: &str, text: &str| fs::write(git.join(name), text).at(git.join(name));
    write("HEAD", "ref: refs/heads/main\n")?;
    write(
        "config",
        &format!("[core]\n\trepositoryformatversion = 0\n\tbare = false\n[user]\n\tname = {NAME}\n\temail = {EMAIL}\n"),
    )?;
    // The files are stored as they are, so no attribute may make them look changed.
    write("info/attributes", "* -text -filter -ident -working-tree-encoding\n")?;
    let files: Vec<_> = tree.iter().filter(|(path, _)| !is_git_path(path)).collect();
    let entries = files.par_iter().map(|(path, entry)| write_blob(&git, path, entry)).collect::<Result<Vec<_>>>()?;
    let id = commit(&git, &entries, version_tag).map_err(|error| {
        let message = format!("the workspace cannot be committed: {}", error.message());
        match error.class() {
            ErrorClass::Config | ErrorClass::Os => {
                Error::new(ErrorCode::Io, message).hint("Check the disk, and that your git settings can be read.")
            }
            _ => Error::invalid(message).hint("Rename that file."),
        }
    })?;
    write("refs/heads/main", &format!("{id}\n"))
}

/// Writes a loose object directly, which threads can do side by side.
fn write_blob(git: &Path, path: &TreePath, entry: &Entry) -> Result<IndexEntry> {
    let bytes = entry.blob.read()?;
    let id = blob_id(&bytes)?;
    let mut object = ZlibEncoder::new(Vec::new(), Compression::fast());
    write!(object, "blob {}\0", bytes.len())?;
    object.write_all(&bytes)?;
    let name = id.to_string();
    let folder = git.join("objects").join(&name[..2]);
    fs::create_dir_all(&folder).at(&folder)?;
    fs::write(folder.join(&name[2..]), object.finish()?).at(&folder)?;
    let never = IndexTime::new(0, 0);
    Ok(IndexEntry {
        ctime: never,
        mtime: never,
        dev: 0,
        ino: 0,
        mode: git_mode(entry.mode),
        uid: 0,
        gid: 0,
        file_size: bytes.len() as u32,
        id,
        flags: 0,
        flags_extended: 0,
        path: path.as_bytes().to_vec(),
    })
}

fn commit(git: &Path, entries: &[IndexEntry], tag: Option<&str>) -> Result<Oid, git2::Error> {
    let repository = Repository::open_bare(git)?;
    let mut index = git2::Index::open(&git.join("index"))?;
    entries.iter().try_for_each(|entry| index.add(entry))?;
    let tree = repository.find_tree(index.write_tree_to(&repository)?)?;
    index.write()?;
    let who = Signature::new(NAME, EMAIL, &Time::new(FIRST_OF_2020, 0))?;
    let id = repository.commit(None, &who, &who, "Initial commit\n", &tree, &[])?;
    if let Some(tag) = tag {
        repository.tag(tag, &repository.find_object(id, None)?, &who, &format!("{tag}\n"), false)?;
    }
    Ok(id)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn git_sees_one_clean_tagged_commit_that_is_the_same_every_time() {
        let files = [(".gitattributes", "* text=auto\n"), (".gitignore", "*.txt\n"), ("a.txt", "a\r\n"), ("b", "b")];
        let made = || {
            let folder = tempfile::tempdir().unwrap();
            files.iter().for_each(|(path, text)| fs::write(folder.path().join(path), text).unwrap());
            init_repository(folder.path(), &Tree::of(files).unwrap(), Some("v1.2.0")).unwrap();
            let script = "git fsck --strict && git status --short && git describe && git log --all --format=%H";
            let mut git = Command::new("sh");
            let output = git.args(["-c", script]).current_dir(&folder).env("HOME", folder.path()).output().unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        let first = made();
        assert!(first.starts_with("v1.2.0\n") && first.lines().count() == 2, "{first}");
        assert_eq!(first, made());
    }
}
