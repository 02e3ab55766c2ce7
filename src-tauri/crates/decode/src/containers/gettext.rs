//! Compiled gettext catalogues (`.mo`).

use bstr::ByteSlice;

use crate::walk::{Opened, Walk};
use crate::{Place, Rewritten, Role};

const MAGIC: u32 = 0x9504_12de;
const HEADER: usize = 28;

impl Walk<'_> {
    pub fn gettext(&mut self, place: &Place, bytes: &[u8]) -> Opened {
        let strings = strings(bytes).ok_or("its tables point outside the file")?;
        // Plural forms and contexts are set apart by control characters, which end a word like any other.
        let Some(strings) = self.edited_fields(&place.layer("messages", Role::Content), &strings) else {
            return Ok(Rewritten::Unchanged);
        };
        let mut messages: Vec<_> = strings.chunks_exact(2).collect();
        // With no hash table, readers find a message by bisection.
        messages.sort_by_key(|message| message[0].split_str("\0").next());
        Ok(Rewritten::Changed(catalogue(&messages)))
    }
}

/// Each original, followed by its translation.
fn strings(bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let read = if bytes.starts_with(&MAGIC.to_le_bytes()) { u32::from_le_bytes } else { u32::from_be_bytes };
    let word = |at: usize| Some(read(*bytes.get(at..)?.first_chunk()?) as usize);
    let (count, tables) = (word(8)?, [word(12)?, word(16)?]);
    // Entries may overlap, so their lengths alone could add up to far more than the file holds.
    let mut room = 4 * bytes.len();
    let entries = (0..count).flat_map(|index| tables.map(|table| table + 8 * index));
    entries
        .map(|entry| {
            let string = bytes.get(word(entry + 4)?..)?.get(..word(entry)?)?;
            room = room.checked_sub(string.len())?;
            Some(string)
        })
        .collect()
}

fn catalogue(messages: &[&[Vec<u8>]]) -> Vec<u8> {
    let count = messages.len();
    let start = HEADER + 16 * count;
    let mut words = vec![MAGIC as usize, 0, count, HEADER, HEADER + 8 * count, 0, start];
    let mut pool = Vec::new();
    for string in [0, 1].into_iter().flat_map(|side| messages.iter().map(move |message| &message[side])) {
        words.extend([string.len(), start + pool.len()]);
        pool.extend(string);
        pool.push(0);
    }
    words.into_iter().flat_map(|word| (word as u32).to_le_bytes()).chain(pool).collect()
}
