//! Files made from the code's own definitions, so that they cannot drift.

use clap::{CommandFactory, Subcommand, ValueEnum};
use schemars::schema_for;
use taskwright_core::api;
use taskwright_core::model::{Providers, Result, Rubric, Settings, TaskFile};

use crate::{Answer, Arguments, output};

#[derive(Subcommand)]
pub enum Command {
    /// Completions for a shell
    Completions { shell: clap_complete::Shell },
    /// The manual page
    Man,
    /// The JSON Schema of one of Taskwright's TOML files
    Schema { file: TomlFile },
    /// The command reference, in Markdown
    Reference,
    /// The window's TypeScript types
    Typescript,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TomlFile {
    Task,
    Rubric,
    Taskwright,
    Providers,
}

impl Command {
    pub fn run(self) -> Result<Answer> {
        let mut text = Vec::new();
        match self {
            Self::Completions { shell } => {
                clap_complete::generate(shell, &mut Arguments::command(), "taskwright", &mut text)
            }
            Self::Man => manual_page(&mut text)?,
            Self::Schema { file } => text = format!("{:#}\n", file.schema().as_value()).into_bytes(),
            Self::Reference => text = reference().into_bytes(),
            Self::Typescript => text = api::typescript()?.into_bytes(),
        }
        output::write(&String::from_utf8_lossy(&text))?;
        Ok(Answer::Yes)
    }
}

impl TomlFile {
    fn schema(self) -> schemars::Schema {
        match self {
            Self::Task => schema_for!(TaskFile),
            Self::Rubric => schema_for!(Rubric),
            Self::Taskwright => schema_for!(Settings),
            Self::Providers => schema_for!(Providers),
        }
    }
}

/// Every command that can be run, with its full name and without the flags that all of them share.
fn leaves(command: &clap::Command, name: &str) -> Vec<(String, clap::Command)> {
    if !command.has_subcommands() {
        return vec![(name.to_owned(), command.clone().bin_name(name).disable_help_flag(true).term_width(110))];
    }
    let visible = command.get_subcommands().filter(|inner| !inner.is_hide_set());
    visible.flat_map(|inner| leaves(inner, &format!("{name} {}", inner.get_name()))).collect()
}

fn reference() -> String {
    let section = |(name, mut command): (String, clap::Command)| {
        let help = command.render_help().to_string();
        let lines: Vec<_> = help.lines().map(str::trim_end).collect();
        format!("\n## {}\n\n```text\n{}\n```\n", name.trim_start_matches("taskwright "), lines.join("\n").trim_end())
    };
    let sections: String = leaves(&Arguments::command(), "taskwright").into_iter().map(section).collect();
    format!("{}{sections}", include_str!("reference-introduction.md"))
}

fn manual_page(out: &mut Vec<u8>) -> Result<()> {
    let whole = clap_mangen::Man::new(Arguments::command());
    whole.render_title(out)?;
    whole.render_name_section(out)?;
    whole.render_synopsis_section(out)?;
    whole.render_options_section(out)?;
    out.extend(b".SH COMMANDS\n");
    for (name, mut command) in leaves(&Arguments::command(), "taskwright") {
        let help = command.render_help().to_string().replace('\\', "\\e").replace('\n', "\n\\&");
        out.extend(format!(".SS \"{name}\"\n.nf\n{help}\n.fi\n").bytes());
    }
    out.extend(b".SH EXIT STATUS\n0 is done or yes, 1 is a clean no, and 2 is an error.\n");
    Ok(())
}
