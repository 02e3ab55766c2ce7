//! `trial list`, `show`, `override` and `keep`.

use clap::{Subcommand, ValueEnum};
use serde_json::json;
use taskwright_core::model::text::counted;
use taskwright_core::model::{AttemptKind, Result, TestStatus};
use taskwright_core::snapshot::patch::DiffFile;
use taskwright_core::studio::trials::TrialDetail;
use taskwright_core::validate::{NOT_GRADED, TrialRow, TrialState};

use crate::Answer;
use crate::context::Context;
use crate::output::Page;

#[derive(Subcommand)]
pub enum Command {
    /// List every run of an agent on a task, newest first
    List { id: String },
    /// Show a trial's grade, changed files and reply
    Show { dir: String },
    /// Overrule the judge on one criterion of a trial
    Override {
        dir: String,
        criterion: String,
        /// Whether the criterion's text is true, or `undo` to take the override back
        holds: Holds,
        #[arg(long)]
        reason: String,
    },
    /// Keep a trial's work as an example attempt
    Keep { dir: String, kind: Kind, name: String },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Holds {
    True,
    False,
    Undo,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    Good,
    Bad,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let studio = context.studio()?;
        match self {
            Self::List { id } => {
                let rows = studio.trial_list(&id)?;
                context.print(&json!({ "trials": rows }), |page, _| {
                    if rows.is_empty() {
                        page.line(format!("No agent has run on {id} yet."));
                    }
                    page.table(rows.iter().map(|row| [row.dir.clone(), state(row), row.reason.clone()]));
                })
            }
            Self::Show { dir } => {
                let diff = studio.trial_diff(&dir)?;
                context.print(&studio.trial(&dir)?, |page, detail| describe_trial(page, detail, &diff))
            }
            Self::Override { dir, criterion, holds, reason } => {
                let holds = (holds != Holds::Undo).then_some(holds == Holds::True);
                let trial = studio.override_criterion(&dir, &criterion, &holds, &reason)?;
                context
                    .print(&trial, |page, trial| page.line(format!("{}: {}", trial.grade.outcome, trial.grade.reason)))
            }
            Self::Keep { dir, kind, name } => {
                let kind = if kind == Kind::Good { AttemptKind::Good } else { AttemptKind::Bad };
                let files = studio.trial_to_attempt(&dir, &kind, &name)?;
                context.print(&json!({ "files": files }), |page, _| {
                    files.iter().for_each(|file| page.line(format!("Wrote {file}.")))
                })
            }
        }?;
        Ok(Answer::Yes)
    }
}

fn state(row: &TrialRow) -> String {
    match (row.state, row.outcome) {
        (TrialState::Current, _) if row.reason == NOT_GRADED => "tried".to_owned(),
        (TrialState::Current, Some(outcome)) => outcome.to_string(),
        (TrialState::Stale, Some(outcome)) => format!("{outcome} (stale)"),
        (TrialState::Running, _) => "running".to_owned(),
        _ => "interrupted".to_owned(),
    }
}

pub fn describe_trial(page: &mut Page, detail: &TrialDetail, diff: &[DiffFile]) {
    let row = &detail.row;
    page.line(&row.dir);
    let Some(trial) = &detail.trial else { return page.line(format!("{}: {}", row.agent, state(row))) };
    let scripted = if trial.settings.is_scripted() { " (scripted)" } else { "" };
    page.line(format!(
        "{}{scripted}, {}, {:.0} s: {}: {}",
        row.agent,
        counted(trial.turns as usize, "turn"),
        trial.seconds,
        state(row),
        trial.grade.reason
    ));
    trial.grade.flags.iter().for_each(|flag| page.line(format!("  flag: {flag}")));
    let unpassed = trial.grade.tests.iter().filter(|test| test.status != TestStatus::Passed).take(20);
    let first_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
    page.table(unpassed.map(|test| {
        [format!("  {}", test.status), test.id.clone(), first_line(test.message.as_deref().unwrap_or_default())]
    }));
    page.table(trial.grade.criteria.iter().map(|result| {
        let holds = result.holds.map_or("undecided".to_owned(), |holds| holds.to_string());
        let reason = result
            .overridden
            .as_ref()
            .map_or_else(|| first_line(&result.reason), |reason| format!("overridden: {reason}"));
        [format!("  {}", result.kind), result.id.clone(), holds, reason]
    }));
    page.line(format!("\nChanged {}.", counted(diff.len(), "file")));
    diff.iter().for_each(|file| page.line(format!("  {}", file.path)));
    if !detail.reply.trim().is_empty() {
        page.line(format!("\n{}", detail.reply));
    }
}
