//! The reference solution, as the runs of lines that it changes in each file.

use std::ops::Range;

use similar::{Algorithm, DiffOp};
use taskwright_model::{Bundle, Entry, FileMode, Result, Tree, TreePath};
use taskwright_snapshot::is_test_path;
use taskwright_snapshot::patch::{self, Patch};

use crate::syntax::{Code, comment_marker, extension, file_name, rows};

pub struct Solution {
    /// The workspace with the solution applied.
    pub tree: Tree,
    pub files: Vec<Changed>,
    written: Patch,
}

pub struct Changed {
    pub path: TreePath,
    pub old: Code,
    pub new: Code,
    pub is_created: bool,
    pub is_deleted: bool,
    pub parts: Vec<Part>,
}

/// Lines that were replaced, and the lines that replace them, counted from 0.
#[derive(Clone)]
pub struct Part {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Part {
    /// An edit to the end of one function and a new function below it are one run of lines, and two changes.
    fn cut(self, old: &Code, new: &Code) -> Vec<Self> {
        let edited = new
            .function_around(&(self.new.start..self.new.start + 1))
            .map(rows)
            .filter(|edited| edited.start < self.new.start);
        let is_within_one = old.function_around(&self.old).is_some();
        match edited.filter(|edited| is_within_one && !self.old.is_empty() && edited.end < self.new.end) {
            Some(edited)
                if self.new.start < edited.end && !Changed::live_rows(new, &(edited.end..self.new.end)).is_empty() =>
            {
                vec![
                    Self { old: self.old.clone(), new: self.new.start..edited.end },
                    Self { old: self.old.end..self.old.end, new: edited.end..self.new.end },
                ]
            }
            _ => vec![self],
        }
    }
}

impl Solution {
    /// One that does not apply counts as no change; `basics` reports it.
    pub fn of(bundle: &Bundle) -> Result<Self> {
        let before = &bundle.agent.workspace;
        let tree = patch::apply(before, &bundle.grader.solution).unwrap_or_else(|_| before.clone());
        let paths = tree.paths().chain(before.paths().filter(|path| !tree.contains(path)));
        let mut files = Vec::new();
        for path in paths.filter(|path| before.get(path) != tree.get(path)) {
            if let (Some(old), Some(new)) = (text_of(before.get(path))?, text_of(tree.get(path))?) {
                files.push(Changed::new(path, old, new, !before.contains(path), !tree.contains(path)));
            }
        }
        Ok(Self { tree, files, written: Patch::parse(&bundle.grader.solution).unwrap_or_default() })
    }

    /// The changed files that make the program what it is: not its tests, documents or housekeeping.
    pub fn program(&self) -> impl Iterator<Item = &Changed> {
        self.files.iter().filter(|file| !is_test_path(&file.new.path) && !is_paperwork(&file.new.path))
    }

    /// The line of `solution.patch` that is nearest to a row of a solved file.
    pub fn patch_line(&self, path: &TreePath, row: usize) -> Option<u32> {
        let file = self.written.files.iter().find(|file| file.path() == path)?;
        let distance = |number: Option<u32>| number.map(|number| number.abs_diff(row as u32 + 1));
        let nearest = file.added().chain(file.removed()).min_by_key(|line| distance(line.new.or(line.old)))?;
        Some(nearest.patch_line)
    }
}

impl Changed {
    fn new(path: &TreePath, old: String, new: String, is_created: bool, is_deleted: bool) -> Self {
        let name = path.to_text();
        let (old, new) = (Code::new(&name, old), Code::new(&name, new));
        let parts = parts_between(&old.text, &new.text).into_iter().flat_map(|part| part.cut(&old, &new)).collect();
        Self { path: path.clone(), old, new, is_created, is_deleted, parts }
    }

    pub fn added_rows(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().flat_map(|part| part.new.clone())
    }

    /// The solved text with some of its parts, which are in order, as they were before.
    pub fn without(&self, parts: &[Part]) -> String {
        let mut text = self.new.text.clone();
        for part in parts.iter().rev() {
            text.replace_range(self.new.bytes_of(&part.new), self.old.lines(&part.old));
        }
        text
    }

    /// Those of `rows` that hold more than comments, imports and punctuation.
    pub fn live_rows(code: &Code, rows: &Range<usize>) -> Vec<usize> {
        let mut live: Vec<_> = match code.language {
            Some(_) => code.tokens(rows).into_iter().map(crate::syntax::row).collect(),
            None => rows.clone().filter(|&row| !is_blank_or_comment(&code.path, code.line(row))).collect(),
        };
        live.dedup();
        live
    }
}

pub fn parts_between(old: &str, new: &str) -> Vec<Part> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let (mut old_row, mut new_row) = (0, 0);
    let mut parts = Vec::new();
    for step in similar::capture_diff_slices(Algorithm::Patience, &old, &new) {
        let part =
            Part { old: old_row..old_row + step.old_range().len(), new: new_row..new_row + step.new_range().len() };
        (old_row, new_row) = (part.old.end, part.new.end);
        if !matches!(step, DiffOp::Equal { .. }) {
            parts.push(part);
        }
    }
    parts
}

/// Empty for a file that is not there, and nothing for one that is not text.
pub fn text_of(entry: Option<&Entry>) -> Result<Option<String>> {
    let Some(entry) = entry else { return Ok(Some(String::new())) };
    let text = String::from_utf8(entry.blob.read()?.into_owned()).ok();
    Ok(text.filter(|text| entry.mode != FileMode::Link && !text.contains('\0')))
}

pub fn is_blank_or_comment(path: &str, line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || comment_marker(path).is_some_and(|marker| line.starts_with(marker))
}

/// Documents, change logs, manifests, lock files, type stubs and the settings of developers' tools.
fn is_paperwork(path: &str) -> bool {
    let folders =
        regex!(r"(?i)^(docs?|examples?|benchmarks?|benches|news|changelog\.d|changes)/|(^|/)\.[^/]+/|\.egg-info/");
    let names = regex!(
        r"(?x)^( \. | (?i:readme|change(s|log)|history|news|authors|contribut\w+|licen[cs]e|notice|manifest)(\.(txt|in))?$
            | _*(?i:version)_*(\.\w+)?$ | requirements.*\.txt$ | package(-lock)?\.json$ | tsconfig.*\.json$
            | (pyproject|Cargo)\.toml$ | setup\.(py|cfg)$ | tox\.ini$ | go\.(mod|sum)$ | pom\.xml$ | Gemfile
            | PKG-INFO$ | CITATION | CODEOWNERS$ | noxfile\.py$ | mkdocs\.yml$ | (eslint|prettier)\.config\. )
          | (\.d\.[cm]?ts|-lock\.yaml)$"
    );
    folders.is_match(path)
        || names.is_match(file_name(path))
        || matches!(extension(path), "md" | "mdx" | "rst" | "adoc" | "rdoc" | "lock" | "pyi" | "rbs" | "gemspec")
}
