//! Tasks, trees, findings, trials and errors as plain types. Nothing here knows where a studio is.

mod blob;
mod bundle;
mod clearance;
mod digest;
mod environment;
mod error;
mod evidence;
mod finding;
mod host;
mod job;
mod rubric;
mod settings;
pub mod tags;
mod task;
mod tests_table;
pub mod text;
mod transcript;
mod tree;

pub use blob::*;
pub use bundle::*;
pub use clearance::*;
pub use digest::*;
pub use environment::*;
pub use error::*;
pub use evidence::*;
pub use finding::*;
pub use host::*;
pub use job::*;
pub use rubric::*;
pub use settings::*;
pub use task::*;
pub use tests_table::*;
pub use transcript::*;
pub use tree::*;

/// The version of every file format that this release writes. Newer files are refused untouched.
pub const FORMAT: u32 = 1;
