//! The public API, in a file for each stage.

use std::path::Path;

use taskwright_library::{Home, Library};
use taskwright_model::{Host, Result};

use crate::api::Operation;

pub mod agents;
pub mod audit;
pub mod authoring;
pub mod commits;
pub mod deid;
pub mod engine;
pub mod export;
pub mod housekeeping;
pub mod interchange;
pub mod listing;
mod provenance;
pub mod reviews;
pub mod rubrics;
mod sandboxes;
pub mod settings;
pub mod shelf;
pub mod sources;
pub mod status;
pub mod suites;
pub mod task_from_source;
pub mod trials;
pub mod validation;
pub mod verification;

pub(crate) fn all_operations() -> impl Iterator<Item = &'static Operation> {
    const BY_FILE: &[&[Operation]] = &[
        agents::OPERATIONS,
        audit::OPERATIONS,
        authoring::files::OPERATIONS,
        authoring::history::OPERATIONS,
        authoring::solution::OPERATIONS,
        authoring::tagging::OPERATIONS,
        authoring::working_copy::OPERATIONS,
        commits::OPERATIONS,
        deid::OPERATIONS,
        deid::queue::OPERATIONS,
        engine::OPERATIONS,
        export::OPERATIONS,
        housekeeping::OPERATIONS,
        interchange::OPERATIONS,
        listing::OPERATIONS,
        reviews::OPERATIONS,
        rubrics::OPERATIONS,
        settings::OPERATIONS,
        shelf::OPERATIONS,
        sources::OPERATIONS,
        status::OPERATIONS,
        suites::OPERATIONS,
        task_from_source::OPERATIONS,
        trials::OPERATIONS,
        validation::OPERATIONS,
        verification::OPERATIONS,
    ];
    BY_FILE.iter().copied().flatten()
}

#[derive(Clone)]
pub struct Studio {
    library: Library,
    home: Home,
    host: Host,
}

impl Studio {
    /// Makes `dir` a studio, with no agent or judge enabled. A studio that is already there is left as it is.
    pub fn init(dir: &Path, home: Home, host: Host) -> Result<Self> {
        Ok(Self { library: Library::init(dir)?, home, host })
    }

    pub fn open(dir: &Path, home: Home, host: Host) -> Result<Self> {
        let library = Library::open(dir)?;
        // Other faults in the settings wait until they matter, so that the window can open and show them.
        match library.settings() {
            Err(error) if error.code == taskwright_model::ErrorCode::NewerFormat => Err(error),
            _ => Ok(Self { library, home, host }),
        }
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The tasks that a command acts on: those named, or with none named, every task that is not archived.
    pub fn chosen_tasks(&self, ids: &[String]) -> Result<Vec<String>> {
        if ids.is_empty() {
            let mut all = self.library.task_ids()?;
            all.retain(|id| !self.library.task_file(id).is_ok_and(|file| file.archived));
            return Ok(all);
        }
        let mut chosen = Vec::new();
        for id in ids {
            self.library.task_dir(id)?;
            if !chosen.contains(id) {
                chosen.push(id.clone());
            }
        }
        Ok(chosen)
    }

    pub fn host(&self) -> &Host {
        &self.host
    }
}
