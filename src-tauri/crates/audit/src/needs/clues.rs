//! Where an agent could learn a name, a path or a text.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rayon::prelude::*;
use regex::bytes::{RegexSet, RegexSetBuilder};
use taskwright_model::text::line_at;
use taskwright_model::{Error, FileMode, Result, Tree};

use super::choices::module_name;
use super::{Need, NeedKind, NeedSource};
use crate::prompt::PromptSpan;
use crate::syntax::file_name;
use crate::words::{find_run, is_in, parts, spans, stem, words};

/// A need, before the prompt has been read.
#[derive(Clone)]
pub struct Want {
    pub kind: NeedKind,
    pub text: String,
    pub line: u32,
    pub source: NeedSource,
    pub conventions: Vec<Convention>,
}

/// A habit of the workspace from which a need follows, if the prompt holds `given`.
#[derive(Clone)]
pub struct Convention {
    pub given: String,
    pub why: String,
}

impl Want {
    pub fn new(kind: NeedKind, text: &str, row: usize) -> Self {
        Self { kind, text: text.into(), line: row as u32 + 1, source: NeedSource::Nowhere, conventions: Vec::new() }
    }

    pub fn found_in(self, file: &str, line: Option<u32>) -> Self {
        Self { source: NeedSource::Workspace { file: file.into(), line }, ..self }
    }

    pub fn infer(&mut self, why: &str) {
        self.source = NeedSource::Inferred { why: why.into() };
    }

    pub fn need(&self, prompt: &Prompt) -> Need {
        let stated = prompt.place_of(self).map(|bytes| {
            let PromptSpan { from, to } = PromptSpan::of(prompt.text, &bytes);
            NeedSource::Prompt { from, to }
        });
        let known = || Some(self.source.clone()).filter(|source| *source != NeedSource::Nowhere);
        let inferred = || {
            let convention = self.conventions.iter().find(|convention| prompt.says(&words(&convention.given)));
            let is_spelt_out = self.kind != NeedKind::Path && prompt.says(&parts(&self.text));
            let why = convention
                .map(|convention| convention.why.as_str())
                .or(is_spelt_out.then_some("The prompt has these words."))?;
            Some(NeedSource::Inferred { why: why.into() })
        };
        let source = stated.or_else(known).or_else(inferred).unwrap_or(NeedSource::Nowhere);
        Need { kind: self.kind, text: self.text.clone(), line: self.line, source }
    }

    /// A regular expression for the ways in which a file could give it.
    fn pattern(&self) -> String {
        let between =
            |text: &str| words(text).iter().map(|word| regex::escape(word)).collect::<Vec<_>>().join(r"(?-u:\W)*");
        let edge = if self.text.is_ascii() { r"(?-u:\b)" } else { "" };
        match self.kind {
            NeedKind::Path => {
                let (file, module) = (regex::escape(file_name(&self.text)), regex::escape(module_name(&self.text)));
                let folder = regex::escape(self.text.rsplit('/').nth(1).unwrap_or("."));
                format!(r"{edge}{file}{edge}|({folder}(\.|/|::)|\./|from \.|import |mod ){module}{edge}")
            }
            NeedKind::Value => format!(
                r"(?i-u:max|limit|timeout|threshold|retr|attempt|ttl|default|exit|most|up to).*{edge}{}{edge}",
                regex::escape(&self.text)
            ),
            NeedKind::Name if self.text.chars().all(|c| c.is_alphanumeric() || c == '_') => {
                format!("{edge}{}{edge}", self.text)
            }
            _ if self.text.is_ascii() => format!("{edge}(?i-u:{}){edge}", between(&self.text)),
            _ => format!("(?i:{})", between(&self.text)),
        }
    }
}

/// Gives each want that has no source yet the first file of the workspace that holds it.
pub fn look_in_workspace(wants: &mut Vec<&mut Want>, workspace: &Tree) -> Result<()> {
    wants.retain(|want| want.source == NeedSource::Nowhere);
    let patterns: Vec<_> = wants.iter().map(|want| want.pattern()).collect::<BTreeSet<_>>().into_iter().collect();
    let files: Vec<_> = workspace.iter().filter(|(_, entry)| entry.mode != FileMode::Link).collect();
    let mut first = BTreeMap::new();
    // Small sets stay within the fast engine's memory.
    for patterns in patterns.chunks(32) {
        let set: RegexSet = RegexSetBuilder::new(patterns).size_limit(64 << 20).build().map_err(Error::internal)?;
        let matches = files.par_iter().map(|(_, entry)| Ok(set.matches(&entry.blob.read()?)));
        for (file, matched) in files.iter().zip(matches.collect::<Result<Vec<_>>>()?) {
            for index in matched {
                first.entry(&patterns[index]).or_insert(file);
            }
        }
    }
    let mut sources = BTreeMap::new();
    for (pattern, (path, entry)) in first {
        let content = entry.blob.read()?;
        let found =
            regex::bytes::Regex::new(pattern).ok().and_then(|pattern| pattern.find(&content).map(|at| at.start()));
        let line = found.map(|offset| line_at(&content, offset));
        sources.insert(pattern, NeedSource::Workspace { file: path.to_string(), line });
    }
    for want in wants {
        want.source = sources.get(&want.pattern()).cloned().unwrap_or(NeedSource::Nowhere);
    }
    Ok(())
}

pub struct Prompt<'a> {
    text: &'a str,
    spans: Vec<Range<usize>>,
    words: Vec<String>,
    stems: Vec<String>,
}

impl<'a> Prompt<'a> {
    pub fn new(text: &'a str) -> Self {
        let words = words(text);
        Self { text, spans: spans(text).collect(), stems: stems(&words), words }
    }

    /// Whether it has these words in a row, whatever their endings.
    fn says(&self, run: &[String]) -> bool {
        find_run(&self.stems, &stems(run)).is_some()
            || find_run(&stems(&parts(self.text)), &stems(run)).is_some() && run.len() > 1
    }

    fn place_of_run(&self, text: &str) -> Option<Range<usize>> {
        let run = words(text);
        find_run(&self.words, &run).map(|start| self.spans[start].start..self.spans[start + run.len() - 1].end)
    }

    fn place_of(&self, want: &Want) -> Option<Range<usize>> {
        match want.kind {
            NeedKind::Path => {
                self.place_of_run(file_name(&want.text)).or_else(|| self.place_of_module(module_name(&want.text)))
            }
            NeedKind::Value => self.place_of_number(&want.text),
            NeedKind::Name | NeedKind::Text => self.place_of_run(&want.text),
        }
    }

    /// A module's name counts only where it is written as one, and not as an ordinary word.
    fn place_of_module(&self, name: &str) -> Option<Range<usize>> {
        let is_marked = |place: &Range<usize>| {
            regex!(r"(\w[./]|::|`|(module|package|import|from|called|named) )$").is_match(&self.text[..place.start])
                || regex!(r"^(\.\w|/|::|`| (module|package))").is_match(&self.text[place.end..])
                || name.contains('_')
        };
        let is_whole = |place: &Range<usize>| {
            self.spans.iter().any(|word| word.start == place.start)
                && self.spans.iter().any(|word| word.end == place.end)
        };
        self.text.match_indices(name).map(|(at, _)| at..at + name.len()).filter(is_whole).find(is_marked)
    }

    /// A number that is written out, or given in another unit, is stated all the same.
    fn place_of_number(&self, number: &str) -> Option<Range<usize>> {
        let wanted: f64 = number.parse().ok()?;
        let names = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen";
        let value = |written: &str| match written.to_lowercase().as_str() {
            "twice" => Some(2.0),
            "twenty" => Some(20.0),
            "thirty" => Some(30.0),
            "fifty" => Some(50.0),
            "thousand" | "minute" | "hour" | "day" | "week" => Some(1.0),
            word => (names
                .split(' ')
                .position(|name| name == word)
                .or_else(|| "一二三四五六七八九十".chars().position(|digit| word.starts_with(digit))))
            .map(|index| index as f64 + 1.0)
            .or_else(|| word.replace(',', "").parse().ok()),
        };
        let units = [1.0, 0.01, 60.0, 100.0, 1e3, 1024.0, 3600.0, 6e4, 86_400.0, 604_800.0, 1_048_576.0];
        let is_wanted =
            |value: f64| (value - wanted).abs() == 1.0 || units.iter().any(|unit| (value * unit - wanted).abs() < 1e-9);
        let mut written = regex!(r"\d[\d,]*(\.\d+)?|[A-Za-z]+|\p{Han}").find_iter(self.text);
        written.find(|word| value(word.as_str()).is_some_and(is_wanted)).map(|word| word.range())
    }

    pub fn sentence_about(&self, topic: &str) -> Option<PromptSpan> {
        let filler = "test the and that with for are not should when its from this has have was does";
        let telling = |text: &str| -> BTreeSet<_> {
            let words = parts(text).into_iter().filter(|word| word.len() > 2 && !is_in(filler, word));
            words.map(|word| stem(&word).to_string()).collect()
        };
        let topic = telling(topic);
        let sentences = regex!(r"(?s)\S.*?(?:[.!?](?:\s|$)|[。！？]|\n\n|$)").find_iter(self.text);
        let scored = sentences.map(|sentence| (telling(sentence.as_str()).intersection(&topic).count(), sentence));
        let (_, best) = scored.filter(|(score, _)| *score > 0).min_by_key(|(score, _)| std::cmp::Reverse(*score))?;
        Some(PromptSpan::of(self.text, &(best.start()..best.start() + best.as_str().trim_end().len())))
    }
}

fn stems(words: &[String]) -> Vec<String> {
    words.iter().map(|word| stem(word).to_string()).collect()
}
