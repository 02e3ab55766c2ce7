//! What long work carries with it: somewhere to report, and a way to be stopped.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use ts_rs::TS;

use crate::{Error, ErrorCode, Result};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Progress {
    /// What is happening now. `total` is 0 when the amount of work is unknown.
    Step { label: String, done: usize, total: usize },
    /// Something that the user should still be able to read when the work is over.
    Note { text: String },
}

#[derive(Clone)]
pub struct Job {
    sink: Arc<dyn Fn(Progress) + Send + Sync>,
    /// This job's own flag comes last, after those of its ancestors.
    cancelled: Vec<Arc<AtomicBool>>,
}

impl Job {
    pub fn new(sink: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { sink: Arc::new(sink), cancelled: vec![Arc::default()] }
    }

    pub fn silent() -> Self {
        Self::new(|_| {})
    }

    /// A part of this job, which stops with it and can also be stopped alone.
    pub fn child(&self) -> Self {
        let mut child = self.clone();
        child.cancelled.push(Arc::default());
        child
    }

    pub fn step(&self, label: impl Into<String>) {
        self.count(label, 0, 0);
    }

    pub fn count(&self, label: impl Into<String>, done: usize, total: usize) {
        (self.sink)(Progress::Step { label: label.into(), done, total });
    }

    pub fn note(&self, text: impl Into<String>) {
        (self.sink)(Progress::Note { text: text.into() });
    }

    pub fn cancel(&self) {
        if let Some(own) = self.cancelled.last() {
            own.store(true, Ordering::Relaxed);
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.iter().any(|flag| flag.load(Ordering::Relaxed))
    }

    /// Fails once the job is cancelled, so that loops can stop with `?`.
    pub fn go_on(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::new(ErrorCode::Cancelled, "cancelled")) } else { Ok(()) }
    }
}
