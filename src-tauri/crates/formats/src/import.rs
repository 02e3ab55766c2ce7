//! Finds the tasks under a path, whatever format each is in.

use std::path::{Path, PathBuf};

use taskwright_grade::listed;
use taskwright_library::{files, folder, task_folder};
use taskwright_model::{At, Error, FileMode, Result, Task, TaskFile, TestMode, Tests, Tree};
use walkdir::WalkDir;

use crate::{ExportFormat, harbor, plain, swe_bench};

/// Where a task's folder keeps the files that had no place in it.
const UNMAPPED: &str = "imported";
const TITLE_LETTERS: usize = 80;
const STOCK_WORDS: [&str; 10] =
    ["background", "context", "description", "instructions", "overview", "problem", "statement", "task", "the", "your"];

pub struct Imported {
    pub task: Task,
    /// Further files for the task's folder.
    pub extra: Tree,
    pub format: ExportFormat,
    /// What could not be mapped, and where it went.
    pub notes: Vec<String>,
}

/// One task, or why it could not be read.
pub struct Found {
    pub from: PathBuf,
    pub imported: Result<Imported>,
}

/// Reads each task only when it is asked for, so a tree of thousands never sits in memory.
pub fn find_tasks(path: &Path) -> Result<impl Iterator<Item = Found>> {
    let root = path.canonicalize().at(path)?;
    let is_hidden = |name: &str| name.starts_with('.') || name == "node_modules";
    let walk = WalkDir::new(&root).sort_by_file_name().into_iter();
    let mut walk = walk.filter_entry(|item| item.depth() == 0 || !is_hidden(&item.file_name().to_string_lossy()));
    let mut places = Vec::new();
    while let Some(item) = walk.next() {
        let item = item.map_err(std::io::Error::from).at(path)?;
        let place = item.path();
        let format = match item.file_type() {
            kind if kind.is_file() && (item.depth() == 0 || swe_bench::holds_records(place)) => ExportFormat::SweBench,
            kind if !kind.is_dir() => continue,
            _ if harbor::is_task(place) => ExportFormat::Harbor,
            _ if swe_bench::is_export(place) => ExportFormat::SweBench,
            _ if plain::is_project(place) => ExportFormat::Plain,
            _ => continue,
        };
        if item.file_type().is_dir() {
            walk.skip_current_dir();
        }
        places.push((item.into_path(), format));
    }
    if places.is_empty() {
        let hint = "Give a Harbor task (task.toml and instruction.md), SWE-bench records (.json or .jsonl), a project \
            with environment/ and grader/, or a folder of these.";
        return Err(Error::not_found("holds no task in a format that can be imported").in_file(path).hint(hint));
    }
    let is_tree = root.is_dir();
    Ok(places.into_iter().flat_map(move |(from, format)| {
        let tasks = read(&from, format, is_tree).unwrap_or_else(|error| vec![Err(error)]);
        tasks.into_iter().map(move |imported| Found { from: from.clone(), imported })
    }))
}

fn read(place: &Path, format: ExportFormat, is_tree: bool) -> Result<Vec<Result<Imported>>> {
    if place.is_file() {
        return swe_bench::read_records(place, is_tree);
    }
    let id = id_from(&place.file_name().unwrap_or_default().to_string_lossy());
    let files = folder::read(place)?;
    match format {
        ExportFormat::Harbor => Ok(vec![harbor::read(&id, files, place)]),
        ExportFormat::SweBench => Ok(vec![swe_bench::read_export(&id, files, place)]),
        ExportFormat::Plain => plain::read(&id, files, place),
    }
}

/// `name`, less what a task's id cannot hold.
pub(crate) fn id_from(name: &str) -> String {
    let id = name.replace(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter), "-");
    let id = id.trim_start_matches(|letter: char| !letter.is_alphanumeric());
    if id.is_empty() { "task".to_owned() } else { id[..id.floor_char_boundary(110)].to_owned() }
}

/// A text file of a task that is being read. A link is followed only within that task.
pub(crate) fn text_of(files: &Tree, path: &str, dir: &Path) -> Result<Option<String>> {
    let Some(entry) = files.get(path) else { return Ok(None) };
    if entry.mode != FileMode::Link {
        return files::decode_text(&entry.blob.read()?, &dir.join(path)).map(Some);
    }
    match dir.join(path).canonicalize() {
        Ok(target) if target.starts_with(dir) => files::read_text(&target),
        _ => Err(Error::invalid("is a link that leaves the task")
            .in_file(dir.join(path))
            .hint("Replace it with the file.")),
    }
}

impl Imported {
    pub(crate) fn with_own_verifier(id: &str, title: Option<String>, prompt: String, format: ExportFormat) -> Self {
        let title = first_words(title.as_deref().unwrap_or(&prompt)).unwrap_or_else(|| id.to_owned());
        let tests = Tests { mode: TestMode::Verifier, ..Tests::default() };
        let task = Task { prompt, ..Task::new(id, TaskFile { tests: Some(tests), ..TaskFile::titled(title) }) };
        Self { task, extra: Tree::default(), format, notes: Vec::new() }
    }

    pub(crate) fn keep_unmapped(&mut self, files: Tree) -> Result<()> {
        if !files.is_empty() {
            let names = listed(&files.paths().collect::<Vec<_>>());
            self.notes.push(format!("Kept in {UNMAPPED}/, which nothing reads or exports: {names}."));
            self.extra.overlay(&files.within(UNMAPPED)?);
        }
        Ok(())
    }

    /// The task's whole folder.
    pub fn folder(&self) -> Result<Tree> {
        let mut files = task_folder::files_of(&self.task)?;
        files.overlay(&self.extra);
        Ok(files)
    }
}

/// The first line that says something: no code, tag, path, canary, lead-in or stock heading.
fn first_words(text: &str) -> Option<String> {
    let is_stock = |line: &str| line.split_whitespace().all(|word| STOCK_WORDS.contains(&&*word.to_lowercase()));
    let prose = text.split("```").step_by(2).flat_map(str::lines);
    let line = prose.map(|line| line.trim_matches(['#', '*', '-']).trim()).find(|line| {
        line.starts_with(char::is_alphanumeric) && !line.contains("canary") && !line.ends_with(':') && !is_stock(line)
    })?;
    match line.char_indices().nth(TITLE_LETTERS) {
        Some((end, _)) => Some(format!("{}…", line[..end].trim_end())),
        None => Some(line.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_the_first_line_that_says_something() {
        let prompt = "<files>\n# Your Task\n```sh\n# set up\nset -e\n```\nConsider this:\n## Mend the clock ##\nMore.";
        assert_eq!(first_words(prompt).as_deref(), Some("Mend the clock"));
    }
}
