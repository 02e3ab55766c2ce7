//! What a sandbox prints goes into the studio, and a private name can come back through set-up's downloads.

use taskwright_model::{Controls, Gate, Grade, Result};
use taskwright_provider::withholding;

/// `text` without whatever the gate stops.
pub fn screened(gate: &dyn Gate, text: &str) -> Result<String> {
    if text.is_empty() { Ok(String::new()) } else { Ok(withholding(gate, text.to_owned())?.to_string()) }
}

pub(crate) fn controls(gate: &dyn Gate, controls: &mut Controls) -> Result<()> {
    let findings = controls.findings.iter_mut();
    let findings = findings.flat_map(|found| [Some(&mut found.message), found.file.as_mut(), found.detail.as_mut()]);
    each(gate, findings.flatten().chain(controls.runs.iter_mut().map(|run| &mut run.reason)))
}

pub(crate) fn grade(gate: &dyn Gate, grade: &mut Grade) -> Result<()> {
    let messages = grade.tests.iter_mut().filter_map(|test| test.message.as_mut());
    each(gate, messages.chain(grade.criteria.iter_mut().map(|result| &mut result.reason)).chain(&mut grade.flags))
}

fn each<'a>(gate: &dyn Gate, mut texts: impl Iterator<Item = &'a mut String>) -> Result<()> {
    texts.try_for_each(|text| screened(gate, text).map(|clean| *text = clean))
}
