//! Source files, parsed where there is a grammar. The grammars name their nodes much alike, so one set of questions
//! serves them all.

mod cases;
mod files;
mod literals;
mod names;

use std::ops::Range;

use tree_sitter::{Node, Parser};

pub use files::{code_in, comment_marker, extension, file_name, file_stem, without_comments};
pub use literals::{Literal, Position, fragments};
pub use names::{Binding, Usage, is_name};

/// Larger files are generated, and are treated as plain text.
const PARSE_LIMIT: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Ruby,
    Go,
    Java,
    Rust,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match extension(path) {
            "py" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" => Self::JavaScript,
            "ts" | "mts" | "cts" | "tsx" => Self::TypeScript,
            "rb" | "rake" => Self::Ruby,
            "go" => Self::Go,
            "java" => Self::Java,
            "rs" => Self::Rust,
            _ => return None,
        })
    }

    fn grammar(self, path: &str) -> tree_sitter::Language {
        match self {
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript if path.ends_with(".tsx") => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Ruby => tree_sitter_ruby::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        }
        .into()
    }

    /// A statement that does nothing.
    pub fn no_op(self) -> &'static str {
        match self {
            Self::Python => "pass",
            Self::Ruby => "nil",
            _ => "{}",
        }
    }

    /// The body of a function that does none of its work, and still compiles.
    pub fn empty_body(self) -> &'static str {
        match self {
            Self::Go => "{ panic(0) }",
            Self::Rust => "{ panic!() }",
            Self::Java => "{ throw new Error(); }",
            _ => self.no_op(),
        }
    }
}

pub struct Code {
    pub path: String,
    pub text: String,
    pub language: Option<Language>,
    tree: Option<tree_sitter::Tree>,
    line_starts: Vec<usize>,
}

impl Code {
    pub fn new(path: &str, text: String) -> Self {
        let language = Language::of(path).filter(|_| text.len() <= PARSE_LIMIT);
        let tree = language.and_then(|language| {
            let mut parser = Parser::new();
            parser.set_language(&language.grammar(path)).ok()?;
            parser.parse(&text, None)
        });
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path: path.into(), text, language, tree, line_starts }
    }

    pub fn has_errors(&self) -> bool {
        self.tree.as_ref().is_some_and(|tree| tree.root_node().has_error())
    }

    pub fn of(&self, node: Node) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The bytes of some lines, counted from 0.
    pub fn bytes_of(&self, rows: &Range<usize>) -> Range<usize> {
        let start_of = |row: usize| self.line_starts.get(row).copied().unwrap_or(self.text.len());
        start_of(rows.start)..start_of(rows.end)
    }

    pub fn lines(&self, rows: &Range<usize>) -> &str {
        &self.text[self.bytes_of(rows)]
    }

    pub fn line(&self, row: usize) -> &str {
        self.lines(&(row..row + 1))
    }

    pub fn all_rows(&self) -> Range<usize> {
        0..self.line_starts.len()
    }

    pub fn with(&self, bytes: Range<usize>, replacement: &str) -> String {
        [&self.text[..bytes.start], replacement, &self.text[bytes.end..]].concat()
    }

    /// The nodes that touch `rows`, parents first. What `skip` accepts is left out whole.
    fn walk(&self, rows: &Range<usize>, mut skip: impl FnMut(Node) -> bool) -> Vec<Node<'_>> {
        let mut stack: Vec<_> = self.tree.iter().map(tree_sitter::Tree::root_node).collect();
        let mut found = Vec::new();
        while let Some(node) = stack.pop() {
            if rows.is_empty() || row(node) >= rows.end || node.end_position().row < rows.start || skip(node) {
                continue;
            }
            found.push(node);
            if !is_token(node) {
                stack.extend(children(node).into_iter().rev());
            }
        }
        found
    }

    pub fn nodes(&self, rows: &Range<usize>) -> impl Iterator<Item = Node<'_>> + use<'_> {
        self.walk(rows, |_| false).into_iter()
    }

    /// The nodes that touch `rows` and can make a difference to what the program does.
    pub fn live_nodes(&self, rows: &Range<usize>) -> impl Iterator<Item = Node<'_>> + use<'_> {
        self.walk(rows, |node| self.is_inert(node)).into_iter()
    }

    /// As `nodes`, without what is inside the bodies of functions.
    fn outline(&self) -> Vec<Node<'_>> {
        let mut bodies = Vec::new();
        self.walk(&self.all_rows(), |node| {
            let body = node.child_by_field_name("body").filter(|_| is_function(node));
            bodies.extend(body.map(|body| body.id()));
            bodies.pop_if(|body| *body == node.id()).is_some()
        })
    }

    pub fn tokens(&self, rows: &Range<usize>) -> Vec<Node<'_>> {
        self.live_nodes(rows).filter(|&node| is_token(node) && rows.contains(&row(node))).collect()
    }

    fn is_inert(&self, node: Node) -> bool {
        let kind = node.kind();
        if !node.is_named() {
            return matches!(kind, "(" | ")" | "," | ";" | ":" | "->" | "\"" | "'" | "`" | "\n" | "as");
        }
        let is_annotation = matches!(
            kind,
            "type"
                | "type_annotation"
                | "type_arguments"
                | "type_parameters"
                | "predefined_type"
                | "interface_declaration"
                | "type_alias_declaration"
                | "type_alias_statement"
        );
        let is_quote = matches!(kind, "string_start" | "string_end");
        kind.contains("comment")
            || is_annotation
            || is_quote
            || is_import(node)
            || is_docstring(node)
            || self.is_chatter(node)
    }

    /// Logging, version numbers, lists of exports, hints to tools and inline tests: tests are right to leave them alone.
    fn is_chatter(&self, node: Node) -> bool {
        let pattern = regex!(
            r#"(?x)^(
                ([\w@]+\.)*_*(?i:log|logger|logging|console)\.(?i:debug|info|warn|warning|trace|error|exception)f?\b
                | (log::|tracing::)?(debug|info|warn|trace)!
                | ((export|const|let|var|pub)\s+)*_*(?i:version)(_info)?_*\s*(:[^=]+)?=\s*["'(]\d
                | __all__\b | require(_relative)?\s+["'] | (const|let|var)\s[^=]+=\s*require\(
                | (module\.exports\s*=|export)\s*\{[\w\s,]*\} | if\s+(\w+\.)?TYPE_CHECKING | \w+\s*=\s*(\w+\.)?TypeVar\(
                | \w+\s*=\s*logging\.getLogger | @(Override|SuppressWarnings) | mod\s+tests\b | if\s+__name__\s*==
                | \#!?\[(allow|inline|must_use|doc|cfg\(test)
            )"#
        );
        let is_statement = node.kind().ends_with("_statement") || node.kind().ends_with("_declaration");
        (is_statement
            || matches!(
                node.kind(),
                "call" | "assignment" | "mod_item" | "attribute_item" | "marker_annotation" | "annotation"
            ))
            && pattern.is_match(self.of(node))
    }

    /// The rows that hold only the heading of a function or a class.
    pub fn headings(&self, lines: &Range<usize>) -> Vec<usize> {
        let heading = |node: Node| Some(row(node)..row(node.child_by_field_name("body")?).max(row(node) + 1));
        let is_long = |node: &Node| rows(*node).len() > 1 && (is_function(*node) || node.kind().starts_with("class"));
        self.nodes(lines).filter(is_long).filter_map(heading).flatten().collect()
    }

    /// The innermost function that holds the first of `rows`.
    pub fn function_at(&self, rows: &Range<usize>) -> Option<Node<'_>> {
        self.nodes(&(rows.start..rows.start + 1)).filter(|&node| is_function(node)).last()
    }

    /// The outermost function that holds all of `lines`, or the gap that they mark.
    pub fn function_around(&self, lines: &Range<usize>) -> Option<Node<'_>> {
        let tokens = self.tokens(lines);
        let (first, last) = match (tokens.first(), tokens.last()) {
            (Some(&first), Some(&last)) => (row(first), row(last)),
            _ => (lines.start.checked_sub(1)?, lines.start - 1),
        };
        self.nodes(&(first..first + 1)).find(|&node| is_function(node) && rows(node).contains(&last))
    }
}

/// How many blocks and operations hold a token. Indenting a line or adding brackets changes it.
pub fn nesting(token: Node) -> usize {
    ancestors(token)
        .filter(|outer| ["block", "binary", "operator"].iter().any(|kind| outer.kind().contains(kind)))
        .count()
}

/// Counted from 0.
pub fn row(node: Node) -> usize {
    node.start_position().row
}

pub fn rows(node: Node) -> Range<usize> {
    row(node)..node.end_position().row + 1
}

pub fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

pub fn ancestors(node: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(node.parent(), Node::parent)
}

fn is_field(parent: Node, field: &str, node: Node) -> bool {
    parent.child_by_field_name(field) == Some(node)
}

fn is_token(node: Node) -> bool {
    node.child_count() == 0 || is_text(node)
}

/// The characters between a string's quotes.
pub fn is_text(node: Node) -> bool {
    let kind = node.kind();
    kind.ends_with("_content") || kind.ends_with("_fragment") || kind == "regex_pattern"
}

pub fn is_number(node: Node) -> bool {
    let kind = node.kind();
    node.is_named() && (kind == "number" || kind == "int_literal" || kind.contains("integer") || kind.contains("float"))
}

pub fn is_function(node: Node) -> bool {
    let is_method = matches!(node.kind(), "method" | "singleton_method" | "method_definition" | "method_declaration");
    let is_literal = matches!(node.kind(), "function_expression" | "arrow_function" | "func_literal");
    let is_declared = matches!(
        node.kind(),
        "function_definition"
            | "function_declaration"
            | "generator_function_declaration"
            | "constructor_declaration"
            | "function_item"
    );
    is_method || is_literal || is_declared
}

pub fn is_call(node: Node) -> bool {
    matches!(
        node.kind(),
        "call" | "call_expression" | "new_expression" | "method_invocation" | "object_creation_expression"
    )
}

pub fn is_import(node: Node) -> bool {
    node.kind().contains("import_") && !node.kind().ends_with("_prefix") || node.kind() == "use_declaration"
}

fn is_docstring(node: Node) -> bool {
    node.kind() == "expression_statement" && node.named_child(0).is_some_and(|first| first.kind() == "string")
}
