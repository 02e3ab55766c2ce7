//! Runs the tests on a piece of work and reads their reports.

pub mod report;
