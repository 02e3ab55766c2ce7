//! Terms from a pasted list, or from a CSV as spreadsheets save it.

use std::path::Path;

use taskwright_model::{At, Error, Result};

use crate::spelling::letters;
use crate::words::is_among;

const TERM_HEADINGS: &str = "term terms name names value text word words original keyword alias aliases 名称 术语";
const OTHER_HEADINGS: &str =
    "kind type category note notes comment comments reason description replacement pseudonym id owner source 类型 备注";

/// How far down a heading is looked for.
const HEADING_ROWS: usize = 5;

pub fn read_terms(path: &Path) -> Result<Vec<String>> {
    let bytes = std::fs::read(path).at(path)?;
    let refuse =
        |why: &str| Error::invalid(why).in_file(path).hint("Save it as text with one term on each line, or as CSV.");
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(refuse("is a workbook, not a list of terms"));
    }
    let encoding = match str::from_utf8(&bytes) {
        _ if bytes.get(1) == Some(&0) => encoding_rs::UTF_16LE,
        Ok(_) => encoding_rs::UTF_8,
        Err(_) => legacy_encoding(&bytes),
    };
    // A byte-order mark overrules the guess.
    let (text, ..) = encoding.decode(&bytes);
    let terms = parse_terms(&text);
    match terms.is_empty() {
        _ if text.contains('\0') => Err(refuse("is not text")),
        true => Err(refuse("holds no terms")),
        false => Ok(terms),
    }
}

/// A spreadsheet saves plain CSV in the system's own code page. Chinese comes in runs, and accents one at a time.
fn legacy_encoding(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    let runs = bytes.split(u8::is_ascii).filter(|run| !run.is_empty());
    let is_chinese = runs.clone().all(|run| run.len() % 2 == 0) && runs.clone().any(|run| run.len() >= 4);
    if is_chinese { encoding_rs::GBK } else { encoding_rs::WINDOWS_1252 }
}

/// With a heading, the columns that it calls terms; with none, every cell but those that say what kind a term is.
pub fn parse_terms(text: &str) -> Vec<String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (declared, text) = match text.split_once('\n') {
        Some((first, rest)) if first.len() == 5 && first.to_ascii_lowercase().starts_with("sep=") => {
            (first.bytes().last(), rest)
        }
        _ => (None, text.as_str()),
    };
    let opening = || text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')).take(HEADING_ROWS);
    let first = opening().find(|line| line.trim_end().contains(['\t', ';', ','])).unwrap_or_default();
    let delimiter = declared
        .or([b'\t', b';'].into_iter().find(|mark| first.trim_end().contains(char::from(*mark))))
        .unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .comment(Some(b'#'))
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let tidy = |cell: &str| {
        cell.split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .trim_start_matches("- ")
            .trim_matches(['"', '“', '”', '\'', '\u{200b}'])
            .to_owned()
    };
    let mut rows: Vec<Vec<String>> = reader.records().flatten().map(|row| row.iter().map(tidy).collect()).collect();
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()) && !row[0].starts_with("```"));

    let is_heading = |cell: &String| is_among(cell, TERM_HEADINGS) || is_among(cell, OTHER_HEADINGS);
    // A title may stand above the heading, which is then known by two of its cells.
    let headings = |row: &Vec<String>| row.iter().filter(|cell| is_heading(cell)).count();
    let above = rows.iter().take(HEADING_ROWS).position(|row| headings(row) >= 2).unwrap_or(0);
    rows.drain(..above);
    let heading = if rows.first().is_some_and(|row| headings(row) > 0) { rows.remove(0) } else { Vec::new() };
    let names_terms = heading.iter().any(|title| is_among(title, TERM_HEADINGS));
    let is_term = |(column, cell): &(usize, &String)| match heading.get(*column) {
        Some(title) if names_terms => is_among(title, TERM_HEADINGS),
        Some(title) => !is_among(title, OTHER_HEADINGS),
        None if heading.len() > 1 => false,
        None => {
            *column == 0
                || !is_among(
                    cell.trim_end_matches('.'),
                    "company product person customer project codename team inc ltd llc",
                )
        }
    };
    let mut terms = Vec::new();
    for (_, cell) in rows.iter().flat_map(|row| row.iter().enumerate().filter(is_term)) {
        if letters(cell).next().is_some() && !terms.contains(cell) {
            terms.push(cell.clone());
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        let lists = [
            "Fenmarsh\nBlue Harbor\n",
            "\u{feff}# ours\r\n\r\nFenmarsh  \r\n Blue\u{a0}Harbor\r\n",
            "Fenmarsh, Blue Harbor",
            "```csv\nNames to remove\n\nterm;kind\nFenmarsh;ours\nBlue Harbor;ours\n```\n",
            "Fenmarsh,company\rBlue Harbor,product\r,\r",
            "Kind;Term;Note\r\ncompany;Fenmarsh;\"us, really\"\r\nproduct;\"Blue Harbor\";\r\n;;\r\n",
            "sep=|\nterm|note\nFenmarsh|x\nBlue Harbor|y\n",
            "TERM\tTYPE\nFenmarsh\tours\nBlue Harbor\tours\n",
        ];
        for list in lists {
            assert_eq!(parse_terms(list), ["Fenmarsh", "Blue Harbor"], "{list:?}");
        }
    }

    #[test]
    fn a_file_may_be_in_the_code_page_of_its_spreadsheet() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let utf16: Vec<u8> = "\u{feff}Müller\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (bytes, term) in [
            (&b"M\xfcller\r\n"[..], "Müller"),
            (&utf16, "Müller"),
            (&encoding_rs::GBK.encode("星辰科技\r\n").0, "星辰科技"),
        ] {
            std::fs::write(file.path(), bytes).unwrap();
            assert_eq!(read_terms(file.path()).unwrap(), [term]);
        }
    }
}
