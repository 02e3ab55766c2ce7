//! Every word in a tree, in a fixed two megabytes, so that no pseudonym collides with one.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use taskwright_sieve::Bits;

const BITS: u32 = 24;
const LOWER_CASE: u64 = u64::from_le_bytes([0x20; 8]);

/// May hold a word that it was never shown, which only costs another draw.
pub struct Vocabulary(Vec<AtomicU64>);

impl Default for Vocabulary {
    fn default() -> Self {
        Self((0..1 << (BITS - 6)).map(|_| AtomicU64::new(0)).collect())
    }
}

impl Vocabulary {
    pub fn learn(&self, text: &str) {
        let bytes = text.as_bytes();
        Bits::for_each_word(bytes, |word| {
            let (cell, bit) = self.place(&bytes[word.start..], word.len());
            if cell.load(Relaxed) & bit == 0 {
                cell.fetch_or(bit, Relaxed);
            }
        });
    }

    pub fn holds(&self, word: &str) -> bool {
        let (cell, bit) = self.place(word.as_bytes(), word.len());
        cell.load(Relaxed) & bit != 0
    }

    /// For the word of `length` that `text` starts with. It is known by that length and its first eight letters.
    #[inline(always)]
    fn place(&self, text: &[u8], length: usize) -> (&AtomicU64, u64) {
        let head = text.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| *text.get(at).unwrap_or(&0)));
        let letters = (u64::from_le_bytes(head) | LOWER_CASE).unbounded_shl(64 - 8 * length.min(8) as u32);
        let slot = (letters ^ letters >> 32 ^ length as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BITS);
        (&self.0[slot as usize / 64], 1 << (slot % 64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_known_in_any_case_and_wherever_they_stand() {
        let vocabulary = Vocabulary::default();
        vocabulary.learn(&format!("first {} parseHTTP_internationalised2last", "-".repeat(55)));
        let known = ["first", "parse", "http", "internationalised", "last", "parsehttp", "firs", "lasts"];
        assert_eq!(known.map(|word| vocabulary.holds(word)), [true, true, true, true, true, false, false, false]);
    }
}
