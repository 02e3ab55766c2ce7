//! Opens encodings, escapes and containers so that the text inside can be read and rewritten.
//!
//! One walk serves scanning, rewriting and the leak gate: a [`Reader`] that returns no edits only reads.

mod reader;

pub use reader::*;

pub fn open(_name: &str, bytes: &[u8], reader: &mut dyn Reader) -> Rewritten {
    let place = Place::default();
    let Ok(text) = std::str::from_utf8(bytes) else {
        let what = Unreadable { kind: UnreadableKind::Binary, why: "not text".into(), can_blank: false };
        return if reader.unreadable(&place, &what) == Handling::Keep {
            Rewritten::Unchanged
        } else {
            Rewritten::Dropped
        };
    };
    let edits = reader.text(&place, text);
    if edits.is_empty() { Rewritten::Unchanged } else { Rewritten::Changed(apply(text, &edits).into_bytes()) }
}

pub fn is_blank(bytes: &[u8]) -> bool {
    bytes.is_empty()
}
