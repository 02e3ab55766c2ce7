//! Finds where any of thousands of needles may start, in one pass and whatever their case and separators.
//!
//! The pass reads the text's letters and digits alone, and sieves them for the needles' first few. Its cost hardly
//! grows with the number of needles, and it takes next to nothing to build.

use foldhash::HashMap;
use taskwright_sieve::{Letters, Openings};

use super::{Needle, Rule};
use crate::spelling;

/// The lengths of key, in bytes. A needle takes the longest that it fills.
const WIDTHS: [usize; 3] = [6, 3, 2];
/// The most bytes after the key that a candidate is told by.
const NEXT: usize = 16;

pub struct Index {
    openings: Openings,
    by_key: HashMap<u64, Vec<Candidates>>,
}

/// The needles with one key that are sure of as many bytes after it.
struct Candidates {
    next_mask: u128,
    /// Each needle behind those bytes. They are sorted, so that thousands that start alike cost a bisection.
    needles: Vec<(u128, usize)>,
}

impl Index {
    pub fn new<'a>(needles: impl Iterator<Item = &'a Needle>) -> Self {
        let mut index = Self { openings: Openings::for_many(), by_key: HashMap::default() };
        for (number, needle) in needles.enumerate() {
            index.add(number, needle, &needle.text);
            if !needle.text.is_ascii() && matches!(needle.rule, Rule::Term | Rule::Name) {
                let lower = needle.text.to_lowercase();
                let title = spelling::respell(
                    &format!("A{}", "a".repeat(spelling::letters(&lower).count().max(1) - 1)),
                    &lower,
                );
                [needle.text.to_uppercase(), title, lower].iter().for_each(|text| index.add(number, needle, text));
            }
        }
        for Candidates { needles, .. } in index.by_key.values_mut().flatten() {
            needles.sort_unstable();
            needles.dedup();
        }
        index
    }

    fn add(&mut self, number: usize, needle: &Needle, text: &str) {
        let letters = Letters::of(text.as_bytes());
        let letters = letters.as_bytes();
        // A term's key ends with its first word, since punctuation beyond ASCII counts among the letters.
        let room = match needle.rule {
            Rule::Term => spelling::tokens(text).next().map_or(0, str::len).max(2).min(letters.len()),
            _ => letters.len(),
        };
        let Some(width) = WIDTHS.into_iter().find(|width| *width <= room) else { return };
        let is_sure = |byte: &&u8| byte.is_ascii() && needle.rule != Rule::Term;
        let sure = &letters[..width + letters[width..].iter().take(NEXT).take_while(is_sure).count()];
        self.openings.add(sure);
        let (lengths, next) = (self.by_key.entry(key(sure, width)).or_default(), &sure[width..]);
        let (next_mask, entry) = (mask(next.len()), (packed(next), number));
        match lengths.iter_mut().find(|alike| alike.next_mask == next_mask) {
            Some(alike) => alike.needles.push(entry),
            None => lengths.push(Candidates { next_mask, needles: vec![entry] }),
        }
    }

    /// Calls `visit` with the number of a needle, and where its first letter or digit may be.
    pub fn candidates(&self, text: &str, mut visit: impl FnMut(usize, usize)) {
        if self.by_key.is_empty() {
            return;
        }
        let letters = Letters::of(text.as_bytes());
        self.openings.for_each(letters.as_bytes(), &mut |opening| {
            let mut start = None;
            self.starting(&letters.as_bytes()[opening..], |needle| {
                let start = *start.get_or_insert_with(|| letters.position(opening));
                if text.is_char_boundary(start) {
                    visit(needle, start);
                }
            });
        });
    }

    /// Calls `visit` with each needle that `letters` may start with.
    fn starting(&self, letters: &[u8], mut visit: impl FnMut(usize)) {
        for width in WIDTHS.into_iter().filter(|width| *width <= letters.len()) {
            let Some(candidates) = self.by_key.get(&key(letters, width)) else { continue };
            let next = packed(&letters[width..]);
            for Candidates { next_mask, needles } in candidates {
                let found = next & next_mask;
                let from = needles.partition_point(|(wanted, _)| *wanted < found);
                needles[from..]
                    .iter()
                    .take_while(|(wanted, _)| *wanted == found)
                    .for_each(|(_, needle)| visit(*needle));
            }
        }
    }
}

/// The first `NEXT` bytes, the first lowest, with zeros for those that are missing.
fn packed(bytes: &[u8]) -> u128 {
    match bytes.first_chunk() {
        Some(first) => u128::from_le_bytes(*first),
        None => bytes.iter().rfold(0, |word, byte| word << 8 | u128::from(*byte)),
    }
}

fn mask(length: usize) -> u128 {
    !u128::MAX.unbounded_shl(8 * length as u32)
}

fn key(letters: &[u8], width: usize) -> u64 {
    (packed(letters) & mask(width)) as u64
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn needle() -> impl Strategy<Value = Needle> {
        let rules = select(&[Rule::Term, Rule::Name, Rule::Literal, Rule::Exact, Rule::Identifier][..]);
        (rules, "[abA1星]{2,12}([ ._-][abB星]{1,14})?").prop_map(|(rule, text)| Needle::new(rule, text))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_offers_every_place_where_a_needle_matches(
            needles in prop::collection::vec(needle(), 1..12),
            gaps in prop::collection::vec("[abAB1 _.\n-]{0,40}", 24),
        ) {
            let spellings = needles.iter().flat_map(|needle| [needle.text.clone(), needle.text.to_uppercase().replace(' ', "_")]);
            let text: String = spellings.zip(gaps).flat_map(<[_; 2]>::from).collect();
            let mut offered = HashSet::new();
            Index::new(needles.iter()).candidates(&text, |needle, at| _ = offered.insert((needle, at)));
            for (at, _) in text.char_indices().filter(|(_, letter)| letter.is_alphanumeric()) {
                for (number, needle) in needles.iter().enumerate().filter(|(_, needle)| needle.at(&text, at).is_some()) {
                    prop_assert!(offered.contains(&(number, at)), "{needle:?} at {at} of {text:?}");
                }
            }
        }
    }
}
