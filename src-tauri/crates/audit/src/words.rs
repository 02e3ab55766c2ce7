//! Ways of comparing text that overlook what a copy or a paraphrase would change.

use std::ops::Range;

/// Layout, quoting and escaping differ between a file, its build and its copy in a notebook.
fn is_layout(character: char) -> bool {
    character.is_whitespace() || matches!(character, '"' | '\'' | '`' | ';' | '\\')
}

/// The characters of `text` that are not layout, with their offsets.
pub fn solid(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut previous = ' ';
    text.char_indices().filter(move |&(_, character)| {
        let escaped_space = previous == '\\' && matches!(character, 'n' | 'r' | 't');
        previous = character;
        !escaped_space && !is_layout(character)
    })
}

pub fn squashed(text: &str) -> String {
    solid(text).map(|(_, character)| character).collect()
}

/// The runs of letters, digits and underscores. Each Chinese or Japanese character counts as a word.
pub fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    regex!(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w--\p{Han}\p{Hiragana}\p{Katakana}]+")
        .find_iter(text)
        .map(|word| word.range())
}

/// In lower case.
pub fn words(text: &str) -> Vec<String> {
    spans(text).map(|span| text[span].to_lowercase()).collect()
}

/// The words that a name is made of, in lower case: `parseHTTPDate` gives `parse`, `http` and `date`.
pub fn parts(name: &str) -> Vec<String> {
    let spaced = regex!(r"([a-z0-9])([A-Z])").replace_all(name, "$1 $2");
    words(&regex!(r"([A-Z])([A-Z][a-z])").replace_all(&spaced, "$1 $2").replace('_', " "))
}

/// Where `run` starts in `all`.
pub fn find_run(all: &[String], run: &[String]) -> Option<usize> {
    if run.is_empty() { None } else { all.windows(run.len()).position(|window| window == run) }
}

/// A lower-case English word without its ending, so that `cancel` meets `cancelled`.
pub fn stem(word: &str) -> &str {
    let shorter = ["ations", "ation", "ing", "ies", "ied", "ed", "es", "s", "e", "y"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|rest| rest.len() >= 3))
        .unwrap_or(word);
    match shorter.as_bytes() {
        [.., a, b] if a == b && b.is_ascii_alphabetic() => &shorter[..shorter.len() - 1],
        _ => shorter,
    }
}

/// Whether `word` is in `list`, whose items are separated by white space.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|item| item == word)
}

/// `text` on one line, cut to a length that fits in a message.
pub fn excerpt(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(80) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line,
    }
}

/// "a, b, c and 4 more".
pub fn some_of(items: &[impl AsRef<str>]) -> String {
    let shown = items.iter().take(3).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if items.len() > 3 { format!("{shown} and {} more", items.len() - 3) } else { shown }
}
