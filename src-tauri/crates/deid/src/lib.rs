//! Finds private names and secrets, rewrites them, and guards the way out.
//!
//! A scan turns a source into findings, each a value with the spellings by which it is sought. The author's choices
//! turn findings into a map. The rewriter follows the map, and the gate checks what comes out.

mod choices;
mod detect;
mod discover;
mod finding;
mod gate;
pub mod ledger;
mod map;
#[cfg(test)]
mod properties;
mod report;
pub mod review;
mod rewrite;
mod scan;
mod search;
mod setting;
mod spelling;
mod stand_in;
mod term_list;
pub mod vault;
pub mod verify;
mod words;

pub use choices::{Choices, Step};
pub use detect::UserPattern;
pub use finding::{Decision, PrivateKind};
pub use gate::{LeakGate, PrivateSpan};
pub use map::{Map, MapEntry, NameCounts};
pub use report::report;
pub use rewrite::{NameMap, Replacement};
pub use term_list::{parse_terms, read_terms};
