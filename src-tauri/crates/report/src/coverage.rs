//! How a set of tasks spreads over the tags, and which of them are nearly the same task.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;
use taskwright_model::tags::{DOMAINS, NAMES, Tags, Vocabulary};
use taskwright_model::text::counted;
use ts_rs::TS;

use crate::leaderboard::value_of;

/// The share of their word pairs that two prompts, or two solutions, must have in common.
const NEARLY_THE_SAME: f64 = 0.6;
/// A text with fewer word pairs is too short to be told from a coincidence.
const FEWEST_PAIRS: usize = 4;
const MAX_DUPLICATES: usize = 200;

pub struct SuiteTask {
    pub id: String,
    pub tags: Tags,
    pub prompt: String,
    pub solution: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Coverage {
    pub tasks: usize,
    pub tags: Vec<TagCoverage>,
    /// What is still to be written, in sentences.
    pub gaps: Vec<String>,
    pub near_duplicates: Vec<NearDuplicate>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct TagCoverage {
    pub tag: String,
    pub values: Vec<ValueCoverage>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ValueCoverage {
    pub value: String,
    pub count: usize,
    pub target: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct NearDuplicate {
    pub first: String,
    pub second: String,
    /// Of their prompts or of their solutions, whichever are more alike. From 0 to 1.
    pub likeness: f64,
}

impl Coverage {
    pub fn of(tasks: &[SuiteTask], vocabulary: &Vocabulary, target: &BTreeMap<String, BTreeMap<String, u32>>) -> Self {
        let mut vocabulary = vocabulary.clone();
        vocabulary.entry("domain".into()).or_insert(DOMAINS.map(|(domain, _)| domain.to_owned()).into());
        let own: BTreeSet<_> = vocabulary.keys().chain(target.keys()).map(String::as_str).collect();
        let names = NAMES.into_iter().chain(own.into_iter().filter(|name| !NAMES.contains(name)));
        let tags: Vec<_> = names.map(|tag| TagCoverage::of(tag, tasks, vocabulary.get(tag), target.get(tag))).collect();
        let gaps = tags.iter().flat_map(|tag| tag.gaps(tasks.len(), !target.is_empty())).collect();
        Self { tasks: tasks.len(), tags, gaps, near_duplicates: near_duplicates(tasks) }
    }
}

impl TagCoverage {
    fn of(tag: &str, tasks: &[SuiteTask], known: Option<&Vec<String>>, target: Option<&BTreeMap<String, u32>>) -> Self {
        let used: Vec<_> = tasks.iter().filter_map(|task| value_of(&task.tags, tag)).collect();
        let wanted = || target.into_iter().flatten();
        let listed = known.into_iter().flatten().chain(wanted().map(|(value, _)| value)).map(String::as_str);
        let mut values: Vec<ValueCoverage> = Vec::new();
        for value in listed.chain(used.iter().copied()) {
            let is_it = |other: &str| other.eq_ignore_ascii_case(value);
            if !values.iter().any(|seen| is_it(&seen.value)) {
                let target = wanted().find(|(other, _)| is_it(other)).map(|(_, count)| *count);
                let count = used.iter().filter(|other| is_it(other)).count();
                values.push(ValueCoverage { value: value.into(), count, target });
            }
        }
        Self { tag: tag.into(), values }
    }

    /// With a target mix a gap is a shortfall. Without one it is a value that no task has.
    fn gaps(&self, tasks: usize, has_target: bool) -> Vec<String> {
        let tag = &self.tag;
        let shortfall = |ValueCoverage { value, count, target }: &ValueCoverage| {
            let missing = ((*target)? as usize).checked_sub(*count).filter(|missing| *missing > 0)?;
            Some(format!("{} with {tag} = {value}", counted(missing, "more task")))
        };
        let mut gaps: Vec<_> = self.values.iter().filter_map(shortfall).collect();
        let unused: Vec<_> = self.values.iter().filter(|it| it.count == 0).map(|it| it.value.as_str()).collect();
        if !has_target && !unused.is_empty() && tasks > 0 {
            gaps.push(format!("No task has {tag} = {}", unused.join(", ")));
        }
        let untagged = tasks - self.values.iter().map(|value| value.count).sum::<usize>();
        if untagged > 0 && NAMES.contains(&tag.as_str()) {
            gaps.push(format!("{} without a {tag} tag", counted(untagged, "task")));
        }
        gaps
    }
}

fn near_duplicates(tasks: &[SuiteTask]) -> Vec<NearDuplicate> {
    let changed_lines = |task: &SuiteTask| {
        let is_change =
            |line: &&str| line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---");
        task.solution.lines().filter(is_change).collect::<Vec<_>>().join("\n")
    };
    let prompts = alike(tasks.iter().map(|task| word_pairs(&task.prompt)).collect());
    let solutions = alike(tasks.iter().map(|task| word_pairs(&changed_lines(task))).collect());
    let mut pairs: Vec<_> = prompts.into_iter().chain(solutions).collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let mut seen = BTreeSet::new();
    let named = |((first, second), likeness): ((usize, usize), f64)| NearDuplicate {
        first: tasks[first].id.clone(),
        second: tasks[second].id.clone(),
        likeness,
    };
    pairs.into_iter().filter(|(pair, _)| seen.insert(*pair)).take(MAX_DUPLICATES).map(named).collect()
}

/// Chinese has no spaces, so there each character is a word.
fn word_pairs(text: &str) -> BTreeSet<String> {
    let spaced =
        |letter: char| if letter > '\u{2e80}' { format!(" {letter} ") } else { letter.to_lowercase().collect() };
    let text: String = text.chars().map(spaced).collect();
    let words: Vec<_> = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.windows(2).map(|pair| pair.join(" ")).collect()
}

/// The pairs of texts whose Jaccard likeness is high, found through the word pairs that they share.
fn alike(texts: Vec<BTreeSet<String>>) -> Vec<((usize, usize), f64)> {
    let mut holders = HashMap::<&str, Vec<usize>>::new();
    let mut found = Vec::new();
    for (second, text) in texts.iter().enumerate().filter(|(_, text)| text.len() >= FEWEST_PAIRS) {
        let mut shared = vec![0; second];
        for pair in text {
            let earlier = holders.entry(pair).or_default();
            earlier.iter().for_each(|first| shared[*first] += 1);
            earlier.push(second);
        }
        let likeness = |first: usize| shared[first] as f64 / (texts[first].len() + text.len() - shared[first]) as f64;
        found.extend((0..second).map(|first| ((first, second), likeness(first))).filter(|it| it.1 >= NEARLY_THE_SAME));
    }
    found
}
