//! Talks to models, and stands between a sandbox and its provider.

mod budget;
mod client;
mod conversation;
mod endpoint;
mod fault;
pub mod gateway;
pub mod keychain;
mod net;
mod prices;
pub mod scripted;
mod socket;
#[cfg(test)]
mod tests;
mod wire;
mod withhold;

pub use budget::Budget;
pub use client::Client;
pub use conversation::Conversation;
pub use endpoint::Endpoint;
pub use fault::Fault;
pub use gateway::Gateway;
pub use prices::{Price, Prices};
pub use wire::{Answer, Api, ToolCall, ToolOutput};
pub use withhold::withholding;
