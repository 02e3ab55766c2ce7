//! What the end-to-end tests share.

pub mod corpus;
pub mod peer;
pub mod podman;
mod providers;
mod world;

pub use taskwright_model::Protocol;
pub use taskwright_provider::scripted;
pub use world::{Run, World};
