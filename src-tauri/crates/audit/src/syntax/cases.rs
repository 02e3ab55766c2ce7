//! The single tests in a test file.

use std::ops::Range;

use tree_sitter::Node;

use super::literals::is_string;
use super::{Code, is_call, is_function, rows};
use crate::words::is_in;

pub struct Case {
    pub name: String,
    pub rows: Range<usize>,
}

impl Code {
    pub fn cases(&self) -> Vec<Case> {
        let case = |node: Node| {
            let name = self.test_function(node).or_else(|| self.test_call(node))?;
            let whole = node.parent().filter(|parent| parent.kind() == "decorated_definition").unwrap_or(node);
            Some(Case { name, rows: rows(whole) })
        };
        self.nodes(&self.all_rows()).filter_map(case).collect()
    }

    fn test_function(&self, node: Node) -> Option<String> {
        let name = self.of(Some(node).filter(|&node| is_function(node))?.child_by_field_name("name")?);
        let attributes = std::iter::successors(node.prev_sibling(), Node::prev_sibling)
            .take_while(|sibling| sibling.kind() == "attribute_item");
        let mut marks = attributes.chain(node.child(0).filter(|first| first.kind() == "modifiers"));
        let is_marked = marks.any(|mark| regex!(r"test\b|Test\b").is_match(self.of(mark)));
        (is_marked || name.starts_with("test") || name.starts_with("Test")).then(|| name.to_string())
    }

    /// Such as `it("adds up", ...)`.
    fn test_call(&self, node: Node) -> Option<String> {
        let callee = self.of(Some(node).filter(|&node| is_call(node))?.child(0)?).split(['.', '(']).next()?;
        let title = node.child_by_field_name("arguments")?.named_child(0).filter(|&title| is_string(title))?;
        is_in("it test specify scenario", callee).then(|| self.content(title).replace('\0', "…"))
    }

    /// The statements that can make a test fail, outermost first.
    pub fn assertions(&self) -> impl Iterator<Item = Node<'_>> {
        let opening =
            regex!(r"^(await )?(self\.|t\.)?(assert|expect\b|refute|Error|Fatal|fail\b)|^with [\w.]*[rR]aises");
        let is_statement = |node: &Node| node.kind().ends_with("_statement") || node.kind() == "call";
        self.nodes(&self.all_rows()).filter(is_statement).filter(|&node| opening.is_match(self.of(node)))
    }
}
