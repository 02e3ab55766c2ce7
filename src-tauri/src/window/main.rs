//! The window: a page, and the few commands that join it to the core.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod calls;
mod closing;
mod desktop;
mod session;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use taskwright_cli::machine;
use taskwright_core::model::{Error, Result};

use crate::calls::Jobs;
use crate::session::Session;

/// The Taskwright window.
#[derive(Parser)]
#[command(name = "taskwright-studio", version)]
struct Arguments {
    /// The studio to open [default: the one that holds the current folder, or the last one opened]
    studio: Option<PathBuf>,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            taskwright_cli::report_error(&error, false);
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    let host = machine::host();
    if cfg!(target_os = "linux") && host.var("DISPLAY").or(host.var("WAYLAND_DISPLAY")).is_none() {
        return Err(Error::not_found("there is no display to open the window on")
            .hint("Run it on a desktop, or use the `taskwright` command, which does all the same work."));
    }
    let session = Session::new(machine::home(&host)?, host);
    session.start(arguments.studio);
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .manage(session)
        .manage(Jobs::default())
        .manage(closing::Asked::default())
        .on_window_event(closing::ask_the_page)
        .invoke_handler(tauri::generate_handler![
            calls::call,
            calls::cancel,
            closing::answer_closing,
            session::session,
            session::open_studio,
            session::watch_studio,
            desktop::pick,
            desktop::notify,
            desktop::open_in_editor,
        ])
        .run(tauri::generate_context!())
        .map_err(Error::internal)
}
