//! Commands on a studio as a whole.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Subcommand;
use indicatif::DecimalBytes;
use serde_json::json;
use taskwright_core::model::text::counted;
use taskwright_core::model::{Result, Trial};
use taskwright_core::{Studio, demo};

use crate::Answer;
use crate::context::Context;

const DEMO_DIR: &str = "taskwright-demo";

#[derive(Subcommand)]
pub enum Command {
    /// Make a studio, with no agent or judge enabled
    Init {
        /// Where to make it [default: the current folder]
        dir: Option<PathBuf>,
        /// Add the example tasks
        #[arg(long)]
        examples: bool,
    },
    /// Run the whole job on a made-up company's repository, with a scripted model, no key and no network
    Demo {
        /// A new folder for the demo's studio and export [default: taskwright-demo]
        dir: Option<PathBuf>,
    },
    /// Free the caches, which are made again when they are needed
    Clean {
        /// Also remove trials that were interrupted or ran on an earlier prompt or workspace
        #[arg(long)]
        runs: bool,
        /// Say what would be freed, and remove nothing
        #[arg(long)]
        dry_run: bool,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        match self {
            Self::Init { dir, examples } => init(context, dir, examples),
            Self::Demo { dir } => demo(context, dir),
            Self::Clean { runs, dry_run } => clean(context, runs, dry_run),
        }
    }
}

fn init(context: &Context, dir: Option<PathBuf>, examples: bool) -> Result<Answer> {
    let studio = Studio::init(dir.as_deref().unwrap_or(context.studio_dir()), context.home()?, context.host.clone())?;
    let added = if examples { studio.add_examples()? } else { Vec::new() };
    let root = studio.library().root().display().to_string();
    context.print(&json!({ "studio": root, "examples": added }), |page, _| {
        page.line(format!("The studio is ready in {root}."));
        page.line(match added.len() {
            0 => "Next: `taskwright import PATH --name NAME`.".to_owned(),
            count => format!("It has {}. Next: `taskwright validate`.", counted(count, "example task")),
        });
    })?;
    Ok(Answer::Yes)
}

fn demo(context: &Context, dir: Option<PathBuf>) -> Result<Answer> {
    let numbered = (2..).map(|number| format!("{DEMO_DIR}-{number}"));
    let usual = [DEMO_DIR.to_owned()].into_iter().chain(numbered).map(|name| context.studio_dir().join(name));
    let dir = dir.into_iter().chain(usual.filter(|dir| !dir.exists())).next().unwrap_or_default();
    let demo = demo::run(&dir, &context.home()?, &context.host, context.job())?;
    context.print(&demo, |page, demo| {
        page.line(format!(
            "{} replaced, and the task passed its controls.",
            counted(demo.names_removed, "private value")
        ));
        let outcome = |it: &Trial| [it.agent.clone(), it.grade.outcome.to_string(), it.grade.reason.clone()];
        page.table(demo.task.trials.iter().map(outcome).collect::<BTreeSet<_>>());
        page.line(format!("The verdict is {}: a scripted model says nothing about real ones.", demo.task.verdict));
        page.line(format!("\nThe Harbor export is in {}", demo.export.display()));
        page.line(format!("To look around: taskwright-studio {}", demo.studio.display()));
    })?;
    Ok(Answer::Yes)
}

fn clean(context: &Context, runs: bool, dry_run: bool) -> Result<Answer> {
    let freed = context.studio()?.clean(&runs, &dry_run)?;
    context.print(&json!({ "freed": freed, "dry_run": dry_run }), |page, _| {
        page.line(if dry_run { "This would free:" } else { "Freed:" });
        page.table(freed.iter().map(|it| [DecimalBytes(it.bytes).to_string(), it.what.clone()]));
    })?;
    Ok(Answer::Yes)
}
