//! A transcript on disk, one event to a line, so that it can be followed as it grows and read a page at a time.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use regex::{Regex, RegexBuilder};
use serde::Serialize;
use serde_json::Value;
use taskwright_grade::report::both_ends;
use taskwright_library::files;
use taskwright_model::{At, Error, Result, TranscriptEvent};
use ts_rs::TS;

const SHOWN_BYTES: usize = 8 << 10;
const MAX_HITS: usize = 500;
const EXCERPT_REACH: usize = 60;

pub struct Transcript {
    path: PathBuf,
}

#[derive(Debug, Serialize, TS)]
pub struct TranscriptPage {
    pub total: usize,
    pub events: Vec<ShownEvent>,
}

#[derive(Debug, Serialize, TS)]
pub struct ShownEvent {
    pub index: usize,
    pub event: TranscriptEvent,
    /// Whether the middle of a long text was left out.
    pub cut: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct TranscriptHit {
    pub index: usize,
    pub excerpt: String,
}

impl Transcript {
    pub(crate) fn at(path: PathBuf) -> Self {
        Self { path }
    }

    pub(crate) fn append(&self, event: &TranscriptEvent) -> Result<()> {
        let mut file = OpenOptions::new().create(true).append(true).open(&self.path).at(&self.path)?;
        file.write_all(line_of(event)?.as_bytes()).at(&self.path)
    }

    pub(crate) fn replace(&self, events: &[TranscriptEvent]) -> Result<()> {
        files::write_atomic(&self.path, events.iter().map(line_of).collect::<Result<String>>()?)
    }

    /// Without a last line that is still being written.
    fn text(&self) -> Result<String> {
        let mut bytes = files::read(&self.path)?.unwrap_or_default();
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        String::from_utf8(bytes).map_err(|error| self.damaged(error))
    }

    fn parse(&self, line: &str) -> Result<TranscriptEvent> {
        serde_json::from_str(line).map_err(|error| self.damaged(error))
    }

    fn damaged(&self, why: impl std::fmt::Display) -> Error {
        Error::invalid(format!("is damaged: {why}"))
            .in_file(&self.path)
            .hint("Restore it, or remove the trial's folder.")
    }

    pub fn events(&self) -> Result<Vec<TranscriptEvent>> {
        self.text()?.lines().map(|line| self.parse(line)).collect()
    }

    pub fn event(&self, index: usize) -> Result<TranscriptEvent> {
        let text = self.text()?;
        self.parse(
            text.lines().nth(index).ok_or_else(|| Error::not_found(format!("the transcript has no event {index}")))?,
        )
    }

    pub fn page(&self, offset: usize, limit: usize) -> Result<TranscriptPage> {
        let text = self.text()?;
        let lines: Vec<_> = text.lines().collect();
        let shown = |(index, line): (usize, &&str)| {
            let mut event = self.parse(line)?;
            let mut cut = false;
            for text in texts_of(&mut event).into_iter().filter(|text| text.len() > SHOWN_BYTES) {
                (*text, cut) = (both_ends(text, SHOWN_BYTES), true);
            }
            Ok(ShownEvent { index, event, cut })
        };
        let events = lines.iter().enumerate().skip(offset).take(limit).map(shown).collect::<Result<_>>()?;
        Ok(TranscriptPage { total: lines.len(), events })
    }

    /// The events that hold `query`, in any letter case.
    pub fn search(&self, query: &str) -> Result<Vec<TranscriptHit>> {
        if query.trim().is_empty() {
            return Ok(Vec::new());
        }
        let escaped = Value::from(query).to_string();
        let (in_line, in_text) = (literal(&escaped[1..escaped.len() - 1])?, literal(query)?);
        let mut hits = Vec::new();
        for (index, line) in self.text()?.lines().enumerate().filter(|(_, line)| in_line.is_match(line)) {
            let excerpt = texts_of(&mut self.parse(line)?).into_iter().find_map(|text| {
                let found = in_text.find(text)?;
                let start = text.floor_char_boundary(found.start().saturating_sub(EXCERPT_REACH));
                Some(text[start..text.floor_char_boundary(found.end() + EXCERPT_REACH)].replace('\n', " "))
            });
            hits.extend(excerpt.map(|excerpt| TranscriptHit { index, excerpt }));
            if hits.len() == MAX_HITS {
                break;
            }
        }
        Ok(hits)
    }
}

fn line_of(event: &TranscriptEvent) -> Result<String> {
    Ok(serde_json::to_string(event).map_err(Error::internal)? + "\n")
}

fn literal(text: &str) -> Result<Regex> {
    let built = RegexBuilder::new(&regex::escape(text)).case_insensitive(true).build();
    built.map_err(|_| Error::invalid("that is too long to search for").hint("Search for a part of it."))
}

fn texts_of(event: &mut TranscriptEvent) -> Vec<&mut String> {
    fn strings_of(value: &mut Value) -> Vec<&mut String> {
        match value {
            Value::String(text) => vec![text],
            Value::Array(items) => items.iter_mut().flat_map(strings_of).collect(),
            Value::Object(fields) => fields.values_mut().flat_map(strings_of).collect(),
            _ => Vec::new(),
        }
    }
    use TranscriptEvent::*;
    match event {
        Prompt { text } | Thinking { text } | Message { text } | Notice { text } => vec![text],
        ToolResult { output, .. } => vec![output],
        ToolCall { tool, input, .. } => strings_of(input).into_iter().chain([tool]).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(text: String) -> TranscriptEvent {
        TranscriptEvent::Message { text }
    }

    #[test]
    fn twenty_megabytes_are_paged_cut_and_searched_whole() {
        let folder = tempfile::tempdir().unwrap();
        let transcript = Transcript::at(folder.path().join("t"));
        let mut events = vec![said("x".repeat(100_000)); 200];
        events[40] = said(format!("{0}é said \"Needle\"\nthen{0}", "y".repeat(50_000)));
        transcript.replace(&events).unwrap();

        let page = transcript.page(39, 2).unwrap();
        assert_eq!((page.total, page.events[1].index, page.events[1].cut), (200, 40, true));
        assert!(serde_json::to_string(&page).unwrap().len() < 20_000);
        assert_eq!(transcript.event(40).unwrap(), events[40]);
        let hits = transcript.search("\"needle\"").unwrap();
        assert!(
            matches!(&hits[..], [hit] if hit.index == 40 && hit.excerpt.contains("é said \"Needle\" then")),
            "{hits:?}"
        );
        assert!(transcript.search("message").unwrap().is_empty(), "the JSON around the text is not searched");
    }

    #[test]
    fn a_line_that_is_still_being_written_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let transcript = Transcript::at(folder.path().join("t"));
        transcript.append(&said("one".into())).unwrap();
        OpenOptions::new().append(true).open(&transcript.path).unwrap().write_all(b"{\"kind\": \"\xe4\xb8").unwrap();
        assert_eq!(transcript.events().unwrap(), [said("one".into())]);
    }
}
