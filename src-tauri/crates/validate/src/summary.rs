//! A verdict in words.

use taskwright_audit::unstated;
use taskwright_grade::listed;
use taskwright_model::text::counted;
use taskwright_model::{AgentTally, FindingCode, Outcome, TaskStatus, TestStatus, Trial, Verdict};

use crate::Standing;
use crate::standing::counts;
use crate::tally::Bar;

pub fn of(status: &TaskStatus, standing: &Standing, bar: Bar, unjudged: Option<&str>) -> String {
    let is_counted = |tally: &&AgentTally| standing.settings.agents.get(&tally.agent).is_some_and(counts);
    let behind: Vec<_> = status.agents.iter().filter(is_counted).collect();
    let scores = behind.iter().map(|tally| score(tally)).collect::<Vec<_>>().join("; ");
    let limit = format!("the limit is {}%", (bar.max_pass_rate * 1000.0).round() / 10.0);
    let mut sentences = vec![match (status.verdict, unjudged) {
        (Verdict::Broken, _) => return broken(status),
        (Verdict::Draft, _) => return "The controls have not run on the task as it stands.".to_owned(),
        (Verdict::Hard, _) => format!("Hard: {scores}; {limit}."),
        (Verdict::TooEasy, _) => format!("Too easy: {scores}; {limit}."),
        (Verdict::Unproven, Some(why)) => format!("The rubric needs a judge, and has not been proven: {why}."),
        _ if status.agents.iter().any(|tally| tally.scripted) && behind.is_empty() => {
            "The controls pass. Only the scripted model is enabled, and it never counts as evidence.".to_owned()
        }
        _ if behind.is_empty() => {
            "The controls pass. No agent is enabled, so nothing shows that it is hard.".to_owned()
        }
        _ => format!("The controls pass, and the trials do not settle it yet: {scores}."),
    }];
    let has_run = |tally: &&&AgentTally| tally.passed + tally.failed > 0;
    let unmetered: Vec<_> =
        behind.iter().filter(has_run).filter(|tally| tally.usage.calls == 0).map(|tally| &tally.agent).collect();
    sentences
        .extend((!unmetered.is_empty()).then(|| format!("No call to a model was seen from {}.", listed(&unmetered))));
    let usual = standing.settings.validation.trials;
    if bar.trials < usual && status.verdict != Verdict::Unproven {
        sentences.push(format!(
            "That is on {} an agent, where the studio asks for {usual}.",
            counted(bar.trials as usize, "trial")
        ));
    }
    sentences.extend(shared_stumble(status, standing));
    sentences.join(" ")
}

fn score(tally: &AgentTally) -> String {
    let lost = if tally.no_verdict > 0 { format!(", with no verdict on {}", tally.no_verdict) } else { String::new() };
    match tally.passed + tally.failed {
        0 => format!("{} has no graded trial{lost}", tally.agent),
        graded => format!("{} passed {} of {graded}{lost}", tally.agent, tally.passed),
    }
}

fn broken(status: &TaskStatus) -> String {
    let blockers: Vec<_> = status.findings.iter().filter(|finding| finding.blocks()).collect();
    let first = blockers.first().map_or("", |finding| finding.message.lines().next().unwrap_or_default());
    let more = if blockers.len() > 1 {
        format!(" (and {})", counted(blockers.len() - 1, "more blocker"))
    } else {
        String::new()
    };
    format!("Broken: {}{more}.", first.trim_end_matches('.'))
}

/// A task on which every agent trips over the same arbitrary name looks hard, and is only unfair.
fn shared_stumble(status: &TaskStatus, standing: &Standing) -> Option<String> {
    let graded: Vec<_> = status.trials.iter().filter(|trial| trial.grade.outcome != Outcome::NoVerdict).collect();
    if graded.is_empty() || !status.findings.iter().any(|finding| finding.code == FindingCode::UnstatedRequirement) {
        return None;
    }
    let tests = unstated(standing.bundle).ok()?;
    let mut needs = tests.iter().flat_map(|test| test.needs.iter().map(move |need| (test, need)));
    let (_, need) = needs.find(|(test, _)| {
        let fails_it = |trial: &&Trial| {
            trial.grade.tests.iter().any(|result| result.status != TestStatus::Passed && test.is(&result.id))
        };
        graded.iter().all(fails_it)
    })?;
    Some(format!(
        "Every trial fails a test that needs `{}`, which neither the prompt nor the workspace gives.",
        need.text
    ))
}
