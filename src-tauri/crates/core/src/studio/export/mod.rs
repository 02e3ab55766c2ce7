//! Export: every chosen task leaves, or none does.

mod checklist;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use taskwright_deid::LeakGate;
use taskwright_formats::{
    Dataset, Delivery, ExportFormat, ExportNetwork, ExportSide, NamesChecked, Package, Parcel, Receipt, Shipment,
};
use taskwright_model::text::{counted, nearest};
use taskwright_model::{Bundle, Cleared, Digest, Error, Job, Kept, Leak, Result, TaskStatus, Tree, Verdict};
use ts_rs::TS;

pub use checklist::{Allowance, ExportCheck, ExportCheckKind, ExportCheckState, ExportReadiness};

use super::Studio;
use crate::api::operations;

const MOST_SHOWN_BYTES: u64 = 2 << 20;

operations! {
    export_plan(request: ExportRequest) -> ExportPlan;
    export_preview(id: String, format: ExportFormat, side: Option<ExportSide>, offset: usize, limit: usize) -> ExportPreview;
    read_export_file(id: String, format: ExportFormat, path: String) -> ExportedText;
    export(request: ExportRequest) with job -> ExportResult;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ExportRequest {
    /// Empty means every task, or all of the suite's.
    pub ids: Vec<String>,
    pub suite: Option<String>,
    pub out: String,
    pub format: ExportFormat,
    pub allow: Vec<Allowance>,
    pub network: ExportNetwork,
}

#[derive(Debug, Serialize, TS)]
pub struct ExportPlan {
    pub tasks: Vec<ExportReadiness>,
}

#[derive(Debug, Serialize, TS)]
pub struct ExportResult {
    pub out: String,
    pub format: ExportFormat,
    pub tasks: Vec<ExportedTask>,
    /// If there is any, nothing at all was written.
    pub refused: Vec<ExportReadiness>,
    /// The files that make the folder a dataset.
    pub index: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct ExportedTask {
    pub id: String,
    pub dir: String,
    pub digest: Digest,
    pub verdict: Verdict,
    /// What the evidence does not show.
    pub notes: Vec<String>,
    pub not_carried: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct ExportPreview {
    pub files: Vec<ExportedFile>,
    /// On the side that was asked for.
    pub total: usize,
    pub counts: SideCounts,
    pub not_carried: Vec<String>,
    /// Absent until the controls have run.
    pub receipt: Option<Receipt>,
}

#[derive(Debug, Serialize, TS)]
pub struct ExportedFile {
    pub path: String,
    pub side: ExportSide,
    pub size: u64,
}

#[derive(Debug, Serialize, TS)]
pub struct SideCounts {
    pub agent: usize,
    pub grader: usize,
    pub about: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct ExportedText {
    pub path: String,
    /// Absent for a binary file, or one over 2 MB.
    pub text: Option<String>,
    pub size: u64,
}

/// A task's finished files, before the last scan.
pub(super) struct Packed {
    pub bundle: Cleared<Bundle>,
    pub package: Package,
    receipt: Option<Receipt>,
    /// For a task that keeps some text on purpose.
    own_gate: Option<LeakGate>,
}

impl Packed {
    fn parcel(&self) -> Result<Parcel> {
        match &self.receipt {
            Some(receipt) => self.package.clone().with_receipt(receipt),
            None => Ok(Parcel(self.package.files.clone())),
        }
    }

    pub fn cleared(&self, gate: &LeakGate) -> Result<Cleared<Parcel>> {
        Cleared::through(self.own_gate.as_ref().unwrap_or(gate), self.parcel()?)
    }

    fn inspect(&self, gate: &LeakGate) -> Result<Result<Cleared<Parcel>, Vec<Leak>>> {
        Cleared::inspect(self.own_gate.as_ref().unwrap_or(gate), self.parcel()?)
    }
}

type Ready = BTreeMap<String, (Cleared<Parcel>, Receipt)>;

impl Studio {
    /// The checklist of each task. Nothing is written.
    pub fn export_plan(&self, request: &ExportRequest) -> Result<ExportPlan> {
        Ok(ExportPlan { tasks: self.ready_for_export(request, &Job::silent())?.0 })
    }

    pub fn export(&self, request: &ExportRequest, job: &Job) -> Result<ExportResult> {
        let out = Path::new(&request.out);
        let delivery = Delivery::to(out)?;
        self.refuse_own_folders(out)?;
        let (mut refused, ready) = self.ready_for_export(request, job)?;
        if refused.is_empty() {
            return Err(Error::not_found("there is no task to export").hint("Start one with `taskwright task new`."));
        }
        refused.retain(|task| !task.ready);
        let (format, tasks, index) = (request.format, Vec::new(), Vec::new());
        let mut result = ExportResult { out: request.out.clone(), format, tasks, refused, index };
        if !result.refused.is_empty() {
            return Ok(result);
        }
        let index = self.dataset_files(request, &delivery, &ready)?;
        let parcels = ready.iter().map(|(id, (parcel, _))| (id.clone(), parcel.clone())).collect();
        delivery.deliver(&parcels, index.as_ref(), job)?;
        result.index.extend(index.iter().flat_map(|index| index.0.paths()).map(ToString::to_string));
        result.tasks.extend(ready.into_iter().map(|(id, (_, receipt))| ExportedTask {
            dir: out.join(&id).display().to_string(),
            id,
            digest: receipt.digest,
            verdict: receipt.verdict,
            notes: receipt.notes,
            not_carried: receipt.not_carried,
        }));
        Ok(result)
    }

    /// The files that an export would write. A draft has them too, without its expected tests and its receipt.
    pub fn export_preview(
        &self,
        id: &str,
        format: &ExportFormat,
        side: &Option<ExportSide>,
        offset: &usize,
        limit: &usize,
    ) -> Result<ExportPreview> {
        let (files, packed) = self.would_export(id, *format)?;
        let on = |side: Option<ExportSide>| {
            files.iter().filter(move |(path, _)| side.is_none_or(|side| side == ExportSide::of(path)))
        };
        let [agent, grader, about] =
            [ExportSide::Agent, ExportSide::Grader, ExportSide::About].map(|side| on(Some(side)).count());
        let page = on(*side).skip(*offset).take(*limit);
        Ok(ExportPreview {
            files: page
                .map(|(path, entry)| ExportedFile {
                    path: path.to_string(),
                    side: ExportSide::of(path),
                    size: entry.blob.size(),
                })
                .collect(),
            total: on(*side).count(),
            counts: SideCounts { agent, grader, about },
            not_carried: packed.package.not_carried,
            receipt: packed.receipt,
        })
    }

    pub fn read_export_file(&self, id: &str, format: &ExportFormat, path: &str) -> Result<ExportedText> {
        let (files, _) = self.would_export(id, *format)?;
        let missing = || {
            Error::not_found(format!("the export has no file `{path}`"))
                .hint("The task may have changed. Open the list again.")
        };
        let blob = &files.get(path).ok_or_else(missing)?.blob;
        let content = (blob.size() <= MOST_SHOWN_BYTES).then(|| blob.read()).transpose()?;
        let text =
            content.and_then(|bytes| String::from_utf8(bytes.into_owned()).ok()).filter(|text| !text.contains('\0'));
        Ok(ExportedText { path: path.to_owned(), text, size: blob.size() })
    }

    fn would_export(&self, id: &str, format: ExportFormat) -> Result<(Tree, Packed)> {
        let packed = self.pack(&self.task_status(id)?, format, ExportNetwork::default(), &self.gate(&[])?)?;
        Ok((packed.parcel()?.0, packed))
    }

    /// `gate` is the one that keeps nothing.
    pub(super) fn pack(
        &self,
        status: &TaskStatus,
        format: ExportFormat,
        network: ExportNetwork,
        gate: &LeakGate,
    ) -> Result<Packed> {
        let task = self.library.task(&status.id)?;
        let own_gate = (!task.file.kept.is_empty()).then(|| self.gate(&task.file.kept)).transpose()?;
        let names = match &task.file.source {
            Some(source) => self.name_counts(source)?.map(|counts| NamesChecked {
                checked: true,
                removed: counts.removed,
                kept: counts.kept,
            }),
            None => Some(NamesChecked { checked: gate.knows_names(), ..NamesChecked::default() }),
        };
        let bundle = Cleared::through(own_gate.as_ref().unwrap_or(gate), Bundle::from(task))?;
        let now = bundle.digests();
        let controls = status.controls.as_ref();
        if controls.is_some_and(|ran| (ran.digests.environment, ran.digests.grader) != (now.environment, now.grader)) {
            return Err(Error::invalid("the task was edited while it was being exported").hint("Validate it again."));
        }
        let expected = controls.map(|controls| controls.tests.clone()).unwrap_or_default();
        let package = format.package(Shipment {
            bundle: &bundle,
            expected: &expected,
            settings: &self.library.settings()?,
            network,
        })?;
        let receipt =
            controls.map(|controls| Receipt::of(&bundle, &package, status, controls, names.unwrap_or_default()));
        Ok(Packed { receipt: receipt.transpose()?, bundle, package, own_gate })
    }

    fn ready_for_export(&self, request: &ExportRequest, job: &Job) -> Result<(Vec<ExportReadiness>, Ready)> {
        let (statuses, gate) = (self.statuses(&self.ids_to_export(request)?)?, self.gate(&[])?);
        let (mut checklists, mut ready) = (Vec::new(), Ready::new());
        for (done, status) in statuses.iter().enumerate() {
            job.go_on()?;
            job.count(format!("Checking {}", status.id), done, statuses.len());
            let mut checklist = ExportReadiness::of(status, &request.allow);
            if !matches!(status.verdict, Verdict::Broken | Verdict::Draft) {
                match self.pack(status, request.format, request.network, &gate) {
                    Ok(packed) => {
                        ready.extend(last_scan(packed, &gate, &mut checklist)?.map(|task| (status.id.clone(), task)))
                    }
                    Err(error) => checklist.add(ExportCheck::of_error(error)),
                }
            }
            checklists.push(checklist);
        }
        Ok((checklists, ready))
    }

    fn ids_to_export(&self, request: &ExportRequest) -> Result<Vec<String>> {
        let Some(name) = &request.suite else { return Ok(request.ids.clone()) };
        let suites = self.library.settings()?.suites;
        let hint = match nearest(name, suites.keys().map(String::as_str)) {
            Some(nearest) => format!("The nearest is `{nearest}`."),
            None => format!("Add a [suites.{name}] table that lists its `tasks`."),
        };
        let fault = |why: String| Error::not_found(why).in_file(self.library.settings_file());
        match suites.get(name) {
            Some(suite) if suite.tasks.is_empty() => {
                Err(fault(format!("the suite `{name}` has no tasks")).hint("List some under `tasks`."))
            }
            Some(suite) => Ok([&suite.tasks[..], &request.ids].concat()),
            None => Err(fault(format!("there is no suite `{name}`")).hint(hint)),
        }
    }

    /// A suite or a whole studio makes the folder a dataset, and from then on its files list every task in it.
    fn dataset_files(
        &self,
        request: &ExportRequest,
        delivery: &Delivery,
        ready: &Ready,
    ) -> Result<Option<Cleared<Parcel>>> {
        let is_wanted = request.ids.is_empty() || request.format == ExportFormat::SweBench;
        let Some(name) =
            request.suite.clone().or_else(|| delivery.dataset_name()).or_else(|| is_wanted.then(|| "tasks".into()))
        else {
            return Ok(None);
        };
        let description = self.library.settings()?.suites.remove(&name).and_then(|suite| suite.description);
        let mut dataset =
            Dataset { name, description, format: request.format, tasks: delivery.earlier(request.format)? };
        ready.values().try_for_each(|(parcel, receipt)| dataset.add(parcel, receipt))?;
        let files = dataset.tasks.keys().filter_map(|id| self.library.task_file(id).ok());
        let kept: Vec<Kept> = files.flat_map(|file| file.kept).collect();
        Cleared::through(&self.gate(&kept)?, dataset.files()?).map(Some)
    }

    fn refuse_own_folders(&self, out: &Path) -> Result<()> {
        let absolute = std::path::absolute(out)?;
        let place = absolute.ancestors().find_map(|dir| dir.canonicalize().ok()).unwrap_or_default();
        let own = [
            self.library.tasks_dir(),
            self.library.runs_dir(),
            self.library.snapshots().root().into(),
            self.home.vault_dir(),
        ];
        if own.iter().filter_map(|dir| dir.canonicalize().ok()).any(|dir| place.starts_with(dir)) {
            return Err(Error::invalid("is among Taskwright's own files")
                .in_file(out)
                .hint("Export to another folder."));
        }
        Ok(())
    }
}

/// Gives the gate the finished files, and completes the checklist.
fn last_scan(
    packed: Packed,
    gate: &LeakGate,
    checklist: &mut ExportReadiness,
) -> Result<Option<(Cleared<Parcel>, Receipt)>> {
    let scanned = packed.inspect(gate)?;
    match &scanned {
        Ok(parcel) => {
            let message =
                format!("The leak gate found nothing in the {} to be written.", counted(parcel.0.len(), "file"));
            checklist.add(ExportCheck::new(ExportCheckKind::Leaks, ExportCheckState::Ok, message));
        }
        Err(leaks) => {
            // The task's own files have passed the gate already.
            let mend = "The export itself writes this file, from the names of tests and agents and from words of its own. \
                Rename what holds the name or, if the match is by chance, add a `[[keep]]` entry with a reason to task.toml.";
            leaks.iter().for_each(|leak| checklist.add(ExportCheck::of_finding(&leak.finding().mend(mend))));
        }
    }
    packed.receipt.iter().for_each(|receipt| checklist.add_names(receipt.names));
    for limit in packed.package.not_carried {
        checklist.add(ExportCheck::new(ExportCheckKind::Format, ExportCheckState::Warning, limit));
    }
    Ok(scanned.ok().zip(packed.receipt))
}
