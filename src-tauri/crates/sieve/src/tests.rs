//! Each sieve against a plain loop, with every set of instructions that this processor has.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::Level;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{AsciiSet, Bits, Letters, Openings, positions};

thread_local! {
    pub static LEVEL: Cell<Level> = Cell::new(Level::new());
}

/// Each is in force until the next is taken.
fn levels() -> impl Iterator<Item = Level> {
    #[cfg(target_arch = "x86_64")]
    let between = [Level::new().as_sse4_2().map(Level::Sse4_2), Level::new().as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let between: [Option<Level>; 0] = [];
    [Level::baseline(), Level::new()]
        .into_iter()
        .chain(between.into_iter().flatten())
        .inspect(|level| LEVEL.set(*level))
}

/// Runs of any byte, of which some are longer than a block, and with more letters than chance would give.
fn text() -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), b'a'..=b'z', b'A'..=b'Z'];
    let run = (byte, prop_oneof![9 => 1..4_usize, 1 => 1..150_usize]).prop_map(|(byte, count)| vec![byte; count]);
    prop::collection::vec(run, 0..300).prop_map(|runs| runs.concat())
}

/// The longest stretches of members in which each `joins` the one before.
fn stretches(bytes: &[u8], is_member: fn(&u8) -> bool, joins: fn(u8, u8) -> bool) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for at in (0..bytes.len()).filter(|at| is_member(&bytes[*at])) {
        match found.last_mut() {
            Some(last) if last.end == at && joins(bytes[at - 1], bytes[at]) => last.end += 1,
            _ => found.push(at..at + 1),
        }
    }
    found
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn positions_are_those_that_pass(bytes in prop::collection::vec(0_u8..4, 0..200)) {
        let before = |at: usize| bytes[..at].last().copied().unwrap_or_default();
        let expected: Vec<_> = (0..bytes.len()).filter(|at| before(*at) >= bytes[*at]).collect();
        prop_assert_eq!(positions(&bytes, |before, byte| before >= byte).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn runs_are_whole_and_long_enough(bytes in text(), from in 0..2000_usize) {
        let all = stretches(&bytes, u8::is_ascii_alphanumeric, |_, _| true);
        let at_least = |length| all.iter().filter(|run| run.len() >= length).cloned().collect::<Vec<_>>();
        for _ in levels() {
            let bits = Bits::of(&bytes, AsciiSet::ALPHANUMERIC);
            prop_assert_eq!([bits.runs::<2>(), bits.runs::<7>(), bits.runs::<64>()], [2, 7, 64].map(at_least));
            let mut holding = at_least(7);
            holding.retain(|run| bytes[run.start + 1..run.end].iter().any(u8::is_ascii_uppercase));
            prop_assert_eq!(bits.runs_holding::<7>(&Bits::of(&bytes, AsciiSet::CAPITALS)), holding);
            prop_assert_eq!(bits.next_set(from), (from..bytes.len()).find(|at| bytes[*at].is_ascii_alphanumeric()));
        }
    }

    #[test]
    fn words_end_at_humps(bytes in text()) {
        let joins = |last: u8, next: u8| !(last.is_ascii_lowercase() && next.is_ascii_uppercase());
        for _ in levels() {
            let mut words = Vec::new();
            Bits::for_each_word(&bytes, |word| words.push(word));
            prop_assert_eq!(words, stretches(&bytes, u8::is_ascii_alphabetic, joins));
        }
    }

    #[test]
    fn letters_lead_back_to_the_text(bytes in text()) {
        let is_kept = |(_, byte): &(usize, u8)| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        let expected: Vec<_> = bytes.to_ascii_lowercase().into_iter().enumerate().filter(is_kept).collect();
        for _ in levels() {
            let letters = Letters::of(&bytes);
            let placed = letters.as_bytes().iter().enumerate().map(|(number, letter)| (letters.position(number), *letter));
            prop_assert_eq!(&placed.collect::<Vec<_>>(), &expected);
        }
    }

    #[test]
    fn no_word_is_missed(bytes in text(), cuts in prop::collection::vec((0..3000_usize, 2..12_usize), 1..40)) {
        let last = bytes.len().saturating_sub(cuts[0].1);
        let starts = cuts.iter().copied().chain([(last, cuts[0].1)]);
        let words: Vec<_> = starts.filter_map(|(at, length)| Some((at, bytes.get(at..at + length)?))).collect();
        for mut openings in [Openings::for_few(), Openings::for_many()] {
            words.iter().for_each(|(_, word)| openings.add(&word.to_ascii_uppercase()));
            for _ in levels() {
                let found = openings.find(&bytes);
                prop_assert!(found.is_sorted_by(|one, next| one < next) && found.iter().all(|at| *at < bytes.len()));
                prop_assert_eq!(words.iter().find(|(at, _)| !found.contains(at)), None);
            }
        }
    }
}

#[test]
fn a_word_is_found_wherever_it_stands_and_other_text_is_passed_over() {
    let mut openings = Openings::for_many();
    [&b"harbor"[..], b"lighthouse", b"quay"].iter().for_each(|word| openings.add(word));
    for at in 0..2100 {
        let text = format!("{}Lighthouse light harp, quay", " ".repeat(at));
        assert_eq!(openings.find(text.as_bytes()), [at, at + 23]);
    }
}
