//! Tells a file's type by its first bytes, whatever it is called.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Zip,
    Tar,
    Gzip,
    Bzip2,
    Xz,
    Gettext,
    Sqlite,
    Pdf,
    Png,
    Jpeg,
    Webp,
    Gif,
    Icon,
    Bitmap,
    Tiff,
}

pub const BLANK_SVG: &[u8] = include_bytes!("blanks/blank.svg");

const BLANKS: [(Format, &[u8]); 8] = [
    (Format::Pdf, include_bytes!("blanks/blank.pdf")),
    (Format::Png, include_bytes!("blanks/blank.png")),
    (Format::Jpeg, include_bytes!("blanks/blank.jpg")),
    (Format::Webp, include_bytes!("blanks/blank.webp")),
    (Format::Gif, include_bytes!("blanks/blank.gif")),
    (Format::Icon, include_bytes!("blanks/blank.ico")),
    (Format::Bitmap, include_bytes!("blanks/blank.bmp")),
    (Format::Tiff, include_bytes!("blanks/blank.tiff")),
];

impl Format {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        Some(match bytes {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [0x1f, 0x8b, 8, ..] => Self::Gzip,
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..] => Self::Bzip2,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            [0xde, 0x12, 0x04, 0x95, ..] | [0x95, 0x04, 0x12, 0xde, ..] => Self::Gettext,
            [b'%', b'P', b'D', b'F', b'-', ..] => Self::Pdf,
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xff, 0xd8, 0xff, ..] => Self::Jpeg,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::Webp,
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Self::Gif,
            [0, 0, 1, 0, 1..=255, 0, ..] => Self::Icon,
            [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => Self::Bitmap,
            [b'I', b'I', b'*', 0, ..] | [b'M', b'M', 0, b'*', ..] => Self::Tiff,
            _ if bytes.starts_with(b"SQLite format 3\0") => Self::Sqlite,
            _ if matches!(bytes.get(257..265), Some(b"ustar\x0000" | b"ustar  \0")) => Self::Tar,
            _ => return None,
        })
    }

    /// A valid file of this type that shows nothing.
    pub fn blank(self) -> Option<&'static [u8]> {
        BLANKS.iter().find(|(format, _)| *format == self).map(|(_, blank)| *blank)
    }
}

/// Whether this is empty, or one of the blanks that stand in for what could not be inspected.
pub fn is_blank(bytes: &[u8]) -> bool {
    bytes.is_empty() || bytes == BLANK_SVG || BLANKS.iter().any(|(_, blank)| *blank == bytes)
}
