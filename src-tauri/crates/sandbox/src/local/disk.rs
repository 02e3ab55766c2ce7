//! Folders that a sandbox writes in. What is in them is a stranger's, so no link in them is ever followed.

use std::fs::{self, File, FileTimes, Permissions};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use taskwright_library::files::{self, Lock, UNFINISHED};
use taskwright_model::{At, Result};
use walkdir::WalkDir;

/// A folder that is removed when dropped, or by the next [`sweep`] if this process is killed.
pub struct Scratch {
    path: PathBuf,
    _in_use: Lock,
}

impl Scratch {
    pub fn within(parent: &Path) -> Result<Self> {
        // It takes its name only once it is locked, so a sweep never finds it unlocked.
        fs::create_dir_all(parent).at(parent)?;
        let new = tempfile::Builder::new().prefix(UNFINISHED).rand_bytes(10).tempdir_in(parent).at(parent)?;
        let in_use = Lock::wait(&new.path().join("lock"))?;
        let path = parent.join(&new.path().file_name().unwrap_or_default().to_string_lossy()[UNFINISHED.len()..]);
        fs::rename(new.keep(), &path).at(&path)?;
        Ok(Self { path, _in_use: in_use })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

/// Removes each [`Scratch`] whose process is gone.
pub fn sweep(parent: &Path) {
    for name in files::names_in(parent).unwrap_or_default() {
        let folder = parent.join(name);
        if File::open(folder.join("lock")).is_ok_and(|lock| lock.try_lock().is_ok()) {
            remove(&folder);
        }
    }
}

fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_err() {
        open_up(folder);
        fs::remove_dir_all(folder).ok();
    }
}

/// Gives the owner the use of everything in a folder: Go makes its folders read-only, and an agent may do worse.
pub fn open_up(path: &Path) {
    let Ok(found) = fs::symlink_metadata(path) else { return };
    let (mode, needed) = (found.permissions().mode(), if found.is_dir() { 0o700 } else { 0o400 });
    if !found.is_symlink() && mode & needed != needed {
        fs::set_permissions(path, Permissions::from_mode(mode | needed)).ok();
    }
    if found.is_dir() {
        fs::read_dir(path).into_iter().flatten().flatten().for_each(|entry| open_up(&entry.path()));
    }
}

/// Where a path inside a sandbox is, when `root` is the sandbox's `/`.
pub fn under(root: &Path, inside: impl AsRef<Path>) -> PathBuf {
    root.join(inside.as_ref().components().filter(|part| matches!(part, Component::Normal(_))).collect::<PathBuf>())
}

/// Makes `inside` a real folder, by way of real folders only.
pub fn make_folder(root: &Path, inside: impl AsRef<Path>) -> Result<PathBuf> {
    let mut path = root.to_owned();
    for part in under(Path::new(""), inside).iter() {
        path.push(part);
        if !is_real_folder(&path) {
            files::remove(&path)?;
            fs::create_dir(&path).at(&path)?;
        }
    }
    Ok(path)
}

/// Clears the place `inside` for a new file or link.
pub fn make_room(root: &Path, inside: impl AsRef<Path>) -> Result<PathBuf> {
    make_folder(root, inside.as_ref().parent().unwrap_or(Path::new("")))?;
    let path = under(root, inside);
    files::remove(&path)?;
    Ok(path)
}

/// Removes `inside`, and then the folders that this leaves empty. Nothing is removed through a link.
pub fn remove_within(root: &Path, inside: impl AsRef<Path>) -> Result<()> {
    let path = under(root, inside);
    let above: Vec<_> = path.ancestors().skip(1).take_while(|folder| *folder != root).collect();
    if path != root && above.iter().all(|folder| is_real_folder(folder)) {
        files::remove(&path)?;
        above.iter().try_for_each(fs::remove_dir).ok();
    }
    Ok(())
}

pub fn is_real_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}

/// Copies a folder with its modes, and its times, by which build tools know what is fresh. The `hollow` folders, given
/// as paths inside, are left empty.
pub fn copy(from: &Path, to: &Path, hollow: &[&Path]) -> Result<()> {
    let hollow: Vec<_> = hollow.iter().map(|inside| under(from, inside)).collect();
    let (mut walk, mut plain_files) = (WalkDir::new(from).into_iter(), Vec::new());
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(std::io::Error::from).at(from)?;
        let target = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir_all(&target).at(&target)?;
            // PostgreSQL, for one, refuses a folder that others can read.
            fs::set_permissions(&target, entry.path().metadata().at(from)?.permissions()).at(&target)?;
            if hollow.iter().any(|folder| folder == entry.path()) {
                walk.skip_current_dir();
            }
        } else if entry.file_type().is_symlink() {
            symlink(fs::read_link(entry.path()).at(entry.path())?, &target).at(&target)?;
        } else if entry.file_type().is_file() {
            plain_files.push((entry.into_path(), target));
        }
    }
    plain_files.par_iter().with_min_len(64).try_for_each(|(from, to)| copy_file(from, to).at(to))
}

/// Makes every file a minute old. Python tells a stale `.pyc` by its source's size and its time in whole seconds, so
/// it would miss an edit of the same size that follows a quick set-up.
pub fn backdate(folder: &Path) -> Result<()> {
    let earlier = SystemTime::now() - Duration::from_secs(60);
    let mut files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.try_for_each(|file| File::open(file.path()).and_then(|open| open.set_modified(earlier)).at(file.path()))
}

fn copy_file(from: &Path, to: &Path) -> std::io::Result<()> {
    let mut original = File::open(from)?;
    let found = original.metadata()?;
    let mut copy = File::options().write(true).create_new(true).mode(found.permissions().mode() & 0o777).open(to)?;
    std::io::copy(&mut original, &mut copy)?;
    copy.set_times(FileTimes::new().set_modified(found.modified()?))
}
