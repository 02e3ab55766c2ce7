//! Schedules, journals and resumes runs, and derives the verdict.
//!
//! A [`Bench`] is one task, cleared and set up. It runs the controls and single trials, and [`schedule`] decides which
//! trials to run. All that they learn goes to [`Evidence`], from which a [`Standing`] derives the task's status.

mod bench;
mod controls;
mod criteria;
mod evidence;
mod heat;
mod matrix;
mod parallel;
mod plan;
mod record;
mod schedule;
mod screen;
mod standing;
mod summary;
mod tally;
mod transcript;
mod trial;
mod trial_folder;

pub use bench::{Bench, Judging, NO_JUDGE, Shared};
pub use controls::broken_environment;
pub use evidence::{ControlsRecord, Evidence};
pub use matrix::Matrix;
pub use plan::{AgentPlan, TaskPlan, ValidateRequest, ValidationPlan};
pub use record::{Override, StoredTrial};
pub use schedule::{Entrant, schedule};
pub use screen::screened;
pub use standing::{Standing, unreadable};
pub use tally::wilson;
pub use transcript::{Transcript, TranscriptHit, TranscriptPage};
pub use trial::NOT_GRADED;
pub use trial_folder::{TrialFolder, TrialKind, TrialRow, TrialState};
