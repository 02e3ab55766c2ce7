//! A report as CSV.

use std::collections::BTreeSet;

use taskwright_model::{Error, Result};

use crate::{Estimate, Report, Standing};

const ESTIMATES: [&str; 4] = ["pass_rate", "partial_reward", "best_of_k", "pass_at_k"];

impl Report {
    /// A row for each agent overall, then for each agent in each slice. An unknown figure is an empty cell.
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let dimensions: BTreeSet<_> =
            self.overall.iter().flat_map(|row| &row.dimensions).map(|it| it.dimension).collect();
        let names =
            "tag value agent harness model settings scripted tasks trials no_verdict k".split(' ').map(String::from);
        let bounds = ESTIMATES.iter().flat_map(|name| ["", "_low", "_high"].map(|ending| format!("{name}{ending}")));
        let means = ["bonus_rate", "mean_turns", "mean_cost_usd"].map(String::from);
        let header = names.chain(bounds).chain(means).chain(dimensions.iter().map(ToString::to_string)).collect();

        let record = |tag: &str, value: &str, row: &Standing| {
            let (harness, model) = (row.harness.to_string(), row.model.as_deref().unwrap_or_default());
            let texts =
                [tag, value, &row.agent, &harness, model, &row.settings, &row.scripted.to_string()].map(as_text);
            let counts = [row.tasks, row.trials, row.no_verdict, row.k].map(|count| count.to_string());
            let estimates =
                [row.pass_rate, row.partial_reward, row.best_of_k, row.pass_at_k].into_iter().flat_map(with_bounds);
            let score = |dimension| row.dimensions.iter().find(|it| it.dimension == dimension).map(|it| it.score);
            let figures = estimates.chain([row.bonus_rate, row.mean_turns, row.mean_cost_usd]);
            let figures = figures.chain(dimensions.iter().copied().map(score));
            let figures = figures.map(|figure| figure.map(|figure| format!("{figure:.6}")).unwrap_or_default());
            texts.into_iter().chain(counts).chain(figures).collect::<Vec<_>>()
        };
        let tag = self.by.as_deref().unwrap_or_default();
        let overall = self.overall.iter().map(|row| record("", "", row));
        let sliced = self.slices.iter().flat_map(|slice| slice.rows.iter().map(|row| record(tag, &slice.value, row)));

        let mut writer = csv::Writer::from_writer(Vec::new());
        for record in [header].into_iter().chain(overall).chain(sliced) {
            writer.write_record(record).map_err(Error::internal)?;
        }
        writer.into_inner().map_err(Error::internal)
    }
}

fn with_bounds(estimate: Option<Estimate>) -> [Option<f64>; 3] {
    let (low, high) = estimate.and_then(|estimate| estimate.interval).unzip();
    [estimate.map(|estimate| estimate.value), low, high]
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_text(cell: &str) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell.into() }
}
