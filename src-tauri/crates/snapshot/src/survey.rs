//! How large a tree is, and what it is written in.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use taskwright_model::{Entry, FileMode, Result, Tree, TreePath, tags};
use tokei::LanguageType;
use ts_rs::TS;

use crate::conventions::{is_binary, is_litter};

/// Larger files are generated, whatever their extension says.
const MAX_COUNTED_BYTES: u64 = 1 << 20;
const NOT_CODE: [&str; 12] = ["json", "yaml", "yml", "toml", "xml", "svg", "ini", "po", "pot", "rst", "ipynb", "tex"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Survey {
    pub files: usize,
    pub bytes: u64,
    /// Lines that are neither blank nor a line comment, outside data and prose.
    pub lines_of_code: usize,
    /// Largest first.
    pub languages: Vec<LanguageShare>,
    /// The suggested value of the `complexity` tag.
    pub complexity: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LanguageShare {
    pub name: String,
    pub files: usize,
    pub lines: usize,
}

pub fn survey(tree: &Tree) -> Result<Survey> {
    let code: Vec<_> = tree.iter().filter_map(|(path, entry)| Some((path, entry, language_of(path)?))).collect();
    let counts = code.par_iter().map(|(_, entry, language)| lines_of_code(entry, *language));
    let (mut shares, mut folders) = (BTreeMap::new(), HashSet::new());
    for ((path, _, language), lines) in code.iter().zip(counts.collect::<Result<Vec<_>>>()?) {
        let name = language.name();
        let share = shares.entry(name).or_insert_with(|| LanguageShare { name: name.into(), files: 0, lines: 0 });
        (share.files, share.lines) = (share.files + 1, share.lines + lines);
        folders.insert(path.as_bytes().rsplit_once_str("/").map(|(folder, _)| folder));
    }
    let mut languages: Vec<_> = shares.into_values().collect();
    languages.sort_by_key(|share| std::cmp::Reverse(share.lines));
    let lines_of_code = languages.iter().map(|share| share.lines).sum();
    Ok(Survey {
        files: tree.len(),
        bytes: tree.iter().map(|(_, entry)| entry.blob.size()).sum(),
        lines_of_code,
        languages,
        complexity: tags::complexity(lines_of_code, folders.len()).into(),
    })
}

/// The programming language of a file; absent for data, prose and litter.
pub(crate) fn language_of(path: &TreePath) -> Option<LanguageType> {
    let (extension, text) = (path.extension(), path.to_text());
    let language = LanguageType::from_file_extension(&extension).filter(|language| !language.is_literate())?;
    (!NOT_CODE.contains(&&*extension) && !text.contains(".min.") && !is_litter(&text)).then_some(language)
}

fn lines_of_code(entry: &Entry, language: LanguageType) -> Result<usize> {
    if entry.mode == FileMode::Link || entry.blob.size() > MAX_COUNTED_BYTES {
        return Ok(0);
    }
    let bytes = entry.blob.read()?;
    let comments = language.line_comments();
    let is_code = |line: &&[u8]| !line.is_empty() && !comments.iter().any(|mark| line.starts_with_str(mark));
    Ok(if is_binary(&bytes) { 0 } else { bytes.lines().map(<[u8]>::trim_ascii_start).filter(is_code).count() })
}
