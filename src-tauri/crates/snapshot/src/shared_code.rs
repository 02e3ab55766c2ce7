//! Finds runs of code that two trees share, whatever their layout, comments, quotes and style of names.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use taskwright_model::{Entry, FileMode, Result, Tree, TreePath};

use crate::conventions::{is_binary, pattern};
use crate::survey::language_of;

/// The shortest run that counts: about five lines of code.
pub const SHARED_RUN_TOKENS: usize = 40;
/// A run with fewer different tokens is a table or boilerplate, which anyone would write the same way.
const MIN_DIFFERENT_TOKENS: usize = 14;
const MAX_FILE_BYTES: u64 = 4 << 20;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\w+|[^\s\w'"`;]"#));
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^\s*((import|use|using|require|package|#include)\b|from \S+ import |(const|var) .* = require\(|"[\w./-]+"$)"#,
    )
});

#[derive(Debug, PartialEq)]
pub struct SharedRun {
    pub file: TreePath,
    pub lines: RangeInclusive<u32>,
    pub tokens: usize,
}

struct Token {
    hash: u64,
    line: u32,
}

/// The runs in `work` that are also in `source`, longest first. With `spelling`, a word of the source also matches
/// as it was respelt, so that renaming hides nothing.
pub fn shared_runs(work: &Tree, source: &Tree, spelling: &(dyn Fn(&str) -> String + Sync)) -> Result<Vec<SharedRun>> {
    let mut files = Vec::new();
    for (path, entry) in work.iter() {
        files.push((path, tokens(path, &code(path, entry)?)));
    }
    let wanted: HashSet<_> = files.iter().flat_map(|(_, tokens)| fingerprints(tokens)).collect();
    let in_file = |(path, entry): (&TreePath, &Entry)| {
        let original = code(path, entry)?;
        let respelt = Some(spelling(&original)).filter(|respelt| *respelt != original);
        let versions = respelt.iter().chain([&original]).map(|text| tokens(path, text));
        Ok(versions.flat_map(|tokens| fingerprints(&tokens)).filter(|print| wanted.contains(print)).collect())
    };
    let found: Vec<Vec<u64>> = source.iter().collect::<Vec<_>>().into_par_iter().map(in_file).collect::<Result<_>>()?;
    let shared: HashSet<_> = found.into_iter().flatten().collect();

    let mut runs = Vec::new();
    for (path, tokens) in &files {
        let prints = fingerprints(tokens);
        let starts: Vec<_> = (0..prints.len()).filter(|start| shared.contains(&prints[*start])).collect();
        for starts in starts.chunk_by(|one, next| next - one <= SHARED_RUN_TOKENS) {
            let run = &tokens[starts[0]..starts[starts.len() - 1] + SHARED_RUN_TOKENS];
            if run.iter().map(|token| token.hash).collect::<HashSet<_>>().len() >= MIN_DIFFERENT_TOKENS {
                runs.push(SharedRun {
                    file: (*path).clone(),
                    lines: run[0].line..=run[run.len() - 1].line,
                    tokens: run.len(),
                });
            }
        }
    }
    runs.sort_by_key(|run| std::cmp::Reverse(run.tokens));
    Ok(runs)
}

/// Empty for what is not code.
fn code(path: &TreePath, entry: &Entry) -> Result<String> {
    if entry.mode == FileMode::Link || entry.blob.size() > MAX_FILE_BYTES {
        return Ok(String::new());
    }
    let bytes = entry.blob.read()?;
    let is_code = (language_of(path).is_some() || bytes.starts_with(b"#!")) && !is_binary(&bytes);
    Ok(if is_code { String::from_utf8_lossy(&bytes).into_owned() } else { String::new() })
}

fn tokens(path: &TreePath, text: &str) -> Vec<Token> {
    let marks = language_of(path).map_or(&["#"][..], |language| language.line_comments());
    let has_blocks = marks.contains(&"//");
    let (mut tokens, mut hashes) = (Vec::new(), HashMap::new());
    for (number, line) in (1..).zip(text.lines()) {
        let start = line.trim_start();
        if IMPORT.is_match(line) || has_blocks && ["/*", "* ", "*/"].iter().any(|mark| start.starts_with(mark)) {
            continue;
        }
        let begins_comment = |at: &usize| *at == 0 || line[..*at].ends_with([' ', '\t']);
        let comment =
            marks.iter().filter_map(|mark| line.match_indices(mark).map(|(at, _)| at).find(begins_comment)).min();
        for word in TOKEN.find_iter(&line[..comment.unwrap_or(line.len())]).map(|word| word.as_str()) {
            let hash = *hashes.entry(word).or_insert_with(|| hash_of(word.to_lowercase().replace('_', "")));
            tokens.push(Token { hash, line: number });
        }
    }
    tokens
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A rolling hash of each run of `SHARED_RUN_TOKENS`, by where it starts.
fn fingerprints(tokens: &[Token]) -> Vec<u64> {
    const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
    let leaving = BASE.wrapping_pow(SHARED_RUN_TOKENS as u32);
    let roll = |print: &mut u64, (at, token): (usize, &Token)| {
        let gone = at.checked_sub(SHARED_RUN_TOKENS).map_or(0, |gone| tokens[gone].hash.wrapping_mul(leaving));
        *print = print.wrapping_mul(BASE).wrapping_add(token.hash).wrapping_sub(gone);
        Some(*print)
    };
    tokens.iter().enumerate().scan(0, roll).skip(SHARED_RUN_TOKENS - 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORIGINAL: &str = "import os\n\ndef settle_batch(ledger, rows):\n    total = 0\n    for row in rows:\n        \
        if row.kind == 'brand' and row.amount > ledger.limit:\n            total += ledger.post(row.id, row.amount * 2)\n    \
        return round(total / len(rows), 2)\n";

    fn runs(work: &str) -> Vec<SharedRun> {
        let (work, source) = (Tree::of([("new.py", work)]).unwrap(), Tree::of([("old.py", ORIGINAL)]).unwrap());
        shared_runs(&work, &source, &|text| text.replace("brand", "torva")).unwrap()
    }

    #[test]
    fn a_copy_is_found_through_layout_comments_quotes_and_pseudonyms() {
        let disguised = ORIGINAL.replace("settle_batch", "settleBatch").replace("'brand'", "\"torva\"");
        let found = runs(&format!("x = 1\n{}", disguised.replace("= 0", "=0  # start\n")));
        assert_eq!(found.iter().map(|run| run.lines.clone()).collect::<Vec<_>>(), [4..=10]);
    }

    #[test]
    fn the_same_idea_in_other_code_is_no_copy() {
        let rewritten = "import os\n\ndef settle_batch(ledger, rows):\n    due = [r for r in rows if r.kind == 'brand']\n    \
            posted = sum(ledger.post(r.id, 2 * r.amount) for r in due if r.amount > ledger.limit)\n    return posted / len(rows)\n";
        assert_eq!(runs(rewritten), []);
    }
}
