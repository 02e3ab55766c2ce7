//! Runs of base64 and of hexadecimal that hold text or a file.

use std::ops::Range;

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};
use taskwright_sieve::{AsciiSet, Bits};

use super::charset::Charset;
use crate::format::Format;
use crate::walk::Walk;
use crate::{Edit, Place, Rewritten, Role};

const ALPHABET: AsciiSet = AsciiSet::ALPHANUMERIC.and(AsciiSet::of(b"+/-_"));
const SHORTEST_BASE64: usize = 8;
const SHORTEST_HEX: usize = 12;
/// A line of wrapped base64 is at least this wide.
const NARROWEST_WRAP: usize = 48;
/// Enough base64 to tell a file's type.
const HEAD: usize = 24;

/// What each digit stands for, in either alphabet of base64.
const VALUES: [u8; 256] = {
    let (mut values, mut value) = ([0; 256], 0);
    while value < 64 {
        values[b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[value] as usize] = value as u8;
        value += 1;
    }
    (values[b'-' as usize], values[b'_' as usize]) = (62, 63);
    values
};

struct Run<'a> {
    range: Range<usize>,
    bytes: Vec<u8>,
    writing: Writing<'a>,
}

enum Writing<'a> {
    Hex { upper: bool },
    Base64 { engine: &'static GeneralPurpose, width: usize, line_break: &'a str },
}

impl Walk<'_> {
    pub(super) fn encoded_runs(&mut self, place: &Place, text: &str) -> Vec<Edit> {
        let (mut line, mut counted) = (1, 0);
        let mut edits = Vec::new();
        for run in runs(text) {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..run.range.start]).count() as u32;
            counted = run.range.start;
            let layer = if matches!(run.writing, Writing::Hex { .. }) { "hexadecimal" } else { "base64" };
            let place = Place { line: place.line.or(Some(line)), ..place.layer(layer, Role::Encoded) };
            let rewritten = match is_record(&run.bytes) {
                true => self.in_place(&place, &run.bytes).into(),
                false => self.file(&place, &run.bytes),
            };
            match rewritten {
                Rewritten::Unchanged => {}
                Rewritten::Changed(bytes) => {
                    edits.push(Edit { replacement: run.writing.write(&bytes), range: run.range })
                }
                Rewritten::Dropped => edits.push(Edit { range: run.range, replacement: String::new() }),
            }
        }
        edits
    }
}

/// An X.509 certificate or a Python pickle: binary, with names in it as plain strings.
fn is_record(bytes: &[u8]) -> bool {
    matches!(bytes, [0x30, 0x82, _, _, 0x30, 0x81 | 0x82, ..] | [0x80, 4 | 5, 0x95, ..])
}

fn is_text(bytes: &[u8]) -> bool {
    let is_plain = |text: &str| text.chars().all(|letter| !letter.is_control() || letter.is_ascii_whitespace());
    match Charset::detect(bytes) {
        Some(charset @ (Charset::Utf8 | Charset::Wide { .. })) => is_plain(&charset.decode(bytes)),
        _ => false,
    }
}

/// A quick look at a run's first bytes, which turns down nearly every identifier.
fn may_hold_something(digits: &[u8]) -> bool {
    // The library's decoder costs more to start than these few digits do to read. Both alphabets pass here.
    let (quads, mut head) = (digits[..HEAD.min(digits.len())].as_chunks::<4>().0, [[0; 3]; HEAD / 4]);
    for (quad, three) in quads.iter().zip(&mut head) {
        [_, three[0], three[1], three[2]] =
            quad.iter().fold(0, |bits, digit| bits << 6 | u32::from(VALUES[usize::from(*digit)])).to_be_bytes();
    }
    let head = head[..quads.len()].as_flattened();
    let is_odd = |byte: &u8| (*byte < b' ') & !byte.is_ascii_whitespace();
    let is_utf8 = || str::from_utf8(head).map_or_else(|error| error.error_len().is_none(), |_| true);
    let is_utf16 = matches!(head, [0xff, 0xfe, ..] | [b' '..=b'~', 0, b' '..=b'~', 0, ..]);
    !head.iter().any(is_odd) && is_utf8() || is_utf16 || is_record(head) || Format::of(head).is_some()
}

fn runs(text: &str) -> Vec<Run<'_>> {
    let bytes = text.as_bytes();
    let mut runs = Vec::new();
    let mut at = 0;
    // Encoded text is next to never in lower-case letters alone, and most long words are.
    let signs = Bits::of(bytes, AsciiSet::CAPITALS.and(AsciiSet::DIGITS));
    for Range { mut start, end } in Bits::of(bytes, ALPHABET).runs_holding::<SHORTEST_BASE64>(&signs) {
        if start < at {
            continue;
        }
        start += usize::from(bytes[..start].ends_with(b"\\"));
        at = end;
        if let Some(run) = decode(text, start..end) {
            at = run.range.end;
            runs.push(run);
        } else if end - start > SHORTEST_BASE64 {
            // The run may be the end of a path or a name, as in `/invite/…` or `token-…`.
            let whole = end - start;
            let parts = bytes[start..end].split(|byte| !byte.is_ascii_alphanumeric()).filter(|part| part.len() < whole);
            for part in parts {
                runs.extend(decode(text, start..start + part.len()));
                start += part.len() + 1;
            }
            at = at.max(runs.last().map_or(0, |run| run.range.end));
        }
    }
    runs
}

fn alphabet_end(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|byte| ALPHABET.contains(**byte)).count()
}

fn decode(text: &str, first: Range<usize>) -> Option<Run<'_>> {
    if first.len() < SHORTEST_BASE64 {
        return None;
    }
    let is_worth_reading = |run: &Run| is_record(&run.bytes) || Format::of(&run.bytes).is_some() || is_text(&run.bytes);
    let hex = hex(text, first.clone()).filter(|run| str::from_utf8(&run.bytes).is_ok() && is_text(&run.bytes));
    hex.or_else(|| {
        if !may_hold_something(&text.as_bytes()[first.clone()]) {
            return None;
        }
        // The word on the line after a full one may be no part of it.
        let lines = wrapped_lines(text, first);
        let mut choices = [lines.len(), lines.len() - 1, 1].into_iter().filter(|count| *count > 0);
        choices.find_map(|count| base64(text, &lines[..count]).filter(is_worth_reading))
    })
}

fn hex(text: &str, range: Range<usize>) -> Option<Run<'static>> {
    let digits = &text[range.clone()];
    if digits.len() < SHORTEST_HEX || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let upper = digits.bytes().any(|byte| byte.is_ascii_uppercase());
    Some(Run { range, bytes: hex::decode(digits).ok()?, writing: Writing::Hex { upper } })
}

/// `first` and the lines that carry it on, in a PEM file, a mail, or the string literals of a notebook or a program.
fn wrapped_lines(text: &str, first: Range<usize>) -> Vec<Range<usize>> {
    let (bytes, width) = (text.as_bytes(), first.len());
    let mut last = first.clone();
    let mut lines = vec![first];
    while width >= NARROWEST_WRAP && width.is_multiple_of(4) && last.len() == width {
        let mut rest = &text[last.end..];
        while let Some(shorter) =
            ["\\n", "\\r", "\n", "\r", " ", "\t", "\"", "'", ","].iter().find_map(|gap| rest.strip_prefix(gap))
        {
            rest = shorter;
        }
        let start = text.len() - rest.len();
        let gap = &text[last.end..start];
        let is_list = gap.contains(',') && !gap.contains("\\n");
        last = start..alphabet_end(bytes, start);
        if is_list || !gap.contains(['\n', 'n']) || last.is_empty() || last.len() > width || rest.starts_with("--") {
            break;
        }
        lines.push(last.clone());
    }
    lines
}

fn base64<'a>(text: &'a str, lines: &[Range<usize>]) -> Option<Run<'a>> {
    let (first, last) = (lines.first()?, lines.last()?);
    let digits: String = lines.iter().map(|line| &text[line.clone()]).collect();
    let missing = digits.len().next_multiple_of(4) - digits.len();
    let padding = text[last.end..].bytes().take(missing).take_while(|byte| *byte == b'=').count();
    let is_url_safe = digits.contains(['-', '_']) || text[..first.start].ends_with('.');
    let (bare, padded) = if is_url_safe { (&URL_SAFE_NO_PAD, &URL_SAFE) } else { (&STANDARD_NO_PAD, &STANDARD) };
    let bytes = bare.decode(&digits).ok()?;
    let engine = if padding > 0 || missing == 0 && !is_url_safe { padded } else { bare };
    let (width, line_break) = match lines.get(1) {
        Some(second) => (first.len(), &text[first.end..second.start]),
        None => (usize::MAX, ""),
    };
    Some(Run { range: first.start..last.end + padding, bytes, writing: Writing::Base64 { engine, width, line_break } })
}

impl Writing<'_> {
    fn write(&self, bytes: &[u8]) -> String {
        match self {
            Self::Hex { upper: true } => hex::encode_upper(bytes),
            Self::Hex { upper: false } => hex::encode(bytes),
            Self::Base64 { engine, width, line_break } => {
                let digits = engine.encode(bytes);
                digits.as_bytes().chunks(*width).map(String::from_utf8_lossy).collect::<Vec<_>>().join(line_break)
            }
        }
    }
}
