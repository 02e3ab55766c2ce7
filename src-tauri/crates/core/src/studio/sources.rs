//! The sources in the vault.

use taskwright_deid::vault::Vault;

use super::Studio;

impl Studio {
    pub fn vault(&self) -> Vault {
        Vault::new(self.home.vault_dir())
    }
}
