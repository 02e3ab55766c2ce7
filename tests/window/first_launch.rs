//! What a new user meets before there is a studio.

use crate::driver::Window;
use crate::world;

#[test]
fn a_first_launch_opens_on_the_examples() {
    let mut world = world();
    world.write("user/.profile", "");
    world.set_env("HOME", world.path("user"));
    std::fs::remove_dir_all(world.studio()).unwrap();
    std::fs::create_dir(world.studio()).unwrap();

    let window = Window::open(&world, &[]);
    window.focus_is_on("Start with the examples").inspect("welcome").press("enter");
    window.focus_is_on("Tasks").sees("On this machine").inspect("library");
    assert!(world.path("user/Taskwright/tasks/charged-twice/prompt.md").exists());

    window.press("ctrl+k").focus_is_on("Type a command").inspect("palette").press("escape");
    window.focus_is_on("Tasks").press("ctrl+/").sees("Keyboard shortcuts").inspect("shortcuts").press("escape");
    window.focus_is_on("Tasks").press("enter").focus_is_on("Prompt").sees("What grading needs").inspect("example");
}
