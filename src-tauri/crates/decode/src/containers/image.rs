//! The metadata of images. Their pixels are always put to the author.

use std::io::Write;

use bstr::ByteSlice;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use img_parts::jpeg::{Jpeg, JpegSegment, markers};
use img_parts::png::{Png, PngChunk};
use img_parts::riff::{RiffChunk, RiffContent};
use img_parts::webp::WebP;

use crate::format::Format;
use crate::walk::{Fault, Walk};
use crate::{Place, Rewritten, Role, UnreadableKind};

type Edited = Result<Option<Vec<u8>>, Fault>;

impl Walk<'_> {
    pub fn image(&mut self, place: &Place, format: Format, bytes: &[u8]) -> Rewritten {
        let metadata = place.layer("metadata", Role::Metadata);
        let edited = match format {
            Format::Png => self.png(&metadata, bytes).ok(),
            Format::Jpeg => self.jpeg(&metadata, bytes).ok(),
            Format::Webp => self.webp(&metadata, bytes).ok(),
            _ => None,
        };
        if edited.is_none() {
            self.show_strings(place, bytes);
        }
        self.ask(place, UnreadableKind::Image, "an image, whose pixels are not read", format.blank(), edited.flatten())
    }

    fn png(&mut self, place: &Place, bytes: &[u8]) -> Edited {
        let mut png = Png::from_bytes(bytes.to_vec().into())?;
        let mut changed = false;
        for chunk in png.chunks_mut() {
            let edited = match &chunk.kind() {
                b"tEXt" | b"zTXt" | b"iTXt" => self.png_text(place, chunk)?,
                b"IHDR" | b"PLTE" | b"IDAT" | b"fdAT" | b"tRNS" | b"iCCP" => None,
                _ => self.in_place(place, chunk.contents()),
            };
            if let Some(edited) = edited {
                *chunk = PngChunk::new(chunk.kind(), edited.into());
                changed = true;
            }
        }
        // Whatever follows the image's end is not written back.
        changed |= self.in_place(place, bytes.get(png.len()..).unwrap_or_default()).is_some();
        Ok(changed.then(|| png.encoder().bytes().to_vec()))
    }

    /// A keyword, some flags that depend on the kind of chunk, then the text.
    fn png_text(&mut self, place: &Place, chunk: &PngChunk) -> Edited {
        let (keyword, rest) = chunk.contents().split_once_str("\0").ok_or("a text chunk has no keyword")?;
        let (flags, is_packed) = match (&chunk.kind(), rest) {
            (b"zTXt", [_, ..]) => (1, true),
            (b"iTXt", [packed, _, tags @ ..]) => (3 + tags.find_iter("\0").nth(1).ok_or("a cut chunk")?, *packed == 1),
            _ => (0, false),
        };
        let (flags, text) = rest.split_at(flags);
        let text = if is_packed { self.expand(ZlibDecoder::new(text))? } else { text.to_vec() };
        let mut fields = [keyword.to_vec(), text];
        if !self.fields(place, &mut fields) {
            return Ok(None);
        }
        let [keyword, text] = fields;
        let head = [&keyword[..], b"\0", flags].concat();
        if !is_packed {
            return Ok(Some([head, text].concat()));
        }
        let mut encoder = ZlibEncoder::new(head, Compression::default());
        encoder.write_all(&text)?;
        Ok(Some(encoder.finish()?))
    }

    fn jpeg(&mut self, place: &Place, bytes: &[u8]) -> Edited {
        let mut jpeg = Jpeg::from_bytes(bytes.to_vec().into())?;
        let mut changed = false;
        for segment in jpeg.segments_mut() {
            let is_metadata = matches!(segment.marker(), markers::APP0..=markers::APP15 | markers::COM);
            if is_metadata && let Some(edited) = self.in_place(place, segment.contents()) {
                *segment = JpegSegment::new_with_contents(segment.marker(), edited.into());
                changed = true;
            }
        }
        Ok(changed.then(|| jpeg.encoder().bytes().to_vec()))
    }

    fn webp(&mut self, place: &Place, bytes: &[u8]) -> Edited {
        let mut webp = WebP::from_bytes(bytes.to_vec().into())?;
        let mut changed = false;
        for chunk in webp.chunks_mut().iter_mut().filter(|chunk| matches!(&chunk.id(), b"EXIF" | b"XMP ")) {
            if let Some(edited) = chunk.content().data().and_then(|data| self.in_place(place, data)) {
                *chunk = RiffChunk::new(chunk.id(), RiffContent::Data(edited.into()));
                changed = true;
            }
        }
        Ok(changed.then(|| webp.encoder().bytes().to_vec()))
    }
}
