//! Where a gateway or the built-in model listens.

use std::path::PathBuf;

use axum::serve::Listener;
use taskwright_model::Result;

use crate::net::{self, RUNTIME};

pub struct Socket {
    /// On a system with no Unix sockets, a loopback address and port.
    pub path: PathBuf,
    #[cfg(unix)]
    _dir: tempfile::TempDir,
}

impl Socket {
    /// In a folder that is closed to other users, with a path short enough for a socket.
    #[cfg(unix)]
    pub fn listen() -> Result<(impl Listener, Self)> {
        use std::os::unix::fs::PermissionsExt;

        use taskwright_model::At;

        let parent =
            Some(std::env::temp_dir()).filter(|dir| dir.as_os_str().len() < 60).unwrap_or_else(|| "/tmp".into());
        let private = PermissionsExt::from_mode(0o700);
        let dir =
            tempfile::Builder::new().prefix("taskwright-").permissions(private).tempdir_in(&parent).at(&parent)?;
        let path = dir.path().join("gateway");
        let _inside = RUNTIME.enter();
        Ok((tokio::net::UnixListener::bind(&path).at(&path)?, Self { path, _dir: dir }))
    }

    /// A client that reaches this socket, and the address to give it.
    #[cfg(unix)]
    pub fn client(&self) -> (reqwest::ClientBuilder, String) {
        (net::http(false).no_proxy().unix_socket(self.path.clone()), "http://localhost".into())
    }

    #[cfg(not(unix))]
    pub fn client(&self) -> (reqwest::ClientBuilder, String) {
        (net::http(false).no_proxy(), format!("http://{}", self.path.display()))
    }

    #[cfg(not(unix))]
    pub fn listen() -> Result<(impl Listener, Self)> {
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
        let path = listener.local_addr()?.to_string().into();
        Ok((listener, Self { path }))
    }
}
