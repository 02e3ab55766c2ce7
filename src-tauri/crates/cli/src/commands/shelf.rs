//! Commands on one task's folder.

use clap::{Args, Subcommand};
use serde_json::json;
use taskwright_core::model::{AttemptKind, Result};
use taskwright_core::studio::authoring::working_copy::CaptureTarget;

use crate::Answer;
use crate::context::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Copy a task, without its evidence
    Copy { id: String, new_id: String },
    /// Leave a task out of lists and of commands that act on every task
    Archive {
        id: String,
        /// Bring it back
        #[arg(long)]
        undo: bool,
    },
    /// Make a working copy with the solution and the hidden tests in it, and print its folder
    Open { id: String },
    /// Save the working copy's change as the solution and the hidden tests, or as an example attempt
    Capture {
        id: String,
        #[command(flatten)]
        target: Target,
    },
}

#[derive(Args)]
#[group(multiple = false)]
pub struct Target {
    /// Only the change to the code
    #[arg(long)]
    solution: bool,
    /// Only the tests
    #[arg(long)]
    hidden: bool,
    /// As another right solution
    #[arg(long, value_name = "NAME")]
    good: Option<String>,
    /// As a plausible wrong one
    #[arg(long, value_name = "NAME")]
    bad: Option<String>,
}

impl From<Target> for CaptureTarget {
    fn from(target: Target) -> Self {
        match target {
            Target { solution: true, .. } => Self::Solution,
            Target { hidden: true, .. } => Self::Hidden,
            Target { good: Some(name), .. } => Self::Attempt { attempt: AttemptKind::Good, name },
            Target { bad: Some(name), .. } => Self::Attempt { attempt: AttemptKind::Bad, name },
            _ => Self::Both,
        }
    }
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let studio = context.studio()?;
        let (result, said) = match self {
            Self::Copy { id, new_id } => {
                let id = studio.duplicate_task(&id, &Some(new_id))?;
                (json!({ "id": id }), format!("Made {id}."))
            }
            Self::Archive { id, undo } => {
                studio.archive_task(&id, &!undo)?;
                (json!({ "id": id }), format!("{} {id}.", if undo { "Brought back" } else { "Archived" }))
            }
            Self::Open { id } => {
                let dir = studio.working_copy(&id)?.display().to_string();
                (json!({ "id": id, "dir": dir }), dir)
            }
            Self::Capture { id, target } => {
                let files = studio.capture_work(&id, &target.into())?;
                (json!({ "id": id, "files": files }), format!("Wrote {}.", files.join(", ")))
            }
        };
        context.print(&result, |page, _| page.line(said))?;
        Ok(Answer::Yes)
    }
}
