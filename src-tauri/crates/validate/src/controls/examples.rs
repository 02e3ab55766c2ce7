//! Work whose right outcome is known, held to the whole grade: doing nothing, the reference and the author's attempts.

use std::collections::BTreeMap;

use taskwright_grade::{Examination, decide};
use taskwright_judge::Record;
use taskwright_library::task_folder::{ANSWER, RUBRIC};
use taskwright_model::{
    ControlKind, ControlRun, Criterion, CriterionKind, CriterionResult, Digest, Dimension, EvidenceKind, ExpectedTests,
    Finding, FindingCode, Grade, Job, Outcome, Result, TranscriptEvent, Tree,
};

use super::findings;
use crate::Bench;
use crate::criteria::{Case, is_judged};

pub struct Example<'a> {
    pub name: String,
    pub kind: ControlKind,
    pub expected: Outcome,
    pub tree: Tree,
    pub reply: Option<&'a str>,
    /// Criterion id to whether the author says that its text is true.
    pub labels: BTreeMap<String, bool>,
    pub examination: Examination,
}

/// What came of one example.
#[derive(Default)]
pub struct Hearing {
    pub runs: Vec<ControlRun>,
    pub findings: Vec<Finding>,
    pub answers: BTreeMap<Digest, CriterionResult>,
    /// Why the judge left the outcome open.
    pub unjudged: Option<String>,
}

impl Bench<'_> {
    /// With `known` absent, the judge is not asked.
    pub(super) fn hear(
        &self,
        example: &Example,
        expected: &ExpectedTests,
        known: Option<&BTreeMap<Digest, CriterionResult>>,
        job: &Job,
    ) -> Result<Hearing> {
        let mut hearing = Hearing::default();
        let mut results = self.checked(&example.examination);
        if let Some(known) = known.filter(|_| self.bundle.grader.rubric.criteria.iter().any(is_judged)) {
            let is_open = decide(expected, &example.examination, results.clone()).0.outcome != Outcome::Fail;
            hearing.answers = self.ask_about(example, &mut results, is_open, known, job)?;
        }
        hearing.findings.extend(self.disagreements(example, &results));
        let criteria = self.bundle.grader.rubric.criteria.iter();
        let (excused, counted): (Vec<_>, Vec<_>) =
            criteria.zip(results).partition(|(criterion, result)| is_excused(example, criterion, result));
        if example.kind == ControlKind::Reference {
            hearing.findings.extend(excused.iter().map(|(criterion, _)| unproven(criterion, example.reply.is_some())));
        }
        let (grade, _) =
            decide(expected, &example.examination, counted.into_iter().map(|(_, result)| result).collect());
        if grade.outcome == Outcome::NoVerdict && example.examination.tests.no_verdict.is_none() {
            let undecided =
                grade.criteria.iter().find(|result| result.holds.is_none() && result.kind != CriterionKind::Bonus);
            hearing.unjudged = undecided.map(|result| result.reason.clone());
        }
        hearing.findings.extend(self.upset(example, &grade));
        let Example { name, kind, expected, .. } = example;
        hearing.runs.push(ControlRun {
            name: name.clone(),
            kind: *kind,
            expected: *expected,
            outcome: grade.outcome,
            reason: grade.reason,
        });
        Ok(hearing)
    }

    /// Asks what the outcome or one of the author's labels depends on, and gives the answers to keep.
    fn ask_about(
        &self,
        example: &Example,
        results: &mut [CriterionResult],
        is_open: bool,
        known: &BTreeMap<Digest, CriterionResult>,
        job: &Job,
    ) -> Result<BTreeMap<Digest, CriterionResult>> {
        let (prompt, reply) = (&self.bundle.agent.prompt, example.reply.unwrap_or_default());
        let patch = taskwright_snapshot::patch::diff(&self.bundle.agent.workspace, &example.tree)?;
        let mut transcript = vec![TranscriptEvent::Prompt { text: prompt.clone() }];
        transcript.extend(example.reply.map(|text| TranscriptEvent::Message { text: text.to_owned() }));
        let case =
            Case { tree: &example.tree, record: Record { prompt, patch: &patch, transcript: &transcript, reply } };
        let work = (example.tree.digest(), reply, prompt);
        let key = |result: &CriterionResult| Digest::of_value(&(&work, result.asked));
        let wanted = |criterion: &Criterion| {
            (is_open && criterion.kind != CriterionKind::Bonus) || example.labels.contains_key(&criterion.id)
        };
        self.judge(results, &case, wanted, |result| known.get(&key(result)).cloned(), job)?;
        let answered = self
            .bundle
            .grader
            .rubric
            .criteria
            .iter()
            .zip(results)
            .filter(|(criterion, result)| is_judged(criterion) && result.holds.is_some());
        Ok(answered.map(|(_, result)| (key(result), result.clone())).collect())
    }

    fn disagreements(&self, example: &Example, results: &[CriterionResult]) -> Vec<Finding> {
        let disagreement = |(id, &label): (&String, &bool)| {
            let finding = match results.iter().find(|result| result.id == *id) {
                None => findings::not_checked(
                    format!("a label is for `{id}`, which is not in the rubric"),
                    "Rename or remove it.",
                ),
                Some(result) if result.holds == Some(!label) => Finding::new(
                    FindingCode::JudgeDisagrees,
                    format!("`{id}` is labelled {label} for {}, and was found {}", example.name, !label),
                )
                .detail(&result.reason)
                .mend("Reword the criterion or give it context, or mend the label."),
                Some(_) => return None,
            };
            Some(finding.at(format!("{}.toml", example.name), None))
        };
        example.labels.iter().filter_map(disagreement).collect()
    }

    /// The finding for an outcome that is the opposite of what it should be.
    fn upset(&self, example: &Example, grade: &Grade) -> Option<Finding> {
        if grade.outcome == example.expected || grade.outcome == Outcome::NoVerdict {
            return None;
        }
        let (name, reason) = (&example.name, &grade.reason);
        let unmet = grade.criteria.iter().filter(|result| result.holds.is_some_and(|holds| !result.kind.is_met(holds)));
        let causes = grade.tests.iter().filter_map(|test| Some(format!("{}: {}", test.id, test.message.as_ref()?)));
        let causes = causes
            .chain(unmet.map(|result| format!("{}: {}", result.id, result.reason)))
            .chain(grade.flags.iter().cloned());
        let detail = findings::excerpt(&causes.take(8).collect::<Vec<_>>().join("\n\n"));
        Some(match (example.kind, example.expected) {
            (ControlKind::Untouched, _) => findings::untouched_passes(&self.bundle, reason),
            (ControlKind::Reference, _) => findings::reference_fails(reason, &detail)
                .at(RUBRIC, None)
                .mend("Make solution.patch and answer.md meet the rubric, or mend the criterion."),
            (_, Outcome::Pass) => {
                Finding::new(FindingCode::GoodAttemptFails, format!("{name} should pass, and fails: {reason}"))
                    .at(format!("{name}.patch"), None)
                    .detail(detail)
                    .mend("Test the behaviour and not one way of getting it, or move the attempt to attempts/bad/.")
            }
            _ => Finding::new(FindingCode::BadAttemptPasses, format!("{name} should fail, and passes: {reason}"))
                .at(format!("{name}.patch"), None)
                .mend("Add a test or a criterion that catches its mistake, or move it to attempts/good/."),
        })
    }
}

/// A patch has no transcript, and may have no reply. Right work is not failed for lacking what it could not have.
fn is_excused(example: &Example, criterion: &Criterion, result: &CriterionResult) -> bool {
    let evidence = criterion.judged_on();
    let needs_transcript = evidence == [EvidenceKind::Transcript]
        || (criterion.dimension == Some(Dimension::Verification) && evidence.contains(&EvidenceKind::Transcript));
    let lacks_reply = example.reply.is_none() && evidence.contains(&EvidenceKind::Reply);
    let is_unmet = criterion.kind == CriterionKind::Required && result.holds == Some(false);
    example.expected == Outcome::Pass && is_judged(criterion) && is_unmet && (needs_transcript || lacks_reply)
}

fn unproven(criterion: &Criterion, has_reply: bool) -> Finding {
    let (lack, mend) = match has_reply {
        true => (
            "a transcript, which the reference does not have",
            "Read the trials to see that an agent can meet it.".to_owned(),
        ),
        false => ("a reply, and the task has none for the reference", format!("Write the right reply in {ANSWER}.")),
    };
    findings::not_checked(format!("nothing shows that `{}` can be met: it is judged on {lack}", criterion.id), &mend)
        .at(RUBRIC, None)
}
