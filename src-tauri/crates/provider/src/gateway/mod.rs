//! A sandbox's only way out. It holds the real key, meters each call, and is the witness of what the provider did.

mod hosts;
mod ledger;
mod policy;
mod relay;
#[cfg(all(test, unix))]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use axum::http::StatusCode;
use axum::response::Response;
pub use hosts::AllowedHost;
use ledger::Ledger;
pub use ledger::{Account, Halt};
use taskwright_model::{At, Result, TranscriptEvent};
use tempfile::TempDir;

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
    socket: PathBuf,
    _dir: TempDir,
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
        let dir = socket_dir()?;
        let socket = dir.path().join("gateway");
        let server = listen(&socket, shared.clone()).at(&socket)?;
        Ok(Self { server, shared, socket, _dir: dir })
    }

    pub fn for_hosts(hosts: &[String]) -> Result<Self> {
        Self::start(None, hosts)
    }

    pub fn socket(&self) -> &Path {
        &self.socket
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

/// Closed to other users, and with a path short enough for a socket.
fn socket_dir() -> Result<TempDir> {
    let parent = Some(std::env::temp_dir()).filter(|dir| dir.as_os_str().len() < 60).unwrap_or_else(|| "/tmp".into());
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("taskwright-").tempdir_in(&parent).at(&parent)
}

#[cfg(unix)]
fn listen(socket: &Path, shared: Arc<Shared>) -> std::io::Result<Server> {
    let _inside = net::RUNTIME.enter();
    let listener = tokio::net::UnixListener::bind(socket)?;
    // A container's user is not ours. The folder keeps everyone else out.
    std::fs::set_permissions(socket, std::os::unix::fs::PermissionsExt::from_mode(0o666))?;
    Ok(Server::start(listener, move |request| shared.clone().serve(request)))
}

#[cfg(not(unix))]
fn listen(_socket: &Path, _shared: Arc<Shared>) -> std::io::Result<Server> {
    Err(std::io::Error::other("the gateway needs Unix sockets; on Windows, run Taskwright under WSL"))
}
