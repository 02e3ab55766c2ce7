//! Harbor, SWE-bench and plain folders, in and out.
//!
//! Every format is the same three parts in another arrangement: what the agent gets, a grader that runs without
//! Taskwright, and the reference solution. Writers and readers work on trees; only `delivery`, `import` and `engine`
//! touch the disk.

mod dataset;
mod delivery;
pub mod engine;
mod export;
mod grader;
mod harbor;
mod import;
mod json;
mod plain;
mod receipt;
mod record;
mod solution;
mod swe_bench;

pub use dataset::Dataset;
pub use delivery::Delivery;
pub use export::{ExportFormat, ExportNetwork, ExportSide, Package, Parcel, Shipment};
pub use import::{Found, Imported, find_tasks};
pub use receipt::{NamesChecked, RECEIPT, Receipt};
