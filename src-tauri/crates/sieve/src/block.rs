//! A text as blocks of 64 bytes, so that one `u64` holds a bit for each byte of a block, the first byte lowest.

use fearless_simd::Level;

pub const BLOCK: usize = 64;

/// The whole blocks, and what is left over with zeros behind it.
#[inline(always)]
pub fn split(bytes: &[u8]) -> (&[[u8; BLOCK]], [u8; BLOCK]) {
    let (whole, rest) = bytes.as_chunks();
    let mut last = [0; BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    (whole, last)
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then_some(bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(at)
    })
}

/// The instructions to use. Tests try each set that the processor has.
pub fn level() -> Level {
    #[cfg(test)]
    return crate::tests::LEVEL.get();
    #[cfg(not(test))]
    Level::new()
}
