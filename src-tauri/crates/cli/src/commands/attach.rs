//! `attach`.

use clap::Subcommand;
use taskwright_core::model::Result;
use taskwright_core::model::text::counted;

use crate::Answer;
use crate::context::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Store the trials of a finished Harbor job as evidence. Exit 1 if none of them fits
    Attach {
        /// The job's folder, or a folder of jobs
        job: String,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let Self::Attach { job } = self;
        let attached = context.studio()?.attach_harbor_job(&job, context.job())?;
        context.print(&attached, |page, attached| {
            page.table(
                attached.trials.iter().map(|trial| {
                    [trial.task.clone(), trial.agent.clone(), trial.outcome.to_string(), trial.dir.clone()]
                }),
            );
            attached
                .skipped
                .iter()
                .for_each(|skipped| page.line(format!("{} is left out: {}.", skipped.trial, skipped.reason)));
            page.line(format!("Attached {}.", counted(attached.trials.len(), "trial")));
        })?;
        Ok((!attached.trials.is_empty()).into())
    }
}
