//! The local sandbox: bubblewrap, around the machine's own toolchains.

mod disk;
mod jail;
mod layer;
mod limits;
mod process;
mod set_up;
mod toolchains;
mod view;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use taskwright_library::files;
use taskwright_model::{AgentSide, At, Job, Result};

use self::layer::Layer;
use self::view::View;
use crate::backend::{Backend, Image, fault};
use crate::dockerfile::has_own_image;
use crate::sandbox::lock_set_up;
use crate::{Broken, Machine};

/// `$HOME` inside.
const HOME: &str = "/home/sandbox";

#[derive(Clone)]
pub struct Local(Arc<Site>);

/// What every local sandbox on this machine has in common.
struct Site {
    machine: Machine,
    bubblewrap: PathBuf,
    view: View,
    /// Whether a session can lay a throwaway overlay on a large folder, and need not copy it.
    has_overlays: bool,
}

impl Local {
    pub fn open(mut machine: Machine) -> Result<Self> {
        let bubblewrap = machine.host.find_program("bwrap").ok_or_else(|| {
            fault("there is no local sandbox, because bubblewrap (`bwrap`) is not installed").hint(
                "Install it (`sudo apt install bubblewrap`, `sudo dnf install bubblewrap`), \
                 or use Docker or Podman with `--sandbox container`.",
            )
        })?;
        std::fs::create_dir_all(&machine.cache_dir).at(&machine.cache_dir)?;
        machine.cache_dir = machine.cache_dir.canonicalize().at(&machine.cache_dir)?;
        let has_overlays = try_out(&bubblewrap, Some(&machine.cache_dir)).is_ok();
        if !has_overlays {
            try_out(&bubblewrap, None)?;
        }
        disk::sweep(&machine.cache_dir.join("sessions"));
        Ok(Self(Arc::new(Site { view: View::of(&machine), machine, bubblewrap, has_overlays })))
    }

    fn layers_of(&self, side: &AgentSide) -> PathBuf {
        self.0.machine.cache_dir.join("layers").join(side.digest().to_string())
    }
}

/// Starts a sandbox that does nothing, with an overlay on the folder if one is given.
fn try_out(bubblewrap: &Path, overlay: Option<&Path>) -> Result<()> {
    let mut command = Command::new(bubblewrap);
    command.args(jail::ISOLATION).args(["--ro-bind", "/", "/", "--proc", "/proc"]);
    if let Some(folder) = overlay {
        command.arg("--overlay-src").arg(folder).arg("--tmp-overlay").arg(folder);
    }
    let output = command.args(["/bin/sh", "-c", ":"]).stdin(Stdio::null()).output();
    let complaint = match output {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    Err(fault(format!("bubblewrap cannot make a sandbox here: {complaint}")).hint(
        "It needs user namespaces. On Ubuntu 24.04 and later, give `bwrap` an AppArmor profile that allows `userns`. \
         Or use Docker or Podman with `--sandbox container`.",
    ))
}

impl Backend for Local {
    fn describe(&self) -> String {
        let version = Command::new(&self.0.bubblewrap).arg("--version").output().map(|output| output.stdout);
        let sharing = if self.0.has_overlays { "shares" } else { "copies" };
        let version = String::from_utf8_lossy(&version.unwrap_or_default()).trim().to_owned();
        format!("{version}; each session {sharing} installed packages")
    }

    fn prepare(&self, side: &AgentSide, job: &Job) -> Result<Result<Arc<dyn Image>, Broken>> {
        if has_own_image(side) {
            let hint = "Pass `--sandbox container`, with Docker or Podman running.";
            return Err(fault("the local sandbox cannot build a task's own Dockerfile").hint(hint));
        }
        if side.environment.browser {
            self.0.view.require_browser()?;
        }
        let dir = self.layers_of(side).join(self.0.view.fingerprint.short());
        let _lock = lock_set_up(&dir.with_extension("lock"), job)?;
        let record = match layer::Record::read(&dir) {
            Some(record) => record,
            None => match set_up::run(&self.0, side, &dir, job)? {
                Ok(record) => record,
                Err(broken) => return Ok(Err(broken)),
            },
        };
        Ok(Ok(Arc::new(Layer::open(self.0.clone(), side, &dir, record, job)?)))
    }

    fn forget(&self, side: &AgentSide) -> Result<()> {
        files::discard(&self.layers_of(side))
    }
}
