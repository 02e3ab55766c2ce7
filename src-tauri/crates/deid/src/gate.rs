//! The one door out. It trusts nothing that the rewriter did: it opens the finished bytes, looks for every value that
//! any source removed, and runs the secret detectors afresh.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;
use taskwright_decode::{Edit, Handling, Place, Reader, Role, Unreadable};
use taskwright_model::{Digest, Entry, Gate, Kept, Leak, Result, Tree, TreePath};
use taskwright_snapshot::patch::{Binary, FilePatch, Patch};
use ts_rs::TS;

use crate::detect::secrets::{self, Strength};
use crate::finding::{Decision, PrivateKind, masked};
use crate::map::{MapEntry, allowance, sought};
use crate::search::{FileSearch, Hits, Matcher, Spans, apart, lines_of};
use crate::setting::Setting;
use crate::spelling::{skeleton, words};

pub struct LeakGate {
    entries: Vec<MapEntry>,
    matcher: Matcher,
    allowed: BTreeSet<Digest>,
    /// A label such as `ExpressAuth2Key` looks generated once one of these is in it.
    pseudonyms: HashSet<String>,
}

/// A part of a typed text that the gate would stop.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct PrivateSpan {
    /// In UTF-16 units, as an editor counts.
    pub from: usize,
    pub to: usize,
    pub what: String,
    pub replacement: Option<String>,
}

struct Stopped<'a> {
    range: Range<usize>,
    /// Absent for a secret that the vault does not know.
    entry: Option<&'a MapEntry>,
}

impl Stopped<'_> {
    fn what(&self) -> &'static str {
        match self.entry.map(|entry| entry.kind) {
            None | Some(PrivateKind::Secret) => "a secret",
            Some(kind) if kind.is_name() => "a name from the vault",
            Some(_) => "a private value from the vault",
        }
    }
}

impl LeakGate {
    /// `allowed` holds the digests of the secrets and files that a source kept on purpose.
    pub fn new(entries: impl IntoIterator<Item = MapEntry>, mut allowed: BTreeSet<Digest>, kept: &[Kept]) -> Self {
        let kept = kept.iter().filter(|kept| !kept.reason.trim().is_empty());
        allowed.extend(kept.clone().map(|kept| allowance(&kept.text)));
        let entries = entries.into_iter().filter(|entry| !entry.unguarded || entry.decision == Decision::Keep);
        let entries: Vec<_> = entries.chain(kept.map(|kept| MapEntry::keeping(&kept.text))).collect();
        let brands = entries.iter().filter(|entry| matches!(entry.kind, PrivateKind::Term | PrivateKind::Company));
        let pseudonyms = brands.map(|entry| skeleton(&entry.replacement)).filter(|word| word.len() >= 4).collect();
        Self { matcher: Matcher::new(sought(&entries)), entries, allowed, pseudonyms }
    }

    /// Without a vault, only secrets can be found.
    pub fn knows_names(&self) -> bool {
        self.entries.iter().any(|entry| entry.decision != Decision::Keep)
    }

    /// `text` with pseudonyms for names, and secrets masked.
    pub fn redact(&self, text: &str) -> String {
        let edit = |stopped: Stopped| {
            let found = &text[stopped.range.clone()];
            let entry = stopped.entry.filter(|entry| !entry.replacement.is_empty());
            Edit {
                replacement: entry.map_or_else(|| "[withheld]".into(), |entry| entry.rewritten(found)),
                range: stopped.range,
            }
        };
        taskwright_decode::apply(text, &self.in_typed(text, "text").into_iter().map(edit).collect::<Vec<_>>())
    }

    pub fn spans(&self, text: &str) -> Vec<PrivateSpan> {
        let (mut done, mut units) = (0, 0);
        let mut offset = |at: usize| {
            units += text[done..at].encode_utf16().count();
            done = at;
            units
        };
        let span = |stopped: Stopped| PrivateSpan {
            from: offset(stopped.range.start),
            to: offset(stopped.range.end),
            what: stopped.what().to_owned(),
            replacement: stopped
                .entry
                .filter(|entry| !entry.replacement.is_empty())
                .map(|entry| entry.rewritten(&text[stopped.range])),
        };
        self.in_typed(text, "prompt.md").into_iter().map(span).collect()
    }

    fn in_typed(&self, text: &str, name: &str) -> Vec<Stopped<'_>> {
        let setting = Setting::of(name);
        self.stopped(text, setting, self.matcher.find(text, setting))
    }

    /// In order, and not overlapping.
    fn stopped(&self, text: &str, setting: Setting, hits: Hits) -> Vec<Stopped<'_>> {
        let shields = Spans::new(&hits.shields);
        let mut secrets = secrets::find(text, setting);
        secrets.retain(|secret| {
            secret.strength == Strength::Certain
                && !shields.enclose(&secret.range)
                && !words(&text[secret.range.clone()]).any(|word| self.pseudonyms.contains(&skeleton(word)))
                && !self.allowed.contains(&allowance(&text[secret.range.clone()]))
        });
        let known = apart(hits.open).map(|hit| Stopped { range: hit.range, entry: Some(&self.entries[hit.owner]) });
        let mut stopped: Vec<_> =
            known.chain(secrets.into_iter().map(|secret| Stopped { range: secret.range, entry: None })).collect();
        stopped.sort_by_key(|stopped| (stopped.range.start, usize::MAX - stopped.range.end));
        stopped.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        stopped
    }

    fn leaks_in(&self, path: &TreePath, entry: &Entry) -> Result<Vec<Leak>> {
        let name = path.to_text();
        let is_kept = self.allowed.contains(&entry.blob.digest());
        let mut inspector = Inspector {
            gate: self,
            search: self.matcher.in_file(Setting::of(&name)),
            is_kept,
            seen: HashSet::new(),
            leaks: Vec::new(),
        };
        inspector.text(&Place { role: Role::Name, ..Place::default() }, &name);
        let bytes = entry.blob.read()?;
        taskwright_decode::open(&name, &bytes, &mut inspector);
        for (file, content) in binary_blocks(&name, &bytes) {
            inspector.is_kept = self.allowed.contains(&Digest::of(&content));
            let known = inspector.leaks.len();
            taskwright_decode::open(&file, &content, &mut inspector);
            inspector.leaks[known..].iter_mut().for_each(|leak| leak.line = None);
        }
        Ok(inspector.leaks)
    }
}

/// The files that a patch carries in a form of git's own, which no decoder opens.
fn binary_blocks(name: &str, bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let has_any = (name.ends_with(".patch") || name.ends_with(".diff"))
        && memchr::memmem::find(bytes, b"GIT binary patch").is_some();
    let files = has_any.then(|| Patch::parse(bytes).ok()).flatten().unwrap_or_default().files;
    let block = |file: FilePatch| match (file.path().to_string(), file.binary) {
        (path, Some(Binary::Literal(content) | Binary::Delta(content))) => Some((path, content)),
        _ => None,
    };
    files.into_iter().filter_map(block).collect()
}

impl Gate for LeakGate {
    fn leaks(&self, files: &Tree) -> Result<Vec<Leak>> {
        let files: Vec<_> = files.iter().collect();
        let leaks: Vec<_> = files
            .into_par_iter()
            .with_max_len(16)
            .map(|(path, entry)| self.leaks_in(path, entry))
            .collect::<Result<_>>()?;
        Ok(leaks.concat())
    }
}

struct Inspector<'a> {
    gate: &'a LeakGate,
    search: FileSearch<'a>,
    /// Whether the author kept this file, knowing that it cannot be rewritten.
    is_kept: bool,
    seen: HashSet<String>,
    leaks: Vec<Leak>,
}

impl Reader for Inspector<'_> {
    fn text(&mut self, place: &Place, text: &str) -> Vec<Edit> {
        if place.role == Role::Strings && self.is_kept {
            return Vec::new();
        }
        let (hits, mut line_of) = (self.search.find(place, text), lines_of(place, text));
        for stopped in self.gate.stopped(text, self.search.setting.at(place), hits) {
            let found = &text[stopped.range.clone()];
            if self.seen.insert(found.to_owned()) {
                self.leaks.push(Leak {
                    file: self.search.setting.path.to_owned(),
                    line: line_of(stopped.range.start),
                    what: stopped.what().to_owned(),
                    text: if stopped.entry.is_none_or(|entry| entry.kind.is_masked()) {
                        masked(found)
                    } else {
                        found.to_owned()
                    },
                });
            }
        }
        Vec::new()
    }

    fn unreadable(&mut self, _: &Place, _: &Unreadable) -> Handling {
        Handling::Keep
    }
}
