//! What takes the place of each private value. All of it is drawn from the source's secret seed.
//!
//! A stand-in is accepted only once the matcher finds nothing in it, so the rewritten tree passes the gate whatever
//! the seed. Names are built word by word from one table, so `pat@corp.net` still ends in whatever `corp.net` became.

mod fakes;
mod pseudonyms;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use taskwright_model::{Digest, Error, Result};

pub use self::fakes::is_fake;
use self::pseudonyms::Pseudonyms;
use crate::discover::people::LEGAL_FORMS;
use crate::finding::{PrivateKind, Record};
use crate::scan::Vocabulary;
use crate::search::{Hit, Matcher, apart};
use crate::setting::Setting;
use crate::spelling::{self, respell, skeleton};
use crate::words::{self, hosts, is_among};

const ATTEMPTS: u32 = 200;

const IN_ANY_LINK: &str = "issues issue pull merge requests browse badge svg png actions workflows yml pypi npm github branch main \
    master commit wiki document spreadsheets edit git team archives status coverage graph https";
const IN_ANY_NOTICE: &str = "copyright c all rights reserved and contributors by the present";
const ROLES: &str = "support info admin contact security noreply reply no hello team dev ops billing sales help alerts";

fn random(seed: Digest, purpose: &str, attempt: u32) -> ChaCha8Rng {
    ChaCha8Rng::from_seed(Digest::of([&seed.0[..], &attempt.to_le_bytes(), purpose.as_bytes()].concat()).0)
}

pub struct Draw<'a> {
    pub seed: Digest,
    /// Over the records, by their position.
    pub matcher: &'a Matcher,
    /// Which records will be replaced.
    pub is_replaced: &'a [bool],
    pub vocabulary: &'a Vocabulary,
    /// The pseudonyms that the author chose, by finding.
    pub chosen: &'a BTreeMap<String, String>,
}

impl Draw<'_> {
    /// Gives a replacement to each record that `is_needed`. `words` is the source's table, which only grows, so that
    /// every commit gets the same pseudonyms.
    pub fn fill(
        &self,
        records: &mut [Record],
        is_needed: impl Fn(&Record) -> bool,
        words: &mut BTreeMap<String, String>,
    ) -> Result<()> {
        let mut pseudonyms = Pseudonyms::new(self, records, words);
        let mut order: Vec<_> =
            (0..records.len()).filter(|index| is_needed(&records[*index]) && !records[*index].kind.is_file()).collect();
        // A value is made of shorter ones.
        order.sort_by_key(|index| records[*index].value.len());
        let held: Vec<_> = order.par_iter().map(|index| self.held_by(*index, &records[*index])).collect();
        let mut taken = HashSet::new();
        for (index, held) in order.into_iter().zip(held) {
            let record = &records[index];
            let drawn = (0..ATTEMPTS).map(|attempt| {
                self.fake(record, attempt)
                    .unwrap_or_else(|| self.word_by_word(record, &held, records, &mut pseudonyms, attempt))
            });
            let is_fit = |new: &String| {
                let is_renamed_in_part =
                    matches!(record.kind, PrivateKind::ThirdParty | PrivateKind::PrivateDependency);
                let is_joined_clean = !record.kind.is_name() || self.is_clean(&skeleton(new));
                is_renamed_in_part
                    || *new != record.value
                        && self.is_clean(new)
                        && is_joined_clean
                        && (record.kind != PrivateKind::IpAddress || taken.insert(new.clone()))
            };
            let replacement = self.chosen.get(&record.id).cloned().into_iter().chain(drawn).find(is_fit);
            records[index].replacement = Some(replacement.ok_or_else(|| {
                Error::invalid(format!("no stand-in is free of your terms for the {} at {}", record.kind, record.first))
                    .hint("Take back the shortest term with `taskwright deid undo`.")
            })?);
        }
        Ok(())
    }

    fn is_clean(&self, text: &str) -> bool {
        !self.matcher.find(text, Setting::FRAGMENT).open.iter().any(|hit| self.is_replaced[hit.owner])
    }

    /// The other values in this one that are replaced, in order and with the longer of two first.
    fn held_by(&self, index: usize, record: &Record) -> Vec<Hit> {
        let hits = self.matcher.find(&record.value, Setting::FRAGMENT);
        // `artcorp` must agree with `Art Corp`.
        let is_compound = matches!(record.kind, PrivateKind::NearMatch | PrivateKind::Company);
        let mut held: Vec<Hit> = [hits.open, hits.shielded, if is_compound { hits.near } else { Vec::new() }].concat();
        held.retain(|hit| hit.owner != index && self.is_replaced[hit.owner]);
        held.sort_by_key(|hit| (hit.range.start, usize::MAX - hit.range.end));
        held
    }

    /// `None` for a value that is renamed word by word.
    fn fake(&self, record: &Record, attempt: u32) -> Option<String> {
        let Record { kind, value, .. } = record;
        let random = |purpose: &str| random(self.seed, purpose, attempt);
        Some(match kind {
            _ if attempt > ATTEMPTS * 7 / 8 => fakes::noise(value, &mut random(value)),
            // Whatever stays of its shape is itself private.
            _ if attempt > ATTEMPTS * 3 / 4 && *kind != PrivateKind::Secret => {
                fakes::scrambled(value, &mut random(value))
            }
            PrivateKind::Secret | PrivateKind::Placeholder => fakes::secret(value, attempt < ATTEMPTS / 2, &random),
            PrivateKind::IpAddress => fakes::ip_address(value, &random),
            PrivateKind::Commit => fakes::commit(value, &random),
            PrivateKind::Card
            | PrivateKind::BankAccount
            | PrivateKind::NationalId
            | PrivateKind::Phone
            | PrivateKind::CloudAccount
            | PrivateKind::Pattern => fakes::number(*kind, value, &mut random(value)),
            _ => return None,
        })
    }

    fn word_by_word(
        &self,
        record: &Record,
        held: &[Hit],
        records: &[Record],
        pseudonyms: &mut Pseudonyms,
        attempt: u32,
    ) -> String {
        let Record { kind, value, .. } = record;
        let is_drawn = |hit: &&Hit| records[hit.owner].replacement.is_some() && attempt < ATTEMPTS / 2;
        let inner: Vec<_> = apart(held.iter().filter(is_drawn).cloned()).collect();
        let host = host_in(*kind, value);

        let mut new = String::new();
        let mut done = 0;
        for hit in inner.iter().map(Some).chain([None]) {
            let end = hit.map_or(value.len(), |hit| hit.range.start);
            for token in
                spelling::token_ranges(&value[done..end]).map(move |token| done + token.start..done + token.end)
            {
                new += &value[done..token.start];
                done = token.end;
                let word = &value[token.clone()];
                new += &match word.starts_with(char::is_numeric) {
                    _ if attempt < 3 && stays(record, host.clone(), token, !inner.is_empty()) => word.to_owned(),
                    true => fakes::scrambled(word, &mut random(self.seed, value, attempt)),
                    false => respell(word, &pseudonyms.word(&skeleton(word), attempt)),
                };
            }
            new += &value[done..end];
            if let Some(Hit { range, owner }) = hit {
                new += &spelled_like(
                    &value[range.clone()],
                    &records[*owner].value,
                    records[*owner].kind,
                    records[*owner].replacement.as_deref().unwrap_or_default(),
                );
                done = range.end;
            }
        }
        new
    }
}

/// The replacement of `value`, written as `found` is.
pub fn spelled_like(found: &str, value: &str, kind: PrivateKind, replacement: &str) -> String {
    if found == value && !kind.is_name() { replacement.to_owned() } else { respell(found, replacement) }
}

/// Where the host is, in a value that is an address.
fn host_in(kind: PrivateKind, value: &str) -> Option<Range<usize>> {
    use PrivateKind::{Domain, Email, Host, Link, Term};
    let host = matches!(kind, Email | Domain | Host | Link | Term).then(|| crate::detect::host_of(value))?;
    let start = value.rfind('@').map_or(0, |at| at + 1);
    (hosts::is_host(host) && value[start..].starts_with(host)).then_some(start..start + host.len())
}

/// Whether a token of a record's value says nothing of its owner.
fn stays(record: &Record, host: Option<Range<usize>>, token: Range<usize>, holds_name: bool) -> bool {
    let word = &record.value[token.clone()];
    let is_number = word.starts_with(char::is_numeric);
    if let Some(Range { start, end }) = host.filter(|host| token.end <= host.end) {
        let host = &record.value[start..end];
        return match token.start.checked_sub(start) {
            None => is_number || is_among(word, ROLES) && !hosts::is_public(host),
            Some(at) => is_number || stays_in_host(host, at, word),
        };
    }
    match record.kind {
        PrivateKind::Link => word.len() < 3 && !is_number || is_among(word, IN_ANY_LINK),
        PrivateKind::Notice => is_number || is_among(word, IN_ANY_NOTICE) || is_among(word, LEGAL_FORMS),
        PrivateKind::ThirdParty | PrivateKind::PrivateDependency | PrivateKind::NearMatch => true,
        PrivateKind::Person => is_number,
        // `corp.widgets` must agree with `from corp import widgets`.
        _ => token.start > 0 && (is_number || is_among(word, LEGAL_FORMS)) || holds_name && words::is_common(word),
    }
}

fn stays_in_host(host: &str, at: usize, word: &str) -> bool {
    let owner_start = host.len() - hosts::registered(host).len();
    match hosts::tenant(host) {
        Some(tenant) if at < tenant.len() => false,
        _ if hosts::is_pages(host) => at >= owner_start,
        _ if at >= owner_start => hosts::is_public(host) || at > owner_start + hosts::owner(host).len(),
        _ => word.len() < 4 || words::is_common(word) || hosts::is_public(host) && hosts::tenant(host).is_none(),
    }
}
