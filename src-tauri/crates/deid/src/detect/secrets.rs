//! Secrets of every sort. The gate uses these detectors too, since it must work with no vault.

use std::ops::Range;

use super::{Sifted, passwords, vendor_keys};
use crate::finding::{PrivateKind, Record};
use crate::search::{Needle, Rule};
use crate::setting::Setting;
use crate::spelling::is_word_edge;
use crate::stand_in::is_fake;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Listed, and recommended to keep.
    Placeholder,
    /// Recommended to replace. The gate stops it only once the vault knows it.
    Likely,
    /// The gate stops it wherever it is.
    Certain,
}

pub struct Secret {
    pub range: Range<usize>,
    /// Where the words that make it a secret begin.
    pub context: usize,
    pub strength: Strength,
    pub why: String,
}

pub fn find(text: &str, setting: Setting) -> Vec<Secret> {
    in_sifted(&Sifted::new(text), setting)
}

pub fn in_sifted(sifted: &Sifted, setting: Setting) -> Vec<Secret> {
    let mut secrets = vendor_keys::find(sifted, setting);
    let keys: Vec<_> = secrets.iter().map(|key| key.range.clone()).collect();
    let is_key = |range: &Range<usize>| {
        let next = keys.partition_point(|key| key.end <= range.start);
        keys.get(next).is_some_and(|key| key.start < range.end)
    };
    secrets.extend(passwords::find(sifted, setting).into_iter().filter(|password| !is_key(&password.range)));
    secrets.retain(|secret| !is_fake(&sifted.text[secret.range.clone()]));
    secrets
}

impl Secret {
    pub fn new(range: Range<usize>, strength: Strength, why: impl Into<String>) -> Self {
        Self { context: range.start, range, strength, why: why.into() }
    }

    pub(crate) fn record(self, text: &str, setting: Setting) -> Record {
        let value = &text[self.range.clone()];
        let is_words = value.chars().all(|letter| letter.is_alphabetic() || "_- ".contains(letter));
        let is_distinctive = self.strength > Strength::Placeholder && value.len() >= if is_words { 16 } else { 7 };
        let context = &text[text.ceil_char_boundary(self.context)..self.range.start];
        let here = (!is_distinctive || !is_word_edge(text, self.range.start))
            .then(|| Needle::behind(Rule::Exact, context, value));
        let needles = here.into_iter().chain(is_distinctive.then(|| Needle::new(Rule::Exact, value)));
        if self.strength == Strength::Placeholder {
            let why = format!("{}, but it looks like a placeholder", self.why);
            return Record::new(PrivateKind::Placeholder, value, why).with(needles).kept();
        }
        let record = Record::new(PrivateKind::Secret, value, self.why).with(needles);
        if setting.is_test {
            record.risking("A test may depend on its value, or on a signature made with it.")
        } else {
            record
        }
    }
}
