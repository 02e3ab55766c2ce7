//! One running bubblewrap, and the line to its process 1.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use taskwright_model::{At, Error, Result, WORKSPACE_DIR};

use super::disk::{self, Scratch};
use super::limits::Limits;
use super::process::LocalProcess;
use super::{HOME, Site};
use crate::backend::{Instance, PATIENCE, Process, fault};

pub const ISOLATION: [&str; 12] = [
    "--unshare-all",
    "--unshare-user",
    "--die-with-parent",
    "--new-session",
    "--cap-drop",
    "ALL",
    "--uid",
    "1000",
    "--gid",
    "1000",
    "--hostname",
    "sandbox",
];

/// Where the supervisor finds each command's script and pipes.
const CONTROL_DIR: &str = "/run/taskwright";

/// One thing in a sandbox's file system, over its root folder.
#[derive(Clone)]
pub enum Part {
    ReadOnly {
        from: PathBuf,
        at: PathBuf,
    },
    /// Writable, and the writes are thrown away.
    Overlay {
        from: PathBuf,
        at: PathBuf,
    },
    Empty(PathBuf),
    Link {
        at: PathBuf,
        target: PathBuf,
    },
}

impl Part {
    pub fn place(&self) -> &Path {
        match self {
            Self::ReadOnly { at, .. } | Self::Overlay { at, .. } | Self::Link { at, .. } | Self::Empty(at) => at,
        }
    }
}

pub struct Plan<'a> {
    /// Holds `root/`, which becomes `/`.
    pub scratch: Arc<Scratch>,
    pub parts: Vec<Part>,
    pub env: BTreeMap<String, String>,
    pub network: bool,
    pub limits: &'a Limits,
}

pub struct Jail {
    supervisor: Arc<Supervisor>,
    bubblewrap: Child,
    commands: AtomicU32,
    _parent_thread: mpsc::Sender<()>,
    _limits: super::limits::Applied,
    scratch: Arc<Scratch>,
}

impl Jail {
    pub fn start(site: &Site, plan: Plan) -> Result<Self> {
        let Plan { scratch, mut parts, env, network, limits } = plan;
        let (root, control) = (scratch.path().join("root"), scratch.path().join("control"));
        parts.extend(site.view.parts.iter().cloned());
        parts.extend(identity(&control, network)?);
        parts.push(Part::ReadOnly { from: control.clone(), at: CONTROL_DIR.into() });

        let (mut command, applied) = limits.command(&site.bubblewrap)?;
        command.args(ISOLATION).args(network.then_some("--share-net")).args(mounts(&root, parts)?).arg("--clearenv");
        for (name, value) in site.view.env.iter().chain(&env) {
            command.args(["--setenv", name, value]);
        }
        let bash = ["/usr/bin/bash", "/bin/bash"].into_iter().find(|bash| Path::new(bash).exists()).unwrap_or("bash");
        fs::write(control.join("init"), include_str!("supervisor.sh")).at(&control)?;
        command.args(["--as-pid-1", "--chdir", "/", bash, &format!("{CONTROL_DIR}/init")]);

        // A socket, unlike a pipe, cannot be opened again through /proc.
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(PATIENCE))?;
        let complaints = scratch.path().join("complaints");
        command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs));
        // In a group of its own, so that Ctrl-C cancels the job and does not look like the task's failure.
        command.stderr(File::create(&complaints).at(&complaints)?).process_group(0);
        let (bubblewrap, parent_thread) = spawn_from_own_thread(command)?;
        let supervisor = Arc::new(Supervisor(Mutex::new(BufReader::new(ours))));
        let jail = Self {
            supervisor,
            bubblewrap,
            commands: 0.into(),
            _parent_thread: parent_thread,
            _limits: applied,
            scratch,
        };
        jail.supervisor.exchange("").map_err(|_| {
            fault(format!("the sandbox did not start: {}", fs::read_to_string(complaints).unwrap_or_default().trim()))
        })?;
        Ok(jail)
    }
}

/// bubblewrap dies with the thread that started it, so that thread waits until the sender is dropped.
fn spawn_from_own_thread(mut command: Command) -> Result<(Child, mpsc::Sender<()>)> {
    let (give, take) = mpsc::channel();
    let (keep, kept) = mpsc::channel();
    std::thread::spawn(move || {
        give.send(command.spawn()).ok();
        drop(command);
        kept.recv().ok();
    });
    let child = take.recv().map_err(Error::internal)?;
    Ok((child.map_err(|error| fault(format!("bubblewrap did not start: {error}")))?, keep))
}

/// The files by which programs learn who and where they are.
fn identity(control: &Path, network: bool) -> Result<Vec<Part>> {
    let passwd = format!("root:x:0:0::/root:/bin/sh\nsandbox:x:1000:1000::{HOME}:/bin/bash\n");
    let of_host = |path: &str| if network { fs::read_to_string(path).unwrap_or_default() } else { String::new() };
    let files = [
        ("passwd", passwd),
        ("group", "root:x:0:\nsandbox:x:1000:\n".into()),
        ("hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n".to_owned() + &of_host("/etc/hosts")),
        ("resolv.conf", of_host("/etc/resolv.conf")),
    ];
    fs::create_dir_all(control).at(control)?;
    let part = |(name, text): (&str, String)| {
        fs::write(control.join(name), text).at(control)?;
        Ok(Part::ReadOnly { from: control.join(name), at: Path::new("/etc").join(name) })
    };
    files.into_iter().map(part).collect()
}

/// bubblewrap follows links when it makes a mount point, so those in `root` are made here, where none is followed.
fn mounts(root: &Path, mut parts: Vec<Part>) -> Result<Vec<OsString>> {
    let mut arguments: Vec<OsString> = vec!["--bind".into(), root.into(), "/".into()];
    for (flag, folder) in [("--proc", "/proc"), ("--dev", "/dev"), ("--tmpfs", "/etc"), ("--tmpfs", "/run")] {
        disk::make_folder(root, folder)?;
        arguments.extend([flag.into(), folder.into()]);
    }
    parts.sort_by_key(|part| part.place().components().count());
    let mut mounted = vec![Path::new("/etc"), Path::new("/run")];
    for part in &parts {
        let at = part.place();
        if !mounted.iter().any(|outer| at.starts_with(outer)) {
            match part {
                Part::Link { target, .. } => symlink(target, disk::make_room(root, at)?).at(at)?,
                Part::ReadOnly { from, .. } if !from.is_dir() => fs::write(disk::make_room(root, at)?, "").at(at)?,
                _ => drop(disk::make_folder(root, at)?),
            }
            mounted.push(at);
        }
        arguments.extend(match part {
            Part::ReadOnly { from, .. } => vec!["--ro-bind".into(), from.into(), at.into()],
            Part::Overlay { from, .. } => vec!["--overlay-src".into(), from.into(), "--tmp-overlay".into(), at.into()],
            Part::Empty(_) => vec!["--tmpfs".into(), at.into()],
            Part::Link { .. } => Vec::new(),
        });
    }
    Ok(arguments)
}

impl Instance for Jail {
    fn workdir(&self) -> &str {
        WORKSPACE_DIR
    }

    fn spawn(&self, script: &str, with_input: bool) -> Result<Box<dyn Process>> {
        let number = self.commands.fetch_add(1, Ordering::Relaxed);
        let control = self.scratch.path().join("control");
        Ok(Box::new(LocalProcess::start(self.supervisor.clone(), &control, number, script, with_input)?))
    }

    fn stop(&self) -> Result<()> {
        self.supervisor.exchange("stop\n")
    }

    fn workspace(&self) -> Result<Box<dyn AsRef<Path>>> {
        let root = self.scratch.path().join("root");
        disk::open_up(&disk::under(&root, WORKSPACE_DIR));
        Ok(Box::new(disk::make_folder(&root, WORKSPACE_DIR)?))
    }
}

impl Drop for Jail {
    /// bubblewrap exits once process 1 has, and that is only after every other process inside.
    fn drop(&mut self) {
        self.supervisor.hang_up();
        let asked = Instant::now();
        while matches!(self.bubblewrap.try_wait(), Ok(None)) && asked.elapsed() < Duration::from_secs(10) {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.bubblewrap.kill().ok();
        self.bubblewrap.wait().ok();
    }
}

/// The host's end of `supervisor.sh`.
pub struct Supervisor(Mutex<BufReader<UnixStream>>);

impl Supervisor {
    /// Sends a line and waits for its answer.
    pub fn exchange(&self, order: &str) -> Result<()> {
        let mut line = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match line.get_mut().write_all(order.as_bytes()).and_then(|()| line.read_line(&mut String::new())) {
            Ok(1..) => Ok(()),
            _ => Err(fault("the sandbox ended unexpectedly")),
        }
    }

    fn hang_up(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get_ref().shutdown(Shutdown::Both).ok();
    }
}
