//! Arguments and printing. Exit 0 is done or yes, 1 is a clean no, and 2 is an error.

mod commands;
mod context;
pub mod machine;
mod output;
mod progress;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use taskwright_core::model::{ErrorCode, Result};

use crate::context::Context;
pub use crate::output::report_error;

/// A studio for authoring benchmark tasks for coding agents.
#[derive(Parser)]
#[command(name = "taskwright", version, max_term_width = 110)]
struct Arguments {
    /// The studio to work in [default: the one that holds the current folder]
    #[arg(short = 'C', global = true, value_name = "STUDIO")]
    studio: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: commands::Command,
}

/// How a command that ran to its end came out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Yes,
    No,
    /// The result is printed, and so is an error in a part of it.
    Faulty,
}

impl From<bool> for Answer {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let json = arguments.json;
    match run(arguments) {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Ok(Answer::Faulty) => ExitCode::from(2),
        Err(error) => {
            report_error(&error, json);
            ExitCode::from(match error.code {
                _ if error.is_refusal() => 1,
                ErrorCode::Cancelled => 130,
                _ => 2,
            })
        }
    }
}

fn run(arguments: Arguments) -> Result<Answer> {
    arguments.command.run(&Context::new(arguments.studio, arguments.json))
}
