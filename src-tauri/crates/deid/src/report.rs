//! A page for the company's security reviewer: what was removed, kept and not inspected, with no original value.

use std::collections::BTreeMap;

use crate::choices::Choices;
use crate::finding::{Decision, PrivateKind, Record};
use crate::gate::LeakGate;
use crate::ledger::Findings;
use crate::map::{Map, MapEntry};

/// Markdown. `leaks` is how many the gate finds in the rewritten head.
pub fn report(findings: &Findings, choices: &Choices, source_id: &str, leaks: usize) -> String {
    let decision = |record: &Record| choices.on(record).unwrap_or(record.recommended);
    let present = || findings.records.iter().filter(|record| !record.places.is_empty());
    // Nothing is shielded here, so that even a name that was kept shows as its pseudonym.
    let entries =
        Map::of(&findings.records, choices).entries.into_iter().filter(|entry| entry.decision != Decision::Keep);
    let kept_names = present().filter(|record| record.kind.is_name() && decision(record) == Decision::Keep);
    let entries = entries.chain(kept_names.map(|record| MapEntry::of(record, Decision::Replace)));
    let gate = LeakGate::new(entries.map(|entry| MapEntry { unguarded: false, ..entry }), Default::default(), &[]);
    let place = |record: &Record| code(&gate.redact(&record.first));

    let mut page = format!(
        "# De-identification report\n\nSource `{source_id}`: {} files were read. The leak gate finds {leaks} in the rewritten tree.\n\n\
         This says which values were removed and which were kept on purpose. It does not say that the code is anonymous: \
         its design, and names that no one listed and no detector found, may still tell whose it is. \
         Paths are given as rewritten, and `taskwright deid scan` shows the value behind each id.\n",
        findings.files
    );
    let mut removed = BTreeMap::<PrivateKind, (usize, usize)>::new();
    for record in present().filter(|record| !record.kind.is_file() && decision(record) != Decision::Keep) {
        let (values, occurrences) = removed.entry(record.kind).or_default();
        (*values, *occurrences) = (*values + 1, *occurrences + record.count());
    }
    let rows = removed.iter().map(|(kind, (values, occurrences))| format!("{kind} | {values} | {occurrences}"));
    section(&mut page, "Removed", "Kind | Values | Occurrences", rows);

    let by = |record: &Record| {
        if decision(record) == record.recommended && record.basis != crate::finding::Basis::Author {
            "recommendation"
        } else {
            "the author"
        }
    };
    let kept = present().filter(|record| !record.kind.is_file() && decision(record) == Decision::Keep);
    let rows = kept.map(|record| {
        format!("`{}` | {} | {} | {} | {}", record.id, record.kind, record.count(), place(record), by(record))
    });
    section(&mut page, "Kept on purpose", "Id | Kind | Occurrences | First at | Kept by", rows);

    let outcome = |record: &Record| match decision(record) {
        Decision::Keep => "kept",
        Decision::Replace if record.recommended != Decision::Drop => "swapped for a blank",
        _ => "dropped",
    };
    let rows = present()
        .filter(|record| record.kind.is_file())
        .map(|record| format!("`{}` | {} | {} | {}", record.id, record.kind, place(record), outcome(record)));
    section(&mut page, "Not inspected", "Id | Kind | File | Outcome", rows);
    page
}

fn section(page: &mut String, title: &str, heading: &str, rows: impl Iterator<Item = String>) {
    let rows: String = rows.map(|row| format!("| {row} |\n")).collect();
    let rule = "|---".repeat(heading.split('|').count());
    *page += &if rows.is_empty() {
        format!("\n## {title}\n\nNothing.\n")
    } else {
        format!("\n## {title}\n\n| {heading} |\n{rule}|\n{rows}")
    };
}

/// A path as text, whatever markup is in it.
fn code(text: &str) -> String {
    format!("`{}`", text.replace(['`', '\n', '\r'], "'").replace('|', "\\|"))
}
