//! Whether one text gives the answer away.

use std::cell::LazyCell;

use taskwright_model::{Finding, FindingCode};

use super::prints::{Fix, HiddenTest, Print, distinct_lines};
use crate::syntax::{code_in, comment_marker, extension, file_stem, without_comments};
use crate::words::{is_in, squashed};

/// Where a text is, which decides how much of the answer it must hold to be more than a coincidence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// The project's own code, which may rightly repeat the solution's lines.
    Source,
    /// Code that is built, installed, packed or left over.
    Stray,
    /// The project's documents, logs and patches.
    Notes,
    /// Such files from elsewhere.
    ForeignNotes,
}

impl Setting {
    pub fn in_workspace(path: &str) -> Self {
        let stray = regex!(
            r"(?ix) (^|/) (build|dist|out|target|vendor|node_modules|site-packages|coverage|te?mp|\.[^/]+) /
              | (^|[/_.-]) (backups?|bak|old|orig|copy|fixed|solutions?|solved|answers?|reference|scratch|wip) [/_.-]"
        );
        match is_code(path) {
            true if stray.is_match(path) => Self::Stray,
            true => Self::Source,
            false => Self::Notes,
        }
    }

    pub fn of_installed(path: &str) -> Self {
        if is_code(path) { Self::Stray } else { Self::ForeignNotes }
    }
}

fn is_code(path: &str) -> bool {
    comment_marker(path).is_some() || is_in("json html erb vue svelte css xml csv pyi", extension(path))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Solution,
    Tests,
}

pub struct Sighting {
    pub subject: Subject,
    /// The solved or hidden file that it gives away.
    pub original: String,
    pub how: &'static str,
    pub file: String,
    pub inside: Vec<String>,
    pub line: Option<u32>,
    pub quote: Option<String>,
    /// For a twin among the project's own source: how much of the answer it holds.
    pub twin_weight: Option<usize>,
}

impl Sighting {
    pub fn of(subject: Subject, original: &str, how: &'static str) -> Self {
        let (original, file) = (original.into(), String::new());
        Self { subject, original, how, file, inside: Vec::new(), line: None, quote: None, twin_weight: None }
    }

    fn showing(self, print: &Print, text: &str) -> Self {
        let line = print.line_in(text);
        let quote = line.and_then(|line| text.lines().nth(line as usize - 1)).map(crate::words::excerpt);
        Self { line, quote, ..self }
    }

    pub fn finding(&self) -> Finding {
        let Self { file, how, original, .. } = self;
        let inside = if self.inside.is_empty() { String::new() } else { format!(" (in {})", self.inside.join(", ")) };
        let whose = if self.subject == Subject::Solution { "the solution's" } else { "the hidden" };
        let mend = if file.starts_with('/') {
            "Set-up puts it there. Install the project from the workspace, or a release from before the fix."
        } else {
            "Remove it, or make it again from the unsolved code."
        };
        let finding =
            Finding::new(FindingCode::AnswerVisible, format!("{file}{inside} holds {how} {whose} {original}"));
        Finding {
            detail: self.quote.clone(),
            ..finding.at(file, self.line.filter(|_| self.inside.is_empty())).mend(mend)
        }
    }
}

/// A text as code and as remarks, each squashed. A patch is read as the code on both of its sides.
struct Views {
    code: String,
    remarks: String,
}

impl Views {
    /// Notes are taken to quote code in the language of `original`.
    fn of(path: &str, text: &str, setting: Setting, original: &str) -> Self {
        if matches!(setting, Setting::Source | Setting::Stray) {
            let remarks: String = text.lines().map(|line| remark_in(path, line)).collect();
            return Self { code: squashed(&without_comments(path, text)), remarks: squashed(&remarks) };
        }
        let side = |other: char| -> String {
            let lines = text.lines().filter(|line| !line.starts_with(other));
            let unmarked = lines.map(|line| line.strip_prefix(['+', '-']).unwrap_or(line));
            squashed(&unmarked.map(|line| code_in(original, line)).collect::<String>())
        };
        let code = if text.contains("\n@@ ") { side('-') + &side('+') } else { side('\0') };
        Self { code, remarks: squashed(text) }
    }
}

fn remark_in<'a>(path: &str, line: &'a str) -> &'a str {
    let in_block =
        comment_marker(path) == Some("//") && ["/*", "* "].iter().any(|mark| line.trim_start().starts_with(mark));
    if in_block { line } else { &line[code_in(path, line).len()..] }
}

pub fn sight(fixes: &[Fix], tests: &[HiddenTest], path: &str, text: &str, setting: Setting) -> Vec<Sighting> {
    let original = fixes.first().map(|fix| &fix.path).or(tests.first().map(|test| &test.path));
    let views = LazyCell::new(|| Views::of(path, text, setting, original.map_or("", String::as_str)));
    let mut sightings = Vec::new();
    for fix in fixes {
        if fix.spots.iter().any(|spot| spot.print.may_be_in(text)) {
            sightings.extend(copy_of(fix, path, text, &views.code, setting));
        }
        let likely: Vec<_> =
            fix.lines.iter().filter(|line| setting != Setting::Stray && line.may_be_in(text)).collect();
        if is_most_of(fix, &likely, setting) {
            let quoted: Vec<_> = likely.into_iter().filter(|line| line.is_in(&views.remarks)).collect();
            if is_most_of(fix, &quoted, setting) {
                sightings.push(Sighting::of(Subject::Solution, &fix.path, "the new lines of").showing(quoted[0], text));
            }
        }
    }
    for test in tests {
        // A visible test may be much like a hidden one, so it must hold every line.
        let spare = if setting == Setting::Source { 0 } else { test.lines.len() / 4 };
        let lacks = |holds: &dyn Fn(&Print) -> bool| test.lines.iter().filter(|line| !holds(line)).nth(spare).is_some();
        if !lacks(&|line| line.may_be_in(text)) && !lacks(&|line| line.is_in(&views.code) || line.is_in(&views.remarks))
        {
            let sighting = Sighting::of(Subject::Tests, &test.path, "a copy of").showing(&test.lines[0], text);
            sightings.push(Sighting { twin_weight: (setting == Setting::Source).then(|| test.weight()), ..sighting });
        }
    }
    sightings
}

/// Whether `quoted` is enough of the fix to be no accident.
fn is_most_of(fix: &Fix, quoted: &[&Print], setting: Setting) -> bool {
    let weight: usize = quoted.iter().map(|line| line.text.len()).sum();
    let whole: usize = fix.lines.iter().map(|line| line.text.len()).sum();
    let least = match setting {
        Setting::ForeignNotes => 60,
        Setting::Notes => 20,
        _ => 14,
    };
    weight >= least && weight * 10 >= whole * 6
}

fn copy_of(fix: &Fix, path: &str, text: &str, code: &str, setting: Setting) -> Option<Sighting> {
    let spots: Vec<_> = fix.spots.iter().filter(|spot| spot.print.is_in(code)).collect();
    let weight: usize = spots.iter().map(|spot| spot.print.text.len()).sum();
    let first =
        spots.first().filter(|_| weight * 2 >= fix.weight() && (path != fix.path || setting != Setting::Source))?;
    let in_same_function = spots.iter().any(|spot| code.contains(&spot.heading));
    let percent = |count: usize, of: usize| count * 100 / of.max(1);
    let shared = fix.body.iter().filter(|line| code.contains(*line)).count();
    let likeness = percent(shared, fix.body.len());
    let is_excerpt = || shared >= 2 && percent(shared, distinct_lines(&without_comments(path, text)).len()) >= 90;
    let is_copy = match setting {
        // Settings for one place rightly repeat those for another.
        Setting::Source if is_in("yml yaml toml ini cfg conf properties json", extension(path)) => false,
        Setting::Source => in_same_function && (likeness >= 85 || is_excerpt()),
        Setting::Stray if file_stem(path) == file_stem(&fix.path) => likeness >= 40,
        Setting::Stray => in_same_function && (likeness >= 60 || is_excerpt() || weight >= 200),
        Setting::Notes => weight >= 20,
        Setting::ForeignNotes => likeness >= 60 || weight >= 60,
    };
    let shown = fix.lines.iter().find(|line| line.is_in(code)).unwrap_or(&first.print);
    let how = if likeness >= 60 { "a copy of" } else { "the change to" };
    let twin_weight = (setting == Setting::Source).then_some(weight);
    is_copy.then(|| Sighting { twin_weight, ..Sighting::of(Subject::Solution, &fix.path, how).showing(shown, text) })
}
