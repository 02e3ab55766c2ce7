//! A judge's verdicts, on the demo's task: their quotes, blind labels and an override.

use crate::driver::Window;
use crate::world;

#[test]
fn a_verdict_leads_to_its_quote_and_can_be_labelled_blind_or_overridden() {
    let mut world = world();
    let demo = world.run(["--json", "demo", "../demo"]).exits(0).json();
    world.set_env("TASKWRIGHT_HOME", demo["home"].as_str().unwrap());
    let window = Window::open(&world, &[&world.path("demo")]);
    window.focus_is_on("Tasks").press("enter").focus_is_on("Prompt").press("ctrl+4");

    window.sees("Does the judge agree with you?").command("Label the trials blind");
    window.sees("trial 1 of").no_longer_sees("scripted-judge says").inspect("blind-labels");
    window.tab_to("True").press("space").until("the label", "return document.activeElement.ariaChecked === 'true'");
    window.press("ctrl+4").sees("agrees on");

    window.tab_to("scripted-careful, trial 1: Pass").press("down").focus_is_on("scripted-careful, trial 1: Met");
    window.press("enter").sees("scripted-judge says true").inspect("verdict");
    window.tab_to("already gone out").press("enter").focus_is_on("The agent's reply");
    window.tab_to("Override to false").press("enter").focus_is_on("Why").types("It only hints at it.").submit();
    window.sees("Overridden").sees("It only hints at it.").sees("Fail");
}
