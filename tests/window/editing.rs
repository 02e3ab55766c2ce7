//! The author and another editor, at work on the same files.

use std::fs::File;

use taskwright_test_support::World;

use crate::driver::Window;
use crate::{wait_for, world};

const PROMPT: &str = "studio/tasks/sum/prompt.md";
const TASK_FILE: &str = "studio/tasks/sum/task.toml";

fn open_task() -> (World, Window) {
    let world = world();
    let settings = "format = 1\ntitle = \"Sum\" # for now\n";
    world.task("sum", &[("task.toml", settings), ("prompt.md", "The total is wrong."), ("workspace/sum.py", "")]);
    let window = Window::open(&world, &[&world.studio()]);
    window.focus_is_on("Tasks").press("enter").focus_is_on("Prompt").sees("The total is wrong.");
    (world, window)
}

#[track_caller]
fn is_saved(world: &World, path: &str, text: &str) {
    wait_for(&format!("{path} to hold `{text}`"), || world.read(path).contains(text).then_some(()));
}

#[test]
fn an_outside_edit_appears_and_one_that_collides_opens_a_merge() {
    let (world, window) = open_task();
    world.write(PROMPT, "合计不对。");
    window.sees("合计不对。").no_longer_sees("The total is wrong.");

    // While the test holds the studio's lock the window cannot save, so the typing is sure to be unsaved.
    world.write("studio/.taskwright/locks/write", "");
    let lock = File::open(world.path("studio/.taskwright/locks/write")).unwrap();
    lock.lock().unwrap();
    window.press("ctrl+end").types(" Typed here.").sees("Typed here.");
    world.write(PROMPT, "合计不对。 Written outside.");
    lock.unlock().unwrap();

    window.sees("was changed outside while you typed").sees("Written outside.").inspect("collision");
    assert_eq!(world.read(PROMPT), "合计不对。 Written outside.");
    window.tab_to("Save the merge").press("enter");
    is_saved(&world, PROMPT, "合计不对。 Typed here.\n合计不对。 Written outside.");

    window.command("History").sees("from outside").inspect("history");
}

#[test]
fn a_form_keeps_comments_and_a_half_edited_file_shows_its_error_in_place() {
    let (world, window) = open_task();
    window.tab_to("Title").press("end").types(" the cart");
    is_saved(&world, TASK_FILE, "title = \"Sum the cart\" # for now");

    window.sees("Saved");
    world.append(TASK_FILE, "titel = \"Twice\"\n");
    window.sees("task.toml:3").inspect("broken-file").tab_to("Mend it").press("enter").focus_is_on("task.toml");
    window.until(
        "the line to be underlined",
        "return document.querySelector('.cm-lintRange-error')?.textContent.startsWith('titel')",
    );
    window.press("home").types("# ").no_longer_sees("task.toml:3");
    is_saved(&world, TASK_FILE, "# titel");
}
