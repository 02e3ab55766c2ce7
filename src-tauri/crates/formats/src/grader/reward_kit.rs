//! The criteria that need a model, as one flat Reward Kit file. With a folder for each dimension, a missed bonus
//! would fail the task.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use taskwright_judge::CRITERION_RULES;
use taskwright_model::{Criterion, CriterionKind, Digest, JudgeSettings, Result, Rubric, SCRIPTED_PROVIDER, Tree};

use crate::json;

pub const VERSION: &str = "0.2.3";
const FOLDER: &str = "rubric";
const ANSWERING: &str = "\nAnswer \"yes\" if it is true and \"no\" if not, and quote what shows it.\n\n{criteria}\n";
const CALL_SECONDS: u32 = 300;

/// What the plan says of the judge.
#[derive(Serialize)]
pub struct RewardKit {
    folder: &'static str,
    /// Reward Kit's name for a criterion, to its id.
    names: BTreeMap<String, String>,
    /// Passed from the user's machine to the judge, and withheld from the work.
    pub variables: [&'static str; 7],
    pub seconds: u32,
    #[serde(skip)]
    pub host: &'static str,
    #[serde(skip)]
    pub files: Tree,
}

impl RewardKit {
    /// `None` when no criterion needs a model. Endpoints and key names are the user's own, so only the model leaves.
    pub fn of(rubric: &Rubric, judge: Option<&JudgeSettings>) -> Result<Option<Self>> {
        let judged: Vec<_> = rubric.criteria.iter().filter(|criterion| criterion.check.is_none()).collect();
        if judged.is_empty() {
            return Ok(None);
        }
        let judge = judge.filter(|judge| judge.provider != SCRIPTED_PROVIDER);
        let is_anthropic = judge.is_none_or(|judge| judge.provider == "anthropic" || judge.model.contains("claude"));
        let (route, host) =
            if is_anthropic { ("anthropic", "api.anthropic.com") } else { ("openai", "api.openai.com") };
        let votes = judge.and_then(|judge| judge.votes).unwrap_or(1).max(1);
        let config = json!({
            "judge": {
                "judge": judge.map(|judge| format!("{route}/{}", judge.model)),
                "reasoning_effort": judge.map(|judge| &judge.effort),
                "mode": "individual",
                "samples": votes,
                "timeout": CALL_SECONDS,
                "prompt_template": "prompt.md",
            },
            "scoring": {"aggregation": if rubric.needs_judge() { "required-pass" } else { "weighted-mean" }},
            "criterion": judged.iter().copied().map(criterion).collect::<Vec<_>>(),
        });
        let files = [("rubric.toml", json::to_toml(config)?), ("prompt.md", format!("{CRITERION_RULES}{ANSWERING}"))];
        Ok(Some(Self {
            folder: FOLDER,
            names: judged.iter().map(|criterion| (name(&criterion.id), criterion.id.clone())).collect(),
            variables: [
                "ANTHROPIC_API_KEY",
                "ANTHROPIC_BASE_URL",
                "OPENAI_API_KEY",
                "OPENAI_BASE_URL",
                "REWARDKIT_JUDGE",
                "REWARDKIT_MODEL",
                "REWARDKIT_REASONING_EFFORT",
            ],
            // Reward Kit asks up to three times, and runs eight votes at once.
            seconds: 3 * CALL_SECONDS * votes.div_ceil(8) + 60,
            host,
            files: Tree::of(files)?.within(FOLDER)?,
        }))
    }
}

fn criterion(criterion: &Criterion) -> Value {
    let context = criterion.context.iter().map(|context| format!("\nContext: {context}"));
    let evidence = criterion.judged_on().into_iter().map(|kind| kind.to_string());
    json!({
        "name": name(&criterion.id),
        "description": criterion.text.clone() + &context.collect::<String>(),
        "type": "binary",
        "negate": criterion.kind == CriterionKind::Danger,
        "optional": criterion.kind == CriterionKind::Bonus,
        // Folders that the verifier fills before it asks.
        "files": std::iter::once("request".to_owned()).chain(evidence).collect::<Vec<_>>(),
    })
}

/// Providers take only short ASCII names in a schema.
fn name(id: &str) -> String {
    let is_plain = id.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_plain && (1..=64).contains(&id.len()) { id.to_owned() } else { format!("c-{}", Digest::of(id).short()) }
}
