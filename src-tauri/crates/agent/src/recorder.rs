//! Keeps the transcript. It goes into the studio, so a private name that a model guesses or prints must not get in.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use taskwright_model::{Gate, Result, TranscriptEvent};
use taskwright_provider::withholding;

use crate::Assignment;

pub struct Recorder<'a> {
    gate: &'a dyn Gate,
    live: &'a (dyn Fn(&TranscriptEvent) + Sync),
    /// The trial's throwaway key, which the agent can print.
    key: Option<String>,
    events: Mutex<Vec<TranscriptEvent>>,
}

impl<'a> Recorder<'a> {
    pub fn new(assignment: &Assignment<'a>, key: Option<&str>) -> Self {
        Self { gate: assignment.gate, live: assignment.live, key: key.map(str::to_owned), events: Mutex::default() }
    }

    /// The prompt has been cleared already.
    pub fn prompt(&self, text: &str) {
        self.keep(TranscriptEvent::Prompt { text: text.to_owned() });
    }

    pub fn notice(&self, text: String) -> Result<()> {
        self.record([TranscriptEvent::Notice { text }])
    }

    /// Records a reply that did not come through the gateway, and returns it screened.
    pub fn reply(&self, text: &str) -> Result<String> {
        let text = self.screen(text)?;
        if !text.trim().is_empty() && crate::atif::reply(&self.events()).trim() != text.trim() {
            self.keep(TranscriptEvent::Message { text: text.clone() });
        }
        Ok(text)
    }

    pub fn record(&self, events: impl IntoIterator<Item = TranscriptEvent>) -> Result<()> {
        for mut event in events {
            match &mut event {
                TranscriptEvent::ToolCall { input, .. } => self.screen_within(input)?,
                TranscriptEvent::Prompt { text }
                | TranscriptEvent::Thinking { text }
                | TranscriptEvent::Message { text }
                | TranscriptEvent::Notice { text }
                | TranscriptEvent::ToolResult { output: text, .. } => *text = self.screen(text)?,
            }
            self.keep(event);
        }
        Ok(())
    }

    pub fn screen(&self, text: &str) -> Result<String> {
        let text = self.key.as_ref().map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"));
        if text.is_empty() { Ok(text) } else { Ok(withholding(self.gate, text)?.to_string()) }
    }

    pub fn into_events(self) -> Vec<TranscriptEvent> {
        std::mem::take(&mut self.events())
    }

    fn screen_within(&self, value: &mut Value) -> Result<()> {
        match value {
            Value::String(text) => self.screen(text).map(|screened| *text = screened),
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.screen_within(item)),
            Value::Object(fields) => fields.values_mut().try_for_each(|field| self.screen_within(field)),
            _ => Ok(()),
        }
    }

    fn keep(&self, event: TranscriptEvent) {
        (self.live)(&event);
        self.events().push(event);
    }

    fn events(&self) -> MutexGuard<'_, Vec<TranscriptEvent>> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
