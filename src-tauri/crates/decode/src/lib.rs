//! Opens encodings, escapes and containers so that the text inside can be read and rewritten.
//!
//! One walk serves scanning, rewriting and the leak gate: a [`Reader`] that returns no edits only reads.

mod containers;
mod format;
mod reader;
mod strings;
#[cfg(test)]
mod tests;
mod text;
mod walk;

pub use format::is_blank;
pub use reader::*;
pub use taskwright_sieve as sieve;
pub use walk::{MAX_DEPTH, MAX_EXPANSION, MAX_FILE, MAX_MEMBERS};

/// Shows `reader` everything in the file `name`, and gives the file back with the reader's edits made.
pub fn open(name: &str, bytes: &[u8], reader: &mut dyn Reader) -> Rewritten {
    walk::Walk::new(name, reader).file(&Place::default(), bytes)
}
