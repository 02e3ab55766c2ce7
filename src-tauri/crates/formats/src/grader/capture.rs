//! What the exported grader leaves out of an agent's work, as data: the same litter and ignored files as the studio.

use std::collections::BTreeMap;

use globset::GlobBuilder;
use serde_json::{Value, json};
use taskwright_model::text::normalised;
use taskwright_model::{Bundle, Result};
use taskwright_snapshot::{BUILD_FOLDERS, LITTER_MARKERS, LITTER_NAMES, LITTER_SUFFIXES};

/// `not_work` are files that the format itself puts into the workspace.
pub fn rules(bundle: &Bundle, not_work: &[&str]) -> Result<Value> {
    let mut ignore = BTreeMap::new();
    for (path, entry) in bundle.agent.workspace.iter().filter(|(path, _)| path.file_name() == ".gitignore") {
        let lines: Vec<_> = normalised(&entry.blob.read_text()?).lines().filter_map(ignore_rule).collect();
        ignore.insert(path.to_text().trim_end_matches(".gitignore").to_owned(), lines);
    }
    let outputs = bundle.grader.tests.iter().flat_map(|tests| &tests.outputs);
    Ok(json!({
        "litter_names": LITTER_NAMES.as_slice(),
        "litter_suffixes": LITTER_SUFFIXES.as_slice(),
        "litter_markers": LITTER_MARKERS.as_slice(),
        "build_folders": BUILD_FOLDERS.as_slice(),
        "ignore": ignore,
        "wanted": outputs.map(|output| output.path.trim_start_matches("./")).collect::<Vec<_>>(),
        "not_work": not_work,
    }))
}

/// One line of a `.gitignore`. Like git, this passes over a line that is no pattern.
fn ignore_rule(line: &str) -> Option<Value> {
    let line = if line.ends_with("\\ ") { line } else { line.trim_end() };
    let (negated, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
    let (folders_only, glob) = line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
    if glob.is_empty() || (glob.starts_with('#') && !negated) {
        return None;
    }
    let glob = if glob.contains('/') { glob.trim_start_matches('/').to_owned() } else { format!("**/{glob}") };
    let glob = if glob.ends_with("/**") { glob + "/*" } else { glob };
    let built = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build().ok()?;
    Some(
        json!({"pattern": built.regex().trim_start_matches("(?-u)"), "negated": negated, "folders_only": folders_only}),
    )
}
