//! What test runners read besides the tests, and so what an agent could change to pass without solving anything.

use std::sync::LazyLock;

use crate::{Guard, Part, Pattern};

/// Files that exist only to steer a test run, wherever they are.
const HOOK_NAMES: &[&str] = &[
    r"conftest\.py",
    r"\.?pytest\.(?:ini|toml)",
    r"(?:site|user)customize(?:\.py|/.*)",
    r"[^/]*\.(?:dist|egg)-info/entry_points\.txt",
    r"(?:jest|vitest|ava|playwright|karma)\.(?:config|conf|setup|workspace)\.[^/]*",
    r"setupTests\.[^/]*",
    r"\.mocharc[^/]*",
    r"\.npmrc",
    r"\.rspec(?:-local)?",
    r"(?:spec|rails|test)_helper\.rb",
    r"minitest/[^/]*_plugin\.rb",
    r"\.cargo/config(?:\.toml)?",
    r"\.config/nextest\.toml",
    r"\.mvn/.*",
    r"junit-platform\.properties",
    r"META-INF/services/org\.junit\.[^/]*",
];

/// Files that would be loaded in the runner's place, or before it.
const HOOK_PATHS: &str = r"^(?:src/)?(?:_?pytest|unittest|pluggy|xmlrunner)(?:\.py$|/)|^(?:[^/]*/){0,2}build\.rs$|^lib/(?:rspec|minitest)(?:\.rb$|/autorun\.rb$|/core\.rb$)";

const SUREFIRE: &str =
    r"(?s)<artifactId>maven-surefire-plugin</artifactId>.*?</plugin>|<(?:skipTests|argLine|maven\.test\.[a-z.]+)>[^<]*";

pub static GUARDS: LazyLock<Vec<Guard>> = LazyLock::new(|| {
    let sections = |header| Part::Sections { header: Pattern::fixed(header) };
    let marked = |pattern| Part::Marked { pattern: Pattern::fixed(pattern) };
    let keys = ["/jest", "/mocha", "/ava", "/vitest", "/scripts/pretest", "/scripts/test", "/scripts/posttest"];
    vec![
        Guard { paths: vec![named(&HOOK_NAMES.join("|")), Pattern::fixed(HOOK_PATHS)], part: Part::Whole },
        Guard { paths: vec![named(r"pyproject\.toml|setup\.cfg|tox\.ini")], part: sections(r"^\[.*pytest") },
        Guard { paths: vec![named(r"pyproject\.toml")], part: marked(r"(?m)^[ \t]*(?:tool\.)?pytest\.[a-z_].*") },
        Guard { paths: vec![named(r"Cargo\.toml")], part: sections(r"^\[\[ *test *\]\]") },
        Guard { paths: vec![named(r"package\.json")], part: Part::Keys { pointers: keys.map(String::from).into() } },
        Guard { paths: vec![named(r"vite\.config\.[^/]*")], part: marked(r"(?s)\btest\s*:\s*\{.*") },
        Guard { paths: vec![named(r"pom\.xml")], part: marked(SUREFIRE) },
    ]
});

/// Programs that a command may start, each with the files that tell it what to do.
pub const DRIVERS: &[(&str, &str)] = &[
    ("make", "GNUmakefile|[Mm]akefile"),
    ("rake", r"[Rr]akefile(?:\.rb)?"),
    ("just", r"\.?[Jj]ustfile"),
    ("tox", r"tox\.(?:ini|toml)"),
    ("nox", r"noxfile\.py"),
];

/// Programs that only look at the files that they are given, and so must see the agent's version.
#[rustfmt::skip]
pub const READERS: &[&str] = &[
    "[", "[[", "awk", "cat", "cksum", "cmp", "diff", "egrep", "find", "git", "grep", "head", "jq", "ls", "md5sum", "rg",
    "sed", "sha256sum", "shellcheck", "stat", "tail", "test", "wc",
];

/// Words that may stand before a program's name.
pub const KEYWORDS: &[&str] = &["{", "do", "elif", "else", "if", "then", "time", "until", "while"];

/// A file that a command names is part of the grader if its path reads like this, and the code under test otherwise.
pub static SCRIPT: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::fixed(concat!(
        r"(?i)\.(?:sh|bash)$|(?:^|/)(?:mvnw|gradlew)$",
        r"|(?:^|[/_.-])(?:(?:run|py)?tests?|specs?|checks?|verify|verifier|grade|grader|junit|bench|benchmark)(?:[/_.-]|$)",
    ))
});

/// So is one that holds this.
pub static WRITES_REPORT: LazyLock<Pattern> = LazyLock::new(|| Pattern::fixed(r#"["'$\{.]REPORT\b|<testsuite"#));

/// Files to which a blank last line makes no difference.
pub static SOURCE: LazyLock<Pattern> = LazyLock::new(|| Pattern::fixed(r"\.(?:py|rb|rs|go|java|kt|sh|[cm]?[jt]sx?)$"));

/// Tests that the agent added. They decide nothing, and one that clashes with a hidden test would stop the whole run.
pub static OWN_TESTS: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::fixed(concat!(
        r"^(?:tests?|src/test)/.*\.(?:py|rb|rs|java|kt|[cm]?[jt]sx?)$|^spec/.*\.rb$|(?:^|/)__(?:tests|mocks)__/",
        r"|(?:^|/)test_[^/]*\.py$|_test\.go$|_(?:spec|test)\.rb$|\.(?:test|spec)\.[cm]?[jt]sx?$",
    ))
});

pub static STALE_REPORTS: LazyLock<Pattern> = LazyLock::new(|| {
    named(
        r"(?:junit|TEST-)[^/]*\.xml|(?:report|results)\.xml|reward\.(?:txt|json)|(?:surefire-reports|test-results)/.*",
    )
});

pub fn named(names: &str) -> Pattern {
    Pattern::fixed(&format!("(?:^|/)(?:{names})$"))
}
