//! Text, and the text that is hidden in it.

pub mod charset;
mod escapes;
mod office;
mod runs;
mod view;

use std::borrow::{Borrow, Cow};

use bstr::ByteSlice;

use self::charset::Charset;
use self::view::View;
use crate::walk::Walk;
use crate::{Edit, Place, Role, apply};

/// Stands between fields that are read as one text. No name or secret reaches across it.
const FIELD_BREAK: &[u8] = b"\n\x1e\n";

impl Walk<'_> {
    /// `None` when nothing changed.
    pub fn text_in(&mut self, place: &Place, charset: Charset, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut edited = self.text(place, &charset.decode(bytes)).map(|text| charset.encode(&text));
        for other in charset.lookalikes(bytes) {
            let text = other.decode(edited.as_deref().unwrap_or(bytes));
            let edits = self.through(place, other.name(), &View::of_words_beyond_ascii(&text));
            if !edits.is_empty() {
                edited = Some(other.encode(&apply(&text, &edits)));
            }
        }
        edited
    }

    pub fn text(&mut self, place: &Place, text: &str) -> Option<String> {
        let mut text = Cow::Borrowed(text);
        let edits = self.reader.text(place, &text);
        edit(&mut text, &edits);
        if place.member.as_ref().is_some_and(|name| name.ends_with(".xml")) && place.role == Role::Content {
            let edits = self.through(place, "formatted text", &office::view(&text));
            edit(&mut text, &edits);
        }
        let is_mail = [".eml", ".mbox", ".vcf"].iter().any(|ending| self.name_at(place).ends_with(ending));
        let edits = self.through(place, "escapes", &escapes::view(&text, is_mail));
        edit(&mut text, &edits);
        let edits = self.encoded_runs(place, &text);
        edit(&mut text, &edits);
        if let Cow::Owned(edited) = text { Some(edited) } else { None }
    }

    fn through(&mut self, place: &Place, layer: &str, view: &View) -> Vec<Edit> {
        if view.is_empty() {
            return Vec::new();
        }
        view.in_source(&self.reader.text(&place.layer(layer, Role::Encoded), view.text()))
    }

    /// Rewrites one short string of unknown encoding, and says whether it changed.
    pub fn field(&mut self, place: &Place, field: &mut Vec<u8>) -> bool {
        let edited = (!field.is_empty()).then(|| self.text_in(place, Charset::without_mark(field), field)).flatten();
        edited.map(|edited| *field = edited).is_some()
    }

    /// As `field` for each, but much faster for many.
    pub fn fields(&mut self, place: &Place, fields: &mut [Vec<u8>]) -> bool {
        let Some(edited) = self.edited_fields(place, fields) else { return false };
        fields.iter_mut().zip(edited).for_each(|(field, edited)| *field = edited);
        true
    }

    /// `None` when nothing changed.
    pub fn edited_fields(&mut self, place: &Place, fields: &[impl Borrow<[u8]>]) -> Option<Vec<Vec<u8>>> {
        let mut joined = fields.join(FIELD_BREAK);
        self.field(place, &mut joined).then_some(())?;
        let mut edited: Vec<_> = joined.split_str(FIELD_BREAK).map(<[u8]>::to_vec).collect();
        if edited.len() != fields.len() {
            // One of them holds the break itself.
            edited = fields.iter().map(|field| field.borrow().to_vec()).collect();
            edited.iter_mut().for_each(|field| _ = self.field(place, field));
        }
        Some(edited)
    }
}

fn edit(text: &mut Cow<str>, edits: &[Edit]) {
    if !edits.is_empty() {
        *text = Cow::Owned(apply(text, edits));
    }
}
