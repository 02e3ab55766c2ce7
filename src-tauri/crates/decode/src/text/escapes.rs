//! Text that is partly written as escapes: in URLs, string literals, markup and mail.

use super::view::View;

/// How far a phrase reaches to each side of an escape.
const REACH: usize = 400;

const WIDEST_INDENT: usize = 40;

const NAMED_ENTITIES: [(&str, char); 14] = [
    ("amp", '&'),
    ("nbsp", ' '),
    ("apos", '\''),
    ("commat", '@'),
    ("auml", 'ä'),
    ("ouml", 'ö'),
    ("uuml", 'ü'),
    ("szlig", 'ß'),
    ("aacute", 'á'),
    ("eacute", 'é'),
    ("egrave", 'è'),
    ("oacute", 'ó'),
    ("ntilde", 'ñ'),
    ("ccedil", 'ç'),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// The bytes of UTF-8 in hexadecimal, each behind this prefix.
    Bytes(&'static str),
    Octal,
    Unicode,
    Braced,
    Entity,
    /// `\n` and its like. A letter that takes its place needs no escape.
    Short,
}

impl Style {
    pub fn write(self, text: &str) -> String {
        match self {
            Self::Bytes(prefix) => text.bytes().map(|byte| format!("{prefix}{byte:02X}")).collect(),
            Self::Octal => text.bytes().map(|byte| format!("\\{byte:03o}")).collect(),
            Self::Unicode => text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
            Self::Braced => text.escape_unicode().collect(),
            Self::Entity => text.chars().map(|letter| format!("&#{};", u32::from(letter))).collect(),
            Self::Short => text.to_owned(),
        }
    }
}

/// The phrases of `text` that hold an escape, decoded. Mail has one more kind, quoted-printable.
pub fn view(text: &str, is_mail: bool) -> View {
    let bytes = text.as_bytes();
    let mut view = View::default();
    let mut done = 0;
    for at in memchr::memchr3_iter(b'\\', b'%', if is_mail { b'=' } else { b'&' }, bytes) {
        if at < done || escape(&text[at..], is_mail).is_none() {
            continue;
        }
        let mut copied = phrase_start(text, done, at);
        view.begin(text, copied);
        done = at;
        while done < bytes.len() && !(done > copied + REACH && text.is_char_boundary(done)) {
            if let Some((letter, length, style)) = text.get(done..).and_then(|rest| escape(rest, is_mail)) {
                view.copy(text, copied..done);
                view.decoded(letter, done..done + length, style);
                done += length;
                copied = done;
            } else if ends_phrase(bytes[done]) {
                break;
            } else {
                done += 1;
            }
        }
        view.copy(text, copied..done);
    }
    view
}

fn ends_phrase(byte: u8) -> bool {
    byte < b' ' || b"\"'`<>".contains(&byte)
}

fn phrase_start(text: &str, done: usize, at: usize) -> usize {
    let earliest = text.ceil_char_boundary(done.max(at.saturating_sub(REACH)));
    text.as_bytes()[earliest..at].iter().rposition(|byte| ends_phrase(*byte)).map_or(earliest, |end| earliest + end + 1)
}

/// The character that the start of `text` stands for, and the length of its escape.
fn escape(text: &str, is_mail: bool) -> Option<(char, usize, Style)> {
    let styled = |style: Style| move |(letter, length): (char, usize)| (letter, length, style);
    match text.as_bytes() {
        [b'%', ..] => utf8(text, "%", 2, 16).map(styled(Style::Bytes("%"))),
        [b'=', ..] if is_mail => utf8(text, "=", 2, 16).map(styled(Style::Bytes("="))),
        [b'&', ..] => entity(text).map(styled(Style::Entity)),
        [b'\\', b'x', ..] => {
            let latin1 = || Some((char::from_u32(number(text.get(2..4)?, 16)?)?, 4));
            utf8(text, "\\x", 2, 16).or_else(latin1).map(styled(Style::Bytes("\\x")))
        }
        [b'\\', b'0'..=b'3', ..] => utf8(text, "\\", 3, 8).map(styled(Style::Octal)),
        [b'\\', b'u', b'{', rest @ ..] => {
            let digits = rest.iter().take(7).position(|byte| *byte == b'}')?;
            Some((char::from_u32(number(&text[3..3 + digits], 16)?)?, digits + 4, Style::Braced))
        }
        [b'\\', b'u', ..] => {
            let units = units(text, "\\u", 4, 16).map(|unit| unit as u16);
            let letter = char::decode_utf16(units).next()?.ok()?;
            Some((letter, 6 * letter.len_utf16(), Style::Unicode))
        }
        [b'\\', b'b', next, ..] if next.is_ascii_alphanumeric() => Some((' ', 2, Style::Short)),
        [b'\\', b'n' | b'r' | b't', ..] if leads_to_word(&text[2..]) => Some((' ', 2, Style::Short)),
        [b'\\', b'/', ..] => Some(('/', 2, Style::Short)),
        // As a host is written in a regular expression.
        [b'\\', b'.', next, ..] if next.is_ascii_alphanumeric() => Some(('.', 2, Style::Short)),
        _ => None,
    }
}

/// Whether a word follows, with no more before it than the rest of a line break and an indent.
fn leads_to_word(text: &str) -> bool {
    let skipped = std::iter::successors(Some(text), |rest| {
        [" ", "\\n", "\\r", "\\t"].iter().find_map(|blank| rest.strip_prefix(blank))
    });
    skipped.take(WIDEST_INDENT).any(|rest| rest.starts_with(char::is_alphanumeric))
}

fn number(digits: &str, radix: u32) -> Option<u32> {
    u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

/// The numbers of the escapes that follow one another at the start of `text`.
fn units<'a>(text: &'a str, prefix: &'a str, digits: usize, radix: u32) -> impl Iterator<Item = u32> + 'a {
    let width = prefix.len() + digits;
    (0..).map_while(move |index| number(text.get(index * width..(index + 1) * width)?.strip_prefix(prefix)?, radix))
}

fn utf8(text: &str, prefix: &str, digits: usize, radix: u32) -> Option<(char, usize)> {
    let bytes: Vec<_> = units(text, prefix, digits, radix).take(4).map(|unit| unit as u8).collect();
    let letter = bytes.utf8_chunks().next()?.valid().chars().next()?;
    Some((letter, letter.len_utf8() * (prefix.len() + digits)))
}

fn entity(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    let name = &text[1..end];
    let letter = match name.as_bytes() {
        [b'#', b'x' | b'X', ..] => char::from_u32(number(&name[2..], 16)?)?,
        [b'#', ..] => char::from_u32(number(&name[1..], 10)?)?,
        _ => NAMED_ENTITIES.iter().find(|(known, _)| *known == name)?.1,
    };
    Some((letter, end + 1))
}
