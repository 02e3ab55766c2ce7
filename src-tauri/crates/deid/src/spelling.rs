//! How names are spelled: where tokens begin and end, and how to write one name in the style of another.

use std::collections::BTreeSet;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

/// Scripts that put no spaces between words, so that a name in them can start anywhere.
pub fn is_cjk(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{2ffff}')
}

/// A letter or digit that runs on into its neighbours.
pub fn joins(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || !letter.is_ascii() && letter.is_alphanumeric() && !is_cjk(letter)
}

pub fn lower(letter: char) -> char {
    if letter.is_ascii() { letter.to_ascii_lowercase() } else { letter.to_lowercase().next().unwrap_or(letter) }
}

pub fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|letter| letter.is_alphanumeric())
}

/// The letters and digits of `text` in lower case: what all spellings of a name share.
pub fn skeleton(text: &str) -> String {
    letters(text).map(lower).collect()
}

pub fn before(text: &str, at: usize) -> Option<char> {
    text[..at].chars().next_back()
}

pub fn after(text: &str, at: usize) -> Option<char> {
    text[at..].chars().next()
}

/// Whether `head` ends in an escape such as `\n` or `%2F`, whose last letter belongs to no word.
pub fn ends_in_escape(head: &str) -> bool {
    match head.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't' | b'b'] => true,
        [.., b'%', b'0'..=b'7', low] => low.is_ascii_hexdigit(),
        _ => false,
    }
}

/// Whether a run of letters and digits begins or ends at `at`.
pub fn is_word_edge(text: &str, at: usize) -> bool {
    !(before(text, at).is_some_and(joins) && after(text, at).is_some_and(joins)) || ends_in_escape(&text[..at])
}

/// Whether a token begins or ends at `at`: at punctuation, at a change of case, or between a letter and a digit.
pub fn is_token_edge(text: &str, at: usize) -> bool {
    let mut ahead = text[at..].chars();
    let (Some(last), Some(next)) = (before(text, at), ahead.next()) else { return true };
    is_word_edge(text, at)
        || last.is_numeric() != next.is_numeric()
        || next.is_uppercase() && (last.is_lowercase() || ahead.next().is_some_and(char::is_lowercase))
}

/// Where the tokens of `text` are. A run of CJK is one token.
pub fn token_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let start = done + text[done..].find(char::is_alphanumeric)?;
        let carries_on = |&(ahead, letter): &(usize, char)| {
            let at = start + ahead;
            // Most letters are small and follow another. Only a token's first letter can be the end of an escape.
            letter.is_ascii_lowercase() && ahead > 1 && text.as_bytes()[at - 1].is_ascii_alphabetic()
                || letter.is_alphanumeric()
                    && (!is_token_edge(text, at) || is_cjk(letter) && before(text, at).is_some_and(is_cjk))
        };
        done = text[start..]
            .char_indices()
            .skip(1)
            .find(|next| !carries_on(next))
            .map_or(text.len(), |(ahead, _)| start + ahead);
        Some(start..done)
    })
}

pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    token_ranges(text).map(|range| &text[range])
}

/// The tokens that are not numbers.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|token| token.starts_with(char::is_alphabetic))
}

/// `range`, grown to the edges of the tokens that it touches.
pub fn whole_tokens(text: &str, range: Range<usize>) -> Range<usize> {
    let is_edge = |at: &usize| text.is_char_boundary(*at) && is_token_edge(text, *at);
    let start = (0..=range.start).rev().take(REACH).find(is_edge).unwrap_or(range.start);
    start..(range.end..=text.len()).take(REACH).find(is_edge).unwrap_or(range.end)
}

/// How far anything here looks along a line, so that a file with no line breaks costs no more than another.
const REACH: usize = 400;

/// `range`, grown over the ASCII bytes that `belongs` accepts.
pub fn grown(text: &str, range: Range<usize>, belongs: impl Fn(u8) -> bool) -> Range<usize> {
    let (bytes, belongs) = (text.as_bytes(), |byte: &&u8| byte.is_ascii() && belongs(**byte));
    let back = bytes[..range.start].iter().rev().take(REACH).take_while(belongs).count();
    range.start - back..range.end + bytes[range.end..].iter().take(REACH).take_while(belongs).count()
}

pub fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The part of its line that comes before `at`.
pub fn line_before(text: &str, at: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at];
    memchr::memrchr(b'\n', near.as_bytes()).map_or(near, |newline| &near[newline + 1..])
}

/// The rest of the line from `at`.
pub fn line_after(text: &str, at: usize) -> &str {
    let near = &text[at..text.floor_char_boundary(at + REACH)];
    memchr::memchr2(b'\n', b'\r', near.as_bytes()).map_or(near, |newline| &near[..newline])
}

pub fn line_around(text: &str, at: usize) -> &str {
    &text[at - line_before(text, at).len()..at + line_after(text, at).len()]
}

/// Whether `text` changes between cases and digits as often as generated text does, and a name does not.
pub fn looks_random(text: &str) -> bool {
    let has = |class: fn(&u8) -> bool| text.as_bytes().iter().any(class);
    let (mut changes, mut last) = (0, b'-');
    for byte in text.bytes() {
        let turns =
            last.is_ascii_digit() != byte.is_ascii_digit() || last.is_ascii_lowercase() && byte.is_ascii_uppercase();
        changes += usize::from(turns && last.is_ascii_alphanumeric() && byte.is_ascii_alphanumeric());
        last = byte;
    }
    if changes < 3 {
        return false;
    }
    let count = text.bytes().filter(u8::is_ascii_alphanumeric).count();
    let in_words = || {
        let shortest = if has(u8::is_ascii_digit) { 4 } else { 3 };
        words(text)
            .filter(|word| word.len() >= shortest && crate::words::is_ordinary(word))
            .map(str::len)
            .sum::<usize>()
    };
    has(u8::is_ascii_alphabetic) && changes * 8 >= count && in_words() * 3 < count
}

/// Whether `range` is inside a hash, a key or some other run that is not made of words.
pub fn is_in_noise(text: &str, range: Range<usize>) -> bool {
    let word = &text[grown(text, range.clone(), |byte| byte.is_ascii_alphanumeric())];
    let is_hex = word.len() >= 6 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) && word.len() > range.len();
    let run = &text[grown(text, range.clone(), |byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))];
    let is_choppy = || token_ranges(run).count() * 3 > run.len();
    is_hex && word.contains(|digit: char| digit.is_ascii_digit()) || run.len() >= 24 && is_choppy() && looks_random(run)
}

/// `name`, written in the case and with the separators of `found`.
pub fn respell(found: &str, name: &str) -> String {
    if letters(found).count() != letters(name).count() {
        return restyle(found, name);
    }
    let mut new = letters(name);
    let swap = |old: char| match old.is_alphanumeric().then(|| new.next()).flatten() {
        Some(letter) if old.is_uppercase() => letter.to_uppercase().next().unwrap_or(letter),
        Some(letter) => lower(letter),
        None => old,
    };
    found.chars().map(swap).collect()
}

/// For a name of another length, which only an author can choose.
fn restyle(found: &str, name: &str) -> String {
    let old: Vec<_> = token_ranges(found).collect();
    let styled = |(index, token): (usize, &str)| {
        let model = old.get(index).or(old.last()).map_or(found, |range| &found[range.clone()]);
        let gap = old.get(index.max(1) - 1..=index.max(1)).or(old.get(..2)).filter(|_| index > 0);
        let gap = gap.map_or("", |pair| &found[pair[0].end..pair[1].start]);
        let capitals = match model.chars().filter(|letter| letter.is_uppercase()).count() {
            count @ (0 | 1) => count,
            _ => usize::MAX,
        };
        let cased =
            |(at, letter): (usize, char)| if at < capitals { letter.to_ascii_uppercase() } else { lower(letter) };
        gap.chars().chain(token.chars().enumerate().map(cased)).collect::<String>()
    };
    tokens(name).enumerate().map(styled).collect()
}

/// The other ways of writing a name with accents: without them, with them apart, and `Mueller` for `Müller`.
pub fn respellings(name: &str) -> impl Iterator<Item = String> {
    let composed: String = name.nfc().collect();
    let umlauts = [("ä", "ae"), ("ö", "oe"), ("ü", "ue"), ("Ä", "Ae"), ("Ö", "Oe"), ("Ü", "Ue"), ("ß", "ss")];
    let german = umlauts.iter().fold(composed.clone(), |name, (umlaut, letters)| name.replace(umlaut, letters));
    let all = BTreeSet::from([unaccented(&composed), unaccented(&german), name.nfd().collect(), composed]);
    all.into_iter().filter(move |spelling| spelling != name)
}

/// `text` with the accents taken off its Latin letters.
pub fn unaccented(text: &str) -> String {
    let base = |letter: char| {
        let mut first = None;
        unicode_normalization::char::decompose_canonical(letter, |part| _ = first.get_or_insert(part));
        first.filter(char::is_ascii).unwrap_or(letter)
    };
    text.chars().map(base).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_split_at_case_digits_and_punctuation() {
        assert_eq!(
            tokens("XMLArtClient_v2 星辰科技api").collect::<Vec<_>>(),
            ["XML", "Art", "Client", "v", "2", "星辰科技", "api"]
        );
    }

    #[test]
    fn a_name_takes_the_style_of_what_it_replaces() {
        assert_eq!(respell("BLUE_harbor", "Kemo Valdin"), "KEMO_valdin");
        assert_eq!(respell("blue-harbor", "Red Dock"), "red-dock");
        assert_eq!(respell("BlueHarbor", "red dock"), "RedDock");
        assert_eq!(respell("BLUE", "Red Dock"), "REDDOCK");
    }
}
