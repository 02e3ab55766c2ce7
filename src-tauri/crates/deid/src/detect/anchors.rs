//! A search for the few words, in any case, around which a closer look is worth its time.

use std::cmp::Reverse;
use std::ops::Range;

use taskwright_sieve::Openings;

use super::Sifted;

/// Each word is a sign of some `S`, and has at least two bytes. They are found only once [`Sifted`] lists them.
pub struct Anchors<S> {
    /// By their first two bytes, and the longest first.
    words: Vec<Vec<(Box<[u8]>, S)>>,
}

impl<S: Copy> Anchors<S> {
    pub fn new(groups: &[(S, &[&str])]) -> Self {
        Self::of(groups.iter().flat_map(|(sign, words)| words.iter().map(|word| (word.as_bytes(), *sign))))
    }

    pub fn of<'a>(all: impl IntoIterator<Item = (&'a [u8], S)>) -> Self {
        let mut words = vec![Vec::new(); 32 * 32];
        for (word, sign) in all {
            words[slot(word)].push((Box::<[u8]>::from(word), sign));
        }
        words.iter_mut().for_each(|words| words.sort_by_key(|(word, _)| Reverse(word.len())));
        Self { words }
    }

    pub fn add_to(&self, openings: &mut Openings) {
        self.words.iter().flatten().for_each(|(word, _)| openings.add(word));
    }

    /// In order, and not overlapping.
    pub fn find(&self, sifted: &Sifted) -> impl Iterator<Item = (S, Range<usize>)> {
        let mut done = 0;
        sifted.openings.iter().filter_map(move |&at| {
            let rest = &sifted.text.as_bytes()[at..];
            let is_here = |word: &[u8]| rest.get(..word.len()).is_some_and(|found| found.eq_ignore_ascii_case(word));
            let words = &self.words[slot(rest)];
            let (word, sign) = words.iter().find(|(word, _)| at >= done && is_here(word))?;
            done = at + word.len();
            Some((*sign, at..done))
        })
    }
}

/// The same for the first two bytes in any case.
fn slot(bytes: &[u8]) -> usize {
    bytes.iter().take(2).fold(0, |slot, byte| slot * 32 + usize::from(byte % 32))
}
