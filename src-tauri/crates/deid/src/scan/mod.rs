//! Reads every file of a source twice: to learn what is private, and then to count where each value is.
//!
//! No file is kept, and only so much decoded text, so memory follows the number of findings and not the size of the tree.

mod files;
mod readers;
mod samples;
mod third_parties;
mod transcript;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use foldhash::HashMap;
use rayon::prelude::*;
use taskwright_decode::{Place, Reader, Role};
use taskwright_model::{Blob, Result};

pub use self::files::{BATCH, File, Files};
pub use self::readers::content_key;
use self::readers::{Counted, Counter, Learned, Learner};
use self::third_parties::Usages;
use self::transcript::{Room, Transcript};
pub use self::vocabulary::Vocabulary;
use crate::choices::Choices;
use crate::detect::{Detectors, Repository};
use crate::discover::credits::{self, Notice};
use crate::discover::manifests::{self, Manifests};
use crate::discover::{self, people::Circle};
use crate::finding::{Basis, Decision, PrivateKind, Record};
use crate::search::{Matcher, Rule};
use crate::setting::Setting;
use crate::stand_in::Draw;
use crate::vault::Source;

pub struct Scan<'a> {
    source: &'a Source,
    files: &'a Files<'a>,
    records: Vec<Record>,
    by_key: HashMap<String, usize>,
    /// By the number of the file.
    transcripts: Vec<Transcript>,
    /// The files in which something private cannot be rewritten.
    stuck: BTreeSet<u32>,
    warnings: Vec<String>,
}

pub struct Scanned {
    /// Worst first.
    pub records: Vec<Record>,
    pub warnings: Vec<String>,
}

/// Looks for every record, each under its position. Those that are recommended to stay protect what they enclose.
pub fn matcher_of(records: &[Record]) -> Matcher {
    let shields = |record: &Record| record.kind.shields() && record.recommended == Decision::Keep;
    Matcher::new(records.iter().enumerate().flat_map(|(index, record)| record.as_sought(index, shields(record))))
}

impl<'a> Scan<'a> {
    pub fn new(source: &'a Source, files: &'a Files<'a>) -> Self {
        let (records, by_key, transcripts, stuck, warnings) = Default::default();
        Self { source, files, records, by_key, transcripts, stuck, warnings }
    }

    /// `known` is what other sources removed, and `words` is this source's table of pseudonyms.
    pub fn run(
        mut self,
        choices: &Choices,
        commits: Vec<String>,
        known: Vec<Record>,
        words: &mut BTreeMap<String, String>,
    ) -> Result<Scanned> {
        let manifests = self.manifests()?;
        self.add(choices.terms.iter().flat_map(|term| discover::term(term)));
        self.add(discover::in_history(self.source));
        self.add(discover::in_manifests(&manifests));
        self.add(known);

        let detectors = Detectors {
            patterns: choices
                .patterns
                .iter()
                .map(|pattern| Ok((pattern.name.clone(), pattern.compile()?)))
                .collect::<Result<_>>()?,
            commits: commits.into_iter().filter_map(|id| Some((id.get(..7)?.to_owned(), id))).collect(),
            repositories: self
                .source
                .remotes
                .iter()
                .chain(&manifests.urls)
                .filter_map(|url| Repository::of(url))
                .collect(),
        };
        let vocabulary = Vocabulary::default();
        let notices = self.learn(&detectors, &vocabulary)?;

        let names = matcher_of(&self.records);
        self.add_notices(notices, &names);
        let mut dependencies = third_parties::dependencies(&manifests, &names, &self.records, &self.source.name);
        dependencies.retain(|record| !self.source.vendored.iter().any(|package| package.name == record.value));
        let is_private =
            |name: &str| dependencies.iter().any(|one| one.kind == PrivateKind::PrivateDependency && one.value == name);
        let declared = manifests
            .dependencies
            .iter()
            .filter(|one| !is_private(&one.name))
            .map(|one| manifests::canonical(&one.name))
            .collect();
        self.add(dependencies);
        self.add_kept(choices);

        let matcher = self.count_all(&declared)?;
        samples::judge(&mut self.records, self.files, &self.stuck)?;
        self.finish(choices, &matcher, &vocabulary, words)
    }

    fn add(&mut self, records: impl IntoIterator<Item = Record>) {
        records.into_iter().for_each(|record| _ = self.add_one(record));
    }

    fn add_one(&mut self, record: Record) -> usize {
        let index = *self.by_key.entry(record.key()).or_insert(self.records.len());
        match self.records.get_mut(index) {
            Some(known) => known.merge(record),
            None => self.records.push(record),
        }
        index
    }

    fn manifests(&self) -> Result<Manifests> {
        let mut all = Manifests::default();
        for (path, entry) in self.files.all {
            let path = path.to_text();
            if let Some(ecosystem) = manifests::ecosystem_of(&path).filter(|_| !Setting::of(&path).is_vendored) {
                all.read(&path, ecosystem, &entry.blob.read_text()?);
            }
            all.read_terms_of_use(&path, || entry.blob.read_text())?;
        }
        all.finish();
        Ok(all)
    }

    fn learn(&mut self, detectors: &Detectors, vocabulary: &Vocabulary) -> Result<Vec<Notice>> {
        let (files, room, mut notices) = (self.files, &Room::default(), Vec::new());
        let read = |_, setting: Setting, file: &Blob| {
            let (digest, bytes) = (file.digest(), &file.read()?);
            Ok(Learner { detectors, vocabulary, setting, digest, bytes, room, learned: Learned::default() }.read())
        };
        files.read_all("Looking for what is private", read, |number, Learned { records, credits, transcript }| {
            for record in records.into_iter().chain(credits.records) {
                let index = self.add_one(record);
                let record = &mut self.records[index];
                if record.kind.is_file() && record.places.last().is_none_or(|(last, _)| *last != number) {
                    record.places.push((number, 1));
                    record.first = files.path(record.places[0].0).to_string();
                }
            }
            if credits.is_open_licence {
                self.warn_of_notice(&files.path(number).to_text());
            }
            notices.extend(credits.notices);
            self.transcripts.push(transcript);
        })?;
        Ok(notices)
    }

    fn warn_of_notice(&mut self, place: &str) {
        let warning = format!(
            "An open licence requires the copyright notice in {place} to stay, and its holder will be renamed. Go on only if the code is yours, or keep the holder's name."
        );
        if !self.warnings.contains(&warning) && self.warnings.len() < 5 {
            self.warnings.push(warning);
        }
    }

    fn add_notices(&mut self, notices: Vec<Notice>, names: &Matcher) {
        for Notice { line, holders, is_vendored } in notices {
            let is_owner = |kind| {
                matches!(kind, PrivateKind::Term | PrivateKind::Company) || kind == PrivateKind::Person && !is_vendored
            };
            let hits = names.find(&line, Setting::FRAGMENT).open;
            if hits
                .iter()
                .map(|hit| &self.records[hit.owner])
                .any(|record| record.recommended == Decision::Replace && is_owner(record.kind))
            {
                if is_vendored {
                    self.warn_of_notice(&format!("`{line}`"));
                }
                self.add(
                    holders.iter().flat_map(|holder| credits::owner(holder, "holds the copyright", Circle::Crowd)),
                );
            } else {
                let notice = Record::new(PrivateKind::Notice, &line, "is the copyright notice of someone else's code")
                    .sought(Rule::Exact);
                self.add([notice.risking("Its licence requires the notice to stay.").kept()]);
            }
        }
    }

    fn add_kept(&mut self, choices: &Choices) {
        let kept = |text: &str, rule| {
            Record::new(PrivateKind::ThirdParty, text, "was kept by you").sought(rule).kept().based_on(Basis::Author)
        };
        let is_file = |text: &&String| {
            self.files.all.iter().any(|(path, _)| path.as_bytes() == text.as_bytes())
                && self.records.iter().any(|record| record.kind.is_file() && record.first == **text)
        };
        let texts: Vec<_> =
            choices.kept.iter().filter(|text| !is_file(text)).map(|text| kept(text, Rule::Literal)).collect();
        self.add(texts.into_iter().chain(choices.kept_lines.iter().map(|line| kept(line, Rule::Exact))));
    }

    /// Counts every file, and then again those whose counts change by what the first count taught.
    fn count_all(&mut self, declared: &HashSet<String>) -> Result<Matcher> {
        let matcher = matcher_of(&self.records);
        let (usages, leads) = self.count(&matcher, &self.files.numbers(), Some(declared))?;
        let modules = self.files.all.iter().flat_map(|(path, _)| path.as_bytes().split(|byte| *byte == b'/'));
        let modules: HashSet<_> = modules.filter_map(|name| name.split(|byte| *byte == b'.').next()).collect();
        let modules = modules.into_iter().map(|name| String::from_utf8_lossy(name).to_lowercase()).collect();

        let mut again: BTreeSet<u32> = leads.iter().map(|(file, _)| *file).collect();
        let changes = usages.conclude(&mut self.records, &modules);
        for owner in changes.iter().map(|(owner, _)| *owner).collect::<BTreeSet<_>>() {
            again.extend(self.records[owner].places.iter().map(|(file, _)| *file));
        }
        if again.is_empty() {
            return Ok(matcher);
        }
        self.add(changes.into_iter().filter_map(|(_, kept)| kept).chain(leads.into_iter().map(|(_, lead)| lead)));
        for record in self.records.iter_mut().filter(|record| !record.kind.is_file()) {
            record.places.retain(|(file, _)| !again.contains(file));
        }
        let matcher = matcher_of(&self.records);
        self.count(&matcher, &Vec::from_iter(again), None)?;
        self.records.iter_mut().for_each(|record| record.places.sort_unstable());
        Ok(matcher)
    }

    fn count(
        &mut self,
        matcher: &Matcher,
        numbers: &[u32],
        declared: Option<&HashSet<String>>,
    ) -> Result<(Usages, Vec<(u32, Record)>)> {
        let (mut usages, mut leads) = (Usages::default(), Vec::new());
        for batch in numbers.chunks(BATCH) {
            let read = |number: u32, setting: Setting, file: &Blob| {
                let path = setting.path;
                let mut counter = Counter {
                    search: matcher.in_file(setting),
                    records: &self.records,
                    declared,
                    counted: Counted::default(),
                };
                self.transcripts[number as usize].replay(path, file, &mut counter)?;
                counter.text(&Place { role: Role::Name, ..Place::default() }, path);
                Ok(counter.counted)
            };
            for (number, counted) in self.files.read("Finding every occurrence", batch, read)? {
                for (owner, (count, line)) in counted.counts {
                    let record = &mut self.records[owner];
                    if record.places.first().is_none_or(|(first, _)| number < *first) {
                        let path = self.files.path(number);
                        record.first = line.map_or_else(|| path.to_string(), |line| format!("{path}:{line}"));
                    }
                    record.places.push((number, count));
                }
                usages.merge(counted.usages);
                leads.extend(counted.leads.into_iter().map(|lead| (number, lead)));
                self.stuck.extend(counted.is_stuck.then_some(number));
            }
        }
        Ok((usages, leads))
    }

    fn finish(
        mut self,
        choices: &Choices,
        matcher: &Matcher,
        vocabulary: &Vocabulary,
        words: &mut BTreeMap<String, String>,
    ) -> Result<Scanned> {
        self.records.par_iter_mut().for_each(|record| record.id = record.id_under(self.source.seed));
        let is_wanted = |record: &Record| {
            record.recommended != Decision::Keep
                || choices.decision(&record.id).is_some_and(|decision| decision != Decision::Keep)
        };
        let is_replaced: Vec<_> =
            self.records.iter().map(|record| is_wanted(record) && !record.kind.shields()).collect();
        let is_listed = |record: &Record| !record.places.is_empty() || record.basis <= Basis::History;
        let draw = Draw {
            seed: self.source.seed,
            matcher,
            is_replaced: &is_replaced,
            vocabulary,
            chosen: &choices.pseudonyms,
        };
        draw.fill(&mut self.records, is_listed, words)?;

        // What is only offered is not worth offering, or counting as kept, when a name in it goes anyway.
        let is_moot = |record: &Record| {
            matches!(record.kind, PrivateKind::Company | PrivateKind::NearMatch)
                && !is_wanted(record)
                && matcher.find(&record.value, Setting::FRAGMENT).open.iter().any(|hit| is_replaced[hit.owner])
        };
        self.records.retain(|record| is_listed(record) && !is_moot(record));
        self.records.sort_by_cached_key(|record| {
            (record.kind, record.recommended == Decision::Keep, usize::MAX - record.count(), record.value.clone())
        });
        let unseen = self.records.iter().filter(|record| record.kind == PrivateKind::Term && record.places.is_empty());
        let unseen = unseen.filter(|term| !choices.kept.iter().any(|kept| kept.eq_ignore_ascii_case(&term.value)));
        self.warnings.extend(
            unseen
                .take(20)
                .map(|term| format!("The term `{}` is in no file. The gate will still stop it.", term.value)),
        );
        Ok(Scanned { records: self.records, warnings: self.warnings })
    }
}
