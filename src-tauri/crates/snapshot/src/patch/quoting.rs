//! Git's C-style quoting of unusual file names.

use taskwright_model::TreePath;

const ESCAPES: [(u8, u8); 9] = [
    (7, b'a'),
    (8, b'b'),
    (b'\t', b't'),
    (b'\n', b'n'),
    (11, b'v'),
    (12, b'f'),
    (b'\r', b'r'),
    (b'"', b'"'),
    (b'\\', b'\\'),
];

pub fn quoted(prefix: &str, path: &TreePath) -> String {
    let mut text = prefix.to_owned();
    for &byte in path.as_bytes() {
        match ESCAPES.iter().find(|(raw, _)| *raw == byte) {
            Some(&(_, letter)) => text.extend(['\\', letter as char]),
            None if (0x20..0x7f).contains(&byte) => text.push(byte as char),
            None => text.push_str(&format!("\\{byte:03o}")),
        }
    }
    // A space at the end of a bare name would be lost with the line's own trailing spaces.
    if text.contains('\\') || text.ends_with(' ') { format!("\"{text}\"") } else { text }
}

/// The quoted name at the start of `text`, and what follows it.
pub fn unquoted(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let mut rest = text.strip_prefix(b"\"")?;
    let mut name = Vec::new();
    loop {
        let (byte, tail) = match rest {
            [] => return None,
            [b'"', tail @ ..] => return Some((name, tail)),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', tail @ ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), tail)
            }
            [b'\\', letter, tail @ ..] => (ESCAPES.iter().find(|(_, known)| known == letter)?.0, tail),
            [byte, tail @ ..] => (*byte, tail),
        };
        name.push(byte);
        rest = tail;
    }
}
