//! A Harbor task of any schema, as one of ours.

use std::path::Path;

use serde_json::Value;
use taskwright_library::files::decode_text;
use taskwright_library::toml_file;
use taskwright_model::{Error, Result, Tree};

use super::config::{self, IMPORTED};
use super::{COMPOSE, CONFIG, INSTRUCTION, rubrics};
use crate::grader::{DOCKERFILE, TEST};
use crate::import::{Imported, text_of};
use crate::record::{Layout, RECORD, Record};
use crate::solution::SOLVE;
use crate::{ExportFormat, RECEIPT, json};

const LAYOUT: Layout = Layout {
    format: ExportFormat::Harbor,
    workspace: "environment/workspace",
    context: "environment",
    grader: "tests",
};

const FETCHERS: [&str; 8] =
    ["https://", "apt-get ", "apk add", "pip install", "uv add", "uvx ", "npm install", "bundle install"];

/// A task of the studio's own has a `task.toml` too, and a `prompt.md`.
pub fn is_task(dir: &Path) -> bool {
    dir.join(CONFIG).is_file() && [INSTRUCTION, "environment", "steps"].iter().any(|name| dir.join(name).exists())
}

pub fn read(id: &str, files: Tree, dir: &Path) -> Result<Imported> {
    let source = files.get(CONFIG).map(|entry| entry.blob.read()).transpose()?.unwrap_or_default();
    let path = dir.join(CONFIG);
    let config = json::from_toml(toml::Value::Table(toml_file::parse(&decode_text(&source, &path)?, &path)?));
    let record = Record::read(&files, &LAYOUT, dir)?;
    let edited = record.as_ref().and_then(|record| record.edited_file(&files)).map(str::to_owned);
    let Some(record) = record.filter(|_| edited.is_none()) else {
        let mut imported = foreign(id, files, config, dir)?;
        imported.notes.extend(edited.map(|path| {
            format!("{path} was edited after the export, so the task keeps the exported image and verifier.")
        }));
        return Ok(imported);
    };
    let edits = json::additions(config, &record.config);
    let mut imported = record.into_task(id, prompt(&files, dir)?, files, &LAYOUT)?;
    imported.notes.extend(unmapped(config::absorb(edits, &mut imported.task.file)));
    Ok(imported)
}

fn prompt(files: &Tree, dir: &Path) -> Result<String> {
    text_of(files, INSTRUCTION, dir)?.ok_or_else(|| {
        Error::invalid("is missing").in_file(dir.join(INSTRUCTION)).hint("A Harbor task keeps its prompt there.")
    })
}

fn foreign(id: &str, mut files: Tree, mut config: Value, dir: &Path) -> Result<Imported> {
    let steps: Vec<_> =
        config["steps"].as_array().into_iter().flatten().filter_map(|step| json::text(&step["name"])).collect();
    let prompt = if steps.is_empty() { prompt(&files, dir)? } else { prompts_of(&steps, &files, dir)? };
    let title = json::text(&config["task"]["description"]).filter(|text| !text.trim().is_empty());
    let mut imported = Imported::with_own_verifier(id, title, prompt, ExportFormat::Harbor);
    let Imported { task, notes, .. } = &mut imported;
    json::take(&mut config, "/task/description", |text| (*text == "" || *text == task.file.title).then_some(()));
    files.remove(format!("tests/{RECORD}"));
    (task.image, task.verifier, task.solver) =
        (files.folder("environment"), files.folder("tests"), files.folder("solution"));
    if let Some(image) = config["environment"]["docker_image"].as_str().filter(|_| !task.image.contains(DOCKERFILE)) {
        task.image.add(DOCKERFILE, format!("FROM {}\n", image.split_whitespace().collect::<String>()))?;
    }
    let rubric_notes;
    (task.rubric, rubric_notes) = rubrics::read(&task.verifier)?;
    notes.extend(rubric_notes);

    // Exports are written in the current schema.
    for version in ["/version", "/schema_version"] {
        json::take(&mut config, version, |_| Some(()));
    }
    let gaps = [
        (!steps.is_empty(), "It has several steps, which the studio cannot run. prompt.md holds all their prompts."),
        (!task.image.contains(DOCKERFILE), "It has no Dockerfile and names no image. Set `image` under [environment]."),
        (
            task.image.contains(COMPOSE),
            "The studio starts only the main container, and none of image/docker-compose.yaml's others.",
        ),
        (!task.verifier.contains(TEST), "It has no tests/test.sh, so nothing grades it yet."),
        (
            task.verifier.contains(DOCKERFILE),
            "The studio runs the verifier in the task's image, not in that of verifier/Dockerfile.",
        ),
        (!task.solver.contains(SOLVE), "It has no solution/solve.sh, so there is no reference yet."),
        (
            !json::leaves(&config["verifier"]["env"]).is_empty(),
            "The verifier's variables, keys among them, are not set in the studio's sandboxes.",
        ),
    ];
    notes.extend(
        [download("verifier", &task.verifier, TEST)?, download("solver", &task.solver, SOLVE)?].into_iter().flatten(),
    );
    notes.extend(gaps.into_iter().filter(|(applies, _)| *applies).map(|(_, gap)| gap.to_owned()));
    notes.extend(unmapped(config::absorb(config, &mut task.file)));
    // Even an empty table says that the task came with Harbor settings of its own.
    task.file.imported.entry(IMPORTED.to_owned()).or_insert_with(|| serde_json::json!({"schema_version": "1.4"}));

    let mapped = [CONFIG, INSTRUCTION, RECEIPT, "environment", "tests", "solution"];
    files.retain(|path, _| !path.to_text().split('/').next().is_some_and(|top| mapped.contains(&top)));
    imported.keep_unmapped(files)?;
    Ok(imported)
}

/// Harbor leaves the network open unless a task closes it, and many verifiers install their test runner as they start.
fn download(folder: &str, files: &Tree, name: &str) -> Result<Option<String>> {
    let script = files.get(name).map(|entry| entry.blob.read_text()).transpose()?.unwrap_or_default();
    let fetches = |line: &str| !line.trim().starts_with('#') && FETCHERS.iter().any(|words| line.contains(words));
    let advice = "Move that into image/Dockerfile, or list its `hosts` under [environment]";
    let note =
        |index: usize| format!("{folder}/{name}:{} seems to download, and has no network here. {advice}.", index + 1);
    Ok(script.lines().position(fetches).map(note))
}

fn prompts_of(steps: &[String], files: &Tree, dir: &Path) -> Result<String> {
    let prompt = |step: &String| {
        let text = text_of(files, &format!("steps/{step}/{INSTRUCTION}"), dir)?.unwrap_or_default();
        Ok(format!("# {step}\n\n{}\n", text.trim_end()))
    };
    Ok(steps.iter().map(prompt).collect::<Result<Vec<_>>>()?.join("\n"))
}

fn unmapped(keys: Vec<String>) -> Option<String> {
    let note = "These settings have no place here. They are in [imported.harbor], and an export writes them back";
    (!keys.is_empty()).then(|| format!("{note}: {}.", keys.join(", ")))
}
