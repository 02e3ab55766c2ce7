//! Whether a value that stands where a password would is a real one.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use super::secrets::Strength;
use crate::setting::{Setting, Zone};
use crate::spelling::{looks_random, words};
use crate::words::{self as dictionary, is_among};

/// What the surroundings of a value say about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// Whatever stands here is a credential: `password`, `api_key`.
    Password,
    /// A credential, if it is generated: `access_token`, `Bearer`.
    Token,
    /// Often something else: a bare `key` or `token`.
    Vague,
}

const PLACEHOLDER_WORDS: &str = "test testing tests dummy example fake changeme change placeholder your sample foo bar \
    baz foobar todo redacted dev development insert replace here not mock stub wrong invalid bad incorrect xxx demo unsafe";
const STOCK_WORDS: &str = "password passwd pass pwd secret secrets key token admin root user my new old abc qwerty letmein \
    postgres guest super default api access some open sesame keyboard cat";
const STOCK_PARTS: [&str; 7] = ["testpass", "testsecret", "testkey", "mypass", "mysecret", "changeme", "changeit"];

/// Templates, paths, patterns and names of things, which stand for a secret and are none.
static NOT_A_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) \$\{ | \{\{ | \$\( | \#\{ | \{[A-Za-z0-9_.]*\} | %\([a-z_]+\) | ^%[sdvr]$ | ^%[A-Z_]+%$ | <%= | :// | \\[dswx]
        | ^<.*>$ | ^\[.*\]$ | ^\$[A-Za-z_][A-Za-z0-9_]*$ | ^[.~]{0,2}/[a-z0-9_./-]+$ | ^\^ | ^--?[a-z] | ^[.\#][a-z_-]+$
        | ^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$ | ^[A-Za-z_][A-Za-z_]*([.:/]+[A-Za-z_][A-Za-z_]*[0-9]?)+$ | ^[A-Za-z0-9_.]+[(\[] | ^v?[0-9.]+\.[0-9x*]+$
        | ^[~^<>=][0-9=] | ^(?i-u:sha|md|hs|rs|es|aes|utf|base|argon|pbkdf|oauth)-?[0-9]+[A-Za-z_-]*[0-9]*$ | @[a-z0-9-]+\.[a-z.]{2,}$",
    )
});

/// Runs and words that people type and generators do not.
pub fn is_made_up(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let signs = [
        "example",
        "xxxxxx",
        "abcdefg",
        "1234567",
        "abc123",
        "123abc",
        "placeholder",
        "redacted",
        "your_",
        "your-",
        "deadbeef",
    ];
    let mut seen = 0_u128;
    value.bytes().for_each(|byte| seen |= 1 << (byte & 127));
    signs.iter().any(|sign| lower.contains(sign)) || value.len() >= 12 && seen.count_ones() <= 4
}

/// `None` when it is no credential at all.
pub fn grade(value: &str, slot: Slot, setting: Setting) -> Option<Strength> {
    let is_text = value.matches(' ').count() > 3 || value.chars().filter(|letter| !letter.is_ascii()).count() > 1;
    if value.len() < 3
        || is_text
        || !value.contains(char::is_alphanumeric)
        || NOT_A_VALUE.is_match(value) && !is_mixed_noise(value)
    {
        return None;
    }
    let is_generated = !value.contains(' ') && (value.len() >= 12 && looks_random(value) || is_letter_soup(value));
    let is_placeholder =
        || words(value).any(|word| is_among(word, PLACEHOLDER_WORDS) && (word.len() > 3 || !is_generated));
    let is_hash = value.matches(['$', ':']).count() >= 2 && value.len() > 30 && value.contains('$');
    match slot {
        _ if is_generated && (is_made_up(value) || setting.is_test && (is_hash || is_placeholder())) => {
            (slot != Slot::Vague).then_some(Strength::Placeholder)
        }
        Slot::Vague => (is_generated && value.len() >= 20 && !setting.is_test).then_some(Strength::Likely),
        Slot::Token if is_generated && value.len() >= 16 => Some(Strength::Certain),
        Slot::Token if classes(value) < 3 || setting.is_test || is_placeholder() => None,
        _ if is_generated => Some(Strength::Certain),
        _ if setting.is_translation() => None,
        _ if is_placeholder()
            || is_made_up(value)
            || STOCK_PARTS.iter().any(|part| value.to_ascii_lowercase().contains(part)) =>
        {
            Some(Strength::Placeholder)
        }
        _ => typed_by_hand(value, setting),
    }
}

fn typed_by_hand(value: &str, setting: Setting) -> Option<Strength> {
    let is_stock = words(value).all(|word| is_among(word, STOCK_WORDS));
    let has_stock = words(value).any(|word| is_among(word, STOCK_WORDS));
    let is_mixed = value.contains(char::is_alphabetic)
        && value.contains(|letter: char| letter.is_ascii_digit() || "!@#$%&*+?~^".contains(letter));
    let count = words(value).count();
    let is_real = match (is_mixed && !value.contains(' '), setting.is_test) {
        (true, true) => value.len() >= 10 && classes(value) >= 3 && !has_stock,
        (true, false) => value.len() >= 6 && (!is_stock || classes(value) >= 3),
        (false, true) => false,
        (false, false) if has_stock || setting.base == Zone::Prose || value.contains(['_', ':', ',']) => false,
        (false, false) if count == 1 => value.len() >= 8 && !dictionary::is_plain(value),
        (false, false) => count >= 3 && value.len() >= 16 && !value.starts_with(char::is_uppercase),
    };
    let is_label = !is_mixed && (count > 2 || value.contains(['_', ':']) || value.starts_with(char::is_uppercase));
    if is_real { Some(Strength::Likely) } else { (!is_label).then_some(Strength::Placeholder) }
}

/// How many of lower case, upper case, digits and symbols it has.
pub fn classes(value: &str) -> usize {
    let is_symbol: fn(&u8) -> bool = |byte| byte.is_ascii_punctuation() && !b"_-.".contains(byte);
    let all = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit, is_symbol];
    all.into_iter().filter(|class| value.as_bytes().iter().any(class)).count()
}

/// Generated from every printable character, and so bound to hold what looks like syntax.
fn is_mixed_noise(value: &str) -> bool {
    value.len() >= 16
        && classes(value) == 4
        && !value.contains(['/', ' ', '\\'])
        && !value.ends_with([')', '}', ']'])
        && looks_random(value)
}

/// Letters of one case, with too few vowels for any language.
fn is_letter_soup(value: &str) -> bool {
    let vowels = value.bytes().filter(|byte| b"aeiouy".contains(&byte.to_ascii_lowercase())).count();
    value.len() >= 20
        && classes(value) == 1
        && value.bytes().all(|byte| byte.is_ascii_alphabetic())
        && vowels * 10 < value.len() * 3
}
