//! `receipt.json`: the evidence behind an exported task. It holds counts of names and never a name, and no clock time.

use serde::{Deserialize, Serialize};
use taskwright_model::tags::Tags;
use taskwright_model::{
    AgentTally, Bundle, ControlRun, Controls, Digest, Digests, FORMAT, FindingCode, HarnessKind, Outcome, Result,
    SandboxUsed, Severity, TaskStatus, Verdict, Waiver,
};
use ts_rs::TS;

use crate::{ExportFormat, Package, delivery, grader, harbor};

pub const RECEIPT: &str = "receipt.json";

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Receipt {
    pub format: u32,
    /// The version that wrote it.
    pub taskwright: String,
    pub task: String,
    /// In a Harbor registry.
    pub name: String,
    pub title: String,
    pub tags: Tags,
    pub export_format: ExportFormat,
    /// For a Harbor task, the digest that Harbor computes.
    pub digest: Digest,
    /// Of every file beside this one. A later export replaces the folder only while this holds.
    pub files: Digest,
    /// What the evidence ran on.
    pub digests: Digests,
    pub marker: String,
    pub verdict: Verdict,
    pub summary: String,
    pub controls: ReceiptControls,
    pub agents: Vec<ReceiptAgent>,
    pub trials: Vec<ReceiptTrial>,
    pub warnings: Vec<ReceiptWarning>,
    pub waivers: Vec<Waiver>,
    pub names: NamesChecked,
    /// What this evidence does not show.
    pub notes: Vec<String>,
    pub not_carried: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ReceiptControls {
    pub runs: Vec<ControlRun>,
    pub target_tests: usize,
    pub guard_tests: usize,
    pub sandbox: SandboxUsed,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ReceiptAgent {
    pub agent: String,
    pub harness: HarnessKind,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub harness_version: Option<String>,
    pub timeout_seconds: u32,
    pub passed: u32,
    pub failed: u32,
    pub no_verdict: u32,
    pub interval: Option<(f64, f64)>,
    pub scripted: bool,
    pub model_calls_seen: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ReceiptTrial {
    pub agent: String,
    pub outcome: Outcome,
    pub turns: u32,
    pub sandbox: SandboxUsed,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ReceiptWarning {
    pub code: FindingCode,
    pub message: String,
    pub file: Option<String>,
    /// The author's reason for letting it stand.
    pub waived: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, TS)]
pub struct NamesChecked {
    /// Whether the gate had the vault's names for this task.
    pub checked: bool,
    pub removed: usize,
    pub kept: usize,
}

impl Receipt {
    pub fn of(
        bundle: &Bundle,
        package: &Package,
        status: &TaskStatus,
        controls: &Controls,
        names: NamesChecked,
    ) -> Result<Self> {
        let shown = status
            .findings
            .iter()
            .filter(|finding| finding.severity != Severity::Note || finding.code == FindingCode::NotChecked);
        let warnings = shown.cloned().map(|finding| ReceiptWarning {
            code: finding.code,
            message: finding.message,
            file: finding.file,
            waived: finding.waived,
        });
        let trials = status.trials.iter().map(|trial| ReceiptTrial {
            agent: trial.agent.clone(),
            outcome: trial.grade.outcome,
            turns: trial.turns,
            sandbox: trial.sandbox.clone(),
        });
        let agents: Vec<_> = status.agents.iter().filter_map(|tally| agent(tally, status)).collect();
        Ok(Self {
            format: FORMAT,
            taskwright: env!("CARGO_PKG_VERSION").to_owned(),
            task: bundle.id.clone(),
            name: harbor::name_of(bundle),
            title: bundle.title.clone(),
            tags: bundle.tags.clone(),
            export_format: package.format,
            digest: package.digest()?,
            files: delivery::fingerprint(&package.files),
            digests: bundle.digests(),
            marker: grader::marker(bundle),
            verdict: status.verdict,
            summary: status.summary.clone(),
            controls: ReceiptControls {
                runs: controls.runs.clone(),
                target_tests: controls.tests.target.len(),
                guard_tests: controls.tests.guard.len(),
                sandbox: controls.sandbox.clone(),
            },
            notes: [Self::image_caveat(controls), names.caveat()]
                .into_iter()
                .flatten()
                .chain(agents.iter().filter_map(ReceiptAgent::caveat))
                .collect(),
            agents,
            trials: trials.collect(),
            warnings: warnings.collect(),
            waivers: bundle.waivers.clone(),
            names,
            not_carried: package.not_carried.clone(),
        })
    }

    pub fn image_caveat(controls: &Controls) -> Option<String> {
        let caveat =
            "The image was never built: the controls ran in the local sandbox, on the author's own toolchains.";
        controls.sandbox.image_digest.is_none().then(|| caveat.to_owned())
    }
}

/// `None` for an agent with no trial.
fn agent(tally: &AgentTally, status: &TaskStatus) -> Option<ReceiptAgent> {
    let trial = status.trials.iter().find(|trial| trial.agent == tally.agent)?;
    Some(ReceiptAgent {
        agent: tally.agent.clone(),
        harness: trial.settings.harness,
        model: trial.settings.model.clone(),
        effort: trial.settings.effort.clone(),
        harness_version: trial.harness_version.clone(),
        timeout_seconds: trial.timeout_seconds,
        passed: tally.passed,
        failed: tally.failed,
        no_verdict: tally.no_verdict,
        interval: tally.interval,
        scripted: tally.scripted,
        model_calls_seen: tally.usage.calls > 0,
    })
}

impl ReceiptAgent {
    fn caveat(&self) -> Option<String> {
        if self.scripted {
            return Some(format!("`{}` ran on the scripted model, which never counts as evidence.", self.agent));
        }
        (!self.model_calls_seen).then(|| format!("No call to a model was seen in the trials of `{}`.", self.agent))
    }
}

impl NamesChecked {
    pub fn caveat(self) -> Option<String> {
        let caveat = "The name check could not be repeated: the vault here has no source for this task. Secrets were still sought.";
        (!self.checked).then(|| caveat.to_owned())
    }
}
