//! Finds values that are private by their form, with no name given.

mod addresses;
mod anchors;
mod links;
mod numbers;
mod passwords;
pub mod secrets;
mod sifted;
mod strength;
mod vendor_keys;

use std::collections::HashMap;

use regex::Regex;
use serde::{Deserialize, Serialize};
use taskwright_model::{Error, Result};
use ts_rs::TS;

pub use self::addresses::{domain, email, host_of};
pub(crate) use self::anchors::Anchors;
pub use self::links::Repository;
pub use self::numbers::{iban_check_digits, luhn_check_digit, national_id_check_digit};
pub use self::sifted::Sifted;
pub use self::vendor_keys::prefix_length;
use crate::finding::{PrivateKind, Record};
use crate::search::Rule;
use crate::setting::Setting;

/// A kind of value that is private in this company, such as its ticket numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct UserPattern {
    pub name: String,
    /// The value is the first group, or else the whole match.
    pub regex: String,
}

impl UserPattern {
    pub fn compile(&self) -> Result<Regex> {
        let invalid = |why: String| {
            Error::invalid(format!("the pattern `{}` {why}", self.name))
                .hint("Write a regular expression in the syntax of Rust's regex crate, such as `TKT-[0-9]+`.")
        };
        let regex = Regex::new(&self.regex).map_err(|error| invalid(format!("cannot be read: {error}")))?;
        if regex.is_match("") { Err(invalid("matches empty text".into())) } else { Ok(regex) }
    }
}

/// What the detectors know of one source.
pub struct Detectors {
    pub patterns: Vec<(String, Regex)>,
    /// The ids in its history, by their first seven digits.
    pub commits: HashMap<String, String>,
    /// Its own repositories, as its remotes and manifests name them.
    pub repositories: Vec<Repository>,
}

impl Detectors {
    pub fn read(&self, sifted: &Sifted, setting: Setting, found: &mut Vec<Record>) {
        let text = sifted.text;
        found.extend(secrets::in_sifted(sifted, setting).into_iter().map(|secret| secret.record(text, setting)));
        for (name, regex) in &self.patterns {
            let values = regex.captures_iter(text).filter_map(|groups| groups.get(1).or(groups.get(0)));
            for value in values.filter(|value| crate::spelling::letters(value.as_str()).count() > 1) {
                let whole = crate::spelling::grown(text, value.range(), |byte| byte.is_ascii_alphanumeric());
                found.push(
                    Record::new(PrivateKind::Pattern, &text[whole], format!("matches your pattern `{name}`"))
                        .sought(Rule::Exact),
                );
            }
        }
        // Other people's code is full of their addresses, which say nothing of this company.
        if setting.is_vendored {
            return;
        }
        links::find(self, sifted, setting, found);
        if !setting.is_lock_file() {
            addresses::find(sifted, setting, found);
            numbers::find(self, text, setting, found);
        }
    }
}

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed")
}
