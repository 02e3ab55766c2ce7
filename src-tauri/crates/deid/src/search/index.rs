//! Finds where any of thousands of needles may start, in one pass and whatever their case and separators.
//!
//! The pass slides a window over the text's letters and digits alone, and tests it against a filter of the needles'
//! first few. It costs the same for ten needles as for fifty thousand, and next to nothing to build.

use foldhash::HashMap;

use super::filter::{Filter, WIDTHS};
use super::{Needle, Rule};
use crate::spelling;

/// The most bytes after the key that a candidate is told by.
const NEXT: usize = 16;

/// A letter or digit in lower case, or 0 for a byte that the window passes over.
const FOLD: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        if byte >= 128 || (byte as u8).is_ascii_alphanumeric() {
            table[byte] = (byte as u8).to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

pub struct Index {
    filter: Filter,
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
        let mut index = Self { filter: Filter::default(), by_key: HashMap::default() };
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
        let bytes: Vec<u8> = folded(text.as_bytes()).take(WIDTHS[0] + NEXT).collect();
        // A term's key ends with its first word, since the window does not pass over punctuation beyond ASCII.
        let room = match needle.rule {
            Rule::Term => spelling::tokens(text).next().map_or(0, str::len).max(2).min(bytes.len()),
            _ => bytes.len(),
        };
        let Some(width) = WIDTHS.into_iter().find(|width| *width <= room) else { return };
        let key = bytes[..width].iter().fold(0, |key, byte| key << 8 | u64::from(*byte));
        let sure = bytes[width..].iter().take(NEXT).take_while(|byte| byte.is_ascii() && needle.rule != Rule::Term);
        let (next, next_mask) = (packed(sure.clone().copied()), packed(sure.map(|_| 0xff)));
        self.filter.add(key, width);
        let candidates = self.by_key.entry(key).or_default();
        if candidates.last().is_none_or(|last| last.needle != number) {
            candidates.push(Candidate { needle: number, next, next_mask });
        }
    }

    /// Calls `visit` with the number of a needle, and where its first letter or digit may be.
    pub fn candidates(&self, text: &str, mut visit: impl FnMut(usize, usize)) {
        if self.by_key.is_empty() {
            return;
        }
        let mut window = 0_u64;
        for (at, byte) in text.bytes().enumerate() {
            let letter = FOLD[byte as usize] as u64;
            window = std::hint::select_unpredictable(letter == 0, window, window << 8 | letter);
            if self.filter.may_end(window) && letter != 0 {
                self.look_closer(text, at, window, &mut visit);
            }
        }
    }

    #[cold]
    fn look_closer(&self, text: &str, last: usize, window: u64, visit: &mut dyn FnMut(usize, usize)) {
        let bytes = text.as_bytes();
        for width in WIDTHS.into_iter().filter(|width| self.filter.may_end_with(window, *width)) {
            let Some(candidates) = self.by_key.get(&key(window, width)) else { continue };
            let start = (0..=last).rev().filter(|at| FOLD[usize::from(bytes[*at])] != 0).nth(width - 1);
            let Some(start) = start.filter(|start| text.is_char_boundary(*start)) else { continue };
            let wanted = candidates.last().map_or(0, |longest| longest.next_mask.count_ones() as usize / 8);
            let next = packed(folded(&bytes[last + 1..]).take(wanted));
            let mut rest = &candidates[..];
            while let Some(mask) = rest.first().map(|first| first.next_mask) {
                let alike;
                (alike, rest) = rest.split_at(rest.partition_point(|one| one.next_mask == mask));
                let from = alike.partition_point(|one| one.next < next & mask);
                alike[from..].iter().take_while(|one| one.next == next & mask).for_each(|one| visit(one.needle, start));
            }
        }
    }
}

fn folded(bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes.iter().map(|byte| FOLD[usize::from(*byte)]).filter(|letter| *letter != 0)
}

fn packed(bytes: impl Iterator<Item = u8>) -> u128 {
    bytes.enumerate().fold(0, |word, (index, byte)| word | u128::from(byte) << (8 * index))
}

fn key(window: u64, width: usize) -> u64 {
    window & ((1 << (8 * width)) - 1)
}
