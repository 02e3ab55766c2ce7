//! The walk through one file: picks a decoder for each layer, and keeps the limits.

use std::fmt::Display;
use std::io::Read;

use bstr::ByteSlice;

use crate::format::{BLANK_SVG, Format, is_blank};
use crate::text::charset::Charset;
use crate::{Handling, Place, Reader, Rewritten, Role, Unreadable, UnreadableKind};

/// The most bytes in a file, or in one member of an archive.
pub const MAX_FILE: usize = 256 << 20;
/// The most bytes that everything inside one file may expand to.
pub const MAX_EXPANSION: usize = 1 << 30;
/// The most layers of archives and encodings around a piece of text.
pub const MAX_DEPTH: usize = 12;
/// The most members of all the archives in one file.
pub const MAX_MEMBERS: usize = 200_000;

/// Why a container could not be opened or put together again.
pub enum Fault {
    Damaged(String),
    OverLimit(String),
}

impl<E: Display> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Damaged(error.to_string())
    }
}

pub type Opened = Result<Rewritten, Fault>;

pub struct Walk<'a> {
    name: &'a str,
    pub reader: &'a mut dyn Reader,
    expanded: usize,
    members: usize,
}

impl<'a> Walk<'a> {
    pub fn new(name: &'a str, reader: &'a mut dyn Reader) -> Self {
        Self { name, reader, expanded: 0, members: 0 }
    }

    pub fn file(&mut self, place: &Place, bytes: &[u8]) -> Rewritten {
        if is_blank(bytes) {
            return Rewritten::Unchanged;
        }
        let format = Format::of(bytes);
        let (kind, why) = match self.decode(place, format, bytes) {
            Ok(rewritten) => return rewritten,
            Err(Fault::OverLimit(why)) => (UnreadableKind::OverLimit, why),
            Err(Fault::Damaged(why)) => {
                self.show_strings(place, bytes);
                match format {
                    Some(Format::Pdf) => (UnreadableKind::Document, format!("cannot be opened: {why}")),
                    Some(_) => (UnreadableKind::Binary, format!("cannot be opened: {why}")),
                    None => (UnreadableKind::Binary, why),
                }
            }
        };
        self.ask(place, kind, why, format.and_then(Format::blank), None)
    }

    fn decode(&mut self, place: &Place, format: Option<Format>, bytes: &[u8]) -> Opened {
        if bytes.len() > MAX_FILE {
            return Err(too_large());
        }
        if place.inside.len() > MAX_DEPTH {
            return Err(Fault::OverLimit(format!("is nested more than {MAX_DEPTH} layers deep")));
        }
        match format {
            Some(Format::Zip) => self.zip(place, bytes),
            Some(Format::Tar) => self.tar(place, bytes),
            Some(Format::Gzip) => self.gzip(place, bytes),
            Some(Format::Bzip2) => self.bzip2(place, bytes),
            Some(Format::Xz) => self.xz(place, bytes),
            Some(Format::Gettext) => self.gettext(place, bytes),
            Some(Format::Sqlite) => self.sqlite(place, bytes),
            Some(Format::Pdf) => self.pdf(place, bytes),
            Some(image) => Ok(self.image(place, image, bytes)),
            None => {
                let charset = Charset::detect(bytes).ok_or("a binary file of a type that is not known")?;
                let edited = self.text_in(place, charset, bytes);
                if !self.is_drawn_logo(place, bytes) {
                    return Ok(edited.into());
                }
                Ok(self.ask(place, UnreadableKind::Image, "a logo drawn as outlines", Some(BLANK_SVG), edited))
            }
        }
    }

    fn is_drawn_logo(&self, place: &Place, bytes: &[u8]) -> bool {
        let name = place.name(self.name).to_lowercase();
        let is_logo = ["logo", "wordmark", "favicon", "banner"].iter().any(|word| name.contains(word));
        place.role == Role::Content && name.ends_with(".svg") && is_logo && bytes.contains_str("<path")
    }

    /// Puts what cannot be inspected to the reader. `edited` is the file with its readable parts rewritten.
    pub fn ask(
        &mut self,
        place: &Place,
        kind: UnreadableKind,
        why: impl Into<String>,
        blank: Option<&[u8]>,
        edited: Option<Vec<u8>>,
    ) -> Rewritten {
        let what = Unreadable { kind, why: why.into(), can_blank: blank.is_some() };
        match (self.reader.unreadable(place, &what), blank) {
            (Handling::Keep, _) => edited.into(),
            (Handling::Blank, Some(blank)) => Rewritten::Changed(blank.to_vec()),
            (Handling::Blank | Handling::Drop, _) => Rewritten::Dropped,
        }
    }

    /// The name of the innermost file.
    pub fn name_at<'p>(&'p self, place: &'p Place) -> &'p str {
        place.name(self.name)
    }

    /// Reads one member or one compressed stream, within the limits.
    pub fn expand(&mut self, source: impl Read) -> Result<Vec<u8>, Fault> {
        self.members += 1;
        if self.members > MAX_MEMBERS {
            return Err(Fault::OverLimit(format!("holds more than {MAX_MEMBERS} files")));
        }
        let room = MAX_FILE.min(MAX_EXPANSION.saturating_sub(self.expanded));
        let mut bytes = Vec::new();
        source.take(room as u64 + 1).read_to_end(&mut bytes)?;
        self.expanded += bytes.len();
        match bytes.len() {
            length if length <= room => Ok(bytes),
            _ if room == MAX_FILE => Err(too_large()),
            _ => Err(expands_too_far()),
        }
    }
}

fn too_large() -> Fault {
    Fault::OverLimit(format!("is, or holds, a file of more than {} MiB", MAX_FILE >> 20))
}

pub fn expands_too_far() -> Fault {
    Fault::OverLimit(format!("expands to more than {} MiB", MAX_EXPANSION >> 20))
}
