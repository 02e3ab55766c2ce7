//! `rubric`: writing one, and measuring its judge.

use std::path::Path;

use clap::{Subcommand, ValueEnum};
use serde_json::json;
use taskwright_core::judge::Language;
use taskwright_core::library::toml_file;
use taskwright_core::model::{Criterion, Error, Result, Rubric};
use taskwright_core::report::{Agreement, Calibration};

use crate::Answer;
use crate::context::Context;
use crate::output::Page;

#[derive(Subcommand)]
pub enum Command {
    /// List the templates, or print one to paste into rubric.toml
    Template { name: Option<String> },
    /// Have the judge's model draft criteria from failed or ungraded trials. Nothing is saved
    Draft { id: String },
    /// Have the judge's model restate the prompt in a role's casual voice. Nothing is saved
    Restate {
        id: String,
        #[arg(long, default_value = "developer")]
        role: String,
        /// Write it in Chinese
        #[arg(long)]
        chinese: bool,
    },
    /// Record whether you find a criterion's text true of a trial
    Label { trial: String, criterion: String, label: Label },
    /// The judge's agreement with your labels, and the criteria that flip or tell nothing
    Calibrate {
        id: String,
        /// Ask the judge once more about every current trial, to see what flips. No outcome changes
        #[arg(long)]
        again: bool,
    },
    /// A trial's success, dimensions and bonus rate
    Score {
        trial: String,
        /// Ask the judge for the advisory seven-part score too
        #[arg(long)]
        advisory: bool,
    },
    /// Have the judge's model say whose failure a failed trial is
    Triage { trial: String },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Label {
    True,
    False,
    /// Take the label back
    None,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        match self {
            Self::Template { name } => template(context, name),
            Self::Draft { id } => {
                let drafted = context.studio()?.draft_criteria(&id, context.job())?;
                let toml = as_toml(drafted.value.clone())?;
                context.print(&drafted, |page, it| page.line(format!("# Suggested by the model {}.\n{toml}", it.model)))
            }
            Self::Restate { id, role, chinese } => {
                let language = if chinese { Language::Chinese } else { Language::English };
                let restated = context.studio()?.restate_prompt(&id, &role, &language, context.job())?;
                context.print(&restated, |page, it| {
                    page.line(format!("Suggested by the model {}:\n{}", it.model, it.value))
                })
            }
            Self::Label { trial, criterion, label } => {
                let holds = (label != Label::None).then_some(label == Label::True);
                context.studio()?.label_criterion(&trial, &criterion, &holds)?;
                context.print(&json!({ "dir": trial, "criterion": criterion, "holds": holds }), |page, _| {
                    page.line("Recorded.")
                })
            }
            Self::Calibrate { id, again } => {
                let studio = context.studio()?;
                if again {
                    studio.judge_again(&id, context.job())?;
                }
                context.print(&studio.calibration(&id)?, describe_calibration)
            }
            Self::Score { trial, advisory } => score(context, &trial, advisory),
            Self::Triage { trial } => {
                context.print(&context.studio()?.triage_trial(&trial, context.job())?, |page, triage| {
                    if let Some(it) = &triage.suggested {
                        page.line(format!("The model {} suggests {}: {}", it.model, it.cause, it.reason));
                        it.quotes.iter().for_each(|quote| page.line(format!("  {}: {}", quote.source, quote.text)));
                    }
                })
            }
        }?;
        Ok(Answer::Yes)
    }
}

fn as_toml(criteria: Vec<Criterion>) -> Result<String> {
    toml_file::edited("", &Rubric { criteria }, Path::new("rubric.toml"))
}

fn template(context: &Context, name: Option<String>) -> Result<()> {
    let templates = taskwright_core::judge::templates()?;
    let Some(name) = name else {
        return context
            .print(&templates, |page, all| page.table(all.iter().map(|it| [it.name.clone(), it.about.clone()])));
    };
    let template = templates.iter().find(|template| template.name == name).ok_or_else(|| {
        Error::not_found(format!("there is no template `{name}`")).hint("`taskwright rubric template` lists them.")
    })?;
    let toml = as_toml(template.criteria.clone())?;
    context.print(template, |page, _| page.line(toml))
}

fn score(context: &Context, trial: &str, advisory: bool) -> Result<()> {
    let studio = context.studio()?;
    if advisory {
        studio.advise(trial, context.job())?;
    }
    context.print(&studio.trial_scores(trial)?, |page, all| {
        let success = all.scores.success.map_or("no verdict", |success| if success { "yes" } else { "no" });
        let dimensions = all.scores.dimensions.iter().map(|it| (it.dimension.to_string(), it.share));
        let shares = dimensions.chain([("bonus".into(), all.scores.bonus)]);
        let shares = shares.map(|(name, share)| [name, format!("{} of {}", share.met, share.of)]);
        page.table([["success".into(), success.into()]].into_iter().chain(shares));
        if let Some(advisory) = &all.advisory {
            page.line(format!(
                "\nAdvisory score from {}: {:.2}. It never affects a verdict.",
                advisory.model, advisory.total
            ));
            page.table(
                advisory.parts.iter().map(|it| [it.name.clone(), format!("{:.2}", it.score), it.reason.clone()]),
            );
        }
    })
}

fn describe_calibration(page: &mut Page, calibration: &Calibration) {
    let row = |name: &str, agreement: &Agreement, remarks: Vec<String>| {
        let range = agreement.interval.map(|(low, high)| format!(" ({:.0}-{:.0}%)", 100.0 * low, 100.0 * high));
        let agreed = format!("{} of {} agree{}", agreement.agreed, agreement.labelled, range.unwrap_or_default());
        let kappa = agreement.kappa.map_or("no kappa".into(), |kappa| format!("kappa {kappa:.2}"));
        [name.into(), agreed, kappa, remarks.join("; ")]
    };
    let rows = calibration.criteria.iter().map(|it| {
        let remarks = [(it.flips, "flips between runs"), (it.always_met, "every trial meets it")];
        let remarks = remarks.into_iter().filter(|(holds, _)| *holds).map(|(_, remark)| remark.into());
        let reworded =
            it.reworded.iter().map(|it| format!("reworded, {} went from {} to {}", it.dir, it.before, it.after));
        row(&it.id, &it.agreement, remarks.chain(reworded).collect())
    });
    page.table(rows.chain([row("overall", &calibration.overall, Vec::new())]));
}
