//! The replacements that can be undone one by one, sorted by how safe that is.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use taskwright_model::{Result, Tree};
use taskwright_snapshot::is_test_path;

use super::Edit;
use crate::spelling::words;
use crate::words::is_among;

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*(import|use|package|require\w*)\b|\bfrom\s+(["']|\S+\s+import)|\brequire\("#)
        .expect("the pattern is fixed")
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    /// Anything but a name. It is undone everywhere at once.
    Value,
    /// The names on one line, in a string or in a test's data.
    Text,
    /// The same, in a string that may name a module or a file, which is no longer there under that name.
    ModulePath,
}

pub(super) struct Suspect<'a> {
    pub number: usize,
    pub sort: Sort,
    pub edits: Vec<&'a Edit>,
    /// Whether its line speaks of a secret or a salt, from which other values are worked out.
    pub is_key: bool,
    pub is_in_tests: bool,
}

pub(super) fn edits_of<'a>(suspects: &[&Suspect<'a>]) -> Vec<&'a Edit> {
    suspects.iter().flat_map(|suspect| suspect.edits.iter().copied()).collect()
}

/// `edits` are in order of file and line. A name in the code itself is no suspect, since undoing it breaks more.
pub(super) fn suspects<'a>(original: &Tree, edits: &'a [Edit]) -> Result<Vec<Suspect<'a>>> {
    let mut suspects = Vec::new();
    let mut add = |sort, edits: Vec<&'a Edit>, is_key| {
        let is_in_tests = edits.iter().any(|edit| is_test_path(&edit.file.to_text()));
        suspects.push(Suspect { number: suspects.len(), sort, edits, is_key, is_in_tests });
    };
    let (names, values): (Vec<_>, Vec<_>) = edits.iter().partition(|edit| edit.is_name);
    let mut by_finding = BTreeMap::<_, Vec<_>>::new();
    values.into_iter().for_each(|edit| by_finding.entry(&edit.finding).or_default().push(edit));
    by_finding.into_values().for_each(|edits| add(Sort::Value, edits, false));

    let parts = original.paths().flat_map(|path| path.as_bytes().split(|byte| b"/.".contains(byte)));
    let modules: HashSet<_> = parts.collect();
    for in_file in names.chunk_by(|one, next| one.file == next.file) {
        let text = original.get(&in_file[0].file).map(|entry| entry.blob.read_text()).transpose()?.unwrap_or_default();
        let lines: Vec<_> = text.lines().collect();
        for on_line in in_file.chunk_by(|one, next| one.line == next.line) {
            let line = lines.get((on_line[0].line as usize).wrapping_sub(1)).copied().unwrap_or_default();
            let quoted: Vec<_> = on_line.iter().copied().filter(|edit| is_data(line, edit)).collect();
            let names_module = |edit: &&Edit| {
                let is_module = |word: &str| word.contains(&edit.before) && modules.contains(word.as_bytes());
                let mut phrases = line.split(['"', '\'', '`']).filter(|phrase| !phrase.contains(' '));
                phrases.any(|phrase| phrase.split(['.', '/', ':']).any(is_module))
            };
            if !quoted.is_empty() {
                let sort = if quoted.iter().any(names_module) { Sort::ModulePath } else { Sort::Text };
                add(sort, quoted, words(line).any(|word| is_among(word, "salt secret seed")));
            }
        }
    }
    Ok(suspects)
}

fn is_data(line: &str, edit: &Edit) -> bool {
    let is_quoted = |at: usize| ['"', '\'', '`'].iter().any(|quote| line[..at].matches(*quote).count() % 2 == 1);
    let extension = edit.file.extension();
    let is_fixture = is_among(&extension, "txt csv json html snap") && is_test_path(&edit.file.to_text());
    let is_manifest = is_among(&extension, "toml lock cfg mod md rst") || edit.file.file_name().starts_with("package");
    is_fixture
        || !is_manifest && !IMPORT.is_match(line) && line.match_indices(&edit.before).any(|(at, _)| is_quoted(at))
}
