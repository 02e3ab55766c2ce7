//! Git's tree objects.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use taskwright_model::Result;

use super::Objects;

const KIND: u32 = 0o170_000;

/// One folder, by name.
#[derive(Default)]
pub(crate) struct Listing(pub BTreeMap<Vec<u8>, Listed>);

#[derive(Clone, PartialEq)]
pub(crate) struct Listed {
    pub mode: u32,
    pub id: String,
}

impl Listed {
    pub fn is_folder(&self) -> bool {
        self.mode & KIND == 0o040_000
    }

    pub fn is_submodule(&self) -> bool {
        self.mode & KIND == 0o160_000
    }
}

impl Listing {
    /// Absent when the tree is not in this clone, or is damaged.
    pub fn read(objects: &mut dyn Objects, id: &str) -> Result<Option<Self>> {
        Ok(objects.read(id)?.and_then(|raw| Self::parse(&raw, id.len() / 2)))
    }

    /// Each entry is `MODE NAME`, a zero byte, and an id as long as the tree's own.
    fn parse(mut raw: &[u8], id_bytes: usize) -> Option<Self> {
        let mut listing = Self::default();
        while !raw.is_empty() {
            let (mode, rest) = raw.split_once_str(" ")?;
            let (name, rest) = rest.split_once_str("\0")?;
            let (id, rest) = rest.split_at_checked(id_bytes)?;
            let mode = u32::from_str_radix(mode.to_str().ok()?, 8).ok()?;
            listing.0.insert(name.to_vec(), Listed { mode, id: hex::encode(id) });
            raw = rest;
        }
        Some(listing)
    }
}
