//! The content digest by which Harbor's manifests, registry and job locks know a task.

use bstr::ByteSlice;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use taskwright_model::{Digest, Entry, Error, FileMode, Result, Tree, TreePath};

const HASHED: [&str; 8] =
    ["task.toml", "instruction.md", "README.md", "trajectory.json", "environment", "tests", "solution", "steps"];
const NEVER_HASHED: [&str; 7] = ["__pycache__/", "*.pyc", ".DS_Store", "*.swp", "*.swo", "*~", IGNORE_FILE];
const IGNORE_FILE: &str = ".harborignore";
const MOST_LINKS: usize = 40;

pub fn digest(task: &Tree) -> Result<Digest> {
    let mut rules = vec![matcher("", NEVER_HASHED)?];
    for (path, entry) in task.iter().filter(|(path, _)| path.file_name() == IGNORE_FILE) {
        let path = path.to_text();
        if path.starts_with("tests/") || path.starts_with("solution/") {
            rules.push(matcher(path.trim_end_matches(IGNORE_FILE), entry.blob.read_text()?.lines())?);
        }
    }
    let mut listing = Vec::new();
    for (path, _) in task.iter() {
        let text = path.to_text();
        let rooted = std::path::PathBuf::from(format!("/{text}"));
        let ignores = |rule: &Gitignore| {
            rooted.starts_with(rule.path()) && rule.matched_path_or_any_parents(&rooted, false).is_ignore()
        };
        let is_hashed = text.split('/').next().is_some_and(|top| HASHED.contains(&top)) && !rules.iter().any(ignores);
        if is_hashed && let Some(file) = followed(task, path)? {
            listing.extend([path.as_bytes(), format!("\0{}\n", file.blob.digest()).as_bytes()].concat());
        }
    }
    Ok(Digest::of(listing))
}

fn matcher<'a>(folder: &str, lines: impl IntoIterator<Item = &'a str>) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(format!("/{folder}"));
    for line in lines {
        // Like git, Harbor passes over a line that is no pattern.
        let _ = builder.add_line(None, line);
    }
    builder.build().map_err(Error::internal)
}

/// The file that `path` leads to, if it is one.
fn followed<'a>(task: &'a Tree, path: &TreePath) -> Result<Option<&'a Entry>> {
    let mut path = path.as_bytes().to_vec();
    for _ in 0..MOST_LINKS {
        let link = match task.get(&path) {
            Some(entry) if entry.mode == FileMode::Link => entry.blob.read()?,
            other => return Ok(other),
        };
        let mut parts: Vec<_> = path.split_str("/").collect();
        parts.pop();
        for part in link.split_str("/").filter(|part| !matches!(*part, b"" | b".")) {
            if part == b".." { parts.truncate(parts.len().saturating_sub(1)) } else { parts.push(part) }
        }
        path = bstr::join("/", parts);
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_harbor_publishes_counts() {
        let published = [("task.toml", "a"), ("tests/test.sh", "b")];
        let unpublished = [
            ("receipt.json", "x"),
            ("tests/__pycache__/m.py", "x"),
            ("environment/notes~", "x"),
            ("tests/.harborignore", "*.log"),
            ("tests/deep/run.log", "x"),
        ];
        let plain = digest(&Tree::of(published).unwrap()).unwrap();
        assert_eq!(digest(&Tree::of(published.into_iter().chain(unpublished)).unwrap()).unwrap(), plain);
        let more = published.into_iter().chain([("environment/run.log", "x")]);
        assert_ne!(digest(&Tree::of(more).unwrap()).unwrap(), plain);
    }
}
