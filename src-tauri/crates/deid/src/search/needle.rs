//! One spelling of a value to look for, and the rule by which it matches.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::spelling::{self, after, before, is_cjk, is_token_edge, is_word_edge, lower};
use crate::words;

/// A term of at most this many letters matches only whole tokens.
const SHORT_TERM: usize = 5;
/// Text of at least this many bytes is no accident, whatever stands next to it.
const UNMISTAKABLE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// Any case and any separators. A long one also matches inside a word that is not ordinary language.
    Term,
    /// Any case and any separators, as whole tokens.
    Name,
    /// Any case, as whole words.
    Literal,
    /// As written, as whole words.
    Exact,
    /// As written, as a whole identifier.
    Identifier,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    #[default]
    Everywhere,
    /// Documents and comments.
    Prose,
    /// All but documents, comments and strings.
    Code,
    LockFile,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Needle {
    pub text: String,
    pub rule: Rule,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reach: Reach,
    /// How many bytes at the start of `text` only locate the value, as `/home/` does. A weak match is tied to its
    /// context in this way, and so is never spread across the tree.
    #[serde(default, skip_serializing_if = "is_default")]
    pub context: usize,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub enum Match {
    Whole(Range<usize>),
    /// The letters of a term, in a word where the rule does not take them.
    Near(Range<usize>),
}

impl Needle {
    pub fn new(rule: Rule, text: impl Into<String>) -> Self {
        Self { text: text.into(), rule, reach: Reach::Everywhere, context: 0 }
    }

    pub fn behind(rule: Rule, context: &str, value: &str) -> Self {
        Self { context: context.len(), ..Self::new(rule, format!("{context}{value}")) }
    }

    pub fn within(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    pub fn value(&self) -> &str {
        &self.text[self.context..]
    }

    /// Tries the needle with its first letter or digit at `at`.
    pub(super) fn at(&self, text: &str, at: usize) -> Option<Match> {
        match self.rule {
            Rule::Term | Rule::Name => self.name_at(text, at),
            Rule::Literal | Rule::Exact | Rule::Identifier => self.literal_at(text, at).map(Match::Whole),
        }
    }

    fn literal_at(&self, text: &str, at: usize) -> Option<Range<usize>> {
        let lead = self.text.bytes().take_while(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).count();
        let start = at.checked_sub(lead)?;
        let end = start + self.text.len();
        let found = text.get(start..end)?;
        if found != self.text && !(self.rule == Rule::Literal && found.eq_ignore_ascii_case(&self.text)) {
            return None;
        }
        let stands_alone = match self.rule {
            Rule::Identifier => spelling::grown(text, start..end, spelling::is_identifier_byte) == (start..end),
            Rule::Exact if self.value().len() >= UNMISTAKABLE && !self.text.contains(' ') => true,
            _ => is_word_edge(text, start) && is_word_edge(text, end) && !is_part_of_number(text, start..end),
        };
        stands_alone.then_some(start + self.context..end)
    }

    fn name_at(&self, text: &str, start: usize) -> Option<Match> {
        let Spelled { end, count, is_split } = self.spelled_at(text, start)?;
        let (starts, ends) = (is_token_edge(text, start), is_token_edge(text, end));
        let found = &text[start..end];
        if count <= SHORT_TERM && !found.contains(is_cjk) {
            let is_near = self.rule == Rule::Term && (starts || ends);
            return match starts && ends {
                _ if !(starts && ends || is_near) || spelling::is_in_noise(text, start..end) => None,
                true => Some(Match::Whole(start..end)),
                false => Some(Match::Near(start..end)),
            };
        }
        if starts && ends {
            return Some(Match::Whole(start..end));
        }
        if self.rule == Rule::Name || is_split {
            return None;
        }
        // Only the words at the two ends can run on: `acme corp` is not in `acme corporation`.
        let runs_into_language = |at: usize| {
            let word = spelling::whole_tokens(text, at..at);
            let stem =
                ["un", "re", "sub", "non", "pre"].iter().find_map(|prefix| text[word.clone()].strip_prefix(prefix));
            words::is_ordinary(&text[word.clone()])
                || stem.is_some_and(|stem| stem.len() > count && words::is_ordinary(stem))
        };
        let is_language = (starts || runs_into_language(start)) && (ends || runs_into_language(end));
        Some(if is_language { Match::Near(start..end) } else { Match::Whole(start..end) })
    }

    /// Reads the needle's letters from `start`, over whatever may stand between its words.
    fn spelled_at(&self, text: &str, start: usize) -> Option<Spelled> {
        // Nearly every occurrence is written as the needle is, but for its case.
        let (needle, rest) = (self.text.as_bytes(), &text.as_bytes()[start..]);
        let is_same =
            |(wanted, found): (&u8, &u8)| wanted.is_ascii_alphanumeric() && wanted.eq_ignore_ascii_case(found);
        if rest.get(needle.len()).is_some_and(u8::is_ascii) && needle.iter().zip(rest).all(is_same) {
            return Some(Spelled { end: start + needle.len(), count: needle.len(), is_split: false });
        }
        let (mut end, mut count, mut is_split) = (start, 0, false);
        for (index, letter) in self.text.char_indices().filter(|(_, letter)| letter.is_alphanumeric()) {
            let mut found = after(text, end)?;
            if count > 0 && !found.is_alphanumeric() {
                let gap = gap_at(text, end)?;
                if is_cjk(letter) && before(&self.text, index).is_some_and(is_cjk) {
                    // Only a wrapped line comes between the characters of a CJK name.
                    gap.contains('\n').then_some(())?;
                } else if !is_token_edge(&self.text, index) {
                    (self.rule == Rule::Term && !is_split && self.may_split(index, gap, &text[start..]))
                        .then_some(())?;
                    is_split = true;
                }
                end += gap.len();
                found = after(text, end)?;
            }
            (lower(found) == lower(letter)).then_some(())?;
            end += found.len_utf8();
            // An accent may be written as a character of its own, as macOS does in file names.
            end += after(text, end).filter(|mark| ('\u{300}'..='\u{36f}').contains(mark)).map_or(0, char::len_utf8);
            count += 1;
        }
        Some(Spelled { end, count, is_split })
    }

    /// Whether a term that was given as one word may be written as two, as `blueharbor` is in `blue_harbor`.
    fn may_split(&self, index: usize, gap: &str, found: &str) -> bool {
        let (head, tail) = self.text.split_at(index);
        let is_capitalised = |part: &str| part.starts_with(char::is_uppercase);
        let is_name = is_capitalised(found) && found.get(index + gap.len()..).is_some_and(is_capitalised);
        let is_phrase = words::is_common(head) && words::is_common(tail) && !is_name;
        let is_hyphenated = gap.starts_with(['-', '\u{ad}']) && gap.contains('\n');
        is_hyphenated
            || head.len() >= 3 && tail.len() >= 3 && (matches!(gap, "_" | "-") || gap.trim().is_empty() && !is_phrase)
    }
}

struct Spelled {
    end: usize,
    count: usize,
    /// Whether it is written with a break that the needle lacks.
    is_split: bool,
}

/// What stands between two words of one name: a little punctuation, or a line break with its indent and comment mark.
fn gap_at(text: &str, at: usize) -> Option<&str> {
    let rest = &text[at..];
    let gap = &rest[..rest.char_indices().take(100).find(|(_, letter)| letter.is_alphanumeric())?.0];
    let is_gap = match gap.split_once('\n') {
        Some((end, indent)) => {
            end.trim_matches([' ', '\t', '\r', '-', '\u{ad}', '\\', '"']).is_empty()
                && indent.trim_matches([' ', '\t', '#', '/', '*', '>', '!', ';', '%', '"']).is_empty()
        }
        None => {
            let marks = gap.trim();
            let is_joint = |mark: char| "_-./\\+&'’·–\u{ad}\u{200b}".contains(mark);
            marks.is_empty()
                || gap == "::"
                || gap == ". "
                || marks == "&"
                || gap.chars().count() <= 2 && gap.chars().all(is_joint)
        }
    };
    is_gap.then_some(gap)
}

/// Whether digits at either end run on over a point, as `10.1.2.3` does in `10.1.2.3.4`.
fn is_part_of_number(text: &str, range: Range<usize>) -> bool {
    let is_digit = u8::is_ascii_digit;
    let bytes = text.as_bytes();
    is_digit(&bytes[range.start]) && matches!(&bytes[..range.start], [.., digit, b'.'] if is_digit(digit))
        || is_digit(&bytes[range.end - 1]) && matches!(&bytes[range.end..], [b'.', digit, ..] if is_digit(digit))
}
