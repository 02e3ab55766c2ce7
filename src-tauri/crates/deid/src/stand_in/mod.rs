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
        let mut taken = HashSet::new();
        for index in order {
            let record = &records[index];
            let drawn = (0..ATTEMPTS).map(|attempt| self.stand_in(index, records, &mut pseudonyms, attempt));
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

    fn stand_in(&self, index: usize, records: &[Record], pseudonyms: &mut Pseudonyms, attempt: u32) -> String {
        let Record { kind, value, .. } = &records[index];
        let random = |purpose: &str| random(self.seed, purpose, attempt);
        match kind {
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
            _ => self.word_by_word(index, records, pseudonyms, attempt),
        }
    }

    fn word_by_word(&self, index: usize, records: &[Record], pseudonyms: &mut Pseudonyms, attempt: u32) -> String {
        let Record { kind, value, .. } = &records[index];
        let hits = self.matcher.find(value, Setting::FRAGMENT);
        // `artcorp` must agree with `Art Corp`.
        let is_compound = matches!(kind, PrivateKind::NearMatch | PrivateKind::Company);
        let mut inner: Vec<Hit> = [hits.open, hits.shielded, if is_compound { hits.near } else { Vec::new() }].concat();
        inner.retain(|hit| {
            hit.owner != index
                && self.is_replaced[hit.owner]
                && records[hit.owner].replacement.is_some()
                && attempt < ATTEMPTS / 2
        });
        inner.sort_by_key(|hit| (hit.range.start, usize::MAX - hit.range.end));
        let inner: Vec<_> = apart(inner).collect();

        let mut new = String::new();
        let mut done = 0;
        for hit in inner.iter().map(Some).chain([None]) {
            let end = hit.map_or(value.len(), |hit| hit.range.start);
            for token in spelling::token_ranges(&value[done..end])
                .into_iter()
                .map(|token| done + token.start..done + token.end)
                .collect::<Vec<_>>()
            {
                new += &value[done..token.start];
                done = token.end;
                let word = &value[token.clone()];
                new += &match word.starts_with(char::is_numeric) {
                    _ if attempt < 3 && stays(*kind, value, token, !inner.is_empty()) => word.to_owned(),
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

/// Whether a token of `value` says nothing of its owner.
fn stays(kind: PrivateKind, value: &str, token: Range<usize>, holds_name: bool) -> bool {
    let word = &value[token.clone()];
    let is_number = word.starts_with(char::is_numeric);
    let host = crate::detect::host_of(value);
    let host_start = value.rfind('@').map_or(0, |at| at + 1);
    let is_address = matches!(
        kind,
        PrivateKind::Email | PrivateKind::Domain | PrivateKind::Host | PrivateKind::Link | PrivateKind::Term
    ) && hosts::is_host(host)
        && value[host_start..].starts_with(host);
    match kind {
        _ if is_address && token.start < host_start => is_number || is_among(word, ROLES) && !hosts::is_public(host),
        _ if is_address && token.end <= host_start + host.len() => {
            is_number || stays_in_host(host, token.start - host_start, word)
        }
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
