//! The sandboxes that tasks run in.

use taskwright_model::{Result, SandboxKind};
use taskwright_sandbox::{Machine, Sandbox, SandboxHealth, default_kind, probe};

use super::Studio;
use crate::api::operations;

operations! {
    sandbox_health() -> Vec<SandboxHealth>;
}

impl Studio {
    /// The sandbox asked for, or else the one in the settings, or else this system's usual one.
    pub fn sandbox(&self, kind: Option<SandboxKind>) -> Result<Sandbox> {
        let kind = kind.or(self.settings()?.validation.sandbox).unwrap_or_else(default_kind);
        Sandbox::open(kind, self.machine())
    }

    pub fn sandbox_health(&self) -> Result<Vec<SandboxHealth>> {
        Ok([SandboxKind::Local, SandboxKind::Container].map(|kind| probe(kind, &self.machine())).into())
    }

    pub fn machine(&self) -> Machine {
        let hidden = vec![self.home.root().into(), self.library.root().into()];
        Machine { host: self.host.clone(), cache_dir: self.home.cache_dir(), hidden }
    }
}
