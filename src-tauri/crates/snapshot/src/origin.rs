//! Where files come from, which of them are taken, and who wrote them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum OriginKind {
    Repository,
    Folder,
    Archive,
    Url,
}

/// The part of a tree that is taken. Globs are read as `.gitignore` reads them, from `folder`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Selection {
    /// The folder that becomes the root.
    pub folder: Option<String>,
    /// Empty takes everything.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct LeftOut {
    /// A folder's path ends in a slash.
    pub path: String,
    pub reason: String,
}

/// An author or committer, or someone named in a trailer such as `Reviewed-by`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub name: String,
    pub email: String,
    pub commits: usize,
}
