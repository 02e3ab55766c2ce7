//! A search for the few words, in any case, around which a closer look is worth its time.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

/// The library's vector search looks at as many bytes as its shortest word has, up to this many. With fewer it stops
/// far more often, so short words are sought apart from the rest.
const LONG_WORD: usize = 4;

/// Each word is a sign of some `S`.
pub struct Anchors<S>(Vec<(AhoCorasick, Vec<S>)>);

impl<S: Copy> Anchors<S> {
    /// The words are in lower case.
    pub fn new(groups: &[(S, &[&str])]) -> Self {
        let all = groups.iter().flat_map(|(sign, words)| words.iter().map(|word| (*word, *sign)));
        let (long, short): (Vec<_>, Vec<_>) = all.partition(|(word, _)| word.len() >= LONG_WORD);
        let search = |words: Vec<(&str, S)>| {
            let (words, signs): (Vec<_>, _) = words.into_iter().unzip();
            let mut builder = AhoCorasick::builder();
            builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::DFA));
            (builder.build(words).expect("the anchors are fixed"), signs)
        };
        Self([long, short].into_iter().filter(|words| !words.is_empty()).map(search).collect())
    }

    /// In order, and not overlapping.
    pub fn find(&self, text: &str) -> Vec<(S, Range<usize>)> {
        // The library uses vector instructions only when it need not ignore case, and the copy costs far less.
        let lower = text.to_ascii_lowercase();
        let mut found = Vec::new();
        for (search, signs) in &self.0 {
            found.extend(search.find_iter(&lower).map(|word| (signs[word.pattern()], word.range())));
        }
        found.sort_by_key(|(_, range)| range.start);
        found.dedup_by(|(_, later), (_, earlier)| later.start < earlier.end);
        found
    }
}
