//! Commands on a studio as a whole.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;
use taskwright_core::Studio;
use taskwright_core::model::Result;
use taskwright_core::model::text::counted;

use crate::Answer;
use crate::context::Context;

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
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        match self {
            Self::Init { dir, examples } => init(context, dir, examples),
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
