//! What the scripted model answers, or how it fails to.

use std::io;
use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::{Request, render};
use crate::{ToolCall, net};

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub(super) text: String,
    pub(super) thinking: String,
    pub(super) calls: Vec<ToolCall>,
    pub(super) cut_off: bool,
    pub(super) tokens: Option<(u64, u64)>,
    mishap: Option<Mishap>,
}

#[derive(Clone, Copy, Debug)]
enum Mishap {
    Status(u16),
    Dropped,
    Silence,
}

impl Reply {
    pub fn say(text: impl Into<String>) -> Self {
        Self::default().saying(text)
    }

    /// An `input` that is a string is sent as it is, as for a tool that takes free text.
    pub fn call(tool: &str, input: Value) -> Self {
        let id = format!("call_{}", hex::encode(rand::random::<[u8; 12]>()));
        Self { calls: vec![ToolCall { id, tool: tool.to_owned(), input }], ..Self::default() }
    }

    /// An error with this HTTP status, which says the reply's text.
    pub fn status(status: u16) -> Self {
        Self { mishap: Some(Mishap::Status(status)), ..Self::say("a scripted fault") }
    }

    /// Keeps the connection open and never answers.
    pub fn silence() -> Self {
        Self { mishap: Some(Mishap::Silence), ..Self::default() }
    }

    pub fn saying(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn thinking(self, text: impl Into<String>) -> Self {
        Self { thinking: text.into(), ..self }
    }

    /// Stopped at the token limit.
    pub fn cut_off(self) -> Self {
        Self { cut_off: true, ..self }
    }

    /// The connection breaks halfway through.
    pub fn dropped(self) -> Self {
        Self { mishap: Some(Mishap::Dropped), ..self }
    }

    /// The usage to report.
    pub fn tokens(self, input: u64, output: u64) -> Self {
        Self { tokens: Some((input, output)), ..self }
    }

    pub(super) async fn send(self, request: &Request) -> Response {
        let (content_type, mut parts) = match request.streamed {
            true => ("text/event-stream", render::stream(&self, request)),
            false => (
                "application/json",
                render::whole(&self, request).to_string().split_inclusive(',').map(str::to_owned).collect(),
            ),
        };
        let body = match self.mishap {
            None => Body::from(parts.concat()),
            Some(Mishap::Status(status)) => {
                return net::refuse(
                    StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR),
                    &self.text,
                );
            }
            Some(Mishap::Silence) => std::future::pending().await,
            Some(Mishap::Dropped) => {
                parts.truncate(parts.len() / 2);
                let break_off = async {
                    // Lets the first half out before the connection goes.
                    tokio::time::sleep(Duration::from_millis(20)).await;
                    Err(io::Error::from(io::ErrorKind::ConnectionAborted))
                };
                Body::from_stream(stream::iter([Ok(parts.concat())]).chain(stream::once(break_off)))
            }
        };
        net::respond(StatusCode::OK, content_type, body)
    }
}
