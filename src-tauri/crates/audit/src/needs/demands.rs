//! What each hidden test, output check and criterion takes from the solution's choices.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;
use taskwright_model::{Bundle, CriterionKind, Result, Rubric};

use super::NeedKind;
use super::choices::Choices;
use super::clues::Want;
use crate::solution::{Changed, is_blank_or_comment, parts_between, text_of};
use crate::syntax::{Binding, Code, Language, Position, Usage, extension, is_import, is_number, row};
use crate::words::{is_in, spans, words};

/// Larger hidden files are data that nobody wrote by hand.
const LARGEST_FILE: u64 = 1 << 20;

pub struct Demand {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub wants: Vec<Want>,
}

/// The new and changed tests, and the hidden source files that have no parser.
pub fn of_hidden_files(bundle: &Bundle, choices: &Choices) -> Result<(Vec<Demand>, Vec<String>)> {
    let (mut demands, mut unread) = (Vec::new(), Vec::new());
    for (path, entry) in bundle.grader.hidden.iter().filter(|(_, entry)| entry.blob.size() <= LARGEST_FILE) {
        let (Some(new), Some(old)) = (text_of(Some(entry))?, text_of(bundle.agent.workspace.get(path))?) else {
            continue;
        };
        let changed: Vec<_> = parts_between(&old, &new).into_iter().map(|part| part.new).collect();
        let code = Code::new(&path.to_text(), new);
        if is_in("c cc cpp cs kt scala swift php dart ex exs lua hs pl r", extension(&code.path)) {
            unread.push(format!("hidden/{path}"));
        }
        demands.extend(of_file(&code, &changed, choices));
    }
    Ok((demands, unread))
}

fn of_file(code: &Code, changed: &[Range<usize>], choices: &Choices) -> Vec<Demand> {
    let file = format!("hidden/{}", code.path);
    let reader = Reader::new(code, changed, choices);
    let cases = code.cases();
    let is_changed = |rows: &Range<usize>| changed.iter().any(|part| part.start < rows.end && rows.start < part.end);
    let mut demands = Vec::new();
    for case in cases.iter().filter(|case| is_changed(&case.rows)) {
        let (name, line) = (case.name.clone(), case.rows.start as u32 + 1);
        demands.push(Demand { name, file: file.clone(), line, wants: reader.wants(&case.rows) });
    }
    // Imports, fixtures and tables serve every test of the file.
    let is_in_case = |want: &Want| cases.iter().any(|case| case.rows.contains(&(want.line as usize - 1)));
    let is_listed = |want: &Want| demands.iter().flat_map(|demand| &demand.wants).any(|other| other.text == want.text);
    let shared =
        changed.iter().flat_map(|rows| reader.wants(rows)).filter(|want| !is_in_case(want) && !is_listed(want));
    let wants = distinct(shared);
    if let Some(line) = wants.first().map(|first| first.line) {
        demands.push(Demand { name: code.path.clone(), file, line, wants });
    }
    demands
}

struct Reader<'a> {
    code: &'a Code,
    choices: &'a Choices,
    /// The names that the test file defines for itself.
    own: HashSet<&'a str>,
}

impl<'a> Reader<'a> {
    fn new(code: &'a Code, changed: &[Range<usize>], choices: &'a Choices) -> Self {
        let definitions =
            changed.iter().flat_map(|rows| code.definitions(rows)).filter(|name| name.role != Binding::Key);
        let items = code.items().into_iter().map(|(name, _)| name);
        Self { code, choices, own: definitions.map(|name| name.text).chain(items).collect() }
    }

    fn wants(&self, rows: &Range<usize>) -> Vec<Want> {
        let mut wants = if self.code.language.is_some() { self.in_syntax(rows) } else { self.in_words(rows) };
        let literals = self.code.literals(rows);
        let inputs = literals.iter().filter(|literal| literal.position == Position::Input);
        let inputs: Vec<_> = inputs.map(|literal| words(&literal.whole())).collect();
        for literal in literals.iter().filter(|literal| literal.position != Position::Aside && !literal.is_prose) {
            let whole = literal.whole();
            let files: Vec<_> = self.choices.files_in(&whole, literal.row).collect();
            let mut shared = if files.is_empty() { self.choices.texts.shared_with(literal, &inputs) } else { files };
            // Mocks and reflection name things in strings.
            if regex!(r"\b(patch|getattr|setattr|hasattr|spyOn|send|respond_to|import_module|getMethod)\b")
                .is_match(self.code.line(literal.row))
            {
                shared.extend(whole.split('.').filter_map(|name| self.choices.name(name, Usage::Member, literal.row)));
            }
            let alternatives = literals.iter().filter(|other| other.row == literal.row).count();
            if literal.is_lenient() || (alternatives > 1 && self.takes_any(literal.row)) {
                shared.iter_mut().for_each(|want| want.infer("The test takes other wordings too."));
            }
            wants.extend(shared);
        }
        distinct(wants)
    }

    fn in_syntax(&self, rows: &Range<usize>) -> Vec<Want> {
        let Self { code, choices, own } = self;
        let uses = code.uses(rows).into_iter().filter(|name| name.role != Usage::Bare || !own.contains(name.text));
        let mut wants: Vec<_> = uses.filter_map(|name| choices.name(name.text, name.role, name.row)).collect();
        for node in code.nodes(rows) {
            let text = code.of(node);
            if is_number(node) {
                wants.extend(choices.value(text, row(node)));
            } else if is_import(node)
                || (node.kind().starts_with("call") && regex!(r"^(require|import|load|importlib)\b").is_match(text))
            {
                wants.extend(choices.paths_in(imported_from(text), row(node)));
            }
        }
        wants
    }

    fn in_words(&self, rows: &Range<usize>) -> Vec<Want> {
        let Self { code, choices, .. } = self;
        let mut wants = Vec::new();
        for row in
            Changed::live_rows(code, rows).into_iter().filter(|&row| !is_blank_or_comment(&code.path, code.line(row)))
        {
            let line = code.line(row);
            wants.extend(choices.files_in(line, row));
            if let Some(import) = regex!(r"\b(from|import|require)\b[ (]+\S+").find(line) {
                wants.extend(choices.paths_in(import.as_str(), row));
            }
            let is_code = |word: &Range<usize>| line[word.end..].starts_with('(') || line[word.clone()].contains('_');
            wants.extend(spans(line).filter(is_code).filter_map(|word| choices.name(&line[word], Usage::Member, row)));
        }
        wants
    }

    fn takes_any(&self, row: usize) -> bool {
        let line = self.code.line(row);
        match self.code.language {
            // A Go test states when it fails.
            Some(Language::Go) => line.contains("&&"),
            _ => regex!(r#" or |\|\||\bany[(?]|\.some\(| in [(\[{]["']"#).is_match(line),
        }
    }
}

/// An import without the names that it takes from a file.
fn imported_from(import: &str) -> &str {
    import.rsplit_once(" from ").map_or(import, |(_, path)| path)
}

fn distinct(wants: impl IntoIterator<Item = Want>) -> Vec<Want> {
    let mut seen = HashSet::new();
    wants.into_iter().filter(|want| seen.insert(want.text.clone())).collect()
}

fn of_command(command: &str, choices: &Choices) -> Vec<Want> {
    let code = Code::new("command.sh", command.into());
    Reader::new(&code, &[], choices).wants(&code.all_rows())
}

/// What the test command and the checks of output files need.
pub fn of_settings(bundle: &Bundle, choices: &Choices) -> Vec<Demand> {
    let Some(tests) = &bundle.grader.tests else { return Vec::new() };
    let demand = |name: &str, wants| Demand { name: name.into(), file: "task.toml".into(), line: 1, wants };
    let command = tests.command.iter().map(|command| demand("the test command", of_command(command, choices)));
    let outputs = tests.outputs.iter().map(|output| {
        let mut wants = vec![Want::new(NeedKind::Path, &output.path, 0)];
        if bundle.agent.workspace.contains(&output.path) {
            wants[0] = wants[0].clone().found_in(&output.path, None);
        }
        let required = output.schema.iter().flat_map(required_keys);
        let keys = output.expect.iter().flat_map(keys_in).chain(required);
        wants.extend(keys.filter(|key| key.contains(char::is_alphabetic)).map(|key| Want::new(NeedKind::Name, key, 0)));
        demand(&output.path, distinct(wants))
    });
    command.chain(outputs).filter(|demand| !demand.wants.is_empty()).collect()
}

fn keys_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, field)| [vec![key.as_str()], keys_in(field)].concat()).collect()
        }
        Value::Array(items) => items.iter().flat_map(keys_in).collect(),
        _ => Vec::new(),
    }
}

fn required_keys(schema: &Value) -> Vec<&str> {
    let own = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let inner =
        schema["properties"].as_object().into_iter().flat_map(|fields| fields.values()).chain(schema.get("items"));
    own.chain(inner.flat_map(required_keys)).collect()
}

/// A judge takes any name for a thing, so only a required criterion's `check` can need one.
pub fn of_criteria(rubric: &Rubric, choices: &Choices) -> Vec<Demand> {
    let required = rubric.criteria.iter().filter(|criterion| criterion.kind == CriterionKind::Required);
    required
        .filter_map(|criterion| Some((criterion.id.clone(), of_command(criterion.check.as_ref()?, choices))))
        .map(|(name, wants)| Demand { name, file: "rubric.toml".into(), line: 1, wants })
        .collect()
}
