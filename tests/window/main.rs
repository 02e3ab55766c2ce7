//! The real window, driven over WebDriver under Xvfb.

mod company;
mod desktop;
mod driver;
mod editing;
mod first_launch;
mod inspection;
mod judging;
mod runs;
mod whole_job;

use std::thread::sleep;
use std::time::{Duration, Instant};

use taskwright_test_support::World;

/// Long enough for a busy machine. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

fn world() -> World {
    let mut world = World::new(env!("CARGO_BIN_EXE_taskwright"));
    world.set_env("TASKWRIGHT_SEED", "window");
    world
}

fn try_for<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let found = attempt();
        if found.is_some() || Instant::now() > deadline {
            return found;
        }
        sleep(Duration::from_millis(50));
    }
}

#[track_caller]
fn wait_for<T>(what: &str, attempt: impl FnMut() -> Option<T>) -> T {
    let Some(found) = try_for(attempt) else { panic!("waited in vain for {what}") };
    found
}
