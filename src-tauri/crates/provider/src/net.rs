//! The runtime, HTTP clients and server loop behind this crate's blocking API.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::Response;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::json;
use taskwright_model::{Error, ErrorCode, Job, Result};
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, JoinSet};

pub type HttpRequest = axum::extract::Request;

/// The largest request or reply that is held in memory. Providers refuse requests well below it.
pub const MAX_BODY_BYTES: usize = 128 << 20;
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// A model may think this long before it sends a byte.
const READ_TIMEOUT: Duration = Duration::from_secs(900);

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.worker_threads(2).thread_name("provider").enable_all().build().expect("threads can be started")
});

/// Waits for `work`, unless the job is cancelled first.
pub fn wait<T>(job: &Job, work: impl Future<Output = T>) -> Result<T> {
    RUNTIME.block_on(async {
        tokio::pin!(work);
        loop {
            job.go_on()?;
            if let Ok(done) = tokio::time::timeout(Duration::from_millis(100), &mut work).await {
                return Ok(done);
            }
        }
    })
}

/// Redirects are never followed, since they would carry a key to a host that nobody chose.
pub fn http(tls: bool) -> reqwest::ClientBuilder {
    // This fails only when a provider is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds without CMake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT);
    // Loading the system's certificates takes longer than a trivial trial.
    if tls { builder } else { builder.tls_certs_only([]) }
}

/// The innermost cause, which is the one that says what happened.
pub fn cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), cause)
}

pub fn provider_error(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Provider, message)
}

pub fn made_up_key(prefix: &str) -> String {
    format!("{prefix}-{}", hex::encode(rand::random::<[u8; 16]>()))
}

pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the request carries `key`, in the way of either protocol.
pub fn carries_key(request: &HttpRequest, key: &str) -> bool {
    let value = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    value("x-api-key") == Some(key) || value("authorization").and_then(|text| text.strip_prefix("Bearer ")) == Some(key)
}

pub fn respond(status: StatusCode, content_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, header::HeaderValue::from_static(content_type));
    response
}

/// An error in a shape that the clients of both protocols read.
pub fn refuse(status: StatusCode, message: &str) -> Response {
    let kind = match status.as_u16() {
        401 => "authentication_error",
        403 => "permission_error",
        404 => "not_found_error",
        429 => "rate_limit_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    let body = json!({"type": "error", "error": {"type": kind, "message": message}});
    respond(status, "application/json", body.to_string())
}

/// Serves HTTP until it is dropped, which also ends every open connection.
pub struct Server(Option<(oneshot::Sender<()>, JoinHandle<()>)>);

impl Server {
    pub fn start<F, R>(mut listener: impl Listener, handle: F) -> Self
    where
        F: Fn(HttpRequest) -> R + Clone + Send + 'static,
        R: Future<Output = Response> + Send + 'static,
    {
        let (stop, mut stopped) = oneshot::channel();
        let task = RUNTIME.spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                let stream = tokio::select! {
                    (stream, _) = listener.accept() => stream,
                    Some(_) = connections.join_next() => continue,
                    _ = &mut stopped => break,
                };
                let handle = handle.clone();
                let service = service_fn(move |request: hyper::Request<hyper::body::Incoming>| {
                    let response = handle(request.map(Body::new));
                    async { Ok::<_, std::convert::Infallible>(response.await) }
                });
                connections
                    .spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service).with_upgrades());
            }
            connections.shutdown().await;
        });
        Self(Some((stop, task)))
    }

    /// Returns once no handler is running.
    pub fn stop(&mut self) {
        if let Some((stop, task)) = self.0.take() {
            drop(stop);
            let _ = RUNTIME.block_on(task);
        }
    }
}
