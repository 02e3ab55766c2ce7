//! What is ordinary: words of English and of programming, common names, and the sites that everyone uses.
//!
//! The lists are sorted text that is searched in place, so nothing is built when the program starts.

pub mod hosts;

use std::cell::RefCell;
use std::cmp::Ordering;

use foldhash::HashMap;

/// One word a line, in lower case. A last character of `!`, `?` or `^` gives its [`Standing`].
const DICTIONARY: &str = include_str!("dictionary.txt");

/// The ordinary words of the MIT, ISC, BSD, Apache, GPL and Mozilla licences.
const LICENCE_WORDS: &str = include_str!("licence-words.txt");

const MOST_REMEMBERED: usize = 14_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// A keyword, built-in or standard module of a programming language.
    Language,
    Common,
    Rare,
    /// A well-known name of a person or a place.
    Name,
}

pub fn standing(word: &str) -> Option<Standing> {
    if word.len() > 24 || !word.is_ascii() {
        return None;
    }
    thread_local! {
        /// The same few words are asked about in file after file.
        static ASKED: RefCell<HashMap<String, Option<Standing>>> = RefCell::default();
    }
    ASKED.with_borrow_mut(|asked| {
        if asked.len() == MOST_REMEMBERED {
            asked.clear();
        }
        *asked.entry(word.to_ascii_lowercase()).or_insert_with_key(|word| listed_standing(word))
    })
}

fn listed_standing(word: &str) -> Option<Standing> {
    Some(match look_up(DICTIONARY, word)? {
        "!" => Standing::Language,
        "?" => Standing::Rare,
        "^" => Standing::Name,
        _ => Standing::Common,
    })
}

/// A word of English or of programming, however rare.
pub fn is_ordinary(word: &str) -> bool {
    standing(word).is_some_and(|standing| standing != Standing::Name)
}

pub fn is_in_licences(word: &str) -> bool {
    look_up(LICENCE_WORDS, &word.to_ascii_lowercase()).is_some()
}

/// A word that any code base may hold by chance.
pub fn is_common(word: &str) -> bool {
    matches!(standing(word), Some(Standing::Language | Standing::Common))
}

/// A common word, or two of them run together, as in `shopcart` and `mylib`.
pub fn is_plain(word: &str) -> bool {
    let splits = |at| word.split_at_checked(at).is_some_and(|(head, tail)| is_part(head) && is_part(tail));
    match standing(word) {
        Some(standing) => matches!(standing, Standing::Language | Standing::Common),
        None => (2..word.len().saturating_sub(1)).any(splits),
    }
}

fn is_part(part: &str) -> bool {
    (part.len() > 2 || is_among(part, "my py js go db io ui")) && is_common(part)
}

/// Whether `word`, in any letter case, is in a list of lower-case words with spaces between them.
pub fn is_among(word: &str, list: &str) -> bool {
    let (word, list) = (word.as_bytes(), list.as_bytes());
    let is_listed_at = |at: usize| {
        let is_whole = (at == 0 || list[at - 1] == b' ') && list.get(at + word.len()).is_none_or(|next| *next == b' ');
        is_whole && list.get(at..at + word.len()).is_some_and(|listed| listed.eq_ignore_ascii_case(word))
    };
    !word.contains(&b' ')
        && word.first().is_some_and(|first| memchr::memchr_iter(first.to_ascii_lowercase(), list).any(is_listed_at))
}

/// The mark that follows `key` on its line of `list`.
fn look_up(list: &'static str, key: &str) -> Option<&'static str> {
    let mut rest = list;
    while !rest.is_empty() {
        let start = memchr::memrchr(b'\n', &rest.as_bytes()[..rest.len() / 2]).map_or(0, |at| at + 1);
        let end = start + memchr::memchr(b'\n', &rest.as_bytes()[start..])?;
        let (listed, mark) =
            rest[start..end].split_at(end - start - usize::from(rest[..end].ends_with(['!', '?', '^'])));
        match key.cmp(listed) {
            Ordering::Equal => return Some(mark),
            Ordering::Less => rest = &rest[..start],
            Ordering::Greater => rest = &rest[end + 1..],
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_word_is_found() {
        for list in [DICTIONARY, LICENCE_WORDS, hosts::PUBLIC_SITES] {
            let lost =
                list.lines().step_by(7).find(|line| look_up(list, line.trim_end_matches(['!', '?', '^'])).is_none());
            assert_eq!(lost, None);
        }
        assert_eq!(
            ["encode", "Start", "Steven", "qzx"].map(standing),
            [Some(Standing::Language), Some(Standing::Common), Some(Standing::Name), None]
        );
    }
}
