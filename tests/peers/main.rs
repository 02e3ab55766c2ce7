//! Taskwright beside the real programs and packages that it works with. `make test-peers` runs these.

mod containers;
mod corpus;
mod examples;
mod figures;
mod formats;
mod harnesses;
mod package_clients;
mod renaming;
mod whole_job;

use taskwright_test_support::World;

pub fn world() -> World {
    World::new(env!("CARGO_BIN_EXE_taskwright"))
}
