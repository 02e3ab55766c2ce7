//! The real `taskwright` program, end to end.

mod agents;
mod formats;
mod sources;
mod studio;
mod validation;

use taskwright_test_support::World;

fn world() -> World {
    World::new(env!("CARGO_BIN_EXE_taskwright"))
}
