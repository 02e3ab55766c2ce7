//! Files into and out of a container, as tar. No folder is shared with the host, so the engine may be anywhere.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bytes::Bytes;
use tar::{Archive, Builder, EntryType, Header};
use taskwright_model::{At, Error, ErrorCode, FileMode, Job, Result, Tree};

use crate::backend::{Instance, fault};
use crate::session::SYSTEM_PROGRAMS_FIRST;
use crate::{Command, Stream};

const MAX_ARCHIVE_BYTES: usize = 8 << 30;

pub struct Packer {
    builder: Builder<Vec<u8>>,
    time: u64,
}

impl Packer {
    /// Files bear the present time, so that build tools see them as newer than what set-up built.
    pub fn new() -> Self {
        let time = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs());
        Self { builder: Builder::new(Vec::new()), time }
    }

    /// A folder that the image's user can write in, whoever that is.
    pub fn open_folder(&mut self, folder: &str) -> Result<()> {
        let mut header = self.header(EntryType::Directory, 0o777, 0);
        self.builder.append_data(&mut header, relative(folder), std::io::empty()).at(folder)
    }

    pub fn add(&mut self, folder: &str, tree: &Tree) -> Result<()> {
        for (path, entry) in tree.iter() {
            let (path, content) = (path.under(&relative(folder)), entry.blob.read()?);
            if entry.mode == FileMode::Link {
                let mut header = self.header(EntryType::Symlink, 0o777, 0);
                self.builder.append_link(&mut header, &path, &*String::from_utf8_lossy(&content)).at(&path)?;
            } else {
                let mode = if entry.mode == FileMode::Executable { 0o755 } else { 0o644 };
                let mut header = self.header(EntryType::Regular, mode, content.len());
                self.builder.append_data(&mut header, &path, &*content).at(&path)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Bytes> {
        Ok(self.builder.into_inner()?.into())
    }

    fn header(&self, kind: EntryType, mode: u32, size: usize) -> Header {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(size as u64);
        header.set_mtime(self.time);
        header.set_uid(0);
        header.set_gid(0);
        header
    }
}

fn relative(folder: &str) -> PathBuf {
    folder.trim_start_matches('/').into()
}

/// What `tar -c ARGUMENTS` writes inside, kept in a temporary file under `spool_dir`.
pub fn fetch(instance: &dyn Instance, arguments: &str, spool_dir: &Path, job: &Job) -> Result<Archive<File>> {
    let (mut spool, mut size, mut failure) = (tempfile::tempfile_in(spool_dir).at(spool_dir)?, 0, None);
    let fetching = job.child();
    let keep = |stream, chunk: &[u8]| {
        size += chunk.len();
        if size > MAX_ARCHIVE_BYTES {
            failure =
                Some(Error::new(ErrorCode::Limit, format!("the container holds over {} GB", MAX_ARCHIVE_BYTES >> 30)));
        } else if stream == Stream::Stdout {
            failure = failure.take().or(spool.write_all(chunk).at(spool_dir).err());
        }
        failure.iter().for_each(|_| fetching.cancel());
    };
    let command = Command::new(format!("tar -cf - {arguments}")).keep(4096).on_output(keep);
    let output = command.run(instance, SYSTEM_PROGRAMS_FIRST, &fetching);
    let output = failure.map_or(output, Err)?;
    // tar also exits 1 or 2 over a file that it may not read, which the agent could not read either.
    if output.stdout.is_empty() || !matches!(output.code(), Some(0..=2)) {
        return Err(fault(format!(
            "the container's files cannot be read: {}",
            String::from_utf8_lossy(&output.stderr)
        )));
    }
    spool.rewind().at(spool_dir)?;
    Ok(Archive::new(spool))
}

/// Writes an archive's files and links into `folder`, and nothing outside it.
pub fn unpack(mut archive: Archive<File>, folder: &Path) -> Result<()> {
    for entry in archive.entries().at(folder)? {
        let mut entry = entry.at(folder)?;
        if matches!(entry.header().entry_type(), EntryType::Regular | EntryType::Symlink | EntryType::Link) {
            entry.unpack_in(folder).at(folder)?;
        }
    }
    Ok(())
}
