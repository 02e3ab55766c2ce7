//! Findings as the author sees them: a queue, a summary, and each occurrence before and after.

use std::collections::HashMap;
use std::sync::OnceLock;

use base64::Engine;
use serde::{Deserialize, Serialize};
use taskwright_decode::{Edit, Handling, Place, Reader, Role, Unreadable};
use taskwright_model::{Error, Result};
use ts_rs::TS;

use crate::choices::Choices;
use crate::detect::UserPattern;
use crate::finding::{Decision, PrivateKind, Record, masked};
use crate::ledger::{Findings, Ledger};
use crate::scan::{File, content_key};
use crate::search::{FileSearch, Matcher, Needle, Rule, Sought, Spans, apart, is_second_reading, lines_of};
use crate::setting::Setting;
use crate::spelling::{self, skeleton};
use crate::stand_in::spelled_like;

const LARGEST_PREVIEW: u64 = 4 << 20;
/// How much is shown on each side of an occurrence.
const CONTEXT_BYTES: usize = 240;
const CONTEXT_LINES: usize = 2;

#[derive(Clone, Debug, Serialize, TS)]
pub struct PrivateFinding {
    pub id: String,
    pub kind: PrivateKind,
    pub value: String,
    pub masked: bool,
    pub replacement: Option<String>,
    /// Reads on from the value: "is in the git history".
    pub why: String,
    pub risk: Option<String>,
    pub count: usize,
    pub files: usize,
    /// `path:line`, or empty when no file holds it.
    pub first: String,
    pub recommended: Decision,
    pub decision: Option<Decision>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct DeidSummary {
    pub source: String,
    pub scanned: bool,
    /// Whether the map in force follows every decision.
    pub applied: bool,
    pub files: usize,
    pub findings: usize,
    pub occurrences: usize,
    pub undecided: usize,
    pub replaced: usize,
    pub kept: usize,
    pub not_inspected: usize,
    pub can_undo: bool,
    pub terms: Vec<String>,
    pub patterns: Vec<UserPattern>,
    pub kinds: Vec<KindCount>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct KindCount {
    pub kind: PrivateKind,
    pub count: usize,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
pub struct QueueFilter {
    pub kind: Option<PrivateKind>,
    pub undecided: bool,
    pub search: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct QueuePage {
    pub total: usize,
    pub items: Vec<PrivateFinding>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Occurrence {
    pub file: String,
    /// The containers and encodings around it.
    pub inside: Vec<String>,
    pub line: Option<u32>,
    pub lead: String,
    pub before: String,
    pub after: String,
    pub trail: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct OccurrencePage {
    pub total: usize,
    pub items: Vec<Occurrence>,
}

/// A source's findings, ready to be paged through.
pub struct Review {
    pub findings: Findings,
    by_id: HashMap<String, usize>,
    files: OnceLock<Result<Vec<File>>>,
    matcher: OnceLock<Matcher>,
}

impl Review {
    pub fn new(findings: Findings) -> Self {
        let by_id = findings.records.iter().enumerate().map(|(index, record)| (record.id.clone(), index)).collect();
        Self { findings, by_id, files: OnceLock::new(), matcher: OnceLock::new() }
    }

    fn index(&self, id: &str) -> Result<usize> {
        self.by_id.get(id).copied().ok_or_else(|| missing(id))
    }

    pub fn record(&self, id: &str) -> Result<&Record> {
        Ok(&self.findings.records[self.index(id)?])
    }

    /// The finding with this id, or those with this value.
    pub fn named(&self, id_or_value: &str) -> Result<Vec<&Record>> {
        if let Ok(record) = self.record(id_or_value) {
            return Ok(vec![record]);
        }
        let same: Vec<_> =
            self.findings.records.iter().filter(|record| record.value.eq_ignore_ascii_case(id_or_value)).collect();
        if same.is_empty() { Err(missing(id_or_value)) } else { Ok(same) }
    }

    /// Everything but what only the ledger knows.
    pub fn summary(&self, choices: &Choices) -> DeidSummary {
        let Findings { files, warnings, records, .. } = &self.findings;
        let (terms, patterns, warnings) = (choices.terms.clone(), choices.patterns.clone(), warnings.clone());
        let mut summary =
            DeidSummary { files: *files, findings: records.len(), terms, patterns, warnings, ..DeidSummary::default() };
        for record in records {
            summary.occurrences += record.count();
            summary.not_inspected += usize::from(record.kind.is_file());
            *match choices.on(record) {
                None => &mut summary.undecided,
                Some(Decision::Keep) => &mut summary.kept,
                Some(_) => &mut summary.replaced,
            } += 1;
            match summary.kinds.last_mut() {
                Some(last) if last.kind == record.kind => last.count += 1,
                _ => summary.kinds.push(KindCount { kind: record.kind, count: 1 }),
            }
        }
        summary
    }

    pub fn queue(&self, choices: &Choices, filter: &QueueFilter, offset: usize, limit: usize) -> QueuePage {
        let search = regex::RegexBuilder::new(&regex::escape(filter.search.trim())).case_insensitive(true).build().ok();
        let is_sought = |record: &Record| {
            filter.search.is_empty()
                || search.as_ref().is_some_and(|search| {
                    !record.kind.is_masked() && search.is_match(&record.value) || search.is_match(&record.first)
                })
        };
        let is_shown = |record: &&Record| {
            filter.kind.is_none_or(|kind| kind == record.kind)
                && is_sought(record)
                && !(filter.undecided && choices.on(record).is_some())
        };
        let shown: Vec<_> = self.findings.records.iter().filter(is_shown).collect();
        QueuePage {
            total: shown.len(),
            items: shown.iter().skip(offset).take(limit).map(|record| PrivateFinding::of(record, choices)).collect(),
        }
    }

    pub fn files(&self, ledger: &Ledger) -> Result<&[File]> {
        self.files.get_or_init(|| ledger.files_of(&self.findings.trees)).as_deref().map_err(Error::clone)
    }

    fn matcher(&self) -> &Matcher {
        self.matcher.get_or_init(|| crate::scan::matcher_of(&self.findings.records))
    }

    /// Only the files on the page are opened.
    pub fn occurrences(
        &self,
        ledger: &Ledger,
        id: &str,
        offset: usize,
        limit: usize,
        reveal: bool,
    ) -> Result<OccurrencePage> {
        let (owner, records) = (self.index(id)?, &self.findings.records);
        let (mut items, mut skip) = (Vec::new(), offset);
        for &(number, count) in &records[owner].places {
            if items.len() >= limit {
                break;
            }
            if skip >= count as usize {
                skip -= count as usize;
                continue;
            }
            let (path, entry) = &self.files(ledger)?[number as usize];
            let name = path.to_text();
            let mut finder = Finder {
                search: self.matcher().in_file(Setting::of(&name)),
                records,
                owner,
                reveal,
                skip,
                room: limit - items.len(),
                found: Vec::new(),
            };
            if records[owner].kind.is_file() {
                let [lead, before, after, trail] = Default::default();
                finder.found.push(Occurrence {
                    file: name.to_string(),
                    inside: Vec::new(),
                    line: None,
                    lead,
                    before,
                    after,
                    trail,
                });
            } else {
                taskwright_decode::open(&name, &entry.blob.read()?, &mut finder);
                finder.text(&Place { role: Role::Name, ..Place::default() }, &name);
            }
            items.extend(finder.found);
            skip = 0;
        }
        Ok(OccurrencePage { total: records[owner].count(), items })
    }

    /// A data URL, unless the image is inside another file or too large to show.
    pub fn image(&self, ledger: &Ledger, id: &str) -> Result<Option<String>> {
        let record = self.record(id)?;
        let Some(&(number, _)) = record.places.first().filter(|_| record.kind == PrivateKind::Image) else {
            return Ok(None);
        };
        let (path, entry) = &self.files(ledger)?[number as usize];
        if entry.blob.size() > LARGEST_PREVIEW
            || record.content != Some(content_key(entry.blob.digest(), &Place::default()))
        {
            return Ok(None);
        }
        // A browser tells every other type by its first bytes.
        let kind = if path.extension() == "svg" { "svg+xml" } else { "png" };
        Ok(Some(format!(
            "data:image/{kind};base64,{}",
            base64::engine::general_purpose::STANDARD.encode(entry.blob.read()?)
        )))
    }

    /// Refuses a pseudonym that would leak, collide or break the code.
    pub fn check_pseudonym(&self, ledger: &Ledger, id: &str, pseudonym: &str) -> Result<()> {
        let (record, records) = (self.record(id)?, &self.findings.records);
        let refuse = |why: String| {
            Err(Error::invalid(format!("`{pseudonym}` {why}"))
                .hint("Choose another. One of the same length is the safest."))
        };
        if record.kind.is_file() || record.kind.shields() || record.kind == PrivateKind::Secret {
            return refuse(format!("cannot stand in for a finding of the kind `{}`", record.kind));
        }
        let is_spelled = pseudonym.starts_with(char::is_alphabetic)
            && pseudonym.chars().all(|letter| letter.is_alphanumeric() || " _-.".contains(letter));
        if spelling::letters(pseudonym).count() < 2
            || record.kind.is_name() && !is_spelled
            || pseudonym.contains(['"', '\'', '\\', '\n'])
        {
            return refuse("could not be part of an identifier or a string".into());
        }
        let hits = self.matcher().find(pseudonym, Setting::FRAGMENT);
        if let Some(hit) =
            hits.open.iter().chain(&hits.near).find(|hit| records[hit.owner].recommended != Decision::Keep)
        {
            return refuse(format!("holds `{}`, which is private", &pseudonym[hit.range.clone()]));
        }
        if records.iter().any(|other| {
            other.id != id && other.replacement.as_deref().is_some_and(|taken| skeleton(taken) == skeleton(pseudonym))
        }) {
            return refuse("already stands for something else".into());
        }
        let matcher = Matcher::new([Sought { needle: Needle::new(Rule::Name, pseudonym), owner: 0, shields: false }]);
        for (path, entry) in self.files(ledger)? {
            if !matcher.find(&format!("{path}\n\n{}", entry.blob.read_text()?), Setting::FRAGMENT).open.is_empty() {
                return refuse(format!("is already in {path}"));
            }
        }
        Ok(())
    }
}

fn missing(id: &str) -> Error {
    Error::not_found(format!("there is no finding `{id}`")).hint("`taskwright deid scan` lists each with its id.")
}

impl PrivateFinding {
    pub fn of(record: &Record, choices: &Choices) -> Self {
        let is_masked = record.kind.is_masked();
        Self {
            id: record.id.clone(),
            kind: record.kind,
            value: if is_masked { masked(&record.value) } else { record.value.clone() },
            masked: is_masked,
            replacement: record.replacement.as_ref().map(|new| new.chars().take(CONTEXT_BYTES).collect()),
            why: record.why.clone(),
            risk: record.risk.clone(),
            count: record.count(),
            files: record.places.len(),
            first: record.first.clone(),
            recommended: record.recommended,
            decision: choices.on(record),
        }
    }
}

struct Finder<'a> {
    search: FileSearch<'a>,
    records: &'a [Record],
    owner: usize,
    reveal: bool,
    skip: usize,
    room: usize,
    found: Vec<Occurrence>,
}

impl Reader for Finder<'_> {
    fn text(&mut self, place: &Place, text: &str) -> Vec<Edit> {
        if is_second_reading(place) && !self.found.is_empty() {
            return Vec::new();
        }
        let (hits, record) = (self.search.find(place, text), &self.records[self.owner]);
        let shielded = Spans::new(&hits.shielded);
        let shields =
            hits.shields.iter().filter(|shield| record.kind == PrivateKind::Notice || shielded.touch(&shield.range));
        let ours: Vec<_> = hits.open.iter().chain(shields).filter(|hit| hit.owner == self.owner).collect();
        let hidden: Vec<_> =
            apart(hits.open.iter().filter(|hit| !self.reveal && self.records[hit.owner].kind.is_masked()).cloned())
                .collect();
        // A secret next to the occurrence stays masked too.
        let shown = |start: usize, end: usize| {
            let inside = hidden.iter().filter(|hit| hit.range.start < end && hit.range.end > start);
            let mask = |hit: &crate::search::Hit| Edit {
                range: hit.range.start.max(start) - start..hit.range.end.min(end) - start,
                replacement: masked(&text[hit.range.clone()]),
            };
            taskwright_decode::apply(&text[start..end], &inside.map(mask).collect::<Vec<_>>())
        };
        for range in ours.iter().map(|hit| hit.range.clone()).skip(self.skip).take(self.room - self.found.len()) {
            let near = text.ceil_char_boundary(range.start.saturating_sub(CONTEXT_BYTES));
            let start =
                text[near..range.start].rmatch_indices('\n').nth(CONTEXT_LINES).map_or(near, |(at, _)| near + at + 1);
            let far = text.floor_char_boundary(range.end + CONTEXT_BYTES);
            let end = text[range.end..far].match_indices('\n').nth(CONTEXT_LINES).map_or(far, |(at, _)| range.end + at);
            let found = &text[range.clone()];
            self.found.push(Occurrence {
                file: self.search.setting.path.to_owned(),
                inside: place.inside.clone(),
                line: lines_of(place, text)(range.start),
                lead: shown(start, range.start),
                before: shown(range.start, range.end),
                after: record
                    .replacement
                    .as_ref()
                    .map_or_else(String::new, |new| spelled_like(found, &record.value, record.kind, new)),
                trail: shown(range.end, end),
            });
        }
        self.skip = self.skip.saturating_sub(ours.len());
        Vec::new()
    }

    fn unreadable(&mut self, _: &Place, _: &Unreadable) -> Handling {
        Handling::Keep
    }
}
