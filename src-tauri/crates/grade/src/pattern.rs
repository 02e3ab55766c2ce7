//! Regular expressions that mean the same here and in the exported verifier.

use globset::GlobBuilder;
use regex::bytes::Regex;
use serde::{Serialize, Serializer};
use taskwright_model::{Error, Result, TreePath};

#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl Pattern {
    /// One of our own expressions.
    pub(crate) fn fixed(expression: &str) -> Self {
        Self(Regex::new(expression).expect("built-in patterns are valid"))
    }

    /// A glob as `.gitignore` reads it: with no slash it matches at any depth, and a folder takes in its contents.
    pub fn glob(glob: &str) -> Result<Self> {
        let invalid = |why: String| {
            Error::invalid(format!("`{glob}` is not a glob: {why}"))
                .in_file("task.toml")
                .hint("Write it like `src/**`.")
        };
        let plain = glob.trim().trim_end_matches('/');
        let rooted = plain.trim_start_matches("./").trim_start_matches('/');
        let whole = if plain.contains('/') || plain == "**" { rooted.to_owned() } else { format!("**/{plain}") };
        let built = GlobBuilder::new(&whole).literal_separator(true).build();
        let built = built.map_err(|error| invalid(error.kind().to_string()))?;
        let start = built.regex().strip_suffix('$').unwrap_or(built.regex());
        Regex::new(&format!("{start}(?:/|$)")).map(Self).map_err(|error| invalid(error.to_string()))
    }

    pub fn is_match(&self, text: impl AsRef<[u8]>) -> bool {
        self.0.is_match(text.as_ref())
    }

    pub(crate) fn matches<'a>(&self, text: &'a [u8]) -> Vec<&'a [u8]> {
        self.0.find_iter(text).map(|found| found.as_bytes()).collect()
    }
}

pub(crate) fn any_match(patterns: &[Pattern], path: &TreePath) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(path.as_bytes()))
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.as_str().trim_start_matches("(?-u)"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_as_in_gitignore() {
        for (glob, path, matches) in [
            ("*.md", "docs/a.md", true),
            ("docs", "docs/deep/a.md", true),
            ("docs/", "docs/a.md", true),
            ("docs", "docs2/a.md", false),
            ("src/*.py", "src/deep/a.py", false),
            ("./src/**", "src/deep/a.py", true),
            ("/setup.py", "sub/setup.py", false),
            ("**", "any/thing", true),
            ("报告/*", "报告/a.csv", true),
        ] {
            assert_eq!(Pattern::glob(glob).unwrap().is_match(path), matches, "{glob} on {path}");
        }
        assert!(Pattern::glob("a[").unwrap_err().message.contains("not a glob"));
    }
}
