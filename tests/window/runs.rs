//! Long work, and what agents and repositories say.

use std::process::Stdio;

use taskwright_test_support::World;

use crate::driver::Window;
use crate::world;

const MARKUP: &str = "<img src=x onerror=window.ran=1>";

/// A sound task, and one agent that runs `command`.
fn studio_with(command: &str) -> World {
    let world = world();
    let agent = format!("[agents.mine]\nharness = \"command\"\ncommand = '''{command}'''\n");
    world.write("studio/taskwright.toml", format!("format = 1\n[validation]\ntrials = 1\nrepeats = 1\n{agent}"));
    let tests = "[tests]\nmode = \"exit-code\"\ncommand = \"grep -qx 2 total\"\n";
    world.task(
        "sum",
        &[
            ("task.toml", &format!("format = 1\ntitle = \"{MARKUP} title\"\n{tests}")),
            ("prompt.md", &format!("{MARKUP} The total should be 2. <script>window.ran=1</script>")),
            ("workspace/total", "1\n"),
            (&format!("workspace/{MARKUP}.txt"), ""),
            ("solution.patch", "--- a/total\n+++ b/total\n@@ -1 +1 @@\n-1\n+2\n"),
        ],
    );
    world
}

fn open_task(world: &World) -> Window {
    let window = Window::open(world, &[&world.studio()]);
    window.focus_is_on("Tasks").press("enter").focus_is_on("Prompt");
    window
}

#[test]
fn a_cancelled_run_stops_and_counts_for_nothing() {
    let world = studio_with("sleep 3000");
    let window = open_task(&world);
    window.next_step("Validate").next_step("Start").sees("1 to run").submit();
    window.sees("Running. Open it to watch.").inspect("running");

    // The window is free meanwhile, and the run goes on wherever the author is.
    window.command("Settings").sees("Providers").sees("Validating sum");
    window
        .command("Close the window")
        .focus_is_on("Close the window?")
        .sees("Validating sum will stop")
        .press("escape");
    window.no_longer_sees("will stop").command("Back").command("Cancel the run");
    window.no_longer_sees("Validating sum").no_longer_sees("Running.").next_step("Start").sees("1 to run");
    assert_eq!(world.run(["--json", "check"]).json()["tasks"][0]["trials"], serde_json::json!([]));
}

#[test]
fn a_run_from_the_command_line_shows_up_and_markup_stays_text() {
    let world = studio_with(&format!("echo \"{MARKUP} said the agent\"; touch \"{MARKUP}.new\""));
    let window = open_task(&world);
    let is_text = |text: &str| {
        window.sees(text);
        let elements = "document.querySelectorAll('body img[src=x], body script').length";
        assert_eq!(window.script(&format!("return [{elements}, 'ran' in window]")), serde_json::json!([0, false]));
    };
    is_text(&format!("{MARKUP} title"));
    is_text("<script>window.ran=1</script>");
    window.press("alt+4");
    is_text(&format!("{MARKUP}.txt"));

    window.press("ctrl+4").sees("Draft");
    assert!(world.taskwright().arg("validate").stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
    window.sees("0 of 1 passed").tab_to("mine, trial 1").press("enter");
    is_text(&format!("{MARKUP} said the agent"));
    window.press("alt+2");
    is_text(&format!("{MARKUP}.new"));
}
