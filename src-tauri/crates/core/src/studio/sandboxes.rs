//! The sandboxes that tasks run in.

use taskwright_model::{Result, SandboxKind};
use taskwright_sandbox::{Machine, Sandbox, default_kind};

use super::Studio;

impl Studio {
    /// The sandbox asked for, or else the one in the settings, or else this system's usual one.
    pub fn sandbox(&self, kind: Option<SandboxKind>) -> Result<Sandbox> {
        let kind = kind.or(self.settings()?.validation.sandbox).unwrap_or_else(default_kind);
        Sandbox::open(kind, self.machine())
    }

    pub fn machine(&self) -> Machine {
        let hidden = vec![self.home.root().into(), self.library.root().into()];
        Machine { host: self.host.clone(), cache_dir: self.home.cache_dir(), hidden }
    }
}
