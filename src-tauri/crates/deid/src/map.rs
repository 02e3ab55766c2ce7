//! A source's name map: every decision in force, in the form that the rewriter and the gate use.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use taskwright_model::{Digest, FORMAT};
use ts_rs::TS;

use crate::choices::Choices;
use crate::finding::{Basis, Decision, PrivateKind, Record};
use crate::search::{Needle, Rule, Sought, is_default};
use crate::spelling::skeleton;
use crate::stand_in::spelled_like;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub format: u32,
    /// The author's terms, whether replaced or kept.
    pub terms: Vec<String>,
    pub entries: Vec<MapEntry>,
    /// What becomes of each thing that cannot be read, by its content.
    pub unreadable: BTreeMap<String, Decision>,
    /// The digests of the secrets and files that were kept on purpose, as they are once rewritten.
    pub allowed: BTreeSet<Digest>,
    pub counts: NameCounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct NameCounts {
    pub removed: usize,
    pub kept: usize,
    pub not_inspected: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapEntry {
    pub id: String,
    pub kind: PrivateKind,
    pub value: String,
    pub needles: Vec<Needle>,
    pub decision: Decision,
    pub replacement: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unguarded: bool,
}

impl Map {
    /// What is still undecided takes its recommendation.
    pub fn of(records: &[Record], choices: &Choices) -> Self {
        let mut map = Self { format: FORMAT, terms: choices.terms.clone(), ..Self::default() };
        for record in records {
            let decision = choices.on(record).unwrap_or(record.recommended);
            let count = match decision {
                _ if record.kind.is_file() => &mut map.counts.not_inspected,
                Decision::Keep => &mut map.counts.kept,
                _ => &mut map.counts.removed,
            };
            *count += usize::from(!record.places.is_empty());
            let is_in_force = match (decision, record.kind) {
                (Decision::Keep, kind) => kind.shields() || record.shared,
                // The names inside these are replaced as they are anywhere else.
                (Decision::Replace, PrivateKind::ThirdParty | PrivateKind::PrivateDependency) => false,
                _ => true,
            };
            match &record.content {
                Some(content) => _ = map.unreadable.insert(content.clone(), decision),
                None => map.entries.extend(is_in_force.then(|| MapEntry::of(record, decision))),
            }
        }
        map
    }

    /// What this map has removed, as findings for another source.
    pub fn as_known(&self) -> impl Iterator<Item = Record> {
        self.entries
            .iter()
            .filter(|entry| entry.decision != Decision::Keep && !entry.unguarded && !entry.kind.shields())
            .map(|entry| {
                let record = Record::new(entry.kind, &entry.value, "was removed from another source in the vault");
                Record { shared: true, ..record.with(entry.needles.clone()).based_on(Basis::Vault) }
            })
    }

    /// Entries that turn what `earlier` wrote into what this map would have written.
    pub fn corrections(&self, earlier: &Map) -> Vec<MapEntry> {
        let now: BTreeMap<_, _> = self
            .entries
            .iter()
            .filter(|entry| entry.decision != Decision::Keep)
            .map(|entry| (&entry.id, &entry.replacement))
            .collect();
        let correct = |entry: &MapEntry| {
            let wanted = now.get(&entry.id).copied().unwrap_or(&entry.value);
            let old = |needle: &Needle| {
                let written = spelled_like(needle.value(), &entry.value, entry.kind, &entry.replacement);
                Needle { text: format!("{}{written}", &needle.text[..needle.context]), ..needle.clone() }
            };
            let is_changed = entry.decision == Decision::Replace && *wanted != entry.replacement;
            is_changed.then(|| MapEntry {
                value: entry.replacement.clone(),
                replacement: wanted.clone(),
                needles: entry.needles.iter().map(old).collect(),
                ..entry.clone()
            })
        };
        earlier.entries.iter().filter_map(correct).collect()
    }
}

impl MapEntry {
    pub(crate) fn of(record: &Record, decision: Decision) -> Self {
        let Record { id, kind, value, needles, replacement, unguarded, .. } = record.clone();
        Self { id, kind, value, needles, decision, replacement: replacement.unwrap_or_default(), unguarded }
    }

    /// Text that a task keeps on purpose.
    pub fn keeping(text: &str) -> Self {
        Self::of(&Record::new(PrivateKind::ThirdParty, text.trim(), "").sought(Rule::Literal), Decision::Keep)
    }

    pub(crate) fn rewritten(&self, found: &str) -> String {
        spelled_like(found, &self.value, self.kind, &self.replacement)
    }
}

pub(crate) fn sought(entries: &[MapEntry]) -> impl Iterator<Item = Sought> {
    entries.iter().enumerate().flat_map(|(owner, entry)| {
        entry.needles.iter().map(move |needle| Sought {
            needle: needle.clone(),
            owner,
            shields: entry.decision == Decision::Keep,
        })
    })
}

/// Stands for a kept secret, however it is wrapped or indented.
pub(crate) fn allowance(secret: &str) -> Digest {
    Digest::of(skeleton(secret))
}
