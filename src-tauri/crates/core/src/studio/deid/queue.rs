//! Working through the findings: the queue, decisions and undo.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use taskwright_deid::ledger::{Findings, Ledger};
use taskwright_deid::review::{DeidSummary, OccurrencePage, PrivateFinding, QueueFilter, QueuePage, Review};
use taskwright_deid::{Choices, Decision, Step};
use taskwright_model::{Error, ErrorCode, Job, Result};

use super::{ApplyRequest, Studio};
use crate::api::operations;

operations! {
    deid_summary(name: String) -> DeidSummary;
    deid_queue(name: String, filter: QueueFilter, offset: usize, limit: usize) -> QueuePage;
    deid_occurrences(name: String, id: String, offset: usize, limit: usize, reveal: bool) -> OccurrencePage;
    deid_reveal(name: String, id: String) -> String;
    deid_image(name: String, id: String) -> Option<String>;
    deid_decide(name: String, ids: Vec<String>, decision: Option<Decision>) -> DeidSummary;
    deid_accept(name: String) -> DeidSummary;
    deid_undo(name: String) -> DeidSummary;
    deid_set_pseudonym(name: String, id: String, pseudonym: String) -> PrivateFinding;
    deid_keep_at(name: String, file: String, line: u32) -> DeidSummary;
}

type Stamp = (PathBuf, Option<(SystemTime, u64)>);

/// The findings that were last looked at. Reading a large source's again for each key press would be felt.
static OPEN: Mutex<Option<(Stamp, Arc<Review>)>> = Mutex::new(None);

/// For findings that were just saved, under the vault's lock.
pub(super) fn remember(ledger: &Ledger, findings: Findings) -> Arc<Review> {
    keep_open(ledger.findings_stamp(), findings)
}

fn keep_open(stamp: Stamp, findings: Findings) -> Arc<Review> {
    let review = Arc::new(Review::new(findings));
    *OPEN.lock().unwrap_or_else(PoisonError::into_inner) = Some((stamp, review.clone()));
    review
}

fn review(ledger: &Ledger) -> Result<Arc<Review>> {
    let stamp = ledger.findings_stamp();
    let open = OPEN.lock().unwrap_or_else(PoisonError::into_inner).clone();
    match open.filter(|(known, _)| *known == stamp) {
        Some((_, review)) => Ok(review),
        None => Ok(keep_open(stamp, ledger.findings()?.unwrap_or_default())),
    }
}

pub(super) fn summary(ledger: &Ledger, review: &Review, steps: &[Step]) -> Result<DeidSummary> {
    Ok(DeidSummary {
        source: ledger.source.name.clone(),
        scanned: review.findings.trees.first() == Some(&ledger.source.head),
        applied: ledger.is_applied()?,
        can_undo: !steps.is_empty(),
        ..review.summary(&Choices::after(steps))
    })
}

impl Studio {
    pub fn deid_summary(&self, name: &str) -> Result<DeidSummary> {
        let ledger = self.ledger(name)?;
        summary(&ledger, &*review(&ledger)?, &ledger.steps()?)
    }

    /// Worst first. Decisions do not change the order.
    pub fn deid_queue(&self, name: &str, filter: &QueueFilter, offset: &usize, limit: &usize) -> Result<QueuePage> {
        let ledger = self.ledger(name)?;
        Ok(review(&ledger)?.queue(&Choices::after(&ledger.steps()?), filter, *offset, *limit))
    }

    pub fn deid_occurrences(
        &self,
        name: &str,
        id: &str,
        offset: &usize,
        limit: &usize,
        reveal: &bool,
    ) -> Result<OccurrencePage> {
        let ledger = self.ledger(name)?;
        let review = review(&ledger)?;
        review.occurrences(&ledger, &review.named(id)?[0].id, *offset, *limit, *reveal)
    }

    pub fn deid_reveal(&self, name: &str, id: &str) -> Result<String> {
        Ok(review(&self.ledger(name)?)?.record(id)?.value.clone())
    }

    pub fn deid_image(&self, name: &str, id: &str) -> Result<Option<String>> {
        let ledger = self.ledger(name)?;
        review(&ledger)?.image(&ledger, id)
    }

    /// Findings go by their id or their value. `None` makes them undecided again.
    pub fn deid_decide(&self, name: &str, ids: &[String], decision: &Option<Decision>) -> Result<DeidSummary> {
        self.take_step(name, |_, review, _| {
            let named = ids.iter().map(|id| review.named(id)).collect::<Result<Vec<_>>>()?.concat();
            let released =
                named.iter().filter(|_| *decision != Some(Decision::Keep)).map(|record| record.value.clone()).collect();
            Ok(Step {
                decisions: named.iter().map(|record| (record.id.clone(), *decision)).collect(),
                released,
                ..Step::default()
            })
        })
    }

    pub fn deid_accept(&self, name: &str) -> Result<DeidSummary> {
        self.take_step(name, |_, review, steps| {
            Ok(Step { accepted: review.findings.undecided(&Choices::after(steps)), ..Step::default() })
        })
    }

    pub fn deid_set_pseudonym(&self, name: &str, id: &str, pseudonym: &str) -> Result<PrivateFinding> {
        let ledger = self.ledger(name)?;
        let id = review(&ledger)?.named(id)?[0].id.clone();
        self.take_step(name, |ledger, review, _| {
            review.check_pseudonym(ledger, &id, pseudonym.trim())?;
            Ok(Step { pseudonyms: BTreeMap::from([(id.clone(), pseudonym.trim().to_owned())]), ..Step::default() })
        })?;
        Ok(PrivateFinding::of(review(&ledger)?.record(&id)?, &Choices::after(&ledger.steps()?)))
    }

    /// Leaves one line of the original as it is, wherever that line stands.
    pub fn deid_keep_at(&self, name: &str, file: &str, line: &u32) -> Result<DeidSummary> {
        let request = ApplyRequest { keep_at: vec![format!("{file}:{line}")], ..ApplyRequest::default() };
        self.deid_scan_with(name, &request, &Job::silent())
    }

    pub fn deid_undo(&self, name: &str) -> Result<DeidSummary> {
        let _changing = self.vault().lock()?;
        let ledger = self.ledger(name)?;
        let mut steps = ledger.steps()?;
        let nothing = || {
            Error::new(
                ErrorCode::Refused,
                format!("nothing has been decided about `{name}`, so there is nothing to undo"),
            )
        };
        let undone = steps.pop().ok_or_else(nothing)?;
        follow(&ledger, &steps, &undone)
    }

    fn take_step(
        &self,
        name: &str,
        step: impl FnOnce(&Ledger, &Review, &[Step]) -> Result<Step>,
    ) -> Result<DeidSummary> {
        let _changing = self.vault().lock()?;
        let ledger = self.ledger(name)?;
        let mut steps = ledger.steps()?;
        let step = Choices::after(&steps).only_new(step(&ledger, &*review(&ledger)?, &steps)?);
        steps.extend((step != Step::default()).then(|| step.clone()));
        follow(&ledger, &steps, &step)
    }
}

/// Saves `steps`, which have just gained or lost `changed`.
fn follow(ledger: &Ledger, steps: &[Step], changed: &Step) -> Result<DeidSummary> {
    if changed.needs_scan() {
        remember(ledger, ledger.scan(steps, &[], &Job::silent())?);
    } else {
        ledger.save_steps(steps)?;
    }
    summary(ledger, &*review(ledger)?, steps)
}
