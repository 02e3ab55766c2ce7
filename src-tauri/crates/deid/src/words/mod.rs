//! What is ordinary: words of English and of programming, common names, and the sites that everyone uses.

pub mod hosts;
mod list;

use self::list::List;

/// One word a line, in lower case. A last character of `!`, `?` or `^` gives its [`Standing`].
static DICTIONARY: List = List::new(include_str!("dictionary.txt"));

/// The ordinary words of the MIT, ISC, BSD, Apache, GPL and Mozilla licences.
static LICENCE_WORDS: List = List::new(include_str!("licence-words.txt"));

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
    Some(match DICTIONARY.look_up(word)? {
        b'!' => Standing::Language,
        b'?' => Standing::Rare,
        b'^' => Standing::Name,
        _ => Standing::Common,
    })
}

/// A word of English or of programming, however rare.
pub fn is_ordinary(word: &str) -> bool {
    standing(word).is_some_and(|standing| standing != Standing::Name)
}

pub fn is_in_licences(word: &str) -> bool {
    LICENCE_WORDS.holds(word)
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
    let (Some(first), Some(last)) = (word.first(), word.last()) else { return false };
    let (first, last) = (first.to_ascii_lowercase(), last.to_ascii_lowercase());
    // With no branch in it, this takes a few vector instructions, and it turns down most words.
    let (lasts, nexts) = (list.get(word.len() - 1..).unwrap_or_default(), list.get(word.len()..).unwrap_or_default());
    let is_like = |((one, other), next): ((&u8, &u8), &u8)| (*one == first) & (*other == last) & (*next == b' ');
    let may_be_last =
        list.last() == Some(&last) && list.len().checked_sub(word.len()).is_some_and(|at| list[at] == first);
    let may_be_listed = list.iter().zip(lasts).zip(nexts).fold(may_be_last, |any, at| any | is_like(at));
    may_be_listed && list.split(|byte| *byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_has_its_standing_in_any_case() {
        assert_eq!(
            ["encode", "Start", "Steven", "qzx"].map(standing),
            [Some(Standing::Language), Some(Standing::Common), Some(Standing::Name), None]
        );
    }
}
