//! Repositories, folders and archives as content-addressed trees, and the diffs between them.

mod capture;
mod changes;
mod conventions;
mod disk;
mod git;
mod import;
mod one_commit;
mod origin;
pub mod patch;
mod promising;
mod recipe;
mod shared_code;
mod split;
mod survey;
mod vendoring;

pub use capture::{Baseline, Capture, capture, capture_keeping};
pub use changes::changed_files;
pub use conventions::{BUILD_FOLDERS, LITTER_MARKERS, LITTER_NAMES, LITTER_SUFFIXES, is_litter, is_test_path};
pub use git::{Commit, CommitSummary, History, Repository};
pub use import::{CommitReader, Imported, Place, Taken, Wanted, case_twins, is_case_blind, read_archive, read_folder};
pub use one_commit::init_repository;
pub use origin::{LeftOut, OriginKind, Person, Selection};
pub use promising::{CommitSuggestion, RANKED_COMMITS, promising_commits};
pub use recipe::{Recipe, suggest_recipe, suggest_recipe_for};
pub use shared_code::{SHARED_RUN_TOKENS, SharedRun, shared_runs};
pub use split::{Split, split};
pub use survey::{LanguageShare, Survey, survey};
pub use vendoring::{vendor, vendored_folder};
