//! Character encodings. Each one that is chosen gives back the very bytes that it was given.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{
    BIG5, EUC_JP, EUC_KR, Encoding, GBK, IBM866, ISO_2022_JP, ISO_8859_5, KOI8_U, SHIFT_JIS, WINDOWS_1251,
    X_MAC_CYRILLIC,
};
use simdutf8::basic::from_utf8;
use taskwright_sieve::{positions, within};

/// How much of a file is looked at to tell text from binary data.
const SAMPLE: usize = 16 << 10;
/// With fewer bytes beyond ASCII than this, the guess at an encoding is often wrong.
const SURE_GUESS: usize = 400;
/// Bytes that are not UTF-8 ride along as the last characters of private use.
const STRAY_BYTES: u32 = 0x10_ff00;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Charset {
    Utf8,
    /// UTF-8 with stray bytes in it.
    Mixed,
    /// UTF-16 or UTF-32, by the bytes in a unit.
    Wide {
        unit: usize,
        big_endian: bool,
    },
    Legacy(&'static Encoding),
}

impl Charset {
    /// `None` for binary data.
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        if let Some(wide) = Self::wide(bytes).filter(|wide| wide.keeps(bytes)) {
            return Some(wide);
        }
        // It shifts in and out of Japanese with escape sequences, and so would pass for ASCII.
        let shifts = memchr::memchr_iter(0x1b, bytes).any(|at| bytes[at + 1..].starts_with(b"$B"));
        if shifts && Self::Legacy(ISO_2022_JP).keeps(bytes) {
            return Some(Self::Legacy(ISO_2022_JP));
        }
        let sample = &bytes[..bytes.len().min(SAMPLE)];
        let is_odd = |_, byte| (byte < b' ') & !within(byte, b'\t', b'\r') & !within(byte, 0x1a, 0x1b);
        let odd = positions(sample, is_odd).count();
        if from_utf8(bytes).is_ok() {
            return (odd * 50 <= sample.len() || !sample.contains(&0)).then_some(Self::Utf8);
        }
        (odd * 200 <= sample.len() && !bytes.contains(&0)).then(|| Self::without_mark(bytes))
    }

    /// For what is known to be text, in an encoding that leaves ASCII alone.
    pub fn without_mark(bytes: &[u8]) -> Self {
        if from_utf8(bytes).is_ok() {
            return Self::Utf8;
        }
        let (mut sound, mut stray) = (0, 0);
        for chunk in bytes.utf8_chunks() {
            sound += chunk.valid().chars().filter(|letter| !letter.is_ascii()).count();
            stray += chunk.invalid().len();
        }
        if sound > stray {
            return Self::Mixed;
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(2);
        let end = bytes.len().min(start + 4 * SAMPLE);
        detector.feed(&bytes[start..end], end == bytes.len());
        let guess = Self::Legacy(detector.guess(None, Utf8Detection::Deny));
        if guess.keeps(bytes) { guess } else { Self::Mixed }
    }

    fn wide(bytes: &[u8]) -> Option<Self> {
        let units = || bytes.chunks_exact(2).take(256);
        let is_ascii_at = |low: usize| {
            let ascii = units().filter(|unit| unit[1 - low] == 0 && matches!(unit[low], b'\t'..=b'\r' | b' '..=b'~'));
            units().len() >= 4 && ascii.count() * 10 >= units().len() * 7
        };
        let (unit, big_endian) = match bytes {
            [0xff, 0xfe, 0, 0, ..] => (4, false),
            [0, 0, 0xfe, 0xff, ..] => (4, true),
            [0xff, 0xfe, ..] => (2, false),
            [0xfe, 0xff, ..] => (2, true),
            _ if is_ascii_at(0) => (2, false),
            _ if is_ascii_at(1) => (2, true),
            _ => return None,
        };
        Some(Self::Wide { unit, big_endian })
    }

    /// The other encodings that a short text could just as well be in.
    pub fn lookalikes(self, bytes: &[u8]) -> Vec<Self> {
        let is_guess = matches!(self, Self::Legacy(_));
        if !is_guess || bytes.iter().filter(|byte| !byte.is_ascii()).count() >= SURE_GUESS {
            return Vec::new();
        }
        let others = [GBK, BIG5, SHIFT_JIS, EUC_KR, EUC_JP, WINDOWS_1251, KOI8_U, ISO_8859_5, IBM866, X_MAC_CYRILLIC]
            .map(Self::Legacy);
        others.into_iter().filter(|other| *other != self && other.keeps(bytes)).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 | Self::Mixed => "UTF-8",
            Self::Wide { unit: 2, .. } => "UTF-16",
            Self::Wide { .. } => "UTF-32",
            Self::Legacy(encoding) => encoding.name(),
        }
    }

    fn keeps(self, bytes: &[u8]) -> bool {
        self.encode(&self.decode(bytes)) == bytes
    }

    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        match self {
            Self::Utf8 => from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed),
            Self::Legacy(encoding) => encoding.decode_without_bom_handling(bytes).0,
            Self::Mixed => {
                let stray = |byte: &u8| char::from_u32(STRAY_BYTES + u32::from(*byte));
                let chunks = bytes.utf8_chunks();
                chunks.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(stray))).collect()
            }
            Self::Wide { unit, big_endian } => {
                let push = |value: u32, byte: &u8| value << 8 | u32::from(*byte);
                let values = bytes
                    .chunks_exact(unit)
                    .map(|unit| if big_endian { unit.iter().fold(0, push) } else { unit.iter().rfold(0, push) });
                match unit {
                    2 => char::decode_utf16(values.map(|value| value as u16)).flatten().collect(),
                    _ => values.filter_map(char::from_u32).collect(),
                }
            }
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Legacy(encoding) => encoding.encode(text).0.into_owned(),
            Self::Mixed => text.chars().fold(Vec::new(), |mut bytes, letter| {
                match u32::from(letter).checked_sub(STRAY_BYTES) {
                    Some(stray) => bytes.push(stray as u8),
                    None => bytes.extend(letter.encode_utf8(&mut [0; 4]).as_bytes()),
                }
                bytes
            }),
            Self::Wide { unit: 2, big_endian } => {
                text.encode_utf16().flat_map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes }).collect()
            }
            Self::Wide { big_endian, .. } => text
                .chars()
                .map(u32::from)
                .flat_map(if big_endian { u32::to_be_bytes } else { u32::to_le_bytes })
                .collect(),
        }
    }
}
