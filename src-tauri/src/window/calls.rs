//! Runs the core's operations off the window's thread, with progress and a way to cancel.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use taskwright_core::api;
use taskwright_core::model::{Error, Job, Progress, Result};
use tauri::{AppHandle, Emitter, State};

use crate::session::Session;

/// A count that only moves on is reported no more often than this.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(80);

/// The calls that are running, by the id that the page gave each.
#[derive(Default)]
pub struct Jobs(Mutex<HashMap<String, Job>>);

#[tauri::command]
pub async fn call(
    app: AppHandle,
    session: State<'_, Session>,
    jobs: State<'_, Jobs>,
    name: String,
    args: Value,
    job: Option<String>,
) -> Result<Value> {
    let studio = session.studio()?;
    let running = job.clone().map_or_else(Job::silent, |id| reporting(app, id));
    locked(&jobs.0).extend(job.clone().map(|id| (id, running.clone())));
    let result = off_thread(move || api::call(&studio, &name, args, &running)).await;
    if let Some(id) = job {
        locked(&jobs.0).remove(&id);
    }
    result
}

#[tauri::command]
pub fn cancel(jobs: State<Jobs>, job: String) {
    if let Some(job) = locked(&jobs.0).get(&job) {
        job.cancel();
    }
}

pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tauri::async_runtime::spawn_blocking(work).await.map_err(Error::internal)?
}

/// What these locks guard is whole between statements, so a panic elsewhere leaves it usable.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn reporting(app: AppHandle, id: String) -> Job {
    let last = Mutex::new((String::new(), Instant::now()));
    Job::new(move |progress| {
        if let Progress::Step { label, .. } = &progress {
            let mut last = locked(&last);
            if last.0 == *label && last.1.elapsed() < PROGRESS_INTERVAL {
                return;
            }
            *last = (label.clone(), Instant::now());
        }
        // A window that is closing has no use for progress.
        let _ = app.emit("progress", json!({ "job": id, "progress": progress }));
    })
}
