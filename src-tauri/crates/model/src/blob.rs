//! A file's content, which stays on disk until it is asked for.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{At, Digest, Error, Result};

/// A size comes from a listing, which may lie, so no more room than this is made ahead of the bytes.
const MOST_RESERVED: u64 = 64 << 20;

#[derive(Clone, Debug)]
enum Content {
    Memory(Arc<[u8]>),
    Disk(Arc<Path>),
    /// The folder that holds it under its digest. All the files of a large tree share the one path.
    Stored(Arc<Path>),
}

/// Cheap to clone, and equal when the bytes are.
#[derive(Clone, Debug)]
pub struct Blob {
    digest: Digest,
    size: u64,
    content: Content,
}

impl Blob {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes: Vec<u8> = bytes.into();
        Self { digest: Digest::of(&bytes), size: bytes.len() as u64, content: Content::Memory(bytes.into()) }
    }

    /// Content that is at `path`, and stays there for as long as the blob is used.
    pub fn on_disk(path: PathBuf, digest: Digest, size: u64) -> Self {
        Self { digest, size, content: Content::Disk(path.into()) }
    }

    /// Content that is at [`Digest::under`] the folder `objects`.
    pub fn stored(objects: Arc<Path>, digest: Digest, size: u64) -> Self {
        Self { digest, size, content: Content::Stored(objects) }
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn read(&self) -> Result<Cow<'_, [u8]>> {
        match &self.content {
            Content::Memory(bytes) => Ok(Cow::Borrowed(bytes)),
            Content::Disk(path) => self.read_from(path).map(Cow::Owned),
            Content::Stored(objects) => self.read_from(&self.digest.under(objects)).map(Cow::Owned),
        }
    }

    pub fn read_text(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.read()?).into_owned())
    }

    fn read_from(&self, path: &Path) -> Result<Vec<u8>> {
        let mut file = match open_unless_link(path) {
            Err(_) if path.is_symlink() => return Err(Error::invalid("is a link, not a file").in_file(path)),
            opened => opened.at(path)?,
        };
        // With room for one byte more, a single call both reads the file and shows that it ends where it should.
        let mut bytes = vec![0; self.size.min(MOST_RESERVED) as usize + 1];
        let length = file.read(&mut bytes).at(path)?;
        let is_whole = length as u64 == self.size && length < bytes.len();
        bytes.truncate(length);
        if !is_whole {
            file.read_to_end(&mut bytes).at(path)?;
        }
        Ok(bytes)
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Eq for Blob {}

/// A link could make a shared studio read the user's own files.
#[cfg(unix)]
fn open_unless_link(path: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags};
    Ok(rustix::fs::open(path, OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?.into())
}

#[cfg(not(unix))]
fn open_unless_link(path: &Path) -> io::Result<File> {
    if path.is_symlink() { Err(io::ErrorKind::InvalidInput.into()) } else { File::open(path) }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_whatever_its_listed_size_and_a_link_is_not() {
        let dir = tempfile::tempdir().unwrap();
        let blob = |name: &str, size| Blob::on_disk(dir.path().join(name), Digest::of("content"), size);
        std::fs::write(dir.path().join("file"), "content").unwrap();
        std::os::unix::fs::symlink("file", dir.path().join("link")).unwrap();

        assert_eq!([0, 6, 7, 8, u64::MAX].map(|size| blob("file", size).read_text().unwrap()), ["content"; 5]);
        assert!(blob("link", 7).read().unwrap_err().to_string().contains("is a link"));
    }
}
