//! Copies of a repository: a clone of a URL, and the history that the vault keeps.

use std::fs;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use taskwright_model::{At, Error, Host, Job, Result};
use walkdir::WalkDir;

use super::{Repository, clones_in, without_password};

const MAX_BORROWING: usize = 5;

/// Makes a bare clone with the user's own git, so that their keys, credential helpers and proxies apply.
pub fn clone_url(url: &str, into: &Path, host: &Host, job: &Job) -> Result<Repository> {
    let shown = without_password(url);
    let git = host.find_program("git").ok_or_else(|| {
        Error::not_found(format!("cloning {shown} needs the git program, which is not installed"))
            .hint("Install git, or clone it elsewhere and import the folder.")
    })?;
    job.step(format!("Cloning {shown}"));
    let mut complaints = tempfile::tempfile()?;
    let mut command = Command::new(&git);
    command.env_clear().envs(&host.env).env("GIT_TERMINAL_PROMPT", "0");
    command.args(["clone", "--bare", "--quiet", "--template=", "--", url]).arg(into);
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(complaints.try_clone()?).spawn().at(&git)?;
    let status = loop {
        if job.is_cancelled() {
            child.kill()?;
        }
        match child.try_wait()? {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    };
    job.go_on()?;
    let mut said = Vec::new();
    complaints.rewind().and_then(|()| complaints.read_to_end(&mut said))?;
    Repository::at(into, host).filter(|_| status.success()).ok_or_else(|| {
        let said = String::from_utf8_lossy(&said).replace(url, &shown);
        Error::invalid(format!("git could not clone {shown}: {}", said.trim()))
            .hint("Check that `git clone` works on it in a terminal without asking for anything.")
    })
}

impl Repository {
    /// Makes `into` a bare repository with this one's history, LFS files and submodules, and none of its hooks or
    /// settings. Objects never change, so they are linked where the disk allows and cost no space.
    pub fn copy_history(&self, into: &Path, job: &Job) -> Result<()> {
        let mut objects = self.objects()?;
        let (head, mut references) = (objects.resolve("HEAD")?, objects.references()?);
        references.sort();
        let packed: String = references.iter().map(|(name, id)| format!("{id} {name}\n")).collect();
        let is_sha256 = head.iter().chain(references.iter().map(|(_, id)| id)).any(|id| id.len() == 64);
        let format = if is_sha256 { "1\n[extensions]\n\tobjectformat = sha256" } else { "0" };

        link_objects(&self.common_dir.join("objects"), &into.join("objects"), MAX_BORROWING, job)?;
        link_files(&self.lfs_dir().join("objects"), &into.join("lfs/objects"), job)?;
        fs::create_dir_all(into.join("refs")).at(into)?;
        let write = |name: &str, text: String| fs::write(into.join(name), text).at(into.join(name));
        write("config", format!("[core]\n\tbare = true\n\trepositoryformatversion = {format}\n"))?;
        write("packed-refs", packed)?;
        write("HEAD", head.unwrap_or("ref: refs/heads/main".to_owned()) + "\n")?;
        if let Ok(shallow) = fs::read_to_string(self.common_dir.join("shallow")) {
            write("shallow", shallow)?;
        }
        let clones = clones_in(&self.git_dir.join("modules"));
        for (number, clone) in clones.iter().filter_map(|dir| Self::at(dir, &self.host)).enumerate() {
            clone.copy_history(&into.join(format!("modules/{number}")), job)?;
        }
        Ok(())
    }
}

/// With the objects that the repository borrows from others, up to `depth` lenders away.
fn link_objects(from: &Path, into: &Path, depth: usize, job: &Job) -> Result<()> {
    fs::create_dir_all(into).at(into)?;
    link_files(from, into, job)?;
    let lenders = fs::read_to_string(from.join("info/alternates")).unwrap_or_default();
    let mut lenders = lenders.lines().filter(|line| depth > 0 && !line.is_empty() && !line.starts_with('#'));
    lenders.try_for_each(|lender| link_objects(&from.join(lender), into, depth - 1, job))
}

fn link_files(from: &Path, into: &Path, job: &Job) -> Result<()> {
    let is_wanted = |entry: &walkdir::DirEntry| entry.file_name() != "info" && entry.file_name() != "multi-pack-index";
    // Entries that vanish meanwhile were being repacked; whatever is then missing is named when it is needed.
    for entry in WalkDir::new(from).into_iter().filter_entry(is_wanted).flatten() {
        job.go_on()?;
        let copy = into.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir_all(&copy).at(&copy)?;
        } else if entry.file_type().is_file() && !copy.exists() && fs::hard_link(entry.path(), &copy).is_err() {
            fs::copy(entry.path(), &copy).at(&copy)?;
        }
    }
    Ok(())
}
