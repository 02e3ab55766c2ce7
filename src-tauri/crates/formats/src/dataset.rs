//! The files that make a folder of exported tasks a dataset: Harbor's manifest, SWE-bench's records, and a data card.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use taskwright_model::text::counted;
use taskwright_model::{Digest, Error, Result, Tree};

use crate::{ExportFormat, Parcel, Receipt, harbor, json, swe_bench};

pub const CARD: &str = "DATA_CARD.md";
const MANIFEST: &str = "dataset.toml";
const RECORDS: &str = "instances.jsonl";
const SEAL: &str = "Written by Taskwright, which replaces this file unless it has been edited: ";

pub struct Dataset {
    pub name: String,
    pub description: Option<String>,
    pub format: ExportFormat,
    /// Each task's receipt and, for SWE-bench, its record.
    pub tasks: BTreeMap<String, (Receipt, Option<String>)>,
}

impl Dataset {
    pub fn add(&mut self, task: &Parcel, receipt: &Receipt) -> Result<()> {
        let record = task.0.get(swe_bench::INSTANCE).map(|entry| entry.blob.read_text()).transpose()?;
        self.tasks.insert(receipt.task.clone(), (receipt.clone(), record));
        Ok(())
    }

    pub fn files(&self) -> Result<Parcel> {
        let mut files = Tree::of([(CARD, sealed(self.card(), "<!-- ", " -->"))])?;
        match self.format {
            ExportFormat::Harbor => files.add(MANIFEST, sealed(self.manifest()?, "# ", ""))?,
            ExportFormat::SweBench => files.add(RECORDS, self.records()?)?,
            ExportFormat::Plain => {}
        }
        Ok(Parcel(files))
    }

    fn receipts(&self) -> impl Iterator<Item = &Receipt> {
        self.tasks.values().map(|(receipt, _)| receipt)
    }

    fn manifest(&self) -> Result<String> {
        let task = |receipt: &Receipt| json!({"name": receipt.name, "digest": format!("sha256:{}", receipt.digest)});
        json::to_toml(json!({
            "dataset": {"name": harbor::name(&self.name), "description": self.description},
            "tasks": self.receipts().map(task).collect::<Vec<_>>(),
        }))
    }

    fn records(&self) -> Result<String> {
        let line = |record: &String| serde_json::from_str::<Value>(record).map(|record| format!("{record}\n"));
        self.tasks
            .values()
            .filter_map(|(_, record)| record.as_ref())
            .map(line)
            .collect::<Result<_, _>>()
            .map_err(Error::internal)
    }

    fn card(&self) -> String {
        let mut card = format!("# {}\n\n", self.name);
        card.extend(self.description.iter().map(|description| format!("{}\n\n", plain(description))));
        card += &format!(
            "{} in the `{}` format. Each task's `receipt.json` holds the evidence behind its verdict. A task that is \
             `unproven` passed its controls, but no agent is shown to fail it.\n\n",
            counted(self.tasks.len(), "task"),
            self.format
        );
        card += "## Tasks\n\n| Task | Title | Verdict | Trials passed | Digest |\n|---|---|---|---|---|\n";
        for receipt in self.receipts() {
            let tallies = receipt.agents.iter().map(|agent| {
                let label = if agent.scripted { " (scripted)" } else { "" };
                format!("{}{label} {}/{}", agent.agent, agent.passed, agent.passed + agent.failed)
            });
            let cells =
                [&receipt.task, &receipt.title, &receipt.verdict.to_string(), &Vec::from_iter(tallies).join(", ")];
            card += &format!("| {} | `{}` |\n", cells.map(|cell| plain(cell)).join(" | "), receipt.digest);
        }
        let mut mix: BTreeMap<_, BTreeMap<_, usize>> = BTreeMap::new();
        for (tag, value) in self.receipts().flat_map(|receipt| &receipt.tags) {
            *mix.entry(tag).or_default().entry(value).or_default() += 1;
        }
        if !mix.is_empty() {
            card += "\n## Mix\n\n| Tag | Tasks |\n|---|---|\n";
        }
        for (tag, counts) in mix {
            let counts: Vec<_> = counts.iter().map(|(value, count)| format!("{value} {count}")).collect();
            card += &format!("| {} | {} |\n", plain(tag), plain(&counts.join(", ")));
        }
        let checked = self.receipts().filter(|receipt| receipt.names.checked).count();
        card += &format!(
            "\n## Limits\n\n- Names from the authors' vault were sought in {}. Names were removed or kept on purpose; \
             that does not make code anonymous.\n- Grader and solution files hold a marker that starts with `{}`. \
             Keep them out of training data.\n",
            counted(checked, "task"),
            crate::grader::MARKER
        );
        let mut limits: BTreeMap<String, usize> = BTreeMap::new();
        for receipt in self.receipts() {
            let waived = receipt.waivers.iter().map(|waiver| format!("The finding {} was waived.", waiver.finding));
            for limit in receipt.notes.iter().chain(&receipt.not_carried).cloned().chain(waived) {
                *limits.entry(limit).or_default() += 1;
            }
        }
        card.extend(limits.iter().map(|(limit, count)| format!("- {} ({})\n", plain(limit), counted(*count, "task"))));
        card
    }
}

/// Users' text stays text in Markdown.
fn plain(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '\n' | '\r' => " ".to_owned(),
        '\\' | '|' | '<' | '>' | '[' | ']' | '*' | '`' | '&' | '#' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// Ends `text` with a comment that holds its digest.
fn sealed(text: String, open: &str, close: &str) -> String {
    format!("{text}\n{open}{SEAL}{}{close}\n", Digest::of(&text).short())
}

/// Whether a dataset file is as we wrote it, so that replacing it loses nothing.
pub fn is_untouched(name: &str, content: &str) -> bool {
    if name == RECORDS {
        return content
            .lines()
            .all(|line| serde_json::from_str::<Value>(line).is_ok_and(|record| record["taskwright"].is_string()));
    }
    let last_line = content.trim_end().rsplit_once('\n');
    last_line.is_some_and(|(text, seal)| seal.contains(&format!("{SEAL}{}", Digest::of(text).short())))
}

/// The name in a data card of ours.
pub fn name_in(card: &str) -> Option<String> {
    card.lines().next()?.strip_prefix("# ").filter(|_| card.contains(SEAL)).map(str::to_owned)
}
