//! What package manifests and lock files say: the project's own names, its people and its dependencies.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use taskwright_model::Result;

use super::credits::{is_licence, is_open_licence};
use super::setup_py;
use crate::detect::pattern;
use crate::setting::{Setting, file_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ecosystem {
    Npm,
    Python,
    Cargo,
    Ruby,
    Go,
    Maven,
    Composer,
}

#[derive(Clone, Debug)]
pub struct Dependency {
    pub name: String,
    pub ecosystem: Ecosystem,
    pub manifest: String,
    /// The URL or registry that it comes from, where one is given.
    pub from: Option<String>,
}

#[derive(Default)]
pub struct Manifests {
    /// The packages that the tree itself holds.
    pub own: Vec<String>,
    /// Those that are not examples or fixtures.
    pub products: Vec<String>,
    /// Names and addresses, as in `Pat Quill <pat@corp.net>`.
    pub credits: Vec<String>,
    pub urls: Vec<String>,
    pub dependencies: Vec<Dependency>,
    /// Earlier releases of its own packages, which a lock file pins for some other package.
    pub own_releases: Vec<Dependency>,
    /// Whether the root has an open licence, and whether anything says that the project is not published all the same.
    is_licensed_openly: bool,
    is_marked_private: bool,
}

pub fn ecosystem_of(path: &str) -> Option<Ecosystem> {
    Some(match file_name(path) {
        "package.json" | "package-lock.json" | "npm-shrinkwrap.json" | "yarn.lock" | "pnpm-lock.yaml" => Ecosystem::Npm,
        "pyproject.toml" | "setup.py" | "setup.cfg" | "tox.ini" | "Pipfile" | "poetry.lock" | "uv.lock"
        | "PKG-INFO" => Ecosystem::Python,
        "Cargo.toml" | "Cargo.toml.orig" | "Cargo.lock" => Ecosystem::Cargo,
        "Gemfile" | "Gemfile.lock" => Ecosystem::Ruby,
        "go.mod" => Ecosystem::Go,
        "pom.xml" | "build.gradle" | "build.gradle.kts" => Ecosystem::Maven,
        "composer.json" => Ecosystem::Composer,
        name if name.ends_with(".gemspec") => Ecosystem::Ruby,
        name if path.contains("requirements") && (name.ends_with(".txt") || name.ends_with(".in")) => Ecosystem::Python,
        _ => return None,
    })
}

/// A package's name as registries compare it.
pub fn canonical(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

impl Manifests {
    pub fn read(&mut self, path: &str, ecosystem: Ecosystem, text: &str) {
        let is_sample = taskwright_snapshot::is_test_path(path)
            || path.split('/').any(|folder| matches!(folder, "examples" | "example" | "docs" | "benches"));
        let mut file = Manifest { all: self, path, ecosystem, is_sample };
        let text = text.trim_start_matches('\u{feff}');
        match file_name(path) {
            name if name.ends_with(".json") => file.document(&serde_json::from_str(text).unwrap_or_default()),
            "pyproject.toml" | "Pipfile" | "Cargo.toml" | "Cargo.toml.orig" => {
                file.document(&toml::from_str(text).unwrap_or_default())
            }
            "poetry.lock" | "uv.lock" | "Cargo.lock" => file
                .listed(text, r#"(?m)^name = "([^"]+)"\r?\n.*\n(?:source = .*?"((?:git|registry)?\+?https?:[^"]+))?"#),
            "yarn.lock" => file.listed(text, r#"(?m)^"?(@?[^@ "\n]+)@.*:\r?\n.*\n(?: +resolved "(http[^"]+))?"#),
            "pnpm-lock.yaml" => file.listed(text, r"(?m)^  '?/?(@?[a-z0-9/._-]+)@[0-9]"),
            "Gemfile.lock" => file.listed(text, r"(?m)^    ([A-Za-z0-9_-]+) \("),
            "go.mod" => file.go(text),
            "pom.xml" => file.pom(text),
            "build.gradle" | "build.gradle.kts" => {
                file.listed(text, r#"["']([a-z0-9_.-]+\.[a-z0-9_.-]+:[A-Za-z0-9_.-]+)[:"']"#)
            }
            _ if ecosystem == Ecosystem::Ruby => {
                file.fields(text);
                file.listed(text, r#"(?m)(?:^ *gem|_dependency)[ (]+["']([^"']+)["'](?:.*(?:git|github|source|path): *["']([^"']+))?"#);
            }
            "setup.py" => {
                file.fields(text);
                setup_py::requirements(text).for_each(|line| file.requirement(line, None));
            }
            "setup.cfg" | "tox.ini" | "PKG-INFO" => {
                file.fields(text);
                file.python_lists(text);
            }
            _ => {
                let index = text
                    .lines()
                    .find(|line| line.contains("index-url") || line.starts_with("-i "))
                    .and_then(|line| line.rsplit([' ', '=']).next());
                text.lines().for_each(|line| file.requirement(line, index));
            }
        }
    }

    /// Reads a file at the root that is no manifest, if it says whether the project is published.
    pub fn read_terms_of_use(&mut self, path: &str, text: impl FnOnce() -> Result<String>) -> Result<()> {
        if matches!(path, ".npmrc" | ".yarnrc" | ".yarnrc.yml") {
            self.is_marked_private |=
                text()?.lines().any(|line| line.contains(":registry") || line.contains("npmScopes"));
        } else if !path.contains('/') && is_licence(path) {
            self.is_licensed_openly |= is_open_licence(&text()?);
        }
        Ok(())
    }

    /// What anyone may install depends only on what anyone may install.
    pub fn is_published(&self) -> bool {
        self.is_licensed_openly && !self.is_marked_private
    }

    /// Drops the dependencies that are the tree's own packages, but for earlier releases that its tools install.
    pub fn finish(&mut self) {
        let own: std::collections::HashSet<_> = self.own.iter().map(|name| canonical(name)).collect();
        let is_own = |dependency: &Dependency| own.contains(&canonical(&dependency.name));
        let is_locked_release = |one: &Dependency| {
            let is_fetched = one.from.is_some() || one.manifest.ends_with("pnpm-lock.yaml");
            one.ecosystem == Ecosystem::Npm && is_fetched && Setting::of(&one.manifest).is_lock_file()
        };
        (self.own_releases, self.dependencies) = std::mem::take(&mut self.dependencies).into_iter().partition(is_own);
        self.own_releases.retain(is_locked_release);
    }
}

struct Manifest<'a> {
    all: &'a mut Manifests,
    path: &'a str,
    ecosystem: Ecosystem,
    is_sample: bool,
}

impl Manifest<'_> {
    fn own(&mut self, name: &str) {
        self.all.own.push(name.to_owned());
        self.all.products.extend((!self.is_sample).then(|| name.to_owned()));
    }

    fn depends(&mut self, name: &str, from: Option<&str>) {
        if from.is_some_and(|from| {
            ["file:", "link:", "workspace:", ".", "vendor"].iter().any(|local| from.starts_with(local))
        }) {
            return self.all.own.push(name.to_owned());
        }
        let from = from.filter(|from| from.contains('/') && !from.starts_with("npm:")).map(str::to_owned);
        self.all.dependencies.push(Dependency {
            name: name.to_owned(),
            ecosystem: self.ecosystem,
            manifest: self.path.to_owned(),
            from,
        });
    }

    fn listed(&mut self, text: &str, name_and_origin: &str) {
        for groups in pattern(name_and_origin).captures_iter(text) {
            self.depends(&groups[1], groups.get(2).map(|from| from.as_str()));
        }
    }

    /// JSON and TOML manifests use the same few keys, at any depth.
    fn document(&mut self, table: &Value) {
        for (key, value) in table.as_object().into_iter().flatten() {
            match key.as_str() {
                "name" => value.as_str().into_iter().for_each(|name| self.own(name)),
                "author" | "authors" | "maintainers" | "contributors" if !self.is_sample => {
                    self.all.credits.extend(strings(value).map(str::to_owned))
                }
                "private" if self.path == "package.json" => {
                    self.all.is_marked_private |=
                        value == true && table["license"].as_str().is_none_or(|name| !is_open_licence(name))
                }
                // npm's short form, `owner/name`.
                "repository" if value.as_str().is_some_and(|short| !short.contains(':')) => {
                    self.all.urls.extend(strings(value).map(|short| format!("https://github.com/{short}")));
                }
                "homepage" | "repository" | "bugs" | "documentation" | "urls" | "funding" if !self.is_sample => {
                    self.all.urls.extend(strings(value).map(str::to_owned))
                }
                "packages" if self.ecosystem == Ecosystem::Npm => {
                    for (place, package) in value.as_object().into_iter().flatten() {
                        let name = place.rsplit_once("node_modules/").filter(|_| package["link"] != true);
                        name.into_iter().for_each(|(_, name)| self.depends(name, package["resolved"].as_str()));
                    }
                }
                "requires" | "dependencies" | "optional-dependencies" | "dependency-groups"
                    if self.ecosystem == Ecosystem::Python && is_lists(value) =>
                {
                    strings(value).for_each(|line| self.requirement(line, None));
                }
                key if key.ends_with("ependencies")
                    || matches!(key, "require" | "require-dev" | "dev-packages")
                    || key == "packages" && self.path.ends_with("Pipfile") =>
                {
                    for (name, spec) in value.as_object().into_iter().flatten() {
                        let from =
                            ["git", "url", "resolved"].iter().find_map(|key| spec[key].as_str()).or(spec.as_str());
                        let is_local = spec["path"].is_string();
                        self.depends(spec["package"].as_str().unwrap_or(name), if is_local { Some(".") } else { from });
                    }
                }
                "project" | "package" | "workspace" | "build-system" | "poetry" => self.document(value),
                "tool" => self.document(&value["poetry"]),
                "target" | "group" => {
                    value.as_object().into_iter().flatten().for_each(|(_, table)| self.document(table))
                }
                _ => {}
            }
        }
    }

    /// `name = "x"`, `spec.authors = ["x"]` and `Author: x`.
    fn fields(&mut self, text: &str) {
        static FIELD: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?mi-u)(?:^|[ .(])(name|authors?|maintainer|(?:author|maintainer)[_-]email|email|url|home-?page) *[=:] *((?u:.*))",
            )
        });
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^[\[u ,]*["']([^"']+)["']"#));
        let is_code = self.path.ends_with("py") || self.ecosystem == Ecosystem::Ruby;
        // A package's description follows its fields, and may quote anything.
        let text = if self.path.ends_with("PKG-INFO") { text.split("\n\n").next().unwrap_or(text) } else { text };
        let mut at = 0;
        while let Some(groups) = FIELD.captures_at(text, at) {
            let Some(rest) = groups.get(2) else { return };
            at = rest.start();
            let (mut values, mut rest) = (Vec::new(), rest.as_str());
            while let Some(quoted) = QUOTED.captures(rest).filter(|_| is_code) {
                values.push(quoted[1].to_owned());
                rest = &rest[quoted[0].len()..];
            }
            values.extend((!is_code).then(|| rest.trim().to_owned()));
            match groups[1].to_ascii_lowercase().as_str() {
                "name" => values.first().into_iter().for_each(|name| self.own(name)),
                _ if self.is_sample => {}
                "url" | "homepage" | "home-page" => self.all.urls.extend(values),
                _ => self.all.credits.extend(values),
            }
        }
    }

    fn python_lists(&mut self, text: &str) {
        static LIST: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)(?:_requires?|^deps) *= *(.*(?:\r?\n[ \t]+.*)*)|^Requires-Dist: (.*)"));
        for groups in LIST.captures_iter(text) {
            let list = groups.get(1).or(groups.get(2)).map_or("", |list| list.as_str());
            list.lines().for_each(|line| self.requirement(line.split_once(": ").map_or(line, |(_, rest)| rest), None));
        }
    }

    fn requirement(&mut self, line: &str, index: Option<&str>) {
        let line = line.trim();
        if let Some((url, name)) = line.split_once("#egg=") {
            return self.depends(name, Some(url.trim_start_matches("-e ")));
        }
        let (name, rest) = line.split_at(
            line.find(|letter: char| !letter.is_ascii_alphanumeric() && !"._-".contains(letter)).unwrap_or(line.len()),
        );
        if name.starts_with(char::is_alphanumeric) && !rest.starts_with(['+', ':', '/']) {
            self.depends(name, rest.split_once('@').map(|(_, url)| url.trim()).or(index));
        }
    }

    fn go(&mut self, text: &str) {
        for module in text.lines().filter_map(|line| line.strip_prefix("module ")).map(str::trim) {
            self.all.own.push(module.to_owned());
            self.all.urls.extend((!self.is_sample).then(|| format!("https://{module}")));
        }
        self.listed(text, r"(?m)^(?:require)?[ \t]+([a-z0-9.-]+/[^ ]+) v[0-9]");
    }

    fn pom(&mut self, text: &str) {
        static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->|<(/?)([A-Za-z][^\s/>]*)[^>]*>([^<]*)"));
        // Each element that is open, with the group and the artifact that it has named.
        let mut open: Vec<(&str, [&str; 2])> = Vec::new();
        let mut inherited_group = "";
        for groups in TAG.captures_iter(text) {
            let [Some(slash), Some(tag), Some(value)] = [1, 2, 3].map(|at| groups.get(at).map(|it| it.as_str())) else {
                continue;
            };
            if slash.is_empty() {
                match (open.last_mut(), tag) {
                    (Some((_, id)), "groupId") => id[0] = value.trim(),
                    (Some((_, id)), "artifactId") => id[1] = value.trim(),
                    (Some(("developer" | "contributor" | "organization", _)), "name") => {
                        self.all.credits.push(value.trim().to_owned())
                    }
                    _ => {}
                }
                open.extend((!groups[0].contains("/>")).then_some((tag, [""; 2])));
                continue;
            }
            match open.pop() {
                None | Some((_, [_, ""])) => {}
                Some(("project", [group, artifact])) => {
                    self.own(&format!("{}:{artifact}", if group.is_empty() { inherited_group } else { group }))
                }
                Some((tag, [group, artifact])) => {
                    inherited_group = if tag == "parent" { group } else { inherited_group };
                    self.depends(&format!("{group}:{artifact}"), None)
                }
            }
        }
    }
}

fn is_lists(value: &Value) -> bool {
    value.is_array() || value.as_object().is_some_and(|table| table.values().all(Value::is_array))
}

fn strings(value: &Value) -> Box<dyn Iterator<Item = &str> + '_> {
    match value {
        Value::String(text) => Box::new(std::iter::once(text.as_str())),
        Value::Array(items) => Box::new(items.iter().flat_map(strings)),
        Value::Object(fields) => {
            Box::new(fields.iter().filter(|(key, _)| *key != "type").flat_map(|(_, field)| strings(field)))
        }
        _ => Box::new(std::iter::empty()),
    }
}
