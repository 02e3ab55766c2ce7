//! A list of words that is compiled into the program, and indexed when it is first asked.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

const MARKS: &[u8] = b"!?^";
/// No list has a longer word.
const LONGEST: usize = 32;

pub struct List {
    /// One word a line, in lower case, with or without one of `MARKS` behind it.
    lines: &'static str,
    /// Where each line starts. A table of the words themselves would be four times as large, and slower to fill.
    starts: OnceLock<HashTable<u32>>,
}

impl List {
    pub const fn new(lines: &'static str) -> Self {
        Self { lines, starts: OnceLock::new() }
    }

    /// What follows `word` in the list, whatever its case: its mark, or else a line break.
    pub fn look_up(&self, word: &str) -> Option<u8> {
        let mut room = [0; LONGEST];
        let lower = room.get_mut(..word.len())?;
        lower.iter_mut().zip(word.bytes()).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
        let start =
            self.starts.get_or_init(|| self.index()).find(hash(lower), |start| self.word_at(*start) == lower)?;
        Some(self.lines.as_bytes()[*start as usize + word.len()])
    }

    pub fn holds(&self, word: &str) -> bool {
        self.look_up(word).is_some()
    }

    fn word_at(&self, start: u32) -> &[u8] {
        let rest = &self.lines.as_bytes()[start as usize..];
        unmarked(&rest[..rest.iter().take_while(|byte| **byte != b'\n').count()])
    }

    fn index(&self) -> HashTable<u32> {
        let (lines, mut start) = (self.lines.as_bytes(), 0);
        let ends = || memchr::memchr_iter(b'\n', lines);
        let mut starts = HashTable::with_capacity(ends().count());
        for end in ends() {
            starts.insert_unique(hash(unmarked(&lines[start..end])), start as u32, |start| hash(self.word_at(*start)));
            start = end + 1;
        }
        starts
    }
}

fn unmarked(line: &[u8]) -> &[u8] {
    &line[..line.len() - usize::from(line.last().is_some_and(|last| MARKS.contains(last)))]
}

fn hash(word: &[u8]) -> u64 {
    FixedState::default().hash_one(word)
}

#[cfg(test)]
mod tests {
    use super::super::{DICTIONARY, LICENCE_WORDS, hosts::PUBLIC_SITES};
    use super::*;

    #[test]
    fn every_listed_word_is_found() {
        for list in [&DICTIONARY, &LICENCE_WORDS, &PUBLIC_SITES] {
            assert_eq!(list.lines.lines().find(|line| !list.holds(line.trim_end_matches(['!', '?', '^']))), None);
        }
    }

    #[test]
    fn only_a_whole_word_is_found() {
        let list = List::new("art\narts!\n");
        let found = ["ART", "arts", "ar", "arts!", "art\narts", ""].map(|word| list.look_up(word));
        assert_eq!(found, [Some(b'\n'), Some(b'!'), None, None, None, None]);
    }
}
