//! Finds each test again after the rewrite, which may have changed its id.

use std::collections::{HashMap, VecDeque};

use taskwright_model::TestResult;

/// For each of `before`, whose ids the map spells as `renamed`, its result in `after`.
///
/// Runners escape and shorten the values that they put into ids, so the map cannot always spell them. What is left
/// over pairs in order: the cases of one function first, then ids of one length, which pseudonyms keep.
pub(super) fn paired<'a>(
    before: &[TestResult],
    renamed: &[String],
    after: &'a [TestResult],
) -> Vec<Option<&'a TestResult>> {
    let mut spare: Vec<_> = after.iter().map(Some).collect();
    let mut pairs = vec![None; before.len()];
    let mut pair_by = |ids: &[&str], key: fn(&str) -> String| {
        let mut places: HashMap<_, VecDeque<_>> = HashMap::new();
        for (place, result) in spare.iter().enumerate().filter_map(|(place, result)| Some((place, (*result)?))) {
            places.entry(key(&result.id)).or_default().push_back(place);
        }
        for (pair, id) in pairs.iter_mut().zip(ids).filter(|(pair, _)| pair.is_none()) {
            *pair = places.get_mut(&key(id)).and_then(VecDeque::pop_front).and_then(|place| spare[place].take());
        }
    };
    let (old, new): (Vec<_>, Vec<_>) = before.iter().zip(renamed).map(|(old, new)| (&*old.id, &**new)).unzip();
    pair_by(&new, str::to_owned);
    pair_by(&old, str::to_owned);
    pair_by(&new, |id| id.split('[').next().unwrap_or(id).to_owned());
    pair_by(&new, |id| id.chars().map(|letter| if letter.is_alphanumeric() { 'x' } else { letter }).collect());
    pairs
}
