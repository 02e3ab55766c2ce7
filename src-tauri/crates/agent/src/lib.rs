//! Starts a harness and turns what it did into one transcript form.
//!
//! A transcript is read from the calls that pass the gateway and not from a harness's own output, so it is alike for
//! every harness, and an outage cannot hide behind exit status 0.

mod agent;
pub mod atif;
mod builtin;
mod command;
mod ending;
pub mod harness;
mod install;
mod outside;
mod recorder;
mod supervise;
#[cfg(all(test, target_os = "linux"))]
mod tests;

pub use agent::{Agent, AgentRun, Assignment};
pub use ending::Ending;
pub use install::Installer;
