//! What a task must have before anything else is worth checking.

use taskwright_model::tags::{NAMES, Vocabulary};
use taskwright_model::text::{line_at, nearest};
use taskwright_model::{AttemptKind, Bundle, CriterionKind, Finding, FindingCode, TestMode, Tests};
use taskwright_snapshot::patch;

/// Findings on the parts that are still missing and on the tags. `task_toml` is that file's text, for line numbers.
pub fn unfinished(bundle: &Bundle, vocabulary: &Vocabulary, task_toml: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    if bundle.agent.prompt.trim().is_empty() {
        let finding = Finding::new(FindingCode::Incomplete, "the prompt is empty, so an agent would be told nothing");
        findings.push(finding.at("prompt.md", 1).mend("Write the request as a colleague would send it."));
    }
    let has_criteria = bundle.grader.rubric.criteria.iter().any(|criterion| criterion.kind != CriterionKind::Bonus);
    if !has_criteria && !bundle.grader.tests.as_ref().is_some_and(decides) {
        let finding = Finding::new(FindingCode::Incomplete, "there is nothing to grade the work by");
        let mend = "Add a `command` under [tests], or a required criterion to rubric.toml.";
        findings.push(finding.at("task.toml", line_of(task_toml, "[tests]")).mend(mend));
    }
    findings.extend(missing_tags(bundle, task_toml));
    findings.extend(bundle.tags.iter().filter_map(|(name, value)| unknown_tag(name, value, vocabulary, task_toml)));
    findings
}

fn decides(tests: &Tests) -> bool {
    tests.command.is_some() || tests.mode == TestMode::Verifier || !tests.outputs.is_empty() || tests.speed.is_some()
}

/// The line that starts with `opening`, or else the first.
fn line_of(text: &str, opening: &str) -> u32 {
    text.find(&format!("\n{opening}")).map_or(1, |at| line_at(text, at + 1))
}

fn missing_tags(bundle: &Bundle, task_toml: &str) -> Option<Finding> {
    let missing: Vec<_> = NAMES.into_iter().filter(|name| !bundle.tags.contains_key(*name)).collect();
    (!missing.is_empty()).then(|| {
        Finding::new(FindingCode::MissingTag, format!("these tags are not set: {}", missing.join(", ")))
            .at("task.toml", line_of(task_toml, "[tags]"))
            .mend("Set them under [tags], so that reports can be sliced by them.")
    })
}

fn unknown_tag(name: &str, value: &str, vocabulary: &Vocabulary, task_toml: &str) -> Option<Finding> {
    let (message, closest) = match vocabulary.get(name) {
        Some(values) if values.iter().any(|known| known.eq_ignore_ascii_case(value)) => return None,
        Some(values) => (format!("`{value}` is not a known {name}"), nearest(value, values.iter().map(String::as_str))),
        None => (format!("`{name}` is not a known tag"), nearest(name, vocabulary.keys().map(String::as_str))),
    };
    let suggestion = closest.map(|closest| format!("Did you mean `{closest}`? ")).unwrap_or_default();
    let mend = format!("{suggestion}A studio's own tags and values go under [tags] in taskwright.toml.");
    Some(Finding::new(FindingCode::UnknownTag, message).at("task.toml", line_of(task_toml, name)).mend(mend))
}

pub fn patches_that_do_not_apply(bundle: &Bundle) -> Vec<Finding> {
    let grader = &bundle.grader;
    let mut patches = vec![(FindingCode::ReferenceFails, "solution.patch".to_string(), &grader.solution)];
    for attempt in &grader.attempts {
        let code =
            if attempt.kind == AttemptKind::Good { FindingCode::GoodAttemptFails } else { FindingCode::InvalidTask };
        patches.push((code, format!("{}.patch", attempt.stem()), &attempt.patch));
    }
    for (name, fault) in &grader.faults {
        patches.push((FindingCode::InvalidTask, format!("faults/{name}.patch"), fault));
    }
    let failure = |(code, file, text): (FindingCode, String, &Vec<u8>)| {
        let error = patch::apply(&bundle.agent.workspace, text).err()?;
        let finding = Finding::new(code, format!("{file} does not apply: {}", error.message));
        Some(
            finding
                .at(file, error.line)
                .mend("Make the change in a copy of the workspace as it is now, and save its `git diff`."),
        )
    };
    patches.into_iter().filter_map(failure).collect()
}
