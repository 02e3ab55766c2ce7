use std::fs;

use taskwright_library::Home;
use taskwright_model::{AttemptKind, Digest, ErrorCode, Host, Task, TaskFile, Tree, tags};
use tempfile::TempDir;

use super::working_copy::CaptureTarget;
use crate::Studio;

const PROMPT: &str = "The totals are wrong.\n";

/// A studio with the task `sum`.
pub fn studio_with_task() -> (TempDir, Studio) {
    let dir = tempfile::tempdir().unwrap();
    let home = Home::open(&dir.path().join("home")).unwrap();
    let studio = Studio::init(&dir.path().join("studio"), home, Host::default()).unwrap();
    let mut task = Task::new("sum", TaskFile::titled("Sum"));
    task.prompt = PROMPT.into();
    task.workspace = Tree::of([("app/sum.py", "total = 1 - 1\n")]).unwrap();
    studio.library().create_task(&task).unwrap();
    (dir, studio)
}

fn path(studio: &Studio, file: &str) -> std::path::PathBuf {
    studio.library().task_dir("sum").unwrap().join(file)
}

#[test]
fn a_save_never_overwrites_an_outside_edit() {
    let (_dir, studio) = studio_with_task();
    fs::write(path(&studio, "prompt.md"), "Theirs\r\n").unwrap();

    let saved = studio.save_task_file("sum", "prompt.md", "Mine\n", &Some(PROMPT.into())).unwrap();
    assert_eq!((saved.collision, saved.file.text.as_deref()), (true, Some("Theirs\n")));

    assert!(!studio.save_task_file("sum", "prompt.md", "Both\n", &saved.file.text).unwrap().collision);
    assert_eq!(fs::read_to_string(path(&studio, "prompt.md")).unwrap(), "Both\r\n");
    assert!(studio.save_task_file("sum", "../../taskwright.toml", "", &None).is_err());
}

#[test]
fn settings_keep_their_comments_and_a_half_edited_file_shows_its_line() {
    let (_dir, studio) = studio_with_task();
    fs::write(path(&studio, "task.toml"), "format = 1\ntitle = \"Sum\" # for now\n").unwrap();
    let base = studio.task_draft("sum").unwrap().file.unwrap();
    studio.save_task_settings("sum", &TaskFile::titled("Add up"), &base).unwrap();
    let text = studio.read_task_file("sum", "task.toml").unwrap().text;
    assert_eq!(text.as_deref(), Some("format = 1\ntitle = \"Add up\" # for now\n"));
    assert_eq!(
        studio.save_task_settings("sum", &TaskFile::titled("Late"), &base).unwrap_err().code,
        ErrorCode::Conflict
    );

    let saved = studio.save_task_file("sum", "task.toml", "format = 1\ntitle = \"Add", &text).unwrap();
    assert_eq!(saved.file.error.unwrap().line, Some(2));
    assert!(studio.task_draft("sum").unwrap().file_error.is_some());
}

#[test]
fn history_joins_a_sitting_and_brings_back_what_was_deleted() {
    let (_dir, studio) = studio_with_task();
    studio.save_task_file("sum", "answer.md", "A", &None).unwrap();
    studio.save_task_file("sum", "answer.md", "An answer", &Some("A".into())).unwrap();
    studio.delete_task_file("sum", "answer.md").unwrap();

    let history = studio.task_history("sum").unwrap();
    assert_eq!(history.len(), 3);
    assert_eq!(studio.version_diff("sum", &history[0].version).unwrap().len(), 1);
    studio.restore_version("sum", &history[1].version).unwrap();
    assert_eq!(studio.library().task("sum").unwrap().answer.as_deref(), Some("An answer"));
    studio.restore_version("sum", &history[0].version).unwrap();
    assert!(!path(&studio, "answer.md").exists());
}

#[test]
fn history_never_keeps_a_secret_that_was_typed() {
    let (_dir, studio) = studio_with_task();
    let token = format!("ghp_{}", &Digest::of("made up").to_string()[..36]);
    let typed = format!("My token is {token}\n");
    studio.save_task_file("sum", "prompt.md", &typed, &Some(PROMPT.into())).unwrap();
    assert_eq!(studio.library().task("sum").unwrap().prompt, typed);

    let history = studio.task_history("sum").unwrap();
    assert_eq!(history.len(), 2);
    studio.restore_version("sum", &history[0].version).unwrap();
    assert_eq!(studio.library().task("sum").unwrap().prompt, "My token is [withheld]\n");
}

#[test]
fn work_in_a_working_copy_becomes_solution_tests_and_tags() {
    let (_dir, studio) = studio_with_task();
    let copy = studio.working_copy("sum").unwrap();
    assert!(studio.capture_work("sum", &CaptureTarget::Both).is_err());
    fs::write(copy.join("app/sum.py"), "total = 1 + 1\n").unwrap();
    fs::write(copy.join("test_sum.py"), "assert total == 2\n").unwrap();
    studio.working_copy("sum").unwrap();
    assert_eq!(studio.capture_work("sum", &CaptureTarget::Both).unwrap(), ["hidden/test_sum.py", "solution.patch"]);

    fs::write(copy.join("app/sum.py"), "total = 2\n").unwrap();
    studio.capture_work("sum", &CaptureTarget::Attempt { attempt: AttemptKind::Bad, name: "fixed".into() }).unwrap();
    let attempt = fs::read_to_string(path(&studio, "attempts/bad/fixed.patch")).unwrap();
    assert!(attempt.contains("+total = 2") && !attempt.contains("test_sum"), "{attempt}");
    assert_eq!(fs::read_to_string(studio.working_copy("sum").unwrap().join("app/sum.py")).unwrap(), "total = 1 + 1\n");

    let suggested = studio.suggest_tags("sum").unwrap();
    assert_eq!(suggested.iter().map(|it| &it.tag[..]).collect::<Vec<_>>(), tags::NAMES);
    let values: Vec<_> = suggested.iter().map(|it| &it.value[..]).collect();
    assert_eq!(values, ["developer", "bug-fix", "fix", "modify", "backend", "L1", "easy", "synthetic"]);
}
