//! Runs the tests on a piece of work and reads their reports.
//!
//! A [`Plan`] holds a task's grading rules as data. A [`Grader`] follows it in a fresh sandbox and gives an
//! [`Examination`], and [`decide`] turns that into a grade.

mod decide;
mod examination;
mod forgery;
mod grader;
mod guard;
mod modes;
mod outputs;
mod pattern;
mod plan;
pub mod report;
mod rules;
mod schema;
mod speed;
mod stage;

pub use decide::{Ruling, VOLATILE, aligned, decide, listed, shape};
pub use examination::{CheckRun, Examination, TestRun};
pub use grader::{Grader, Submission, Venue};
pub use guard::{Guard, Part};
pub use pattern::Pattern;
pub use plan::{Check, DEFAULT_TIMEOUT_SECONDS, Plan};
pub use stage::{changed_paths, flags};
