//! What the author has decided about a source, kept as a list of steps so that the last can be undone.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use taskwright_model::{Digest, Error, Result};

use crate::detect::UserPattern;
use crate::finding::{Basis, Decision, Record};
use crate::spelling::{letters, skeleton};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<String>,
    /// Values, other text, or the paths of files that cannot be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<String>,
    /// Text that is no longer to be kept.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub released: Vec<String>,
    /// Whole lines, by their text, so that they are known in every commit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept_lines: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub patterns: Vec<UserPattern>,
    /// By finding.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pseudonyms: BTreeMap<String, String>,
    /// By finding. `None` takes a decision back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<(String, Option<Decision>)>,
    /// The findings that take whatever is recommended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<String>,
}

impl Step {
    pub fn check(&self) -> Result<()> {
        if let Some(short) =
            self.terms.iter().chain(&self.kept).find(|text| letters(text).map(char::len_utf8).sum::<usize>() < 2)
        {
            return Err(Error::invalid(format!("`{short}` is too short to look for"))
                .hint("Give at least two letters or digits."));
        }
        self.patterns.iter().try_for_each(|pattern| pattern.compile().map(drop))
    }

    /// Whether it changes what a scan finds, and not only what is done about it.
    pub fn needs_scan(&self) -> bool {
        !(self.terms.is_empty()
            && self.kept.is_empty()
            && self.released.is_empty()
            && self.kept_lines.is_empty()
            && self.patterns.is_empty()
            && self.pseudonyms.is_empty())
    }
}

/// Where all the steps lead.
#[derive(Clone, Default)]
pub struct Choices {
    pub terms: Vec<String>,
    pub kept: Vec<String>,
    pub kept_lines: Vec<String>,
    pub patterns: Vec<UserPattern>,
    pub pseudonyms: BTreeMap<String, String>,
    /// `None` for a finding that takes its recommendation.
    decided: HashMap<String, Option<Decision>>,
}

impl Choices {
    pub fn after(steps: &[Step]) -> Self {
        let mut choices = Self::default();
        steps.iter().for_each(|step| choices.take(step));
        choices
    }

    pub fn take(&mut self, step: &Step) {
        // Naming a term again takes back an earlier wish to keep it.
        self.kept.retain(|kept| !step.terms.iter().chain(&step.released).any(|text| skeleton(text) == skeleton(kept)));
        add_new(&mut self.terms, &step.terms);
        add_new(&mut self.kept, &step.kept);
        add_new(&mut self.kept_lines, &step.kept_lines);
        add_new(&mut self.patterns, &step.patterns);
        self.pseudonyms.extend(step.pseudonyms.clone());
        self.decided.extend(step.accepted.iter().map(|id| (id.clone(), None)));
        for (id, decision) in &step.decisions {
            match decision {
                Some(_) => self.decided.insert(id.clone(), *decision),
                None => self.decided.remove(id),
            };
        }
    }

    /// `step` without what is so already, so that running one command twice leaves one step to undo.
    pub fn only_new(&self, mut step: Step) -> Step {
        let is_kept = |term: &String| self.kept.iter().any(|kept| skeleton(kept) == skeleton(term));
        step.terms.retain(|term| {
            !self.terms.contains(term)
                || is_kept(term) && !step.kept.iter().any(|kept| skeleton(kept) == skeleton(term))
        });
        step.released.retain(is_kept);
        step.kept.retain(|kept| !self.kept.contains(kept));
        step.kept_lines.retain(|line| !self.kept_lines.contains(line));
        step.patterns.retain(|pattern| !self.patterns.contains(pattern));
        step
    }

    /// What the author said in so many words.
    pub fn decision(&self, id: &str) -> Option<Decision> {
        self.decided.get(id).copied().flatten()
    }

    /// `None` while it is undecided.
    pub fn on(&self, record: &Record) -> Option<Decision> {
        let is_kept =
            |kept: &String| kept.eq_ignore_ascii_case(&record.value) || record.kind.is_file() && *kept == record.first;
        match self.decided.get(&record.id) {
            _ if self.kept.iter().any(is_kept) => Some(Decision::Keep),
            Some(decision) => Some(decision.unwrap_or(record.recommended)),
            None => (record.basis == Basis::Author || record.places.is_empty()).then_some(record.recommended),
        }
    }

    /// Of everything that a scan depends on.
    pub fn digest(&self) -> Digest {
        let mut overruled: Vec<_> = self
            .decided
            .iter()
            .filter(|(_, decision)| decision.is_some_and(|it| it != Decision::Keep))
            .map(|(id, _)| id)
            .collect();
        overruled.sort();
        Digest::of_value(&(&self.terms, &self.kept, &self.kept_lines, &self.patterns, &self.pseudonyms, overruled))
    }
}

fn add_new<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}
