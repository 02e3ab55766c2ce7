//! One `harbor run`: one agent on some tasks.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use taskwright_grade::report::both_ends;
use taskwright_library::files;
use taskwright_model::{AgentSettings, At, Error, ErrorCode, HarnessKind, Host, Protocol, Result};

use crate::json;

const COMMAND_AGENT: &str = "taskwright_command";
const POLL: Duration = Duration::from_millis(250);
/// Polls for which Harbor may go on removing its containers after it is told to stop.
const WIND_DOWN: u32 = 240;

pub struct Harbor {
    program: PathBuf,
    host: Host,
}

/// A way to a model. The key reaches Harbor in a variable, and is in no file.
#[derive(Clone)]
pub struct Connection {
    pub protocol: Protocol,
    pub base_url: String,
    pub key: String,
}

pub struct Contestant {
    pub settings: AgentSettings,
    /// The version that the studio itself would run, unless the settings name another.
    pub pinned: Option<String>,
    pub connection: Option<Connection>,
}

pub struct HarborJob<'a> {
    /// Its own folder, for its settings, log and results.
    pub dir: &'a Path,
    pub environment: &'a str,
    pub contestant: &'a Contestant,
    pub judge: Option<&'a Connection>,
    /// An exported task's folder, once for each trial.
    pub tasks: Vec<PathBuf>,
    pub parallel: u32,
}

impl HarborJob<'_> {
    /// The folder inside `dir` that Harbor writes to.
    pub const TRIALS: &'static str = "trials";
}

impl Contestant {
    /// Refuses an agent that Harbor does not have, or cannot hold to its settings.
    pub fn vet(name: &str, settings: &AgentSettings) -> Result<()> {
        let why = match settings.harness {
            _ if settings.is_scripted() => "the scripted model".to_owned(),
            HarnessKind::Builtin | HarnessKind::Codebuddy => format!("the `{}` harness", settings.harness),
            HarnessKind::Codex if settings.max_turns.is_some() => "`max_turns` with codex".to_owned(),
            _ => return Ok(()),
        };
        let error = Error::invalid(format!("the agent `{name}` uses {why}, which Harbor cannot run"))
            .in_file("taskwright.toml");
        Err(error.hint("Choose other agents with `--agent`, or validate this one without `--engine`."))
    }

    fn config(&self) -> Value {
        let settings = &self.settings;
        let env = self.connection.as_ref().map(|connection| connection.variables("TASKWRIGHT_AGENT_KEY"));
        if settings.harness == HarnessKind::Command {
            let mut env = json!(env.unwrap_or_default());
            json::merge(&mut env, json!({"MODEL": settings.model, "EFFORT": settings.effort}));
            return json!({"import_path": format!("{COMMAND_AGENT}:Command"), "kwargs": {"command": settings.command}, "env": env,
                "extra_allowed_hosts": [self.connection.as_ref().and_then(Connection::host)]});
        }
        let protocol = self.connection.as_ref().map(|connection| connection.protocol);
        let version = settings.version.as_ref().or(self.pinned.as_ref()).map(|version| match settings.harness {
            // Harbor fetches Goose by its release tag.
            HarnessKind::Goose if version.starts_with(|first: char| first.is_ascii_digit()) => format!("v{version}"),
            _ => version.clone(),
        });
        let searches = matches!(settings.harness, HarnessKind::ClaudeCode | HarnessKind::Codex);
        let mut config = json!({
            "name": settings.harness,
            "model_name": protocol.zip(settings.model.as_ref()).map(|(protocol, model)| format!("{protocol}/{model}")),
            "kwargs": {"version": version, "disable_web_search": searches.then_some(true)},
            "env": env,
        });
        json::merge(&mut config, limits(settings));
        json::tidy(&mut config);
        config
    }
}

/// The settings that change how hard a task is, where Harbor's agent takes them. Null is the harness's own default.
pub(super) fn limits(settings: &AgentSettings) -> Value {
    let (turns, context) = (settings.max_turns, settings.context_tokens);
    let mut limits = match settings.harness {
        HarnessKind::ClaudeCode => json!({
            "kwargs": {"max_turns": turns},
            "env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": context.map(|tokens| tokens.to_string())},
        }),
        HarnessKind::Codex => json!({"kwargs": {"config": {"model_context_window": context}, "max_turns": turns}}),
        HarnessKind::MiniSweAgent => json!({"kwargs": {"config": {"agent": {"step_limit": turns}}}}),
        _ => json!({"kwargs": {"max_turns": turns, "context_limit": context}}),
    };
    limits["kwargs"]["reasoning_effort"] = json!(settings.effort);
    limits
}

impl Connection {
    fn variables(&self, key_variable: &str) -> BTreeMap<String, String> {
        let prefix = self.protocol.to_string().to_uppercase();
        [
            (format!("{prefix}_API_KEY"), format!("${{{key_variable}}}")),
            (format!("{prefix}_BASE_URL"), self.base_url.clone()),
        ]
        .into()
    }

    fn host(&self) -> Option<&str> {
        self.base_url.split_once("://")?.1.split(['/', ':']).next()
    }
}

impl Harbor {
    pub fn find(host: &Host) -> Result<Self> {
        let program = host.find_program("harbor").ok_or_else(|| {
            Error::new(ErrorCode::Sandbox, "the `harbor` program is not on PATH")
                .hint("Install it with `uv tool install harbor==0.25.0`, or validate without `--engine`.")
        })?;
        Ok(Self { program, host: host.clone() })
    }

    /// Calls `follow` every so often, and once more at the end. An error from it stops the job.
    pub fn run(&self, job: &HarborJob, mut follow: impl FnMut() -> Result<()>) -> Result<()> {
        let log_path = job.dir.join("harbor.log");
        let mut child = self.start(job, &log_path)?;
        let status = loop {
            let ended = child.try_wait().at(&self.program)?;
            if let Err(error) = follow() {
                stop(&mut child);
                return Err(error);
            }
            match ended {
                Some(status) => break status,
                None => std::thread::sleep(POLL),
            }
        };
        if status.success() {
            return Ok(());
        }
        let log = String::from_utf8_lossy(&fs::read(&log_path).unwrap_or_default()).into_owned();
        // The cause comes last, under a traceback that is drawn in a box.
        let cause = log.rsplit('╯').next().unwrap_or_default().trim();
        let error = Error::new(ErrorCode::Sandbox, format!("Harbor failed ({status}):\n{}", both_ends(cause, 1500)));
        Err(error.in_file(log_path).hint("Mend the cause and validate again. Trials that finished are kept."))
    }

    fn start(&self, job: &HarborJob, log_path: &Path) -> Result<Child> {
        let config = json!({
            "job_name": HarborJob::TRIALS,
            "jobs_dir": job.dir,
            "n_concurrent_trials": job.parallel,
            "quiet": true,
            "environment": {"type": job.environment},
            "verifier": job.judge.map(|judge| json!({"env": judge.variables("TASKWRIGHT_JUDGE_KEY"), "extra_allowed_hosts": [judge.host()]})),
            "agents": [job.contestant.config()],
            "tasks": job.tasks.iter().map(|path| json!({"path": path})).collect::<Vec<_>>(),
        });
        let config_path = job.dir.join("job.json");
        files::write_json(&config_path, &json::without_nulls(config))?;
        files::write_atomic(&job.dir.join(format!("{COMMAND_AGENT}.py")), include_str!("taskwright_command.py"))?;
        let log = File::create(log_path).at(log_path)?;
        let keys = [("TASKWRIGHT_AGENT_KEY", job.contestant.connection.as_ref()), ("TASKWRIGHT_JUDGE_KEY", job.judge)];
        let mut command = Command::new(&self.program);
        command.args(["run", "--yes", "--config"]).arg(&config_path).current_dir(job.dir);
        command.env_clear().envs(&self.host.env).env("HARBOR_TELEMETRY", "0").env("PYTHONPATH", job.dir);
        // An export passes these on to its judge. Here the judge has the studio's own provider, or none.
        command.env_remove("ANTHROPIC_API_KEY").env_remove("OPENAI_API_KEY");
        command.envs(keys.into_iter().filter_map(|(name, connection)| Some((name, &connection?.key))));
        command.stdin(Stdio::null()).stdout(log.try_clone().at(log_path)?).stderr(log).spawn().at(&self.program)
    }
}

fn stop(child: &mut Child) {
    #[cfg(unix)]
    if matches!(child.try_wait(), Ok(None)) {
        use rustix::process::{Pid, Signal, kill_process};
        let _ = kill_process(Pid::from_child(child), Signal::INT);
    }
    for _ in 0..if cfg!(unix) { WIND_DOWN } else { 0 } {
        if !matches!(child.try_wait(), Ok(None)) {
            return;
        }
        std::thread::sleep(POLL);
    }
    let _ = child.kill().and_then(|()| child.wait());
}
