//! The fingerprints of an answer: what a solved file or a hidden test holds that the workspace does not.

use std::collections::BTreeSet;

use memchr::memmem;
use rayon::prelude::*;
use taskwright_model::{Bundle, Result, Tree};

use super::sighting::Setting;
use crate::solution::{Changed, Part, Solution, is_blank_or_comment, text_of};
use crate::syntax::{Code, code_in, row, without_comments};
use crate::words::{spans, squashed};

/// Shorter lines, counted without their layout, turn up everywhere.
const SHORTEST_LINE: usize = 8;
/// Of each kind for each file. More would only slow the search.
const MOST_PRINTS: usize = 40;

/// Text to look for, whatever its layout.
pub struct Print {
    /// Squashed.
    pub text: String,
    /// Its longest words, which rule most files out before they have to be squashed.
    anchors: Vec<String>,
}

impl Print {
    fn of(text: &str) -> Self {
        let unescaped = regex!(r"\\.").replace_all(text, " ");
        let mut anchors: Vec<_> = spans(&unescaped).map(|span| unescaped[span].to_string()).collect();
        anchors.sort_by_key(|word| std::cmp::Reverse(word.len()));
        anchors.dedup();
        anchors.truncate(4);
        Self { text: squashed(text), anchors }
    }

    pub fn may_be_in(&self, text: &str) -> bool {
        self.anchors.iter().all(|word| memmem::find(text.as_bytes(), word.as_bytes()).is_some())
    }

    pub fn is_in(&self, squashed_text: &str) -> bool {
        memmem::find(squashed_text.as_bytes(), self.text.as_bytes()).is_some()
    }

    /// Counted from 1.
    pub fn line_in(&self, text: &str) -> Option<u32> {
        let is_part = |line: &str| line.len() >= SHORTEST_LINE && self.text.contains(line);
        let whole = text.lines().position(|line| self.is_in(&squashed(line)));
        whole.or_else(|| text.lines().position(|line| is_part(&squashed(line)))).map(|row| row as u32 + 1)
    }
}

/// One solved file.
pub struct Fix {
    pub path: String,
    /// The new lines.
    pub lines: Vec<Print>,
    pub spots: Vec<Spot>,
    /// Every line of the solved file, by which a copy is known.
    pub body: BTreeSet<String>,
    /// Its size in bytes, if that tells it from the unsolved file.
    pub new_size: Option<usize>,
    defined: Vec<String>,
}

/// A change between its neighbouring lines, which shows even a deletion or a change of one character.
pub struct Spot {
    pub print: Print,
    /// The first line of the function that it is in, squashed.
    pub heading: String,
}

impl Fix {
    fn of(file: &Changed) -> Self {
        let old = squashed(&without_comments(&file.old.path, &file.old.text));
        let is_new = |print: &Print| print.text.len() >= SHORTEST_LINE && !print.is_in(&old);
        let rows = file.parts.iter().flat_map(|part| Changed::live_rows(&file.new, &part.new));
        // Documents rightly give signatures and the values of settings.
        let headings: Vec<_> = file.parts.iter().flat_map(|part| file.new.headings(&part.new)).collect();
        let is_setting = |row: usize| {
            regex!(r#"^[\w\s."'-]+[:=]\s*("[^"]*"|'[^']*'|[\w.-]+)[,;]?\s*$"#).is_match(file.new.line(row))
        };
        let rows = rows.filter(|row| !headings.contains(row) && !is_setting(*row));
        let lines =
            longest(rows.map(|row| Print::of(code_in(&file.new.path, file.new.line(row)))).filter(is_new).collect());
        let spots = file.parts.iter().filter_map(|part| Spot::of(file, part)).filter(|spot| is_new(&spot.print));
        Self {
            path: file.new.path.clone(),
            lines,
            spots: spots.take(MOST_PRINTS).collect(),
            body: distinct_lines(&without_comments(&file.new.path, &file.new.text)),
            new_size: Some(file.new.text.len()).filter(|&size| size != file.old.text.len()),
            defined: file.new.items().into_iter().take(MOST_PRINTS).map(|(name, _)| name.to_string()).collect(),
        }
    }

    pub fn weight(&self) -> usize {
        self.spots.iter().map(|spot| spot.print.text.len()).sum()
    }

    /// Whether compiled code holds every name that this file defines.
    pub fn is_named_in(&self, bytes: &[u8]) -> bool {
        !self.defined.is_empty() && self.defined.iter().all(|name| memmem::find(bytes, name.as_bytes()).is_some())
    }
}

impl Spot {
    fn of(file: &Changed, part: &Part) -> Option<Self> {
        let code = &file.new;
        if Changed::live_rows(code, &part.new).is_empty() && Changed::live_rows(&file.old, &part.old).is_empty() {
            return None;
        }
        let is_code = |row: &usize| !is_blank_or_comment(&code.path, code.line(*row));
        let before = (0..part.new.start).rfind(is_code);
        let after = (part.new.end..code.all_rows().end).find(is_code);
        let rows = before.into_iter().chain(part.new.clone().filter(is_code)).chain(after);
        let heading = code.function_at(&part.new).map(|function| squashed(code.line(row(function))));
        Some(Self {
            print: Print::of(&rows.map(|row| code_in(&code.path, code.line(row))).collect::<String>()),
            heading: heading.unwrap_or_default(),
        })
    }
}

pub fn fixes(solution: &Solution) -> Vec<Fix> {
    let mut files: Vec<_> = solution.program().collect();
    if files.is_empty() {
        files = solution.files.iter().collect();
    }
    // Code that only moves from one changed file to another is no news.
    let removed: String = files
        .iter()
        .flat_map(|file| file.parts.iter().map(|part| without_comments(&file.old.path, file.old.lines(&part.old))))
        .collect();
    let removed = squashed(&removed);
    let mut fixes: Vec<_> = files.iter().filter(|file| !file.is_deleted).map(|file| Fix::of(file)).collect();
    fixes.retain(|fix| {
        !fix.spots.is_empty()
            && (fix.lines.is_empty() || !fix.lines.iter().all(|line| line.is_in(&removed)) || files.len() == 1)
    });
    fixes
}

/// The new lines that the workspace's own source already holds, outside its comments.
pub fn rightly_held(fixes: &[Fix], workspace: &Tree) -> Result<Vec<String>> {
    let lines: Vec<_> = fixes.iter().flat_map(|fix| &fix.lines).collect();
    let is_source = |path: &str| !lines.is_empty() && Setting::in_workspace(path) == Setting::Source;
    let sources: Vec<_> = workspace.iter().filter(|(path, _)| is_source(&path.to_text())).collect();
    let held: Vec<Vec<String>> = sources
        .par_iter()
        .map(|(path, entry)| {
            let text = entry.blob.read_text()?;
            let mut likely: Vec<_> = lines.iter().filter(|line| line.may_be_in(&text)).collect();
            if !likely.is_empty() {
                let code = squashed(&without_comments(&path.to_text(), &text));
                likely.retain(|line| line.is_in(&code));
            }
            Ok(likely.into_iter().map(|line| line.text.clone()).collect())
        })
        .collect::<Result<_>>()?;
    Ok(held.into_iter().flatten().collect::<BTreeSet<_>>().into_iter().collect())
}

/// What one hidden file adds to the workspace's version of it.
pub struct HiddenTest {
    pub path: String,
    pub lines: Vec<Print>,
}

impl HiddenTest {
    pub fn weight(&self) -> usize {
        self.lines.iter().map(|line| line.text.len()).sum()
    }
}

/// The hidden files that hold tests or expected results. Runners, helpers and inputs give nothing away.
pub fn hidden_tests(bundle: &Bundle) -> Result<Vec<HiddenTest>> {
    let mut tests = Vec::new();
    for (path, entry) in bundle.grader.hidden.iter() {
        let (Some(new), Some(old)) = (text_of(Some(entry))?, text_of(bundle.agent.workspace.get(path))?) else {
            continue;
        };
        let (code, old) = (Code::new(&path.to_text(), new), squashed(&old));
        let mut ranges: Vec<_> = code.cases().into_iter().map(|case| case.rows).collect();
        let is_script = || {
            code.assertions().next().is_some() || regex!(r"(test|check|verify)[^/]*\.(sh|bats)$").is_match(&code.path)
        };
        if ranges.is_empty() && (regex!(r"(?i)expected|golden|answer|\.snap$").is_match(&code.path) || is_script()) {
            ranges.push(code.all_rows());
        }
        let rows = ranges.iter().flat_map(|rows| Changed::live_rows(&code, rows));
        let is_new = |line: &Print| line.text.len() >= SHORTEST_LINE && !line.is_in(&old);
        let lines = longest(rows.map(|row| Print::of(code_in(&code.path, code.line(row)))).filter(is_new).collect());
        let mut test = HiddenTest { path: code.path.clone(), lines };
        // A few short lines are known only as a whole.
        if (1..40).contains(&test.weight()) {
            test.lines = vec![Print::of(&without_comments(&code.path, &code.text))];
        }
        if test.weight() >= 20 {
            tests.push(test);
        }
    }
    Ok(tests)
}

fn longest(mut prints: Vec<Print>) -> Vec<Print> {
    prints.sort_by(|a, b| (b.text.len(), &b.text).cmp(&(a.text.len(), &a.text)));
    prints.dedup_by(|a, b| a.text == b.text);
    prints.truncate(MOST_PRINTS);
    prints
}

pub fn distinct_lines(text: &str) -> BTreeSet<String> {
    text.lines().map(squashed).filter(|line| line.len() >= SHORTEST_LINE).collect()
}
