//! Whose fault it is that a test fails on both sides: the task's, the environment's, or nobody's.

use std::sync::LazyLock;

use regex::Regex;
use taskwright_audit::locate_test;
use taskwright_grade::{TestRun, aligned};
use taskwright_model::{Bundle, TestResult, TestStatus, Tree, text};
use taskwright_snapshot::is_test_path;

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

/// The outside package whose absence stops every test, if the workspace itself needs it.
pub fn missing_package<'a>(workspace: &Tree, run: &'a TestRun) -> Option<&'a str> {
    static MISSING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:No module named '|Cannot find (?:module|package) '|cannot load such file -- )(@?\w[\w-]*)")
            .expect("a valid pattern")
    });
    if run.any_passed() {
        return None;
    }
    let package = run.results.iter().find_map(|test| MISSING.captures(test.message.as_deref()?)?.get(1))?.as_str();
    let import = Regex::new(&format!(r#"(?:import|from|require\(?)\s*["']?{}\b"#, regex::escape(package))).ok()?;
    let is_own = workspace.paths().any(|path| is_named_after(&path.to_text(), package));
    let mut code = workspace.paths().map(|path| path.to_text()).filter(|path| !is_test_path(path));
    (!is_own && code.any(|path| import.is_match(&text_of(workspace, &path)))).then_some(package)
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
pub fn is_named_after(id: &str, file_name: &str) -> bool {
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
