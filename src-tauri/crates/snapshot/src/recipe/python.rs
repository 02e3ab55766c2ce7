//! pytest and unittest.

use std::sync::LazyLock;

use regex::Regex;
use taskwright_model::Result;
use toml::Value;

use super::{Project, Recipe, number_after};
use crate::conventions::pattern;

const DEFAULT_MINOR: u32 = 12;
/// What projects call the dependencies of their tests, the most exact first.
const GROUPS: [&str; 4] = ["tests", "test", "testing", "dev"];
const SETTINGS: [&str; 5] = ["pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "setup.py"];
const MAX_TESTS_READ: usize = 200;

static TEST_REQUIREMENTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(requirements[-_/.](test\w*|dev)|(test\w*|dev)[-_/]requirements)\.txt$"));

pub(super) fn suggest(project: &Project) -> Result<Option<Recipe>> {
    let pyproject = Value::Table(project.text("pyproject.toml")?.parse().unwrap_or_default());
    let oldest = at(&pyproject, "project.requires-python").and_then(Value::as_str);
    let minor = oldest.and_then(|range| number_after(&range.replace(' ', ""), ">=3.")).unwrap_or(0).max(DEFAULT_MINOR);
    let image = format!("python:3.{minor}-slim");

    let is_installed = at(&pyproject, "build-system").is_some() || project.has("setup.py");
    let mut packages = requirements(project, &pyproject, is_installed)?;
    let in_src = !is_installed && project.code(&["py"]).any(|path| path.as_bytes().starts_with(b"src/"));
    let python = if in_src { "PYTHONPATH=src python" } else { "python" };

    let tests: Vec<_> =
        project.tests(&["py"]).filter(|path| path.file_name().contains("test")).take(MAX_TESTS_READ).collect();
    let named = match project.mention("pytest", SETTINGS)? {
        None => project.mention("pytest", &tests)?,
        named => named,
    };
    let uses_pytest = named.is_some() || packages.iter().any(|package| package.contains("pytest"));
    let mut are_cases = !tests.is_empty();
    for path in &tests {
        are_cases &= path.file_name().starts_with("test") && project.text(path)?.contains("TestCase");
    }
    let unittest = |command: &str, reason: &str| {
        Recipe::new("unittest", &image, format!("{python} {command} > $REPORT 2>&1"), reason)
    };
    let recipe = if project.mention("django", ["tests/runtests.py"])?.is_some() {
        unittest("tests/runtests.py -v 2 --parallel 1", "it has tests/runtests.py")
    } else if project.has("manage.py") && !uses_pytest {
        unittest("manage.py test -v 2 --noinput", "it has manage.py")
    } else if let Some(start) = discovery_start(project).filter(|_| are_cases && !uses_pytest) {
        unittest(&format!("-m unittest discover -v{start}"), "its tests are TestCase classes")
    } else {
        if !packages.iter().any(|package| package == "pytest") {
            packages.push("pytest".into());
        }
        // Without the flag, one test file that cannot be imported would keep every other from running.
        let test = format!("{python} -m pytest -q --continue-on-collection-errors --junitxml=$REPORT");
        Recipe::new("pytest", &image, test, named.map_or("it is Python".into(), |file| format!("{file} names pytest")))
    };
    let words = shlex::try_join(packages.iter().map(String::as_str)).unwrap_or_default();
    Ok(Some(recipe.after((!words.is_empty()).then(|| format!("pip install {words}")))))
}

/// The option with which `unittest discover` finds every test, if there is one. It enters only packages.
fn discovery_start(project: &Project) -> Option<String> {
    let folders =
        project.tests(&["py"]).map(|path| path.to_text().rsplit_once('/').map(|(folder, _)| folder.to_owned()));
    let folders: Vec<_> = folders.map(Option::unwrap_or_default).collect();
    let is_reached = |folder: &str| {
        let above = folder.match_indices('/').map(|(slash, _)| &folder[..slash]);
        folder.is_empty() || above.chain([folder]).all(|package| project.has(&format!("{package}/__init__.py")))
    };
    if folders.iter().all(|folder| is_reached(folder)) {
        return Some(String::new());
    }
    let only = ["tests", "test"].into_iter().find(|name| folders.iter().all(|folder| folder == name));
    only.map(|name| format!(" -s {name}"))
}

/// The arguments of `pip install`. The project is installed in place, so that tests see the agent's edits.
fn requirements(project: &Project, pyproject: &Value, is_installed: bool) -> Result<Vec<String>> {
    let group = |table: &str| GROUPS.into_iter().find(|name| at(pyproject, &format!("{table}.{name}")).is_some());
    let (mut words, extra) =
        (project.vendored(&["pyproject.toml", "setup.py"]), group("project.optional-dependencies"));
    if is_installed {
        let legacy = project.text("setup.py")? + &project.text("setup.cfg")?;
        let extras = legacy.split_once("extras_require").map_or("", |(_, extras)| extras);
        let is_extra = |name: &&str| {
            [format!("\"{name}\":"), format!("'{name}':"), format!("\n{name} =")].iter().any(|key| extras.contains(key))
        };
        let extra = extra.or_else(|| GROUPS.into_iter().find(is_extra));
        words.extend(["-e".to_owned(), extra.map_or(".".into(), |extra| format!(".[{extra}]"))]);
    } else {
        words.extend(listed(pyproject, "project.dependencies", 0));
        words.extend(
            extra.iter().flat_map(|name| listed(pyproject, &format!("project.optional-dependencies.{name}"), 0)),
        );
    }
    words.extend(
        group("dependency-groups").iter().flat_map(|name| listed(pyproject, &format!("dependency-groups.{name}"), 0)),
    );
    let poetry = group("tool.poetry.group").map(|name| format!("tool.poetry.group.{name}.dependencies"));
    let poetry = at(pyproject, poetry.as_deref().unwrap_or("tool.poetry.dev-dependencies")).and_then(Value::as_table);
    words.extend(poetry.into_iter().flat_map(|packages| packages.keys().cloned()));

    let mut files: Vec<_> =
        project.0.paths().map(|path| path.to_text()).filter(|path| TEST_REQUIREMENTS.is_match(path)).collect();
    files.sort_by_key(|path| path.contains("dev"));
    let main = project.has("requirements.txt").then_some("requirements.txt");
    words.extend(main.into_iter().chain(files.first().map(|file| &**file)).flat_map(|file| ["-r".into(), file.into()]));
    Ok(words)
}

/// A list of requirements, with the groups that it includes.
fn listed(pyproject: &Value, key: &str, depth: usize) -> Vec<String> {
    let items = at(pyproject, key).and_then(Value::as_array).filter(|_| depth < 4).into_iter().flatten();
    let expand = |item: &Value| match item.get("include-group").and_then(Value::as_str) {
        Some(group) => listed(pyproject, &format!("dependency-groups.{group}"), depth + 1),
        None => item.as_str().map(str::to_owned).into_iter().collect(),
    };
    items.flat_map(expand).collect()
}

fn at<'a>(document: &'a Value, key: &str) -> Option<&'a Value> {
    key.split('.').try_fold(document, |table, name| table.get(name))
}
