//! The whole vault as one tarball, and back.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::{Component, Path};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use taskwright_library::files::{self, Staged};
use taskwright_model::{At, Error, ErrorCode, Job, Result};
use walkdir::WalkDir;

use super::{Source, Vault};

impl Vault {
    /// Writes a new file that only its owner can read. It is not encrypted.
    pub fn back_up(&self, out: &Path, job: &Job) -> Result<Vec<Source>> {
        let _steady = self.lock()?;
        let sources = self.sources()?;
        if sources.is_empty() {
            return Err(Error::not_found("the vault is empty").hint("There is nothing to back up before an import."));
        }
        let exists = || Error::new(ErrorCode::AlreadyExists, "already exists").in_file(out).hint("Name a new file.");
        if out.symlink_metadata().is_ok() {
            return Err(exists());
        }
        let folder = out.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = tempfile::Builder::new().prefix(files::UNFINISHED).tempfile_in(folder).at(folder)?;
        let mut tarball = tar::Builder::new(GzEncoder::new(BufWriter::new(file.as_file()), Compression::fast()));
        let is_finished =
            |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with(files::UNFINISHED);
        for source in &sources {
            job.step(format!("Saving {}", source.name));
            for entry in WalkDir::new(self.dir(source)).sort_by_file_name().into_iter().filter_entry(is_finished) {
                job.go_on()?;
                let entry = entry.map_err(std::io::Error::from).at(self.dir(source))?;
                let name = entry.path().strip_prefix(&self.root).map_err(Error::internal)?;
                tarball.append_path_with_name(entry.path(), name).at(entry.path())?;
            }
        }
        let buffered = tarball.into_inner().and_then(GzEncoder::finish).at(out)?;
        buffered.into_inner().map_err(|failure| failure.into_error()).and_then(File::sync_all).at(out)?;
        file.persist_noclobber(out).map_err(|_| exists())?;
        Ok(sources)
    }

    /// Adds the sources of a backup, and gives their names. One that the vault holds already is left as it is, since
    /// its map may be newer.
    pub fn restore(&self, backup: &Path, job: &Job) -> Result<Vec<Source>> {
        let _changing = self.lock()?;
        self.clear_unfinished()?;
        let scratch = Staged::beside(&self.sources_dir().join("restored"))?;
        unpack(backup, scratch.path(), job)?;
        let saved = Vault::new(scratch.path().to_owned());
        let told_of_backup = |error: Error| error.in_file(backup);
        let (mut sources, present) = (saved.sources().map_err(told_of_backup)?, self.sources()?);
        if sources.is_empty() {
            return Err(not_a_backup(backup, "it holds no source"));
        }
        sources.retain(|source| present.iter().all(|known| known.id != source.id));
        for source in &sources {
            source
                .revisions
                .iter()
                .try_for_each(|revision| saved.tree(source, revision.tree).map(drop))
                .map_err(told_of_backup)?;
            if present.iter().any(|known| known.name == source.name) {
                let message = format!("holds a source `{}`, and the vault has another of that name", source.name);
                let hint = format!(
                    "Run `taskwright source forget {}` first, or restore into another TASKWRIGHT_HOME.",
                    source.name
                );
                return Err(Error::new(ErrorCode::AlreadyExists, message).in_file(backup).hint(hint));
            }
        }
        sources
            .iter()
            .try_for_each(|source| std::fs::rename(saved.dir(source), self.dir(source)).at(self.dir(source)))?;
        Ok(sources)
    }
}

fn unpack(backup: &Path, into: &Path, job: &Job) -> Result<()> {
    let damaged = |cause: std::io::Error| not_a_backup(backup, &cause.to_string());
    let mut tarball = tar::Archive::new(GzDecoder::new(BufReader::new(File::open(backup).at(backup)?)));
    job.step("Unpacking the backup");
    for member in tarball.entries().map_err(damaged)? {
        job.go_on()?;
        let mut member = member.map_err(damaged)?;
        let (kind, path) = (member.header().entry_type(), member.path().map_err(damaged)?.into_owned());
        let is_inside =
            path.starts_with("sources") && path.components().all(|part| matches!(part, Component::Normal(_)));
        if !is_inside || !(kind.is_file() || kind.is_dir() || kind.is_gnu_sparse()) {
            return Err(not_a_backup(backup, &format!("it holds `{}`", path.display())));
        }
        member.unpack_in(into).map_err(damaged)?;
    }
    // The checksum comes after the last member.
    std::io::copy(&mut tarball.into_inner(), &mut std::io::sink()).map(drop).map_err(damaged)
}

fn not_a_backup(path: &Path, why: &str) -> Error {
    Error::invalid(format!("is not a whole backup of a vault: {why}"))
        .in_file(path)
        .hint("Name a file that `taskwright vault backup` wrote. The vault is unchanged.")
}
