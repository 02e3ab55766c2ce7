//! Where tasks stand, derived from their files each time it is asked.

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use taskwright_library::task_folder::TASK_FILE;
use taskwright_library::toml_file;
use taskwright_model::{Bundle, Error, Finding, Result, SetAside, Settings, TaskStatus};
use taskwright_validate::{Evidence, Standing, unreadable};
use ts_rs::TS;

use super::Studio;
use crate::api::operations;

operations! {
    task_status(id: String) -> TaskStatus;
    check(ids: Vec<String>) -> TaskList;
    set_aside_test(id: String, test: String, reason: String) -> ();
}

#[derive(Debug, Serialize, TS)]
pub struct TaskList {
    pub tasks: Vec<TaskStatus>,
}

impl Studio {
    /// With no ids, every task that is not archived. A task that cannot be read is `broken`, and hides no other.
    pub fn statuses(&self, ids: &[String]) -> Result<Vec<TaskStatus>> {
        let settings = self.settings()?;
        Ok(self.chosen_tasks(ids)?.par_iter().map(|id| self.status(id, &settings)).collect())
    }

    pub fn task_status(&self, id: &str) -> Result<TaskStatus> {
        self.library.task_dir(id)?;
        Ok(self.status(id, &self.settings()?))
    }

    /// Runs the static checks, and nothing else.
    pub fn check(&self, ids: &[String]) -> Result<TaskList> {
        Ok(TaskList { tasks: self.statuses(ids)? })
    }

    pub(super) fn status(&self, id: &str, settings: &Settings) -> TaskStatus {
        let status = self
            .checked_bundle(id)
            .and_then(|(bundle, findings)| Ok(Standing::of(&bundle, settings, &self.evidence(id))?.status(findings)));
        status.unwrap_or_else(|error| unreadable(id, self.seen_from_task(id, error)))
    }

    /// A task, and what the static checks find in it.
    pub(super) fn checked_bundle(&self, id: &str) -> Result<(Bundle, Vec<Finding>)> {
        let task = self.library.task(id)?;
        let mut findings = self.source_findings(&task)?;
        let bundle = task.into();
        findings.extend(self.static_findings(&bundle)?);
        Ok((bundle, findings))
    }

    /// Findings name files from the task's folder.
    fn seen_from_task(&self, id: &str, error: Error) -> Error {
        let dir = self.library.tasks_dir().join(id);
        match error.file.as_deref().and_then(|file| Path::new(file).strip_prefix(&dir).ok()) {
            Some(inside) => error.clone().in_file(inside),
            None => error,
        }
    }

    pub(super) fn evidence(&self, id: &str) -> Evidence {
        Evidence::of(&self.library, id)
    }

    /// Stops a test from deciding any outcome.
    pub fn set_aside_test(&self, id: &str, test: &str, reason: &str) -> Result<()> {
        if reason.trim().is_empty() {
            return Err(Error::invalid("a reason is needed").hint("Say why, for whoever reads the task next."));
        }
        let _writing = self.library.lock_for_writing()?;
        let mut file = self.library.task_file(id)?;
        let no_tests = || Error::invalid(format!("`{id}` has no tests")).hint("Add a [tests] table to its task.toml.");
        let set_aside = &mut file.tests.as_mut().ok_or_else(no_tests)?.set_aside;
        set_aside.retain(|aside| aside.test != test);
        set_aside.push(SetAside { test: test.to_owned(), reason: reason.trim().to_owned() });
        toml_file::save(&self.library.task_dir(id)?.join(TASK_FILE), &file)
    }
}
