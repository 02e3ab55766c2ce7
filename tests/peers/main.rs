//! Taskwright beside the real programs and packages that it works with. `make test-peers` runs these.

mod containers;
mod examples;
mod package_clients;
mod harnesses;
mod formats;
mod whole_job;

use taskwright_test_support::World;

pub fn world() -> World {
    World::new(env!("CARGO_BIN_EXE_taskwright"))
}
