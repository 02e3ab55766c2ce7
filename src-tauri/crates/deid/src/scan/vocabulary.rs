//! Every word in a tree, in a fixed two megabytes, so that no pseudonym collides with one.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const BITS: u32 = 24;

/// May hold a word that it was never shown, which only costs another draw.
pub struct Vocabulary(Vec<AtomicU64>);

impl Default for Vocabulary {
    fn default() -> Self {
        Self((0..1 << (BITS - 6)).map(|_| AtomicU64::new(0)).collect())
    }
}

impl Vocabulary {
    pub fn learn(&self, text: &str) {
        // The hash of each word is stored whether or not the word has ended, so the loop has nothing to mispredict.
        let (mut hashes, mut hash, mut last) = ([0_u32; 256], 0_u32, 0_u8);
        for block in text.as_bytes().chunks(hashes.len() - 1) {
            let mut count = 0_u8;
            for &byte in block {
                let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
                let ends = !is_letter | ((last >= b'a') & (byte < b'a'));
                hashes[count as usize] = hash;
                count += (ends & (hash != 0)) as u8;
                hash = mixed(if ends { 0 } else { hash }, byte) * is_letter as u32;
                last = byte;
            }
            hashes[..count.into()].iter().for_each(|hash| self.insert(*hash));
        }
        self.insert(hash);
    }

    pub fn holds(&self, word: &str) -> bool {
        let (cell, bit) = self.place(word.bytes().fold(0, mixed));
        cell.load(Relaxed) & bit != 0
    }

    fn insert(&self, hash: u32) {
        let (cell, bit) = self.place(hash);
        if cell.load(Relaxed) & bit == 0 {
            cell.fetch_or(bit, Relaxed);
        }
    }

    fn place(&self, hash: u32) -> (&AtomicU64, u64) {
        let slot = hash.wrapping_mul(0x9e37_79b1) >> (32 - BITS);
        (&self.0[slot as usize / 64], 1 << (slot % 64))
    }
}

#[inline(always)]
fn mixed(hash: u32, letter: u8) -> u32 {
    hash.wrapping_mul(33).wrapping_add((letter | 0x20) as u32)
}
