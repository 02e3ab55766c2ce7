//! The two readings of a file: one learns what is private, and the other counts where it is.

use std::collections::{BTreeMap, HashSet};

use taskwright_decode::{Edit, Handling, Place, Reader, Role, Unreadable, UnreadableKind};
use taskwright_model::Digest;

use super::Vocabulary;
use super::third_parties::{CodeReader, Usages, licence_wording};
use super::transcript::{Room, Transcript};
use crate::detect::{Detectors, Sifted, secrets};
use crate::discover::credits::Credits;
use crate::finding::{Decision, PrivateKind, Record};
use crate::search::{FileSearch, Hit, Rule, Spans, is_second_reading, lines_of};
use crate::setting::{Setting, Zone};
use crate::spelling;
use crate::words;

/// Names what cannot be read by its content, so that a decision holds for every copy and for no other version.
pub fn content_key(file: Digest, place: &Place) -> String {
    format!("{file} {} {}", place.inside.join(" > "), place.line.unwrap_or_default())
}

pub struct Learner<'a> {
    pub detectors: &'a Detectors,
    pub vocabulary: &'a Vocabulary,
    pub setting: Setting<'a>,
    pub digest: Digest,
    pub bytes: &'a [u8],
    pub room: &'a Room,
    pub learned: Learned,
}

#[derive(Default)]
pub struct Learned {
    pub records: Vec<Record>,
    pub credits: Credits,
    pub transcript: Transcript,
}

impl Learner<'_> {
    pub fn read(mut self) -> Learned {
        self.vocabulary.learn(self.setting.path);
        self.detectors.read(&Sifted::new(self.setting.path), Setting::FRAGMENT, &mut self.learned.records);
        taskwright_decode::open(self.setting.path, self.bytes, &mut self);
        self.learned
    }
}

impl Reader for Learner<'_> {
    fn text(&mut self, place: &Place, text: &str) -> Vec<Edit> {
        let (setting, learned) = (self.setting.at(place), &mut self.learned);
        learned.transcript.note(self.bytes, place, text, self.room);
        if place.role == Role::Strings && setting.is_test {
            // A sample file in a test is full of its maker's addresses, which are not the company's.
            learned.records.extend(secrets::find(text, setting).into_iter().map(|secret| secret.record(text, setting)));
            return Vec::new();
        }
        if !is_second_reading(place) {
            self.vocabulary.learn(text);
        }
        let sifted = Sifted::new(text);
        self.detectors.read(&sifted, setting, &mut learned.records);
        if !is_second_reading(place) || !text.is_ascii() {
            learned.credits.read(&sifted, setting);
        }
        Vec::new()
    }

    fn unreadable(&mut self, place: &Place, what: &Unreadable) -> Handling {
        let kind = if what.kind == UnreadableKind::Image { PrivateKind::Image } else { PrivateKind::Unreadable };
        let name = [self.setting.path]
            .into_iter()
            .chain(place.inside.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join(" > ");
        let mut record = Record::new(kind, &name, format!("was not inspected: {}", what.why));
        record.content = Some(content_key(self.digest, place));
        record.recommended = if what.can_blank { Decision::Replace } else { Decision::Drop };
        self.learned.records.push(record);
        Handling::Keep
    }
}

pub struct Counter<'a> {
    pub search: FileSearch<'a>,
    pub records: &'a [Record],
    /// The public dependencies, while it is still to be learned how code uses each name.
    pub declared: Option<&'a HashSet<String>>,
    pub counted: Counted,
}

#[derive(Default)]
pub struct Counted {
    /// By record: how many, and the line of the first.
    pub counts: BTreeMap<usize, (u32, Option<u32>)>,
    pub usages: Usages,
    /// Near matches and licence wording.
    pub leads: Vec<Record>,
    /// Whether something private is in a part that cannot be rewritten.
    pub is_stuck: bool,
}

impl Reader for Counter<'_> {
    fn text(&mut self, place: &Place, text: &str) -> Vec<Edit> {
        let hits = self.search.find(place, text);
        let shielded = Spans::new(&hits.shielded);
        let is_at_work =
            |shield: &&Hit| shielded.touch(&shield.range) || self.records[shield.owner].kind == PrivateKind::Notice;
        // A second reading shows much of the text again.
        let is_new = |hit: &&Hit| !is_second_reading(place) || !self.counted.counts.contains_key(&hit.owner);
        let new: Vec<_> = hits.open.iter().chain(hits.shields.iter().filter(is_at_work)).filter(is_new).collect();
        let mut line_of = lines_of(place, text);
        for hit in new {
            self.counted.counts.entry(hit.owner).or_insert_with(|| (0, line_of(hit.range.start))).0 += 1;
        }
        if place.role == Role::Strings {
            self.counted.is_stuck |=
                hits.open.iter().any(|hit| self.records[hit.owner].recommended == Decision::Replace);
        } else if let Some(declared) = self.declared.filter(|_| !is_second_reading(place)) {
            self.study(text, self.search.setting.at(place), &hits.open, &hits.near, declared);
        }
        Vec::new()
    }

    fn unreadable(&mut self, _: &Place, _: &Unreadable) -> Handling {
        Handling::Keep
    }
}

impl Counter<'_> {
    fn study(&mut self, text: &str, setting: Setting, open: &[Hit], near: &[Hit], declared: &HashSet<String>) {
        let code = CodeReader::new(text, setting, declared);
        for Hit { range, owner } in open {
            let record = &self.records[*owner];
            if record.kind.is_name() && record.recommended == Decision::Replace && setting.base == Zone::Code {
                code.note(*owner, range.clone(), &mut self.counted.usages);
            }
            // Only a term that is an ordinary word carries a risk.
            if record.kind == PrivateKind::Term && record.risk.is_some() {
                self.counted.leads.extend(licence_wording(text, range.clone()));
            }
        }
        let mut offered = HashSet::new();
        for Hit { range, owner } in near.iter().filter(|_| !setting.is_lock_file() && !setting.is_vendored) {
            let (term, word) = (&self.records[*owner], &text[spelling::whole_tokens(text, range.clone())]);
            let is_plural = word.len() == range.len() + 1 && word.ends_with(['s', 'S']);
            if term.kind == PrivateKind::Term && offered.insert(word) && (is_plural || !words::is_ordinary(word)) {
                let record = Record::new(
                    PrivateKind::NearMatch,
                    word,
                    format!("holds the letters of `{}`, and is not the term by itself", term.value),
                );
                self.counted.leads.push(record.sought(Rule::Name).kept());
            }
        }
    }
}
