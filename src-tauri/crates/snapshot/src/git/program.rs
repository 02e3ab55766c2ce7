//! The git program's answers, for repositories that git2 cannot open, such as reftable and SHA-256 ones.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use taskwright_model::{At, Error, Result};

use super::objects::damaged;
use super::{Objects, Repository};

pub(super) struct Program {
    git: PathBuf,
    repository: Repository,
    sizes: Option<Batch>,
    contents: Option<Batch>,
}

impl Program {
    /// `cause` is why git2 refused.
    pub fn open(repository: &Repository, cause: &str) -> Result<Self> {
        let git = repository.host.find_program("git").ok_or_else(|| {
            Error::not_found(format!("needs the git program, which is not installed ({cause})"))
                .in_file(repository.place())
                .hint("Install git 2.45 or later, then run the same command again.")
        })?;
        Ok(Self { git, repository: repository.clone(), sizes: None, contents: None })
    }

    /// Only commands that read objects and references are ever given. The settings here close the ways in which a
    /// repository's own configuration could make even those run a program or use the network.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new(&self.git);
        let kept = ["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, self.repository.host.var(name)?)));
        git.env_clear().envs(kept).env("GIT_DIR", &self.repository.git_dir);
        git.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        git.args([
            "--no-pager",
            "--no-replace-objects",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.hooksPath=/dev/null",
        ]);
        git.args(arguments).stdin(Stdio::null());
        git
    }

    fn run(&self, arguments: &[&str]) -> Result<Output> {
        self.command(arguments).output().at(&self.git)
    }

    fn failure(&self, output: &Output) -> Error {
        damaged(&self.repository.git_dir, &String::from_utf8_lossy(&output.stderr))
    }

    fn batch(&self, running: Option<Batch>, mode: &str) -> Result<Batch> {
        running.map_or_else(|| Batch::start(self.command(&["cat-file", mode])).at(&self.git), Ok)
    }
}

impl Objects for Program {
    fn resolve(&mut self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        let output = self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])?;
        if output.status.success() {
            return Ok(Some(String::from_utf8_lossy(&output.stdout).trim().to_owned()));
        }
        let opened = self.run(&["rev-parse", "--git-dir"])?;
        if opened.status.success() { Ok(None) } else { Err(self.failure(&opened)) }
    }

    fn references(&mut self) -> Result<Vec<(String, String)>> {
        let target = "%(if)%(*objectname)%(then)%(*objecttype) %(*objectname)%(else)%(objecttype) %(objectname)%(end)";
        let output = self.run(&["for-each-ref", &format!("--format=%(refname) {target}")])?;
        if !output.status.success() {
            return Err(self.failure(&output));
        }
        let listed = String::from_utf8_lossy(&output.stdout);
        let commits = listed.lines().filter_map(|line| line.split_once(" commit "));
        Ok(commits.map(|(name, id)| (name.to_owned(), id.to_owned())).collect())
    }

    fn size(&mut self, id: &str) -> Result<Option<u64>> {
        let running = self.sizes.take();
        let mut batch = self.batch(running, "--batch-check")?;
        let size = batch.ask(id)?;
        self.sizes = batch.alive.then_some(batch);
        Ok(size)
    }

    fn read(&mut self, id: &str) -> Result<Option<Vec<u8>>> {
        let running = self.contents.take();
        let mut batch = self.batch(running, "--batch")?;
        let bytes = batch.ask(id)?.map(|size| batch.content(size)).transpose().at(&self.repository.git_dir)?;
        self.contents = batch.alive.then_some(batch);
        Ok(bytes)
    }
}

/// A running `git cat-file`.
struct Batch {
    child: Child,
    answers: BufReader<ChildStdout>,
    /// Some releases of git exit when they are asked for an object that a partial clone lacks.
    alive: bool,
}

impl Batch {
    fn start(mut command: Command) -> io::Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { child, answers, alive: true })
    }

    /// The object's size. The answer is `ID TYPE SIZE` or `ID missing`.
    fn ask(&mut self, id: &str) -> io::Result<Option<u64>> {
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{id}\n").as_bytes())?;
        let mut answer = String::new();
        self.alive = self.answers.read_line(&mut answer)? > 0;
        Ok(answer.split_whitespace().nth(2).and_then(|size| size.parse().ok()))
    }

    fn content(&mut self, size: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.answers.by_ref().take(size).read_to_end(&mut bytes)?;
        self.answers.read_exact(&mut [0])?;
        Ok(bytes)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
