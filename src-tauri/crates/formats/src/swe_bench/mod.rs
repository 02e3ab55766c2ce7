//! SWE-bench 5 records.

mod read;

use base64::prelude::*;
use serde_json::{Value, json};
use taskwright_model::{Bundle, CriterionKind, Result, Tree};
use taskwright_sandbox::{build_context, quote};
use taskwright_snapshot::patch;

pub use read::{holds_records, is_export, read_export, read_records};

use crate::export::cannot_carry;
use crate::grader::{self, DOCKERFILE, Grader, TEST, Variant};
use crate::record::Record;
use crate::{Shipment, harbor, json, solution};

pub const INSTANCE: &str = "instance.json";
/// The key in `[imported]` that holds the fields of a record from elsewhere.
const IMPORTED: &str = "swe-bench";
/// Fields that such a task keeps in files.
const GOLD_PATCH: &str = "gold.patch";
const TEST_PATCH: &str = "test.patch";
const EVAL_SCRIPT: &str = "eval.sh";

pub fn write(shipment: Shipment) -> Result<(Tree, Vec<String>)> {
    let bundle: &Bundle = shipment.bundle;
    let grader = Grader::of(shipment, Variant { asks_judge: false, not_work: &[] })?;
    let mut context = build_context(&bundle.agent)?;
    let (mut secret, mut not_carried) = (grader.files, grader.not_carried);
    let instance = if grader::brings_own(bundle.grader.tests.as_ref()) {
        as_imported(bundle)?
    } else {
        // One image serves the agent and the evaluation, so it holds the grader's program and none of its data.
        context.overlay(&grader::program()?);
        secret.retain(|path, _| !context.contains(path));
        let steps =
            format!("COPY . /tests\nRUN [ -e /testbed ] || ln -s {} /testbed\n", quote(&grader::workdir(bundle)));
        context.add(DOCKERFILE, grader::image(bundle, false) + &steps)?;
        not_carried.extend(limits(shipment));
        instance(shipment, &secret)?
    };
    let mut files = context.within("environment")?;
    files.overlay(&secret.within("grader")?);
    files.overlay(&solution::files(bundle)?.within("solution")?);
    files.add(INSTANCE, json::pretty(&instance)?)?;
    Record::of(bundle)?.file_in(&mut files, "grader")?;
    Ok((files, not_carried))
}

fn instance(shipment: Shipment, grader: &Tree) -> Result<Value> {
    let bundle: &Bundle = shipment.bundle;
    let checked = |kind: CriterionKind| {
        let criteria = bundle
            .grader
            .rubric
            .criteria
            .iter()
            .filter(move |criterion| criterion.kind == kind && criterion.check.is_some());
        criteria.map(|criterion| format!("criterion:{}", criterion.id))
    };
    let listed =
        |tests: &[String], kind| tests.iter().cloned().chain(checked(kind)).map(|id| one_word(&id)).collect::<Vec<_>>();
    let must_start_passing = listed(&shipment.expected.target, CriterionKind::Required);
    if must_start_passing.is_empty() {
        let why =
            "SWE-bench records need a test or a `check` that fails until the task is solved, and this task has none";
        return Err(cannot_carry(why, "Export it as `harbor` or `plain`, which carry a rubric."));
    }
    let workspace = &bundle.agent.workspace;
    let mut with_tests = workspace.clone();
    with_tests.overlay(&bundle.grader.hidden);
    let text = |patch: Vec<u8>| String::from_utf8_lossy(&patch).into_owned();
    let name = harbor::name(&bundle.id);
    let image = format!("taskwright/task:{}", bundle.agent.digest().short());
    Ok(json!({
        "repo": name,
        "instance_id": bundle.id,
        "base_commit": "HEAD",
        "patch": text(patch::diff(workspace, &grader::reference(bundle)?)?),
        "test_patch": text(patch::diff(workspace, &with_tests)?),
        "problem_statement": bundle.agent.prompt,
        "hints_text": "",
        "created_at": "",
        "version": "1",
        "FAIL_TO_PASS": json!(must_start_passing).to_string(),
        "PASS_TO_PASS": json!(listed(&shipment.expected.guard, CriterionKind::Danger)).to_string(),
        "environment_setup_commit": "HEAD",
        "image": image,
        "eval_script": eval_script(grader)?,
        "log_parser": "parse_log_pytest",
        "eval_type": "pass_and_fail",
        "taskwright": grader::marker(bundle),
    }))
}

/// Carries the grader's data, so that the record alone is enough beside the image.
fn eval_script(grader: &Tree) -> Result<String> {
    let mut lines = vec!["#!/bin/bash".to_owned(), "set -uxo pipefail".to_owned(), "cd /tests".to_owned()];
    for (path, entry) in grader.iter() {
        let (path, content) = (quote(&format!("./{path}")), BASE64_STANDARD.encode(entry.blob.read()?));
        lines.push(format!(
            "mkdir -p \"$(dirname {path})\" && base64 -d >{path} <<'END-OF-FILE'\n{content}\nEND-OF-FILE"
        ));
    }
    // SWE-bench distrusts a run that fails with no failed test, which is how one with an unjudged criterion ends.
    lines.extend([
        ": '>>>>> Start Test Output'".to_owned(),
        format!("sh {TEST} || true"),
        ": '>>>>> End Test Output'".to_owned(),
    ]);
    Ok(lines.join("\n") + "\n")
}

/// SWE-bench's log parser ends a test's name at the first space.
fn one_word(id: &str) -> String {
    let escaped = |letter: char| letter.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect();
    id.chars().map(|letter| if letter.is_whitespace() { escaped(letter) } else { letter.to_string() }).collect()
}

fn limits(shipment: Shipment) -> Vec<String> {
    let Bundle { agent, grader, .. } = &**shipment.bundle;
    let judged = grader.rubric.criteria.iter().filter(|criterion| criterion.check.is_none()).count();
    let mut limits = vec![
        "Build environment/ under the name in the record's `image` field. There is no public repository or commit."
            .to_owned(),
        "Records have no place for tags, the time limit or network rules.".to_owned(),
    ];
    if !grader.rubric.is_empty() {
        limits.push(format!(
            "Records have no judge and no reply. Criteria that need a judge, and so are not graded: {judged}."
        ));
    }
    if !agent.environment.services.is_empty() || !agent.environment.mcp.is_empty() {
        limits
            .push("Services start for the tests, but nothing starts them or the MCP servers for the agent.".to_owned());
    }
    limits
}

/// The record that this task was made from, with its prompt and patches as they are now.
fn as_imported(bundle: &Bundle) -> Result<Value> {
    let Some(mut instance) = bundle.imported.get(IMPORTED).filter(|fields| fields.is_object()).cloned() else {
        let why = "SWE-bench records list single tests, and this task's own verifier gives only a reward";
        return Err(cannot_carry(why, "Export it as `harbor` or `plain`."));
    };
    let (solver, verifier) = (&bundle.grader.solver, &bundle.grader.verifier);
    let text = |entry: Option<&taskwright_model::Entry>| entry.map(|entry| entry.blob.read_text()).transpose();
    let own = json!({
        "instance_id": bundle.id,
        "problem_statement": bundle.agent.prompt,
        "patch": text(solver.get(GOLD_PATCH))?,
        "test_patch": text(verifier.get(TEST_PATCH))?,
        "eval_script": text(verifier.get(EVAL_SCRIPT))?,
        "taskwright": grader::marker(bundle),
    });
    json::merge(&mut instance, own);
    Ok(instance)
}
