//! Finds private names and secrets, rewrites them, and guards the way out.

pub mod vault;
pub mod verify;
