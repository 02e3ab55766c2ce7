//! A commit, a folder or an archive to a stored tree, with an account of all that was left out.

mod archive;
mod commit;
mod filter;
mod folder;
mod hazards;
mod limits;
mod place;
#[cfg(all(test, unix))]
mod tests;

use taskwright_model::{Error, Result, Tree};

pub use archive::read_archive;
pub use commit::CommitReader;
pub(crate) use filter::Filter;
pub use folder::read_folder;
pub use hazards::{case_twins, is_case_blind};
pub use place::{Place, Taken, Wanted};

use crate::LeftOut;

#[derive(Clone, Debug, Default)]
pub struct Imported {
    /// Its contents are in the store that the reader was given.
    pub tree: Tree,
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<String>,
}

impl Imported {
    fn leave_out(&mut self, path: impl AsRef<[u8]>, reason: impl Into<String>) {
        let path = String::from_utf8_lossy(path.as_ref()).into_owned();
        self.left_out.push(LeftOut { path, reason: reason.into() });
    }

    /// Adds what the filter passed over and what the tree's shape warns of, and refuses an empty result.
    fn finish(mut self, filter: Filter) -> Result<Self> {
        if self.tree.is_empty() {
            let first = self.left_out.first().map(|first| format!(" (`{}` is left out: {})", first.path, first.reason));
            return Err(filter.why_nothing().unwrap_or_else(|| {
                Error::invalid(format!("holds no files to import{}", first.unwrap_or_default()))
                    .hint("Check that it is the one you meant.")
            }));
        }
        filter.account(&mut self);
        self.warnings.extend(hazards::warnings(&self.tree)?);
        self.left_out.sort();
        self.left_out.dedup();
        Ok(self)
    }
}
