//! Something that may be private, with every way in which it is spelled.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use taskwright_model::Digest;
use ts_rs::TS;

use crate::search::{Needle, Rule, Sought, is_default};
use crate::spelling;

/// In the order of the queue: worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum PrivateKind {
    Term,
    Secret,
    Card,
    BankAccount,
    NationalId,
    Company,
    Person,
    Handle,
    Email,
    Phone,
    Domain,
    Host,
    IpAddress,
    CloudAccount,
    Link,
    Commit,
    Pattern,
    PrivateDependency,
    Unreadable,
    Image,
    NearMatch,
    ThirdParty,
    Notice,
    Placeholder,
}

impl PrivateKind {
    pub fn is_name(self) -> bool {
        matches!(self, Self::Term | Self::Company | Self::Person | Self::Handle)
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::Unreadable | Self::Image)
    }

    /// Whether its value is hidden until the author asks to see it.
    pub fn is_masked(self) -> bool {
        matches!(self, Self::Secret | Self::Card | Self::BankAccount | Self::NationalId)
    }

    /// Whether keeping it also keeps the names inside it.
    pub fn shields(self) -> bool {
        matches!(self, Self::ThirdParty | Self::Notice | Self::PrivateDependency)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Decision {
    /// By a pseudonym or a fake. A file that cannot be read is replaced by a valid blank, or dropped if there is none.
    Replace,
    Keep,
    /// Leave out every file that holds it.
    Drop,
}

/// Where the knowledge of a value came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The author named it, so it needs no decision.
    Author,
    /// It is in the history, so it is guarded even if no file holds it.
    History,
    #[default]
    Files,
    /// It was removed from another source, and the gate knows them all.
    Vault,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub kind: PrivateKind,
    pub value: String,
    pub why: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub risk: Option<String>,
    pub recommended: Decision,
    #[serde(default, skip_serializing_if = "is_default")]
    pub basis: Basis,
    /// Too common for the gate to stop, as a first name is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unguarded: bool,
    /// Whether another source's map holds it too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared: bool,
    pub needles: Vec<Needle>,
    /// For a file that cannot be read: its content and the place in it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub content: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub replacement: Option<String>,
    /// The number of each scanned file that holds it, and how many times.
    pub places: Vec<(u32, u32)>,
    /// The first of them, as `path:line`.
    pub first: String,
}

impl Record {
    pub fn new(kind: PrivateKind, value: &str, why: impl Into<String>) -> Self {
        Self {
            id: String::new(),
            kind,
            value: value.to_owned(),
            why: why.into(),
            risk: None,
            recommended: Decision::Replace,
            basis: Basis::Files,
            unguarded: false,
            shared: false,
            needles: Vec::new(),
            content: None,
            replacement: None,
            places: Vec::new(),
            first: String::new(),
        }
    }

    /// Sought as it is written, by `rule`. A name with accents is also sought as it is otherwise spelled.
    pub fn sought(mut self, rule: Rule) -> Self {
        if matches!(rule, Rule::Term | Rule::Name) && !self.value.is_ascii() {
            self.needles.extend(spelling::respellings(&self.value).map(|spelling| Needle::new(rule, spelling)));
        }
        self.needles.push(Needle::new(rule, &self.value));
        self
    }

    pub fn with(mut self, needles: impl IntoIterator<Item = Needle>) -> Self {
        self.needles.extend(needles);
        self
    }

    pub fn kept(self) -> Self {
        self.kept_if(true)
    }

    pub fn kept_if(self, keep: bool) -> Self {
        Self { recommended: if keep { Decision::Keep } else { self.recommended }, ..self }
    }

    pub fn risking(self, risk: impl Into<String>) -> Self {
        Self { risk: Some(risk.into()), ..self }
    }

    pub fn based_on(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }

    pub fn count(&self) -> usize {
        self.places.iter().map(|(_, count)| *count as usize).sum()
    }

    /// What two sightings of one thing have in common.
    pub fn key(&self) -> String {
        match self.kind {
            kind if kind.is_name() => format!("name {}", spelling::skeleton(&self.value)),
            kind if kind.is_file() => format!("file {}", self.content.as_deref().unwrap_or_default()),
            kind if kind.shields() => format!("kept {}", self.value),
            PrivateKind::Secret | PrivateKind::Placeholder | PrivateKind::Pattern => format!("secret {}", self.value),
            _ => format!("value {}", self.value.to_lowercase()),
        }
    }

    /// Keyed by the seed, so that an id does not give a weak secret away.
    pub fn id_under(&self, seed: Digest) -> String {
        Digest::of([&seed.0, self.key().as_bytes()].concat()).short()
    }

    /// Takes in another sighting of the same thing. The graver of the two describes it.
    pub fn merge(&mut self, mut other: Record) {
        let gravity = |record: &Record| {
            (
                record.basis != Basis::Author,
                record.recommended == Decision::Keep,
                record.basis == Basis::Vault,
                record.kind,
                record.unguarded,
            )
        };
        if gravity(&other) < gravity(self) {
            std::mem::swap(self, &mut other);
        }
        if self.places.is_empty() {
            (self.places, self.first) = (other.places, other.first);
        }
        self.basis = self.basis.min(other.basis);
        self.unguarded &= other.unguarded;
        self.shared |= other.shared;
        for needle in other.needles {
            if !self.needles.contains(&needle) {
                self.needles.push(needle);
            }
        }
    }

    pub fn as_sought(&self, owner: usize, shields: bool) -> impl Iterator<Item = Sought> {
        self.needles.iter().map(move |needle| Sought { needle: needle.clone(), owner, shields })
    }
}

/// Enough of a secret to tell which it is.
pub fn masked(secret: &str) -> String {
    let shown = if secret.len() >= 16 { 4 } else { 0 };
    secret.chars().take(shown).chain(['•'; 8]).collect()
}
