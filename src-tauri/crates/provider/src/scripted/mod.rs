//! A model that only follows a script, served on loopback. What it does is never evidence about a real one.

mod render;
mod reply;
mod request;
mod script;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};

use axum::http::StatusCode;
use axum::response::Response;
use axum::serve::Listener;
pub use reply::Reply;
pub use request::Request;
pub use script::{Scene, Script, Step};
use serde_json::{Value, json};
use taskwright_model::{Protocol, ProviderSettings, Result};

use crate::net::{self, HttpRequest, RUNTIME, Server, lock};
use crate::{Api, Endpoint, wire};

/// Speaks Messages, Responses and Chat Completions, streamed or not, until it is dropped.
pub struct ScriptedModel {
    url: String,
    stage: Arc<Stage>,
    _server: Server,
}

struct Stage {
    key: String,
    answer: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
    requests: Mutex<Vec<Request>>,
}

impl ScriptedModel {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}", listener.local_addr()?);
        let _inside = RUNTIME.enter();
        Ok(Self::serving(tokio::net::TcpListener::from_std(listener)?, url, answer))
    }

    pub(crate) fn serving(
        listener: impl Listener,
        url: String,
        answer: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let stage =
            Arc::new(Stage { key: net::made_up_key("made-up"), answer: Box::new(answer), requests: Mutex::default() });
        let serving = stage.clone();
        Self { url, stage, _server: Server::start(listener, move |request| serving.clone().serve(request)) }
    }

    pub fn playing(script: Script) -> Result<Self> {
        Self::start(move |request| script.reply(request))
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// The only key that it accepts.
    pub fn key(&self) -> &str {
        &self.stage.key
    }

    pub fn settings(&self, protocol: Protocol) -> ProviderSettings {
        let version = if protocol == Protocol::Openai { "/v1" } else { "" };
        ProviderSettings { protocol, base_url: format!("{}{version}", self.url), key_env: None }
    }

    /// As an outside provider of one protocol, and not as the built-in one.
    pub fn endpoint(&self, protocol: Protocol) -> Result<Endpoint> {
        Endpoint::new("loopback", &self.settings(protocol), self.key())
    }

    /// Every request for an answer so far.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.stage.requests).clone()
    }
}

impl Stage {
    async fn serve(self: Arc<Self>, request: HttpRequest) -> Response {
        if !net::carries_key(&request, &self.key) {
            return net::refuse(StatusCode::UNAUTHORIZED, "this is not the scripted model's key");
        }
        let path = request.uri().path().trim_start_matches("/v1").to_owned();
        let body = axum::body::to_bytes(request.into_body(), net::MAX_BODY_BYTES).await.unwrap_or_default();
        let plain = |body: Value| net::respond(StatusCode::OK, "application/json", body.to_string());
        let api = match (Api::at(&path), path.as_str()) {
            (Some(api), _) => api,
            (_, "/models") => return plain(json!({"object": "list", "data": [{"id": "scripted", "object": "model"}]})),
            (_, "/messages/count_tokens") => return plain(json!({"input_tokens": body.len() / 4})),
            _ => return net::refuse(StatusCode::NOT_FOUND, "the scripted model has no such path"),
        };
        let Ok(body) = serde_json::from_slice::<Value>(&body) else {
            return net::refuse(StatusCode::BAD_REQUEST, "the request is not JSON");
        };
        let request =
            Request { api, model: wire::string(&body["model"]).to_owned(), streamed: body["stream"] == true, body };
        lock(&self.requests).push(request.clone());
        // A test's closure may block.
        match tokio::task::spawn_blocking(move || ((self.answer)(&request), request)).await {
            Ok((reply, request)) => reply.send(&request).await,
            Err(_) => net::refuse(StatusCode::BAD_REQUEST, "the script panicked"),
        }
    }
}
