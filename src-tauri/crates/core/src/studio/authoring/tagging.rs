//! Tags that follow from the repository and the patch, and how each role asks.

use serde::{Deserialize, Serialize};
use taskwright_model::text::counted;
use taskwright_model::{Error, Result, Task, TestMode};
use taskwright_snapshot::patch::{FilePatch, Patch};
use taskwright_snapshot::{is_test_path, survey};
use ts_rs::TS;

use crate::Studio;
use crate::api::operations;

operations! {
    suggest_tags(id: String) -> Vec<TagSuggestion>;
    role_guides() -> Vec<RoleGuide>;
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct TagSuggestion {
    pub tag: String,
    pub value: String,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RoleGuide {
    pub role: String,
    /// How such a person asks.
    pub asks: String,
    pub example: String,
}

#[derive(Deserialize)]
struct Guidance {
    roles: Vec<RoleGuide>,
    topics: Vec<Topic>,
    surfaces: Vec<Surface>,
}

/// What a request is about, told by words in its title or prompt.
#[derive(Deserialize)]
struct Topic {
    words: Vec<String>,
    category: String,
    intent: String,
    role: String,
}

/// Where a change is, told by a folder or an extension in its paths.
#[derive(Deserialize)]
struct Surface {
    value: String,
    marks: Vec<String>,
}

fn guidance() -> Result<Guidance> {
    toml::from_str(include_str!("guidance.toml")).map_err(Error::internal)
}

fn suggestion(tag: &str, value: &str, reason: impl Into<String>) -> TagSuggestion {
    TagSuggestion { tag: tag.into(), value: value.into(), reason: reason.into() }
}

impl Studio {
    pub fn role_guides(&self) -> Result<Vec<RoleGuide>> {
        Ok(guidance()?.roles)
    }

    pub fn suggest_tags(&self, id: &str) -> Result<Vec<TagSuggestion>> {
        let (task, guidance) = (self.library.task(id)?, guidance()?);
        let changes = Patch::parse(&task.solution).map(|patch| patch.files).unwrap_or_default();
        let survey = survey(&task.workspace)?;
        let size = format!("The workspace has {} of code.", counted(survey.lines_of_code, "line"));
        let mut suggestions = topic(&task, &guidance.topics);
        suggestions.extend(edit_mode(&task, &changes));
        suggestions.extend(surface(&changes, &guidance.surfaces));
        suggestions.push(suggestion("complexity", &survey.complexity, size));
        suggestions.extend(difficulty(&changes, survey.lines_of_code));
        suggestions.push(match (&task.file.clean_room_of, &task.file.source) {
            (Some(_), _) => suggestion("origin", "clean-room", "It names a source that it must share no code with."),
            (_, Some(_)) => suggestion("origin", "private", "It was made from a de-identified source."),
            _ => suggestion("origin", "synthetic", "It was not made from an imported source."),
        });
        Ok(suggestions)
    }
}

fn topic(task: &Task, topics: &[Topic]) -> Vec<TagSuggestion> {
    let text = format!(" {} {}", task.file.title, task.prompt).to_lowercase().replace(['\n', '(', '"', '`'], " ");
    let starts_a_word =
        |word: &&String| text.contains(&if word.is_ascii() { format!(" {word}") } else { word.to_string() });
    let scored = topics.iter().map(|topic| (topic, topic.words.iter().filter(starts_a_word).collect::<Vec<_>>()));
    let Some((topic, words)) = scored.rev().max_by_key(|(_, words)| words.len()).filter(|best| !best.1.is_empty())
    else {
        return Vec::new();
    };
    let reason = format!("The request says “{}”.", words[0]);
    let values = [("role", &topic.role), ("category", &topic.category), ("intent", &topic.intent)];
    values.map(|(tag, value)| suggestion(tag, value, &reason)).into()
}

fn edit_mode(task: &Task, changes: &[FilePatch]) -> Option<TagSuggestion> {
    let grades_tests = task.file.tests.as_ref().is_some_and(|tests| tests.mode == TestMode::TestsOnly);
    let (value, reason) = match changes {
        [] if task.answer.is_some() => ("no-edit", "The reference is a reply, with no patch."),
        [] => return None,
        _ if grades_tests || changes.iter().all(|file| is_test_path(&file.path().to_text())) => {
            ("tests-only", "The solution changes only tests.")
        }
        _ if changes.iter().all(|file| file.old.is_none()) => ("create", "The solution only adds files."),
        _ => ("modify", "The solution changes files that are already there."),
    };
    Some(suggestion("edit_mode", value, reason))
}

fn surface(changes: &[FilePatch], surfaces: &[Surface]) -> Option<TagSuggestion> {
    let surface_of = |file: &FilePatch| {
        let path = format!("/{}$", file.path()).to_lowercase();
        let marked = surfaces.iter().find(|surface| surface.marks.iter().any(|mark| path.contains(mark)));
        let unmarked = if is_test_path(&file.path().to_text()) { "tests" } else { "library" };
        (marked.map_or(unmarked, |surface| &surface.value), file.path().to_string())
    };
    let found: Vec<_> = changes.iter().map(surface_of).collect();
    let touches = |value: &str| found.iter().any(|(surface, _)| *surface == value);
    if touches("frontend") && touches("backend") {
        return Some(suggestion("surface", "full-stack", "The solution changes both the page and the server."));
    }
    let (value, path) = found.iter().find(|(surface, _)| !["docs", "tests"].contains(surface)).or(found.first())?;
    Some(suggestion("surface", value, format!("The solution changes {path}.")))
}

fn difficulty(changes: &[FilePatch], lines_of_code: usize) -> Option<TagSuggestion> {
    let lines: usize = changes.iter().map(|file| file.added().count() + file.removed().count()).sum();
    let signs = [changes.len() > 2, lines > 15, lines > 80, lines_of_code > 2_000, lines_of_code > 20_000];
    let value = match signs.into_iter().filter(|sign| *sign).count() {
        0 => "easy",
        1 | 2 => "medium",
        _ => "hard",
    };
    let size = format!("{} in {}", counted(lines, "changed line"), counted(changes.len(), "file"));
    (!changes.is_empty()).then(|| suggestion("difficulty", value, format!("A guess from {size}; trials will tell.")))
}
