//! The printable strings of binary data.

use std::ops::Range;

use crate::walk::Walk;
use crate::{Place, Role, apply};

/// A string between control bytes was put there on purpose. Among random bytes only a long one stands out.
const SHORTEST_DELIMITED: usize = 6;
const SHORTEST: usize = 12;

pub struct Run {
    pub range: Range<usize>,
    pub text: String,
    is_utf16: bool,
}

impl Walk<'_> {
    /// Shows what can be read in `bytes` and cannot be written back.
    pub fn show_strings(&mut self, place: &Place, bytes: &[u8]) {
        let runs = runs(bytes, SHORTEST_DELIMITED, SHORTEST);
        self.show(place, "strings", &runs.iter().map(|run| format!("{}\n", run.text)).collect::<String>());
    }

    pub fn show(&mut self, place: &Place, layer: &str, text: &str) {
        if !text.trim().is_empty() {
            self.reader.text(&place.layer(layer, Role::Strings), text);
        }
    }

    /// Rewrites the strings of a record in which nothing may move, such as EXIF. One that outgrows its room is wiped.
    pub fn in_place(&mut self, place: &Place, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut edited: Option<Vec<u8>> = None;
        for run in runs(bytes, 3, 5) {
            let edits = self.reader.text(place, &run.text);
            if edits.is_empty() {
                continue;
            }
            let encode = |text: &str| match run.is_utf16 {
                true => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                false => text.as_bytes().to_vec(),
            };
            let mut new = encode(&apply(&run.text, &edits));
            if new.len() > run.range.len() {
                new.clear();
            }
            new.extend(encode(" ").into_iter().cycle().take(run.range.len() - new.len()));
            edited.get_or_insert_with(|| bytes.to_vec())[run.range].copy_from_slice(&new);
        }
        edited
    }
}

/// The runs of UTF-8, then those of ASCII written as UTF-16.
pub fn runs(bytes: &[u8], shortest_delimited: usize, shortest: usize) -> Vec<Run> {
    let is_delimiter = |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_none_or(|byte| *byte < b' ');
    let mut runs = Vec::new();
    let mut start = 0;
    for chunk in bytes.utf8_chunks() {
        for text in chunk.valid().split(|letter: char| letter.is_ascii_control() && !matches!(letter, '\n' | '\t')) {
            let range = start..start + text.len();
            let is_delimited = is_delimiter(start.checked_sub(1)) && is_delimiter(Some(range.end));
            start = range.end + 1;
            if text.len() >= if is_delimited { shortest_delimited } else { shortest } {
                runs.push(Run { range, text: text.to_owned(), is_utf16: false });
            }
        }
        start = start - 1 + chunk.invalid().len();
    }

    let mut at = 0;
    while let Some(ahead) = bytes.get(at + 1..).and_then(|rest| memchr::memchr(0, rest)) {
        at += ahead;
        let letters = bytes[at..].chunks_exact(2).map_while(|pair| match pair {
            [letter @ b' '..=b'~', 0] => Some(char::from(*letter)),
            _ => None,
        });
        let text: String = letters.collect();
        let range = at..at + 2 * text.len();
        at = range.end.max(at + 1);
        if text.len() >= shortest_delimited.max(4) {
            runs.push(Run { range, text, is_utf16: true });
        }
    }
    runs
}
