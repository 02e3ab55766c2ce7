//! Repositories, folders and archives as content-addressed trees, and the diffs between them.

mod capture;
mod conventions;
mod disk;
mod one_commit;
mod origin;
pub mod patch;
mod survey;

pub use capture::{Baseline, Capture, capture, capture_keeping};
pub use conventions::{BUILD_FOLDERS, LITTER_MARKERS, LITTER_NAMES, LITTER_SUFFIXES, is_litter, is_test_path};
pub use one_commit::init_repository;
pub use origin::{LeftOut, OriginKind, Person, Selection};
pub use survey::{LanguageShare, Survey, survey};
