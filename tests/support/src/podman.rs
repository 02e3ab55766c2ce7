//! Podman, with a store of its own and a base image made here, since tests never pull one.

use std::fs;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::{Run, World, peer};

/// Debian with bash, git, perl, python3 (also as `python`) and pytest.
pub const BASE_IMAGE: &str = "localhost/taskwright-test-base:1";

/// What also works inside a container or a small virtual machine.
const CONTAINERS_CONF: &str = r#"
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
netns = "none"

[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
runtime = "runc"
"#;

const MAKE_BASE_IMAGE: &str = r#"
    export CONTAINERS_CONF=$PWD/containers.conf CONTAINERS_STORAGE_CONF=$PWD/storage.conf PATH=$PATH:/usr/sbin
    debootstrap --variant=minbase --include=git,python3,python3-pytest,python-is-python3 bookworm root >debootstrap.log
    rm -rf root/var/cache/apt/* root/var/lib/apt/lists/* root/usr/share/{doc,locale,man}
    tar -C root -c . | podman import --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - "$1"
    rm -rf root"#;

/// A running `podman system service`, which speaks Docker's API until this is dropped.
pub struct Podman {
    service: Child,
    socket_dir: TempDir,
    store: PathBuf,
}

impl Podman {
    pub fn start() -> Self {
        let store = peer::cached("podman", make_store);
        let socket_dir = tempfile::tempdir().unwrap();
        let socket = socket_dir.path().join("podman.sock");
        let mut service = Command::new("podman");
        // Should the test be killed, the service still ends once it has been idle for ten minutes.
        service.args(["system", "service", "--time=600"]).arg(address(&socket)).envs(settings(&store));
        let service = service.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let podman = Self { service, socket_dir, store };
        let started = Instant::now();
        while UnixStream::connect(&socket).is_err() {
            assert!(started.elapsed() < Duration::from_secs(120), "`podman system service` did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        podman
    }

    /// What points Taskwright, Harbor and podman itself at this service and its store.
    pub fn env(&self) -> Vec<(String, String)> {
        let socket = address(&self.socket_dir.path().join("podman.sock"));
        settings(&self.store).into_iter().chain([("DOCKER_HOST".into(), socket)]).collect()
    }

    pub fn serve(&self, world: &mut World) {
        self.env().into_iter().for_each(|(name, value)| world.set_env(&name, value));
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(Command::new("podman").args(arguments).envs(self.env()))
    }
}

impl Drop for Podman {
    fn drop(&mut self) {
        self.service.kill().ok();
        self.service.wait().ok();
    }
}

fn make_store(dir: &Path) {
    let storage = format!(
        "[storage]\ndriver = \"overlay\"\ngraphroot = {:?}\nrunroot = {:?}\n",
        dir.join("graph"),
        dir.join("run")
    );
    fs::write(dir.join("storage.conf"), storage).unwrap();
    fs::write(dir.join("containers.conf"), CONTAINERS_CONF).unwrap();
    peer::shell(dir, MAKE_BASE_IMAGE, &[BASE_IMAGE]);
}

fn settings(store: &Path) -> [(String, String); 2] {
    [("CONTAINERS_CONF", "containers.conf"), ("CONTAINERS_STORAGE_CONF", "storage.conf")]
        .map(|(name, file)| (name.into(), store.join(file).display().to_string()))
}

fn address(socket: &Path) -> String {
    format!("unix://{}", socket.display())
}
