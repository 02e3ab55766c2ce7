//! Vitest, Jest, Mocha, tape and Node's own runner.

use serde_json::Value;
use taskwright_model::Result;

use super::{Project, Recipe};

const IMAGE: &str = "node:22-slim";
const MAX_TESTS_READ: usize = 50;
/// Each runner's name and program, and the options that make it report.
const RUNNERS: [(&str, &str, &str); 4] = [
    ("Vitest", "vitest", "--run --reporter=junit --outputFile=$REPORT"),
    ("Jest", "jest", "--ci --json --outputFile=$REPORT"),
    ("Mocha", "mocha", "--reporter xunit --reporter-option output=$REPORT"),
    ("tape", "tape", "> $REPORT"),
];
const NODE: &str = "--test-reporter=junit --test-reporter-destination=$REPORT";
/// Options that would wait, stop early or report elsewhere.
const DROPPED_FLAGS: [&str; 8] = ["--watch", "--watchAll", "watch", "--bail", "-b", "--coverage", "--ci", "--run"];
const DROPPED_OPTIONS: [&str; 6] =
    ["--reporter", "-R", "--reporters", "--outputFile", "--test-reporter", "--test-reporter-destination"];

pub(super) fn suggest(project: &Project) -> Result<Option<Recipe>> {
    let package: Value = serde_json::from_str(&project.text("package.json")?).unwrap_or_default();
    let scripts = package["scripts"].as_object().into_iter().flatten();
    let mut scripts: Vec<_> = scripts.filter(|(name, _)| name.contains("test") || *name == "unit").collect();
    scripts.sort_by_key(|(name, _)| name.len());
    let steps =
        scripts.iter().filter_map(|(_, script)| script.as_str()).flat_map(|script| script.split(['&', ';', '|']));
    let steps: Vec<Vec<_>> = steps.map(|step| step.split_whitespace().collect()).collect();

    let scripted = steps.iter().find_map(|step| from_script(step));
    let depends_on =
        |program: &str| ["devDependencies", "dependencies"].iter().any(|table| package[table][program].is_string());
    // tape finds no tests by itself, so only a script can tell how to run it.
    let installed = RUNNERS.iter().find(|(_, program, _)| depends_on(program) && *program != "tape").map(
        |(runner, program, report)| {
            Recipe::new(runner, IMAGE, format!("npx {program} {report}"), format!("package.json depends on {program}"))
        },
    );
    let own = project.mention("node:test", project.tests(&["js", "mjs", "cjs", "ts"]).take(MAX_TESTS_READ))?;
    let own =
        own.map(|file| Recipe::new("Node", IMAGE, format!("node --test {NODE}"), format!("{file} uses node:test")));
    let plain = package["scripts"]["test"].as_str().filter(|script| !script.contains("no test specified"));
    let plain =
        plain.map(|_| Recipe::new("npm test", IMAGE, "npm test", "package.json has a test script").by_exit_code());
    Ok(scripted.or(installed).or(own).or(plain).map(|recipe| recipe.after(install(project, &package))))
}

/// The step of a test script that starts a known runner, with its variables and arguments and our report.
fn from_script(step: &[&str]) -> Option<Recipe> {
    let variables = step.iter().skip_while(|word| **word == "cross-env").take_while(|word| word.contains('='));
    let variables: String = variables.map(|variable| format!("{variable} ")).collect();
    let after =
        |program: &str| step.iter().position(|word| word.trim_start_matches('_') == program).map(|at| &step[at + 1..]);
    let known = RUNNERS.iter().find_map(|(runner, program, report)| {
        Some((*runner, format!("npx {program} {}{report}", arguments(after(program)?))))
    });
    let own = || {
        let given = after("node").filter(|given| given.contains(&"--test"))?;
        Some(("Node", format!("node {NODE} {}", arguments(given)).trim_end().to_owned()))
    };
    let (runner, command) = known.or_else(own)?;
    Some(Recipe::new(runner, IMAGE, variables + &command, format!("a test script in package.json runs {runner}")))
}

fn arguments(given: &[&str]) -> String {
    let (mut words, mut kept) = (given.iter(), String::new());
    while let Some(word) = words.next() {
        let name = word.split('=').next().unwrap_or(word);
        if DROPPED_OPTIONS.contains(word) {
            words.next();
        } else if !DROPPED_FLAGS.contains(&name) && !DROPPED_OPTIONS.contains(&name) {
            kept += &format!("{word} ");
        }
    }
    kept
}

fn install(project: &Project, package: &Value) -> Option<&'static str> {
    let lists_any = |table: &&str| package[table].as_object().is_some_and(|packages| !packages.is_empty());
    if project.has("pnpm-lock.yaml") {
        Some("npx --yes pnpm@10 install")
    } else if package["workspaces"].is_null() && !["dependencies", "devDependencies"].iter().any(lists_any) {
        None
    } else {
        // Unlike `npm ci`, this forgives a lock file that is behind its manifest, and it reads yarn.lock too.
        Some("npm install --no-audit --no-fund")
    }
}
