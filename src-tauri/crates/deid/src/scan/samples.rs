//! What cannot be read goes, unless it is a small sample that a test reads and that shows nothing private.

use std::collections::{BTreeSet, HashSet};

use taskwright_model::{Blob, Result};
use taskwright_sieve::Openings;

use super::files::Files;
use crate::finding::{Decision, Record};
use crate::setting::{Setting, file_name};
use crate::spelling;
use crate::words::is_among;

/// A larger file that cannot be read is not taken on trust, even if a test needs it.
const LARGEST: u64 = 256 << 10;

/// `stuck` has the files in which something private cannot be rewritten.
pub fn judge(records: &mut [Record], files: &Files, stuck: &BTreeSet<u32>) -> Result<()> {
    let could_be_sample = |&(number, _): &(u32, u32)| {
        let is_picture_of_us =
            spelling::words(&files.path(number).file_name()).any(|word| is_among(word, "logo screenshot screen brand"));
        files.is_test(number)
            && files.entry(number).blob.size() <= LARGEST
            && !is_picture_of_us
            && !stuck.contains(&number)
    };
    let unread = records.iter_mut().filter(|record| record.kind.is_file());
    let (samples, others): (Vec<_>, Vec<_>) = unread.partition(|record| record.places.iter().all(could_be_sample));
    let named = named_in_tests(samples.iter().map(|sample| name_of(sample).to_owned()).collect(), files)?;
    for sample in samples {
        if named.contains(name_of(sample)) || Setting::of(&sample.first).is_test_code() {
            sample.recommended = Decision::Keep;
            sample.risk = Some(
                "A test reads it, and nothing private shows in what could be read. Look at it before you keep it."
                    .into(),
            );
        }
    }
    for record in others.into_iter().filter(|record| record.places.iter().any(|(number, _)| stuck.contains(number))) {
        record.risk = Some("Something private is in it that cannot be rewritten.".into());
    }
    Ok(())
}

/// A test may add the extension itself.
fn name_of(sample: &Record) -> &str {
    let name = file_name(&sample.first);
    &name[..name.rfind('.').filter(|dot| *dot >= 6).unwrap_or(name.len())]
}

/// Those of `names` that the code of some test holds.
fn named_in_tests(names: HashSet<String>, files: &Files) -> Result<HashSet<String>> {
    if names.is_empty() {
        return Ok(names);
    }
    let mut openings = Openings::for_many();
    names.iter().for_each(|name| openings.add(name.as_bytes()));
    let lengths: BTreeSet<_> = names.iter().map(String::len).collect();
    let by_bytes: foldhash::HashMap<_, _> = names.iter().map(|name| (name.as_bytes(), name)).collect();
    let read = |_, _: Setting, file: &Blob| {
        let (bytes, mut named) = (file.read()?, HashSet::new());
        openings.for_each(&bytes, &mut |at| {
            let stretches = lengths.iter().map_while(|length| bytes.get(at..at + length));
            named.extend(stretches.filter_map(|stretch| by_bytes.get(stretch).copied()));
        });
        Ok(named)
    };
    let mut tests = files.numbers();
    tests.retain(|number| files.is_test_code(*number));
    let found = files.read("Looking for the files that tests read", &tests, read)?;
    Ok(found.into_iter().flat_map(|(_, names)| names).cloned().collect())
}
