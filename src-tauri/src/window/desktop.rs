//! What the page asks of the desktop: file dialogs, notifications and the user's editor.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::Deserialize;
use taskwright_core::model::{At, Error, ErrorCode, Host, Result};
use tauri::{AppHandle, State};
use tauri_plugin_dialog::DialogExt;
use tauri_plugin_notification::NotificationExt;

use crate::calls::off_thread;
use crate::session::Session;

const EDITORS: [&str; 5] = ["code", "cursor", "zed", "subl", "idea"];
/// The system runs some files that it is asked to open, so the page may open only folders and these.
const DOCUMENTS: [&str; 6] = ["md", "toml", "patch", "json", "csv", "html"];

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pick {
    Folder,
    File,
    Save,
}

#[tauri::command]
pub async fn pick(app: AppHandle, kind: Pick, title: String) -> Result<Option<PathBuf>> {
    off_thread(move || {
        let dialog = app.dialog().file().set_title(title);
        let picked = match kind {
            Pick::Folder => dialog.blocking_pick_folder(),
            Pick::File => dialog.blocking_pick_file(),
            Pick::Save => dialog.blocking_save_file(),
        };
        picked.map(|path| path.into_path().map_err(Error::invalid)).transpose()
    })
    .await
}

#[tauri::command]
pub fn notify(app: AppHandle, title: String, body: String) -> Result<()> {
    app.notification().builder().title(title).body(body).show().map_err(|error| Error::new(ErrorCode::Io, error))
}

#[tauri::command]
pub fn open_in_editor(session: State<Session>, path: PathBuf) -> Result<()> {
    let path = path.canonicalize().at(&path)?;
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    if !path.is_dir() && !DOCUMENTS.contains(&extension) {
        return Err(Error::invalid("is neither a folder nor a document").in_file(path).hint("Open its folder."));
    }
    let program = if extension == "html" { None } else { editor(&session.host) }.unwrap_or_else(system_opener);
    let started = Command::new(&program).arg(&path).stdin(Stdio::null()).spawn().at(&program);
    let mut editor = started.map_err(|error| {
        error.hint(format!("Set TASKWRIGHT_EDITOR to your editor's program, or open {} yourself.", path.display()))
    })?;
    std::thread::spawn(move || editor.wait());
    Ok(())
}

fn editor(host: &Host) -> Option<PathBuf> {
    host.var("TASKWRIGHT_EDITOR").map(PathBuf::from).or_else(|| EDITORS.iter().find_map(|name| host.find_program(name)))
}

fn system_opener() -> PathBuf {
    let program = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    program.into()
}
