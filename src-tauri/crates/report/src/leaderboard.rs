//! Agents compared over tasks. Every figure is worked out for each task first, so each task weighs the same.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use taskwright_model::tags::{self, Tags};
use taskwright_model::{Dimension, HarnessKind, Outcome, Trial};
use ts_rs::TS;

use crate::Scores;
use crate::statistics::{Estimate, best_of, mean};

const UNTAGGED: &str = "untagged";

/// A task's trials on the task as it stands.
pub struct TaskTrials {
    pub tags: Tags,
    pub trials: Vec<Trial>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Report {
    pub suite: Option<String>,
    pub by: Option<String>,
    pub tasks: usize,
    pub overall: Vec<Standing>,
    pub slices: Vec<Slice>,
    pub left_out: Vec<Uncounted>,
}

/// A task whose trials are in no figure.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Uncounted {
    pub id: String,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Slice {
    pub value: String,
    pub tasks: usize,
    pub rows: Vec<Standing>,
}

/// One agent under one set of settings.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Standing {
    pub agent: String,
    pub harness: HarnessKind,
    pub model: Option<String>,
    /// All else that sets this row apart from another of the same agent.
    pub settings: String,
    pub scripted: bool,
    /// Tasks with at least one verdict.
    pub tasks: usize,
    /// Trials with a verdict.
    pub trials: usize,
    /// Trials without one. They are in no other figure.
    pub no_verdict: usize,
    pub k: usize,
    pub pass_rate: Option<Estimate>,
    pub partial_reward: Option<Estimate>,
    /// The best partial reward among k trials.
    pub best_of_k: Option<Estimate>,
    /// The chance that at least one of k trials passes.
    pub pass_at_k: Option<Estimate>,
    pub dimensions: Vec<DimensionScore>,
    pub bonus_rate: Option<f64>,
    pub mean_turns: Option<f64>,
    /// Absent unless every trial's cost is known.
    pub mean_cost_usd: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct DimensionScore {
    pub dimension: Dimension,
    pub score: f64,
}

impl Report {
    /// `k` is lowered, for each row, to the fewest verdicts that one of its tasks has.
    pub fn of(tasks: &[TaskTrials], by: Option<&str>, k: usize) -> Self {
        let mut by_value = BTreeMap::<&str, Vec<&TaskTrials>>::new();
        for task in tasks {
            if let Some(tag) = by {
                by_value.entry(value_of(&task.tags, tag).unwrap_or(UNTAGGED)).or_default().push(task);
            }
        }
        let slice =
            |(value, tasks): (&str, Vec<_>)| Slice { value: value.into(), tasks: tasks.len(), rows: rows(tasks, k) };
        Self {
            suite: None,
            by: by.map(Into::into),
            tasks: tasks.len(),
            overall: rows(tasks, k),
            slices: by_value.into_iter().map(slice).collect(),
            left_out: Vec::new(),
        }
    }
}

/// `domain` is no tag of its own: it follows from the category.
pub(crate) fn value_of<'a>(tags: &'a Tags, tag: &str) -> Option<&'a str> {
    let domain = || tags::domain_of(tags.get("category").filter(|_| tag == "domain")?);
    tags.get(tag).map(String::as_str).or_else(domain)
}

/// Best first, with scripted agents last.
fn rows<'a>(tasks: impl IntoIterator<Item = &'a TaskTrials>, k: usize) -> Vec<Standing> {
    let mut pools = BTreeMap::<_, BTreeMap<usize, Vec<&Trial>>>::new();
    for (index, task) in tasks.into_iter().enumerate() {
        for trial in &task.trials {
            let pool = (&trial.agent, trial.settings.harness, &trial.settings.model, settings_of(trial));
            pools.entry(pool).or_default().entry(index).or_default().push(trial);
        }
    }
    let mut rows: Vec<_> =
        pools.into_values().filter_map(|by_task| standing(by_task.into_values().collect(), k)).collect();
    let rate = |row: &Standing| row.pass_rate.map_or(-1.0, |estimate| estimate.value);
    rows.sort_by(|a, b| a.scripted.cmp(&b.scripted).then(rate(b).total_cmp(&rate(a))));
    rows
}

fn settings_of(trial: &Trial) -> String {
    let settings = &trial.settings;
    let parts = [
        trial.harness_version.as_ref().map(|version| format!("version {version}")),
        settings.provider.as_ref().map(|provider| format!("via {provider}")),
        settings.command.as_ref().map(|command| format!("command {}", taskwright_model::Digest::of(command).short())),
        settings.effort.as_ref().map(|effort| format!("{effort} effort")),
        settings.context_tokens.map(|tokens| format!("{tokens} tokens of context")),
        settings.max_turns.map(|turns| format!("{turns} turns")),
        Some(format!("{} s", trial.timeout_seconds)),
        Some(format!("{} sandbox", trial.sandbox.kind)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn standing(mut tasks: Vec<Vec<&Trial>>, k: usize) -> Option<Standing> {
    let first = *tasks.first()?.first()?;
    let count = |tasks: &[Vec<&Trial>]| tasks.iter().map(Vec::len).sum::<usize>();
    let all = count(&tasks);
    tasks.iter_mut().for_each(|trials| trials.retain(|trial| trial.grade.outcome != Outcome::NoVerdict));
    tasks.retain(|trials| !trials.is_empty());
    let k = tasks.iter().map(Vec::len).fold(k.max(1), usize::min);

    let passed = |trial: &Trial| f64::from(trial.grade.outcome == Outcome::Pass);
    let reward = |trial: &Trial| trial.grade.partial_reward.unwrap_or(passed(trial));
    let best = |k, score: &dyn Fn(&Trial) -> f64| {
        Estimate::of(tasks.iter().map(|trials| best_of(k, trials.iter().map(|trial| score(trial)).collect())))
    };
    let scores: Vec<Vec<_>> =
        tasks.iter().map(|trials| trials.iter().map(|it| Scores::of(&it.grade)).collect()).collect();
    let dimensions: BTreeSet<_> =
        scores.iter().flatten().flat_map(|it| &it.dimensions).map(|it| it.dimension).collect();
    let dimension_score = |dimension| {
        let rate = |scores: &Scores| scores.dimensions.iter().find(|it| it.dimension == dimension)?.share.rate();
        Some(DimensionScore { dimension, score: mean_of_means(&scores, rate)? })
    };
    let is_priced = tasks.iter().flatten().all(|trial| trial.usage.cost_usd.is_some());
    Some(Standing {
        agent: first.agent.clone(),
        harness: first.settings.harness,
        model: first.settings.model.clone(),
        settings: settings_of(first),
        scripted: first.settings.is_scripted(),
        tasks: tasks.len(),
        trials: count(&tasks),
        no_verdict: all - count(&tasks),
        k,
        pass_rate: best(1, &passed),
        partial_reward: best(1, &reward),
        best_of_k: best(k, &reward),
        pass_at_k: best(k, &passed),
        dimensions: dimensions.into_iter().filter_map(dimension_score).collect(),
        bonus_rate: mean_of_means(&scores, |scores| scores.bonus.rate()),
        mean_turns: mean_of_means(&tasks, |trial| Some(f64::from(trial.turns))),
        mean_cost_usd: mean_of_means(&tasks, |trial| trial.usage.cost_usd).filter(|_| is_priced),
    })
}

fn mean_of_means<T>(tasks: &[Vec<T>], figure: impl Fn(&T) -> Option<f64>) -> Option<f64> {
    mean(tasks.iter().filter_map(|trials| mean(trials.iter().filter_map(&figure))))
}
