//! Tasks as the rows of a long list.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use taskwright_library::files;
use taskwright_model::tags::Tags;
use taskwright_model::{FindingCode, Outcome, Result, Settings, Severity, TaskStatus, Verdict};
use ts_rs::TS;

use super::Studio;
use crate::api::operations;

operations! {
    task_rows() -> Vec<TaskRow>;
    rows_of(ids: Vec<String>) -> Vec<TaskRow>;
    last_rows() -> Vec<TaskRow>;
}

/// A task in a long list.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct TaskRow {
    pub id: String,
    pub title: String,
    pub tags: Tags,
    pub archived: bool,
    pub verdict: Verdict,
    pub summary: String,
    pub blockers: usize,
    pub warnings: usize,
    pub stale: bool,
    pub running: bool,
    pub trials: Vec<Outcome>,
    pub next: NextStep,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum NextStep {
    Author,
    Mend,
    Validate,
    AddAgent,
    Harden,
    Export,
}

impl Studio {
    /// Archived tasks too.
    pub fn task_rows(&self) -> Result<Vec<TaskRow>> {
        let rows = self.rows_of(&self.library.task_ids()?)?;
        if let (Ok(path), Ok(json)) = (self.last_rows_file(), serde_json::to_vec(&rows)) {
            // A studio on a read-only disk can still be listed.
            let _ = files::write_unsynced(&path, json);
        }
        Ok(rows)
    }

    /// Leaves out the tasks that are gone.
    pub fn rows_of(&self, ids: &[String]) -> Result<Vec<TaskRow>> {
        let settings = self.settings()?;
        Ok(ids.par_iter().filter(|id| self.library.task_dir(id).is_ok()).map(|id| self.row(id, &settings)).collect())
    }

    /// What `task_rows` gave last time, to look at while it is worked out again. Nothing is decided from it.
    pub fn last_rows(&self) -> Result<Vec<TaskRow>> {
        Ok(files::read_json(&self.last_rows_file()?).unwrap_or_default().unwrap_or_default())
    }

    pub(super) fn last_rows_file(&self) -> Result<PathBuf> {
        Ok(self.library.own(&self.library.cache_dir().join("rows.json"))?.to_owned())
    }

    fn row(&self, id: &str, settings: &Settings) -> TaskRow {
        let status = self.status(id, settings);
        let count = |severity| {
            status.findings.iter().filter(|found| found.severity == severity && found.waived.is_none()).count()
        };
        TaskRow {
            archived: self.library.task_file(id).is_ok_and(|file| file.archived),
            verdict: status.verdict,
            blockers: count(Severity::Blocker),
            warnings: count(Severity::Warning),
            stale: !status.stale.is_empty(),
            running: self.evidence(id).is_busy(),
            trials: status.trials.iter().map(|trial| trial.grade.outcome).collect(),
            next: next_step(&status),
            id: status.id,
            title: status.title,
            tags: status.tags,
            summary: status.summary,
        }
    }
}

fn next_step(status: &TaskStatus) -> NextStep {
    match status.verdict {
        Verdict::Broken => NextStep::Mend,
        Verdict::Draft if status.findings.iter().any(|finding| finding.code == FindingCode::Incomplete) => {
            NextStep::Author
        }
        Verdict::Unproven if status.agents.iter().all(|tally| tally.scripted) => NextStep::AddAgent,
        Verdict::Draft | Verdict::Unproven => NextStep::Validate,
        Verdict::TooEasy => NextStep::Harden,
        Verdict::Hard => NextStep::Export,
    }
}

#[cfg(test)]
mod tests {
    use crate::studio::authoring::tests::studio_with_task;

    #[test]
    fn the_last_rows_are_kept_until_names_are_rewritten() {
        let (_dir, studio) = studio_with_task();
        assert!(studio.last_rows().unwrap().is_empty());
        studio.task_rows().unwrap();
        assert_eq!(studio.last_rows().unwrap()[0].id, "sum");
        assert_eq!(studio.rows_of(&["gone".into(), "sum".into()]).unwrap().len(), 1);
        studio.rewrite_history(&|files| Ok(files.clone())).unwrap();
        assert!(studio.last_rows().unwrap().is_empty());
    }
}
