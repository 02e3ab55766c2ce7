//! Writes that happen whole or not at all, locks, and reads that forgive how a file was saved.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use taskwright_model::{At, Error, ErrorCode, FORMAT, Result, text};
use tempfile::TempDir;

/// Starts the name of everything that is still being written. What a kill leaves behind is safe to delete.
pub const UNFINISHED: &str = ".tmp-";

/// Replaces `path` so that a kill or a full disk leaves the old content or the new.
pub fn write_atomic(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(path, bytes.as_ref(), true)
}

/// As `write_atomic`, without waiting for the disk: for what can be made again.
pub fn write_unsynced(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(path, bytes.as_ref(), false)
}

fn replace(path: &Path, bytes: &[u8], durable: bool) -> Result<()> {
    let open = |temporary: &Path| File::create_new(temporary);
    let mut file = tempfile::Builder::new().prefix(UNFINISHED).make_in(made_parent(path)?, open).at(path)?;
    file.write_all(bytes).at(path)?;
    if durable {
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions()).at(path)?;
        }
        file.as_file().sync_data().at(path)?;
    }
    file.persist(path).map_err(|failure| failure.error).at(path)?;
    Ok(())
}

fn made_parent(path: &Path) -> Result<&Path> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !parent.is_dir() {
        fs::create_dir_all(parent).at(parent)?;
    }
    Ok(parent)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_atomic(path, serde_json::to_string_pretty(value).map_err(Error::internal)? + "\n")
}

/// `None` when there is no such file. A file from a newer release is refused.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let Some(bytes) = read(path)? else { return Ok(None) };
    if let Ok(header) = serde_json::from_slice::<Header>(&bytes) {
        check_format(header.format, path)?;
    }
    serde_json::from_slice(&bytes).map_err(|error| {
        let damaged = Error::invalid(format!("is damaged: {error}")).in_file(path);
        damaged.hint("Restore it from version control or a backup, or delete it.")
    })
}

pub fn check_format(format: u32, path: &Path) -> Result<()> {
    if format <= FORMAT {
        return Ok(());
    }
    let message = format!("has format {format}, which is newer than format {FORMAT} of this Taskwright");
    Err(Error::new(ErrorCode::NewerFormat, message).in_file(path).hint("Upgrade Taskwright. The file is untouched."))
}

/// `None` when there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).at(path),
    }
}

/// A file that a person wrote, in UTF-8 or UTF-16, without its byte-order mark and with LF line ends.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    read(path)?.map(|bytes| decode_text(&bytes, path)).transpose()
}

pub fn decode_text(bytes: &[u8], path: &Path) -> Result<String> {
    let (decoded, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = text::line_at(&*decoded, decoded.find(char::REPLACEMENT_CHARACTER).unwrap_or_default());
        return Err(Error::invalid("is not UTF-8 text").in_file(path).at_line(line).hint("Save it as UTF-8."));
    }
    Ok(text::normalised(&decoded))
}

/// The names in a folder, sorted, without those that start with a dot. A missing folder has none.
pub fn names_in(dir: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(dir) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.at(dir)?,
    };
    let mut names = Vec::new();
    for entry in entries {
        names.push(entry.at(dir)?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}

/// Removes a file, a link or a whole folder, if there is one.
pub fn remove(path: &Path) -> Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).at(path),
        Ok(_) => fs::remove_file(path).at(path),
        Err(_) => Ok(()),
    }
}

/// Removes a folder so that a kill never leaves half of it under its own name.
pub fn discard(dir: &Path) -> Result<()> {
    if fs::symlink_metadata(dir).is_err() {
        return Ok(());
    }
    let bin = Staged::beside(dir)?;
    fs::rename(dir, bin.path().join("discarded")).at(dir)
}

/// A folder that is built beside its place and then moved there in one step. Dropped, it leaves nothing.
pub struct Staged {
    dir: TempDir,
    target: PathBuf,
}

impl Staged {
    pub fn beside(target: &Path) -> Result<Self> {
        let dir = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(made_parent(target)?).at(target)?;
        Ok(Self { dir, target: target.to_owned() })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    /// Moves the folder into its place, replacing whatever is there.
    pub fn commit(self) -> Result<()> {
        if fs::symlink_metadata(&self.target).is_ok() {
            if exchange(self.path(), &self.target) {
                return Ok(());
            }
            discard(&self.target)?;
        }
        fs::rename(self.path(), &self.target).at(&self.target)
    }

    /// Moves the folder into its place, unless something with content is there.
    pub fn commit_new(self) -> Result<()> {
        fs::rename(self.path(), &self.target).map_err(|error| match error.kind() {
            ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists | ErrorKind::NotADirectory => {
                Error::new(ErrorCode::AlreadyExists, "already exists")
                    .in_file(&self.target)
                    .hint("Choose another name.")
            }
            _ => Error::from(error).in_file(&self.target),
        })
    }
}

/// Swaps two paths in one step, where the file system can.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn exchange(one: &Path, other: &Path) -> bool {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn exchange(_: &Path, _: &Path) -> bool {
    false
}

/// Excludes other threads and processes until it is dropped or its process dies.
pub struct Lock(File);

impl Lock {
    pub fn wait(path: &Path) -> Result<Self> {
        let file = Self::open(path)?;
        file.lock().at(path)?;
        Ok(Self(file))
    }

    /// `None` when someone else holds it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let file = Self::open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).at(path),
        }
    }

    fn open(path: &Path) -> Result<File> {
        made_parent(path)?;
        File::options().create(true).append(true).open(path).at(path)
    }
}

impl Drop for Lock {
    // Closing is not enough: a child that is being forked shares the open file until it execs.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_staged_folder_replaces_the_old_one_or_leaves_nothing() {
        let root = tempfile::tempdir().unwrap();
        let target = root.path().join("out");
        write_atomic(&target.join("old"), "x").unwrap();
        drop(Staged::beside(&target).unwrap());
        assert_eq!(Staged::beside(&target).unwrap().commit_new().unwrap_err().code, ErrorCode::AlreadyExists);

        let staged = Staged::beside(&target).unwrap();
        write_atomic(&staged.path().join("new"), "y").unwrap();
        staged.commit().unwrap();
        assert_eq!(names_in(&target).unwrap(), ["new"]);
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 1);
    }

    #[test]
    fn text_reads_the_same_however_it_was_saved() {
        let utf16: Vec<u8> = "\u{feff}a\r\n好".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in ["a\n好".as_bytes(), "\u{feff}a\r\n好".as_bytes(), &utf16] {
            assert_eq!(decode_text(saved, Path::new("f")).unwrap(), "a\n好");
        }
        assert_eq!(decode_text(b"a\n\xe9!", Path::new("f")).unwrap_err().line, Some(2));
    }
}
