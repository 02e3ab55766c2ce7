//! `export` and `task import`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Subcommand, ValueEnum};
use taskwright_core::formats::{ExportFormat, ExportNetwork};
use taskwright_core::model::Result;
use taskwright_core::model::text::counted;
use taskwright_core::studio::export::{Allowance, ExportCheckState, ExportRequest, ExportResult};
use taskwright_core::studio::interchange::TaskImport;

use crate::Answer;
use crate::context::Context;
use crate::output::Page;

#[derive(Subcommand)]
pub enum Command {
    /// Write tasks, each with its receipt, to DIR/ID/. If one is refused, nothing is written
    Export {
        /// The tasks [default: every task]
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// The folder to write to
        #[arg(long, value_name = "DIR")]
        out: String,
        /// Export this suite's tasks as a dataset
        #[arg(long, value_name = "NAME")]
        suite: Option<String>,
        /// The format to write
        #[arg(long, default_value = "harbor", value_parser = PossibleValuesParser::new(["harbor", "swe-bench", "plain"]).try_map(|name| name.parse::<ExportFormat>()))]
        format: ExportFormat,
        /// Let tasks with this verdict leave too. A draft or broken task never does
        #[arg(long, value_name = "VERDICT", value_delimiter = ',')]
        allow: Vec<Allowed>,
        /// For Harbor: its own network policy, compose files with no network at all, or no restriction
        #[arg(long, default_value = "policy", value_parser = PossibleValuesParser::new(["policy", "none", "open"]).try_map(|name| name.parse::<ExportNetwork>()))]
        network: ExportNetwork,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Allowed {
    Unproven,
    TooEasy,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let Self::Export { ids, out, suite, format, allow, network } = self;
        let allow = allow.into_iter().map(|allowed| match allowed {
            Allowed::Unproven => Allowance::Unproven,
            Allowed::TooEasy => Allowance::TooEasy,
        });
        let request = ExportRequest { ids, suite, out, format, allow: allow.collect(), network };
        let result = context.studio()?.export(&request, context.job())?;
        context.print(&result, describe_export)?;
        Ok(result.refused.is_empty().into())
    }
}

fn describe_export(page: &mut Page, result: &ExportResult) {
    for task in &result.refused {
        page.line(format!("{}: refused ({})", task.id, task.verdict));
        for check in task.checks.iter().filter(|check| check.state == ExportCheckState::Blocked) {
            let line = check.line.map(|line| format!(":{line}")).unwrap_or_default();
            let place = check.file.as_ref().map(|file| format!("{file}{line}: ")).unwrap_or_default();
            page.line(format!("  {place}{}", check.message));
            check.mend.iter().for_each(|mend| page.line(format!("    {mend}")));
        }
    }
    if !result.refused.is_empty() {
        return page.line("Nothing was written. To export other tasks without these, name them.");
    }
    for task in &result.tasks {
        page.line(format!("{}: {}, written to {}", task.id, task.verdict, task.dir));
        task.notes.iter().chain(&task.not_carried).for_each(|limit| page.line(format!("  {limit}")));
    }
    let index = if result.index.is_empty() { String::new() } else { format!(", with {}", result.index.join(" and ")) };
    page.line(format!("Exported {} as {}{index}.", counted(result.tasks.len(), "task"), result.format));
}

#[derive(Subcommand)]
pub enum TaskCommand {
    /// Read Harbor tasks, SWE-bench records or plain projects
    Import {
        /// A task, a file of records, or a folder with any number of them
        path: String,
    },
}

impl TaskCommand {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let Self::Import { path } = self;
        let mut import = context.studio()?.import_tasks(&path, context.job())?;
        if import.tasks.is_empty() && import.failed.len() == 1 {
            return Err(import.failed.remove(0).error);
        }
        context.print(&import, describe_import)?;
        Ok(import.failed.is_empty().into())
    }
}

fn describe_import(page: &mut Page, import: &TaskImport) {
    for task in &import.tasks {
        page.line(format!("{}: imported from {}", task.id, task.format));
        task.notes.iter().for_each(|note| page.line(format!("  {note}")));
    }
    for failed in &import.failed {
        page.line(format!("{}: not imported\n  {}", failed.from, failed.error));
        failed.error.hint.iter().for_each(|hint| page.line(format!("    {hint}")));
    }
    page.line(format!("Imported {}.", counted(import.tasks.len(), "task")));
}
