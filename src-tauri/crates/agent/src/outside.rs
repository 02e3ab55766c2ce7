//! Finds a copy of someone else's harness that works in the sandbox, and runs it there.

use std::path::{Path, PathBuf};
use std::time::Duration;

use taskwright_model::{AgentSettings, Error, Result, SandboxKind};
use taskwright_sandbox::{Command, Exit, Mount, Prepared, quote};

use crate::agent::{Played, Stage};
use crate::ending::last_words;
use crate::harness::{Briefing, Harness, Package, gateway_url};
use crate::install::{PYTHON_VERSION, Platform, is_version};
use crate::{Ending, Installer, supervise};

const VERSIONS_DIR: &str = "/opt/taskwright/harness";
const HOSTS_NODE: &str = "/opt/taskwright/node";
const PROBE_TIME: Duration = Duration::from_secs(120);

/// The folder of versions is mounted whole, since which one fits is known only once the sandbox has started.
pub fn mounts(
    harness: &Harness,
    settings: &AgentSettings,
    prepared: &Prepared,
    installer: &Installer,
) -> Result<Vec<Mount>> {
    let mut mounts = vec![Mount { from: installer.versions_dir(harness)?, to: VERSIONS_DIR.to_owned() }];
    if let Some(program) = users_copy(harness, settings, prepared, installer) {
        let from = package_of(&program).to_owned();
        mounts.push(Mount { to: from.display().to_string(), from });
    }
    if matches!(harness.package, Package::Node { .. }) && cfg!(target_os = "linux") {
        mounts.extend(installer.on_path("node").map(|from| Mount { from, to: HOSTS_NODE.to_owned() }));
    }
    Ok(mounts)
}

pub fn play(stage: &Stage, harness: &Harness, installer: &Installer) -> Result<Played> {
    let (Some(endpoint), Some(gateway)) = (stage.endpoint, stage.gateway) else {
        return Err(Error::internal(format!("{} has no provider", harness.title)));
    };
    if !harness.takes_mcp && !stage.mcp_servers().is_empty() {
        return Ok(Ending::no_verdict(format!("{} cannot use this task's MCP servers", harness.title), false).into());
    }
    let (program, version) = match working_copy(stage, harness, installer)? {
        Ok(found) => found,
        Err(why) => {
            return Ok(
                Ending::no_verdict(format!("{} does not start in this sandbox{why}", harness.title), false).into()
            );
        }
    };
    let protocol =
        if harness.protocols.contains(&endpoint.protocol) { endpoint.protocol } else { harness.protocols[0] };
    let launch = (harness.launch)(&Briefing {
        prompt: stage.prompt,
        model: stage.model(),
        effort: stage.settings.effort.as_deref(),
        context_tokens: stage.settings.context_tokens,
        protocol,
        url: &gateway_url(protocol),
        key: gateway.key(),
        mcp: stage.mcp_servers(),
        home: &printed(stage, "echo ~")?,
    });
    for (path, content) in &launch.files {
        stage.session.write(path, content.as_bytes())?;
    }
    let script = launch.arguments.iter().fold(program, |script, argument| format!("{script} {}", quote(argument)));
    let played = Played { version: Some(version.clone()), ..Played::default() };
    let Some(output) = supervise::run(stage, &script, &launch.env, stage.prompt)? else { return Ok(played) };

    let (log, account) = (output.text(), gateway.account());
    if stage.settings.effort.is_some() && account.turns > 0 && !account.saw_effort {
        let text = format!("{} {version} does not apply `effort` to {}.", harness.title, stage.model());
        stage.job.note(&text);
        stage.recorder.notice(text)?;
    }
    let ending = match output.exit {
        Exit::TimedOut => Ending::TimedOut,
        Exit::Code(code) if account.concluded || (code == 0 && account.turns > 0) => Ending::Finished,
        Exit::Code(_) => {
            let reason = format!("{} {} before its model had finished{}", harness.title, output.exit, last_words(&log));
            Ending::no_verdict(reason, account.turns > 0)
        }
    };
    Ok(Played { ending, log, time: output.elapsed, ..played })
}

/// The shell words that start the harness and its version, or the last words of a copy that would not start.
fn working_copy(stage: &Stage, harness: &Harness, installer: &Installer) -> Result<Result<(String, String), String>> {
    let tried = |program: String| -> Result<Result<_, _>> {
        let output = stage
            .session
            .run(Command::new(format!("{program} {}", harness.version_flag)).timeout(PROBE_TIME), stage.job)?;
        let version = version_in(&String::from_utf8_lossy(&output.stdout)).filter(|_| output.succeeded());
        Ok(version.map(|version| (program, version)).ok_or_else(|| last_words(&output.text())))
    };
    if let Some(program) = users_copy(harness, stage.settings, stage.assignment.prepared, installer)
        && let Ok(found) = tried(quote(&program.display().to_string()))?
    {
        return Ok(Ok(found));
    }

    let needs_python = matches!(harness.package, Package::Python { .. });
    let python =
        needs_python.then(|| printed(stage, &format!("python3 -I -S -c {}", quote(PYTHON_VERSION)))).transpose()?;
    let platform = match Platform::new(&printed(stage, "uname -m")?, python.as_deref()) {
        Ok(platform) => platform,
        Err(why) => return Ok(Err(format!(": {why}"))),
    };
    let version = stage.settings.version.as_deref().unwrap_or(harness.pinned);
    let dir = format!("{VERSIONS_DIR}/{}", installer.install(harness, version, &platform, stage.job)?);
    match harness.package {
        Package::Binary { program, .. } => tried(format!("{dir}/package/{}", platform.fill(program, version))),
        // An image may have no Node or an old one, and the host's may lack its libraries there.
        Package::Node { script, .. } => match tried(format!("{HOSTS_NODE} {dir}/package/{script}"))? {
            Err(_) => tried(format!("node {dir}/package/{script}")),
            found => Ok(found),
        },
        // Its packages stay apart from the task's, and out of the environment that the model's commands get.
        Package::Python { module, function, .. } => {
            let main =
                format!("import sys; sys.path.insert(0, '{dir}'); from {module} import {function}; {function}()");
            tried(format!("python3 -I -S -X utf8 -c {}", quote(&main)))
        }
    }
}

/// The user's own copy was built for the host, and may be of any version.
fn users_copy(
    harness: &Harness,
    settings: &AgentSettings,
    prepared: &Prepared,
    installer: &Installer,
) -> Option<PathBuf> {
    installer
        .on_path(harness.program)
        .filter(|_| settings.version.is_none() && prepared.used().kind == SandboxKind::Local)
}

/// What an installed program needs around it: its npm packages or its virtual environment, if it has either.
fn package_of(program: &Path) -> &Path {
    let npm = program.ancestors().filter(|dir| dir.ends_with("node_modules")).last();
    npm.or(program.ancestors().nth(2).filter(|dir| dir.join("pyvenv.cfg").is_file())).unwrap_or(program)
}

fn printed(stage: &Stage, script: &str) -> Result<String> {
    let output = stage.session.run(Command::new(script).timeout(PROBE_TIME), stage.job)?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn version_in(banner: &str) -> Option<String> {
    let mut words = banner.lines().find(|line| !line.trim().is_empty())?.split_whitespace();
    words
        .find_map(|word| Some(word.trim_end_matches('.')).filter(|word| word.contains('.') && is_version(word)))
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_from_each_banner_but_not_from_a_namesakes() {
        for banner in
            ["1.2.3 (Claude Code)", "codex-cli 1.2.3\n", "\n 1.2.3", "This is mini-swe-agent version 1.2.3.\nSee 4.5"]
        {
            assert_eq!(version_in(banner).as_deref(), Some("1.2.3"), "{banner}");
        }
        assert_eq!(version_in("goose version: v3.24.1"), None, "this goose migrates databases");
    }
}
