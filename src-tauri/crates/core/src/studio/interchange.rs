//! Tasks that were written for other tools.

use std::path::Path;

use serde::Serialize;
use taskwright_formats::{ExportFormat, Found, Imported, find_tasks};
use taskwright_model::{Error, Job, Result};
use ts_rs::TS;

use super::Studio;
use crate::api::operations;

operations! {
    import_tasks(path: String) with job -> TaskImport;
}

#[derive(Debug, Default, Serialize, TS)]
pub struct TaskImport {
    pub tasks: Vec<ImportedTask>,
    pub failed: Vec<FailedImport>,
}

#[derive(Debug, Serialize, TS)]
pub struct ImportedTask {
    pub id: String,
    pub format: ExportFormat,
    pub from: String,
    pub criteria: usize,
    /// What could not be mapped, and where it went.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct FailedImport {
    pub from: String,
    pub error: Error,
}

impl Studio {
    /// Adds every task under `path`. One that cannot be read, or whose id is taken, does not stop the others.
    pub fn import_tasks(&self, path: &str, job: &Job) -> Result<TaskImport> {
        let found = find_tasks(Path::new(path))?;
        let _writing = self.library.lock_for_writing()?;
        let mut done = TaskImport::default();
        for Found { from, imported } in found {
            job.go_on()?;
            let from = from.display().to_string();
            job.count(format!("Importing {from}"), done.tasks.len(), 0);
            match imported.and_then(|imported| self.add_imported(imported, &from, &done.tasks)) {
                Ok(task) => done.tasks.push(task),
                Err(error) => done.failed.push(FailedImport { from, error }),
            }
        }
        Ok(done)
    }

    fn add_imported(&self, mut imported: Imported, from: &str, earlier: &[ImportedTask]) -> Result<ImportedTask> {
        let wanted = imported.task.id.clone();
        // Folders of one name in different parts of a tree are different tasks.
        let mut ids = [wanted.clone()].into_iter().chain((2..).map(|count| format!("{wanted}-{count}")));
        let id = ids.find(|id| earlier.iter().all(|task| task.id != *id)).unwrap_or_default();
        if id != wanted {
            imported.notes.push(format!("Another task in this import is called `{wanted}`."));
        }
        self.library.check_new_id(&id).map_err(|error| error.hint("Rename or remove that task, then import again."))?;
        self.library.create_task_folder(&id, &imported.folder()?)?;
        let criteria = imported.task.rubric.criteria.len();
        Ok(ImportedTask { id, format: imported.format, from: from.to_owned(), criteria, notes: imported.notes })
    }
}
