//! Puts a private package inside a project, and points the project's manifests at that copy.

use regex::{Captures, Regex, escape};
use taskwright_model::{Blob, Entry, Error, Result, Tree};

/// Not `vendor`, which Go and Bundler keep for themselves.
pub const VENDORED_DIR: &str = "vendored";

const MANIFESTS: [&str; 6] = ["package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "pom.xml"];

/// Where the package `name` goes: `@brand/utils` in `vendored/brand-utils`.
pub fn vendored_folder(name: &str) -> String {
    let words: Vec<_> = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    format!("{VENDORED_DIR}/{}", words.join("-").trim_matches('-'))
}

/// `project` with `package` in it as the dependency `name`. Doing it twice changes nothing more.
pub fn vendor(project: &Tree, name: &str, package: &Tree) -> Result<Tree> {
    if !MANIFESTS.iter().any(|manifest| package.contains(manifest))
        && !package.paths().any(|path| path.extension() == "gemspec")
    {
        return Err(Error::invalid(format!(
            "is not a package: it has no gemspec and none of {}",
            MANIFESTS.join(", ")
        ))
        .hint("Name the folder, archive or repository at whose root the package's own manifest is."));
    }
    let (mut tree, folder) = (project.clone(), vendored_folder(name));
    tree.retain(|path, _| !path.to_text().starts_with(&format!("{folder}/")));
    for (path, entry) in tree.clone() {
        let place = "../".repeat(path.to_text().matches('/').count()) + &folder;
        let point: fn(&str, &str, &str) -> Result<String> = match &*path.file_name() {
            "package.json" => npm,
            "go.mod" => go,
            "Cargo.toml" => cargo,
            "Gemfile" => bundler,
            "pyproject.toml" | "setup.py" | "setup.cfg" => pip,
            _ if path.extension() == "txt" && path.to_text().contains("requirements") => pip,
            _ => continue,
        };
        let Ok(text) = String::from_utf8(entry.blob.read()?.into_owned()) else { continue };
        tree.insert(path, Entry { blob: Blob::new(point(&text, name, &place)?), ..entry });
    }
    tree.overlay(&package.within(&folder)?);
    Ok(tree)
}

/// Replaces each match of `pattern` with its first group and then `rest`.
fn after_name(text: &str, pattern: &str, rest: &str) -> Result<String> {
    let pattern = Regex::new(pattern).map_err(Error::internal)?;
    Ok(pattern.replace_all(text, |found: &Captures| format!("{}{rest}", &found[1])).into_owned())
}

fn npm(text: &str, name: &str, place: &str) -> Result<String> {
    let pattern = format!(r#"("\w*[dD]ependencies"\s*:\s*\{{[^}}]*?"{}"\s*:\s*)"[^"]*""#, escape(name));
    after_name(text, &pattern, &format!("\"file:{place}\""))
}

fn go(text: &str, name: &str, place: &str) -> Result<String> {
    let line = format!("replace {name} => ./{place}\n");
    let is_required =
        text.lines().any(|line| !line.starts_with("module") && line.split_whitespace().any(|word| word == name));
    Ok(if is_required && !text.contains(&line) { format!("{}\n\n{line}", text.trim_end()) } else { text.to_owned() })
}

fn cargo(text: &str, name: &str, place: &str) -> Result<String> {
    let Ok(mut manifest) = text.parse::<toml_edit::DocumentMut>() else { return Ok(text.to_owned()) };
    for key in ["dependencies", "dev-dependencies", "build-dependencies", "workspace.dependencies"] {
        let mut names = key.split('.').chain([name]);
        let Some(found) = names.try_fold(manifest.as_item_mut(), |item, name| item.as_table_like_mut()?.get_mut(name))
        else {
            continue;
        };
        if found.is_str() {
            *found = toml_edit::value(toml_edit::InlineTable::new());
        }
        if let Some(dependency) = found.as_table_like_mut().filter(|dependency| !dependency.contains_key("workspace")) {
            ["version", "registry", "git", "branch", "tag", "rev"].iter().for_each(|key| drop(dependency.remove(key)));
            dependency.insert("path", toml_edit::value(place));
            dependency.fmt();
        }
    }
    Ok(manifest.to_string())
}

fn bundler(text: &str, name: &str, place: &str) -> Result<String> {
    after_name(text, &format!(r#"(?m)^(\s*gem\s+["']{}["'])[^\r\n]*"#, escape(name)), &format!(", path: \"{place}\""))
}

/// pip has no place for a relative path, so set-up names the folder, and here the version or address is taken off.
fn pip(text: &str, name: &str, _: &str) -> Result<String> {
    let name = name.split(['-', '_', '.']).map(escape).collect::<Vec<_>>().join("[-_.]");
    after_name(text, &format!(r#"(?im)((?:^[ \t]*|["']){name}(?:\[[^\]]*\])?)[ \t]*(?:@|[=~!]=|[<>])[^"';#\r\n]*"#), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_manifest_points_at_the_copy() {
        let cases = [
            (
                "@b/kit",
                "app/package.json",
                r#"{"dependencies": {"@b/kit": "^1"}}"#,
                r#"{"dependencies": {"@b/kit": "file:../vendored/b-kit"}}"#,
            ),
            (
                "b.io/kit",
                "go.mod",
                "require b.io/kit v1.0.0\n",
                "require b.io/kit v1.0.0\n\nreplace b.io/kit => ./vendored/b-io-kit\n",
            ),
            (
                "kit",
                "Cargo.toml",
                "[dependencies]\nkit = { version = \"1\", registry = \"b\" }\n",
                "[dependencies]\nkit = { path = \"vendored/kit\" }\n",
            ),
            (
                "kit",
                "Gemfile",
                "gem 'kit', git: 'ssh://b/kit'\ngem 'kit2'\n",
                "gem 'kit', path: \"vendored/kit\"\ngem 'kit2'\n",
            ),
            ("b-kit", "requirements.txt", "B_Kit[a] @ git+ssh://b/kit\nb-kit2==1\n", "B_Kit[a]\nb-kit2==1\n"),
        ];
        let package = Tree::of([("setup.py", "")]).unwrap();
        for (name, manifest, before, after) in cases {
            let once = vendor(&Tree::of([(manifest, before)]).unwrap(), name, &package).unwrap();
            assert_eq!(once.get(manifest).unwrap().blob.read_text().unwrap(), after);
            assert!(once.contains(format!("{}/setup.py", vendored_folder(name))));
            assert_eq!(vendor(&once, name, &package).unwrap(), once);
        }
    }
}
