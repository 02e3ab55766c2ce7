//! Runs a command under limits, in bubblewrap or in a container.
//!
//! A [`Sandbox`] runs a task's set-up once, with a network, and keeps the result as [`Prepared`]. Each [`Session`] is
//! a fresh copy of that with no network, and nothing in it outlives it.

mod backend;
mod command;
mod container;
mod dockerfile;
mod forward;
#[cfg(target_os = "linux")]
mod local;
mod network_settings;
mod sandbox;
mod session;
mod shell;
mod tools;

pub use command::{Command, Exit, Output, Stream};
pub use dockerfile::{DEFAULT_IMAGE, build_context, dockerfile};
pub use forward::Forward;
pub use sandbox::{Broken, Machine, Prepared, Sandbox, SandboxHealth, default_kind, probe};
pub use session::{Mount, SCRATCH_DIR, Session, Start};
pub use shell::quote;
pub use tools::{BROWSER_PROGRAM, SERVICE_LOGS_DIR, SERVICES_PROGRAM, services_program};
