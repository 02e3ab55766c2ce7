//! The only place that reads the process's own environment. The window uses it too.

use std::path::PathBuf;

use taskwright_core::library::Home;
use taskwright_core::model::{Error, Host, Result};

pub fn host() -> Host {
    let text =
        |(name, value): (std::ffi::OsString, std::ffi::OsString)| name.into_string().ok().zip(value.into_string().ok());
    Host { env: std::env::vars_os().filter_map(text).collect(), program: std::env::current_exe().unwrap_or_default() }
}

/// `$TASKWRIGHT_HOME`, or the system's data folder.
pub fn home(host: &Host) -> Result<Home> {
    let default = || directories::BaseDirs::new().map(|dirs| dirs.data_local_dir().join("taskwright"));
    let dir = host.var("TASKWRIGHT_HOME").map(PathBuf::from).or_else(default).ok_or_else(|| {
        Error::not_found("there is no data folder for this user").hint("Set TASKWRIGHT_HOME to a folder of your own.")
    })?;
    Home::open(&dir)
}
