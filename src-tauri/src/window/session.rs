//! Which studio the window has open.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use taskwright_core::Studio;
use taskwright_core::api::WindowSession;
use taskwright_core::library::Home;
use taskwright_core::model::{Error, Host, Result};
use taskwright_core::watch::Watch;
use tauri::{AppHandle, Emitter, Manager, State};

use crate::calls::{locked, off_thread};

pub struct Session {
    home: Home,
    pub host: Host,
    /// The open studio, or why the one that was asked for at the start could not be opened.
    open: Mutex<Result<Option<Arc<Open>>>>,
}

struct Open {
    studio: Studio,
    watch: Mutex<Option<Watch>>,
}

impl Session {
    pub fn new(home: Home, host: Host) -> Self {
        Self { home, host, open: Mutex::new(Ok(None)) }
    }

    pub fn start(&self, asked: Option<PathBuf>) {
        let open = |dir: &Path| Studio::open(dir, self.home.clone(), self.host.clone());
        let studio = match asked {
            Some(dir) => Some(open(&dir)),
            None => {
                [".".into()].into_iter().chain(self.home.recent_studios()).map(|dir| open(&dir)).find(Result::is_ok)
            }
        };
        if let Some(Err(error)) = studio.map(|studio| self.show(studio?)) {
            *locked(&self.open) = Err(error);
        }
    }

    pub fn studio(&self) -> Result<Studio> {
        Ok(self.opened()?.studio.clone())
    }

    fn opened(&self) -> Result<Arc<Open>> {
        let open = locked(&self.open).as_ref().ok().and_then(Option::clone);
        open.ok_or_else(|| Error::not_found("no studio is open").hint("Open or make one first."))
    }

    fn show(&self, studio: Studio) -> Result<()> {
        self.home.remember_studio(studio.library().root())?;
        *locked(&self.open) = Ok(Some(Arc::new(Open { studio, watch: Mutex::default() })));
        Ok(())
    }

    fn describe(&self, app: &AppHandle) -> WindowSession {
        let error = locked(&self.open).as_ref().err().cloned();
        WindowSession {
            studio: self.studio().ok().map(|studio| studio.library().root().to_owned()),
            recent: self.home.recent_studios(),
            default_studio: self.default_studio(app),
            error,
            version: env!("CARGO_PKG_VERSION").into(),
        }
    }

    fn default_studio(&self, app: &AppHandle) -> PathBuf {
        let parent = app.path().document_dir().or_else(|_| app.path().home_dir());
        parent.unwrap_or_default().join("Taskwright")
    }
}

#[tauri::command]
pub fn session(app: AppHandle, session: State<Session>) -> WindowSession {
    session.describe(&app)
}

#[tauri::command]
pub async fn open_studio(app: AppHandle, path: Option<PathBuf>, create: bool, examples: bool) -> Result<WindowSession> {
    off_thread(move || {
        let session = app.state::<Session>();
        let dir = path.unwrap_or_else(|| session.default_studio(&app));
        let open = if create { Studio::init } else { Studio::open };
        let studio = open(&dir, session.home.clone(), session.host.clone())?;
        if examples {
            studio.add_examples()?;
        }
        session.show(studio)?;
        Ok(session.describe(&app))
    })
    .await
}

/// This takes longer the larger the studio is, so the page asks for it once it has something on screen.
#[tauri::command]
pub async fn watch_studio(app: AppHandle) -> Result<()> {
    off_thread(move || {
        let open = app.state::<Session>().opened()?;
        *locked(&open.watch) = Some(Watch::start(&open.studio, move |change| _ = app.emit("changed", change))?);
        Ok(())
    })
    .await
}
