//! What every command is handed: the studio, a job, and a way to print its result.

use std::path::{Path, PathBuf};

use serde::Serialize;
use taskwright_core::Studio;
use taskwright_core::library::Home;
use taskwright_core::model::{Error, Host, Job, Result};

use crate::machine;
use crate::output::{self, Page};
use crate::progress::Reporter;

pub struct Context {
    studio_dir: Option<PathBuf>,
    json: bool,
    reporter: Reporter,
    pub host: Host,
}

impl Context {
    pub fn new(studio_dir: Option<PathBuf>, json: bool) -> Self {
        Self { studio_dir, json, reporter: Reporter::default(), host: machine::host() }
    }

    /// `-C`, or the current folder.
    pub fn studio_dir(&self) -> &Path {
        self.studio_dir.as_deref().unwrap_or(Path::new("."))
    }

    pub fn home(&self) -> Result<Home> {
        machine::home(&self.host)
    }

    pub fn studio(&self) -> Result<Studio> {
        Studio::open(self.studio_dir(), self.home()?, self.host.clone())
    }

    /// Reports to standard error, and is cancelled by Ctrl-C.
    pub fn job(&self) -> &Job {
        self.reporter.job()
    }

    /// Prints `result` as JSON, or as `describe` writes it.
    pub fn print<T: Serialize>(&self, result: &T, describe: impl FnOnce(&mut Page, &T)) -> Result<()> {
        self.reporter.clear();
        if self.json {
            return output::write(&(serde_json::to_string_pretty(result).map_err(Error::internal)? + "\n"));
        }
        let mut page = Page::default();
        describe(&mut page, result);
        output::write(page.text())
    }
}
