//! Office files cut a paragraph wherever its formatting or its editing changed, even in the middle of a word.

use std::ops::Range;

use super::view::View;

/// The paragraphs of a document, slide or cell that are in more than one piece.
pub fn view(xml: &str) -> View {
    let mut view = View::default();
    let mut pieces: Vec<Range<usize>> = Vec::new();
    for (open, _) in xml.match_indices('<') {
        let tag = &xml[open + 1..];
        let Some(length) = tag.find(['>', '<']) else { break };
        match tag[..length].split(' ').next() {
            Some("w:t" | "w:delText" | "a:t" | "t") => {
                let start = open + length + 2;
                pieces.extend(xml[start..].find('<').map(|length| start..start + length));
            }
            Some("/w:p" | "/a:p" | "/si" | "/is" | "/text") => {
                if let [first, _, ..] = &pieces[..] {
                    view.begin(xml, first.start);
                    pieces.iter().for_each(|piece| view.copy(xml, piece.clone()));
                }
                pieces.clear();
            }
            _ => {}
        }
    }
    view
}
