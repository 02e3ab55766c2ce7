//! Parts of a text as they read once decoded, with the way back to the text.

use std::ops::Range;

use super::escapes::Style;
use crate::Edit;

/// Its lines are numbered as the source's are, as long as no part holds a line break.
#[derive(Default)]
pub struct View {
    text: String,
    parts: Vec<Part>,
}

struct Part {
    seen: Range<usize>,
    source: Range<usize>,
    /// How its one character is written. Without a style the part is the source's own text.
    style: Option<Style>,
}

impl View {
    pub fn of_words_beyond_ascii(source: &str) -> Self {
        let mut view = Self::default();
        let mut start = 0;
        for word in source.split(|letter: char| letter.is_ascii()) {
            if !word.is_empty() {
                view.begin(source, start);
                view.copy(source, start..start + word.len());
            }
            start += word.len() + 1;
        }
        view
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Starts a new stretch, on the line that holds `offset` in the source.
    pub fn begin(&mut self, source: &str, offset: usize) {
        let done = self.parts.last().map_or(0, |part| part.source.end);
        if !self.is_empty() {
            // Keeps the last word and the next from reading as one name.
            self.text.push_str(" |");
        }
        let breaks = memchr::memchr_iter(b'\n', &source.as_bytes()[done.min(offset)..offset]).count();
        self.text.extend(std::iter::repeat_n('\n', breaks));
        self.text.push(' ');
    }

    pub fn copy(&mut self, source: &str, range: Range<usize>) {
        if !range.is_empty() {
            self.push(&source[range.clone()], range, None);
        }
    }

    pub fn decoded(&mut self, letter: char, source: Range<usize>, style: Style) {
        let letter = if letter.is_control() { ' ' } else { letter };
        self.push(letter.encode_utf8(&mut [0; 4]), source, Some(style));
    }

    fn push(&mut self, text: &str, source: Range<usize>, style: Option<Style>) {
        self.parts.push(Part { seen: self.text.len()..self.text.len() + text.len(), source, style });
        self.text.push_str(text);
    }

    /// Edits to the view, as edits to the source. Each part takes as many characters as it gave, and the last the rest.
    pub fn in_source(&self, edits: &[Edit]) -> Vec<Edit> {
        let mut moved = Vec::new();
        for Edit { range, replacement } in edits {
            let first = self.parts.partition_point(|part| part.seen.end <= range.start);
            let end = self.parts.partition_point(|part| part.seen.start < range.end).max(first);
            let mut letters = replacement.chars();
            for (index, part) in self.parts.iter().enumerate().take(end).skip(first) {
                let seen = range.start.max(part.seen.start)..range.end.min(part.seen.end);
                let old = &self.text[seen.clone()];
                let share = if index + 1 == end { usize::MAX } else { old.chars().count() };
                let new: String = letters.by_ref().take(share).collect();
                let shift = |offset: usize| offset - part.seen.start + part.source.start;
                match part.style {
                    _ if new == old => {}
                    Some(style) => moved.push(Edit { range: part.source.clone(), replacement: style.write(&new) }),
                    None => moved.push(Edit { range: shift(seen.start)..shift(seen.end), replacement: new }),
                }
            }
        }
        moved
    }
}
