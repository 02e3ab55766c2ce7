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
    /// Each list is sorted, so that thousands of needles with one key cost a bisection.
    by_key: HashMap<u64, Vec<Candidate>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    next_mask: u128,
    /// The bytes that must follow the key, which tell apart the many needles that start alike.
    next: u128,
    needle: usize,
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
        index.by_key.values_mut().for_each(|candidates| candidates.sort_unstable());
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
        let candidates = self.by_key.entry(key(sure, width)).or_default();
        if candidates.last().is_none_or(|last| last.needle != number) {
            let next = &sure[width..];
            candidates.push(Candidate { needle: number, next: packed(next), next_mask: mask(next.len()) });
        }
    }

    /// Calls `visit` with the number of a needle, and where its first letter or digit may be.
    pub fn candidates(&self, text: &str, mut visit: impl FnMut(usize, usize)) {
        if self.by_key.is_empty() {
            return;
        }
        let letters = Letters::of(text.as_bytes());
        for opening in self.openings.find(letters.as_bytes()) {
            for needle in self.starting(&letters.as_bytes()[opening..]) {
                let start = letters.position(opening);
                if text.is_char_boundary(start) {
                    visit(needle, start);
                }
            }
        }
    }

    /// The needles that `letters` may start with.
    fn starting(&self, letters: &[u8]) -> impl Iterator<Item = usize> {
        WIDTHS.into_iter().filter(|width| *width <= letters.len()).flat_map(move |width| {
            let mut rest = self.by_key.get(&key(letters, width)).map_or(&[][..], Vec::as_slice);
            let groups = std::iter::from_fn(move || {
                let mask = rest.first()?.next_mask;
                let alike = rest.split_off(..rest.partition_point(|one| one.next_mask == mask))?;
                let next = packed(&letters[width..]) & mask;
                let from = alike.partition_point(|one| one.next < next);
                Some(alike[from..].iter().take_while(move |one| one.next == next))
            });
            groups.flatten().map(|one| one.needle)
        })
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
