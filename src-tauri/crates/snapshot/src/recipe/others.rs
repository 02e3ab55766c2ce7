//! Ruby, Go, the JVM and Rust.

use taskwright_model::Result;

use super::{Project, Recipe, number_after};

const OLDEST_GO_MINOR: u32 = 23;

pub(super) fn ruby(project: &Project) -> Result<Option<Recipe>> {
    let is_bundled = project.has("Gemfile");
    let (image, run) = ("ruby:3.3", if is_bundled { "bundle exec " } else { "" });
    let bundle = ["command -v bundle || gem install bundler", "bundle install"].into_iter().filter(|_| is_bundled);
    if project.tests(&["rb"]).any(|path| path.file_name().ends_with("_spec.rb")) {
        let recipe =
            Recipe::new("RSpec", image, format!("{run}rspec --format json --out $REPORT"), "it has _spec.rb files");
        return Ok(Some(recipe.after(bundle.chain((!is_bundled).then_some("command -v rspec || gem install rspec")))));
    }
    let test =
        format!(r#"{run}ruby -Ilib -Itest -e 'Dir["test/**/{{test_*,*_test}}.rb"].each {{ |file| load file }}'"#);
    let helpers = || project.tests(&["rb"]).filter(|path| path.file_name().contains("helper"));
    let is_plain = project.mention("minitest/autorun", helpers().chain(project.tests(&["rb"]).take(5)))?.is_some()
        && project.mention("reporters", helpers())?.is_none();
    let recipe = match is_plain {
        true => Recipe::new("Minitest", image, format!("{test} -- -v > $REPORT"), "it has Ruby tests"),
        false => Recipe::new("Ruby", image, test, "it has Ruby tests").by_exit_code(),
    };
    let recipe = recipe.after(bundle);
    Ok(project.tests(&["rb"]).next().map(|_| recipe))
}

pub(super) fn go(project: &Project) -> Result<Option<Recipe>> {
    let minor = number_after(&project.text("go.mod")?, "\ngo 1.").unwrap_or(0).max(OLDEST_GO_MINOR);
    let recipe = Recipe::new("Go", format!("golang:1.{minor}"), "go test -json ./... > $REPORT", "it has go.mod");
    Ok(project.has("go.mod").then(|| recipe.after(["go mod download"])))
}

/// Both tools fetch their test plug-ins only when tests run, so set-up runs the tests once and removes what it built.
pub(super) fn jvm(project: &Project) -> Result<Option<Recipe>> {
    let gather =
        |reports: &str| format!("mkdir -p $REPORT; find . -path '*/{reports}/TEST-*.xml' -exec cp {{}} $REPORT ';'");
    if project.has("pom.xml") {
        let maven = "mvn -B -q test -Dmaven.test.failure.ignore=true";
        let test = format!("{maven} --offline; {}", gather("surefire-reports"));
        let clear = "find . -name pom.xml -execdir rm -rf target ';' || true";
        let install = |folder: &String| format!("mvn -B -q install -Dmaven.test.skip=true -f {folder}");
        let setup: Vec<_> =
            project.vendored(&["pom.xml"]).iter().map(install).chain([maven.into(), clear.into()]).collect();
        return Ok(Some(Recipe::new("Maven", "maven:3-eclipse-temurin-21", test, "it has pom.xml").after(setup)));
    }
    let Some(script) = ["build.gradle", "build.gradle.kts"].into_iter().find(|script| project.has(script)) else {
        return Ok(None);
    };
    let gradle = if project.has("gradlew") { "sh gradlew --no-daemon" } else { "gradle --no-daemon" };
    let test = format!("{gradle} --offline --continue test; {}", gather("test-results/test"));
    let recipe = Recipe::new("Gradle", "gradle:8-jdk21", test, format!("it has {script}"));
    Ok(Some(recipe.after([format!("{gradle} --continue test || true"), format!("{gradle} clean")])))
}

pub(super) fn rust(project: &Project) -> Result<Option<Recipe>> {
    let (image, build) = ("rust:1-slim", "cargo test --workspace --no-run");
    let recipe = if project.has(".config/nextest.toml") {
        let settings = r#"echo "profile.default.junit.path = '$REPORT'" > $REPORT.toml"#;
        let test = format!(
            "{settings}; cargo nextest run --workspace --offline --no-fail-fast --tool-config-file report:$REPORT.toml"
        );
        let install = "cargo nextest --version || cargo install --locked cargo-nextest";
        Recipe::new("nextest", image, test, "it has .config/nextest.toml").after([install, build])
    } else {
        let test = "cargo test --workspace --offline --no-fail-fast > $REPORT 2>&1";
        Recipe::new("cargo test", image, test, "it has Cargo.toml").after([build])
    };
    Ok(project.has("Cargo.toml").then_some(recipe))
}
