//! The prompt-to-test map: what each hidden test needs, and where an agent could learn it.
//!
//! Only what the solution *chose* can be unfair: a name that it defines, a file that it makes, a text that it words.
//! So a need is something that both the solution and a test hold. Behaviour is never a need.

mod choices;
mod clues;
mod demands;
mod texts;

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use taskwright_model::{Bundle, Finding, FindingCode, Result, Rubric};
use ts_rs::TS;

use self::choices::Choices;
use self::clues::{Prompt, Want};
use self::demands::Demand;
use crate::prompt::PromptSpan;
use crate::solution::{Solution, text_of};
use crate::syntax::Code;
use crate::words::{excerpt, find_run, words};

const MOST_FINDINGS: usize = 12;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PromptMap {
    pub tests: Vec<TestNeeds>,
    pub criteria: Vec<CriterionTie>,
    /// Hidden source files in a language with no parser. Only their words and quoted texts were read.
    pub unread: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TestNeeds {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub needs: Vec<Need>,
    /// The sentence of the prompt that it is most about.
    pub sentence: Option<PromptSpan>,
}

impl TestNeeds {
    /// Whether this is the test that a report calls `id`.
    pub fn is(&self, id: &str) -> bool {
        names_test(id, &self.name)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct CriterionTie {
    pub id: String,
    pub needs: Vec<Need>,
    pub sentence: Option<PromptSpan>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Need {
    pub kind: NeedKind,
    pub text: String,
    pub line: u32,
    pub source: NeedSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum NeedKind {
    Name,
    Path,
    Text,
    Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum NeedSource {
    Prompt { from: u32, to: u32 },
    Workspace { file: String, line: Option<u32> },
    Inferred { why: String },
    Nowhere,
}

/// The half of the map that does not depend on the prompt.
pub struct Requirements {
    tests: Vec<Demand>,
    criteria: Vec<Demand>,
    unread: Vec<String>,
}

impl Requirements {
    pub fn new(bundle: &Bundle, solution: &Solution) -> Result<Self> {
        let choices = Choices::of(solution, &bundle.agent.workspace);
        let (mut tests, unread) = demands::of_hidden_files(bundle, &choices)?;
        tests.extend(demands::of_settings(bundle, &choices));
        let mut criteria = demands::of_criteria(&bundle.grader.rubric, &choices);
        let mut wants: Vec<_> = tests.iter_mut().chain(&mut criteria).flat_map(|demand| &mut demand.wants).collect();
        clues::look_in_workspace(&mut wants, &bundle.agent.workspace)?;
        Ok(Self { tests, criteria, unread })
    }

    pub fn findings(&self, prompt: &str) -> Vec<Finding> {
        let prompt = Prompt::new(prompt);
        let mut seen = HashSet::new();
        let wants = self.tests.iter().chain(&self.criteria).flat_map(|by| by.wants.iter().map(move |want| (by, want)));
        wants
            .filter(|(_, want)| want.need(&prompt).source == NeedSource::Nowhere && seen.insert(&want.text))
            .take(MOST_FINDINGS)
            .map(|(demand, want)| finding(demand, want))
            .collect()
    }

    pub fn map(&self, prompt: &str, rubric: &Rubric) -> PromptMap {
        let prompt = Prompt::new(prompt);
        let needs = |demand: &Demand| demand.wants.iter().map(|want| want.need(&prompt)).collect::<Vec<_>>();
        let test = |demand: &Demand| {
            let topic = demand.wants.iter().fold(demand.name.clone(), |topic, want| topic + " " + &want.text);
            let (name, file) = (demand.name.clone(), demand.file.clone());
            TestNeeds { name, file, line: demand.line, needs: needs(demand), sentence: prompt.sentence_about(&topic) }
        };
        let criteria = rubric.criteria.iter().map(|criterion| CriterionTie {
            id: criterion.id.clone(),
            needs: self.criteria.iter().find(|demand| demand.name == criterion.id).map(needs).unwrap_or_default(),
            sentence: prompt.sentence_about(&criterion.text),
        });
        PromptMap {
            tests: self.tests.iter().map(test).collect(),
            criteria: criteria.collect(),
            unread: self.unread.clone(),
        }
    }
}

fn finding(demand: &Demand, want: &Want) -> Finding {
    let text = excerpt(&want.text);
    let (what, mend) = match want.kind {
        NeedKind::Name => {
            (format!("the name `{text}`"), "Name it in the prompt, or test through an interface that exists.")
        }
        NeedKind::Path => {
            (format!("the path `{text}`"), "Say in the prompt where it goes, or reach it through a file that exists.")
        }
        NeedKind::Text => {
            (format!("the exact text \"{text}\""), "Quote it in the prompt, or let the test take any wording.")
        }
        NeedKind::Value => {
            (format!("the value {text}"), "State it in the prompt, or let the test take any sensible value.")
        }
    };
    let message = format!("`{}` needs {what}, which neither the prompt nor the workspace gives", excerpt(&demand.name));
    let line = Some(want.line).filter(|_| demand.file.starts_with("hidden/"));
    Finding::new(FindingCode::UnstatedRequirement, message).at(&demand.file, line).mend(mend)
}

/// The hidden tests that need something that nobody could know, with only those needs.
pub fn unstated(bundle: &Bundle) -> Result<Vec<TestNeeds>> {
    let requirements = Requirements::new(bundle, &Solution::of(bundle)?)?;
    let mut tests = requirements.map(&bundle.agent.prompt, &Rubric::default()).tests;
    tests.iter_mut().for_each(|test| test.needs.retain(|need| need.source == NeedSource::Nowhere));
    tests.retain(|test| !test.needs.is_empty());
    Ok(tests)
}

/// The file, from the task's folder, and the line of the test that a report calls `id`.
pub fn locate_test(bundle: &Bundle, id: &str) -> Option<(String, u32)> {
    let id_words: BTreeSet<_> = words(id).into_iter().collect();
    let visible = bundle.agent.workspace.iter().filter(|(path, _)| taskwright_snapshot::is_test_path(&path.to_text()));
    let files = visible.map(|file| ("workspace", file)).chain(bundle.grader.hidden.iter().map(|file| ("hidden", file)));
    let mut places = Vec::new();
    for (folder, (path, entry)) in files {
        let Ok(Some(text)) = text_of(Some(entry)) else { continue };
        let lower = text.to_lowercase();
        if id_words.iter().any(|word| word.len() > 4 && lower.contains(word)) || folder == "hidden" {
            let shared = words(&path.to_text()).iter().filter(|word| id_words.contains(*word)).count();
            let cases = Code::new(&path.to_text(), text).cases().into_iter().filter(|case| names_test(id, &case.name));
            places.extend(cases.map(|case| ((case.name.len(), shared), format!("{folder}/{path}"), case.rows.start)));
        }
    }
    // Of equals the last wins, so a hidden file wins over the one that it replaces.
    places.into_iter().max_by_key(|(fit, ..)| *fit).map(|(_, file, row)| (file, row as u32 + 1))
}

fn names_test(id: &str, name: &str) -> bool {
    find_run(&words(id), &words(name)).is_some()
}

#[cfg(test)]
mod tests;
