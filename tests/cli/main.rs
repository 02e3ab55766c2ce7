//! The real `taskwright` program, end to end.

mod agents;
mod crashes;
mod deid;
mod demo;
mod formats;
mod generated;
mod judging;
mod released;
mod sources;
mod studio;
mod suites;
mod validation;

use taskwright_test_support::World;

fn world() -> World {
    World::new(env!("CARGO_BIN_EXE_taskwright"))
}
