//! Reads and writes the studio folder: atomic saves, locks and TOML that keeps its comments.

pub mod files;
pub mod folder;
mod home;
mod layout;
mod store;
pub mod task_folder;
pub mod toml_file;

pub use home::Home;
pub use layout::Library;
pub use store::Store;
