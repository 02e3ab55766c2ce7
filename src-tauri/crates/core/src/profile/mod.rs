//! What is the user's own and needs no studio: providers and their keys, prices, approved hosts and harnesses.
//!
//! None of it is ever read from a studio, so a shared one can neither redirect a key nor open a host.

mod doctor;
mod hosts;
mod prices;
mod providers;

pub use doctor::{Diagnosis, DoctorArea, DoctorCheck, DoctorState};
pub use hosts::HostApproval;
pub use prices::PriceRow;
pub use providers::{KeySource, ProviderStatus, ProviderTest};
use serde::Serialize;
use serde::de::DeserializeOwned;
use taskwright_agent::{Installer, harness};
use taskwright_library::files::Lock;
use taskwright_library::{Home, toml_file};
use taskwright_model::{Error, HarnessKind, Host, Job, Result};

pub struct Profile {
    pub home: Home,
    pub host: Host,
}

impl Profile {
    pub fn installer(&self) -> Installer {
        Installer::new(&self.home.cache_dir(), self.host.clone())
    }

    /// Returns the version.
    pub fn install_harness(&self, kind: HarnessKind, job: &Job) -> Result<String> {
        let built_in =
            || Error::invalid(format!("`{kind}` is part of Taskwright")).hint("There is nothing to install.");
        let harness = harness::outside(kind).ok_or_else(built_in)?;
        self.installer().install_pinned(harness, job)?;
        Ok(harness.pinned.to_owned())
    }

    fn load<T: DeserializeOwned + Default>(&self, file: &str) -> Result<T> {
        Ok(toml_file::load(&self.home.root().join(file))?.unwrap_or_default())
    }

    fn edit<T: Serialize + DeserializeOwned + Default>(&self, file: &str, change: impl FnOnce(&mut T)) -> Result<()> {
        let _writing = Lock::wait(&self.home.root().join(".settings.lock"))?;
        let mut value = self.load(file)?;
        change(&mut value);
        toml_file::save(&self.home.root().join(file), &value)
    }
}
