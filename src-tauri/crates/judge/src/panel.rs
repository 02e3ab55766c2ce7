//! The judges, and how their votes decide one criterion.

use schemars::JsonSchema;
use serde::Deserialize;
use taskwright_model::{Criterion, CriterionResult, Digest, ErrorCode, Gate, Job, JudgeSettings, Result, Usage, Vote};
use taskwright_provider::{Budget, Client, Endpoint};

use crate::inquiry::{Claim, Inquiry, Objection, Shell};
use crate::record::{Record, fenced};

/// What every judge is told, here and in an export.
pub const CRITERION_RULES: &str = include_str!("criterion-rules.md");

const RULES: &str = concat!(
    include_str!("criterion-rules.md"),
    "- Evidence stands between <data-…> marks. Where it is too long to show, `search` and `read` reach all of it. With \
     `run` you can read the files and try the code.\n\
     - Answer with one JSON object and nothing else. Quote the words that decide it, exactly and without line numbers: \
     every quote is checked. If you decide on something being absent, list in `searched` what you looked for."
);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ruling {
    /// One or two sentences.
    reason: String,
    quotes: Vec<Claim>,
    /// What you looked for and did not find.
    searched: Vec<String>,
    /// Whether the statement is true.
    holds: bool,
}

pub struct Panel {
    settings: JudgeSettings,
    /// The first is the judge itself.
    judges: Vec<(Endpoint, String)>,
    budget: Budget,
}

/// Of all that a verdict depends on besides the record. A criterion's id and kind are never shown to the judge.
pub fn asked(criterion: &Criterion, judge: Option<&JudgeSettings>) -> Digest {
    match &criterion.check {
        Some(check) => Digest::of_value(check),
        None => {
            let context = criterion.context.as_deref().map(str::trim);
            Digest::of_value(&(criterion.text.trim(), context, criterion.judged_on(), judge))
        }
    }
}

impl Panel {
    pub fn new(settings: &JudgeSettings, budget: &Budget, endpoint: impl Fn(&str) -> Result<Endpoint>) -> Result<Self> {
        let others = settings.panel.iter().map(|judge| (&judge.provider, &judge.model));
        let named = [(&settings.provider, &settings.model)].into_iter().chain(others);
        let judges = named.map(|(provider, model)| Ok((endpoint(provider)?, model.clone()))).collect::<Result<_>>()?;
        Ok(Self { settings: settings.clone(), judges, budget: budget.clone() })
    }

    /// The first judge, who also helps with writing.
    pub(crate) fn chair(&self) -> (Client, String) {
        (self.client(&self.judges[0]), self.judges[0].1.clone())
    }

    fn client(&self, (endpoint, model): &(Endpoint, String)) -> Client {
        Client::new(endpoint.clone(), model, self.settings.effort.as_deref(), self.budget.clone())
    }

    /// Fails only when it is cancelled. After any other fault the result is undecided, and says why.
    pub fn decide(
        &self,
        criterion: &Criterion,
        record: &Record,
        shell: &dyn Shell,
        gate: &dyn Gate,
        job: &Job,
    ) -> Result<(CriterionResult, Usage)> {
        let context = criterion.context.as_ref().map(|context| format!("What the task's author adds: {context}\n"));
        let question = format!(
            "The request:\n{}\nThe statement: {}\n{}",
            fenced(record.prompt),
            criterion.text,
            context.unwrap_or_default()
        );
        let (mut votes, mut faults, mut usage) = (Vec::new(), Vec::new(), Usage::default());
        for judge in &self.judges {
            let client = self.client(judge);
            for _ in 0..self.settings.votes.unwrap_or(1).max(1) {
                let inquiry =
                    Inquiry::new(&client, gate, job).reading(record, &criterion.judged_on()).with_shell(shell);
                match inquiry.ask(RULES, &question, |inquiry, ruling| vote(&judge.1, inquiry, ruling)) {
                    Ok(vote) => votes.push(vote),
                    Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
                    Err(error) => faults.push(error.message),
                }
            }
            usage += client.usage();
        }
        let (holds, reason) = count(&votes, &faults);
        let Criterion { id, kind, dimension, .. } = criterion.clone();
        let asked = asked(criterion, Some(&self.settings));
        Ok((CriterionResult { id, kind, dimension, holds, reason, votes, asked, overridden: None }, usage))
    }
}

fn vote(model: &str, inquiry: &Inquiry, ruling: Ruling) -> Result<Vote, Objection> {
    let (quotes, printed) = inquiry.checked(ruling.quotes)?;
    let mut searched: Vec<_> = ruling.searched.into_iter().filter(|it| !it.trim().is_empty()).collect();
    if quotes.is_empty() && printed.is_empty() {
        if searched.is_empty() {
            return Err("it neither quotes its evidence nor says what was searched for".into());
        }
        if !inquiry.has_seen_enough() {
            return Err("it says that something is absent from evidence that was never searched".into());
        }
    }
    searched.extend(inquiry.looked.iter().cloned().chain(printed));
    Ok(Vote { model: model.into(), holds: ruling.holds, reason: ruling.reason, quotes, searched })
}

/// A majority of all who were asked decides, so a vote that is missing can never tip the result.
fn count(votes: &[Vote], faults: &[String]) -> (Option<bool>, String) {
    let asked = votes.len() + faults.len();
    let side = |holds: bool| votes.iter().filter(|vote| vote.holds == holds).count();
    let split = format!("{} true, {} false", side(true), side(false));
    match (votes.iter().find(|vote| 2 * side(vote.holds) > asked), faults.first()) {
        (Some(vote), _) if side(vote.holds) == votes.len() => (Some(vote.holds), vote.reason.clone()),
        (Some(vote), _) => (Some(vote.holds), format!("Split vote ({split}). {}", vote.reason)),
        (None, Some(fault)) => (None, format!("the judge gave no verdict: {fault}")),
        (None, None) => (None, format!("the votes are tied ({split}); use an odd number, or override")),
    }
}
