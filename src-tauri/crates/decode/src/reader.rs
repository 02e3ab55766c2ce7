//! What a walk shows its reader, and what the reader may answer.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub trait Reader {
    /// Called with the whole of a text file, and once more for each thing that was decoded: a member of an archive
    /// and its name, a run of base64 or of escapes, a database's cells, a metadata field. The edits, sorted and not
    /// overlapping, are written back in the same encoding.
    fn text(&mut self, place: &Place, text: &str) -> Vec<Edit>;

    /// Called for what cannot be inspected. Whatever is readable in it has already gone to `text`.
    fn unreadable(&mut self, place: &Place, what: &Unreadable) -> Handling;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub replacement: String,
}

/// `text` with `edits` made.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut edited = String::with_capacity(text.len());
    let mut done = 0;
    for edit in edits {
        edited += &text[done..edit.range.start];
        edited += &edit.replacement;
        done = edit.range.end;
    }
    edited + &text[done..]
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The layers from the file inwards, such as `["word/document.xml", "base64"]`. Empty for the file's own text.
    pub inside: Vec<String>,
    /// For a run of base64 or hexadecimal: its line in the text that holds it. Decoded escapes keep their own lines.
    pub line: Option<u32>,
    pub role: Role,
    /// The innermost member of an archive.
    pub member: Option<String>,
}

impl Place {
    /// The name of the innermost file, which tells its language.
    pub fn name<'a>(&'a self, file: &'a str) -> &'a str {
        self.member.as_deref().unwrap_or(file)
    }

    pub(crate) fn layer(&self, name: &str, role: Role) -> Self {
        Self { inside: [&self.inside[..], &[name.to_owned()]].concat(), role, ..self.clone() }
    }

    pub(crate) fn member(&self, name: &str) -> Self {
        Self { member: Some(name.to_owned()), ..self.layer(name, Role::Content) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Content,
    /// A run of base64 or of escapes, decoded.
    Encoded,
    /// The name of an archive's member.
    Name,
    Metadata,
    /// Text that can be read but not written back, such as the printable strings of a binary. Edits are ignored.
    Strings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub kind: UnreadableKind,
    pub why: String,
    pub can_blank: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum UnreadableKind {
    Image,
    Document,
    Binary,
    OverLimit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handling {
    Keep,
    /// Swap in a valid blank of the same type, or drop it when there is none.
    Blank,
    Drop,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rewritten {
    Unchanged,
    Changed(Vec<u8>),
    Dropped,
}

impl From<Option<Vec<u8>>> for Rewritten {
    fn from(changed: Option<Vec<u8>>) -> Self {
        changed.map_or(Self::Unchanged, Self::Changed)
    }
}
