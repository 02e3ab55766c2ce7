//! The solution with one part taken back: a function's changes, one of them, or one new statement.

use std::ops::Range;

use similar::TextDiff;
use tree_sitter::Node;

use super::Variant;
use super::effect::{Effect, Effects, is_used_outside};
use crate::solution::{Changed, Part, Solution};
use crate::syntax::{Code, Language, is_function, row, rows};
use crate::words::{excerpt, is_in, squashed};

/// Larger parts are rewrites, whose lines do not pair up.
const MOST_LINES_TO_PAIR: usize = 30;

/// The share of their characters that two forms of one line have in common.
const ALIKE: f32 = 0.6;

/// Larger parts come first, so that what is inside an untested one need not be reported again.
pub fn all<'a>(solution: &'a Solution, effects: &Effects) -> Vec<Variant<'a>> {
    let (mut whole, mut finer) = (Vec::new(), Vec::new());
    for file in solution.program().filter(|file| !file.is_deleted) {
        for group in by_function(file) {
            let effect = effects.of(file, group);
            let is_support = |part: &Part| effects.is_support(solution, file, part);
            if effect != Effect::None && !group.iter().all(is_support) {
                whole.push(undone(file, group, effect));
            }
            if effect != Effect::Behaviour {
                continue;
            }
            let pieces: Vec<_> = group
                .iter()
                .flat_map(|part| line_by_line(file, part))
                .flat_map(|piece| one_by_one(file, piece))
                .collect();
            for piece in pieces.iter().filter(|piece| pieces.len() > 1 && !is_support(piece)).map(std::slice::from_ref)
            {
                let only_moves = squashed(file.old.lines(&piece[0].old)) == squashed(file.new.lines(&piece[0].new));
                if !only_moves && effects.of(file, piece) == Effect::Behaviour {
                    let effect = if is_reworked(file, &piece[0], group) { Effect::Unclear } else { Effect::Behaviour };
                    finer.push(undone(file, piece, effect));
                }
            }
            finer.extend(emptied_around(file, &group[0]));
            for part in group {
                let nodes = file.new.live_nodes(&part.new).filter(|&node| contains(&part.new, &rows(node)));
                let variants = nodes
                    .filter_map(|node| emptied(solution, effects, file, node).or_else(|| removed(file, part, node)));
                finer.extend(variants.filter(|variant| effects.is_news(solution, file, &variant.rows)));
            }
        }
    }
    whole.extend(finer);
    whole
}

/// The file's parts, with those of one function together.
pub fn by_function(file: &Changed) -> impl Iterator<Item = &[Part]> {
    let function = |part: &Part| file.new.function_around(&part.new).map(row);
    file.parts.chunk_by(move |a, b| function(a).is_some() && function(a) == function(b))
}

fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

fn likeness(file: &Changed, old_row: usize, new_row: usize) -> f32 {
    TextDiff::from_chars(file.old.line(old_row).trim(), file.new.line(new_row).trim()).ratio()
}

/// Whether `piece` is half of an edit: lines that give way to others in the function, or that take their place.
fn is_reworked(file: &Changed, piece: &Part, group: &[Part]) -> bool {
    let removed = group.iter().filter(|part| part.new.is_empty()).flat_map(|part| part.old.clone());
    let replaces = |row: usize| removed.clone().take(MOST_LINES_TO_PAIR).any(|old| likeness(file, old, row) >= ALIKE);
    piece.new.is_empty() || (piece.old.is_empty() && piece.new.clone().all(replaces))
}

/// Two changes on neighbouring lines make one part. This cuts it where an old line has a like new one.
fn line_by_line(file: &Changed, part: &Part) -> Vec<Part> {
    let mut pieces = Vec::new();
    let (mut old, mut new) = (part.old.start, part.new.start);
    for row in part.old.clone().filter(|_| part.old.len().max(part.new.len()) <= MOST_LINES_TO_PAIR) {
        let twins = (new..part.new.end)
            .map(|other| (other, likeness(file, row, other)))
            .filter(|(_, likeness)| *likeness >= ALIKE);
        if let Some((twin, _)) = twins.min_by(|a, b| b.1.total_cmp(&a.1)) {
            pieces.push(Part { old: old..row, new: new..twin });
            pieces.push(Part { old: row..row + 1, new: twin..twin + 1 });
            (old, new) = (row + 1, twin + 1);
        }
    }
    pieces.push(Part { old: old..part.old.end, new: new..part.new.end });
    pieces.retain(|piece| !piece.old.is_empty() || !piece.new.is_empty());
    pieces
}

/// Cuts added lines into their statements, branches or entries. A long table is one thing, and tests may sample it.
fn one_by_one(file: &Changed, piece: Part) -> Vec<Part> {
    let code = &file.new;
    let fills_lines = |node: &Node| {
        squashed(code.lines(&rows(*node))).trim_end_matches(',') == squashed(code.of(*node)).trim_end_matches(',')
    };
    let is_one_thing = |node: &Node| {
        node.is_named() && !node.kind().contains("block") && !is_in("body_statement statement_list", node.kind())
    };
    let mut nodes: Vec<_> = code
        .live_nodes(&piece.new)
        .filter(|&node| contains(&piece.new, &rows(node)))
        .filter(is_one_thing)
        .filter(fills_lines)
        .collect();
    nodes.dedup_by(|inner, outer| inner.end_byte() <= outer.end_byte());
    let is_table = nodes.len() > 3 && nodes.iter().all(|&node| code.lines(&rows(node)).trim_end().ends_with(','));
    if file.is_created || !piece.old.is_empty() || nodes.len() < 2 || is_table {
        return vec![piece];
    }
    nodes.into_iter().map(|node| Part { old: piece.old.clone(), new: rows(node) }).collect()
}

fn undone<'a>(file: &'a Changed, parts: &[Part], effect: Effect) -> Variant<'a> {
    let first = Changed::live_rows(&file.new, &parts[0].new).first().copied().unwrap_or(parts[0].new.start);
    Variant {
        file,
        rows: first..parts[parts.len() - 1].new.end,
        text: (!file.is_created).then(|| compilable(&file.new, file.without(parts))),
        deed: "undoing the change".into(),
        is_behaviour: effect == Effect::Behaviour,
    }
}

/// A new function that nothing else in the solution calls, with no body.
fn emptied<'a>(solution: &Solution, effects: &Effects, file: &'a Changed, node: Node) -> Option<Variant<'a>> {
    let name = file.new.of(Some(node).filter(|&node| is_function(node))?.child_by_field_name("name")?);
    if effects.existed(name) || is_used_outside(solution, name, file, &rows(node)) {
        return None;
    }
    let text = file.new.with(node.child_by_field_name("body")?.byte_range(), file.new.language?.empty_body());
    let is_incidental = name.starts_with('_') || is_in("main toString String fmt to_s inspect hashCode hash", name);
    let deed = format!("emptying `{name}`");
    Some(Variant {
        file,
        rows: rows(node),
        text: Some(compilable(&file.new, text)),
        deed,
        is_behaviour: !is_incidental,
    })
}

/// The function that `part` changes, with no body. Tests that let this pass only wait for a crash.
fn emptied_around<'a>(file: &'a Changed, part: &Part) -> Option<Variant<'a>> {
    let function = file.new.function_around(&part.new).filter(|&function| !contains(&part.new, &rows(function)))?;
    let text = file.new.with(function.child_by_field_name("body")?.byte_range(), file.new.language?.empty_body());
    let deed = format!("emptying `{}`", file.new.of(function.child_by_field_name("name")?));
    // A fix that only takes something out may be all there is to test.
    let is_behaviour = !part.new.is_empty();
    Some(Variant { file, rows: rows(function), text: Some(compilable(&file.new, text)), deed, is_behaviour })
}

/// A new check or call, taken out.
fn removed<'a>(file: &'a Changed, part: &Part, node: Node) -> Option<Variant<'a>> {
    let code = &file.new;
    let is_check =
        is_in("if_statement if_expression if unless if_modifier unless_modifier", node.kind()) && node.is_named();
    let is_call = node.kind() == "expression_statement" && node.named_child(0).is_some_and(crate::syntax::is_call);
    let is_else_branch = node.prev_sibling().is_some_and(|before| before.kind() == "else");
    if !(is_check || is_call) || is_else_branch || node.child_by_field_name("alternative").is_some() {
        return None;
    }
    let function = code.function_around(&rows(node))?;
    let is_added_to_old_code = !contains(&part.new, &rows(function)) && part.old.is_empty();
    // In new code, a check that only leaves early is often a short cut to the same result.
    let leaves_early = regex!(
        r#"(?s)\b(return|continue|break|next)\b[\s;}]*(\[\]|\{\}|""|''|0|0\.0|None|null|nil|[fF]alse|[a-z_]+)?[\s;}]*(end|(if|unless) .*)?$"#
    );
    let refuses = regex!(r"\b(raise|throw|Err\(|errors\.New|Errorf)").is_match(code.of(node));
    let is_behaviour = is_added_to_old_code || refuses || (is_check && !leaves_early.is_match(code.of(node)));
    let text = compilable(code, code.with(node.byte_range(), code.language?.no_op()));
    let deed = format!("removing `{}`", excerpt(code.of(node).lines().next()?));
    Some(Variant { file, rows: rows(node), text: Some(text), deed, is_behaviour })
}

/// Go refuses an import that is no longer used, and that would pass for a test's doing.
fn compilable(code: &Code, text: String) -> String {
    if code.language != Some(Language::Go) {
        return text;
    }
    let blank_if_unused = |import: &regex::Captures| {
        let is_used = text.contains(&format!("{}.", &import[3])) || !code.text.contains(&format!("{}.", &import[3]));
        format!("{}{}{}", &import[1], if is_used { "" } else { "_ " }, &import[2])
    };
    regex!(r#"(?m)^(import |\t)("(?:[\w.-]+/)*(\w+)")$"#).replace_all(&text, blank_if_unused).into_owned()
}
