//! What the end-to-end tests share.

pub mod peer;
mod providers;
pub mod podman;
mod world;

pub use taskwright_model::Protocol;
pub use taskwright_provider::scripted;
pub use world::{Run, World};
