//! The studio: one typed method for each thing that an author can do.
//!
//! The window and the command line both call [`Studio`]. This crate knows nothing of Tauri, never prints, and is
//! handed its [`Host`](model::Host).

pub mod api;
pub mod demo;
mod index;
pub mod profile;
pub mod studio;
pub mod watch;

pub use studio::Studio;
pub use {
    taskwright_agent as agent, taskwright_audit as audit, taskwright_deid as deid, taskwright_formats as formats,
    taskwright_grade as grade, taskwright_judge as judge, taskwright_library as library, taskwright_model as model,
    taskwright_provider as provider, taskwright_report as report, taskwright_sandbox as sandbox,
    taskwright_snapshot as snapshot, taskwright_validate as validate,
};
