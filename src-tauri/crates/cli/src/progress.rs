//! Progress on standard error: one live line at a terminal, and a plain line for each new step elsewhere.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use indicatif::ProgressBar;
use taskwright_core::model::{Job, Progress};

use crate::output::printable;

#[derive(Default)]
pub struct Reporter {
    started: OnceLock<(Job, ProgressBar)>,
}

impl Reporter {
    pub fn job(&self) -> &Job {
        &self.started.get_or_init(start).0
    }

    pub fn clear(&self) {
        if let Some((_, spinner)) = self.started.get() {
            spinner.finish_and_clear();
        }
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.clear();
    }
}

fn start() -> (Job, ProgressBar) {
    let spinner = ProgressBar::new_spinner();
    let job = if std::io::stderr().is_terminal() { live(spinner.clone()) } else { plain() };
    let stoppable = job.clone();
    // The first signal lets the work stop in good order; a second one means now.
    let _ =
        ctrlc::set_handler(move || if stoppable.is_cancelled() { std::process::exit(130) } else { stoppable.cancel() });
    (job, spinner)
}

fn live(spinner: ProgressBar) -> Job {
    spinner.enable_steady_tick(Duration::from_millis(100));
    Job::new(move |progress| match progress {
        Progress::Step { label, total: 0, .. } => spinner.set_message(printable(&label)),
        Progress::Step { label, done, total } => spinner.set_message(format!("{} {done}/{total}", printable(&label))),
        Progress::Note { text } => spinner.suspend(|| say(&text)),
    })
}

fn plain() -> Job {
    let last_label = Mutex::new(String::new());
    Job::new(move |progress| match progress {
        Progress::Step { label, .. } => {
            if let Ok(mut last) = last_label.lock()
                && *last != label
            {
                say(&label);
                *last = label;
            }
        }
        Progress::Note { text } => say(&text),
    })
}

fn say(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}
