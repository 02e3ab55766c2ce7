//! `checkout`, `task new` and `task suggest`.

use clap::{Args, Subcommand};
use serde_json::json;
use taskwright_core::Studio;
use taskwright_core::model::text::counted;
use taskwright_core::model::{Error, Result};
use taskwright_core::snapshot::RANKED_COMMITS;
use taskwright_core::studio::task_from_source::{CreatedTask, NewTask};

use crate::Answer;
use crate::context::Context;
use crate::output::Page;

#[derive(Args)]
pub struct Checkout {
    name: String,
    /// A new or empty folder
    dir: String,
    /// Write the files as they were imported
    #[arg(long)]
    original: bool,
}

impl Checkout {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let written = context.studio()?.checkout(&self.name, &self.dir, &self.original, context.job())?;
        context.print(&written, |page, written| {
            page.line(format!("Wrote {} to {}.", counted(written.files, "file"), written.dir));
            written.warnings.iter().for_each(|warning| page.line(format!("warning: {warning}")));
        })?;
        Ok(Answer::Yes)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a task on a de-identified source
    New {
        id: String,
        #[arg(long, value_name = "NAME")]
        source: String,
        /// Its parent is the workspace, its tests are hidden and the rest is the solution
        #[arg(long, value_name = "REV")]
        from_commit: Option<String>,
        /// Defaults to the commit's subject
        #[arg(long)]
        title: Option<String>,
        /// Defaults by language
        #[arg(long)]
        image: Option<String>,
        /// Runs once, with a network. With neither this nor --test, the repository suggests both
        #[arg(long, value_name = "CMD")]
        setup: Vec<String>,
        /// Runs the tests and writes their report to $REPORT
        #[arg(long, value_name = "CMD")]
        test: Option<String>,
    },
    /// Rank the commits of a source that would make good tasks
    Suggest {
        /// The source; needed when the vault holds several
        name: Option<String>,
        /// Another way to name the source
        #[arg(long, value_name = "NAME", conflicts_with = "name")]
        source: Option<String>,
        #[arg(long, default_value_t = 15)]
        limit: usize,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let studio = context.studio()?;
        match self {
            Self::New { id, source, from_commit, title, image, setup, test } => {
                let request = NewTask { id, source, from_commit, title, image, setup, test };
                context.print(&studio.new_task(&request, context.job())?, describe)?;
            }
            Self::Suggest { name, source, limit } => {
                let name = name.or(source).map_or_else(|| only_source(&studio), Ok)?;
                let ranked = studio.suggest_commits(&name, &limit, context.job())?;
                context.print(&json!({ "commits": ranked }), |page, _| {
                    for one in &ranked {
                        page.line(format!(
                            "{:3}  {:.10}  {}  {}",
                            one.score, one.commit.id, one.commit.date, one.commit.subject
                        ));
                        page.line(format!("     {}", one.reasons.join("; ")));
                    }
                    page.line(match ranked.first() {
                        Some(best) => format!(
                            "\nNext: taskwright task new ID --source {name} --from-commit {:.10}",
                            best.commit.id
                        ),
                        None => format!("None of the last {RANKED_COMMITS} commits changes both code and tests."),
                    });
                })?;
            }
        }
        Ok(Answer::Yes)
    }
}

fn only_source(studio: &Studio) -> Result<String> {
    match &studio.vault().sources()?[..] {
        [only] => Ok(only.name.clone()),
        all => Err(Error::invalid(format!("the vault holds {}", counted(all.len(), "source")))
            .hint("Name one. `taskwright source list` shows them, and `taskwright import` adds one.")),
    }
}

fn describe(page: &mut Page, task: &CreatedTask) {
    page.line(format!("Made {}: {}", task.id, task.title));
    let lists = [("hidden", &task.hidden), ("solution", &task.solution)];
    page.table(
        lists.iter().flat_map(|(part, files)| files.iter().map(move |file| [format!("  {part}"), file.clone()])),
    );
    task.notes.iter().for_each(|note| page.line(format!("note: {note}")));
    page.line(format!("\nNext: write {}/prompt.md, then run `taskwright validate {}`.", task.dir, task.id));
}
