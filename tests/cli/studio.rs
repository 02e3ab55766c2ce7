//! Making and finding a studio.

use crate::world;

#[test]
fn outside_a_studio_the_error_says_how_to_make_one() {
    let world = world();
    let run = world.run(["-C", world.root().to_str().unwrap(), "task", "copy", "a", "b"]).exits(2);
    assert!(run.stderr.contains("is not a studio") && run.stderr.contains("taskwright init"), "{run}");
}

#[test]
fn init_leaves_an_existing_studio_as_it_is() {
    let world = world();
    world.write("studio/taskwright.toml", "format = 1 # mine\n");
    world.run(["init"]).exits(0);
    assert_eq!(world.read("studio/taskwright.toml"), "format = 1 # mine\n");
}

#[test]
fn a_newer_studio_is_refused_untouched() {
    let world = world();
    world.write("studio/taskwright.toml", "format = 2\nnovelty = true\n");
    let run = world.run(["task", "copy", "a", "b", "--json"]).exits(2);
    assert_eq!(run.json()["error"]["code"], "newer-format");
    assert_eq!(world.read("studio/taskwright.toml"), "format = 2\nnovelty = true\n");
}
