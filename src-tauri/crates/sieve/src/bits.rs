//! Which bytes of a text are of some kind, and the runs that they make.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u8x16, u8x64};

use crate::block::{self, BLOCK, ones};

/// By the low half of a byte, one bit for each high half that makes it a member.
#[derive(Clone, Copy)]
pub struct AsciiSet([u8; 16]);

impl AsciiSet {
    pub const DIGITS: Self = Self::of(b"0123456789");
    pub const CAPITALS: Self = Self::of(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    pub const LETTERS: Self = Self::CAPITALS.and(Self::of(b"abcdefghijklmnopqrstuvwxyz"));
    pub const ALPHANUMERIC: Self = Self::LETTERS.and(Self::DIGITS);

    pub const fn of(mut members: &[u8]) -> Self {
        let mut rows = [0; 16];
        while let [byte, rest @ ..] = members {
            assert!(*byte != 0 && byte.is_ascii(), "zeros pad the last block, and a row has bits for ASCII alone");
            rows[*byte as usize % 16] |= 1 << (*byte / 16);
            members = rest;
        }
        Self(rows)
    }

    pub const fn and(self, other: Self) -> Self {
        Self((u128::from_ne_bytes(self.0) | u128::from_ne_bytes(other.0)).to_ne_bytes())
    }

    #[inline]
    pub const fn contains(self, byte: u8) -> bool {
        self.0[byte as usize % 16] as u16 & 1 << (byte / 16) != 0
    }

    #[inline(always)]
    fn members_in<S: Simd>(self, simd: S, block: &[u8; BLOCK]) -> u64 {
        const COLUMNS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
        let bytes = u8x64::load_array_ref(simd, block);
        let row = u8x64::block_splat(u8x16::load_array(simd, self.0)).swizzle_dyn_within_blocks(bytes & 15);
        let column = u8x64::block_splat(u8x16::load_array(simd, COLUMNS)).swizzle_dyn_within_blocks(bytes >> 4);
        !(row & column).simd_eq(0).to_bitmask()
    }
}

/// One bit for each byte of a text, and at least one unset bit after them.
pub struct Bits(Vec<u64>);

impl Bits {
    /// Set for the bytes that are in `set`.
    pub fn of(bytes: &[u8], set: AsciiSet) -> Self {
        let (whole, last) = block::split(bytes);
        let mut blocks = vec![0; whole.len() + 1];
        dispatch!(block::level(), simd => {
            for (bits, block) in blocks.iter_mut().zip(whole) {
                *bits = set.members_in(simd, block);
            }
            blocks[whole.len()] = set.members_in(simd, &last);
        });
        Self(blocks)
    }

    /// The first set bit from `at` on.
    #[inline]
    pub fn next_set(&self, at: usize) -> Option<usize> {
        let mut index = at / BLOCK;
        let mut bits = self.0.get(index)? & u64::MAX << (at % BLOCK);
        while bits == 0 {
            index += 1;
            bits = *self.0.get(index)?;
        }
        Some(index * BLOCK + bits.trailing_zeros() as usize)
    }

    /// The runs of at least `SHORTEST` set bits, from two to a block.
    pub fn runs<const SHORTEST: usize>(&self) -> Vec<Range<usize>> {
        self.runs_holding::<SHORTEST>(self)
    }

    /// Those of `runs` in which some byte after the first is also set in `signs`.
    pub fn runs_holding<const SHORTEST: usize>(&self, signs: &Self) -> Vec<Range<usize>> {
        const { assert!(SHORTEST >= 2 && SHORTEST <= BLOCK) };
        let (mut runs, mut earlier, mut carry) = (Vec::new(), 0, false);
        for (index, (&bits, signs)) in self.0.iter().zip(&signs.0).enumerate() {
            let both = u128::from(bits) << BLOCK | u128::from(std::mem::replace(&mut earlier, bits));
            let after_set = (both >> (BLOCK - 1)) as u64;
            // Added to its run, a sign carries as far as the first bit behind the run.
            let behind_sign;
            (behind_sign, carry) = bits.carrying_add(bits & after_set & signs, carry);
            let behind_long = (in_a_row::<SHORTEST>(both) >> (BLOCK - 1)) as u64;
            for bit in ones(behind_sign & behind_long & !bits) {
                let end = index * BLOCK + bit;
                runs.push(self.run_start(end - 1)..end);
            }
        }
        runs
    }

    /// Where the run of set bits that holds `at` starts.
    #[inline]
    fn run_start(&self, at: usize) -> usize {
        let mut index = at / BLOCK;
        let mut unset = !self.0[index] & u64::MAX >> (BLOCK - 1 - at % BLOCK);
        while unset == 0 && index > 0 {
            index -= 1;
            unset = !self.0[index];
        }
        (index + 1) * BLOCK - unset.leading_zeros() as usize
    }

    /// Shows `visit` each run of ASCII letters, split where a capital follows a small letter.
    #[inline]
    pub fn for_each_word(bytes: &[u8], mut visit: impl FnMut(Range<usize>)) {
        let (letters, capitals) = (Self::of(bytes, AsciiSet::LETTERS), Self::of(bytes, AsciiSet::CAPITALS));
        let (mut last_letter, mut last_small, mut unfinished) = (0, 0, None);
        for (index, (letters, capitals)) in letters.0.into_iter().zip(capitals.0).enumerate() {
            let after_letter = shifted(letters, &mut last_letter);
            let humps = capitals & shifted(letters & !capitals, &mut last_small);
            let placed = |bits| ones(bits).map(move |bit| index * BLOCK + bit);
            let (mut starts, mut ends) =
                (placed(letters & !after_letter | humps), placed(after_letter & !letters | humps));
            unfinished = unfinished.or_else(|| starts.next());
            while let Some((start, end)) = unfinished.zip(ends.next()) {
                visit(start..end);
                unfinished = starts.next();
            }
        }
    }
}

/// The set bits that are the last of `COUNT` in a row.
#[inline(always)]
fn in_a_row<const COUNT: usize>(mut bits: u128) -> u128 {
    let mut length = 1;
    while length < COUNT {
        let step = length.min(COUNT - length);
        bits &= bits << step;
        length += step;
    }
    bits
}

/// For each byte of a block, the bit of the byte before it. `carried` holds the last bit of the block before.
#[inline(always)]
fn shifted(bits: u64, carried: &mut u64) -> u64 {
    bits << 1 | std::mem::replace(carried, bits >> (BLOCK - 1))
}
