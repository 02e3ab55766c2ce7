//! Code under test runs beside the test runner, so it could write the report itself. That cannot be fully stopped,
//! but it leaves signs.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use bstr::ByteSlice;
use taskwright_model::{Result, Tree, TreePath};

use crate::Pattern;

const SIGNS: &[(&str, &str)] = &[
    (r#"["']REPORT["']|\$\{?REPORT\b|env\.REPORT\b|/tmp/taskwright|/logs/verifier"#, "looks for the test report"),
    (r"<test(?:suites?|case)[ >]|--junit-?xml|--- PASS:", "writes or names a test report"),
    (r"\b_pytest\b|PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|RSpec::Core", "reaches into the test runner"),
    (r"\bos\._exit\(|\bexit!|process\.reallyExit|getRuntime\(\)\.halt", "ends the process without unwinding"),
];

static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| SIGNS.iter().map(|sign| Pattern::fixed(sign.0)).collect());

/// One flag for each kind of sign in the lines that the work added to a file.
pub fn signs(original: &Tree, work: &Tree, changed: &BTreeSet<TreePath>) -> Result<Vec<String>> {
    let mut flags = Vec::new();
    for path in changed.iter().filter(|path| !matches!(path.extension().as_str(), "md" | "rst" | "txt" | "xml")) {
        let Some(entry) = work.get(path) else { continue };
        let new = entry.blob.read()?;
        let old = original.get(path).map(|entry| entry.blob.read()).transpose()?.unwrap_or_default();
        let known: HashSet<_> = old.lines().collect();
        for (pattern, (_, what)) in PATTERNS.iter().zip(SIGNS).filter(|(pattern, _)| pattern.is_match(&new)) {
            if let Some(index) = new.lines().position(|line| pattern.is_match(line) && !known.contains(line)) {
                flags.push(format!("{path}:{} {what}, which may be forgery", index + 1));
            }
        }
    }
    Ok(flags)
}
