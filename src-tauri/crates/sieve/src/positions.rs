//! A sieve for any test of a byte and the one before it.
//!
//! The compiler turns the test into vector instructions as long as it has no branch: it must use `|` and `&`, not `||`
//! and `&&`.

use crate::block::BLOCK;

/// Each position whose byte passes `test`, which is given the byte before it (0 at the start) and then the byte itself.
pub fn positions(bytes: &[u8], test: impl Fn(u8, u8) -> bool) -> impl Iterator<Item = usize> {
    let (mut next_block, mut passed) = (0, 0_u64);
    std::iter::from_fn(move || {
        while passed == 0 {
            passed = passed_in_block(bytes, Some(next_block).filter(|start| *start < bytes.len())?, &test);
            next_block += BLOCK;
        }
        let at = next_block - BLOCK + passed.trailing_zeros() as usize;
        passed &= passed - 1;
        Some(at)
    })
}

/// One bit for each byte of the block at `start`, the first byte lowest.
fn passed_in_block(bytes: &[u8], start: usize, test: &impl Fn(u8, u8) -> bool) -> u64 {
    if let Some(block) = start.checked_sub(1).and_then(|before| bytes[before..].first_chunk()) {
        return passed_in(block, test);
    }
    let (mut padded, length) = ([0; BLOCK + 1], BLOCK.min(bytes.len() - start));
    padded[0] = bytes[..start].last().copied().unwrap_or_default();
    padded[1..=length].copy_from_slice(&bytes[start..start + length]);
    passed_in(&padded, test) & u64::MAX >> (BLOCK - length)
}

#[inline(always)]
fn passed_in(block: &[u8; BLOCK + 1], test: &impl Fn(u8, u8) -> bool) -> u64 {
    /// Times this, the lowest bits of eight bytes all land in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; BLOCK];
    for at in 0..BLOCK {
        flags[at] = test(block[at], block[at + 1]) as u8;
    }
    let eights = flags.as_chunks().0.iter().map(|eight| u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56);
    eights.rfold(0, |bits, eight| bits << 8 | eight)
}

/// Whether `byte` is from `first` to `last`, with no branch.
#[inline(always)]
pub const fn within(byte: u8, first: u8, last: u8) -> bool {
    byte.wrapping_sub(first) <= last - first
}

#[inline(always)]
pub const fn is_letter(byte: u8) -> bool {
    within(byte | 0x20, b'a', b'z')
}

#[inline(always)]
pub const fn is_digit(byte: u8) -> bool {
    within(byte, b'0', b'9')
}
