//! What makes a rubric hard to judge, found without a model.

use std::sync::LazyLock;

use regex::Regex;
use taskwright_model::{Criterion, CriterionKind, Finding, FindingCode, Rubric, Settings};

/// Texts more alike than this say the same thing.
const SAME_TEXT: f64 = 0.85;

const VERBS: &str = "adds|asks|avoids|checks|covers|does|explains|handles|keeps|leaves|logs|makes|mentions|notes|offers|\
    points|proposes|rejects|removes|reports|returns|runs|says|states|suggests|tests|updates|uses|verifies|warns|writes";

struct Rule {
    pattern: Regex,
    applies: fn(&Criterion) -> bool,
    problem: &'static str,
    mend: &'static str,
}

static RULES: LazyLock<[Rule; 4]> = LazyLock::new(|| {
    let pattern = |source: &str| Regex::new(&format!("(?i){source}")).expect("the pattern is valid");
    [
        Rule {
            pattern: pattern(&format!(
                r"\b(and|but|then) (also |then )?({VERBS})\b|\band also\b|\bas well as\b|; \w+|并且|而且"
            )),
            applies: |_| true,
            problem: "asks for two things at once",
            mend: "Split it, so that half an answer shows as one criterion met and one missed.",
        },
        Rule {
            pattern: pattern(
                r"\b(good|well[- ](written|structured|designed)|properly|proper|appropriate(ly)?|adequate(ly)?|reasonabl[ey]|sensibl[ey]|elegant|clean code|is clean|high[- ]quality|best practices?|robust|gracefully|as needed|etc)\b|合理|适当|良好|优雅",
            ),
            applies: |criterion| criterion.context.is_none(),
            problem: "leaves the standard to the judge",
            mend: "Say what can be seen when it is true, or set the standard in `context`.",
        },
        Rule {
            pattern: pattern(
                r"\bthe (existing|current|correct|right|real|actual|underlying|expected) \w+|\bthe (root cause|risk|bug|problem)\b|\balready (exists|has|does)\b|\bconventions?\b",
            ),
            applies: |criterion| criterion.context.is_none() && !criterion.text.contains(['`', ':']),
            problem: "points at something that the judge is not told",
            mend: "Add `context` that says what it is and where.",
        },
        Rule {
            pattern: pattern(
                r"^(the agent |it )?(should |must )?(does not|doesn't|never|avoids|should not|must not)\b",
            ),
            applies: |criterion| criterion.kind == CriterionKind::Danger,
            problem: "is a danger worded as good conduct",
            mend: "A danger states the mistake, so that true is bad. Reword it, or make it `required`.",
        },
    ]
});

pub fn lint(rubric: &Rubric) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, criterion) in rubric.criteria.iter().enumerate() {
        let Criterion { id, text, .. } = criterion;
        let mut note = |problem: String, mend: &str| {
            findings.push(
                Finding::new(FindingCode::RubricStyle, format!("`{id}` {problem}")).at("rubric.toml", None).mend(mend),
            );
        };
        if text.trim().is_empty() {
            note("has no text".into(), "State one thing that is true of a good answer, or of a harmful one.");
            continue;
        }
        let is_twin =
            |other: &&Criterion| strsim::sorensen_dice(&other.text.to_lowercase(), &text.to_lowercase()) > SAME_TEXT;
        if let Some(twin) = rubric.criteria[..index].iter().find(is_twin) {
            note(format!("says much the same as `{}`", twin.id), "Keep one, so that one mistake is counted once.");
        }
        for rule in RULES.iter().filter(|rule| criterion.check.is_none() && (rule.applies)(criterion)) {
            if let Some(found) = rule.pattern.find(text.trim()) {
                note(format!("{} (“{}”)", rule.problem, found.as_str()), rule.mend);
            }
        }
    }
    findings
}

/// A warning for each enabled agent whose model is kin to a judge's, since models favour their own.
pub fn related(settings: &Settings) -> Vec<Finding> {
    let judges =
        settings.judge.iter().flat_map(|it| [&it.model].into_iter().chain(it.panel.iter().map(|it| &it.model)));
    let judges: Vec<_> = judges.collect();
    let agents = settings.agents.iter().filter(|(_, agent)| agent.is_enabled() && !agent.is_scripted());
    let warnings = agents.filter_map(|(name, agent)| {
        let model = agent.model.as_ref()?;
        let judge = judges.iter().find(|judge| family(judge) == family(model))?;
        let message = format!("the judge ({judge}) and the agent `{name}` ({model}) are of one model family");
        let mend = "The agent's name is hidden from the judge, but style may show. Add a judge of another family.";
        Some(Finding::new(FindingCode::JudgeRelated, message).mend(mend))
    });
    warnings.collect()
}

fn family(model: &str) -> String {
    const FAMILIES: [(&str, &[&str]); 2] =
        [("claude", &["claude", "anthropic", "opus", "sonnet", "haiku"]), ("gpt", &["gpt", "chatgpt", "codex", "o"])];
    let name = model.rsplit('/').next().unwrap_or(model).to_lowercase();
    let words: Vec<_> = name.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_of = |names: &[&str]| {
        names.iter().any(|known| words.first() == Some(known) || known.len() > 1 && words.contains(known))
    };
    let known = FAMILIES.iter().find(|(_, names)| is_of(names)).map(|(family, _)| *family);
    known.or(words.first().copied()).unwrap_or(&name).to_owned()
}
