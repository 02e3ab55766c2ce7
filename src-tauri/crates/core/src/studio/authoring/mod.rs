//! Editing a task: its files, its history, a working copy, and its tags.

pub mod files;
pub mod history;
pub mod solution;
pub mod tagging;
#[cfg(test)]
pub(crate) mod tests;
pub mod working_copy;
