//! `task copy` and `task archive`.

use clap::Subcommand;
use serde_json::json;
use taskwright_core::model::Result;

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
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let studio = context.studio()?;
        let (id, done) = match self {
            Self::Copy { id, new_id } => (studio.duplicate_task(&id, &Some(new_id))?, "Made"),
            Self::Archive { id, undo } => {
                studio.archive_task(&id, &!undo)?;
                (id, if undo { "Brought back" } else { "Archived" })
            }
        };
        context.print(&json!({ "id": id }), |page, _| page.line(format!("{done} {id}.")))?;
        Ok(Answer::Yes)
    }
}
