//! The names that a file defines, and the names that it uses.

use std::ops::Range;

use tree_sitter::Node;

use super::{Code, ancestors, is_field, is_function, is_import, row, rows};
use crate::words::is_in;

pub struct Name<'a, Role> {
    pub text: &'a str,
    pub row: usize,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A function, class, constant or field, which other files can reach.
    Item,
    Parameter,
    /// A key of an object, or a symbol.
    Key,
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// Reached through something else, or imported.
    Member,
    Keyword,
    Key,
    Bare,
}

impl Code {
    pub fn definitions(&self, rows: &Range<usize>) -> Vec<Name<'_, Binding>> {
        self.names(rows, |node| self.binding(node))
    }

    pub fn uses(&self, rows: &Range<usize>) -> Vec<Name<'_, Usage>> {
        self.names(rows, |node| Some(usage(node)))
    }

    /// Each function, class and constant, with the rows that define it. Fields that methods set are left out.
    pub fn items(&self) -> Vec<(&str, Range<usize>)> {
        let names =
            self.outline().into_iter().filter(|&node| is_name(node) && self.binding(node) == Some(Binding::Item));
        let is_field =
            |node: Node| node.kind() == "instance_variable" || node.prev_sibling().is_some_and(|dot| dot.kind() == ".");
        let item = |node: Node| Some((self.of(node), rows(node.parent()?)));
        names.filter(|&node| !is_field(node) || node.parent().is_some_and(is_function)).filter_map(item).collect()
    }

    pub fn is_definition(&self, name: Node) -> bool {
        self.binding(name).is_some()
    }

    fn names<Role>(&self, rows: &Range<usize>, role: impl Fn(Node) -> Option<Role>) -> Vec<Name<'_, Role>> {
        let text = |node| self.of(node).trim_start_matches([':', '@']);
        let named = |node| Some(Name { text: text(node), row: row(node), role: role(node)? });
        self.nodes(rows).filter(|&node| is_name(node)).filter_map(named).collect()
    }

    fn binding(&self, node: Node) -> Option<Binding> {
        let parent = node.parent()?;
        let (kind, outer) = (parent.kind(), parent.parent());
        let by_scope = || if ancestors(parent).any(is_scope) { Binding::Local } else { Binding::Item };
        let is_assigned = |target: Node| {
            target.parent().is_some_and(|whole| whole.kind().contains("assignment") && is_field(whole, "left", target))
        };
        let is_value = ["value", "type", "right"].iter().any(|field| is_field(parent, field, node));
        match node.kind() {
            "simple_symbol" => return (kind != "block_argument").then_some(Binding::Key),
            "hash_key_symbol" => return outer.filter(|outer| outer.kind() == "hash").map(|_| Binding::Key),
            "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => return Some(Binding::Key),
            "instance_variable" => return is_assigned(node).then_some(Binding::Item),
            _ => {}
        }
        if kind.contains("parameter") || kind == "assignment_pattern" {
            (!is_value).then_some(Binding::Parameter)
        } else if kind == "lambda_expression" || is_field(parent, "parameter", node) {
            Some(Binding::Parameter)
        } else if matches!(kind, "pair" | "pair_pattern") {
            is_field(parent, "key", node).then_some(Binding::Key)
        } else if matches!(kind, "attribute" | "member_expression") {
            (is_assigned(parent) && node.prev_sibling().is_some()).then_some(Binding::Item)
        } else if matches!(kind, "export_specifier" | "enum_body") || is_field(parent, "property", node) {
            Some(Binding::Item)
        } else if is_assigned(node) || (is_field(parent, "name", node) && is_declaration(parent)) {
            Some(by_scope())
        } else {
            let binds =
                is_field(parent, "pattern", node) || (is_field(parent, "left", node) && kind.starts_with("for"));
            let unpacks = kind.contains("pattern")
                || outer.is_some_and(|outer| {
                    is_in("short_var_declaration range_clause", outer.kind()) && is_field(outer, "left", parent)
                });
            (binds || unpacks).then_some(Binding::Local)
        }
    }
}

pub fn is_name(node: Node) -> bool {
    let kind = node.kind();
    let is_ruby_name = matches!(kind, "constant" | "simple_symbol" | "hash_key_symbol" | "instance_variable");
    node.child_count() == 0 && (kind.contains("identifier") || is_ruby_name)
}

fn is_scope(node: Node) -> bool {
    is_function(node) || node.kind() == "do_block"
}

fn is_declaration(node: Node) -> bool {
    let endings = ["_definition", "_declaration", "_declarator", "_item", "_spec", "_signature", "_elem"];
    let others = "class module method singleton_method enum_variant enum_constant enum_assignment type_alias";
    endings.iter().any(|ending| node.kind().ends_with(ending)) || is_in(others, node.kind())
}

fn usage(node: Node) -> Usage {
    let Some(parent) = node.parent() else { return Usage::Bare };
    let follows_dot = node.prev_sibling().is_some_and(|dot| matches!(dot.kind(), "." | "::" | "&." | "optional_chain"));
    let is_go_key = parent.kind() == "literal_element" && parent.next_sibling().is_some_and(|next| next.kind() == ":");
    match node.kind() {
        "shorthand_property_identifier_pattern" => Usage::Member,
        "simple_symbol" | "hash_key_symbol" | "shorthand_property_identifier" => Usage::Key,
        _ if follows_dot || ancestors(node).take(4).any(is_import) => Usage::Member,
        _ if parent.kind() == "keyword_argument" && is_field(parent, "name", node) => Usage::Keyword,
        _ if is_go_key || is_field(parent, "key", node) || is_field(parent, "field", node) => Usage::Key,
        _ => Usage::Bare,
    }
}
