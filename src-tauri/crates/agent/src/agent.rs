//! One agent of a studio, and one run of it on a task.

use std::time::{Duration, Instant};

use serde_json::Value;
use taskwright_model::{
    AgentSettings, Bundle, Cleared, Error, Gate, HarnessKind, Job, McpServer, Result, TranscriptEvent, Tree, Usage,
};
use taskwright_provider::gateway::ModelAccess;
use taskwright_provider::{Budget, Endpoint, Gateway};
use taskwright_sandbox::{Forward, Prepared, Session, Start};

use crate::harness::{self, Harness};
use crate::recorder::Recorder;
use crate::{Ending, Installer, atif, builtin, command, install, outside};

/// Where the gateway is inside a sandbox: below the ports that the system hands out, and no service's usual one.
pub(crate) const GATEWAY_PORT: u16 = 28_417;

pub struct Agent {
    name: String,
    settings: AgentSettings,
    endpoint: Option<Endpoint>,
    installer: Installer,
}

pub struct Assignment<'a> {
    pub bundle: &'a Cleared<Bundle>,
    pub prepared: &'a Prepared,
    /// Added to the prompt.
    pub hint: Option<&'a Cleared<String>>,
    /// Writable trees at absolute folders, for a task that is graded in the agent's own sandbox.
    pub files: Vec<(String, Tree)>,
    /// Whether mending a service may be the task itself.
    pub services_may_fail: bool,
    pub gate: &'a dyn Gate,
    /// Approved by the user.
    pub hosts: &'a [String],
    pub budget: &'a Budget,
    pub timeout: Duration,
    /// Hears each event as it happens.
    pub live: &'a (dyn Fn(&TranscriptEvent) + Sync),
}

/// Its text holds no key and has passed the gate.
pub struct AgentRun {
    pub ending: Ending,
    pub reply: String,
    pub events: Vec<TranscriptEvent>,
    pub turns: u32,
    pub usage: Usage,
    pub seconds: f64,
    /// Of the program that ran.
    pub version: Option<String>,
    /// What the harness itself printed.
    pub log: String,
    /// Holds the work. Every process in it has ended.
    pub session: Session,
}

/// What a harness works with.
pub(crate) struct Stage<'a> {
    pub settings: &'a AgentSettings,
    pub endpoint: Option<&'a Endpoint>,
    pub assignment: &'a Assignment<'a>,
    pub prompt: &'a str,
    pub session: &'a Session,
    pub gateway: Option<&'a Gateway>,
    pub recorder: &'a Recorder<'a>,
    pub job: &'a Job,
}

/// What a harness has to tell afterwards.
#[derive(Default)]
pub(crate) struct Played {
    pub ending: Ending,
    /// Absent when the reply is the model's last message.
    pub reply: Option<String>,
    pub turns: u32,
    pub usage: Usage,
    pub time: Duration,
    pub version: Option<String>,
    pub log: String,
}

impl Agent {
    /// `endpoint` is that of `settings.provider`.
    pub fn new(name: &str, settings: &AgentSettings, endpoint: Option<Endpoint>, installer: Installer) -> Result<Self> {
        check(settings, endpoint.as_ref()).map_err(|(fault, hint)| {
            Error::invalid(format!("agent `{name}` {fault}")).hint(hint).in_file("taskwright.toml")
        })?;
        Ok(Self { name: name.to_owned(), settings: settings.clone(), endpoint, installer })
    }

    /// The address to which this agent's view of a task is sent.
    pub fn destination(&self) -> Option<String> {
        self.endpoint.as_ref()?.address().map(str::to_owned)
    }

    /// Settings that were given and that this harness has no way to apply.
    pub fn unapplied(&self) -> Option<String> {
        let is_ignored = self.settings.context_tokens.is_some() && !harness::info(self.settings.harness).context;
        is_ignored.then(|| {
            format!(
                "{} cannot apply `context_tokens`, so agent `{}` runs without it.",
                self.settings.harness, self.name
            )
        })
    }

    /// Fails only when cancelled, or when this machine is at fault.
    pub fn run(&self, assignment: Assignment, job: &Job) -> Result<AgentRun> {
        let started = Instant::now();
        let harness = harness::outside(self.settings.harness);
        let mut gateway = self.gateway(&assignment)?;
        let session = assignment.prepared.start(self.start(&assignment, harness, gateway.as_ref())?, job)?;
        let recorder = Recorder::new(&assignment, gateway.as_ref().map(Gateway::key));
        let prompt = match assignment.hint {
            Some(hint) => format!("{}\n\n{}\n", assignment.bundle.agent.prompt.trim_end(), hint.trim()),
            None => assignment.bundle.agent.prompt.clone(),
        };
        recorder.prompt(&prompt);
        self.unapplied().map(|text| recorder.notice(text)).transpose()?;

        let stage = Stage {
            settings: &self.settings,
            endpoint: self.endpoint.as_ref(),
            assignment: &assignment,
            prompt: &prompt,
            session: &session,
            gateway: gateway.as_ref(),
            recorder: &recorder,
            job,
        };
        let mut played = match (session.start_services(job)?, harness) {
            (Err(broken), _) if !assignment.services_may_fail => Played::from(Ending::no_verdict(broken.what, true)),
            (_, Some(harness)) => outside::play(&stage, harness, &self.installer)?,
            _ if self.settings.harness == HarnessKind::Command => command::play(&stage)?,
            _ => builtin::play(&stage)?,
        };
        session.stop()?;

        if let Some(gateway) = &mut gateway {
            gateway.close();
            recorder.record(gateway.take_events())?;
            if self.settings.harness != HarnessKind::Builtin {
                let account = gateway.account();
                played.ending = played.ending.given(&account, harness.is_some(), assignment.timeout);
                (played.turns, played.usage) = (account.turns, account.usage);
            }
        }
        if let Ending::NoVerdict { reason, .. } = &mut played.ending {
            *reason = recorder.screen(reason)?;
        }
        let reply = played.reply.map(|reply| recorder.reply(&reply)).transpose()?;
        played.ending.remark().map(|text| recorder.notice(text)).transpose()?;
        let log = recorder.screen(&played.log)?;
        let events = recorder.into_events();
        Ok(AgentRun {
            ending: played.ending,
            reply: reply.unwrap_or_else(|| atif::reply(&events)),
            events,
            turns: played.turns,
            usage: played.usage,
            seconds: if played.time.is_zero() { started.elapsed() } else { played.time }.as_secs_f64(),
            version: played.version,
            log,
            session,
        })
    }

    /// The run as ATIF.
    pub fn trajectory(&self, run: &AgentRun, session_id: &str) -> Value {
        atif::trajectory(session_id, &self.settings, run.version.as_deref(), &run.events, run.usage)
    }

    /// The built-in harness runs outside the sandbox and calls its model directly.
    fn gateway(&self, assignment: &Assignment) -> Result<Option<Gateway>> {
        let endpoint = self.endpoint.clone().filter(|_| self.settings.harness != HarnessKind::Builtin);
        let model = endpoint.map(|endpoint| ModelAccess {
            endpoint,
            budget: assignment.budget.clone(),
            max_turns: self.settings.max_turns,
            has_asides: self.settings.harness != HarnessKind::Command,
        });
        (model.is_some() || !assignment.hosts.is_empty()).then(|| Gateway::start(model, assignment.hosts)).transpose()
    }

    fn start(
        &self,
        assignment: &Assignment,
        harness: Option<&Harness>,
        gateway: Option<&Gateway>,
    ) -> Result<Start<'static>> {
        let socket = gateway.map(|gateway| gateway.socket().to_owned());
        let calls_from_inside = self.endpoint.is_some() && self.settings.harness != HarnessKind::Builtin;
        let forward = socket.clone().filter(|_| calls_from_inside).map(|socket| Forward { socket, port: GATEWAY_PORT });
        let mounts =
            harness.map(|harness| outside::mounts(harness, &self.settings, assignment.prepared, &self.installer));
        Ok(Start {
            repository: true,
            files: assignment.files.clone(),
            mounts: mounts.transpose()?.unwrap_or_default(),
            forwards: forward.into_iter().collect(),
            proxy: socket.filter(|_| !assignment.hosts.is_empty()),
            ..Start::default()
        })
    }
}

impl Stage<'_> {
    pub fn model(&self) -> &str {
        self.settings.model.as_deref().unwrap_or("scripted")
    }

    pub fn mcp_servers(&self) -> &[McpServer] {
        &self.assignment.bundle.agent.environment.mcp
    }
}

impl From<Ending> for Played {
    fn from(ending: Ending) -> Self {
        Self { ending, ..Self::default() }
    }
}

/// What is wrong with an agent's settings, and how to mend it.
fn check(settings: &AgentSettings, endpoint: Option<&Endpoint>) -> Result<(), (String, &'static str)> {
    let is_blank = |text: &Option<String>| text.as_deref().is_none_or(|text| text.trim().is_empty());
    let harness = settings.harness;
    if let Some(version) = settings.version.as_deref().filter(|version| !install::is_version(version)) {
        return Err((format!("asks for version `{version}`"), "Give one exact version, such as 2.1.0."));
    }
    if settings.max_turns == Some(0) {
        return Err(("may take no turns".into(), "Raise `max_turns`, or leave it out."));
    }
    if harness == HarnessKind::Command {
        let missing = ("has no `command`".to_owned(), "Add one, such as `command = \"my-agent < $PROMPT_FILE\"`.");
        return if is_blank(&settings.command) { Err(missing) } else { Ok(()) };
    }
    let Some(endpoint) = endpoint else {
        return Err((
            "has no `provider`".into(),
            "Name a table of providers.toml; `taskwright doctor` says where that is.",
        ));
    };
    if is_blank(&settings.model) && !settings.is_scripted() {
        return Err(("has no `model`".into(), "Add the model's name as the provider spells it."));
    }
    if !harness::info(harness).protocols.iter().any(|&protocol| endpoint.speaks(protocol)) {
        let fault =
            format!("uses {harness}, which cannot speak the {} protocol of `{}`", endpoint.protocol, endpoint.name);
        return Err((fault, "Choose another harness or provider."));
    }
    Ok(())
}
