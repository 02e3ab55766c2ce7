//! The machine that the studio runs on, handed in by the binaries so that nothing else reads the process's state.

use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Clone, Default)]
pub struct Host {
    pub env: BTreeMap<String, String>,
    /// The running program, which sandboxes start as their helper.
    pub program: PathBuf,
}

impl Host {
    /// A variable that is set and not empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.env.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Looks a program up on `PATH`.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(self.var("PATH")?).map(|dir| dir.join(&file)).find(|path| path.is_file())
    }
}
