//! What the solution chose, and another right solution might have chosen otherwise.

use std::collections::{BTreeMap, BTreeSet};

use taskwright_model::Tree;

use super::NeedKind;
use super::clues::{Convention, Want};
use super::texts::Texts;
use crate::solution::{Changed, Solution};
use crate::syntax::{Binding, Usage, extension, file_name, file_stem};
use crate::words::{is_in, parts};

/// Names that a language, its library or a test framework fixes.
const STANDARD_NAMES: &str = "constructor toString toJSON valueOf length size message name cause stack code value done \
    next then default exports recursive encoding force cwd env flag signal method headers body type key match reverse \
    start end sep text timeout check input self cls args kwargs main init new initialize to_s to_h to_a to_str inspect \
    each hash call equals hashCode compareTo iterator hasNext close run get set add append update keys values items \
    String Error Unwrap Is Len Less Swap Read Write Close ServeHTTP MarshalJSON UnmarshalJSON fmt from into eq cmp \
    partial_cmp from_str try_from drop clone len is_empty iter Item Err Output tests";

pub struct Choices {
    /// What the solution's new lines define.
    names: BTreeMap<String, Vec<Binding>>,
    /// What the changed files defined already, and where.
    existing: BTreeMap<String, (String, u32)>,
    created: Vec<Want>,
    /// Limits and codes, as they are written.
    settings: BTreeSet<String>,
    pub texts: Texts,
}

impl Choices {
    pub fn of(solution: &Solution, workspace: &Tree) -> Self {
        let mut names: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut existing = BTreeMap::new();
        for file in solution.program() {
            for name in file.parts.iter().flat_map(|part| file.new.definitions(&part.new)) {
                names.entry(name.text.to_string()).or_default().push(name.role);
            }
            for (name, rows) in file.old.items() {
                existing.entry(name.to_string()).or_insert((file.old.path.clone(), rows.start as u32 + 1));
            }
        }
        let created = solution.files.iter().filter(|file| file.is_created).filter_map(|file| new_path(file, workspace));
        let settings = solution.program().flat_map(settings_in).collect();
        Self { names, existing, created: created.collect(), settings, texts: Texts::of(solution) }
    }

    /// What a test that uses `name` in this way needs.
    pub fn name(&self, name: &str, usage: Usage, row: usize) -> Option<Want> {
        let want = Want::new(NeedKind::Name, name, row);
        if name.len() < 2 || name.starts_with("__") || is_in(STANDARD_NAMES, name) {
            return None;
        }
        if let Some((file, line)) = self.existing.get(name) {
            return Some(want.found_in(file, Some(*line)));
        }
        let reaches = |binding: &Binding| match binding {
            Binding::Item => true,
            Binding::Parameter => matches!(usage, Usage::Keyword | Usage::Key),
            Binding::Key => usage != Usage::Bare,
            Binding::Local => false,
        };
        let is_chosen = self.names.get(name)?.iter().any(reaches);
        is_chosen.then(|| Want { conventions: self.patterns_like(name), ..want })
    }

    /// `export_xml` follows from `export_csv` and `export_json`, once the prompt has said "XML".
    fn patterns_like(&self, name: &str) -> Vec<Convention> {
        let own = parts(name);
        let existing: Vec<_> = self.existing.keys().map(|other| (other, parts(other))).collect();
        let pattern = |varied: usize| {
            let fits = |other: &[String]| {
                other.len() == own.len() && (0..own.len()).all(|index| index == varied || other[index] == own[index])
            };
            let mut siblings = existing.iter().filter(|(_, other)| fits(other)).map(|(name, _)| name);
            let why = format!("It is named like `{}` and `{}`.", siblings.next()?, siblings.next()?);
            Some(Convention { given: own[varied].clone(), why })
        };
        (0..own.len()).filter(|_| own.len() > 1).filter_map(pattern).collect()
    }

    /// The new files that an import, a path or a command reaches.
    pub fn paths_in(&self, mention: &str, row: usize) -> impl Iterator<Item = Want> {
        let is_reached = move |file: &&Want| {
            let mut pieces = mention.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
            pieces.any(|piece| piece == module_name(&file.text))
        };
        self.created.iter().filter(is_reached).map(move |file| Want { line: row as u32 + 1, ..file.clone() })
    }

    /// As `paths_in`, where only a file's whole name counts.
    pub fn files_in(&self, text: &str, row: usize) -> impl Iterator<Item = Want> {
        self.paths_in(text, row).filter(move |file| text.contains(file_name(&file.text)))
    }

    pub fn value(&self, number: &str, row: usize) -> Option<Want> {
        self.settings.contains(number).then(|| Want::new(NeedKind::Value, number, row))
    }
}

/// What an import calls the file.
pub fn module_name(path: &str) -> &str {
    let is_folder_itself = extension(path) == "go" || is_in("__init__ __main__ index mod", file_stem(path));
    if is_folder_itself { path.rsplit('/').nth(1).unwrap_or(path) } else { file_stem(path) }
}

fn new_path(file: &Changed, workspace: &Tree) -> Option<Want> {
    let path = &file.new.path;
    let folder = path.strip_suffix(file_name(path)).unwrap_or_default();
    let is_sibling = |other: &str| {
        other.strip_prefix(folder).is_some_and(|name| !name.contains('/') && extension(name) == extension(path))
    };
    let siblings = workspace.paths().filter(|other| is_sibling(&other.to_text())).count();
    let name = module_name(path);
    // A Java file is named by its class, and a new file in a package that exists needs no import of its own.
    if extension(path) == "java" || name.is_empty() || (name != file_stem(path) && siblings > 0) {
        return None;
    }
    let mut conventions = Vec::new();
    let holds_one_kind = folder.ends_with("s/") && !regex!(r"(utils|helpers|scripts|tools)/$").is_match(folder);
    if siblings >= 2 && holds_one_kind {
        conventions.push(Convention {
            given: parts(name).join(" "),
            why: format!("It is named like the others in {folder}."),
        });
    }
    let definitions = file.new.definitions(&file.new.all_rows());
    let namesake =
        definitions.iter().find(|item| item.text.starts_with(char::is_uppercase) && parts(item.text) == parts(name));
    if let Some(class) = namesake {
        conventions.push(Convention { given: class.text.into(), why: format!("It is named after `{}`.", class.text) });
    }
    Some(Want { conventions, ..Want::new(NeedKind::Path, path, 0) })
}

/// Numbers that are a policy, such as a limit or an exit status. Those of arithmetic and of standards can be worked out.
fn settings_in(file: &Changed) -> Vec<String> {
    let setting = regex!(
        r"(?x) \b\w*(?i:max|limit|timeout|threshold|retries|attempts|ttl|default|exit)\w* (?:\s*:\s*\w+)? \s*=\s* (\d+(?:\.\d+)?) \s*(?:[,;)\#]|//|$)
             | \b[eE]xit(?:\(|\s+)(\d+)"
    );
    let lines = file.added_rows().map(|row| file.new.line(row).trim_end());
    let numbers = lines.flat_map(|line| setting.captures_iter(line)).filter_map(|found| found.get(1).or(found.get(2)));
    let is_standard = |number: &str| is_in("0 1 2 0.0 1.0 12 23 24 31 59 60 100 127 255 360 365 366 65535", number);
    numbers.map(|number| number.as_str().to_string()).filter(|number| !is_standard(number)).collect()
}
