//! Choosing a sandbox, and preparing a task's environment in it.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use taskwright_library::files::Lock;
use taskwright_model::{AgentSide, Environment, Host, Job, Result, SandboxKind, SandboxUsed};

use crate::backend::{Backend, Image};
use crate::{Session, Start, shell};

/// What a sandbox needs to know about the machine that it runs on.
#[derive(Clone)]
pub struct Machine {
    pub host: Host,
    pub cache_dir: PathBuf,
    /// Folders that stay out of sight even when they are inside something that is shown.
    pub hidden: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Sandbox {
    kind: SandboxKind,
    backend: Arc<dyn Backend>,
}

/// The task's own environment does not work.
#[derive(Clone, Debug)]
pub struct Broken {
    pub what: String,
    pub log: String,
}

impl Display for Broken {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LINES: usize = 20;
        let lines: Vec<_> = self.log.trim_end().lines().collect();
        out.write_str(&self.what)?;
        lines[lines.len().saturating_sub(LINES)..].iter().try_for_each(|line| write!(out, "\n{line}"))
    }
}

pub fn default_kind() -> SandboxKind {
    if cfg!(target_os = "linux") { SandboxKind::Local } else { SandboxKind::Container }
}

impl Sandbox {
    /// Fails, saying how to get one, when this machine has no working sandbox of that kind.
    pub fn open(kind: SandboxKind, machine: Machine) -> Result<Self> {
        let backend: Arc<dyn Backend> = match kind {
            #[cfg(target_os = "linux")]
            SandboxKind::Local => Arc::new(crate::local::Local::open(machine)?),
            #[cfg(not(target_os = "linux"))]
            SandboxKind::Local => {
                let hint = "Install Docker or Podman, and pass `--sandbox container`.";
                return Err(crate::backend::fault("the local sandbox needs Linux").hint(hint));
            }
            SandboxKind::Container => Arc::new(crate::container::Containers::open(machine)?),
        };
        Ok(Self { kind, backend })
    }

    /// The local sandbox, with this process's environment.
    pub fn for_tests(cache_dir: &Path) -> Result<Self> {
        let host = Host { env: std::env::vars().collect(), ..Host::default() };
        Self::open(SandboxKind::Local, Machine { host, cache_dir: cache_dir.into(), hidden: vec![cache_dir.into()] })
    }

    pub fn kind(&self) -> SandboxKind {
        self.kind
    }

    /// Runs the set-up, unless its result is cached. The outer error is the machine's, and the inner is the task's.
    pub fn prepare(&self, side: &AgentSide, job: &Job) -> Result<Result<Prepared, Broken>> {
        if let Err(what) = check(&side.environment) {
            return Ok(Err(Broken { what, log: String::new() }));
        }
        let environment = Arc::new(side.environment.clone());
        Ok(self.backend.prepare(side, job)?.map(|image| Prepared { image, environment }))
    }

    /// Drops the cached result of this set-up.
    pub fn forget(&self, side: &AgentSide) -> Result<()> {
        self.backend.forget(side)
    }
}

/// Refuses what one sandbox would take and the other, or an export, would not.
fn check(environment: &Environment) -> Result<(), String> {
    for (name, value) in &environment.env {
        shell::check_name(name).map_err(|error| format!("in `environment.env`, {error}"))?;
        if value.contains(['\n', '\r', '\0']) {
            return Err(format!("in `environment.env`, `{name}` has a line break, which a Dockerfile cannot hold"));
        }
    }
    for (index, service) in environment.services.iter().enumerate() {
        let name = &service.name;
        if name.is_empty() || name.starts_with('.') || name.contains(['/', '\n', '\0']) {
            return Err(format!("`{name}` cannot name a service, since it names the service's log file"));
        }
        if environment.services[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(format!("two services are called `{name}`"));
        }
    }
    match (&environment.image, environment.memory_mb, environment.cpus) {
        (Some(image), ..) if image.trim().is_empty() || image.trim().contains(char::is_whitespace) => {
            Err(format!("`{image}` is not the name of an image"))
        }
        (_, Some(..16), _) => Err("`environment.memory_mb` must be at least 16".into()),
        (.., Some(0)) => Err("`environment.cpus` must be at least 1".into()),
        _ => Ok(()),
    }
}

/// Takes the lock on one set-up, waiting for whoever is running it.
pub(crate) fn lock_set_up(path: &Path, job: &Job) -> Result<Lock> {
    loop {
        if let Some(lock) = Lock::try_take(path)? {
            return Ok(lock);
        }
        job.go_on()?;
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// A task's environment after set-up.
#[derive(Clone)]
pub struct Prepared {
    pub(crate) image: Arc<dyn Image>,
    pub(crate) environment: Arc<Environment>,
}

impl Prepared {
    pub fn used(&self) -> SandboxUsed {
        self.image.used()
    }

    /// In the local sandbox, the workspace after set-up. It is the cache itself, so only read it.
    pub fn folder(&self) -> Option<&Path> {
        self.image.folder()
    }

    /// Shows `visit` each file, beyond the workspace, in which an agent might find the answer, by its path inside.
    pub fn leavings(&self, job: &Job, mut visit: impl FnMut(&str, &[u8]) -> Result<()>) -> Result<()> {
        self.image.leavings(job, &mut visit)
    }

    pub fn start(&self, start: Start, job: &Job) -> Result<Session> {
        Session::start(self.clone(), start, job)
    }
}

#[derive(Clone, Debug)]
pub struct SandboxHealth {
    pub kind: SandboxKind,
    pub works: bool,
    pub detail: String,
    pub hint: Option<String>,
}

pub fn probe(kind: SandboxKind, machine: &Machine) -> SandboxHealth {
    match Sandbox::open(kind, machine.clone()) {
        Ok(sandbox) => SandboxHealth { kind, works: true, detail: sandbox.backend.describe(), hint: None },
        Err(error) => SandboxHealth { kind, works: false, detail: error.to_string(), hint: error.hint },
    }
}
