//! Tells the failing tests that `hidden/` adds or changes from those that were failing anyway.

use taskwright_audit::locate_test;
use taskwright_grade::{TestRun, aligned};
use taskwright_model::{Bundle, TestResult, TestStatus, Tree, text};

/// `alone` is a run on the workspace without the hidden tests. It is empty if the command needs them to run at all.
pub fn is_unrelated(bundle: &Bundle, test: &TestResult, alone: &TestRun) -> bool {
    let (workspace, hidden) = (&bundle.agent.workspace, &bundle.grader.hidden);
    let failed_alone =
        aligned([test.id.as_str()], &alone.results).iter().any(|result| result.status == TestStatus::Failed);
    if !failed_alone && !alone.results.is_empty() {
        return false;
    }
    match locate_test(bundle, &test.id) {
        Some((file, line)) => match file.strip_prefix("hidden/") {
            Some(path) => text_of(workspace, path).contains(&block_at(&text_of(hidden, path), line)),
            None => true,
        },
        None => {
            let mut changed = hidden.iter().filter(|(path, entry)| workspace.get(path.as_bytes()) != Some(entry));
            failed_alone && !changed.any(|(path, _)| is_named_after(&test.id, &path.file_name()))
        }
    }
}

fn text_of(tree: &Tree, path: &str) -> String {
    text::normalised(&tree.get(path).and_then(|entry| entry.blob.read_text().ok()).unwrap_or_default())
}

/// The line at `line`, the decorators above it, and all that is indented below it.
fn block_at(source: &str, line: u32) -> String {
    let lines: Vec<_> = source.lines().collect();
    let start = (line as usize).saturating_sub(1).min(lines.len().saturating_sub(1));
    let depth = |line: &str| line.len() - line.trim_start().len();
    let is_decorator = |line: &str| line.trim_start().starts_with(['@', '#']);
    let Some(head) = (start..lines.len()).find(|&index| !is_decorator(lines[index])) else { return source.to_owned() };
    let is_inside =
        |line: &&&str| line.trim().is_empty() || depth(line) > depth(lines[head]) || line.trim_start().starts_with(')');
    let above = lines[..start].iter().rev().take_while(|line| is_decorator(line)).count();
    let below = lines[head + 1..].iter().take_while(is_inside).count();
    lines[start - above..=head + below].join("\n").trim_end().to_owned()
}

/// A file that fails to load is reported under its own name.
fn is_named_after(id: &str, file_name: &str) -> bool {
    let stem = file_name.split('.').next().unwrap_or_default();
    id.split(|letter: char| ":./ ".contains(letter)).any(|part| part == stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_ends_where_the_next_test_starts() {
        let source = "import x\n\n@slow\ndef test_a(\n    db,\n):\n    one()\n\n    two()\n\ndef test_b():\n    pass\n";
        assert_eq!(block_at(source, 4), "@slow\ndef test_a(\n    db,\n):\n    one()\n\n    two()");
        assert_eq!(block_at(source, 3), block_at(source, 4));
        assert_eq!(block_at("", 9), "");
    }
}
