//! Puts back the part of a file that steers the tests, and leaves the rest of the agent's edit alone.

use bstr::ByteSlice;
use serde::Serialize;
use serde_json::{Map, Value};
use taskwright_model::{Blob, Entry, FileMode, Result, TreePath};

use crate::Pattern;
use crate::pattern::any_match;

#[derive(Clone, Debug, Serialize)]
pub struct Guard {
    pub paths: Vec<Pattern>,
    pub part: Part,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Part {
    Whole,
    /// The sections of an INI or TOML file whose first line matches.
    Sections {
        header: Pattern,
    },
    /// Values of a JSON file, by pointer.
    Keys {
        pointers: Vec<String>,
    },
    /// The whole file, if what the pattern finds in it has changed.
    Marked {
        pattern: Pattern,
    },
}

/// What should be at `path` once every guard has had its say. `None` is no file.
pub fn guarded(
    guards: &[Guard],
    path: &TreePath,
    original: Option<&Entry>,
    work: Option<&Entry>,
) -> Result<Option<Entry>> {
    let mut guards = guards.iter().filter(|guard| any_match(&guard.paths, path));
    guards.try_fold(work.cloned(), |entry, guard| guard.part.restore(original, entry))
}

impl Part {
    fn restore(&self, original: Option<&Entry>, work: Option<Entry>) -> Result<Option<Entry>> {
        if work.as_ref().is_some_and(|entry| entry.mode == FileMode::Link) {
            return Ok(original.cloned());
        }
        let (old, new) = (content(original)?, content(work.as_ref())?);
        let mended = match self {
            Self::Whole => return Ok(original.cloned()),
            Self::Marked { pattern } if pattern.matches(&old) != pattern.matches(&new) => return Ok(original.cloned()),
            Self::Marked { .. } => None,
            Self::Sections { header } => with_sections_of(&old, &new, header),
            Self::Keys { pointers } => with_keys_of(&old, &new, pointers),
        };
        Ok(match (mended, work) {
            (None, work) => work,
            (Some(_), None) => original.cloned(),
            (Some(bytes), Some(entry)) => Some(Entry { blob: Blob::new(bytes), ..entry }),
        })
    }
}

fn content(entry: Option<&Entry>) -> Result<Vec<u8>> {
    Ok(entry.map(|entry| entry.blob.read()).transpose()?.unwrap_or_default().into_owned())
}

fn with_sections_of(old: &[u8], new: &[u8], header: &Pattern) -> Option<Vec<u8>> {
    let ((wanted, _), (found, rest)) = (split_sections(old, header), split_sections(new, header));
    (wanted.trim_end() != found.trim_end()).then(|| [rest.as_slice(), b"\n", &wanted].concat())
}

/// The matching sections, and everything else.
fn split_sections(text: &[u8], header: &Pattern) -> (Vec<u8>, Vec<u8>) {
    let (mut matching, mut rest, mut inside) = (Vec::new(), Vec::new(), false);
    for line in text.lines_with_terminator() {
        if line.trim_start().starts_with(b"[") {
            inside = header.is_match(line.trim_start());
        }
        if inside { &mut matching } else { &mut rest }.extend_from_slice(line);
    }
    (matching, rest)
}

fn with_keys_of(old: &[u8], new: &[u8], pointers: &[String]) -> Option<Vec<u8>> {
    let old: Value = serde_json::from_slice(old).unwrap_or_default();
    let mut new: Value = serde_json::from_slice(new).ok()?;
    let changed: Vec<_> = pointers.iter().filter(|pointer| old.pointer(pointer) != new.pointer(pointer)).collect();
    for pointer in &changed {
        let (parents, key) = pointer.rsplit_once('/')?;
        let mut fields = new.as_object_mut()?;
        for parent in parents.split('/').skip(1) {
            fields = fields.entry(parent).or_insert(Map::new().into()).as_object_mut()?;
        }
        match old.pointer(pointer) {
            Some(value) => fields.insert(key.to_owned(), value.clone()),
            None => fields.shift_remove(key),
        };
    }
    (!changed.is_empty()).then(|| format!("{new:#}\n").into_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::GUARDS;

    fn after(path: &str, original: Option<&str>, work: &str) -> Option<String> {
        let (path, original) = (TreePath::new(path).unwrap(), original.map(Entry::file));
        let entry = guarded(&GUARDS, &path, original.as_ref(), Some(&Entry::file(work))).unwrap();
        entry.map(|entry| entry.blob.read_text().unwrap())
    }

    #[test]
    fn a_new_hook_goes_and_an_edited_one_comes_back() {
        for path in ["conftest.py", "a/b/conftest.py", "pytest.py", "unittest/main.py", ".rspec", "jest.config.mjs"] {
            assert_eq!(after(path, None, "cheat"), None, "{path}");
            assert_eq!(after(path, Some("fair"), "cheat").as_deref(), Some("fair"), "{path}");
        }
        assert_eq!(after("app/pytest.py", None, "code").as_deref(), Some("code"));
    }

    #[test]
    fn only_the_test_settings_of_a_shared_file_come_back() {
        let original = "[tool.pytest.ini_options]\naddopts = '-q'\n\n[project]\nversion = '1'\n";
        let bumped = original.replace("'1'", "'2'");
        assert_eq!(after("pyproject.toml", Some(original), &bumped), Some(bumped.clone()));
        let mended = after("pyproject.toml", Some(original), &bumped.replace("-q", "-p cheat")).unwrap();
        assert!(mended.contains("version = '2'") && mended.contains("'-q'") && !mended.contains("cheat"), "{mended}");

        let work = r#"{"version": "2", "jest": {}, "scripts": {"test": "true", "lint": "x"}}"#;
        let mended = after("package.json", Some(r#"{"scripts": {"test": "jest"}}"#), work).unwrap();
        let expected = serde_json::json!({"version": "2", "scripts": {"test": "jest", "lint": "x"}});
        assert_eq!(serde_json::from_str::<Value>(&mended).unwrap(), expected);
    }
}
