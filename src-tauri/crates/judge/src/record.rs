//! What a judge may read of a trial, as numbered lines that can be searched and quoted.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex, RegexBuilder};
use serde_json::Value;
use taskwright_model::{Digest, EvidenceKind, TranscriptEvent};

/// A longer line is numbered as several, so that every part of it can be read.
const LINE_BYTES: usize = 1_000;
/// The most that is shown at once.
const PAGE_BYTES: usize = 40_000;
const MAX_HITS: usize = 30;

static AGENT_NAMES: LazyLock<Regex> = LazyLock::new(|| {
    let names =
        r"claude(?: code)?|anthropic|codex|openai|chatgpt|gpt|gemini|goose|codebuddy|mini-swe-agent|deepseek|qwen";
    Regex::new(&format!(r"(?i)(?-u:\b)({names})(?:[- ](?:opus|sonnet|haiku)|-[0-9][0-9a-z]*(?:\.[0-9]+)?)*(?-u:\b)"))
        .expect("the pattern is valid")
});

#[derive(Clone, Copy, Default)]
pub struct Record<'a> {
    pub prompt: &'a str,
    pub patch: &'a [u8],
    pub transcript: &'a [TranscriptEvent],
    pub reply: &'a str,
}

pub struct Document {
    pub source: EvidenceKind,
    text: String,
    lines: Vec<Line>,
}

struct Line {
    start: usize,
    /// What a quote from this line points at: a line of the patch or the reply, or an event of the transcript.
    position: u32,
}

impl Record<'_> {
    pub(crate) fn document(&self, source: EvidenceKind) -> Document {
        let mut document = Document { source, text: String::new(), lines: Vec::new() };
        let mut add_lines = |text: &str| (1..).zip(text.lines()).for_each(|(line, text)| document.add(text, line));
        match source {
            EvidenceKind::Change => add_lines(&String::from_utf8_lossy(self.patch)),
            EvidenceKind::Reply => add_lines(&self.unsigned(self.reply)),
            EvidenceKind::Transcript => {
                for (index, event) in (0..).zip(self.transcript) {
                    self.told(event).lines().for_each(|line| document.add(line, index));
                }
            }
        }
        document
    }

    /// Tools go unnamed, since their names tell the harness. Thinking is left out: the user never saw it.
    fn told(&self, event: &TranscriptEvent) -> String {
        match event {
            TranscriptEvent::Prompt { .. } | TranscriptEvent::Thinking { .. } => String::new(),
            TranscriptEvent::Message { text } => format!("[the agent says]\n{}", self.unsigned(text)),
            TranscriptEvent::Notice { text } => format!("[notice]\n{}", self.unsigned(text)),
            TranscriptEvent::ToolCall { input, .. } => format!("[the agent uses a tool]\n{}", plain(input)),
            TranscriptEvent::ToolResult { output, is_error: true, .. } => format!("[the tool fails]\n{output}"),
            TranscriptEvent::ToolResult { output, .. } => format!("[the tool answers]\n{output}"),
        }
    }

    /// Without the names of models and harnesses, unless the request itself is about them.
    fn unsigned<'t>(&self, prose: &'t str) -> Cow<'t, str> {
        AGENT_NAMES.replace_all(prose, |name: &Captures| {
            let is_the_subject = self.prompt.to_lowercase().contains(&name[1].to_lowercase());
            if is_the_subject { name[0].to_owned() } else { "[agent]".into() }
        })
    }
}

/// A tool's input without JSON's escapes, so that a command can be quoted as it ran.
fn plain(input: &Value) -> String {
    match input {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" "),
        Value::Object(fields) => fields.iter().map(|(key, field)| format!("{key}: {}\n", plain(field))).collect(),
        other => other.to_string(),
    }
}

impl Document {
    fn add(&mut self, line: &str, position: u32) {
        let starts = (0..line.len().max(1)).step_by(LINE_BYTES).map(|at| line.floor_char_boundary(at));
        self.lines.extend(starts.map(|at| Line { start: self.text.len() + at, position }));
        self.text.extend([line, "\n"]);
    }

    fn index_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.start <= offset).saturating_sub(1)
    }

    fn numbered(&self, indexes: impl IntoIterator<Item = usize>) -> String {
        let line = |index: usize| {
            let end = self.lines.get(index + 1).map_or(self.text.len(), |next| next.start);
            format!("{}| {}\n", index + 1, self.text[self.lines[index].start..end].trim_end_matches('\n'))
        };
        indexes.into_iter().map(line).collect()
    }

    pub fn fits_a_page(&self) -> bool {
        self.text.len() <= PAGE_BYTES
    }

    /// All of it, or both ends and what was left out between them.
    pub fn overview(&self) -> String {
        let (source, count) = (self.source, self.lines.len());
        if self.text.trim().is_empty() {
            return format!("The {source} is empty.\n");
        }
        if self.fits_a_page() {
            return format!("The whole {source}:\n{}", fenced(&self.numbered(0..count)));
        }
        let (head, tail) = (self.index_at(PAGE_BYTES / 2), self.index_at(self.text.len() - PAGE_BYTES / 2));
        format!(
            "The {source} has {count} lines. Its start:\n{}Lines {} to {tail} are NOT shown; use `search` and `read`. \
             Its end:\n{}",
            fenced(&self.numbered(0..head)),
            head + 1,
            fenced(&self.numbered(tail..count)),
        )
    }

    /// One page, from the line numbered `from`.
    pub fn read(&self, from: usize) -> String {
        let (first, count) = (from.saturating_sub(1), self.lines.len());
        let Some(line) = self.lines.get(first) else { return format!("The {} has {count} lines.", self.source) };
        let end = self.index_at(line.start + PAGE_BYTES / 2) + 1;
        format!("Lines {} to {end} of {count}:\n{}", first + 1, fenced(&self.numbered(first..end)))
    }

    /// The lines that match, from the line numbered `from`.
    pub fn search(&self, pattern: &Regex, from: usize) -> String {
        let mut hits: Vec<_> = pattern.find_iter(&self.text).map(|found| self.index_at(found.start())).collect();
        hits.dedup();
        hits.retain(|index| index + 1 >= from && *index < self.lines.len());
        let shown = fenced(&self.numbered(hits.iter().copied().take(MAX_HITS)));
        match hits.len() {
            0 => format!("No line of the {} matches.\n", self.source),
            count @ ..=MAX_HITS => format!("All {count} matching lines of the {}:\n{shown}", self.source),
            count => format!("The first {MAX_HITS} of {count} matching lines of the {}:\n{shown}", self.source),
        }
    }

    /// Where `quote` stands, if it does.
    pub fn position_of(&self, quote: &str) -> Option<u32> {
        let found = verbatim(quote, self.source == EvidenceKind::Change)?.find(&self.text)?;
        Some(self.lines[self.index_at(found.start())].position)
    }
}

/// Matches `quote` however it is spaced and wrapped. In a patch, a line may have its `+` or `-` left off.
pub fn verbatim(quote: &str, in_patch: bool) -> Option<Regex> {
    let words: Vec<_> = quote.split_whitespace().map(regex::escape).collect();
    let gap = if in_patch { r"(?:\s|\n[+-])+" } else { r"\s+" };
    // Three bytes stand somewhere in any record.
    RegexBuilder::new(&words.join(gap)).size_limit(64 << 20).build().ok().filter(|_| quote.trim().len() > 3)
}

/// Untrusted text between marks that it cannot hold, since they come from its own digest.
pub fn fenced(text: &str) -> String {
    let mark = Digest::of(text).short();
    format!("<data-{mark}>\n{}\n</data-{mark}>\n", text.trim_end_matches('\n'))
}
