//! The container sandbox: the task's real image, on Docker or Podman.

mod archive;
mod build;
mod engine;
mod exec;
mod instance;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bollard::query_parameters::RemoveImageOptions;
use serde::{Deserialize, Serialize};
use taskwright_library::files;
use taskwright_model::{AgentSide, Digest, FORMAT, Job, Result, SandboxKind, SandboxUsed, Tree, text};
use taskwright_snapshot::Baseline;

use self::engine::{Engine, call};
use self::instance::{Container, MAX_PROCESSES, Template};
use crate::backend::{Backend, Image, Instance, Layout, MAX_SEARCHED_BYTES, Visit, is_original};
use crate::sandbox::lock_set_up;
use crate::session::housekeeping;
use crate::{Broken, Command, Machine, build_context};

/// The operating system's own files, which the answer search passes over.
const NOT_SEARCHED: &str = "--exclude=./proc --exclude=./sys --exclude=./dev --exclude=./workspace/.git \
    --exclude=./opt/taskwright --exclude=./usr/sbin --exclude='./usr/lib/*-linux-gnu*' --exclude=./usr/lib/git-core \
    --exclude=./usr/lib/gcc --exclude=./usr/lib/chromium --exclude=./usr/include --exclude=./usr/share/man \
    --exclude=./usr/share/locale --exclude=./usr/share/zoneinfo --exclude=./usr/share/perl --exclude=./var/lib/dpkg";

/// Prints each limit as the kernel has it, under either version of control groups.
const LIMITS_IN_FORCE: &str = "cd /sys/fs/cgroup; for file in memory.max memory/memory.limit_in_bytes cpu.max \
    cpu/cpu.cfs_quota_us pids.max pids/pids.max; do read -r value _ <$file && echo ${file%%[./]*}=$value; done 2>&-";

pub struct Containers {
    engine: Engine,
    machine: Machine,
}

/// What was learnt of an image once it was built.
#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    image: String,
    workdir: String,
    baseline: Baseline,
    limits: Vec<String>,
}

impl Containers {
    pub fn open(machine: Machine) -> Result<Self> {
        Ok(Self { engine: Engine::find(&machine.host)?, machine })
    }

    fn dir(&self) -> PathBuf {
        self.machine.cache_dir.join("images")
    }

    fn record_file(&self, side: &AgentSide) -> PathBuf {
        self.dir().join(format!("{}.json", name_of(side)))
    }

    fn record(&self, image: String, workdir: String, side: &AgentSide, job: &Job) -> Result<Record> {
        let template = Template::new(&self.engine.api, &image, &workdir, side, &self.dir());
        let container = Container::start(&template, &[])?;
        let in_force = housekeeping(&container, Command::new(LIMITS_IN_FORCE))?.text();
        let is_in_force = |name: &str, value: i64| in_force.lines().any(|line| line == format!("{name}={value}"));
        let asked = [
            template.memory_bytes.map(|bytes| (is_in_force("memory", bytes), format!("memory {} MB", bytes >> 20))),
            template.cpus.map(|cpus| (is_in_force("cpu", cpus * 100_000), text::counted(cpus as usize, "processor"))),
        ];
        let mut limits = vec!["no network".to_owned()];
        for (works, limit) in asked.into_iter().flatten() {
            if works {
                limits.push(limit);
            } else {
                job.note(format!("The task's limit ({limit}) cannot be applied by {}.", self.engine.name));
            }
        }
        limits.extend(is_in_force("pids", MAX_PROCESSES).then(|| format!("{MAX_PROCESSES} processes")));
        let baseline = Baseline::of((*container.workspace()?).as_ref(), &side.workspace)?;
        Ok(Record { format: FORMAT, image, workdir, baseline, limits })
    }
}

/// Changes with the task's environment, and with the way that this release writes its Dockerfile.
fn name_of(side: &AgentSide) -> String {
    Digest::of_value(&(side.digest(), crate::dockerfile(side))).to_string()[..32].into()
}

fn tag_of(side: &AgentSide) -> String {
    format!("localhost/taskwright-task:{}", name_of(side))
}

impl Backend for Containers {
    fn describe(&self) -> String {
        format!("{} at {}", self.engine.name, self.engine.address)
    }

    fn prepare(&self, side: &AgentSide, job: &Job) -> Result<Result<Arc<dyn Image>, Broken>> {
        let (api, file, tag) = (&self.engine.api, self.record_file(side), tag_of(side));
        let _lock = lock_set_up(&file.with_extension("lock"), job)?;
        let known = files::read_json::<Record>(&file).ok().flatten();
        let record = match known.filter(|record| call(api.inspect_image(&record.image)).is_ok()) {
            Some(record) => record,
            None => {
                if let Err(broken) = build::build(&self.engine, &build_context(side)?, &tag, &self.machine.host, job)? {
                    return Ok(Err(broken));
                }
                let built = call(api.inspect_image(&tag))?;
                let workdir = built.config.and_then(|config| config.working_dir).filter(|folder| !folder.is_empty());
                let record = self.record(built.id.unwrap_or(tag), workdir.unwrap_or("/".into()), side, job)?;
                files::write_json(&file, &record)?;
                record
            }
        };
        let template = Template::new(api, &record.image, &record.workdir, side, &self.dir());
        Ok(Ok(Arc::new(Built { template, record, workspace: side.workspace.clone() })))
    }

    fn forget(&self, side: &AgentSide) -> Result<()> {
        let (api, tag) = (&self.engine.api, tag_of(side));
        files::remove(&self.record_file(side))?;
        if call(api.inspect_image(&tag)).is_ok() {
            call(api.remove_image(&tag, None::<RemoveImageOptions>, None))?;
        }
        Ok(())
    }
}

struct Built {
    template: Template,
    record: Record,
    workspace: Tree,
}

impl Image for Built {
    fn used(&self) -> SandboxUsed {
        let Record { image, limits, .. } = &self.record;
        SandboxUsed { kind: SandboxKind::Container, image_digest: Some(image.clone()), limits: limits.clone() }
    }

    fn folder(&self) -> Option<&Path> {
        None
    }

    fn baseline(&self) -> &Baseline {
        &self.record.baseline
    }

    fn workspace(&self) -> &Tree {
        &self.workspace
    }

    /// Takes in the base image too, since an agent can read what was installed there.
    fn leavings(&self, job: &Job, visit: Visit) -> Result<()> {
        let container = Container::start(&self.template, &[])?;
        let mut archive = archive::fetch(&container, &format!("{NOT_SEARCHED} -C / ."), &self.template.spool_dir, job)?;
        for entry in archive.entries()? {
            job.go_on()?;
            let (mut entry, mut bytes) = (entry?, Vec::new());
            if entry.header().entry_type().is_file() && entry.size() <= MAX_SEARCHED_BYTES {
                entry.read_to_end(&mut bytes)?;
                let path = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches('.').to_owned();
                if !is_original(&self.workspace, &path, &bytes) {
                    visit(&path, &bytes)?;
                }
            }
        }
        Ok(())
    }

    fn start(&self, layout: &Layout, _: &Job) -> Result<Box<dyn Instance>> {
        let container = Container::start(&self.template, layout.mounts)?;
        container.lay_out(layout)?;
        Ok(Box::new(container))
    }
}
