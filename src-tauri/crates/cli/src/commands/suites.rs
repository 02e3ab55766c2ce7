//! `report` and `suite`.

use std::path::PathBuf;

use clap::Subcommand;
use taskwright_core::model::Result;
use taskwright_core::model::text::counted;
use taskwright_core::report::{Coverage, Estimate, Report, Standing};
use taskwright_core::studio::suites::USUAL_K;

use crate::Answer;
use crate::context::Context;
use crate::output::Page;

#[derive(Subcommand)]
pub enum Command {
    /// The leaderboard, whole or sliced
    Report {
        /// Slice it by a tag, or by `domain`
        #[arg(long, value_name = "TAG")]
        by: Option<String>,
        /// Count only this suite's tasks
        #[arg(long, value_name = "NAME")]
        suite: Option<String>,
        /// The k of best of k and pass@k; lowered where a task has fewer verdicts
        #[arg(short, long, default_value_t = USUAL_K as u16, value_parser = clap::value_parser!(u16).range(1..))]
        k: u16,
        /// Also write report.html, report.csv and report.json into this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Group tasks into suites, and see what a suite still lacks
    #[command(subcommand)]
    Suite(SuiteCommand),
}

#[derive(Subcommand)]
pub enum SuiteCommand {
    /// Every suite with its size
    List,
    /// Coverage by tag against the target mix, the gaps, and near-duplicate tasks
    Show {
        /// [default: every task]
        name: Option<String>,
    },
    /// Add tasks to a suite, which is made if it is new
    Add {
        name: String,
        /// [default: every task]
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Take tasks out of a suite
    Remove {
        name: String,
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let studio = context.studio()?;
        let changed = |name: &str, add: &[String], remove: &[String]| {
            let suite = studio.change_suite(name, add, remove)?;
            context
                .print(&suite, |page, suite| page.line(format!("{name} has {}.", counted(suite.tasks.len(), "task"))))
        };
        match self {
            Self::Report { by, suite, k, out } => {
                let report = studio.report_at(k.into(), &suite, &by)?;
                let written = out.map(|out| studio.save_report(&report, &out)).transpose()?;
                context.print(&report, |page, report| {
                    describe_report(page, report);
                    written.iter().flatten().for_each(|file| page.line(format!("Wrote {}", file.display())));
                })
            }
            Self::Suite(SuiteCommand::List) => context.print(&studio.settings()?.suites, |page, suites| {
                page.table(suites.iter().map(|(name, suite)| {
                    [name.clone(), counted(suite.tasks.len(), "task"), suite.description.clone().unwrap_or_default()]
                }));
                if suites.is_empty() {
                    page.line("There are no suites. Make one with `taskwright suite add NAME ID...`.");
                }
            }),
            Self::Suite(SuiteCommand::Show { name }) => {
                context.print(&studio.suite_coverage(&name)?, describe_coverage)
            }
            Self::Suite(SuiteCommand::Add { name, ids }) => changed(&name, &studio.chosen_tasks(&ids)?, &[]),
            Self::Suite(SuiteCommand::Remove { name, ids }) => changed(&name, &[], &ids),
        }?;
        Ok(Answer::Yes)
    }
}

fn describe_report(page: &mut Page, report: &Report) {
    if report.overall.is_empty() {
        page.line("There are no current trials. Enable an agent in taskwright.toml, then run `taskwright validate`.");
    } else {
        page.line(format!("{}. Ranges are 95% intervals over tasks.", counted(report.tasks, "task")));
        leaderboard(page, &report.overall);
    }
    for slice in report.slices.iter().filter(|slice| !slice.rows.is_empty()) {
        let tag = report.by.as_deref().unwrap_or_default();
        page.line(format!("\n{tag} = {} ({})", slice.value, counted(slice.tasks, "task")));
        leaderboard(page, &slice.rows);
    }
    report.left_out.iter().for_each(|task| page.line(format!("Left out {}: {}.", task.id, task.reason)));
}

fn leaderboard(page: &mut Page, rows: &[Standing]) {
    let percent = |estimate: Option<Estimate>| estimate.map_or("-".into(), |it| format!("{:.0}%", 100.0 * it.value));
    let cells = |row: &Standing| {
        let range = row.pass_rate.and_then(|it| it.interval);
        let range = range.map(|(low, high)| format!(" ({:.0}-{:.0})", 100.0 * low, 100.0 * high));
        let model = row.model.as_ref().map(|model| format!("{model} in ")).unwrap_or_default();
        [
            if row.scripted { format!("{} (scripted)", row.agent) } else { row.agent.clone() },
            percent(row.pass_rate) + &range.unwrap_or_default(),
            percent(row.partial_reward),
            percent(row.best_of_k),
            percent(row.pass_at_k),
            row.k.to_string(),
            row.mean_cost_usd.map_or("unknown".into(), |cost| format!("${cost:.2}")),
            format!("{} on {}", row.trials, counted(row.tasks, "task")),
            row.no_verdict.to_string(),
            format!("{model}{}; {}", row.harness, row.settings),
        ]
    };
    let header = [
        "agent",
        "mean pass rate",
        "partial reward",
        "best of k",
        "pass@k",
        "k",
        "cost",
        "trials",
        "no verdict",
        "settings",
    ];
    page.table([header.map(String::from)].into_iter().chain(rows.iter().map(cells)));
}

fn describe_coverage(page: &mut Page, coverage: &Coverage) {
    page.line(counted(coverage.tasks, "task"));
    page.table(coverage.tags.iter().map(|tag| {
        let values = tag.values.iter().filter_map(|it| match it.target {
            Some(target) => Some(format!("{} {}/{target}", it.value, it.count)),
            None => (it.count > 0).then(|| format!("{} {}", it.value, it.count)),
        });
        [tag.tag.clone(), values.collect::<Vec<_>>().join(", ")]
    }));
    coverage.gaps.iter().for_each(|gap| page.line(format!("Gap: {gap}")));
    for twins in &coverage.near_duplicates {
        page.line(format!(
            "Near duplicates: {} and {} ({:.0}% alike)",
            twins.first,
            twins.second,
            100.0 * twins.likeness
        ));
    }
}
