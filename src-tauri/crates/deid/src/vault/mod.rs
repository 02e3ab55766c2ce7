//! The vault: originals and name maps, kept in the user's own folder and never in a studio.
//!
//! Each source has a folder, `sources/ID/`, which holds all that is known about it. `source.json` is written last,
//! so a kill leaves the old record or the new.

mod backup;
mod import;
mod source;
mod vendor;

use std::path::{Path, PathBuf};

use taskwright_library::Store;
use taskwright_library::files::{self, Lock};
use taskwright_model::{Digest, Error, Private, Result, Tree, text};

pub use source::*;

const RECORD: &str = "source.json";
const STORE: &str = "store";
const HISTORY: &str = "history.git";
const COMMIT_IDS: &str = "commits.txt";

#[derive(Clone, Debug)]
pub struct Vault {
    root: PathBuf,
}

impl Vault {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    /// Held while a source or its map changes. Take it before a studio's own lock, and never twice.
    pub fn lock(&self) -> Result<Lock> {
        Lock::wait(&self.root.with_extension("lock"))
    }

    /// In order of name.
    pub fn sources(&self) -> Result<Vec<Source>> {
        let ids = files::names_in(&self.sources_dir())?;
        let mut sources = ids.iter().filter_map(|id| self.find(id).transpose()).collect::<Result<Vec<_>>>()?;
        sources.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(sources)
    }

    /// The source with this name or id.
    pub fn source(&self, name: &str) -> Result<Source> {
        let sources = self.sources()?;
        if let Some(source) = sources.iter().find(|source| source.name == name || source.id == name) {
            return Ok(source.clone());
        }
        let hint = match text::nearest(name, sources.iter().map(|source| source.name.as_str())) {
            Some(nearest) => format!("The nearest is `{nearest}`. `taskwright source list` shows them all."),
            None => "The vault is empty. Add a source with `taskwright import PATH --name NAME`.".to_owned(),
        };
        Err(Error::not_found(format!("there is no source `{name}`")).hint(hint))
    }

    /// The source with this id, if it is here. The id may come from a shared studio.
    pub fn find(&self, id: &str) -> Result<Option<Source>> {
        let dir = self.sources_dir().join(id);
        let is_id = !id.is_empty() && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        if is_id && dir.is_dir() { read_record(&dir) } else { Ok(None) }
    }

    pub fn save(&self, source: &Source) -> Result<()> {
        files::write_json(&self.dir(source).join(RECORD), source)
    }

    pub fn dir(&self, source: &Source) -> PathBuf {
        self.sources_dir().join(&source.id)
    }

    /// The original trees.
    pub fn store(&self, source: &Source) -> Store {
        Store::new(self.dir(source).join(STORE))
    }

    pub fn tree(&self, source: &Source, tree: Digest) -> Result<Private<Tree>> {
        self.store(source).get(tree).map(Private::new)
    }

    pub fn head_tree(&self, source: &Source) -> Result<Private<Tree>> {
        self.tree(source, source.head)
    }

    /// The full id of every commit in the source's history.
    pub fn commit_ids(&self, source: &Source) -> Result<Vec<String>> {
        let listed = files::read_text(&self.dir(source).join(COMMIT_IDS))?.unwrap_or_default();
        Ok(listed.lines().map(str::to_owned).collect())
    }

    /// Deletes the originals, the history and the map.
    pub fn forget(&self, source: &Source) -> Result<()> {
        let _changing = self.lock()?;
        files::discard(&self.dir(source))?;
        self.clear_unfinished()
    }

    /// Deletes what a kill left half made, which may hold originals. Only safe while the lock is held.
    fn clear_unfinished(&self) -> Result<()> {
        let inside = std::fs::read_dir(self.sources_dir()).into_iter().flatten().flatten();
        let mut unfinished = inside.filter(|entry| entry.file_name().to_string_lossy().starts_with(files::UNFINISHED));
        unfinished.try_for_each(|entry| files::remove(&entry.path()))
    }

    pub(crate) fn sources_dir(&self) -> PathBuf {
        self.root.join("sources")
    }
}

fn read_record(dir: &Path) -> Result<Option<Source>> {
    let path = dir.join(RECORD);
    match files::read_json::<Source>(&path)? {
        Some(source) if source.revision(source.head).is_none() || !dir.ends_with(&source.id) => {
            Err(Error::invalid("is damaged: it does not describe the source that it is kept with")
                .in_file(path)
                .hint("Restore the vault from a backup, or delete this source's folder and import it again."))
        }
        source => Ok(source),
    }
}
