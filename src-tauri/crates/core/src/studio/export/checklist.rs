//! What stands between a task and its export.

use serde::{Deserialize, Serialize};
use taskwright_formats::{NamesChecked, Receipt};
use taskwright_model::text::counted;
use taskwright_model::{Error, Finding, FindingCode, Severity, TaskStatus, Verdict};
use ts_rs::TS;

/// A verdict that leaves only when the author says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Allowance {
    Unproven,
    TooEasy,
}

#[derive(Debug, Serialize, TS)]
pub struct ExportReadiness {
    pub id: String,
    pub verdict: Verdict,
    pub ready: bool,
    pub checks: Vec<ExportCheck>,
}

#[derive(Debug, Serialize, TS)]
pub struct ExportCheck {
    pub kind: ExportCheckKind,
    pub state: ExportCheckState,
    pub message: String,
    pub mend: Option<String>,
    /// The tab that mends it.
    pub stage: Option<MendingStage>,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// What would unblock it.
    pub allow: Option<Allowance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ExportCheckKind {
    Blockers,
    Controls,
    Verdict,
    Leaks,
    Warnings,
    Names,
    Image,
    Format,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ExportCheckState {
    Ok,
    Warning,
    Blocked,
}

#[derive(Clone, Copy, Debug, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum MendingStage {
    Author,
    Validate,
    Deid,
}

use {ExportCheckKind as Kind, ExportCheckState as State};

impl ExportCheck {
    pub(super) fn new(kind: Kind, state: State, message: impl Into<String>) -> Self {
        Self { kind, state, message: message.into(), mend: None, stage: None, file: None, line: None, allow: None }
    }

    fn mend(self, stage: MendingStage, how: impl Into<String>) -> Self {
        Self { stage: Some(stage), mend: Some(how.into()), ..self }
    }

    pub(super) fn of_finding(finding: &Finding) -> Self {
        let (kind, state) = match finding.code {
            FindingCode::PrivateTerm => (Kind::Leaks, State::Blocked),
            _ if finding.blocks() => (Kind::Blockers, State::Blocked),
            _ => (Kind::Warnings, State::Warning),
        };
        let waived = finding.waived.as_ref().map(|reason| format!(" (waived: {reason})")).unwrap_or_default();
        let Finding { mend, file, line, .. } = finding.clone();
        let message = format!("{}: {}{waived}", finding.code, finding.message);
        Self { mend, file, line, stage: Some(MendingStage::Author), ..Self::new(kind, state, message) }
    }

    pub(super) fn of_error(error: Error) -> Self {
        let Error { message, hint: mend, file, line, .. } = error;
        Self { mend, file, line, stage: Some(MendingStage::Author), ..Self::new(Kind::Format, State::Blocked, message) }
    }
}

impl ExportReadiness {
    /// All that the task's status says. The checks on the finished files are added once there are some.
    pub(super) fn of(status: &TaskStatus, allowed: &[Allowance]) -> Self {
        let mut readiness = Self { id: status.id.clone(), verdict: status.verdict, ready: true, checks: Vec::new() };
        if status.verdict != Verdict::Broken {
            readiness.add(ExportCheck::new(Kind::Blockers, State::Ok, "Nothing blocks this task."));
        }
        let findings = status.findings.iter().filter(|finding| finding.severity != Severity::Note);
        findings.for_each(|finding| readiness.add(ExportCheck::of_finding(finding)));
        let validate = format!("Run `taskwright validate {}`.", status.id);
        let Some(controls) = &status.controls else {
            let message = "It is a draft: the controls have not run on the task as it stands.";
            readiness
                .add(ExportCheck::new(Kind::Controls, State::Blocked, message).mend(MendingStage::Validate, validate));
            return readiness;
        };
        if status.verdict != Verdict::Broken {
            let message = format!("{} ran on the task as it stands.", counted(controls.runs.len(), "control"));
            readiness.add(ExportCheck::new(Kind::Controls, State::Ok, message));
            readiness.add(verdict_check(status, allowed));
        }
        readiness.add(match Receipt::image_caveat(controls) {
            Some(caveat) => ExportCheck::new(Kind::Image, State::Warning, caveat)
                .mend(MendingStage::Validate, "Validate with `--sandbox container`."),
            None => ExportCheck::new(Kind::Image, State::Ok, "The controls ran in the image that is exported."),
        });
        readiness
    }

    pub(super) fn add(&mut self, check: ExportCheck) {
        self.ready &= check.state != State::Blocked;
        self.checks.push(check);
    }

    pub(super) fn add_names(&mut self, names: NamesChecked) {
        let counts = format!("{} removed, and {} kept on purpose.", counted(names.removed, "name"), names.kept);
        self.add(match names.caveat() {
            Some(caveat) => {
                ExportCheck { stage: Some(MendingStage::Deid), ..ExportCheck::new(Kind::Names, State::Warning, caveat) }
            }
            None => ExportCheck::new(Kind::Names, State::Ok, counts),
        });
    }
}

fn verdict_check(status: &TaskStatus, allowed: &[Allowance]) -> ExportCheck {
    let message = format!("It is {}. {}", status.verdict, status.summary);
    let (allowance, stage, how) = match status.verdict {
        Verdict::Unproven => (Allowance::Unproven, MendingStage::Validate, "Validate it with an agent"),
        Verdict::TooEasy => (Allowance::TooEasy, MendingStage::Author, "Make it harder"),
        _ => return ExportCheck::new(Kind::Verdict, State::Ok, message),
    };
    let state = if allowed.contains(&allowance) { State::Warning } else { State::Blocked };
    let how = format!("{how}, or export it as it is with `--allow {}`.", status.verdict);
    ExportCheck { allow: Some(allowance), ..ExportCheck::new(Kind::Verdict, state, message).mend(stage, how) }
}
