//! Made-up words that can be pronounced, of a given length and script.

use std::collections::BTreeMap;

use foldhash::HashSet;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::{Draw, random};
use crate::finding::{PrivateKind, Record};
use crate::spelling::{self, skeleton};
use crate::words;

/// After this many tries a word need not be pronounceable, and after twice as many it need not be new.
const PATIENCE: u32 = 100;

// None starts with `u` or `x`, which would make a broken escape of a backslash in front.
const OPENINGS: [&str; 24] = [
    "b", "c", "d", "f", "g", "h", "k", "l", "m", "n", "p", "r", "s", "t", "v", "z", "br", "cl", "dr", "gr", "pl", "st",
    "tr", "",
];
const CONSONANTS: [&str; 22] = [
    "b", "d", "f", "g", "k", "l", "m", "n", "p", "r", "s", "t", "v", "z", "ld", "lm", "nd", "nt", "rd", "rn", "rv",
    "st",
];
const VOWELS: [&str; 8] = ["a", "e", "i", "o", "a", "e", "o", "u"];

/// The first and last letter of a script, and the letters that its pseudonyms take turns to use.
const SCRIPTS: [(char, char, [&str; 2]); 6] = [
    ('\u{370}', '\u{3ff}', ["βγδκλμνπρτ", "αειου"]),
    ('\u{400}', '\u{52f}', ["бвгдзклмнпрст", "аеиоу"]),
    ('\u{3040}', '\u{309f}', ["かきくさしたてなにのまみらりる"; 2]),
    ('\u{30a0}', '\u{30ff}', ["カキクサシタテナニノマミラリル"; 2]),
    // These are in the legacy encodings of both Chinese scripts and of Japanese.
    (
        '\u{3400}',
        '\u{9fff}',
        ["安北昌辰川春大丹德方峰光海禾和恒弘嘉江金景康立林明南宁平青泉仁瑞森山松泰天文西祥新星雅永宇元岳正中竹"; 2],
    ),
    ('\u{ac00}', '\u{d7af}', ["가나다라마바사아자하도로모보소"; 2]),
];

/// A detector looks for these, or a reader would rather not meet them.
const UNWANTED: [&str; 18] = [
    "pas", "pwd", "key", "auth", "token", "secret", "salt", "test", "fake", "demo", "nazi", "nig", "fag", "fuk",
    "rape", "tit", "cum", "anal",
];

pub struct Pseudonyms<'a> {
    draw: &'a Draw<'a>,
    table: &'a mut BTreeMap<String, String>,
    taken: HashSet<String>,
    /// Every word of every private value.
    private: HashSet<String>,
    /// The names that match inside longer words.
    terms: Vec<String>,
}

impl<'a> Pseudonyms<'a> {
    pub fn new(draw: &'a Draw<'a>, records: &[Record], table: &'a mut BTreeMap<String, String>) -> Self {
        let named = records.iter().filter(|record| record.kind != PrivateKind::Secret && !record.kind.is_file());
        let is_term = |record: &&Record| matches!(record.kind, PrivateKind::Term | PrivateKind::Company);
        Self {
            draw,
            taken: table.values().cloned().collect(),
            table,
            private: named.clone().flat_map(|record| spelling::words(&record.value)).map(skeleton).collect(),
            terms: named.filter(is_term).map(|record| skeleton(&record.value)).collect(),
        }
    }

    /// The pseudonym of a word in lower case. Only the first attempt is shared with other values.
    pub fn word(&mut self, word: &str, attempt: u32) -> String {
        // A term that was added later may be in an earlier pseudonym.
        let is_sound = |known: &&String| attempt == 0 && (known.len() < 3 || !self.holds_term(known));
        if let Some(known) = self.table.get(word).filter(is_sound) {
            return known.clone();
        }
        let mut random = random(self.draw.seed, word, attempt);
        let mut tries = 0;
        let new = loop {
            let new = invent(word, tries < PATIENCE, &mut random);
            tries += 1;
            if new != word && (tries > 3 * PATIENCE || self.is_fit(&new, tries)) {
                break new;
            }
        };
        self.taken.insert(new.clone());
        if attempt == 0 {
            self.table.insert(word.to_owned(), new.clone());
        }
        new
    }

    fn is_fit(&self, new: &str, tries: u32) -> bool {
        let is_new = || !self.draw.vocabulary.holds(new) && words::standing(new).is_none();
        let shortest_overlap = if tries < PATIENCE / 2 { 1 } else { 3 };
        !self.taken.contains(new)
            && !self.private.contains(new)
            && (tries > 2 * PATIENCE || is_new())
            && !UNWANTED.iter().any(|word| new.contains(word))
            && !self.holds_term(new)
            && !self.terms.iter().any(|term| could_complete(new, term, shortest_overlap))
    }

    fn holds_term(&self, word: &str) -> bool {
        self.terms.iter().any(|term| word.contains(term.as_str()))
    }
}

/// Whether `word` and the letters next to it could spell `term` between them.
fn could_complete(word: &str, term: &str, shortest: usize) -> bool {
    let (word, term) = (word.as_bytes(), term.as_bytes());
    let overlaps = |length: usize| word.ends_with(&term[..length]) || word.starts_with(&term[term.len() - length..]);
    (shortest..term.len().min(word.len() + 1)).any(overlaps)
        || word.len() >= 3 && term.windows(word.len()).any(|part| part == word)
}

fn invent(word: &str, pronounceable: bool, random: &mut impl Rng) -> String {
    let length = word.chars().count();
    let in_script = |letter: char| SCRIPTS.iter().find(|(first, last, _)| (*first..=*last).contains(&letter));
    if word.chars().all(|letter| in_script(letter).is_some()) {
        let pick = |(at, letter): (usize, char)| {
            let letters: Vec<_> = in_script(letter)?.2[at % 2].chars().collect();
            letters.choose(random).copied()
        };
        return word.chars().enumerate().filter_map(pick).collect();
    }
    if !pronounceable {
        return (0..length).map(|at| random.random_range(if at == 0 { 'a'..='t' } else { 'a'..='z' })).collect();
    }
    let mut new = OPENINGS.choose(random).copied().unwrap_or_default().to_owned();
    while new.len() < length {
        let vowels = if new.is_empty() { &VOWELS[..4] } else { &VOWELS };
        new.extend([vowels.choose(random), CONSONANTS.choose(random)].into_iter().flatten().copied());
    }
    new.truncate(length);
    new
}
