//! Whether a change alters what the program does, as far as its syntax can tell.
//!
//! Code is boiled down to its *ingredients*: the constants, operators and calls that it is made of, with the helpers
//! that it calls opened up and the idioms of the language left out. A refactoring keeps them. A small edit in place
//! changes behaviour even when it keeps them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use similar::{Algorithm, DiffOp};
use tree_sitter::Node;

use crate::solution::{Changed, Part, Solution};
use crate::syntax::{Binding, Code, fragments, is_name, is_number, is_text, nesting, rows};
use crate::words::{is_in, squashed, words};

/// Tokens that say how code is laid out or declared.
const SCAFFOLDING: &str = "{ } ${ . end var let const final mut pub public private protected static export readonly function \
    => do then else pass self this object";
/// Calls that one way of writing a loop, a lookup or a text needs and another does not.
const IDIOMS: &str = "len length size count append push add extend list dict set tuple sum map filter reduce inject select \
    forEach each each_with_object range enumerate zip items keys values entries join format str String toString to_s \
    any all some every any? all? includes include? indexOf contains has get fetch iter into_iter collect cloned copied \
    clone to_string to_owned into isEmpty empty? is_empty nil? zero? concat Sprintf fmt stream toList make bool Boolean \
    Object Array Math assign slice substring substr super isinstance close first last nil None Some Ok";
/// What a change needs to add or remove a decision.
const DECISIONS: &str = "if elif elsif unless not ! and && or || ?? ? ?. &. except catch rescue finally ensure defer await \
    continue break - + * / %";
/// Idioms that change a value when they are wrapped around it.
const CONVERSIONS: &str = "list dict set tuple str String bool Boolean slice clone filter select get fetch to_s";
const SYNONYMS: &str = "len length size count, slice substring substr, map collect, select filter, reduce inject, push \
    append, to_string to_owned into, cloned copied, and &&, or ||, not !, key? has_key? include?, assertEqual assertEquals";
const LOOPS: &str = "for while loop each forEach";
/// In lines. Longer definitions are not opened up.
const LONGEST_HELPER: usize = 40;
/// Stands for a name that only one side of the change has.
const RENAMED: &str = "\0";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    /// Written another way, and it may or may not do the same.
    Unclear,
    Behaviour,
}

type Ingredients = BTreeSet<String>;

/// One side of the whole solution: before it, or after it.
struct Side<'a> {
    /// Each function, class and constant of the changed files.
    items: BTreeMap<&'a str, (&'a Code, Range<usize>)>,
    /// The changed lines' tokens, run together.
    changed: String,
}

pub struct Effects<'a> {
    old: Side<'a>,
    new: Side<'a>,
}

/// Some changed lines on one side, and the function that they are in.
struct Passage<'a> {
    side: &'a Side<'a>,
    code: &'a Code,
    tokens: Vec<Node<'a>>,
    scope: Vec<Node<'a>>,
    variables: BTreeSet<&'a str>,
}

impl<'a> Side<'a> {
    fn new(files: impl Iterator<Item = (&'a Code, Vec<Range<usize>>)>) -> Self {
        let (mut items, mut changed) = (BTreeMap::new(), String::new());
        for (code, parts) in files {
            items.extend(code.items().into_iter().map(|(name, rows)| (name, (code, rows))));
            changed.extend(parts.iter().flat_map(|rows| code.tokens(rows)).map(|token| code.of(token)));
        }
        Self { items, changed }
    }

    fn passage(&'a self, code: &'a Code, parts: &[&Range<usize>]) -> Passage<'a> {
        let tokens: Vec<_> = parts.iter().flat_map(|rows| code.tokens(rows)).collect();
        let functions = parts.iter().map(|&part| code.function_around(part).map_or(part.clone(), rows));
        let mut functions: Vec<_> = functions.collect();
        functions.dedup();
        let scope = functions.iter().flat_map(|rows| code.tokens(rows)).collect();
        Passage {
            side: self,
            code,
            tokens,
            scope,
            variables: functions.iter().flat_map(|rows| variables(code, rows)).collect(),
        }
    }

    fn gather(&self, code: &Code, tokens: &[Node], variables: &BTreeSet<&str>, depth: usize, found: &mut Ingredients) {
        let mut opened = BTreeSet::new();
        for &token in tokens {
            let text = code.of(token);
            match self.items.get(text) {
                _ if is_text(token) => found.extend(fragments(text).flat_map(pieces_of_text)),
                _ if variables.contains(text) => {}
                Some((_, rows)) if rows.len() > LONGEST_HELPER => drop(found.insert(text.into())),
                Some((code, rows)) if depth < 2 && opened.insert(text) => {
                    self.gather(code, &code.tokens(rows), &self::variables(code, rows), depth + 1, found);
                }
                Some(_) => {}
                None => found.extend(ingredient(token, text).map(str::to_string)),
            }
        }
    }
}

fn variables<'a>(code: &'a Code, rows: &Range<usize>) -> BTreeSet<&'a str> {
    let names = code.definitions(rows).into_iter();
    names.filter(|name| matches!(name.role, Binding::Local | Binding::Parameter)).map(|name| name.text).collect()
}

/// Joining and formatting cut a text in different places, so it counts by its words and marks.
fn pieces_of_text(text: &str) -> Vec<String> {
    let marks = text.chars().filter(char::is_ascii_punctuation).map(String::from);
    words(text).into_iter().chain(marks).map(|piece| format!("\"{piece}")).collect()
}

fn ingredient<'a>(token: Node, text: &'a str) -> Option<&'a str> {
    match text {
        "raise" | "throw" | "panic" => Some("raise"),
        "<" | "<=" | ">" | ">=" | "min" | "max" => Some("<"),
        "-" | "-=" | "*" | "*=" | "/" | "/=" | "//" | "%" | "**" => Some(text.trim_end_matches('=')),
        _ if is_number(token) => Some(text).filter(|_| !is_in("0 1 0.0 1.0", text)),
        _ if token.kind() == "regex_flags" => Some(text),
        _ => Some(text.trim_start_matches(':'))
            .filter(|name| is_name(token) && !is_in(IDIOMS, name) && !is_in(SCAFFOLDING, name)),
    }
    // Python formats text with `%`.
    .filter(|_| text != "%" || token.prev_sibling().is_none_or(|left| left.kind() != "string"))
}

impl<'a> Passage<'a> {
    fn texts(&self) -> Vec<&'a str> {
        self.tokens.iter().map(|&token| self.code.of(token)).collect()
    }

    fn ingredients(&self, tokens: &[Node]) -> Ingredients {
        let mut found = Ingredients::new();
        self.side.gather(self.code, tokens, &self.variables, 0, &mut found);
        found
    }

    /// Its tokens without scaffolding, each spelt as the other side would spell it.
    fn plain(&self, other: &Passage) -> (Vec<Node<'a>>, Vec<&'a str>) {
        let known: BTreeSet<_> = other.scope.iter().map(|&token| other.code.of(token)).collect();
        let spelling = |token: Node<'a>| match self.code.of(token) {
            text if is_text(token) => Some(text),
            text if is_in(SCAFFOLDING, text) => None,
            "===" | "is" => Some("=="),
            "!==" | "is not" => Some("!="),
            ":=" => Some("="),
            text if self.variables.contains(text) && !known.contains(text) => Some(RENAMED),
            text if self.side.items.contains_key(text) && !other.side.items.contains_key(text) => Some(RENAMED),
            text => Some(text),
        };
        self.tokens.iter().filter_map(|&token| Some((token, spelling(token)?))).unzip()
    }

    /// Whether it starts by defining a name that the other side lacks.
    fn introduces_name(&self, other: &Passage) -> bool {
        let (tokens, texts) = self.plain(other);
        let first_name =
            tokens.iter().zip(texts).find(|(token, _)| is_name(**token) && token.kind() != "type_identifier");
        first_name.is_some_and(|(&token, text)| text == RENAMED && self.code.is_definition(token))
    }
}

impl<'a> Effects<'a> {
    pub fn new(solution: &'a Solution) -> Self {
        let old = solution.program().map(|file| (&file.old, file.parts.iter().map(|part| part.old.clone()).collect()));
        let new = solution.program().map(|file| (&file.new, file.parts.iter().map(|part| part.new.clone()).collect()));
        Self { old: Side::new(old), new: Side::new(new) }
    }

    /// The effect of `parts` together.
    pub fn of(&self, file: &Changed, parts: &[Part]) -> Effect {
        if file.new.language.is_none() {
            return of_plain_text(file, parts);
        }
        let old = self.old.passage(&file.old, &parts.iter().map(|part| &part.old).collect::<Vec<_>>());
        let new = self.new.passage(&file.new, &parts.iter().map(|part| &part.new).collect::<Vec<_>>());
        if old.texts() == new.texts() {
            let depths = |passage: &Passage| passage.tokens.iter().map(|&token| nesting(token)).collect::<Vec<_>>();
            return match parts {
                _ if old.tokens.is_empty() => Effect::None,
                [_] if depths(&old) == depths(&new) => Effect::None,
                [_] => Effect::Behaviour,
                _ => of_move(file, parts),
            };
        }
        // A statement that moves into a new `else`, say.
        let changes_place =
            parts.iter().any(|part| part.old.is_empty()) && parts.iter().any(|part| part.new.is_empty());
        if changes_place && old.plain(&new).1 == new.plain(&old).1 {
            return of_move(file, parts);
        }
        let is_moved = |here: &Passage, there: &Passage| {
            there.tokens.is_empty() && there.side.changed.contains(&here.texts().concat())
        };
        let is_dead_code = new.tokens.is_empty() && old.introduces_name(&new);
        if is_moved(&old, &new) || is_moved(&new, &old) || is_dead_code {
            return Effect::None;
        }
        let lost = old.ingredients(&old.tokens);
        if new.tokens.is_empty()
            && !lost.is_empty()
            && lost.iter().all(|lost| self.new.changed.contains(lost.trim_start_matches('"')))
        {
            // What it did may now be done somewhere else.
            return Effect::Unclear;
        }
        of_small_edit(&old, &new).unwrap_or_else(|| of_rewrite(&old, &new))
    }

    /// Whether `part` only defines something for the solution's other parts, which are tried in its place.
    pub fn is_support(&self, solution: &Solution, file: &Changed, part: &Part) -> bool {
        let (old, new) = (self.old.passage(&file.old, &[&part.old]), self.new.passage(&file.new, &[&part.new]));
        let mut names = file.new.definitions(&part.new).into_iter().filter(|name| name.role != Binding::Parameter);
        old.tokens.is_empty()
            && (file.is_created || new.introduces_name(&old))
            && names.any(|name| {
                !self.old.items.contains_key(name.text) && is_used_outside(solution, name.text, file, &part.new)
            })
    }

    /// Whether some new rows are made of anything that the lines that the solution replaces were not.
    pub fn is_news(&self, solution: &Solution, file: &Changed, rows: &Range<usize>) -> bool {
        let new = self.new.passage(&file.new, &[rows]);
        let mut fresh = new.ingredients(&new.tokens);
        let mut replaces_code = false;
        for file in solution.program() {
            let old = self.old.passage(&file.old, &file.parts.iter().map(|part| &part.old).collect::<Vec<_>>());
            fresh = &fresh - &old.ingredients(&old.tokens);
            replaces_code |= old.texts().iter().any(|text| is_in("if unless ?", text));
        }
        !self.old.changed.contains(&new.texts().concat()) && (!fresh.is_empty() || !replaces_code)
    }

    pub fn existed(&self, name: &str) -> bool {
        self.old.items.contains_key(name)
    }
}

pub fn is_used_outside(solution: &Solution, name: &str, home: &Changed, rows: &Range<usize>) -> bool {
    solution.program().any(|file| {
        let is_outside = |row: usize| file.path != home.path || !rows.contains(&row);
        let mut added = file.added_rows().filter(|&row| is_outside(row) && file.new.line(row).contains(name));
        added.any(|row| file.new.tokens(&(row..row + 1)).iter().any(|&token| file.new.of(token) == name))
    })
}

fn of_plain_text(file: &Changed, parts: &[Part]) -> Effect {
    let text = |code: &Code, rows: &Range<usize>| -> String {
        let lines = Changed::live_rows(code, rows).into_iter().map(|row| code.line(row));
        lines
            .map(|line| {
                squashed(
                    &regex!(r"\s(#|//|--) .*|/\*.*\*/|<!--.*-->|^\s*/?\*.*|(?i)^\W*\w*version\W+\d.*")
                        .replace_all(line, ""),
                )
            })
            .collect()
    };
    let is_same = |part: &Part| text(&file.old, &part.old) == text(&file.new, &part.new);
    if parts.iter().all(is_same) { Effect::None } else { Effect::Behaviour }
}

/// The order of calls matters. That of assignments may not.
fn of_move(file: &Changed, parts: &[Part]) -> Effect {
    let is_assignment = |part: &Part| regex!(r"^[^(]*[^=!<>]=[^=]").is_match(file.new.lines(&part.new));
    if parts.iter().any(is_assignment) { Effect::Unclear } else { Effect::Behaviour }
}

/// Decides a change that only adds tokens, only removes them, or swaps one for another.
fn of_small_edit(old: &Passage, new: &Passage) -> Option<Effect> {
    let ((old_tokens, before), (new_tokens, after)) = (old.plain(new), new.plain(old));
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for step in similar::capture_diff_slices(Algorithm::Myers, &before, &after) {
        if !matches!(step, DiffOp::Equal { .. }) {
            removed.extend(step.old_range());
            added.extend(step.new_range());
        }
    }
    let one_sided = |passage: &Passage, tokens: &[Node], texts: &[&str], indexes: &[usize]| {
        let joins_text = |index: usize| is_in("+ %", texts[index]) && tokens.iter().any(|&token| is_text(token));
        let converts = |index: usize| removed.is_empty() && is_in(CONVERSIONS, texts[index]);
        let is_decision = |index: usize| is_in(DECISIONS, texts[index]) && !joins_text(index) || converts(index);
        let decides = indexes.iter().any(|&index| !is_text(tokens[index]) && is_decision(index));
        let mut ingredients = passage.ingredients(&indexes.iter().map(|&index| tokens[index]).collect::<Vec<_>>());
        ingredients
            .retain(|ingredient| ingredient != "<" || indexes.iter().any(|&index| is_in("min max", texts[index])));
        let is_whole_statement = indexes.len() == tokens.len() && !texts.contains(&RENAMED) && texts.len() > 2;
        (decides || is_whole_statement || !ingredients.is_empty()).then_some(Effect::Behaviour)
    };
    match (removed.is_empty(), added.is_empty()) {
        (true, true) => return Some(Effect::None),
        (true, false) => return one_sided(new, &new_tokens, &after, &added),
        (false, true) => return one_sided(old, &old_tokens, &before, &removed),
        (false, false) => {}
    }
    let swaps: BTreeSet<_> = before.iter().zip(&after).filter(|(old, new)| old != new).collect();
    let is_real = |(old, new): &(&&str, &&str)| ![**old, **new].contains(&RENAMED) && !are_synonyms(old, new);
    let is_one_swap = swaps.len() == 1 || (swaps.len() == 2 && removed.len() <= 2);
    let is_format = new_tokens.iter().zip(&old_tokens).any(|(&new, &old)| is_text(new) != is_text(old));
    (before.len() == after.len() && is_one_swap && !is_format && swaps.iter().all(is_real)).then_some(Effect::Behaviour)
}

fn are_synonyms(old: &str, new: &str) -> bool {
    SYNONYMS.split(',').any(|group| is_in(group, old) && is_in(group, new))
}

fn of_rewrite(old: &Passage, new: &Passage) -> Effect {
    let gained = &new.ingredients(&new.tokens) - &old.ingredients(&old.scope);
    let lost = &old.ingredients(&old.tokens) - &new.ingredients(&new.scope);
    let is_operator = |ingredient: &String| ingredient.chars().all(|c| "<-*/%".contains(c));
    let is_arithmetic =
        |ingredient: &String| is_operator(ingredient) || ingredient.starts_with(|c: char| c.is_ascii_digit());
    let loops = |passage: &Passage| passage.texts().iter().any(|text| is_in(LOOPS, text));
    let is_one_number = |passage: &Passage| passage.tokens.iter().filter(|&&token| is_number(token)).count() == 1;
    let folds_constants = !gained.is_empty()
        && !lost.is_empty()
        && gained.union(&lost).all(is_arithmetic)
        && gained.union(&lost).any(is_operator)
        && is_one_number(old) != is_one_number(new);
    let is_delegated = gained.len() == 1
        && new.tokens.len() * 2 <= old.tokens.len()
        && gained.iter().all(|name| name.starts_with(char::is_alphabetic));
    let trades_loop_for_library = loops(old) && !loops(new) && !gained.iter().any(is_arithmetic);
    let keeps_ingredients = gained.is_empty() && lost.iter().all(is_operator);
    let may_be_same = keeps_ingredients || folds_constants || is_delegated || trades_loop_for_library;
    if may_be_same && !gained.contains("raise") { Effect::Unclear } else { Effect::Behaviour }
}
