//! One compressed stream: gzip, bzip2 or xz.

use std::io::{self, Write};

use bzip2::read::MultiBzDecoder;
use bzip2::write::BzEncoder;
use flate2::read::MultiGzDecoder;
use flate2::{Compression, GzBuilder};
use lzma_rust2::{XzOptions, XzReader, XzWriter};

use crate::walk::{MAX_FILE, Opened, Walk};
use crate::{Place, Rewritten, Role};

impl Walk<'_> {
    pub fn gzip(&mut self, place: &Place, bytes: &[u8]) -> Opened {
        let decoder = MultiGzDecoder::new(bytes);
        let header = decoder.header().cloned().unwrap_or_default();
        let mut labels = [header.filename(), header.comment()].map(|label| label.unwrap_or_default().to_vec());
        // The name and the comment are optional, so a header that holds something private is written without them.
        let is_labelled = self.fields(&place.layer("header", Role::Metadata), &mut labels);
        let content = self.expand(decoder)?;
        let rewritten = match self.file(&self.unpacked(place), &content) {
            Rewritten::Unchanged if is_labelled => Rewritten::Changed(content),
            rewritten => rewritten,
        };
        packed(rewritten, |content| {
            let mut encoder = GzBuilder::new().mtime(header.mtime()).write(Vec::new(), Compression::default());
            encoder.write_all(content)?;
            encoder.finish()
        })
    }

    pub fn bzip2(&mut self, place: &Place, bytes: &[u8]) -> Opened {
        let content = self.expand(MultiBzDecoder::new(bytes))?;
        packed(self.file(&self.unpacked(place), &content), |content| {
            let mut encoder = BzEncoder::new(Vec::new(), bzip2::Compression::default());
            encoder.write_all(content)?;
            encoder.finish()
        })
    }

    pub fn xz(&mut self, place: &Place, bytes: &[u8]) -> Opened {
        let content = self.expand(XzReader::new_mem_limit(bytes, true, (MAX_FILE >> 10) as u32))?;
        packed(self.file(&self.unpacked(place), &content), |content| {
            let mut encoder = XzWriter::new(Vec::new(), XzOptions::with_preset(1))?;
            encoder.write_all(content)?;
            encoder.finish()
        })
    }

    /// The place of the content of `data.json.gz` is `data.json`.
    fn unpacked(&self, place: &Place) -> Place {
        let name = self.name_at(place).rsplit('/').next().unwrap_or_default();
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        Place { member: Some(stem.to_owned()), ..place.layer("compressed", Role::Content) }
    }
}

fn packed(rewritten: Rewritten, pack: impl FnOnce(&[u8]) -> io::Result<Vec<u8>>) -> Opened {
    match rewritten {
        Rewritten::Changed(content) => Ok(Rewritten::Changed(pack(&content)?)),
        other => Ok(other),
    }
}
