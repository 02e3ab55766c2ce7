//! The `GIT binary patch` block: deflated bytes or a delta, in base 85.

use std::io::Read;

use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};

/// The largest file that a binary patch may produce.
pub const MAX_BYTES: usize = 512 << 20;
const DIGITS: &[u8; 85] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/// A line's first letter says how many bytes it holds.
const LENGTHS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binary {
    /// The whole new content.
    Literal(Vec<u8>),
    /// Git's instructions for making the new content from the old.
    Delta(Vec<u8>),
    /// "Binary files differ": the patch was made without `--binary`.
    Omitted,
}

pub fn block(kind: &str, bytes: &[u8]) -> String {
    let mut deflated = Vec::new();
    ZlibEncoder::new(bytes, Compression::default()).read_to_end(&mut deflated).expect("reading memory cannot fail");
    let mut text = format!("GIT binary patch\n{kind} {}\n", bytes.len());
    for line in deflated.chunks(LENGTHS.len()) {
        text.push(LENGTHS[line.len() - 1] as char);
        for group in line.chunks(4) {
            let mut word = [0; 4];
            word[..group.len()].copy_from_slice(group);
            let word = u32::from_be_bytes(word);
            text.extend((0..5).rev().map(|place| DIGITS[(word / 85u32.pow(place) % 85) as usize] as char));
        }
        text.push('\n');
    }
    text
}

/// The `size` bytes that `lines` hold, unless they are damaged.
pub fn decode(lines: &[&[u8]], size: usize) -> Option<Vec<u8>> {
    let position = |among: &[u8], digit: &u8| among.iter().position(|known| known == digit);
    let mut deflated = Vec::new();
    for line in lines {
        let (length, digits) = line.split_first()?;
        let end = deflated.len() + position(LENGTHS, length)? + 1;
        for group in digits.chunks(5) {
            let word = group.iter().try_fold(0u64, |word, digit| Some(word * 85 + position(DIGITS, digit)? as u64))?;
            deflated.extend(u32::try_from(word).ok()?.to_be_bytes());
        }
        deflated.truncate(end);
    }
    let mut bytes = Vec::new();
    ZlibDecoder::new(&deflated[..]).take(size.min(MAX_BYTES) as u64 + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() == size).then_some(bytes)
}

pub fn apply_delta(old: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let (old_size, new_size) = (varint(&mut delta)?, varint(&mut delta)?);
    if old_size != old.len() || new_size > MAX_BYTES {
        return None;
    }
    let mut new = Vec::new();
    while let Some(&command) = delta.split_off_first() {
        let piece = if command & 0x80 == 0 {
            delta.split_off(..command as usize)?
        } else {
            let (offset, size) = (sparse(&mut delta, command, 4)?, sparse(&mut delta, command >> 4, 3)?);
            old.get(offset..)?.get(..if size == 0 { 0x10000 } else { size })?
        };
        new.extend_from_slice(piece);
        if new.len() > new_size {
            return None;
        }
    }
    (new.len() == new_size).then_some(new)
}

fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0;
    for shift in (0..usize::BITS).step_by(7) {
        let byte = bytes.split_off_first()?;
        value |= usize::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(value);
        }
    }
    None
}

/// A little-endian number of which only the bytes flagged in `present` are stored.
fn sparse(bytes: &mut &[u8], present: u8, width: usize) -> Option<usize> {
    let mut stored = (0..width).filter(|place| present >> place & 1 == 1);
    stored.try_fold(0, |value, place| Some(value | usize::from(*bytes.split_off_first()?) << (8 * place)))
}
