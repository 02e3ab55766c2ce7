//! Docker or Podman, through Docker's API.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use bollard::Docker;
use bollard::errors::Error as ApiError;
use taskwright_model::{Error, Host, Result};
use tokio::runtime::{Builder, Runtime};

use crate::backend::fault;

const HOW_TO_GET_ONE: &str = "Start Docker, or Podman's service (`systemctl --user start podman.socket`, \
    or `podman machine start`). If its socket is somewhere unusual, set DOCKER_HOST to it.";

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("a thread can start"));

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    RUNTIME.block_on(work)
}

/// `None` when the time passes first.
pub fn wait_for<T>(wait: Duration, work: impl Future<Output = T>) -> Option<T> {
    block_on(async { tokio::time::timeout(wait, work).await.ok() })
}

/// Makes one call to the engine.
pub fn call<T>(request: impl Future<Output = Result<T, ApiError>>) -> Result<T> {
    block_on(request).map_err(engine_fault)
}

pub fn engine_fault(error: ApiError) -> Error {
    fault(format!("the container engine failed: {error}"))
}

#[derive(Clone)]
pub struct Engine {
    pub api: Docker,
    pub address: String,
    /// Such as "Podman Engine 4.3.1".
    pub name: String,
}

impl Engine {
    pub fn find(host: &Host) -> Result<Self> {
        let mut problem = "neither Docker nor Podman is running".to_owned();
        for address in addresses(host) {
            match wait_for(Duration::from_secs(60), Self::connect(&address)) {
                Some(Ok(engine)) => return Ok(engine),
                Some(Err(error)) => problem = format!("{address} does not answer ({error})"),
                None => problem = format!("{address} does not answer"),
            }
        }
        Err(fault(format!("there is no container sandbox, because {problem}")).hint(HOW_TO_GET_ONE))
    }

    async fn connect(address: &str) -> Result<Self, ApiError> {
        let api =
            Docker::connect_with_host(address)?.with_timeout(Duration::from_secs(600)).negotiate_version().await?;
        let version = api.version().await?;
        let product =
            version.components.into_iter().flatten().map(|part| part.name).find(|name| name.contains("Podman"));
        let name = format!("{} {}", product.as_deref().unwrap_or("Docker"), version.version.unwrap_or_default());
        Ok(Self { api, address: address.into(), name })
    }
}

/// The one that the user named, or else the usual sockets that exist.
fn addresses(host: &Host) -> Vec<String> {
    if let Some(named) = host.var("DOCKER_HOST").or(host.var("CONTAINER_HOST")) {
        return vec![named.into()];
    }
    if cfg!(windows) {
        return vec!["npipe:////./pipe/docker_engine".into()];
    }
    let under = |variable: &str, path: &str| Some(PathBuf::from(host.var(variable)?).join(path));
    let sockets = [
        under("XDG_RUNTIME_DIR", "docker.sock"),
        under("XDG_RUNTIME_DIR", "podman/podman.sock"),
        under("HOME", ".docker/run/docker.sock"),
        under("HOME", ".colima/default/docker.sock"),
        Some("/var/run/docker.sock".into()),
        Some("/run/podman/podman.sock".into()),
    ];
    sockets
        .into_iter()
        .flatten()
        .filter(|socket| socket.exists())
        .map(|socket| format!("unix://{}", socket.display()))
        .collect()
}
