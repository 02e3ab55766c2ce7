//! Zip files and tarballs. Members go straight to the store, so no name in an archive ever reaches a disk.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use bstr::ByteSlice;
use taskwright_library::Store;
use taskwright_model::{At, Blob, Entry, Error, FileMode, Job, Result, Tree, TreePath};

use super::limits::{MAX_FILE_BYTES, Tally};
use super::{Filter, Imported};
use crate::Selection;
use crate::conventions::is_git_path;

/// A lone folder with one of these names is part of the project, and not a wrapper around it.
const NOT_WRAPPERS: [&str; 8] = ["src", "lib", "app", "test", "tests", "docs", "cmd", ".git"];

enum Member {
    Stored(Entry),
    /// Not read. It refuses the import only if the selection takes it.
    TooLarge(u64),
}

struct Unpacking<'a> {
    store: &'a Store,
    job: &'a Job,
    packed: u64,
    tally: Tally,
    members: BTreeMap<TreePath, Member>,
    imported: Imported,
}

pub fn read_archive(path: &Path, selection: &Selection, store: &Store, job: &Job) -> Result<Imported> {
    Ok(read_with_history(path, selection, store, job)?.0)
}

/// Also gives what the archive holds in a `.git` folder at its root.
pub(super) fn read_with_history(
    path: &Path,
    selection: &Selection,
    store: &Store,
    job: &Job,
) -> Result<(Imported, Tree)> {
    let filter = Filter::new(selection)?;
    let mut file = File::open(path).at(path)?;
    let (packed, mut start) = (file.metadata().at(path)?.len(), Vec::new());
    file.by_ref().take(512).read_to_end(&mut start).and_then(|_| file.rewind()).at(path)?;
    let file = BufReader::new(file);
    let (tally, members, imported) = Default::default();
    let mut unpacking = Unpacking { store, job, packed, tally, members, imported };
    job.step("Unpacking");
    match start[..] {
        [b'P', b'K', ..] => unpacking.zip(file),
        [0x1f, 0x8b, ..] => unpacking.tar(flate2::bufread::MultiGzDecoder::new(file)),
        [b'B', b'Z', b'h', ..] => unpacking.tar(bzip2::bufread::MultiBzDecoder::new(file)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => unpacking.tar(lzma_rust2::XzReader::new_mem_limit(file, true, 1 << 20)),
        _ if start.get(257..262) == Some(b"ustar") => unpacking.tar(file),
        _ => Err(Error::invalid("is not a repository, a folder, a zip file or a tarball (plain, gzip, bzip2 or xz)")
            .hint("Unpack it, or put it in a folder, and import the folder.")),
    }?;
    unpacking.finish(filter)
}

impl Unpacking<'_> {
    fn zip(&mut self, file: BufReader<File>) -> Result<()> {
        let mut archive = zip::ZipArchive::new(file).map_err(damaged)?;
        let declared = archive.decompressed_size().unwrap_or(0).try_into().unwrap_or(u64::MAX);
        Tally::default().unpack(declared, self.packed)?;
        for index in 0..archive.len() {
            let member = archive.by_index(index).map_err(damaged)?;
            // Windows tools write backslashes.
            let name = member.name_raw().replace("\\", "/");
            let mode = match member.unix_mode() {
                _ if member.is_dir() => continue,
                _ if member.is_symlink() => FileMode::Link,
                Some(bits) if bits & 0o100 != 0 => FileMode::Executable,
                _ => FileMode::File,
            };
            self.add(&name, mode, member.size(), member)?;
        }
        Ok(())
    }

    fn tar(&mut self, stream: impl Read) -> Result<()> {
        // Long names are members too, and the tar crate holds each in memory before we see it.
        let mut archive = tar::Archive::new(stream.take(Tally::most_unpacked(self.packed).saturating_mul(2)));
        for member in archive.entries().map_err(damaged)? {
            let member = member.map_err(damaged)?;
            let (name, kind) = (member.path_bytes().into_owned(), member.header().entry_type());
            let target = member.link_name_bytes().unwrap_or_default().into_owned();
            if kind.is_dir() || kind.is_pax_global_extensions() || name.ends_with(b"/") {
                self.tally.entry(&name)?;
            } else if kind.is_symlink() {
                self.add(&name, FileMode::Link, target.len() as u64, &target[..])?;
            } else if kind.is_hard_link() {
                self.add_again(&name, &target)?;
            } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                let is_executable = member.header().mode().is_ok_and(|bits| bits & 0o100 != 0);
                self.add(
                    &name,
                    if is_executable { FileMode::Executable } else { FileMode::File },
                    member.size(),
                    member,
                )?;
            } else {
                self.tally.entry(&name)?;
                self.imported.leave_out(&name, "neither a file nor a link");
            }
        }
        Ok(())
    }

    fn add(&mut self, name: &[u8], mode: FileMode, size: u64, content: impl Read) -> Result<()> {
        self.tally.unpack(size, self.packed)?;
        let Some(path) = self.place(name)? else { return Ok(()) };
        if size > MAX_FILE_BYTES {
            self.members.insert(path, Member::TooLarge(size));
            return Ok(());
        }
        let mut bytes = Vec::new();
        content.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 != size {
            return Err(damaged(format!("`{path}` is not the size that its header says")));
        }
        self.keep(path, mode, self.store.put_bytes(&bytes)?);
        Ok(())
    }

    /// A hard link: another name for an earlier member.
    fn add_again(&mut self, name: &[u8], earlier: &[u8]) -> Result<()> {
        let Some(path) = self.place(name)? else { return Ok(()) };
        match tidy(earlier).and_then(|earlier| self.members.get(&earlier)) {
            Some(Member::Stored(entry)) => self.keep(path, entry.mode, entry.blob.clone()),
            _ => self.imported.leave_out(name, "refused: a hard link to a file that the archive does not hold"),
        }
        Ok(())
    }

    fn keep(&mut self, path: TreePath, mode: FileMode, blob: Blob) {
        if self.members.insert(path.clone(), Member::Stored(Entry { mode, blob })).is_some() {
            self.imported.warnings.push(format!("The archive holds `{path}` twice. The later one was taken."));
        }
    }

    /// Where a member goes, unless it is refused or is macOS's bookkeeping.
    fn place(&mut self, name: &[u8]) -> Result<Option<TreePath>> {
        self.job.go_on()?;
        self.tally.entry(name)?;
        let Some(path) = tidy(name) else {
            self.imported.leave_out(name, "refused: its path leaves the archive");
            return Ok(None);
        };
        if path.as_bytes().starts_with(b"__MACOSX/") {
            self.imported.leave_out("__MACOSX/", "macOS Finder's bookkeeping");
        } else if path.file_name() == ".DS_Store" || path.file_name().starts_with("._") {
            self.imported.leave_out(&path, "macOS Finder's bookkeeping");
        } else {
            return Ok(Some(path));
        }
        Ok(None)
    }

    fn finish(mut self, mut filter: Filter) -> Result<(Imported, Tree)> {
        let (root, mut tally, mut git) = (self.root_length(), Tally::default(), Tree::default());
        for (whole, member) in &self.members {
            let bytes = whole.as_bytes();
            let path = TreePath::new(&bytes[root..])?;
            if bytes.find_iter("/").any(|slash| self.members.contains_key(&bytes[..slash])) {
                self.imported.leave_out(&path, "refused: its path goes through a link or a file");
            } else if is_git_path(&path) {
                let folder = path.as_bytes().to_ascii_lowercase().find(".git/").map(|at| &path.as_bytes()[..at + 5]);
                self.imported.leave_out(folder.unwrap_or(path.as_bytes()), "git's own records");
                if let Member::Stored(entry) = member {
                    git.insert(path, entry.clone());
                }
            } else if let Some(inside) = filter.take(path.as_bytes()) {
                match member {
                    Member::Stored(entry) => drop(self.imported.tree.insert(inside, entry.clone())),
                    Member::TooLarge(size) => tally.file(inside.as_bytes(), *size)?,
                }
            }
        }
        Ok((self.imported.finish(filter)?, git.folder(".git")))
    }

    /// How much of each path names the folders that merely wrap the project.
    fn root_length(&self) -> usize {
        let (Some(first), Some(last)) = (self.members.keys().next(), self.members.keys().next_back()) else { return 0 };
        let (first, mut length) = (first.as_bytes(), 0);
        for slash in first.find_iter("/") {
            let is_own = NOT_WRAPPERS.iter().any(|name| name.as_bytes() == &first[length..slash]);
            if is_own || !last.as_bytes().starts_with(&first[..=slash]) {
                break;
            }
            length = slash + 1;
        }
        length
    }
}

/// A member's name without `./` and doubled slashes. Absent when it is absolute or climbs.
fn tidy(name: &[u8]) -> Option<TreePath> {
    let is_absolute = name.starts_with(b"/") || name.get(1..3) == Some(b":/");
    let parts: Vec<_> = name.split_str("/").filter(|part| !matches!(*part, b"" | b".")).collect();
    TreePath::new(parts.join(&b'/')).ok().filter(|_| !is_absolute)
}

fn damaged(cause: impl Display) -> Error {
    Error::invalid(format!("cannot be unpacked: {cause}"))
        .hint("Make or download the archive again. If it is encrypted or unusual, unpack it and import the folder.")
}
