//! Puts cleared files into the output folder. Each task's folder is the old one or the new, never a mix, and nothing
//! is replaced that Taskwright did not write.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use bstr::ByteVec;
use taskwright_library::{files, folder};
use taskwright_model::{At, Blob, Cleared, Digest, Entry, Error, ErrorCode, Job, Result, Tree};
use walkdir::WalkDir;

use crate::{ExportFormat, Parcel, RECEIPT, Receipt, dataset, swe_bench};

/// Holds everything until all of it is written. It is two folders deep, so Harbor takes nothing in it for a task.
const STAGING: &str = ".tmp-taskwright-export";

pub struct Delivery {
    out: PathBuf,
}

impl Delivery {
    pub fn to(out: &Path) -> Result<Self> {
        if out.as_os_str().is_empty() {
            return Err(Error::invalid("no output folder was given").hint("Choose the folder to export to."));
        }
        if out.exists() && !out.is_dir() {
            return Err(Error::invalid("is not a folder").in_file(out).hint("Choose a folder to export to."));
        }
        Ok(Self { out: out.to_owned() })
    }

    /// The name of the dataset that an earlier export made of the folder.
    pub fn dataset_name(&self) -> Option<String> {
        dataset::name_in(&fs::read_to_string(self.out.join(dataset::CARD)).ok()?)
    }

    /// The tasks in `format` that are there already, each with its SWE-bench record if it has one.
    pub fn earlier(&self, format: ExportFormat) -> Result<BTreeMap<String, (Receipt, Option<String>)>> {
        let export = |id: String| {
            let receipt = receipt_in(&self.out.join(&id)).filter(|receipt| receipt.export_format == format)?;
            let record = fs::read_to_string(self.out.join(&id).join(swe_bench::INSTANCE)).ok();
            Some((id, (receipt, record)))
        };
        Ok(files::names_in(&self.out)?.into_iter().filter_map(export).collect())
    }

    /// Writes each task to the folder of its id, and then the dataset's own files.
    pub fn deliver(
        &self,
        tasks: &BTreeMap<String, Cleared<Parcel>>,
        index: Option<&Cleared<Parcel>>,
        job: &Job,
    ) -> Result<()> {
        let made: Vec<_> =
            self.out.ancestors().take_while(|dir| !dir.as_os_str().is_empty() && !dir.exists()).collect();
        fs::create_dir_all(&self.out).at(&self.out)?;
        // Where a folder cannot be locked, two exports at once may fail, but neither leaves half a task.
        let lock = File::open(&self.out).and_then(|folder| folder.lock().map(|()| folder));
        let staging = self.out.join(STAGING);
        let delivered = files::remove(&staging).and_then(|()| self.stage_and_swap(&staging, tasks, index, job));
        let cleaned = files::remove(&staging);
        if delivered.is_err() {
            made.iter().for_each(|dir| drop(fs::remove_dir(dir)));
        }
        drop(lock);
        delivered.and(cleaned)
    }

    fn stage_and_swap(
        &self,
        staging: &Path,
        tasks: &BTreeMap<String, Cleared<Parcel>>,
        index: Option<&Cleared<Parcel>>,
        job: &Job,
    ) -> Result<()> {
        let index = index.map(|index| index.0.clone()).unwrap_or_default();
        tasks.keys().try_for_each(|id| refuse_others_folder(&self.out.join(id)))?;
        index.paths().try_for_each(|name| refuse_others_file(&name.under(&self.out)))?;
        let staged = staging.join("new");
        for (done, (id, parcel)) in tasks.iter().enumerate() {
            job.go_on()?;
            job.count(format!("Writing {id}"), done, tasks.len());
            write_checked(&parcel.0, &staged.join(id))?;
        }
        write_checked(&index, &staging.join("index"))?;
        job.go_on()?;
        for id in tasks.keys() {
            let (new, place) = (staged.join(id), self.out.join(id));
            if !files::exchange(&new, &place) {
                if place.exists() {
                    fs::rename(&place, staging.join(format!("old-{id}"))).at(&place)?;
                }
                fs::rename(&new, &place).at(&place)?;
            }
        }
        index
            .paths()
            .try_for_each(|name| fs::rename(name.under(&staging.join("index")), name.under(&self.out)).at(&self.out))
    }
}

/// Contents are read from the studio as they are written, so this makes sure that they are still what the gate read.
fn write_checked(files: &Tree, dir: &Path) -> Result<()> {
    folder::write(files, dir)?;
    let written = everything_in(dir)?;
    let is_intact = |path: &&_| written.get(path).map(|entry| &entry.blob) == files.get(path).map(|entry| &entry.blob);
    match files.paths().find(|path| !is_intact(path)) {
        Some(path) => Err(Error::new(ErrorCode::Conflict, format!("{path} was not written as the leak gate read it"))
            .hint("Let the edit finish and export again. If two names differ only in letter case, choose a disk that tells them apart.")),
        None => Ok(()),
    }
}

fn refuse_others_folder(dir: &Path) -> Result<()> {
    let Ok(found) = dir.symlink_metadata() else { return Ok(()) };
    let files = if found.is_dir() { Some(everything_in(dir)?) } else { None };
    let why = match (files, receipt_in(dir)) {
        (Some(files), _) if files.is_empty() => return Ok(()),
        (Some(files), Some(receipt)) if receipt.files == fingerprint(&files) => return Ok(()),
        (Some(_), Some(_)) => "has been changed since it was exported",
        _ => "is not an export of Taskwright's",
    };
    Err(in_the_way(dir, why))
}

fn refuse_others_file(path: &Path) -> Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_ours = || fs::read_to_string(path).is_ok_and(|content| dataset::is_untouched(&name, &content));
    if path.symlink_metadata().is_err() || is_ours() {
        Ok(())
    } else {
        Err(in_the_way(path, "is not as Taskwright wrote it"))
    }
}

fn in_the_way(path: &Path, why: &str) -> Error {
    let error = Error::new(ErrorCode::AlreadyExists, format!("{why}, so it is not replaced")).in_file(path);
    error.hint("Move or delete it, or export to another folder. Nothing was written.")
}

fn receipt_in(dir: &Path) -> Option<Receipt> {
    files::read_json(&dir.join(RECEIPT)).ok().flatten()
}

/// Of paths and contents, less the receipt and what looking at or running an export leaves in it.
pub fn fingerprint(files: &Tree) -> Digest {
    let counts =
        |path: &str| path != RECEIPT && !path.split('/').any(|name| name == "__pycache__" || name == ".DS_Store");
    let counted = files.iter().filter(|(path, _)| counts(&path.to_text()));
    Digest::of(
        counted.flat_map(|(path, entry)| [path.as_bytes(), b"\0", &entry.blob.digest().0].concat()).collect::<Vec<_>>(),
    )
}

/// Unlike a task's own folders, this leaves nothing out: a `.git` here is the user's.
fn everything_in(dir: &Path) -> Result<Tree> {
    let mut files = Tree::default();
    for found in WalkDir::new(dir).min_depth(1) {
        let found = found.map_err(std::io::Error::from).at(dir)?;
        let (path, kind) = (found.path(), found.file_type());
        let content = match kind {
            _ if kind.is_dir() => continue,
            _ if kind.is_symlink() => Vec::from_path_lossy(&fs::read_link(path).at(path)?).into_owned(),
            _ if kind.is_file() => fs::read(path).at(path)?,
            _ => Vec::new(),
        };
        let blob = Blob::on_disk(path.to_owned(), Digest::of(&content), content.len() as u64);
        files.insert(folder::relative(dir, path)?, Entry { blob, ..Entry::file("") });
    }
    Ok(files)
}
