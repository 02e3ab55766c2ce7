//! What the end-to-end tests share.

pub mod peer;
mod world;

pub use world::{Run, World};
