//! String literals, and what each one is for in a test.

use std::ops::Range;

use tree_sitter::Node;

use super::names::is_name;
use super::{Code, ancestors, children, comment_marker, is_call, is_docstring, is_field, is_import, is_text, row};
use crate::words::is_in;

/// Stands for a value that is put into a string.
const HOLE: char = '\0';

pub struct Literal {
    text: String,
    pub row: usize,
    pub is_pattern: bool,
    /// A docstring or a line for the log.
    pub is_prose: bool,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Compared with a result.
    Expected,
    /// Looks something up, or labels it.
    Key,
    /// Handed to the code under test.
    Input,
    /// In a variable or a table, so it could be either.
    Stored,
    /// A title, a failure's message, or text that must be absent.
    Aside,
}

impl Literal {
    pub fn whole(&self) -> String {
        self.text.replace(HOLE, "…")
    }

    pub fn fragments(&self) -> impl Iterator<Item = &str> {
        fragments(&self.text)
    }

    /// Whether it is a regular expression that takes more than one wording.
    pub fn is_lenient(&self) -> bool {
        regex!(r"[\w)]\|[\w(]").is_match(&self.text)
    }
}

/// The fixed stretches between a string's placeholders, escapes and wildcards.
pub fn fragments(text: &str) -> impl Iterator<Item = &str> {
    regex!(r"\x00|%(\(\w+\))?[-+#.\d]*[sdrfvqwx]|\$?\{[\w:.!?,<>]*\}|\\[A-Za-z]|\.[*+]|\[[^\]]*\][*+]").split(text)
}

impl Code {
    pub fn literals(&self, rows: &Range<usize>) -> Vec<Literal> {
        if self.language.is_none() {
            return rows.clone().flat_map(|row| self.literals_without_grammar(row)).collect();
        }
        let literal = |node: Node| Literal {
            text: self.content(node),
            row: row(node),
            is_pattern: node.kind() == "regex",
            is_prose: ancestors(node).any(|outer| is_docstring(outer) || is_import(outer) || self.is_chatter(outer)),
            position: self.position(node),
        };
        let is_whole = |node: &Node| node.parent().is_none_or(|parent| parent.kind() != "concatenated_string");
        self.nodes(rows).filter(|&node| is_string(node)).filter(is_whole).map(literal).collect()
    }

    /// The content of every string, which is much quicker to find than what each is for.
    pub fn strings(&self) -> impl Iterator<Item = String> {
        self.nodes(&self.all_rows()).filter(|&node| is_string(node)).map(|node| self.content(node))
    }

    /// What a script quotes, or the whole line of a data file or template.
    fn literals_without_grammar(&self, row: usize) -> Vec<Literal> {
        let line = self.line(row).trim();
        let literal = |text: &str| {
            let text = regex!(r"\$\w+").replace_all(text, "\0").into_owned();
            Literal { text, row, is_pattern: false, is_prose: false, position: Position::Stored }
        };
        match comment_marker(&self.path) {
            Some(marker) if line.starts_with(marker) => Vec::new(),
            _ if line.contains(['"', '\'']) => regex!(r#""[^"]*"|'[^']*'"#)
                .find_iter(line)
                .map(|at| literal(&line[at.start() + 1..at.end() - 1]))
                .collect(),
            Some(_) => regex!(r"--[a-z][\w-]+").find_iter(line).map(|flag| literal(flag.as_str())).collect(),
            None => vec![literal(line)],
        }
    }

    pub(super) fn content(&self, string: Node) -> String {
        let piece = |child: Node| match child.kind() {
            _ if is_text(child) => self.of(child).to_string(),
            "string" => self.content(child),
            "escape_sequence" => self.of(child).to_string(),
            "interpolation" | "template_substitution" => HOLE.to_string(),
            _ => String::new(),
        };
        children(string).into_iter().map(piece).collect()
    }

    fn position(&self, string: Node) -> Position {
        let mut inner = string;
        for outer in ancestors(string) {
            let is_first = outer.named_child(0) == Some(inner);
            match outer.kind() {
                "subscript" | "subscript_expression" | "element_reference" | "index_expression" if !is_first => {
                    return Position::Key;
                }
                "keyword_argument" if is_in("msg reason", outer.named_child(0).map_or("", |name| self.of(name))) => {
                    return Position::Aside;
                }
                "pair" if is_field(outer, "key", inner) => return Position::Key,
                "assert_statement" => return if is_first { Position::Expected } else { Position::Aside },
                "comparison_operator" => {
                    let is_negated = children(outer).iter().any(|part| matches!(part.kind(), "not in" | "!="));
                    // A script's `if` states when it fails.
                    let is_asserted = !ancestors(outer).take(2).any(|above| above.kind() == "if_statement");
                    return if is_negated && is_asserted { Position::Aside } else { Position::Expected };
                }
                "not_operator" => return Position::Aside,
                "binary_expression" | "binary" if self.compares(outer) => return Position::Expected,
                "argument_list" | "arguments" | "token_tree" => {
                    if let Some(callee) = self.callee(outer) {
                        let before = children(outer).into_iter().take_while(|&argument| argument != inner);
                        return position_in_call(callee, before.filter(|token| token.kind() == ",").count());
                    }
                }
                kind if kind.ends_with("statement") || kind.contains("block") => break,
                _ => {}
            }
            inner = outer;
        }
        Position::Stored
    }

    fn compares(&self, binary: Node) -> bool {
        binary.child_by_field_name("operator").is_some_and(|operator| is_in("== === != !== =~", self.of(operator)))
    }

    /// The text that comes before a list of arguments. The body of a Rust macro is only tokens.
    fn callee(&self, arguments: Node) -> Option<&str> {
        let call = arguments.parent()?;
        let start = match call.kind() {
            "token_tree" => arguments.prev_sibling().filter(|&name| is_name(name))?.start_byte(),
            kind if is_call(call) || kind == "macro_invocation" => call.start_byte(),
            _ => return None,
        };
        self.text.get(start..arguments.start_byte()).map(str::trim)
    }
}

pub(super) fn is_string(node: Node) -> bool {
    let kind = node.kind();
    let is_plain = matches!(kind, "string" | "concatenated_string" | "template_string" | "regex" | "heredoc_body");
    node.is_named() && (is_plain || kind.ends_with("string_literal"))
}

fn position_in_call(callee: &str, index: usize) -> Position {
    let name = callee.rsplit(['.', ':', ' ']).next().unwrap_or(callee);
    let titles =
        "it test describe context specify suite scenario Run subTest skip fail flunk print puts log panic! println!";
    let is_negated = regex!(r"(?:^|[_.])(?:not|refute|wont)(?:[_.]|$)|Not[A-Z]|^assertFalse").is_match(name)
        || callee.contains(".not.");
    let first_message = if is_in("assert assert! assertTrue ok", name) { 1 } else { 2 };
    let is_assertion = callee.contains("assert") || name.starts_with("must_");
    let is_matcher = regex!(
        r"^to[A-Z_]|^(eq|eql|Err|Some|Ok|from|vec!|search|compile|escape)$|(?i:raise|throws|rejects|match|contain|includ|equal|(starts?|ends?)_?with|has(pre|suf)fix)|(Error|Exception)$"
    );
    let is_message =
        is_assertion && index >= first_message && !callee.starts_with("assert.Equal") && !name.contains("called");
    if is_in(titles, name) || is_negated || is_message || regex!(r"^t\.(Error|Fatal|Log|Skip)").is_match(callee) {
        Position::Aside
    } else if is_in("get fetch dig has hasattr getattr key? Get", name) && index <= 1 {
        Position::Key
    } else if is_in("parametrize each", name) {
        Position::Stored
    } else if (is_assertion && !callee.ends_with(')')) || is_matcher.is_match(name) {
        Position::Expected
    } else {
        Position::Input
    }
}
