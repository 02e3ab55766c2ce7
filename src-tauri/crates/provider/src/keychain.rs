//! Providers' keys in the system keychain.
//!
//! A key is filed under its provider's name and address together, so changing the address never sends the old key to
//! the new place.

use keyring::Entry;
use taskwright_model::{Error, ErrorCode, ProviderSettings, Result};

pub fn read(name: &str, settings: &ProviderSettings) -> Result<Option<String>> {
    match entry(name, settings)?.get_password() {
        Err(keyring::Error::NoEntry) => Ok(None),
        found => found.map(Some).map_err(unavailable),
    }
}

pub fn save(name: &str, settings: &ProviderSettings, key: &str) -> Result<()> {
    entry(name, settings)?.set_password(key).map_err(unavailable)
}

pub fn forget(name: &str, settings: &ProviderSettings) -> Result<()> {
    match entry(name, settings)?.delete_credential() {
        Err(keyring::Error::NoEntry) => Ok(()),
        done => done.map_err(unavailable),
    }
}

fn entry(name: &str, settings: &ProviderSettings) -> Result<Entry> {
    let address = settings.base_url.trim().trim_end_matches('/');
    Entry::new("taskwright", &format!("{name} at {address}")).map_err(unavailable)
}

fn unavailable(error: keyring::Error) -> Error {
    Error::new(ErrorCode::Io, format!("the system keychain cannot be used: {error}"))
        .hint("Unlock it, or put the key in an environment variable and name that in `key_env`.")
}
