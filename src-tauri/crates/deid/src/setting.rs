//! What sort of file a text is in, and what sort of place a position is.

use taskwright_decode::{Place, Role};
use taskwright_snapshot::is_test_path;

use crate::spelling::{line_after, line_before};
use crate::words::is_among;

const CODE: &str = "py pyi pyx js jsx mjs cjs ts tsx mts cts rs go rb java kt kts scala cs c h cc cpp hpp m mm swift php \
    ex exs erl clj lua pl pm r dart groovy vue svelte zig hs ml";
const PROSE: &str = "md markdown mdx rst txt adoc rdoc textile";
const PROSE_NAMES: &str = "readme license licence copying notice authors contributors maintainers credits thanks owners \
    codeowners changes changelog history news pkg-info metadata";
const VENDOR_FOLDERS: &str =
    "vendor _vendor vendors third_party third-party thirdparty 3rdparty node_modules bower_components site-packages";
const LOCK_FILES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// Documents and comments.
    Prose,
    /// Strings, configuration and all other data.
    Data,
    Code,
}

#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    pub path: &'a str,
    /// What the file is, outside its comments and strings.
    pub base: Zone,
    pub is_test: bool,
    pub is_vendored: bool,
    /// A path, or text that was decoded out of its surroundings, so that comments cannot be told.
    is_fragment: bool,
}

impl<'a> Setting<'a> {
    pub const FRAGMENT: Setting<'static> =
        Setting { path: "", base: Zone::Data, is_test: false, is_vendored: false, is_fragment: true };

    pub fn of(path: &'a str) -> Self {
        let (name, is_test) = (file_name(path), is_test_path(path));
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_list = extension == "txt" && (path.contains("requirements") || is_among(stem, "constraints cmakelists"));
        let base = match extension {
            _ if is_among(extension, CODE) => Zone::Code,
            "" if is_among(stem, PROSE_NAMES) => Zone::Prose,
            _ if is_among(extension, PROSE) && !is_list && !is_test => Zone::Prose,
            _ => Zone::Data,
        };
        let is_vendored = name.contains(".min.") || path.split('/').any(|folder| is_among(folder, VENDOR_FOLDERS));
        Self { path, base, is_test, is_vendored, is_fragment: false }
    }

    /// The setting of something that was found inside this file.
    pub fn at<'b>(self, place: &'b Place) -> Setting<'b>
    where
        'a: 'b,
    {
        let inner = place.member.as_deref().map_or(self, Setting::of);
        let (is_test, is_vendored) = (self.is_test || inner.is_test, self.is_vendored || inner.is_vendored);
        Setting { is_test, is_vendored, is_fragment: place.role != Role::Content, ..inner }
    }

    /// The same setting under another name, or under none, so that it can be kept without its path.
    pub fn named(self, path: &str) -> Setting<'_> {
        Setting { path, ..self }
    }

    pub fn name(&self) -> &'a str {
        file_name(self.path)
    }

    pub fn is_fragment(&self) -> bool {
        self.is_fragment
    }

    /// Code that tests other code, where values are made up to be compared.
    pub fn is_test_code(&self) -> bool {
        self.is_test && self.base == Zone::Code
    }

    pub fn is_lock_file(&self) -> bool {
        self.path.ends_with(".lock") || is_among(self.name(), LOCK_FILES)
    }

    pub fn is_translation(&self) -> bool {
        self.path.split(['/', '.']).any(|part| is_among(part, "po mo locale locales i18n lang translations"))
    }

    /// Judged from the line alone, so that a line reads the same in a file and in a patch.
    pub fn zone(&self, text: &str, at: usize) -> Zone {
        if self.is_fragment {
            return Zone::Data;
        }
        if self.base == Zone::Prose {
            return Zone::Prose;
        }
        let head = line_before(text, at);
        let mut quote = None;
        let bytes = head.as_bytes();
        for (index, &byte) in bytes.iter().enumerate() {
            let last = index.checked_sub(1).map_or(b' ', |last| bytes[last]);
            match (quote, byte, bytes.get(index + 1)) {
                (None, b'"' | b'\'' | b'`', _) if bytes[index..].starts_with(b"\"\"\"") => return self.remark(),
                (None, b'"' | b'\'' | b'`', _) => quote = Some(byte),
                (Some(open), _, _) if byte == open && last != b'\\' => quote = None,
                (None, b'#', Some(b' ' | b'#')) | (None, b'/', Some(b'/' | b'*')) if last.is_ascii_whitespace() => {
                    return Zone::Prose;
                }
                _ => {}
            }
        }
        let is_remark = head.trim_start().starts_with("* ") || head.contains("<!--");
        match quote {
            None if is_remark => Zone::Prose,
            None if self.base == Zone::Code && is_sentence(head, line_after(text, at)) => Zone::Prose,
            None => self.base,
            Some(_) => Zone::Data,
        }
    }

    fn remark(&self) -> Zone {
        if self.base == Zone::Code && !self.is_test { Zone::Prose } else { Zone::Data }
    }
}

/// A line in the middle of a docstring or a block comment.
fn is_sentence(head: &str, tail: &str) -> bool {
    let mut words = head.split_whitespace().chain(tail.split_whitespace());
    let has_syntax = |part: &str| part.contains(['=', '(', '{', '[', ';', ':', '"', '_']);
    !has_syntax(head)
        && !has_syntax(tail)
        && words.next().is_some_and(|first| {
            !matches!(first, "from" | "import" | "return" | "assert" | "yield" | "if" | "and" | "or" | "for")
        })
        && words.count() >= 4
}

pub fn file_name(path: &str) -> &str {
    path.bytes().rposition(|byte| byte == b'/').map_or(path, |slash| &path[slash + 1..])
}
