//! A sandbox's only way out. It holds the real key, meters each call, and is the witness of what the provider did.

mod hosts;
mod ledger;
mod policy;
mod relay;
#[cfg(all(test, unix))]
mod tests;

use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::socket::Socket;
use axum::http::StatusCode;
use axum::response::Response;
pub use hosts::AllowedHost;
use ledger::Ledger;
pub use ledger::{Account, Halt};
use taskwright_model::{Result, TranscriptEvent};

use crate::net::{self, HttpRequest, Server, lock};
use crate::{Budget, Endpoint};

/// The model that a gateway leads to.
pub struct ModelAccess {
    pub endpoint: Endpoint,
    pub budget: Budget,
    pub max_turns: Option<u32>,
    /// Whether a call that offers no tools is the harness's housekeeping, such as naming a session, and not a turn.
    pub has_asides: bool,
}

/// Serves one trial on a Unix socket, as a model's API and as an HTTP proxy, until it is dropped.
pub struct Gateway {
    server: Server,
    shared: Arc<Shared>,
    socket: Socket,
}

struct Shared {
    key: String,
    model: Option<ModelAccess>,
    hosts: Vec<AllowedHost>,
    ledger: Mutex<Ledger>,
}

impl Gateway {
    /// `hosts` are those that the user has approved.
    pub fn start(model: Option<ModelAccess>, hosts: &[String]) -> Result<Self> {
        let hosts = hosts.iter().map(|host| host.parse()).collect::<Result<_>>()?;
        let shared = Arc::new(Shared { key: net::made_up_key("trial"), model, hosts, ledger: Mutex::default() });
        let serving = shared.clone();
        let (listener, socket) = Socket::listen()?;
        let server = Server::start(listener, move |request| serving.clone().serve(request));
        Ok(Self { server, shared, socket })
    }

    pub fn for_hosts(hosts: &[String]) -> Result<Self> {
        Self::start(None, hosts)
    }

    pub fn socket(&self) -> &Path {
        &self.socket.path
    }

    /// Opens this gateway and nothing else.
    pub fn key(&self) -> &str {
        &self.shared.key
    }

    /// What has passed through since the last call.
    pub fn take_events(&self) -> Vec<TranscriptEvent> {
        lock(&self.shared.ledger).take_events()
    }

    pub fn account(&self) -> Account {
        lock(&self.shared.ledger).account()
    }

    /// Breaks off the calls under way, after which the account is final.
    pub fn close(&mut self) {
        self.server.stop();
    }
}

impl Shared {
    async fn serve(self: Arc<Self>, request: HttpRequest) -> Response {
        if request.uri().authority().is_some() {
            return hosts::proxy(&self, request).await;
        }
        if !net::carries_key(&request, &self.key) {
            return net::refuse(StatusCode::UNAUTHORIZED, "this is not the key of this trial");
        }
        relay::relay(self, request).await
    }
}
