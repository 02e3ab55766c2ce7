//! `import`, `source` and `vault`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;
use taskwright_core::model::Result;
use taskwright_core::model::text::counted;
use taskwright_core::studio::sources::{ImportRequest, SourceDetail};

use crate::Answer;
use crate::context::Context;
use crate::output::Page;

const LEFT_OUT_SHOWN: usize = 30;
const LANGUAGES_SHOWN: usize = 5;

#[derive(Subcommand)]
pub enum Command {
    /// Put a repository, folder, archive or git URL into the vault
    Import {
        path: PathBuf,
        /// What to call the source. Importing the same project again under its name keeps its map
        #[arg(long)]
        name: String,
        /// A commit, branch or tag, in place of HEAD
        #[arg(long)]
        rev: Option<String>,
        /// Take only what matches, as .gitignore reads a pattern
        #[arg(long, value_name = "GLOB")]
        include: Vec<String>,
        /// Leave out what matches
        #[arg(long, value_name = "GLOB")]
        exclude: Vec<String>,
        /// Take one folder of a monorepo, as the root
        #[arg(long)]
        folder: Option<String>,
        /// Take the work tree as it stands, and not a commit
        #[arg(long, conflicts_with = "rev")]
        uncommitted: bool,
        /// Take a folder with what .gitignore names and what tools made
        #[arg(long, conflicts_with = "rev")]
        ignored: bool,
    },
    /// List, show, add to and forget sources
    #[command(subcommand)]
    Source(SourceCommand),
    /// Back up and restore the originals and name maps
    #[command(subcommand)]
    Vault(VaultCommand),
}

#[derive(Subcommand)]
pub enum SourceCommand {
    /// List the sources in the vault
    List,
    /// Show a source's size and languages, and all that was left out
    Show { name: String },
    /// Copy a private dependency into a source, under the same map
    Vendor {
        name: String,
        /// As the manifest spells it
        dependency: String,
        /// The package's repository, folder or archive
        path: String,
    },
    /// Delete a source's originals, history and name map. Its tasks stay
    Forget { name: String },
}

#[derive(Subcommand)]
pub enum VaultCommand {
    /// Write the whole vault to a new .tar.gz file, which is not encrypted
    Backup { file: String },
    /// Add the sources of a backup that the vault lacks
    Restore { file: String },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        match self {
            Self::Import { path, name, rev, include, exclude, folder, uncommitted, ignored } => {
                let ignored = Some(ignored);
                let request =
                    ImportRequest { name, rev, include, exclude, folder, uncommitted, ignored, ..Default::default() };
                context.print(&context.studio()?.import_from(&path, &request, context.job())?, |page, source| {
                    describe(page, source, LEFT_OUT_SHOWN);
                    page.line(format!("\nNext: taskwright deid scan {} --term YOUR-COMPANY", source.summary.name));
                })
            }
            Self::Source(command) => command.run(context),
            Self::Vault(command) => command.run(context),
        }?;
        Ok(Answer::Yes)
    }
}

impl SourceCommand {
    fn run(self, context: &Context) -> Result<()> {
        let studio = context.studio()?;
        match self {
            Self::List => {
                let sources = studio.sources()?;
                context.print(&json!({ "sources": sources }), |page, _| {
                    if sources.is_empty() {
                        page.line("The vault is empty. Add a source with `taskwright import PATH --name NAME`.");
                    }
                    page.table(sources.into_iter().map(|source| {
                        [
                            source.name,
                            source.id,
                            counted(source.files, "file"),
                            counted(source.tasks.len(), "task"),
                            source.location,
                        ]
                    }));
                })
            }
            Self::Show { name } => {
                context.print(&studio.source(&name)?, |page, source| describe(page, source, usize::MAX))
            }
            Self::Vendor { name, dependency, path } => {
                context.print(&studio.vendor_dependency(&name, &dependency, &path, context.job())?, |page, source| {
                    describe(page, source, LEFT_OUT_SHOWN);
                    page.line(format!("\nNext: taskwright deid scan {name}"));
                })
            }
            Self::Forget { name } => context.print(&studio.forget_source(&name)?, |page, forgotten| {
                page.line(format!("Forgot {}: its originals, history and name map are deleted.", forgotten.name));
                if !forgotten.tasks.is_empty() {
                    page.line(format!(
                        "These tasks stay, and can no longer be checked for its names: {}",
                        forgotten.tasks.join(", ")
                    ));
                }
            }),
        }
    }
}

impl VaultCommand {
    fn run(self, context: &Context) -> Result<()> {
        let studio = context.studio()?;
        let (names, said) = match self {
            Self::Backup { file } => {
                let names = studio.backup_vault(&file, context.job())?;
                let said = format!("Saved {} to {file}. It holds the originals, unencrypted.", names.join(", "));
                (names, said)
            }
            Self::Restore { file } => match studio.restore_vault(&file, context.job())? {
                names if names.is_empty() => (names, "The vault already holds every source in the backup.".to_owned()),
                names => (names.clone(), format!("Restored {}.", names.join(", "))),
            },
        };
        context.print(&json!({ "sources": names }), |page, _| page.line(said))
    }
}

fn describe(page: &mut Page, source: &SourceDetail, most_left_out: usize) {
    let SourceDetail { summary, survey, .. } = source;
    let languages = survey.languages.iter().filter(|share| share.lines > 0).take(LANGUAGES_SHOWN);
    let languages: Vec<_> =
        languages.map(|share| format!("{} {}%", share.name, share.lines * 100 / survey.lines_of_code)).collect();
    let work = if source.uncommitted { ", with uncommitted work" } else { "" };
    let size = format!("{}, {:.1} MB", counted(survey.files, "file"), survey.bytes as f64 / f64::from(1 << 20));
    let rows = [
        ("Source", Some(format!("{} (id {})", summary.name, summary.id))),
        ("From", Some(summary.location.clone())),
        ("Commit", summary.commit.as_ref().map(|id| format!("{id:.10} {}{work}", summary.subject))),
        ("Version", source.version_tag.clone()),
        ("Size", Some(format!("{size}, {} of code", counted(survey.lines_of_code, "line")))),
        ("Languages", Some(languages.join(", "))),
        ("Complexity", Some(survey.complexity.clone())),
        ("Tests", source.recipe.as_ref().map(|recipe| format!("{}, since {}", recipe.runner, recipe.reason))),
        ("Vendored", Some(source.vendored.join(", "))),
    ];
    page.table(
        rows.into_iter().filter_map(|(label, value)| Some([label.to_owned(), value.filter(|text| !text.is_empty())?])),
    );

    page.line(if source.left_out.is_empty() { "\nNothing was left out." } else { "\nLeft out:" });
    page.table(
        source.left_out.iter().take(most_left_out).map(|left| [format!("  {}", left.path), left.reason.clone()]),
    );
    if source.left_out.len() > most_left_out {
        let more = source.left_out.len() - most_left_out;
        page.line(format!("  and {more} more, which `taskwright source show {}` lists", summary.name));
    }
    source.warnings.iter().for_each(|warning| page.line(format!("warning: {warning}")));
}
