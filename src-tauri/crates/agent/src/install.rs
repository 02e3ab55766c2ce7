//! Fetches harnesses from their makers' packages, through the user's own npm or pip. None of their code runs here.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use taskwright_library::files::{self, Lock, Staged};
use taskwright_model::{At, Error, ErrorCode, Host, Job, Result};

use crate::ending::last_words;
use crate::harness::{Harness, Package};

pub(crate) const PYTHON_VERSION: &str = "import sys; print('%d.%d' % sys.version_info[:2])";
const OLDEST_PYTHON: u32 = 10;
/// The minor versions of glibc whose wheels are taken. The newest is that of Debian 10, so they run on any later image.
const GLIBC: std::ops::RangeInclusive<u32> = 17..=28;

#[derive(Clone)]
pub struct Installer {
    root: PathBuf,
    host: Host,
}

/// The Linux that a copy is for.
pub(crate) struct Platform {
    arch: &'static str,
    cpu: &'static str,
    /// The minor version of Python 3, for a harness that needs it.
    python: Option<u32>,
}

impl Platform {
    pub fn new(arch: &str, python: Option<&str>) -> Result<Self, String> {
        let (arch, cpu) = match arch {
            "x86_64" => ("x86_64", "x64"),
            "aarch64" | "arm64" => ("aarch64", "arm64"),
            _ => return Err("it is made only for x86_64 and aarch64".to_owned()),
        };
        let minor = |version: &str| version.strip_prefix("3.")?.parse().ok().filter(|minor| *minor >= OLDEST_PYTHON);
        let python = python.map(|version| minor(version).ok_or(format!("it needs Python 3.{OLDEST_PYTHON} or later")));
        Ok(Self { arch, cpu, python: python.transpose()? })
    }

    pub fn fill(&self, template: &str, version: &str) -> String {
        template.replace("{version}", version).replace("{arch}", self.arch).replace("{cpu}", self.cpu)
    }
}

/// A version may come from a shared studio, so it must not be able to name another package, address or path.
pub(crate) fn is_version(text: &str) -> bool {
    let (release, label) = text.split_once('-').unwrap_or((text, ""));
    let is_number = |part: &str| part.starts_with(|letter: char| letter.is_ascii_digit());
    release.split('.').all(is_number)
        && release
            .split('.')
            .chain(label.split(['.', '-']))
            .all(|part| part.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        && !["tgz", "tar", "gz", "zip", "whl"].iter().any(|archive| text.to_lowercase().ends_with(archive))
}

impl Installer {
    pub fn new(cache_dir: &Path, host: Host) -> Self {
        Self { root: cache_dir.join("harnesses"), host }
    }

    /// The user's own copy of a program.
    pub fn on_path(&self, program: &str) -> Option<PathBuf> {
        self.host.find_program(program)?.canonicalize().ok()
    }

    /// Whether our cache holds the pinned version.
    pub fn has(&self, harness: &Harness) -> bool {
        let names = files::names_in(&self.root.join(harness.kind.to_string())).unwrap_or_default();
        names.iter().any(|name| name.starts_with(&format!("{}_", harness.pinned)))
    }

    /// The program that fetches this harness.
    pub fn client(&self, harness: &Harness) -> Result<PathBuf> {
        let (name, hint) = match harness.package {
            Package::Python { .. } => ("python3", "Install Python 3.10 or later, with pip."),
            _ => ("npm", "Install Node.js, which brings npm."),
        };
        let missing = || Error::not_found(format!("{name} is needed to install {}", harness.title)).hint(hint);
        self.host.find_program(name).ok_or_else(missing)
    }

    /// Installs the pinned version for the local sandbox now, so that the first trial need not.
    pub fn install_pinned(&self, harness: &Harness, job: &Job) -> Result<()> {
        let python = match harness.package {
            Package::Python { .. } => {
                Some(self.run(harness, &["-I", "-c", PYTHON_VERSION], &self.versions_dir(harness)?, job)?)
            }
            _ => None,
        };
        let platform = Platform::new(std::env::consts::ARCH, python.as_deref().map(str::trim))
            .map_err(|why| failure(harness, &format!(": {why}")))?;
        self.install(harness, harness.pinned, &platform, job).map(drop)
    }

    pub(crate) fn versions_dir(&self, harness: &Harness) -> Result<PathBuf> {
        let dir = self.root.join(harness.kind.to_string());
        fs::create_dir_all(&dir).at(&dir)?;
        dir.canonicalize().at(&dir)
    }

    /// Returns the copy's name in `versions_dir`.
    pub(crate) fn install(&self, harness: &Harness, version: &str, platform: &Platform, job: &Job) -> Result<String> {
        let python = platform.python.map(|minor| format!("_python3.{minor}")).unwrap_or_default();
        let name = format!("{version}_{}{python}", platform.arch);
        let dir = self.versions_dir(harness)?.join(&name);
        let _installing = loop {
            match Lock::try_take(&dir.with_file_name(".lock"))? {
                _ if dir.exists() => return Ok(name),
                Some(lock) => break lock,
                None => pause(job)?,
            }
        };
        job.step(format!("Installing {} {version}", harness.title));
        let staged = Staged::beside(&dir)?;
        match harness.package {
            Package::Binary { spec, .. } | Package::Node { spec, .. } => {
                self.fetch_with_npm(harness, &platform.fill(spec, version), staged.path(), job)?;
            }
            Package::Python { spec, .. } => {
                self.fetch_with_pip(harness, &platform.fill(spec, version), platform, staged.path(), job)?
            }
        }
        staged.commit()?;
        Ok(name)
    }

    fn fetch_with_npm(&self, harness: &Harness, spec: &str, dir: &Path, job: &Job) -> Result<()> {
        self.run(harness, &["pack", "--ignore-scripts", "--loglevel=error", "--no-update-notifier", spec], dir, job)?;
        let archive = files::names_in(dir)?
            .pop()
            .map(|name| dir.join(name))
            .ok_or_else(|| failure(harness, ": npm fetched nothing"))?;
        tar::Archive::new(flate2::read::GzDecoder::new(File::open(&archive).at(&archive)?)).unpack(dir).at(&archive)?;
        files::remove(&archive)
    }

    /// Only wheels are taken: they need no building, and can be chosen for another system than this one.
    fn fetch_with_pip(&self, harness: &Harness, spec: &str, platform: &Platform, dir: &Path, job: &Job) -> Result<()> {
        let tags = GLIBC.rev().map(|minor| format!("_2_{minor}")).chain(["2014".to_owned()]);
        let mut choices: Vec<_> = tags.map(|tag| format!("--platform=manylinux{tag}_{}", platform.arch)).collect();
        choices.extend(platform.python.map(|minor| format!("--python-version=3.{minor}")));
        let pip = [
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-input",
            "--disable-pip-version-check",
            "--only-binary=:all:",
            "--target=.",
            spec,
        ];
        let arguments: Vec<_> = pip.into_iter().chain(choices.iter().map(String::as_str)).collect();
        self.run(harness, &arguments, dir, job).map(drop)
    }

    /// Runs the harness's package client in `dir`, away from any studio's settings, and returns what it printed.
    fn run(&self, harness: &Harness, arguments: &[&str], dir: &Path, job: &Job) -> Result<String> {
        let (client, log) = (self.client(harness)?, tempfile::NamedTempFile::new()?);
        let mut command = Command::new(&client);
        command.args(arguments).current_dir(dir).env_clear().envs(&self.host.env).stdin(Stdio::null());
        let mut child =
            command.stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?).spawn().at(&client)?;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if let Err(cancelled) = pause(job) {
                child.kill().and_then(|()| child.wait())?;
                return Err(cancelled);
            }
        };
        let printed = String::from_utf8_lossy(&fs::read(log.path())?).into_owned();
        if status.success() {
            return Ok(printed);
        }
        // Both clients give the cause first and advice after it.
        Err(failure(harness, &last_words(&printed.lines().take(3).collect::<Vec<_>>().join("\n"))))
    }
}

fn pause(job: &Job) -> Result<()> {
    std::thread::sleep(Duration::from_millis(50));
    job.go_on()
}

fn failure(harness: &Harness, cause: &str) -> Error {
    Error::new(ErrorCode::Io, format!("{} could not be installed{cause}", harness.title)).hint(format!(
        "Check your connection and the agent's `version`, or put your own `{}` on PATH.",
        harness.program
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_names_nothing_but_a_version() {
        for good in ["2.1.358", "0.178.0-alpha.3", "2.5.0rc1"] {
            assert!(is_version(good), "{good}");
        }
        for bad in ["", "latest", "1.0/../x", "1..2", "npm:other@1", "1.0 --force", "1.0.0-x.tgz", "^1.0", "1.x"] {
            assert!(!is_version(bad), "{bad}");
        }
    }
}
