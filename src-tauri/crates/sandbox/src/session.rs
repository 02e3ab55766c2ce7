//! A fresh copy of a prepared environment, with no network, in which commands run.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use taskwright_model::{Error, ErrorCode, Job, Result, Tree};
use taskwright_snapshot::{Capture, capture_keeping};

use crate::backend::{Instance, Layout, fault};
use crate::{Broken, Command, Forward, Output, Prepared, SERVICE_LOGS_DIR, SERVICES_PROGRAM, forward, quote, shell};

/// An empty folder in every session, outside the workspace.
pub const SCRATCH_DIR: &str = "/tmp/taskwright";

pub(crate) const SYSTEM_PROGRAMS_FIRST: &str = "PATH=/usr/bin:/bin:$PATH; ";
const PROXY_PORT: u16 = 18_118;
const MAX_READ_BYTES: usize = 256 << 20;
const SERVICE_LOG_BYTES: usize = 64 << 10;
const NO_SUCH_FILE: i32 = 66;

/// With these, package clients use what set-up fetched, or fail at once and not after minutes of retries.
const OFFLINE: [(&str, &str); 6] = [
    ("CARGO_NET_OFFLINE", "true"),
    ("GOPROXY", "off"),
    ("MAVEN_ARGS", "--offline"),
    ("PIP_RETRIES", "0"),
    ("UV_OFFLINE", "1"),
    ("npm_config_fetch_retries", "0"),
];

#[derive(Default)]
pub struct Start<'a> {
    /// The whole tree that is wanted. Where it differs from the task's workspace, it is laid over the prepared one.
    pub tree: Option<&'a Tree>,
    /// Whether `.git` is the session's own, as an agent's must be. Otherwise it may be one that cannot be deleted.
    pub repository: bool,
    /// Further files, by the absolute folder that they go into.
    pub files: Vec<(String, Tree)>,
    pub mounts: Vec<Mount>,
    pub forwards: Vec<Forward>,
    /// The socket of an HTTP proxy on the host, which decides what may be reached.
    pub proxy: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
}

/// A file or folder of the host that can be read inside.
#[derive(Clone, Debug)]
pub struct Mount {
    pub from: PathBuf,
    pub to: String,
}

/// Dropping it ends every process inside and removes its files.
pub struct Session {
    instance: Box<dyn Instance>,
    prepared: Prepared,
    preamble: String,
}

impl Session {
    pub(crate) fn start(prepared: Prepared, start: Start, job: &Job) -> Result<Self> {
        job.go_on()?;
        let Start { tree, repository, files: mut folders, mounts, mut forwards, proxy, mut env } = start;
        let before = prepared.image.workspace();
        let after = tree.unwrap_or(before);
        let changed = after.iter().filter(|(path, entry)| before.get(path) != Some(entry));
        folders.insert(0, (SCRATCH_DIR.into(), Tree::default()));
        let layout = Layout {
            removed: before.paths().filter(|path| !after.contains(path)).cloned().collect(),
            written: changed.map(|(path, entry)| (path.clone(), entry.clone())).collect(),
            folders,
            mounts: &mounts,
            repository,
        };
        let instance = prepared.image.start(&layout, job)?;

        let network = if proxy.is_some() { through_proxy() } else { offline() };
        for (name, value) in network.into_iter().filter(|(name, _)| !prepared.environment.env.contains_key(name)) {
            env.entry(name).or_insert(value);
        }
        forwards.extend(proxy.map(|socket| Forward { socket, port: PROXY_PORT }));
        forward::open(&*instance, forwards, job)?;
        Ok(Self { instance, prepared, preamble: shell::exports(&env)? })
    }

    /// Where commands start: `/workspace`, unless the task's own image says otherwise.
    pub fn workdir(&self) -> &str {
        self.instance.workdir()
    }

    /// What the command leaves running lives on until [`Session::stop`].
    pub fn run(&self, command: Command, job: &Job) -> Result<Output> {
        command.run(&*self.instance, &self.preamble, job)
    }

    /// Starts the task's services, and waits until each is healthy.
    pub fn start_services(&self, job: &Job) -> Result<Result<(), Broken>> {
        if self.prepared.environment.services.is_empty() {
            return Ok(Ok(()));
        }
        let output = self.run(Command::new(SERVICES_PROGRAM), job)?;
        if output.succeeded() {
            return Ok(Ok(()));
        }
        let text = output.text();
        let (what, log) = text.split_once('\n').unwrap_or(("the services did not start", &text));
        Ok(Err(Broken { what: what.into(), log: log.into() }))
    }

    /// What each service has printed, by its name.
    pub fn service_logs(&self) -> Result<BTreeMap<String, String>> {
        let mut logs = BTreeMap::new();
        for service in &self.prepared.environment.services {
            let command = read_command(&format!("{SERVICE_LOGS_DIR}/{}.log", service.name)).keep(SERVICE_LOG_BYTES);
            logs.insert(service.name.clone(), self.housekeeping(command)?.text());
        }
        Ok(logs)
    }

    /// `path` is absolute, or from the workspace. The write is made inside, so no link can lead it to the host.
    pub fn write(&self, path: &str, bytes: impl Into<Vec<u8>>) -> Result<()> {
        let (file, bytes) = (quote(path), bytes.into());
        let clear = format!("[[ -f {file} && -w {file} && ! -L {file} ]] || rm -rf -- {file}");
        let script = format!("{clear}; mkdir -p -- \"$(dirname -- {file})\" && head -c {} >{file}", bytes.len());
        let output = self.housekeeping(Command::new(script).stdin(bytes))?;
        if output.succeeded() { Ok(()) } else { Err(fault(format!("cannot write {path}: {}", output.text().trim()))) }
    }

    /// `None` unless there is a regular file to read.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let output = self.housekeeping(read_command(path).keep(2 * MAX_READ_BYTES))?;
        match output.code() {
            Some(NO_SUCH_FILE) => Ok(None),
            Some(0) if output.stdout.len() <= MAX_READ_BYTES => Ok(Some(output.stdout)),
            Some(0) => Err(Error::new(ErrorCode::Limit, format!("{path} is over {} MB", MAX_READ_BYTES >> 20))),
            _ => Err(fault(format!("cannot read {path}: {}", String::from_utf8_lossy(&output.stderr).trim()))),
        }
    }

    /// Ends every process, detached ones, services and forwards too. Commands can still be run afterwards.
    pub fn stop(&self) -> Result<()> {
        self.instance.stop()
    }

    /// Stops everything and reads the work, taking the `wanted` paths even if they are ignored.
    pub fn capture(&self, wanted: &[String]) -> Result<Capture> {
        self.stop()?;
        let (folder, image) = (self.instance.workspace()?, &self.prepared.image);
        capture_keeping((*folder).as_ref(), image.workspace(), image.baseline(), wanted)
    }

    fn housekeeping(&self, command: Command) -> Result<Output> {
        housekeeping(&*self.instance, command)
    }
}

/// Runs a command of our own, with the system's programs and not those that a task or an agent put first on `PATH`.
pub(crate) fn housekeeping(instance: &dyn Instance, command: Command) -> Result<Output> {
    command.timeout(Duration::from_secs(600)).run(instance, SYSTEM_PROGRAMS_FIRST, &Job::silent())
}

fn read_command(path: &str) -> Command<'static> {
    let file = quote(path);
    Command::new(format!("[[ -f {file} && -r {file} ]] || exit {NO_SUCH_FILE}; head -c {} <{file}", MAX_READ_BYTES + 1))
}

fn offline() -> Vec<(String, String)> {
    OFFLINE.map(|(name, value)| (name.into(), value.into())).into()
}

fn through_proxy() -> Vec<(String, String)> {
    let address = format!("http://127.0.0.1:{PROXY_PORT}");
    let settings = [("http_proxy", &*address), ("https_proxy", &address), ("no_proxy", "localhost,127.0.0.1,::1")];
    let both_cases = |(name, value): (&str, &str)| [(name.into(), value.into()), (name.to_uppercase(), value.into())];
    settings.into_iter().flat_map(both_cases).chain([("NODE_USE_ENV_PROXY".into(), "1".into())]).collect()
}
