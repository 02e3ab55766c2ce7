//! `$TASKWRIGHT_HOME`: what is the user's own and never goes into a studio.

use std::path::{Path, PathBuf};

use taskwright_model::{At, Providers, Result};

use crate::toml_file;

const RECENT: &str = "recent-studios.json";

#[derive(Clone, Debug)]
pub struct Home {
    root: PathBuf,
}

impl Home {
    /// Makes the folder if it is missing, and closes it to other users.
    pub fn open(root: &Path) -> Result<Self> {
        std::fs::create_dir_all(root).at(root)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            if root.metadata().at(root)?.permissions().mode() & 0o077 != 0 {
                std::fs::set_permissions(root, std::fs::Permissions::from_mode(0o700)).at(root)?;
            }
        }
        Ok(Self { root: root.canonicalize().at(root)? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn vault_dir(&self) -> PathBuf {
        self.root.join("vault")
    }

    /// Set-up layers and installed harnesses. Safe to delete.
    pub fn cache_dir(&self) -> PathBuf {
        self.root.join("cache")
    }

    /// The studios that the window has had open and that are still there, newest first.
    pub fn recent_studios(&self) -> Vec<PathBuf> {
        let listed: Option<Vec<PathBuf>> = crate::files::read_json(&self.root.join(RECENT)).unwrap_or_default();
        listed.into_iter().flatten().filter(|dir| dir.is_dir()).collect()
    }

    pub fn remember_studio(&self, dir: &Path) -> Result<()> {
        let others = self.recent_studios().into_iter().filter(|other| other != dir);
        let recent: Vec<_> = [dir.to_owned()].into_iter().chain(others).take(10).collect();
        crate::files::write_json(&self.root.join(RECENT), &recent)
    }

    pub fn providers_file(&self) -> PathBuf {
        self.root.join("providers.toml")
    }

    pub fn providers(&self) -> Result<Providers> {
        Ok(toml_file::load(&self.providers_file())?.unwrap_or_default())
    }
}
