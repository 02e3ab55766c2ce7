//! What works on this machine, and how to mend the rest.

use serde::Serialize;
use taskwright_agent::harness::{self, Harness};
use taskwright_model::{Error, Job, Result, SandboxKind};
use taskwright_sandbox::{Machine, probe};
use ts_rs::TS;

use super::{KeySource, Profile, ProviderStatus};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Diagnosis {
    pub home: String,
    pub providers_file: String,
    pub checks: Vec<DoctorCheck>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct DoctorCheck {
    pub area: DoctorArea,
    pub name: String,
    pub state: DoctorState,
    pub detail: String,
    pub mend: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum DoctorArea {
    Sandbox,
    Harness,
    Provider,
    Agent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum DoctorState {
    Ready,
    /// Not set up, which matters only to those who want it.
    Absent,
    Broken,
}

impl Diagnosis {
    /// Without a sandbox no task can be validated.
    pub fn has_sandbox(&self) -> bool {
        self.checks.iter().any(|check| check.area == DoctorArea::Sandbox && check.state == DoctorState::Ready)
    }
}

impl DoctorCheck {
    /// Ready with a detail, or broken by an error.
    pub(crate) fn of(area: DoctorArea, name: impl ToString, result: Result<String>) -> Self {
        let (state, detail, mend) = match result {
            Ok(detail) => (DoctorState::Ready, detail, None),
            Err(error) => (DoctorState::Broken, error.to_string(), error.hint),
        };
        Self { area, name: name.to_string(), state, detail, mend }
    }

    fn absent(area: DoctorArea, name: impl ToString, detail: impl ToString, mend: Option<String>) -> Self {
        Self { area, name: name.to_string(), state: DoctorState::Absent, detail: detail.to_string(), mend }
    }
}

impl Profile {
    /// With `online`, each provider is asked for its list of models, which costs nothing.
    pub fn doctor(&self, online: bool, job: &Job) -> Result<Diagnosis> {
        job.step("Trying the sandboxes");
        let mut checks = Vec::from([SandboxKind::Local, SandboxKind::Container].map(|kind| self.sandbox_check(kind)));
        checks.extend(harness::ALL.map(|harness| self.harness_check(harness)));
        let providers_file = self.home.providers_file().display().to_string();
        match self.providers() {
            Err(error) => checks.push(DoctorCheck::of(DoctorArea::Provider, "providers.toml", Err(error))),
            Ok(providers) if providers.is_empty() => {
                let mend = format!("Add a table with `protocol`, `base_url` and `key_env` to {providers_file}.");
                checks.push(DoctorCheck::absent(
                    DoctorArea::Provider,
                    "none",
                    "only agents and the judge need one",
                    Some(mend),
                ));
            }
            Ok(providers) => {
                checks.extend(providers.into_iter().map(|provider| self.provider_check(provider, online, job)))
            }
        }
        checks.extend(
            self.price_table().err().map(|error| DoctorCheck::of(DoctorArea::Provider, "prices.toml", Err(error))),
        );
        job.go_on()?;
        Ok(Diagnosis { home: self.home.root().display().to_string(), providers_file, checks })
    }

    fn sandbox_check(&self, kind: SandboxKind) -> DoctorCheck {
        let machine = Machine {
            host: self.host.clone(),
            cache_dir: self.home.cache_dir(),
            hidden: vec![self.home.root().into()],
        };
        match probe(kind, &machine) {
            health if health.works => DoctorCheck::of(DoctorArea::Sandbox, kind, Ok(health.detail)),
            health => DoctorCheck::absent(DoctorArea::Sandbox, kind, health.detail, health.hint),
        }
    }

    fn harness_check(&self, harness: &Harness) -> DoctorCheck {
        let (installer, kind) = (self.installer(), harness.kind);
        let ready = |detail| DoctorCheck::of(DoctorArea::Harness, kind, Ok(detail));
        let absent = |detail: String, mend| DoctorCheck::absent(DoctorArea::Harness, kind, detail, mend);
        match (installer.on_path(harness.program), installer.client(harness)) {
            (Some(program), _) => ready(format!("{} is tried first, then {}", program.display(), harness.pinned)),
            _ if installer.has(harness) => ready(format!("{} is in the cache", harness.pinned)),
            (_, Err(Error { message, hint, .. })) => absent(message, hint),
            _ => absent(
                format!("the first trial installs {}", harness.pinned),
                Some(format!("To install it now, run `taskwright harness install {kind}`.")),
            ),
        }
    }

    fn provider_check(&self, provider: ProviderStatus, online: bool, job: &Job) -> DoctorCheck {
        let ProviderStatus { name, settings, key, problem } = provider;
        let key = match (key, settings.key_env) {
            (KeySource::NotNeeded, _) => "no key".to_owned(),
            (_, Some(variable)) => format!("the key in {variable}"),
            _ => "the key in the keychain".to_owned(),
        };
        let result = match problem {
            Some(error) => Err(error),
            None if online => {
                job.step(format!("Asking {name} for its models"));
                self.test_provider(&name, None, job).map(|_| format!("{} answers to {key}", settings.base_url))
            }
            None => Ok(format!("{} with {key}; not asked", settings.base_url)),
        };
        DoctorCheck::of(DoctorArea::Provider, name, result)
    }
}
