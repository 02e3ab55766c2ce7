//! SHA-256 digests of bytes and of settings.

use std::fmt::{self, Debug, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use ts_rs::TS;

use crate::Error;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(into = "String", try_from = "String")]
#[ts(type = "string")]
pub struct Digest(pub [u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes.as_ref()).into())
    }

    /// The digest of a value's content. Key order and unset fields make no difference, so a field added in a later
    /// release leaves stored evidence current.
    pub fn of_value(value: &impl Serialize) -> Self {
        let value = serde_json::to_value(value).expect("settings have string keys, so they serialise");
        Self::of(without_unset(value).to_string())
    }

    pub fn short(&self) -> String {
        hex::encode(&self.0[..6])
    }

    /// Where a folder of files that are named by their content keeps this one: `AB/REST`.
    pub fn under(&self, folder: &Path) -> PathBuf {
        let name = self.to_string();
        let mut path = PathBuf::with_capacity(folder.as_os_str().len() + name.len() + 2);
        path.extend([folder, name[..2].as_ref(), name[2..].as_ref()]);
        path
    }
}

fn without_unset(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_unset).collect(),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.into_iter().map(|(key, field)| (key, without_unset(field))).collect();
            fields.retain(|(_, field)| !is_unset(field));
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            Value::Object(fields.into_iter().collect())
        }
        other => other,
    }
}

fn is_unset(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    }
}

impl Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = [0; 64];
        hex::encode_to_slice(self.0, &mut digits).map_err(|_| fmt::Error)?;
        out.write_str(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
    }
}

impl Debug for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.short())
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text.trim(), &mut bytes)
            .map_err(|_| Error::invalid(format!("`{text}` is not a digest of 64 hexadecimal digits")))?;
        Ok(Self(bytes))
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn key_order_and_unset_fields_leave_a_digest_alone() {
        let plain = Digest::of_value(&json!({"a": 1, "b": "x"}));
        assert_eq!(plain, Digest::of_value(&json!({"b": "x", "new": null, "a": 1, "more": {"list": []}})));
        assert_ne!(plain, Digest::of_value(&json!({"a": 2, "b": "x"})));
    }
}
