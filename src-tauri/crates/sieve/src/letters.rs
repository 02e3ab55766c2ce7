//! A text without its ASCII spaces and punctuation, and the way back to it.

use fearless_simd::{dispatch, prelude::*, u8x64};

use crate::block::{self, BLOCK, ones};

pub struct Letters {
    letters: Vec<u8>,
    /// For each block of the text: how many letters came before it, and which of its bytes were kept.
    blocks: Vec<(usize, u64)>,
}

impl Letters {
    pub fn of(bytes: &[u8]) -> Self {
        let (whole, last) = block::split(bytes);
        let (mut letters, mut blocks) = (Vec::with_capacity(bytes.len() + BLOCK), Vec::with_capacity(whole.len() + 1));
        dispatch!(block::level(), simd => {
            for block in whole.iter().chain([&last]) {
                let bytes = u8x64::load_array_ref(simd, block);
                let is_letter = ((bytes | 0x20) - b'a').simd_lt(26);
                let is_kept = is_letter | (bytes - b'0').simd_lt(10) | bytes.simd_ge(0x80);
                let (before, kept) = (letters.len(), is_kept.to_bitmask());
                // A whole block is quicker to copy than a part of one.
                letters.extend_from_slice(is_letter.select(bytes | 0x20, bytes).compress(is_kept).as_array());
                letters.truncate(before + kept.count_ones() as usize);
                blocks.push((before, kept));
            }
        });
        Self { letters, blocks }
    }

    /// ASCII letters in lower case, digits, and every byte beyond ASCII.
    pub fn as_bytes(&self) -> &[u8] {
        &self.letters
    }

    /// Where the letter with this number is in the text.
    pub fn position(&self, number: usize) -> usize {
        let index = self.blocks.partition_point(|(before, _)| *before <= number) - 1;
        let (before, kept) = self.blocks[index];
        index * BLOCK + ones(kept).nth(number - before).expect("there is such a letter")
    }
}
