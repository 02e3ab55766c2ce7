//! The metadata, links and attachments of a PDF. The text of its pages can be read but not written back.

use lopdf::{Document, LoadOptions, Object};

use crate::format::Format;
use crate::text::charset::Charset;
use crate::walk::{MAX_FILE, Opened, Walk};
use crate::{Place, Rewritten, Role, UnreadableKind};

impl Walk<'_> {
    pub fn pdf(&mut self, place: &Place, bytes: &[u8]) -> Opened {
        let options = LoadOptions { max_decompressed_size: Some(MAX_FILE), ..LoadOptions::default() };
        let mut document = Document::load_mem_with_options(bytes, options)?;
        if document.is_encrypted() {
            return Err("it is encrypted".into());
        }
        let pages: Vec<_> = document.get_pages().into_keys().collect();
        let text: String = document.extract_text_chunks_with_limit(&pages, MAX_FILE).into_iter().flatten().collect();
        self.show(place, "pages", &text);

        let metadata = place.layer("metadata", Role::Metadata);
        let mut changed = false;
        let trailer = document.trailer.iter_mut().map(|(_, object)| object);
        for object in document.objects.values_mut().chain(trailer) {
            changed |= self.pdf_object(&metadata, object);
        }
        let mut edited = Vec::new();
        if changed {
            document.save_to(&mut edited)?;
        }
        let why = "a PDF, whose pages may show what cannot be read as text";
        Ok(self.ask(place, UnreadableKind::Document, why, Format::Pdf.blank(), changed.then_some(edited)))
    }

    fn pdf_object(&mut self, place: &Place, object: &mut Object) -> bool {
        let children: Vec<_> = match object {
            Object::String(bytes, _) => {
                let edited = Charset::detect(bytes).and_then(|charset| self.text_in(place, charset, bytes));
                return edited.map(|edited| *bytes = edited).is_some();
            }
            Object::Stream(stream) if stream.dict.has_type(b"Metadata") || stream.dict.has_type(b"EmbeddedFile") => {
                let content = stream.get_plain_content_with_limit(MAX_FILE).unwrap_or_default();
                match self.file(&place.layer("stream", Role::Metadata), &content) {
                    Rewritten::Unchanged => return false,
                    Rewritten::Changed(edited) => stream.set_plain_content(edited),
                    Rewritten::Dropped => stream.set_plain_content(Vec::new()),
                }
                return true;
            }
            Object::Array(items) => items.iter_mut().collect(),
            Object::Dictionary(fields) => fields.iter_mut().map(|(_, field)| field).collect(),
            _ => Vec::new(),
        };
        children.into_iter().filter_map(|child| self.pdf_object(place, child).then_some(())).count() > 0
    }
}
