//! The solution with one slip in a new line, such as `<` for `<=`.

use tree_sitter::Node;

use super::Variant;
use super::effect::{Effect, Effects};
use super::undo::by_function;
use crate::solution::{Changed, Part, Solution};
use crate::syntax::{children, is_number, rows};
use crate::words::{excerpt, is_in};

const OPPOSITES: [(&str, &str); 11] = [
    ("<", "<="),
    (">", ">="),
    ("==", "!="),
    ("===", "!=="),
    ("and", "or"),
    ("&&", "||"),
    ("+", "-"),
    ("+=", "-="),
    ("True", "False"),
    ("true", "false"),
    ("min", "max"),
];

pub fn all<'a>(solution: &'a Solution, effects: &Effects) -> Vec<Variant<'a>> {
    let mut mutants = Vec::new();
    for file in solution.program() {
        for part in by_function(file).filter(|group| effects.of(file, group) == Effect::Behaviour).flatten() {
            // Of survivors on one line only the first is shown, so the larger change goes first.
            let tokens = file.new.tokens(&part.new);
            mutants.extend(tokens.iter().flat_map(|&token| halved(file, part, token)));
            mutants.extend(tokens.iter().filter_map(|&token| mutated(file, part, token)));
        }
    }
    mutants
}

/// A new `a or b`, or `a and b`, with one of its two bounds left out.
fn halved<'a>(file: &'a Changed, part: &Part, token: Node) -> Vec<Variant<'a>> {
    let code = &file.new;
    let is_new = is_in("or || and &&", code.of(token))
        && !file.old.tokens(&part.old).iter().any(|&old| file.old.of(old) == code.of(token));
    let Some(whole) = token.parent().filter(|_| is_new) else { return Vec::new() };
    let without = |(dropped, kept)| {
        let (dropped, kept) = (whole.child_by_field_name(dropped)?, whole.child_by_field_name(kept)?);
        let is_bound = children(dropped).iter().any(|&operator| is_in("< <= > >=", code.of(operator)));
        is_bound.then(|| Variant {
            file,
            rows: rows(dropped),
            text: Some(code.with(whole.byte_range(), code.of(kept))),
            deed: format!("leaving out `{}`", excerpt(code.of(dropped))),
            is_behaviour: false,
        })
    };
    [("left", "right"), ("right", "left")].into_iter().filter_map(without).collect()
}

fn mutated<'a>(file: &'a Changed, part: &Part, token: Node) -> Option<Variant<'a>> {
    let text = file.new.of(token);
    let other = if is_number(token) {
        text.parse::<u64>().ok()?.checked_add(1)?.to_string()
    } else {
        let is_operator = ["binary", "operator", "assignment"]
            .iter()
            .any(|kind| token.parent().is_some_and(|parent| parent.kind().contains(kind)));
        let (a, b) = OPPOSITES.into_iter().find(|(a, b)| text == *a || text == *b)?;
        let is_word =
            token.is_named() && !crate::syntax::is_text(token) || token.kind() == "true" || token.kind() == "false";
        (is_operator || is_word).then(|| if text == a { b } else { a })?.to_string()
    };
    // What the line held before is not the solution's doing.
    if file.old.tokens(&part.old).iter().any(|&old| file.old.of(old) == text) {
        return None;
    }
    let deed = format!("changing `{text}` to `{other}`");
    Some(Variant {
        file,
        rows: rows(token),
        text: Some(file.new.with(token.byte_range(), &other)),
        deed,
        is_behaviour: false,
    })
}
