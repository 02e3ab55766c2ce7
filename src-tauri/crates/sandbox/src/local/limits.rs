//! A task's limits on memory and processors, where this machine lets us apply them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use taskwright_model::{At, Environment, Host, Job, Result};

const PERIOD_MICROSECONDS: u64 = 100_000;

/// Only limits that were seen to work.
#[derive(Default)]
pub struct Limits {
    /// Version 1 control groups, which root can make: the group to make one in, and what to write there.
    groups: Vec<(PathBuf, Vec<(&'static str, u64)>)>,
    /// Version 2, by way of a systemd scope.
    scope: Vec<String>,
    pub applied: Vec<String>,
}

/// A session's own control groups, removed when dropped.
#[derive(Default)]
pub struct Applied(Vec<PathBuf>);

impl Limits {
    pub fn of(environment: &Environment, host: &Host, job: &Job) -> Self {
        let mut limits = Self::default();
        if let Some(megabytes) = environment.memory_mb {
            let bytes = u64::from(megabytes) << 20;
            let works = limits.add_group("memory", vec![("memory.limit_in_bytes", bytes), ("memory.swappiness", 0)])
                || limits.add_to_scope(host, format!("MemoryMax={bytes}"), "memory.max", bytes);
            limits.record(works, format!("memory {megabytes} MB"), job);
        }
        if let Some(cpus) = environment.cpus {
            let quota = u64::from(cpus) * PERIOD_MICROSECONDS;
            let works = limits.add_group("cpu", vec![("cpu.cfs_quota_us", quota)])
                || limits.add_to_scope(host, format!("CPUQuota={cpus}00%"), "cpu.max", quota);
            limits.record(works, taskwright_model::text::counted(cpus as usize, "processor"), job);
        }
        limits
    }

    fn record(&mut self, works: bool, limit: String, job: &Job) {
        if works {
            self.applied.push(limit);
        } else {
            job.note(format!("The task's limit ({limit}) cannot be applied in the local sandbox on this machine."));
        }
    }

    fn add_group(&mut self, controller: &str, settings: Vec<(&'static str, u64)>) -> bool {
        let memberships = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let own = memberships.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(":/")?;
            controllers.split(',').any(|name| name == controller).then_some(path)
        });
        let Some(parent) = own.map(|own| Path::new("/sys/fs/cgroup").join(controller).join(own)) else { return false };
        let works = Applied::default().add(&parent, &settings).is_ok();
        self.groups.extend(works.then_some((parent, settings)));
        works
    }

    /// systemd accepts a limit that it has no controller for, so the kernel is asked what it really got.
    fn add_to_scope(&mut self, host: &Host, property: String, file: &str, expected: u64) -> bool {
        let Some(systemd_run) = host.find_program("systemd-run") else { return false };
        let mut scope = self.scope.clone();
        if scope.is_empty() {
            let manager = if rustix::process::geteuid().is_root() { "--system" } else { "--user" };
            scope = [&systemd_run.to_string_lossy(), manager, "--scope", "--quiet"].map(String::from).into();
        }
        scope.push(format!("--property={property}"));
        let script = format!("cat \"/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)/{file}\"");
        let seen = Command::new(&scope[0]).args(&scope[1..]).args(["sh", "-c", &script]).stdin(Stdio::null()).output();
        let first_word = |bytes: &[u8]| String::from_utf8_lossy(bytes).split_whitespace().next()?.parse().ok();
        let works = seen.is_ok_and(|output| first_word(&output.stdout) == Some(expected));
        if works {
            self.scope = scope;
        }
        works
    }

    /// A command that becomes `program`, under the limits.
    pub fn command(&self, program: &Path) -> Result<(Command, Applied)> {
        let mut applied = Applied::default();
        self.groups.iter().try_for_each(|(parent, settings)| applied.add(parent, settings))?;
        let mut words: Vec<PathBuf> = self.scope.iter().map(PathBuf::from).collect();
        for group in &applied.0 {
            words.extend(["/bin/sh", "-c", r#"echo $$ >"$0/cgroup.procs" && exec "$@""#].map(PathBuf::from));
            words.push(group.clone());
        }
        words.push(program.into());
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        Ok((command, applied))
    }
}

impl Applied {
    fn add(&mut self, parent: &Path, settings: &[(&str, u64)]) -> Result<()> {
        let group = tempfile::Builder::new().prefix("taskwright-").tempdir_in(parent).at(parent)?.keep();
        self.0.push(group.clone());
        settings.iter().try_for_each(|(file, value)| fs::write(group.join(file), value.to_string()).at(&group))
    }
}

impl Drop for Applied {
    fn drop(&mut self) {
        for group in &self.0 {
            // The kernel takes a moment to see that a group is empty.
            if fs::remove_dir(group).is_err() {
                std::thread::sleep(Duration::from_millis(100));
                fs::remove_dir(group).ok();
            }
        }
    }
}
