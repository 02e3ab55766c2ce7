//! What a path or its first bytes say about a file.

use std::sync::LazyLock;

use regex::Regex;
use taskwright_model::TreePath;

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed")
}

static TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
        (^|/) ( [Tt]ests? | specs? | __tests__ | __mocks__ | __snapshots__ | __fixtures__ | testdata | test[-_]data
              | (unit|integration|functional|e2e)[-_]?tests? | e2e | cypress | testFixtures ) /
        | ^ testing/
        | (^|/) ( test_[^/]*\.(py|rb) | tests?\.(py|rs|[cm]?[jt]s) | conftest\.py | test-[^/]*\.[cm]?[jt]s ) $
        | ( _tests?\.(py|go|rb|rs|[cm]?[jt]s) | _spec\.rb | [.-](test|spec)\.[cm]?[jt]sx? | \.snap ) $
        | [a-z0-9] Tests? \.(java|kt|scala|cs|php) $",
    )
});

/// Names of files and folders that tools leave behind and can make again.
pub const LITTER_NAMES: [&str; 18] = [
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
    ".nox",
    ".venv",
    ".hypothesis",
    ".eggs",
    ".ipynb_checkpoints",
    "node_modules",
    ".nyc_output",
    ".turbo",
    ".parcel-cache",
    ".gradle",
    ".DS_Store",
    ".coverage",
    ".eslintcache",
];
pub const LITTER_SUFFIXES: [&str; 4] = [".egg-info", ".pyc", ".pyo", ".tsbuildinfo"];
/// A folder that holds one of these is a virtual environment or a cache, whatever it is called.
pub const LITTER_MARKERS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];
/// A folder that is a build's output when this file is beside it.
pub const BUILD_FOLDERS: [(&str, &str); 4] =
    [("target", "pom.xml"), ("target", "Cargo.toml"), ("build", "setup.py"), ("build", "pyproject.toml")];

/// Whether this is a test, or a fixture or helper kept with the tests.
pub fn is_test_path(path: &str) -> bool {
    TEST.is_match(path)
}

/// Whether this is, or is inside, something that tools leave behind and can make again.
pub fn is_litter(path: &str) -> bool {
    path.split('/').any(|name| LITTER_NAMES.contains(&name) || LITTER_SUFFIXES.iter().any(|end| name.ends_with(end)))
}

pub(crate) fn is_git_path(path: &TreePath) -> bool {
    path.as_bytes().split(|byte| *byte == b'/').any(|part| part.eq_ignore_ascii_case(b".git"))
}

/// Git's rule.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(8000)].contains(&0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_told_from_code() {
        let tests = "tests/data/a.json pkg/test_a.py a_test.go src/a.test.tsx spec/a_spec.rb src/test/java/A.java \
            src/parser/tests/lexer.rs conftest.py app/tests.py test.js";
        let code = "src/latest.py contest/a.py src/attest.go lib/testing.rb Contest.java docs/testing.md inspect.js";
        assert_eq!(tests.split(' ').find(|path| !is_test_path(path)), None);
        assert_eq!(code.split(' ').find(|path| is_test_path(path)), None);
    }
}
