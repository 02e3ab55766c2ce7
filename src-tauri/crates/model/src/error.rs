//! One error type: a code to branch on, the cause, and what to do next.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorCode {
    NotFound,
    AlreadyExists,
    /// Something that the user wrote or passed is wrong.
    Invalid,
    NewerFormat,
    /// A stated limit on size, depth or time was reached.
    Limit,
    /// The file changed since it was read.
    Conflict,
    /// Another process is doing the same work.
    Busy,
    /// The leak gate stopped something on its way out.
    Leak,
    /// A clean no, such as exporting a draft.
    Refused,
    Sandbox,
    Provider,
    Budget,
    Cancelled,
    Io,
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "StudioError")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub hint: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Display) -> Self {
        Self { code, message: message.to_string(), hint: None, file: None, line: None }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(ErrorCode::Invalid, message)
    }

    pub fn not_found(message: impl Display) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    pub fn internal(message: impl Display) -> Self {
        Self::new(ErrorCode::Internal, message).hint("This is a fault in Taskwright. Please report it.")
    }

    pub fn hint(self, hint: impl Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    pub fn in_file(self, file: impl AsRef<Path>) -> Self {
        Self { file: Some(file.as_ref().display().to_string()), ..self }
    }

    pub fn at_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Whether this is a clean no (exit 1) and not a failure (exit 2).
    pub fn is_refusal(&self) -> bool {
        matches!(self.code, ErrorCode::Leak | ErrorCode::Refused)
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}: {}", self.message),
            (Some(file), None) => write!(out, "{file}: {}", self.message),
            (None, _) => out.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let (code, hint) = match error.kind() {
            io::ErrorKind::NotFound => (ErrorCode::NotFound, "Check the path."),
            io::ErrorKind::PermissionDenied => (ErrorCode::Io, "Check who owns it and who may read and write it."),
            io::ErrorKind::StorageFull => (ErrorCode::Io, "Free some disk space, then run the same command again."),
            _ => (ErrorCode::Io, "Mend the cause, then run the same command again."),
        };
        Self::new(code, error).hint(hint)
    }
}

/// Names the file in an I/O error: `fs::read(&path).at(&path)?`.
pub trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| Error::from(error).in_file(path))
    }
}
