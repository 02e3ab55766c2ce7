//! `deid scan`, `deid apply`, and the commands that decide one finding at a time.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;
use taskwright_core::Studio;
use taskwright_core::deid::review::{DeidSummary, PrivateFinding, QueueFilter};
use taskwright_core::deid::{Decision, UserPattern, read_terms};
use taskwright_core::model::Result;
use taskwright_core::model::text::counted;
use taskwright_core::studio::deid::{Applied, ApplyRequest};

use crate::Answer;
use crate::context::Context;
use crate::output::Page;

/// How many rows of one list `apply` prints. `scan` and `--json` give them all.
const SHOWN: usize = 40;
const WIDEST_CELL: usize = 72;

#[derive(Subcommand)]
pub enum Command {
    /// List what is private in a source, each value with a recommended decision
    Scan {
        name: String,
        #[command(flatten)]
        sought: Sought,
        /// Show secrets in full
        #[arg(long)]
        reveal: bool,
    },
    /// Rewrite a source by the decisions, and every task that was made from it
    Apply {
        name: String,
        #[command(flatten)]
        sought: Sought,
        /// Leave this value or text as it is, or this file that cannot be read
        #[arg(long, value_name = "TEXT")]
        keep: Vec<String>,
        /// Leave this line of the original as it is
        #[arg(long, value_name = "PATH:LINE")]
        keep_at: Vec<String>,
        /// Take the recommendation for every finding that is undecided
        #[arg(long)]
        accept: bool,
    },
    /// Show where a finding occurs, before and after
    Show {
        name: String,
        /// Its id or its value
        finding: String,
        /// Show secrets in full
        #[arg(long)]
        reveal: bool,
    },
    /// Decide findings, for the next `deid apply`
    Decide {
        name: String,
        /// replace, keep or drop
        decision: Decision,
        /// Their ids or their values
        #[arg(required = true)]
        findings: Vec<String>,
    },
    /// Choose what a finding is replaced by
    Pseudonym {
        name: String,
        /// Its id or its value
        finding: String,
        pseudonym: String,
    },
    /// Take back the last decision, term or pseudonym
    Undo { name: String },
    /// Print a report for a security reviewer, with no original value in it
    Report { name: String },
}

/// The source remembers these, so each needs giving once.
#[derive(Args)]
pub struct Sought {
    /// A name to remove, in every spelling
    #[arg(long, value_name = "TEXT")]
    term: Vec<String>,
    /// A file of terms: one on each line, or a CSV
    #[arg(long, value_name = "FILE")]
    terms: Vec<PathBuf>,
    /// A regular expression for values to remove, such as your ticket numbers
    #[arg(long, value_name = "REGEX")]
    pattern: Vec<String>,
}

impl Sought {
    fn request(self) -> Result<ApplyRequest> {
        let listed = self.terms.iter().map(|path| read_terms(path)).collect::<Result<Vec<_>>>()?;
        let patterns = self.pattern.into_iter().map(|regex| UserPattern { name: regex.clone(), regex }).collect();
        Ok(ApplyRequest { terms: [self.term, listed.concat()].concat(), patterns, ..ApplyRequest::default() })
    }
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let (studio, job) = (context.studio()?, context.job());
        match self {
            Self::Scan { name, sought, reveal } => {
                let summary = studio.deid_scan_with(&name, &sought.request()?, job)?;
                print_findings(context, &studio, &summary, reveal)?;
            }
            Self::Apply { name, sought, keep, keep_at, accept } => {
                let applied =
                    studio.deid_apply(&name, &ApplyRequest { keep, keep_at, accept, ..sought.request()? }, job)?;
                context.print(&applied, describe_applied)?;
                return Ok((applied.snapshot.is_some() && applied.leaks.is_empty()).into());
            }
            Self::Show { name, finding, reveal } => {
                context.print(&studio.deid_occurrences(&name, &finding, &0, &SHOWN, &reveal)?, |page, found| {
                    for one in &found.items {
                        let (lead, trail) = (
                            one.lead.rsplit('\n').next().unwrap_or_default(),
                            one.trail.lines().next().unwrap_or_default(),
                        );
                        let place = one.line.map_or(one.file.clone(), |line| format!("{}:{line}", one.file));
                        page.line([&[place], &one.inside[..]].concat().join(" > "));
                        page.line(format!("  - {lead}{}{trail}\n  + {lead}{}{trail}", one.before, one.after));
                    }
                    page.line(format!("{} of {}.", found.items.len(), counted(found.total, "occurrence")));
                })?;
            }
            Self::Decide { name, decision, findings } => {
                context.print(&studio.deid_decide(&name, &findings, &Some(decision))?, next_step)?
            }
            Self::Undo { name } => context.print(&studio.deid_undo(&name)?, next_step)?,
            Self::Pseudonym { name, finding, pseudonym } => {
                context.print(&studio.deid_set_pseudonym(&name, &finding, &pseudonym)?, |page, finding| {
                    page.line(format!(
                        "{} becomes {pseudonym} at the next `taskwright deid apply {name}`.",
                        finding.value
                    ));
                })?;
            }
            Self::Report { name } => {
                let report = studio.deid_report(&name, job)?;
                context.print(&json!({ "report": report }), |page, _| page.line(&report))?;
            }
        }
        Ok(Answer::Yes)
    }
}

fn print_findings(context: &Context, studio: &Studio, summary: &DeidSummary, reveal: bool) -> Result<()> {
    #[derive(serde::Serialize)]
    struct Listing<'a> {
        summary: &'a DeidSummary,
        findings: Vec<PrivateFinding>,
    }
    let mut findings = studio.deid_queue(&summary.source, &QueueFilter::default(), &0, &usize::MAX)?.items;
    for finding in findings.iter_mut().filter(|finding| reveal && finding.masked) {
        (finding.value, finding.masked) = (studio.deid_reveal(&summary.source, &finding.id)?, false);
    }
    context.print(&Listing { summary, findings }, |page, Listing { findings, .. }| {
        for group in findings.chunk_by(|one, next| one.kind == next.kind) {
            list(page, &group[0].kind.to_string(), group, usize::MAX);
        }
        summary.warnings.iter().for_each(|warning| page.line(format!("warning: {warning}")));
        page.line(format!("{} in {}.", counted(summary.findings, "finding"), counted(summary.files, "file")));
        next_step(page, summary);
    })
}

fn list(page: &mut Page, title: &str, findings: &[PrivateFinding], most: usize) {
    if findings.is_empty() {
        return;
    }
    page.line(format!("{title} ({})", findings.len()));
    let cell = |text: &str| match text.char_indices().nth(WIDEST_CELL) {
        Some((at, _)) => format!("{}…", &text[..at]).replace('\n', " "),
        None => text.replace('\n', " "),
    };
    page.table(findings.iter().take(most).map(|finding| {
        let place =
            if finding.first.is_empty() { "in no file".to_owned() } else { format!("first at {}", finding.first) };
        let risk = finding.risk.as_ref().map(|risk| format!(". {risk}")).unwrap_or_default();
        let decision =
            finding.decision.map_or_else(|| format!("{}?", finding.recommended), |decision| decision.to_string());
        [
            format!("  {}", finding.id),
            decision,
            format!("{}×", finding.count),
            cell(&finding.value),
            format!("{}; {place}{risk}", finding.why),
        ]
    }));
    if findings.len() > most {
        page.line(format!("  and {} more, which `taskwright deid scan` lists", findings.len() - most));
    }
    page.line("");
}

fn next_step(page: &mut Page, summary: &DeidSummary) {
    let name = &summary.source;
    page.line(match summary.undecided {
        0 if summary.applied => "Every decision has been applied.".to_owned(),
        0 => format!("Everything is decided. Next: `taskwright deid apply {name}`."),
        count => format!("{count} undecided (marked ?). Decide them with `taskwright deid decide`, or take the recommendations with `taskwright deid apply {name} --accept`."),
    });
}

fn describe_applied(page: &mut Page, applied: &Applied) {
    let summary = &applied.summary;
    if applied.snapshot.is_none() {
        list(page, "Undecided", &applied.undecided, SHOWN);
        page.line("Nothing was rewritten.");
        return next_step(page, summary);
    }
    list(page, "Kept", &applied.kept, SHOWN);
    list(page, "Not inspected, and so blanked or dropped", &applied.not_inspected, SHOWN);
    applied.warnings.iter().for_each(|warning| page.line(format!("warning: {warning}")));
    if !applied.rewritten_tasks.is_empty() {
        page.line(format!(
            "Rewrote {}. Validate again where the evidence is stale.",
            applied.rewritten_tasks.join(", ")
        ));
    }
    for leak in applied.leaks.iter().take(SHOWN) {
        page.line(format!("leak: {}:{}: {} (`{}`)", leak.file, leak.line.unwrap_or_default(), leak.what, leak.text));
    }
    page.line(format!(
        "Removed {} and kept {} in {}.",
        counted(summary.replaced, "value"),
        summary.kept,
        counted(summary.files, "file")
    ));
    page.line(match applied.leaks.len() {
        0 => format!("The leak gate finds nothing. Next: `taskwright deid verify {}`.", summary.source),
        count => format!(
            "The leak gate finds {}. Add each as a term, or keep it on purpose with --keep.",
            counted(count, "leak")
        ),
    });
}
