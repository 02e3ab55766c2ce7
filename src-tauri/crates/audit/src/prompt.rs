//! Prompt lint: does it hold the solution's code, point at the place or the cause, or read like a specification?

use std::ops::Range;

use serde::{Deserialize, Serialize};
use taskwright_model::text::line_at;
use taskwright_model::{Finding, FindingCode};
use ts_rs::TS;

use crate::Answer;
use crate::solution::{Changed, Solution};
use crate::syntax::{Binding, code_in, file_name, rows};
use crate::words::{excerpt, solid, spans, squashed};

/// Shorter code, counted without its layout, is as likely to be the prompt's own wording.
const SHORTEST_CODE: usize = 7;
const SHORTEST_PASSAGE: usize = 20;

/// Offsets count UTF-16 units, as editors in a browser do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct PromptSpan {
    pub from: u32,
    pub to: u32,
}

impl PromptSpan {
    pub fn of(prompt: &str, bytes: &Range<usize>) -> Self {
        let units = |end: usize| prompt[..end].encode_utf16().count() as u32;
        Self { from: units(bytes.start), to: units(bytes.end) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct PromptMark {
    pub from: u32,
    pub to: u32,
    pub code: FindingCode,
    pub message: String,
}

impl PromptMark {
    pub fn new(prompt: &str, bytes: &Range<usize>, finding: &Finding) -> Self {
        let PromptSpan { from, to } = PromptSpan::of(prompt, bytes);
        Self { from, to, code: finding.code, message: finding.message.clone() }
    }
}

pub struct Lint {
    pub finding: Finding,
    places: Vec<Range<usize>>,
}

impl Lint {
    fn new(prompt: &str, places: Vec<Range<usize>>, finding: Finding) -> Option<Self> {
        Some(Self { finding: finding.at("prompt.md", line_at(prompt, places.first()?.start)), places })
    }

    pub fn marks(&self, prompt: &str) -> impl Iterator<Item = PromptMark> {
        self.places.iter().map(|place| PromptMark::new(prompt, place, &self.finding))
    }
}

/// What a prompt could give away.
pub struct Giveaways {
    /// The solution's new logic, an expression or a line each, squashed.
    logic: Vec<String>,
    /// The existing files that it changes.
    files: Vec<String>,
}

impl Giveaways {
    pub fn new(solution: &Solution, answer: &Answer) -> Self {
        let definitions =
            solution.program().flat_map(|file| file.parts.iter().flat_map(|part| file.new.definitions(&part.new)));
        let interface: Vec<_> = definitions.filter(|name| name.role == Binding::Item).map(|name| name.text).collect();
        let logic = solution.program().flat_map(|file| [new_logic(file, &interface, answer), passages(file)]);
        let logic = logic.flatten().collect();
        let files = solution.program().filter(|file| !file.is_created).map(|file| file.new.path.clone()).collect();
        Self { logic, files }
    }

    pub fn lint(&self, prompt: &str) -> Vec<Lint> {
        [self.quoted_code(prompt), self.named_file(prompt), stated_cause(prompt), specification(prompt)]
            .into_iter()
            .flatten()
            .collect()
    }

    fn quoted_code(&self, prompt: &str) -> Option<Lint> {
        let offsets: Vec<_> = solid(prompt).flat_map(|(at, character)| at..at + character.len_utf8()).collect();
        let text = squashed(prompt);
        let place = |code: &String| text.find(code).map(|at| offsets[at]..offsets[at + code.len() - 1] + 1);
        let mut places: Vec<_> = self.logic.iter().filter_map(place).collect();
        places.sort_by_key(|place| (place.start, std::cmp::Reverse(place.end)));
        places.dedup_by(|inner, outer| inner.end <= outer.end);
        let message = format!("the prompt holds the solution's code: `{}`", excerpt(&prompt[places.first()?.clone()]));
        let mend = "Say what goes wrong or what is wanted, and leave the code to the agent.";
        Lint::new(prompt, places, Finding::new(FindingCode::PromptGivesAnswer, message).mend(mend))
    }

    fn named_file(&self, prompt: &str) -> Option<Lint> {
        let mentions = regex!(r"[A-Za-z0-9_./-]+\.[A-Za-z]\w*").find_iter(prompt);
        let is_changed = |mention: &str| self.files.iter().any(|file| file_name(file) == file_name(mention));
        let places: Vec<_> = mentions.filter(|mention| is_changed(mention.as_str())).map(|at| at.range()).collect();
        let message = format!("the prompt names `{}`, which the solution changes", &prompt[places.first()?.clone()]);
        let mend =
            "Finding the place is part of the work. Name what the user sees, unless a colleague would name the file.";
        Lint::new(prompt, places, Finding::new(FindingCode::PromptStyle, message).mend(mend))
    }
}

/// New expressions and statements that do something. Signatures, messages and calls of the new interface are left
/// out, since a fair prompt often has to state them.
fn new_logic(file: &Changed, interface: &[&str], answer: &Answer) -> Vec<String> {
    let old = squashed(&file.old.text);
    let states_interface = |code: &str| {
        let callee = regex!(r"^(?:return |await |new )*(?:\w+\.)*(\w+)\([^()]*\);?$").captures(code);
        callee.is_some_and(|callee| interface.contains(&&callee[1]))
            || regex!(r"^(raise|throw|@|class |def |func |(pub |export |async )*(fn|function) )|^(return )?(new )?[\w.]*(Error|Exception|Errorf|New|Err)\b").is_match(code)
    };
    let is_logic = |code: &&str| {
        let unquoted = regex!(r#""[^"]*"|'[^']*'"#).replace_all(code, "");
        let acts =
            regex!(r"[\w)\]]\(|[-+*/%<>=!]=|[\w)\]] ?[-+*/%<>] ?[\w(]|&&|\|\||\?\?|(\{| do) ?\|\w| (and|or|if|is|in) ")
                .is_match(&unquoted);
        let is_bare_call = regex!(r"^[\w.]+\([\w.]*\)$").is_match(&unquoted);
        acts && !is_bare_call && spans(&unquoted).count() >= 2 && squashed(&unquoted).len() >= SHORTEST_CODE
    };
    let mut pieces = Vec::new();
    for part in &file.parts {
        let headings = file.new.headings(&part.new);
        let rows = Changed::live_rows(&file.new, &part.new).into_iter().filter(|row| !headings.contains(row));
        pieces.extend(rows.map(|row| code_in(&file.new.path, file.new.line(row)).trim().trim_end_matches([':', '{'])));
        let is_expression = |kind: &str| {
            kind.contains("call")
                || kind.contains("binary")
                || kind.ends_with("_operator")
                || kind == "method_invocation"
        };
        let expressions = file.new.live_nodes(&part.new).filter(|node| is_expression(node.kind()));
        // `amount <= 0` and `price * count` are how anyone would say it.
        let is_more_than_a_phrase = |code: &&str| !code.contains('\n') && spans(code).count() > 2;
        pieces.extend(expressions.map(|node| file.new.of(node)).filter(is_more_than_a_phrase));
    }
    let pieces = pieces.into_iter().filter(is_logic).filter(|code| !states_interface(code));
    // "if amount <= 0" is also plain English, so a bare condition counts only with what follows it.
    let whole = |code: &str| match regex!(r"^(if|unless|while) \(?[\w.]+ ?(<=?|>=?|[=!]==?|is( not)?|in) ?[\w.]+\)? ?$")
        .is_match(code)
    {
        true => file.new.text.find(code).map_or(String::new(), |at| file.new.text[at..].lines().take(2).collect()),
        false => code.to_string(),
    };
    let pieces = pieces.map(|code| squashed(&whole(code)));
    pieces.filter(|code| !old.contains(code) && !answer.is_rightly_held(code)).collect()
}

/// Each change inside an existing function, with the line before it or after it. That shows a fix whose lines say
/// little alone, such as one that only moves a call.
fn passages(file: &Changed) -> Vec<String> {
    let (code, old) = (&file.new, squashed(&file.old.text));
    let mut passages = Vec::new();
    for part in file.parts.iter().filter(|part| !Changed::live_rows(code, &part.new).is_empty()) {
        let Some(function) = code.function_around(&part.new).map(rows) else { continue };
        let with_neighbours = [part.new.start.saturating_sub(1)..part.new.end, part.new.start..part.new.end + 1];
        let is_in_body = |rows: &Range<usize>| function.start < part.new.start && rows.end <= function.end;
        passages.extend(with_neighbours.iter().filter(|rows| is_in_body(rows)).map(|rows| squashed(code.lines(rows))));
        passages.retain(|passage| *passage != squashed(code.lines(&part.new)));
    }
    passages.retain(|passage| passage.len() >= SHORTEST_PASSAGE && !old.contains(passage));
    passages
}

fn stated_cause(prompt: &str) -> Option<Lint> {
    let phrases = regex!(
        r"(?i)\b(root cause is|the (bug|cause|culprit|mistake) is (in|that|on)|the (fix|solution) is( to)?|to fix (it|this),|is caused by|(on|at) line \d+|(change|replace) `[^`]+` (to|with) `[^`]+`)|根本?原因是|根因是|第 ?\d+ ?行"
    );
    let places: Vec<_> = phrases.find_iter(prompt).map(|phrase| phrase.range()).collect();
    let message = format!("the prompt points at the cause or the fix: \"{}\"", &prompt[places.first()?.clone()]);
    Lint::new(
        prompt,
        places,
        Finding::new(FindingCode::PromptStyle, message).mend("Describe the symptom, and let the agent find the cause."),
    )
}

fn specification(prompt: &str) -> Option<Lint> {
    let headings = regex!(
        r"(?im)^[#*\s]*(requirements|acceptance criteria|specification|implementation( notes| steps)?|验收标准)[*:：\s]*$"
    );
    let places: Vec<_> =
        headings.find_iter(prompt).chain(regex!(r"\b(MUST|SHALL)\b").find_iter(prompt)).map(|at| at.range()).collect();
    let items: Vec<_> = regex!(r"(?m)^ *(\d+[.)]|[-*]) ").find_iter(prompt).map(|item| item.range()).collect();
    if items.len() + 3 * places.len() < 8 {
        return None;
    }
    let finding = Finding::new(FindingCode::PromptStyle, "the prompt reads like a specification").mend(
        "Ask as a colleague would, in a few sentences. Keep the names that tests need, and drop what is obvious.",
    );
    Lint::new(prompt, if places.is_empty() { items } else { places }, finding)
}
