//! The one rule for where a known value occurs. The scan, the rewriter and the gate all follow it.

mod index;
mod needle;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use taskwright_decode::{Place, Role};

use self::index::Index;
use self::needle::Match;
pub(crate) use self::needle::is_default;
pub use self::needle::{Needle, Reach, Rule};
use crate::setting::{Setting, Zone};

/// A longer value is not sought inside itself. One that repeats itself would be compared in full at every repeat.
const LONG_VALUE: usize = 1024;

pub struct Sought {
    pub needle: Needle,
    /// The caller's number for the value that this spells.
    pub owner: usize,
    /// Whether it is kept on purpose, and so protects whatever it encloses.
    pub shields: bool,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub range: Range<usize>,
    pub owner: usize,
}

/// Each list is in order of position, with the longer of two hits first.
#[derive(Default)]
pub struct Hits {
    /// Hits that nothing protects. They may overlap.
    pub open: Vec<Hit>,
    pub shielded: Vec<Hit>,
    pub shields: Vec<Hit>,
    pub near: Vec<Hit>,
}

pub struct Matcher {
    sought: Vec<Sought>,
    index: Index,
}

impl Matcher {
    pub fn new(sought: impl IntoIterator<Item = Sought>) -> Self {
        let sought: Vec<_> = sought.into_iter().collect();
        Self { index: Index::new(sought.iter().map(|sought| &sought.needle)), sought }
    }

    pub fn find(&self, text: &str, setting: Setting) -> Hits {
        let (mut hits, mut long_ends) = (Hits::default(), HashMap::new());
        self.index.candidates(text, |number, at| {
            let Sought { needle, owner, shields } = &self.sought[number];
            if long_ends.get(&number).is_some_and(|end| at < *end) {
                return;
            }
            let Some(found) = needle.at(text, at) else { return };
            if let Match::Whole(range) = &found
                && range.len() > LONG_VALUE
            {
                long_ends.insert(number, range.end);
            }
            let is_in_reach = match needle.reach {
                Reach::Everywhere => true,
                Reach::LockFile => setting.is_lock_file(),
                Reach::Prose => setting.zone(text, at) == Zone::Prose,
                Reach::Code if setting.base == Zone::Code => setting.zone(text, at) == Zone::Code,
                // A patch or a log may quote code.
                Reach::Code => is_quoting_code(setting),
            };
            match found {
                _ if !is_in_reach => {}
                Match::Whole(range) if *shields => hits.shields.push(Hit { range, owner: *owner }),
                Match::Whole(range) => hits.open.push(Hit { range, owner: *owner }),
                Match::Near(range) => hits.near.push(Hit { range, owner: *owner }),
            }
        });
        for list in [&mut hits.open, &mut hits.shields, &mut hits.near] {
            list.sort_by_key(|hit| (hit.range.start, usize::MAX - hit.range.end, hit.owner));
            list.dedup_by(|later, earlier| later.owner == earlier.owner && later.range.start < earlier.range.end);
        }
        hits.raise_shields();
        hits
    }

    /// A search that remembers what it has seen of one file.
    pub fn in_file<'a>(&'a self, setting: Setting<'a>) -> FileSearch<'a> {
        FileSearch { matcher: self, setting, shielded: HashSet::new() }
    }
}

fn is_quoting_code(setting: Setting) -> bool {
    setting.base == Zone::Data && ["patch", "diff", "ipynb", "text"].iter().any(|ending| setting.path.ends_with(ending))
}

impl Hits {
    /// Moves the hits that a shield encloses out of `open`. A shield that will itself be edited protects nothing,
    /// since the gate would not find it in the finished text.
    fn raise_shields(&mut self) {
        while !self.shields.is_empty() {
            let shields = Spans::new(&self.shields);
            let (shielded, open): (Vec<_>, Vec<_>) =
                self.open.iter().cloned().partition(|hit| shields.enclose(&hit.range));
            let (edits, standing) = (Spans::new(&open), self.shields.len());
            self.shields.retain(|shield| !edits.touch(&shield.range));
            if self.shields.len() == standing {
                (self.shielded, self.open) = (shielded, open);
                return;
            }
        }
    }
}

/// The leftmost and longest of `hits`, which do not overlap.
pub fn apart(hits: impl IntoIterator<Item = Hit>) -> impl Iterator<Item = Hit> {
    let mut done = 0;
    hits.into_iter().filter(move |hit| {
        let is_clear = hit.range.start >= done;
        if is_clear {
            done = hit.range.end;
        }
        is_clear
    })
}

/// The start of each hit, with the furthest end so far.
pub struct Spans(Vec<(usize, usize)>);

impl Spans {
    pub fn new(hits: &[Hit]) -> Self {
        let mut furthest = 0;
        let span = |hit: &Hit| {
            furthest = hit.range.end.max(furthest);
            (hit.range.start, furthest)
        };
        Self(hits.iter().map(span).collect())
    }

    pub fn enclose(&self, range: &Range<usize>) -> bool {
        self.furthest_from_before(range.start + 1) >= range.end
    }

    pub fn touch(&self, range: &Range<usize>) -> bool {
        self.furthest_from_before(range.end) > range.start
    }

    fn furthest_from_before(&self, at: usize) -> usize {
        self.0[..self.0.partition_point(|(start, _)| *start < at)].last().map_or(0, |(_, end)| *end)
    }
}

pub struct FileSearch<'a> {
    matcher: &'a Matcher,
    pub setting: Setting<'a>,
    shielded: HashSet<String>,
}

impl FileSearch<'_> {
    pub fn find(&mut self, place: &Place, text: &str) -> Hits {
        let mut hits = self.matcher.find(text, self.setting.at(place));
        if is_second_reading(place) {
            // Decoding has changed the surroundings by which a shield was known.
            hits.open.retain(|hit| !self.shielded.contains(&text[hit.range.clone()]));
        } else {
            self.shielded.extend(hits.shielded.iter().map(|hit| text[hit.range.clone()].to_owned()));
        }
        hits
    }

    /// Leaves `found` alone when the text that holds it is read again.
    pub fn spare(&mut self, found: &str) {
        self.shielded.insert(found.to_owned());
    }
}

/// Whether the lines of this text are the file's own.
fn has_own_lines(place: &Place) -> bool {
    *place == Place::default() || is_second_reading(place) && place.inside.len() == 1
}

/// Gives the line of the file that holds a byte of `text`, where that can be told. Rising positions cost one pass.
pub fn lines_of<'a>(place: &'a Place, text: &'a str) -> impl FnMut(usize) -> Option<u32> + 'a {
    let (mut line, mut counted) = (1, 0);
    move |at| {
        if !has_own_lines(place) {
            return place.line;
        }
        if at < counted {
            (line, counted) = (1, 0);
        }
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..at]).count() as u32;
        counted = at;
        Some(line)
    }
}

/// Whether this is text that was shown before, and is now shown with its escapes or markup resolved.
pub fn is_second_reading(place: &Place) -> bool {
    place.role == Role::Encoded
        && place.inside.last().is_some_and(|layer| !matches!(layer.as_str(), "base64" | "hexadecimal"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(rule: Rule, needle: &str, text: &str) -> Vec<String> {
        let matcher = Matcher::new([Sought { needle: Needle::new(rule, needle), owner: 0, shields: false }]);
        matcher.find(text, Setting::FRAGMENT).open.into_iter().map(|hit| text[hit.range].to_owned()).collect()
    }

    #[test]
    fn a_short_term_matches_whole_tokens() {
        let text = r"ArtClient ART_URL art_core/ artjs start XMLArt v2art \nart sha512-Q9x7ArtZ3kP0vLm4Tq8Rw2Yb6Nc1";
        assert_eq!(found(Rule::Term, "Art", text), ["Art", "ART", "art", "Art", "art", "art"]);
    }

    #[test]
    fn a_long_term_matches_inside_all_but_ordinary_words() {
        let text = "expressjs __express expression RegularExpression subexpressions myExpressApp";
        assert_eq!(found(Rule::Term, "express", text), ["express", "express", "Express"]);
    }

    #[test]
    fn a_term_matches_in_every_spelling() {
        let spellings = [
            "blue_harbor",
            "BlueHarbor",
            "BLUE-HARBOR",
            "blueharbor",
            "Blue Harbor",
            "Blue\n  # Harbor",
            "Blue\u{a0}Harbor",
        ];
        for spelling in spellings {
            assert_eq!(found(Rule::Term, "Blue Harbor", &format!("a {spelling}.")), [spelling]);
        }
        assert_eq!(
            found(Rule::Term, "blueharbor", "blue_harbor, Blue Harbor, a blue harbor"),
            ["blue_harbor", "Blue Harbor"]
        );
        assert_eq!(found(Rule::Term, "星辰科技", "这是星辰科技的代码"), ["星辰科技"]);
        assert_eq!(found(Rule::Term, "Ёлочка", "ЁЛОЧКА и ёлочка"), ["ЁЛОЧКА", "ёлочка"]);
    }

    #[test]
    fn a_long_value_that_repeats_itself_is_found_each_time_it_ends() {
        let value = "sk-key-".repeat(200);
        assert_eq!(found(Rule::Exact, &value, &format!("{value}{value} {value}")), [&*value; 3]);
    }

    #[test]
    fn a_literal_is_not_found_inside_a_longer_one() {
        assert_eq!(found(Rule::Literal, "10.2.3.4", "10.2.3.45 110.2.3.4 10.2.3.4.5 (10.2.3.4)."), ["10.2.3.4"]);
    }
}
