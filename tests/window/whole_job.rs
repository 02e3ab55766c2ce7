//! From a first look at a repository to an export, by keyboard alone, with every screen inspected on the way.

use crate::driver::Window;
use crate::{company, wait_for, world};

const TASK: &str = "bill-every-started-kilo";
const PROMPT: &str = "Support says that light parcels are going out for free. Can you find out why and fix it?";

#[test]
fn the_whole_job_by_keyboard_alone() {
    let world = world();
    company::set_up(&world);
    let window = Window::open(&world, &[&world.studio()]);
    window.sees("No tasks yet").inspect("empty-library");

    window.next_step("Import a repository").focus_is_on("Repository").types(world.path("parcels").to_str().unwrap());
    window.sees("The newest commit").inspect("import").submit();
    window.sees("Fix billing for a started kilo").sees("math.ceil").inspect("source");

    de_identify(&window);
    author(&window);
    let task = format!("studio/tasks/{TASK}");
    assert_eq!(world.read(format!("{task}/prompt.md")), PROMPT);
    assert!(world.read(format!("{task}/solution.patch")).contains("+    return math.ceil(grams / 1000)"));

    validate(&window);

    window.press("ctrl+5").sees("1 thing stands in the way").tab_to("Export although").press("space");
    window.sees("Ready to export").inspect("export").press("alt+2").sees("instruction.md").inspect("export-files");
    window.next_step("Export").focus_is_on("Folder").types(world.path("out").to_str().unwrap()).submit();
    window.sees("Exported to");
    assert!(world.read(format!("out/{TASK}/instruction.md")).contains(PROMPT));
    for folder in ["out", "studio"] {
        for private in [company::NAME, "Quilla"] {
            assert_eq!(world.files_holding(folder, private), [""; 0], "{private} is in {folder}");
        }
    }

    window.command("Suite").sees("Pass rate").sees("Scripted").inspect("suite");
    window.press("alt+2").sees("Complexity").inspect("coverage");
    window.command("Settings").sees("Sandboxes").inspect("settings");
    window.command("Library").sees("Unproven").command("Archive the task");
    wait_for("the task to be archived", || world.read(format!("{task}/task.toml")).contains("archived").then_some(()));
}

fn de_identify(window: &Window) {
    window.next_step("De-identify").focus_is_on("Terms").types(company::NAME).inspect("terms").next_step("Scan");
    window.focus_is_on("Findings").press("end").press("k").sees("Kept").press("u").no_longer_sees("Kept");
    window.press("/").types("no such thing").sees("No finding matches").press("escape").no_longer_sees("No finding");
    window.tab_to("Findings, worst first").press("home").sees("Keep this one").inspect("de-identify");
    window.next_step("Accept").next_step("Rewrite").sees("No removed name and no secret is left");
    window.next_step("Run gate and tests").sees("Every test that passed still passes").inspect("proof");
}

fn author(window: &Window) {
    window.next_step("Choose a commit").next_step("Start from this commit");
    window.focus_is_on("Title").types("Bill every started kilo").submit().focus_is_on("Prompt");

    window
        .types(company::NAME)
        .until("the private name to be underlined", "return !!document.querySelector('.cm-lintRange-error')");
    window.sees("Use pseudonyms").press("alt+p").no_longer_sees(company::NAME);
    window.press("ctrl+a").types(PROMPT).sees("Saved").sees("Take 6 suggestions").command("Take the suggested tags");
    window.no_longer_sees("suggestions").no_longer_sees("Private term");

    window.press("alt+r").focus_is_on("Criterion").types("Rounds every weight up, and not only the light ones.");
    window.press("shift+tab").press("enter").tab_to("Check").types("grep -q math.ceil */rates.py").sees("Saved");
    window.inspect("author").press("alt+2").sees("test_a_light_parcel_is_not_free").inspect("files");
    window.press("alt+3").sees("Test command").inspect("environment");
    window.press("alt+4").sees("The agent gets this prompt").no_longer_sees("solution.patch").inspect("agent-view");
}

fn validate(window: &Window) {
    window.next_step("Validate").next_step("Start").sees("What leaves this machine").inspect("start").submit();
    window.sees("3 of 3 passed").sees("0 of 3 passed").no_longer_sees("Cancel");
    // A script proves nothing about a model, however its trials end.
    window
        .sees("Unproven")
        .sees("Scripted")
        .sees("2 target tests and 1 guard test")
        .until("every trial's column", "return document.querySelectorAll('.outcomes .cell').length === 6")
        .inspect("validate");

    window.tab_to("careful, trial 1: Pass").press("right").press("right").press("right").press("down");
    window.focus_is_on("hasty, trial 1: Not met").press("enter").sees("280 != 420");
    window.press("alt+1").sees("Light parcels round to nothing").inspect("trial");
    window.press("alt+2").sees("max(1, round(grams / 1000))").inspect("diff");
}
