//! Criteria to start from, for the mistakes that agents make most.

use serde::{Deserialize, Serialize};
use taskwright_model::{Criterion, Error, Result};
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RubricTemplate {
    pub name: String,
    pub about: String,
    pub criteria: Vec<Criterion>,
}

#[derive(Deserialize)]
struct File {
    template: Vec<RubricTemplate>,
}

pub fn templates() -> Result<Vec<RubricTemplate>> {
    toml::from_str(include_str!("templates.toml")).map(|file: File| file.template).map_err(Error::internal)
}
