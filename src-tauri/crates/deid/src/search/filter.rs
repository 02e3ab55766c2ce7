//! Says whether the letters just read may be a needle's key. It is asked once for every byte of every file.

/// The lengths of key, in bytes. A needle takes the longest that it fills.
pub const WIDTHS: [usize; 3] = [LONG, 3, 2];
const LONG: usize = 6;
const LONG_BITS: u32 = 20;

/// Never misses a key, and now and then passes what is none. The last letter of a key or a window is its lowest byte.
pub struct Filter {
    /// One bit for the hash of each long key.
    long: Box<[u64; 1 << (LONG_BITS - 6)]>,
    /// By the last two letters of a short key, one bit for the letter before them.
    short: Box<[u32; 1 << 16]>,
}

impl Default for Filter {
    fn default() -> Self {
        Self { long: Box::new([0; _]), short: Box::new([0; _]) }
    }
}

impl Filter {
    pub fn add(&mut self, key: u64, width: usize) {
        match width {
            LONG => self.long[slot(key) / 64] |= 1 << (slot(key) % 64),
            3 => self.short[key as u16 as usize] |= 1 << ((key >> 16) % 32),
            _ => self.short[key as u16 as usize] = u32::MAX,
        }
    }

    #[inline(always)]
    pub fn may_end(&self, window: u64) -> bool {
        self.may_end_with(window, LONG) || self.may_end_with(window, 3)
    }

    /// Whether `window` may end with a key of this width.
    #[inline(always)]
    pub fn may_end_with(&self, window: u64, width: usize) -> bool {
        match width {
            LONG => self.long[slot(window) / 64] & 1 << (slot(window) % 64) != 0,
            3 => self.short[window as u16 as usize] & 1 << ((window >> 16) % 32) != 0,
            _ => self.short[window as u16 as usize] == u32::MAX,
        }
    }
}

#[inline(always)]
fn slot(window: u64) -> usize {
    /// The shift pushes out of the product whatever the window holds beyond a long key.
    const MIXER: u64 = 0x9e37_79b9_7f4b << (64 - 8 * LONG);
    (window.wrapping_mul(MIXER) >> (64 - LONG_BITS)) as usize
}
