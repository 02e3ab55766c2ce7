//! The one door out. Agents, model clients and exporters take `Cleared` values, and only a gate makes those.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, ErrorCode, Finding, FindingCode, Result, Tree};

/// Something private, found in bytes that were about to leave.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Leak {
    pub file: String,
    /// Absent when it is in the file's name, or deep inside a container.
    pub line: Option<u32>,
    /// What sort of thing it is, such as "a name from the vault". Never the value, so this may be stored.
    pub what: String,
    /// The text that matched; masked if it is a secret. Shown to the author and never stored in a studio.
    pub text: String,
}

impl Leak {
    pub fn finding(&self) -> Finding {
        Finding::new(FindingCode::PrivateTerm, format!("{} (`{}`) would leave with this task", self.what, self.text))
            .at(&self.file, self.line)
            .mend("Remove it, or keep it on purpose with a `[[keep]]` entry and a reason in task.toml.")
    }
}

pub trait Gate: Send + Sync {
    /// Reads every name and every finished byte of `files`, opening containers.
    fn leaks(&self, files: &Tree) -> Result<Vec<Leak>>;
}

/// Something that can leave the machine, shown to a gate as the files that it amounts to.
pub trait Outgoing {
    fn files(&self) -> Result<Tree>;
}

impl Outgoing for Tree {
    fn files(&self) -> Result<Tree> {
        Ok(self.clone())
    }
}

impl Outgoing for String {
    fn files(&self) -> Result<Tree> {
        Tree::of([("text", self.as_str())])
    }
}

/// A value in which a gate found nothing.
#[derive(Clone, Debug)]
pub struct Cleared<T>(T);

impl<T: Outgoing> Cleared<T> {
    /// The cleared value, or everything that stopped it.
    pub fn inspect(gate: &dyn Gate, value: T) -> Result<Result<Self, Vec<Leak>>> {
        let leaks = gate.leaks(&value.files()?)?;
        Ok(if leaks.is_empty() { Ok(Self(value)) } else { Err(leaks) })
    }

    /// The cleared value, or an error that names the first leak.
    pub fn through(gate: &dyn Gate, value: T) -> Result<Self> {
        Self::inspect(gate, value)?.map_err(|leaks| {
            let first = leaks[0].finding();
            let more = if leaks.len() > 1 { format!(", and {} more", leaks.len() - 1) } else { String::new() };
            let message = format!("private-term: {}{more}", first.message);
            Error { code: ErrorCode::Leak, message, hint: first.mend, file: first.file, line: first.line }
        })
    }
}

impl<T> Deref for Cleared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Original content from the vault. It is not `Outgoing`, so it cannot be cleared without being opened on purpose.
#[derive(Clone)]
pub struct Private<T>(T);

impl<T> Private<T> {
    pub fn new(value: T) -> Self {
        Self(value)
    }

    pub fn reveal(&self) -> &T {
        &self.0
    }
}
