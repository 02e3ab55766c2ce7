//! The tags that every studio knows. A tag describes a task and never changes a result.

use std::collections::BTreeMap;

/// Tag name to value.
pub type Tags = BTreeMap<String, String>;

/// Every tag with the values that it may take.
pub type Vocabulary = BTreeMap<String, Vec<String>>;

const STANDARD: [(&str, &[&str]); 7] = [
    ("role", &["developer", "pm", "algo", "qa", "ops"]),
    ("intent", &["fix", "build", "improve", "migrate", "verify", "analyze", "advise"]),
    ("edit_mode", &["modify", "create", "tests-only", "no-edit"]),
    ("surface", &["backend", "frontend", "full-stack", "library", "cli", "data", "infra", "tests", "docs"]),
    ("complexity", &["L1", "L2", "L3", "L4", "L5"]),
    ("difficulty", &["easy", "medium", "hard"]),
    ("origin", &["private", "open-source", "clean-room", "synthetic"]),
];

pub const DOMAINS: [(&str, &[&str]); 6] = [
    ("bug-fixing", &["bug-fix"]),
    ("feature-and-interface", &["feature", "api-contract", "schema-behavior", "tool-behavior", "python-port"]),
    ("code-engineering", &["refactor", "performance", "reliability", "security-hardening", "repo-understanding"]),
    ("testing", &["testing"]),
    ("algorithm-engineering", &["feature-pipeline", "model-evaluation"]),
    ("product-and-data", &["data-quality", "data-reporting", "product-analytics", "product-policy"]),
];

/// The tags that a finished task has, in the order in which they are shown.
pub const NAMES: [&str; 8] =
    ["role", "category", "intent", "edit_mode", "surface", "complexity", "difficulty", "origin"];

/// The standard tags, with a studio's own tags and values added.
pub fn vocabulary(own: &Vocabulary) -> Vocabulary {
    let owned = |values: &[&str]| values.iter().map(ToString::to_string).collect::<Vec<_>>();
    let mut all: Vocabulary = STANDARD.iter().map(|(name, values)| (name.to_string(), owned(values))).collect();
    all.insert("category".into(), DOMAINS.iter().flat_map(|(_, categories)| owned(categories)).collect());
    for (name, values) in own {
        let known = all.entry(name.clone()).or_default();
        let new: Vec<_> = values.iter().filter(|value| !known.contains(value)).cloned().collect();
        known.extend(new);
    }
    all
}

/// Spells each value as the vocabulary does, so that letter case makes no difference.
pub fn canonical(tags: &Tags, vocabulary: &Vocabulary) -> Tags {
    let spelling = |name: &str, value: &str| {
        let known = vocabulary.get(name).into_iter().flatten().find(|known| known.eq_ignore_ascii_case(value));
        known.cloned().unwrap_or_else(|| value.to_lowercase())
    };
    tags.iter().map(|(name, value)| (name.clone(), spelling(name, value.trim()))).collect()
}

pub fn domain_of(category: &str) -> Option<&'static str> {
    DOMAINS.iter().find(|(_, categories)| categories.contains(&category)).map(|(domain, _)| *domain)
}

pub fn complexity(lines_of_code: usize, folders: usize) -> &'static str {
    match lines_of_code {
        ..2_000 if folders <= 1 => "L1",
        ..2_000 => "L2",
        2_000..20_000 => "L3",
        20_000..200_000 => "L4",
        _ => "L5",
    }
}
