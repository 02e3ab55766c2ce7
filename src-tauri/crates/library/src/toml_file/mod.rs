//! TOML that people edit: errors that point at the line, and saves that keep comments and layout.

mod edit;

use std::path::Path;

pub use edit::edited;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use taskwright_model::{Error, Result, text};

use crate::files;

/// `None` when there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    files::read_text(path)?.map(|source| parse(&source, path)).transpose()
}

/// Changes the file at `path` as little as it takes to hold `value`.
pub fn save<T: Serialize + DeserializeOwned>(path: &Path, value: &T) -> Result<()> {
    files::write_atomic(path, edited(&files::read_text(path)?.unwrap_or_default(), value, path)?)
}

/// `path` is for errors only.
pub fn parse<T: DeserializeOwned>(source: &str, path: &Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let mut source = text::normalised(source);
    if let Ok(header) = toml::from_str::<Header>(&source) {
        files::check_format(header.format, path)?;
    }
    loop {
        match toml::from_str(&source) {
            Ok(value) => return Ok(value),
            Err(error) if respell(&mut source, &error) => {}
            Err(error) => return Err(explain(&source, &error).in_file(path)),
        }
    }
}

/// The unknown word and the known ones, from serde's "unknown field `a`, expected one of `b`, `c`".
fn unknown<'a>(error: &'a toml::de::Error, kind: &str) -> Option<(&'a str, Vec<&'a str>)> {
    let mut quoted = error.message().strip_prefix("unknown ")?.strip_prefix(kind)?.split('`').skip(1).step_by(2);
    Some((quoted.next()?, quoted.collect()))
}

/// Mends a choice that is wrong only in its letter case or the spaces around it.
fn respell(source: &mut String, error: &toml::de::Error) -> bool {
    let Some(((written, known), span)) = unknown(error, "variant").zip(error.span()) else { return false };
    let Some(meant) = known.iter().find(|choice| choice.eq_ignore_ascii_case(written.trim())) else { return false };
    let Some(offset) = source.get(span.clone()).and_then(|value| value.find(written)) else { return false };
    source.replace_range(span.start + offset..span.start + offset + written.len(), meant);
    true
}

fn explain(source: &str, error: &toml::de::Error) -> Error {
    let guess = |kind: &str, word: &str, known: Vec<&str>| {
        let nearest = text::nearest(word, known.iter().copied()).unwrap_or_default();
        Error::invalid(format!("unknown {kind} `{word}`; the nearest known {kind} is `{nearest}`"))
            .hint(format!("Use one of: {}.", known.join(", ")))
    };
    let explained = if let Some((word, known)) = unknown(error, "field") {
        guess("key", word, known)
    } else if let Some((word, known)) = unknown(error, "variant") {
        guess("value", word, known)
    } else {
        Error::invalid(error.message().replace("missing field", "missing key"))
            .hint("Mend that line and save the file.")
    };
    explained.at_line(text::line_at(source, error.span().map_or(0, |span| span.start)))
}

#[cfg(test)]
mod tests {
    use taskwright_model::{CriterionKind, ErrorCode, Rubric, TaskFile};

    use super::*;

    #[test]
    fn an_unknown_key_names_its_line_and_the_nearest_key() {
        let source = "format = 1\ntitle = 'x'\n[tests]\ncomand = 'y'\n";
        let error = parse::<TaskFile>(source, Path::new("task.toml")).unwrap_err();
        assert_eq!(error.to_string(), "task.toml:4: unknown key `comand`; the nearest known key is `command`");
    }

    #[test]
    fn a_newer_format_is_refused_before_its_keys_are_judged() {
        let error = parse::<TaskFile>("format = 2\nnovelty = 1", Path::new("task.toml")).unwrap_err();
        assert_eq!(error.code, ErrorCode::NewerFormat);
    }

    #[test]
    fn a_choice_may_be_in_any_letter_case() {
        let source = "\u{feff}[[criterion]]\r\nid = 'a'\r\nkind = 'Danger '\r\ntext = 'b'\r\nevidence = ['REPLY']\r\n";
        assert_eq!(parse::<Rubric>(source, Path::new("r")).unwrap().criteria[0].kind, CriterionKind::Danger);
    }
}
