//! De-identification: scanning a source, applying the decisions, and the gate.

mod late;
pub mod queue;

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use taskwright_deid::ledger::{self, Findings, Ledger};
use taskwright_deid::review::{DeidSummary, PrivateFinding};
use taskwright_deid::{Choices, Decision, LeakGate, NameCounts, NameMap, PrivateSpan, Step, UserPattern};
use taskwright_library::files;
use taskwright_model::{Digest, Error, ErrorCode, Gate, Job, Kept, Leak, Private, Result, Tree};
use ts_rs::TS;

use super::Studio;
use crate::api::operations;

operations! {
    deid_scan(name: String, terms: Vec<String>) with job -> DeidSummary;
    deid_parse_terms(text: String) -> Vec<String>;
    deid_add_pattern(name: String, pattern: UserPattern) with job -> DeidSummary;
    deid_apply(name: String, request: ApplyRequest) with job -> Applied;
    deid_report(name: String) with job -> String;
    private_spans(text: String, task: Option<String>) -> Vec<PrivateSpan>;
}

/// Adds to what the source knows already, so nothing needs saying twice.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
pub struct ApplyRequest {
    pub terms: Vec<String>,
    /// Values, any other text, or the paths of files that cannot be read.
    pub keep: Vec<String>,
    /// Lines of the original, as `path:line`.
    pub keep_at: Vec<String>,
    #[ts(as = "Option<Vec<UserPattern>>", optional)]
    pub patterns: Vec<UserPattern>,
    /// Whether undecided findings take their recommendation.
    pub accept: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Applied {
    pub summary: DeidSummary,
    /// The rewritten head. Absent while findings are undecided.
    pub snapshot: Option<Digest>,
    pub undecided: Vec<PrivateFinding>,
    pub kept: Vec<PrivateFinding>,
    /// What could not be read, and was swapped for a blank or dropped.
    pub not_inspected: Vec<PrivateFinding>,
    pub leaks: Vec<Leak>,
    pub rewritten_tasks: Vec<String>,
    pub warnings: Vec<String>,
}

impl Studio {
    /// Stops whatever any source in the vault removed, and secrets, for which it needs no vault.
    pub fn gate(&self, kept: &[Kept]) -> Result<LeakGate> {
        let (entries, mut allowed) = ledger::guarded(&self.vault())?;
        allowed.extend(self.allowances()?);
        Ok(LeakGate::new(entries, allowed, kept))
    }

    /// Changes whenever the gate could answer differently.
    pub fn gate_state(&self) -> Result<Digest> {
        Ok(Digest::of_value(&(ledger::guarded_stamp(&self.vault())?, self.allowances()?)))
    }

    /// `None` when the source is not in this vault.
    pub fn name_counts(&self, source_id: &str) -> Result<Option<NameCounts>> {
        self.vault().find(source_id)?.map(|source| Ok(Ledger::new(self.vault(), source).map()?.counts)).transpose()
    }

    pub fn name_map(&self, name: &str) -> Result<NameMap> {
        self.ledger(name)?.map().map(NameMap::new)
    }

    pub fn private_spans(&self, text: &str, task: &Option<String>) -> Result<Vec<PrivateSpan>> {
        let file = task.as_ref().and_then(|id| self.library.task_file(id).ok());
        Ok(self.gate(&file.map(|file| file.kept).unwrap_or_default())?.spans(text))
    }

    pub fn deid_parse_terms(&self, text: &str) -> Result<Vec<String>> {
        Ok(taskwright_deid::parse_terms(text))
    }

    pub fn deid_scan(&self, name: &str, terms: &[String], job: &Job) -> Result<DeidSummary> {
        self.deid_scan_with(name, &ApplyRequest { terms: terms.to_vec(), ..ApplyRequest::default() }, job)
    }

    pub fn deid_add_pattern(&self, name: &str, pattern: &UserPattern, job: &Job) -> Result<DeidSummary> {
        self.deid_scan_with(name, &ApplyRequest { patterns: vec![pattern.clone()], ..ApplyRequest::default() }, job)
    }

    /// Records the request and scans, but rewrites nothing.
    pub fn deid_scan_with(&self, name: &str, request: &ApplyRequest, job: &Job) -> Result<DeidSummary> {
        let _changing = self.vault().lock()?;
        let ledger = self.ledger(name)?;
        let (findings, steps) = self.scan_for(&ledger, request, job)?;
        queue::summary(&ledger, &queue::remember(&ledger, findings), &steps)
    }

    pub fn deid_apply(&self, name: &str, request: &ApplyRequest, job: &Job) -> Result<Applied> {
        let _changing = self.vault().lock()?;
        let ledger = self.ledger(name)?;
        let (findings, steps) = self.scan_for(&ledger, request, job)?;
        let (review, choices) = (queue::remember(&ledger, findings), Choices::after(&steps));
        let listed = |is_listed: &dyn Fn(&PrivateFinding) -> bool| -> Vec<_> {
            review
                .findings
                .records
                .iter()
                .map(|record| PrivateFinding::of(record, &choices))
                .filter(is_listed)
                .collect()
        };
        let mut applied = Applied {
            summary: DeidSummary::default(),
            snapshot: None,
            undecided: listed(&|finding| finding.decision.is_none()),
            kept: listed(&|finding| finding.decision == Some(Decision::Keep) && finding.count > 0),
            not_inspected: listed(&|finding| {
                finding.kind.is_file() && finding.decision.is_some_and(|it| it != Decision::Keep)
            }),
            leaks: Vec::new(),
            rewritten_tasks: Vec::new(),
            warnings: review.findings.warnings.clone(),
        };
        if applied.undecided.is_empty() {
            let (names, earlier) = (ledger.new_map(&review.findings, &choices)?, ledger.map()?);
            if *names.map() != earlier {
                files::discard(ledger.cleared_store().root())?;
            }
            let tree = names.rewrite_tree(&self.vault().head_tree(&ledger.source)?, &ledger.cleared_store(), job)?;
            applied.rewritten_tasks = self.put_in_force(&ledger, &names, &earlier, job)?;
            ledger.mark_applied()?;
            applied.warnings.extend(self.warning_of_git_history(names.map(), &earlier));
            job.step("Looking for leaks");
            (applied.leaks, applied.snapshot) = (self.gate(&[])?.leaks(&tree)?, Some(tree.digest()));
        }
        Ok(Applied { summary: queue::summary(&ledger, &review, &steps)?, ..applied })
    }

    /// The imported commit, de-identified.
    pub fn cleared_tree(&self, name: &str, job: &Job) -> Result<Tree> {
        let head = self.vault().head_tree(&self.vault().source(name)?)?;
        Ok(self.cleared_trees(name, &[&head], job)?.remove(0))
    }

    /// Any trees of a source, under its one map. What only they hold takes its recommended decision.
    pub fn cleared_trees(&self, name: &str, trees: &[&Private<Tree>], job: &Job) -> Result<Vec<Tree>> {
        let _changing = self.vault().lock()?;
        let ledger = self.ledger(name)?;
        let (earlier, steps) = (applied_map(&ledger)?, ledger.steps()?);
        let names = ledger.new_map(&ledger.scan(&steps, trees, job)?, &Choices::after(&steps))?;
        if *names.map() == earlier {
            self.save_allowances(&ledger.source.id, &earlier.allowed)?;
        } else {
            for id in self.put_in_force(&ledger, &names, &earlier, job)? {
                job.note(format!("Rewrote the task {id}, which held something that is now known to be private."));
            }
        }
        trees.iter().map(|tree| names.rewrite_tree(tree, &ledger.cleared_store(), job)).collect()
    }

    /// Markdown for a security reviewer, with no original value in it.
    pub fn deid_report(&self, name: &str, job: &Job) -> Result<String> {
        let leaks = self.gate(&[])?.leaks(&self.cleared_tree(name, job)?)?;
        let ledger = self.ledger(name)?;
        let (findings, choices) = (ledger.findings()?.unwrap_or_default(), Choices::after(&ledger.steps()?));
        Ok(taskwright_deid::report(&findings, &choices, &ledger.source.id, leaks.len()))
    }

    fn ledger(&self, name: &str) -> Result<Ledger> {
        Ok(Ledger::new(self.vault(), self.vault().source(name)?))
    }

    /// All of one request is one step, to be undone as one.
    fn scan_for(&self, ledger: &Ledger, request: &ApplyRequest, job: &Job) -> Result<(Findings, Vec<Step>)> {
        let trimmed = |texts: &[String]| texts.iter().map(|text| text.trim().to_owned()).collect();
        let step = Step {
            terms: trimmed(&request.terms),
            kept: trimmed(&request.keep),
            kept_lines: request.keep_at.iter().map(|place| self.line_to_keep(ledger, place)).collect::<Result<_>>()?,
            patterns: request.patterns.clone(),
            ..Step::default()
        };
        step.check()?;
        let earlier = ledger.steps()?;
        let mut step = Choices::after(&earlier).only_new(step);
        let with = |step: &Step| {
            earlier
                .iter()
                .chain([step].into_iter().filter(|step| **step != Step::default()))
                .cloned()
                .collect::<Vec<_>>()
        };
        let findings = ledger.scan(&with(&step), &[], job)?;
        if request.accept {
            step.accepted = findings.undecided(&Choices::after(&with(&step)));
            ledger.save_steps(&with(&step))?;
        }
        Ok((findings, with(&step)))
    }

    fn line_to_keep(&self, ledger: &Ledger, place: &str) -> Result<String> {
        let invalid =
            |why: &str| Error::invalid(format!("`{place}` {why}")).hint("Give a line of the original as PATH:LINE.");
        let (path, number) = place
            .rsplit_once(':')
            .and_then(|(path, line)| Some((path, line.parse::<usize>().ok()?)))
            .ok_or_else(|| invalid("has no line number"))?;
        let head = self.vault().head_tree(&ledger.source)?;
        let text = head.reveal().get(path).ok_or_else(|| invalid("is not in the source"))?.blob.read_text()?;
        let line = number.checked_sub(1).and_then(|index| text.lines().nth(index)).map(str::trim);
        line.filter(|line| line.contains(char::is_alphanumeric))
            .map(str::to_owned)
            .ok_or_else(|| invalid("has nothing to keep"))
    }

    /// The tasks come first: were the map saved and the process then killed, they would never be corrected.
    fn put_in_force(
        &self,
        ledger: &Ledger,
        names: &NameMap,
        earlier: &taskwright_deid::Map,
        job: &Job,
    ) -> Result<Vec<String>> {
        let rewritten = self.rewrite_made_from(&ledger.source.id, names, earlier, job)?;
        self.save_allowances(&ledger.source.id, &names.map().allowed)?;
        if names.map() != earlier {
            ledger.save_map(names.map())?;
        }
        Ok(rewritten)
    }

    /// What was kept on purpose is listed in the studio by digest, so that it passes the gate where there is no vault.
    fn allowances_dir(&self) -> PathBuf {
        self.library.snapshots().root().join("kept")
    }

    fn allowances(&self) -> Result<BTreeSet<Digest>> {
        let mut allowed = BTreeSet::new();
        for name in files::names_in(self.library.own(&self.allowances_dir())?)? {
            let listed = files::read_text(self.library.own(&self.allowances_dir().join(name))?)?.unwrap_or_default();
            allowed.extend(listed.lines().filter_map(|line| line.parse::<Digest>().ok()));
        }
        Ok(allowed)
    }

    fn save_allowances(&self, source_id: &str, allowed: &BTreeSet<Digest>) -> Result<()> {
        let (path, listed) = (
            self.allowances_dir().join(source_id),
            allowed.iter().map(|digest| format!("{digest}\n")).collect::<String>(),
        );
        if listed.is_empty() { files::remove(&path) } else { files::write_unsynced(self.library.own(&path)?, listed) }
    }
}

fn applied_map(ledger: &Ledger) -> Result<taskwright_deid::Map> {
    let (map, name) = (ledger.map()?, &ledger.source.name);
    if map.format > 0 {
        return Ok(map);
    }
    let hint =
        format!("Run `taskwright deid scan {name}`, then `taskwright deid apply {name} --term YOURNAME --accept`.");
    Err(Error::new(ErrorCode::Refused, format!("the source `{name}` has not been de-identified")).hint(hint))
}
