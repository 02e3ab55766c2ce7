//! One running container.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use bollard::Docker;
use bollard::container::AttachContainerResults;
use bollard::models::{ContainerCreateBody, HostConfig};
use bollard::query_parameters::{AttachContainerOptions, RemoveContainerOptions, UploadToContainerOptions};
use taskwright_library::files::UNFINISHED;
use taskwright_model::{AgentSide, At, Job, Result};

use super::archive::{self, Packer};
use super::engine::call;
use super::exec::Exec;
use crate::backend::{Instance, Layout, Process, fault};
use crate::session::housekeeping;
use crate::{Command, Mount, quote};

pub const MAX_PROCESSES: i64 = 4096;

/// Process 1. Its input closes when Taskwright dies, and then the container ends and removes itself.
const IDLE: &str = "while read -r; do :; done";
/// An engine may hand its own proxy settings to every container.
const PROXIES: [&str; 3] = ["http_proxy", "https_proxy", "ftp_proxy"];
/// Folders that are never an agent's work, and are too large to fetch only to be passed over.
const NOT_FETCHED: [&str; 3] = [".git", ".venv", "node_modules"];

/// What every container of one prepared task has in common.
#[derive(Clone)]
pub struct Template {
    pub api: Docker,
    pub image: String,
    pub workdir: String,
    pub memory_bytes: Option<i64>,
    pub cpus: Option<i64>,
    pub spool_dir: PathBuf,
    blanked: Vec<String>,
    not_fetched: Vec<&'static str>,
}

impl Template {
    pub fn new(api: &Docker, image: &str, workdir: &str, side: &AgentSide, spool_dir: &Path) -> Self {
        let proxies = PROXIES.iter().flat_map(|name| [name.to_string(), name.to_uppercase()]);
        let is_tracked =
            |name: &str| side.workspace.paths().any(|path| path.to_text().split('/').any(|part| part == name));
        Self {
            api: api.clone(),
            image: image.into(),
            workdir: workdir.into(),
            memory_bytes: side.environment.memory_mb.map(|megabytes| i64::from(megabytes) << 20),
            cpus: side.environment.cpus.map(i64::from),
            spool_dir: spool_dir.into(),
            blanked: proxies.filter(|name| !side.environment.env.contains_key(name)).map(|name| name + "=").collect(),
            not_fetched: NOT_FETCHED.into_iter().filter(|name| !is_tracked(name)).collect(),
        }
    }

    fn settings(&self, mounts: &[Mount]) -> ContainerCreateBody {
        let host_config = HostConfig {
            network_mode: Some("none".into()),
            auto_remove: Some(true),
            security_opt: Some(vec!["no-new-privileges".into()]),
            binds: Some(mounts.iter().map(|mount| format!("{}:{}:ro", mount.from.display(), mount.to)).collect()),
            memory: self.memory_bytes,
            memory_swap: self.memory_bytes,
            cpu_period: self.cpus.map(|_| 100_000),
            cpu_quota: self.cpus.map(|cpus| cpus * 100_000),
            pids_limit: Some(MAX_PROCESSES),
            ..HostConfig::default()
        };
        ContainerCreateBody {
            image: Some(self.image.clone()),
            hostname: Some("sandbox".into()),
            entrypoint: Some(vec!["bash".into(), "-c".into()]),
            cmd: Some(vec![IDLE.into()]),
            env: Some(self.blanked.clone()),
            labels: Some([("taskwright".into(), "session".into())].into()),
            attach_stdin: Some(true),
            open_stdin: Some(true),
            stdin_once: Some(true),
            stop_timeout: Some(0),
            host_config: Some(host_config),
            ..ContainerCreateBody::default()
        }
    }
}

pub struct Container {
    template: Template,
    id: String,
    lifeline: Mutex<Option<AttachContainerResults>>,
}

impl Container {
    pub fn start(template: &Template, mounts: &[Mount]) -> Result<Self> {
        let api = &template.api;
        let id = call(api.create_container(None, template.settings(mounts)))?.id;
        let mut container = Self { template: template.clone(), id, lifeline: None.into() };
        call(api.start_container(&container.id, None))?;
        let options = AttachContainerOptions { stdin: true, stdout: true, stream: true, ..Default::default() };
        container.lifeline = Some(call(api.attach_container(&container.id, Some(options)))?).into();
        Ok(container)
    }

    pub fn lay_out(&self, layout: &Layout) -> Result<()> {
        if !layout.removed.is_empty() {
            let paths: Vec<u8> =
                layout.removed.iter().flat_map(|path| [b"./", path.as_bytes(), b"\0"].concat()).collect();
            let script =
                r#"while IFS= read -rd '' path; do rm -rf "$path" || exit; rmdir -p "${path%/*}" 2>&-; done; :"#;
            let output = housekeeping(self, Command::new(script).stdin(paths))?;
            if !output.succeeded() {
                return Err(fault(format!("files cannot be removed in the container: {}", output.text())));
            }
        }
        let mut files = Packer::new();
        files.add(&self.template.workdir, &layout.written)?;
        for (folder, tree) in &layout.folders {
            files.open_folder(folder)?;
            files.add(folder, tree)?;
        }
        let options = UploadToContainerOptions { path: "/".into(), ..Default::default() };
        call(self.template.api.upload_to_container(&self.id, Some(options), bollard::body_full(files.finish()?)))
    }
}

impl Instance for Container {
    fn workdir(&self) -> &str {
        &self.template.workdir
    }

    fn spawn(&self, script: &str, with_input: bool) -> Result<Box<dyn Process>> {
        Ok(Box::new(Exec::start(&self.template.api, &self.id, script, with_input)?))
    }

    fn stop(&self) -> Result<()> {
        Exec::complete(&self.template.api, &self.id, "kill -KILL -1")
    }

    fn workspace(&self) -> Result<Box<dyn AsRef<Path>>> {
        let Template { workdir, spool_dir, not_fetched, .. } = &self.template;
        let folder = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(spool_dir).at(spool_dir)?;
        // An image that works in `/` has no folder of work to compare.
        if workdir != "/" {
            let excluded: String = not_fetched.iter().map(|name| format!("--exclude={name} ")).collect();
            let arguments = format!("{excluded}-C \"$(mkdir -p {0}; echo {0})\" .", quote(workdir));
            archive::unpack(archive::fetch(self, &arguments, spool_dir, &Job::silent())?, folder.path())?;
        }
        Ok(Box::new(folder))
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        let options = RemoveContainerOptions { force: true, v: true, ..Default::default() };
        // It may be removing itself already, which the engine reports as a conflict.
        call(self.template.api.kill_container(&self.id, None)).ok();
        call(self.template.api.remove_container(&self.id, Some(options))).ok();
    }
}
