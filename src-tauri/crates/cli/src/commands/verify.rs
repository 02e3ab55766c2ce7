//! `deid verify`, and the repair that only it offers.

use clap::Subcommand;
use serde_json::json;
use taskwright_core::deid::verify::{BrokenTest, RepairAction};
use taskwright_core::model::Result;
use taskwright_core::model::text::counted;
use taskwright_core::studio::verification::Verification;

use crate::Answer;
use crate::context::Context;
use crate::output::Page;

const SHOWN: usize = 40;

#[derive(Subcommand)]
pub enum Command {
    /// Run the leak gate, and the source's own tests before and after the rewrite
    Verify {
        name: String,
        /// Runs once on each side, with a network. With neither this nor --test, the repository suggests both
        #[arg(long, value_name = "CMD")]
        setup: Vec<String>,
        /// Runs the tests and writes their report to $REPORT. Use the original names: they are renamed for you
        #[arg(long, value_name = "CMD")]
        test: Option<String>,
    },
    /// Make a test expect the hash or signature that the renamed code gives
    AcceptValue { name: String, old: String, new: String },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let studio = context.studio()?;
        match self {
            Self::Verify { name, setup, test } => {
                let verification = studio.verify_source(&name, &setup, &test, context.job())?;
                context.print(&verification, describe)?;
                Ok(verification.passed.into())
            }
            Self::AcceptValue { name, old, new } => {
                let said = format!("{old} is now {new}. Next: taskwright deid verify {name}");
                studio.repair_source(&name, &RepairAction::AcceptValue { old, new }, context.job())?;
                context.print(&json!({ "source": name }), |page, _| page.line(said))?;
                Ok(Answer::Yes)
            }
        }
    }
}

fn describe(page: &mut Page, verification: &Verification) {
    let leaks = &verification.leaks;
    page.line(format!("Leak gate: {}.", if leaks.is_empty() { "clean".into() } else { counted(leaks.len(), "leak") }));
    for leak in leaks.iter().take(SHOWN) {
        let line = leak.line.map(|line| format!(":{line}")).unwrap_or_default();
        page.line(format!("  {}{line}: {} (`{}`)", leak.file, leak.what, leak.text));
    }
    verification.setup.iter().for_each(|command| page.line(format!("Set-up: {command}")));
    verification.test.iter().for_each(|command| page.line(format!("Test command: {command}")));
    verification.problem.iter().for_each(|problem| page.line(problem));
    let Some(tests) = &verification.tests else { return };
    let (before, after, failing) = (tests.passed_before, tests.passed_after, tests.failed_before);
    page.line(format!(
        "Tests: {before} passed before and {after} after. {failing} failed before and are not compared."
    ));
    tests.flaky.iter().for_each(|id| page.line(format!("flaky: {id} failed once, and passed on a second run.")));
    tests.broken.iter().take(SHOWN).for_each(|test| describe_broken(page, test));
    page.line(match tests.broken.len() {
        0 => "Every test that passed still passes.".to_owned(),
        count if count > SHOWN => format!("\n{count} tests broke. `--json` lists them all."),
        count => format!("\n{} broke.", counted(count, "test")),
    });
}

fn describe_broken(page: &mut Page, test: &BrokenTest) {
    page.line(format!("\nbroken: {}", test.id));
    page.line(format!("  {:.200}", test.message.lines().next().unwrap_or_default()));
    page.line(format!("  {}", test.explanation));
    for cause in &test.causes {
        page.line(format!("  {}:{}: `{}` became `{}`", cause.file, cause.line, cause.original, cause.replacement));
    }
    for repair in &test.repairs {
        page.line(format!("  repair: {}\n    {}", repair.description, repair.command));
    }
}
