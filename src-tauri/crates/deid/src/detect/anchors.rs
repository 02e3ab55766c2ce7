//! A search for the few words, in any case, around which a closer look is worth its time.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

/// Each word is a sign of some `S`.
pub struct Anchors<S> {
    search: AhoCorasick,
    signs: Vec<S>,
}

impl<S: Copy> Anchors<S> {
    /// The words are in lower case.
    pub fn new(groups: &[(S, &[&str])]) -> Self {
        let words = groups.iter().flat_map(|(_, words)| *words);
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::DFA));
        Self {
            search: builder.build(words).expect("the anchors are fixed"),
            signs: groups.iter().flat_map(|(sign, words)| words.iter().map(|_| *sign)).collect(),
        }
    }

    /// In order, and not overlapping.
    pub fn find(&self, text: &str) -> Vec<(S, Range<usize>)> {
        // The library uses vector instructions only when it need not ignore case, and the copy costs far less.
        let lower = text.to_ascii_lowercase();
        self.search.find_iter(&lower).map(|found| (self.signs[found.pattern()], found.range())).collect()
    }
}
