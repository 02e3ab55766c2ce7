//! A test that holds a hash or signature of a name: reads the value that it now gets from its failure.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

/// Anything shorter could be in a file by chance.
pub const SHORTEST_VALUE: usize = 8;

static RUN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[A-Za-z0-9+/_-]+=*").expect("the pattern is fixed"));

/// The value that `test_file` expects and the one that stands beside it in `message`, if there is just one such pair.
pub(super) fn expected_and_found(test_file: &str, message: &str) -> Option<(String, String)> {
    let values: BTreeSet<_> = RUN
        .find_iter(message)
        .filter(|run| is_digest(run.as_str()) && !is_cut(message, run))
        .map(|run| run.as_str())
        .collect();
    let (written, unwritten): (Vec<_>, Vec<_>) = values.into_iter().partition(|value| test_file.contains(value));
    let mut pairs =
        written.iter().flat_map(|old| unwritten.iter().filter(|new| new.len() == old.len()).map(move |new| (old, new)));
    let (old, new) = pairs.next().filter(|_| pairs.next().is_none())?;
    Some((old.to_string(), new.to_string()))
}

/// Runners shorten long values with dots, or with a count in brackets.
fn is_cut(message: &str, run: &regex::Match) -> bool {
    let (lead, trail) = (&message[..run.start()], &message[run.end()..]);
    lead.ends_with("...") || lead.ends_with(']') || trail.starts_with("...") || trail.starts_with('[')
}

/// Words and paths keep to one kind of character for long stretches. A digest does not.
fn is_digest(value: &str) -> bool {
    let kind = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let turns = value.as_bytes().windows(2).filter(|pair| kind(pair[0]) != kind(pair[1])).count();
    let is_hexadecimal = value.bytes().all(|byte| byte.is_ascii_hexdigit());
    value.len() >= SHORTEST_VALUE && !value.starts_with("0x") && (is_hexadecimal || turns * 3 >= value.len())
}
