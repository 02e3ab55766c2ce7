//! Wording that the solution and a test share.

use std::ops::Range;

use super::NeedKind;
use super::clues::{Convention, Want};
use crate::solution::Solution;
use crate::syntax::{Literal, Position, fragments};
use crate::words::{find_run, is_in, spans, words};

/// Words that standards fix, so that nobody has to be told them.
const COMMON_WORDS: &str = "true false yes no on off null none nil nan inf infinity undefined utf ascii latin sig string \
    number object boolean function int float str bytes get post put patch delete head options http https content type \
    length application json text plain html xml csv authorization bearer basic retry after location accept etag \
    amp lt gt quot apos nbsp utc gmt md5 sha1 sha256 hex base64 utf8 enoent localhost error and the not \
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun january february march april \
    may june july august september october november december jan feb mar apr jun jul aug sep oct nov dec \
    second seconds minute minutes hour hours day days week weeks month months year years kib mib gib tib __main__";

pub struct Texts {
    new: Vec<Phrase>,
    /// The changed files' own messages, as words.
    old: Vec<Vec<String>>,
}

struct Phrase {
    words: Vec<String>,
    is_key: bool,
    /// One of a list, such as stop words or units, which comes from the domain and not from the author.
    is_listed: bool,
}

impl Texts {
    pub fn of(solution: &Solution) -> Self {
        let (mut new, mut old) = (Vec::new(), Vec::new());
        for file in solution.program() {
            let literals: Vec<_> = file.parts.iter().flat_map(|part| file.new.literals(&part.new)).collect();
            for literal in literals.iter().filter(|literal| !literal.is_prose && !literal.is_pattern) {
                let is_key = literal.position == Position::Key;
                let is_listed = !is_key && literals.iter().filter(|other| other.row == literal.row).count() >= 4;
                new.extend(literal.fragments().map(|fragment| Phrase { words: words(fragment), is_key, is_listed }));
            }
            let own: Vec<_> = file.old.strings().collect();
            old.extend(own.iter().flat_map(|text| fragments(text)).map(words).filter(|words| words.len() >= 3));
        }
        Self { new, old }
    }

    /// The solution's wording in `literal`. What a test hands in, as `inputs`, it may expect to get back.
    pub fn shared_with(&self, literal: &Literal, inputs: &[Vec<String>]) -> Vec<Want> {
        let mut wants = Vec::new();
        for fragment in literal.fragments() {
            let (own, places): (_, Vec<_>) = (words(fragment), spans(fragment).collect());
            let runs = self.new.iter().filter_map(|phrase| shared_run(&own, phrase, literal.position));
            let mut runs: Vec<_> = runs.filter(|run| own[run.clone()].iter().any(|word| is_telling(word))).collect();
            runs.sort_by_key(|run| (run.start, std::cmp::Reverse(run.end)));
            runs.dedup_by(|inner, outer| inner.end <= outer.end);
            for run in runs {
                let is_echo = inputs.iter().any(|input| find_run(input, &own[run.clone()]).is_some());
                if literal.position == Position::Expected && is_echo {
                    continue;
                }
                let mut bytes = places[run.start].start..places[run.end - 1].end;
                bytes.start = fragment[..bytes.start].strip_suffix("--").map_or(bytes.start, str::len);
                let kind = if literal.position == Position::Key { NeedKind::Name } else { NeedKind::Text };
                let conventions =
                    self.old.iter().filter_map(|old| worded_like(old, &own[run.clone()])).take(3).collect();
                wants.push(Want { conventions, ..Want::new(kind, &fragment[bytes], literal.row) });
            }
        }
        wants
    }
}

fn is_telling(word: &str) -> bool {
    (word.len() >= 3 && word.chars().any(char::is_alphabetic)) && !is_in(COMMON_WORDS, word)
}

/// The words of `own` that are there because the solution has `phrase`.
fn shared_run(own: &[String], phrase: &Phrase, position: Position) -> Option<Range<usize>> {
    let length_from = |start: usize, other: usize| {
        own[start..].iter().zip(&phrase.words[other..]).take_while(|(a, b)| a == b).count()
    };
    let starts = (0..own.len()).flat_map(|start| (0..phrase.words.len()).map(move |other| (start, other)));
    let run = starts.map(|(start, other)| start..start + length_from(start, other)).max_by_key(Range::len)?;
    let (is_all_of_test, is_all_of_phrase) = (run.len() == own.len(), run.len() == phrase.words.len());
    let counts = match position {
        Position::Aside => false,
        Position::Key => is_all_of_test && is_all_of_phrase,
        Position::Input => is_all_of_test && is_all_of_phrase && !phrase.is_listed,
        Position::Expected => is_all_of_test || run.len() >= 3 || (is_all_of_phrase && !phrase.is_listed),
        Position::Stored if phrase.is_listed => false,
        Position::Stored => run.len() >= 3 || (is_all_of_phrase && (is_all_of_test || phrase.is_key || run.len() == 2)),
    };
    (counts && !run.is_empty()).then_some(run)
}

/// "quantity must be positive" follows from "price must be positive", once the prompt has said "quantity".
fn worded_like(old: &[String], new: &[String]) -> Option<Convention> {
    let mut differing = old.iter().zip(new).filter(|(old, new)| old != new);
    let (_, given) = differing.next().filter(|_| old.len() == new.len())?;
    let why = format!("It is worded like \"{}\".", old.join(" "));
    differing.next().is_none().then(|| Convention { given: given.clone(), why })
}
