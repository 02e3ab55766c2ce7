//! Before the window closes, the page saves what was typed and may ask about work that is under way.

use std::sync::atomic::{AtomicBool, Ordering};

use taskwright_core::model::{Error, Result};
use tauri::{Emitter, Manager, State, Window, WindowEvent};

/// Whether the page has been told of a request to close, and has not answered.
#[derive(Default)]
pub struct Asked(AtomicBool);

/// A second request goes through, so a page that hangs cannot keep the window open.
pub fn ask_the_page(window: &Window, event: &WindowEvent) {
    if let WindowEvent::CloseRequested { api, .. } = event
        && !window.state::<Asked>().0.swap(true, Ordering::Relaxed)
        && window.emit("closing", ()).is_ok()
    {
        api.prevent_close();
    }
}

#[tauri::command]
pub fn answer_closing(window: Window, asked: State<Asked>, close: bool) -> Result<()> {
    asked.0.store(false, Ordering::Relaxed);
    if close { window.destroy().map_err(Error::internal) } else { Ok(()) }
}
