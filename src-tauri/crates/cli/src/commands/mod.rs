//! The commands, in a file for each stage.

mod attach;
mod deid;
mod formats;
mod generate;
mod profile;
mod rubric;
mod shelf;
mod sources;
mod studio;
mod suites;
mod task_from_source;
mod trials;
mod validation;
mod verify;

use clap::Subcommand;
use taskwright_core::model::Result;

use crate::Answer;
use crate::context::Context;

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Studio(studio::Command),
    #[command(flatten)]
    Sources(sources::Command),
    /// Find what is private in a source, and replace it
    #[command(subcommand)]
    Deid(DeidCommand),
    /// Write a source's de-identified files, or its originals, to a folder
    Checkout(task_from_source::Checkout),
    /// Start, import and list tasks
    #[command(subcommand)]
    Task(TaskCommand),
    #[command(flatten)]
    Validation(validation::Command),
    /// Read trials, overrule their judge, and keep them as examples
    #[command(subcommand)]
    Trial(trials::Command),
    #[command(flatten)]
    Attach(attach::Command),
    #[command(flatten)]
    Formats(formats::Command),
    #[command(flatten)]
    Profile(profile::Command),
    /// Write a rubric, and measure its judge
    #[command(subcommand)]
    Rubric(rubric::Command),
    #[command(flatten)]
    Suites(suites::Command),
    /// Print shell completions, the manual page, JSON Schemas and other generated files
    #[command(subcommand)]
    Generate(generate::Command),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        match self {
            Self::Studio(command) => command.run(context),
            Self::Sources(command) => command.run(context),
            Self::Deid(command) => command.run(context),
            Self::Checkout(command) => command.run(context),
            Self::Task(command) => command.run(context),
            Self::Validation(command) => command.run(context),
            Self::Trial(command) => command.run(context),
            Self::Attach(command) => command.run(context),
            Self::Formats(command) => command.run(context),
            Self::Profile(command) => command.run(context),
            Self::Rubric(command) => command.run(context),
            Self::Suites(command) => command.run(context),
            Self::Generate(command) => command.run(),
        }
    }
}

#[derive(Subcommand)]
pub enum DeidCommand {
    #[command(flatten)]
    Findings(deid::Command),
    #[command(flatten)]
    Verify(verify::Command),
}

impl DeidCommand {
    fn run(self, context: &Context) -> Result<Answer> {
        match self {
            Self::Findings(command) => command.run(context),
            Self::Verify(command) => command.run(context),
        }
    }
}

#[derive(Subcommand)]
pub enum TaskCommand {
    #[command(flatten)]
    FromSource(task_from_source::Command),
    #[command(flatten)]
    Formats(formats::TaskCommand),
    #[command(flatten)]
    Shelf(shelf::Command),
    #[command(flatten)]
    Validation(validation::TaskCommand),
}

impl TaskCommand {
    fn run(self, context: &Context) -> Result<Answer> {
        match self {
            Self::FromSource(command) => command.run(context),
            Self::Formats(command) => command.run(context),
            Self::Shelf(command) => command.run(context),
            Self::Validation(command) => command.run(context),
        }
    }
}
