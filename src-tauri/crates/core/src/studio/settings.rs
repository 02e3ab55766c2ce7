//! `taskwright.toml`.

use taskwright_model::tags::{self, Vocabulary};
use taskwright_model::{Result, Settings};

use super::Studio;
use crate::api::operations;

operations! {
    settings() -> Settings;
    save_settings(settings: Settings) -> Settings;
    tag_vocabulary() -> Vocabulary;
}

impl Studio {
    pub fn settings(&self) -> Result<Settings> {
        self.library.settings()
    }

    pub fn save_settings(&self, settings: &Settings) -> Result<Settings> {
        let _writing = self.library.lock_for_writing()?;
        self.library.save_settings(settings)?;
        self.settings()
    }

    pub fn tag_vocabulary(&self) -> Result<Vocabulary> {
        Ok(tags::vocabulary(&self.settings()?.tags))
    }
}
