//! A call that the provider did not answer properly. It is never the model's failure.

use std::fmt;
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode};
use serde_json::Value;
use taskwright_model::Error;

use crate::net;

const LONGEST_DETAIL: usize = 300;
const LONGEST_WAIT: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Absent when the connection or the reply itself was at fault.
    pub status: Option<u16>,
    /// What the provider did, such as "answered 429 Too Many Requests".
    what: String,
    /// How long the provider asked to be left alone.
    pub retry_after: Duration,
}

impl Fault {
    pub(crate) fn new(what: impl Into<String>) -> Self {
        Self { status: None, what: what.into(), retry_after: Duration::ZERO }
    }

    pub(crate) fn unreachable(error: &reqwest::Error) -> Self {
        Self::new(format!("could not be reached: {}", net::cause(error)))
    }

    pub(crate) fn dropped() -> Self {
        Self::new("dropped the stream before its end")
    }

    pub fn silent(time: Duration) -> Self {
        Self::new(format!("sent nothing for {} s", time.as_secs()))
    }

    /// A request that the gateway did not pass on.
    pub(crate) fn withheld(why: &str) -> Self {
        Self { status: Some(StatusCode::FORBIDDEN.as_u16()), ..Self::new(format!("was not asked: {why}")) }
    }

    pub(crate) fn filtered() -> Self {
        Self { status: Some(StatusCode::OK.as_u16()), ..Self::new("stopped the answer with its content filter") }
    }

    pub(crate) fn reported(error: &Value) -> Self {
        Self::new(format!("reported an error: {}", detail(error)))
    }

    pub(crate) fn of_status(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let body = serde_json::from_slice(body).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body)));
        let seconds = headers.get("retry-after").and_then(|value| value.to_str().ok()?.trim().parse().ok());
        let retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or_default();
        let what = format!("answered {status}: {}", detail(&body)).trim_end_matches([':', ' ']).to_owned();
        Self { status: Some(status.as_u16()), what, retry_after: retry_after.min(LONGEST_WAIT) }
    }

    /// Whether the same request could succeed later.
    pub fn is_passing(&self) -> bool {
        matches!(self.status, None | Some(408 | 409 | 425 | 429 | 500..))
    }

    pub(crate) fn into_error(self, provider: &str) -> Error {
        let hint = match self.status {
            Some(200) => "Try again, or choose another model.",
            Some(401 | 403) => "Check the provider's key.",
            Some(402) => "Check the account's credit with the provider.",
            Some(300..=399 | 404 | 405) => "Check the model's name, and the provider's `base_url` and `protocol`.",
            _ if self.is_passing() => "Check the provider's `base_url` and your connection, or try again later.",
            _ => "Check that this model takes these settings.",
        };
        net::provider_error(format!("provider `{provider}` {}", self.what)).hint(hint)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the provider {}", self.what)
    }
}

fn detail(error: &Value) -> String {
    let said = [&error["error"]["message"], &error["message"], &error["error"], error];
    let text = said.into_iter().find_map(Value::as_str).map_or_else(|| error.to_string(), str::to_owned);
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(LONGEST_DETAIL).collect()
}
