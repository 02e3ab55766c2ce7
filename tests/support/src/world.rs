//! A throwaway studio, home and scratch folder, and a way to run the real program in them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// What finds the machine's toolchains and package indexes. Everything else is cleared.
const INHERITED: [&str; 12] = [
    "PATH",
    "HOME",
    "LANG",
    "CARGO_HOME",
    "RUSTUP_",
    "PYENV_",
    "NVM_",
    "PIP_",
    "NPM_CONFIG_",
    "SSL_",
    "NODE_EXTRA_",
    "REQUESTS_",
];

/// `studio/` is the studio and the current folder, and `home/` is `$TASKWRIGHT_HOME`.
pub struct World {
    root: TempDir,
    program: PathBuf,
    env: BTreeMap<OsString, OsString>,
}

impl World {
    /// Runs the program that was `built`, or an installed one that `$TASKWRIGHT_PROGRAM` names.
    pub fn new(built: impl Into<PathBuf>) -> Self {
        let program = std::env::var_os("TASKWRIGHT_PROGRAM").map_or_else(|| built.into(), PathBuf::from);
        let root = tempfile::Builder::new().prefix("taskwright-").tempdir().unwrap();
        let is_inherited = |name: &str| {
            INHERITED.iter().any(|prefix| name.starts_with(prefix)) || name.to_lowercase().ends_with("_proxy")
        };
        let env = std::env::vars_os().filter(|(name, _)| is_inherited(&name.to_string_lossy())).collect();
        let mut world = Self { root, program, env };
        world.set_env("TASKWRIGHT_HOME", world.path("home"));
        // Tests use only an engine that they start, never one that the machine runs.
        world.set_env("DOCKER_HOST", format!("unix://{}", world.path("no-engine.sock").display()));
        fs::create_dir(world.studio()).unwrap();
        world.run(["init"]).exits(0);
        world
    }

    pub fn set_env(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.insert(name.into(), value.into());
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn studio(&self) -> PathBuf {
        self.path("studio")
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root().join(relative)
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn append(&self, relative: &str, more: &str) {
        self.write(relative, self.read(relative) + more);
    }

    #[track_caller]
    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        let path = self.path(relative);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// Writes files of the task `id`, from pairs of path and content.
    pub fn task(&self, id: &str, files: &[(&str, &str)]) {
        files.iter().for_each(|(path, content)| self.write(format!("studio/tasks/{id}/{path}"), content));
    }

    /// Every file under a folder, by its path from there.
    pub fn files(&self, relative: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
        let dir = self.path(relative);
        let files = walkdir::WalkDir::new(&dir).into_iter().map(Result::unwrap).filter(|e| e.file_type().is_file());
        let name = |path: &Path| path.strip_prefix(&dir).unwrap().display().to_string();
        files.map(|file| (name(file.path()), fs::read(file.path()).unwrap())).collect()
    }

    /// The files under a folder whose path or content holds `text`, in any letter case.
    pub fn files_holding(&self, relative: impl AsRef<Path>, text: &str) -> Vec<String> {
        let holds = |bytes: &[u8]| String::from_utf8_lossy(bytes).to_lowercase().contains(&text.to_lowercase());
        let mut files = self.files(relative);
        files.retain(|path, content| holds(path.as_bytes()) || holds(content));
        files.into_keys().collect()
    }

    /// Any program, set to run in the studio with this world's environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.studio()).env_clear().envs(&self.env).stdin(Stdio::null());
        command
    }

    pub fn taskwright(&self) -> Command {
        self.command(&self.program)
    }

    pub fn run<A: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = A>) -> Run {
        Run::of(self.taskwright().args(arguments))
    }

    /// Runs git in a folder of this world, as a made-up user with no settings of their own.
    #[track_caller]
    pub fn git<A: AsRef<OsStr>>(&self, relative: &str, arguments: impl IntoIterator<Item = A>) -> Run {
        let mut git = self.command("git");
        git.current_dir(self.path(relative)).env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=Quilla Fenmarsh", "-c", "user.email=quilla@fenmarsh-works.net"]);
        Run::of(git.args(["-c", "init.defaultBranch=main"]).args(arguments)).exits(0)
    }
}

/// A finished command. Showing it gives all that it printed.
pub struct Run {
    command: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let line = words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ");
        let output = command.output().unwrap_or_else(|error| panic!("`{line}` did not start: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { command: line, code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("not JSON ({error}): {self}"))
    }
}

impl Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "`{}` exited {:?}\n--- stdout\n{}\n--- stderr\n{}",
            self.command, self.code, self.stdout, self.stderr
        )
    }
}
