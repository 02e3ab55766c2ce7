//! Finds where any of thousands of words may start, for one look in a table at each byte.
//!
//! A word is entered as its first few grams, which are overlapping stretches of three or four bytes. Each gram sets a
//! bit that tells its place in the word, and a word may start where the text's grams have those bits in turn.

use fearless_simd::{dispatch, prelude::*, u8x64, u16x32};

use crate::block::{self, BLOCK, ones};

/// The first bit and the number of grams of each lane. A word takes the first lane that it fills, so that short words
/// do not blunt the test for long ones.
const LANES: [(u32, usize); 3] = [(0, 4), (4, 3), (7, 1)];
/// A gram keeps the low five bits of each byte, which ignores case and keeps the table small.
const LOW_BITS: u8 = 31;
/// Spreads the second pair of a gram over the bits that the first leaves free.
const MIXER: u16 = 0xdb21;
/// The text is read this many bytes at a time, and the last block of them only completes the words of the others.
const STRETCH: usize = 16 * BLOCK;

/// Never misses a word, in any ASCII case, and now and then passes what is none.
pub struct Openings {
    gram: usize,
    places: Box<[u8; 1 << 16]>,
}

impl Openings {
    /// For a few hundred words, of which many are short.
    pub fn for_few() -> Self {
        Self { gram: 3, places: Box::new([0; _]) }
    }

    pub fn for_many() -> Self {
        Self { gram: 4, places: Box::new([0; _]) }
    }

    pub fn add(&mut self, word: &[u8]) {
        let grams = word.windows(self.gram);
        let Some((first_bit, count)) = LANES.into_iter().find(|(_, count)| *count <= grams.len()) else {
            // Anything may follow a word that is shorter than a gram.
            return (0..=LOW_BITS).for_each(|next| self.add(&[word, &[next]].concat()));
        };
        for (bit, gram) in (first_bit..).zip(grams.take(count)) {
            let slot = self.slot(std::array::from_fn(|at| gram.get(at).copied().unwrap_or_default()));
            self.places[usize::from(slot)] |= 1 << bit;
        }
    }

    fn slot(&self, gram: [u8; 4]) -> u16 {
        let pair = |at: usize| u16::from_ne_bytes([gram[at], gram[at + 1]]);
        let [head, tail] = self.masks();
        (pair(0) & head) ^ (pair(2) & tail).wrapping_mul(MIXER)
    }

    /// As `slot`, for each position in the first block of `text`.
    #[inline(always)]
    fn slots<S: Simd>(&self, simd: S, text: &[u8], slots: &mut [u16]) {
        let pairs = |at: usize| u8x64::from_slice(simd, &text[at..at + BLOCK]).bitcast::<u16x32<S>>();
        let [head, tail] = self.masks();
        let even = (pairs(0) & head) ^ ((pairs(2) & tail) * MIXER);
        let odd = (pairs(1) & head) ^ ((pairs(3) & tail) * MIXER);
        let (first, second) = even.interleave(odd);
        first.store_slice(&mut slots[..BLOCK / 2]);
        second.store_slice(&mut slots[BLOCK / 2..BLOCK]);
    }

    /// What counts of a gram's first two bytes, and of the next two.
    #[inline(always)]
    fn masks(&self) -> [u16; 2] {
        [[LOW_BITS; 2], [LOW_BITS, if self.gram == 4 { LOW_BITS } else { 0 }]].map(u16::from_ne_bytes)
    }

    /// In order, each position at which a word may start.
    pub fn find(&self, bytes: &[u8]) -> Vec<usize> {
        let mut found = Vec::new();
        self.for_each(bytes, &mut |at| found.push(at));
        found
    }

    /// As `find`, with no list, which for some texts would be longer than they are.
    pub fn for_each(&self, bytes: &[u8], visit: &mut dyn FnMut(usize)) {
        let (mut text, mut slots, mut places) = ([0; STRETCH + BLOCK], [0; STRETCH], [0; STRETCH + BLOCK]);
        dispatch!(block::level(), simd => {
            for start in (0..bytes.len()).step_by(STRETCH - BLOCK) {
                // What is left of the stretch before can only follow a short word, or make a false one.
                let length = STRETCH.min(bytes.len() - start);
                text[..length].copy_from_slice(&bytes[start..start + length]);
                let padded = length.next_multiple_of(BLOCK);
                for block in (0..length).step_by(BLOCK) {
                    self.slots(simd, &text[block..block + 2 * BLOCK], &mut slots[block..block + BLOCK]);
                }
                self.look_up(&slots[..padded], &mut places);
                for block in (0..length.min(STRETCH - BLOCK)).step_by(BLOCK) {
                    let passed = in_turn(simd, &places[block..block + 2 * BLOCK]);
                    for at in ones(passed).filter(|bit| block + bit < length) {
                        visit(start + block + at);
                    }
                }
            }
        });
    }

    /// Kept out of line, since the compiler would gather these bytes into vectors, which is slower.
    #[inline(never)]
    fn look_up(&self, slots: &[u16], places: &mut [u8]) {
        let table = &*self.places;
        for (places, slots) in places.as_chunks_mut::<16>().0.iter_mut().zip(slots.as_chunks::<16>().0) {
            for (place, slot) in places.iter_mut().zip(slots) {
                *place = table[usize::from(*slot)];
            }
        }
    }
}

/// The positions in the first block of `places` from which all the bits of some lane follow one another.
#[inline(always)]
fn in_turn<S: Simd>(simd: S, places: &[u8]) -> u64 {
    let (mut so_far, mut passed) = (u8x64::splat(simd, u8::MAX), u8x64::splat(simd, 0));
    for step in 0..LANES[0].1 {
        so_far &= u8x64::from_slice(simd, &places[step..step + BLOCK]) >> step as u32;
        for (first_bit, count) in LANES {
            if count == step + 1 {
                passed |= so_far & (1 << first_bit);
            }
        }
    }
    !passed.simd_eq(0).to_bitmask()
}
