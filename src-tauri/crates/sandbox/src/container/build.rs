//! Builds the very context that an export ships.

use std::time::Duration;

use bollard::errors::Error as ApiError;
use bollard::query_parameters::BuildImageOptions;
use futures_util::StreamExt;
use taskwright_model::{Host, Job, Result, Tree};

use super::archive::Packer;
use super::engine::{Engine, engine_fault, wait_for};
use crate::Broken;
use crate::backend::fault;
use crate::command::Ends;
use crate::network_settings::{self, INDEX_ARGUMENTS};

/// In a failure, these words mean that the machine is at fault and not the task.
const MACHINE_FAULTS: [&str; 7] = [
    "dial tcp",
    "no space left",
    "pinging container registry",
    "proxyconnect",
    "toomanyrequests",
    "tls handshake",
    "x509:",
];

/// Gives the image the name `tag`.
pub fn build(engine: &Engine, context: &Tree, tag: &str, host: &Host, job: &Job) -> Result<Result<(), Broken>> {
    let mut files = Packer::new();
    files.add("", context)?;
    let mut arguments = network_settings::variables(host);
    arguments.retain(|name, _| INDEX_ARGUMENTS.contains(&name.as_str()) || name.to_lowercase().ends_with("_proxy"));
    let options = BuildImageOptions {
        t: Some(tag.into()),
        rm: true,
        forcerm: true,
        buildargs: Some(arguments.into_iter().collect()),
        // As in the local sandbox, so that a proxy or a mirror on the machine itself is found.
        networkmode: Some("host".into()),
        ..BuildImageOptions::default()
    };
    let mut progress = Box::pin(engine.api.build_image(options, None, Some(bollard::body_full(files.finish()?))));
    let (mut log, mut step) = (Ends::keeping(64 << 10), None);
    let failure = loop {
        job.go_on()?;
        match wait_for(Duration::from_millis(50), progress.next()) {
            None => {}
            Some(None) => return Ok(Ok(())),
            Some(Some(Ok(news))) => {
                let text = news.stream.unwrap_or_default();
                if let Some(instruction) = text.lines().find_map(instruction_in) {
                    job.step(format!("Building the image: {instruction}"));
                    step = Some(instruction);
                }
                log.push(text.as_bytes());
            }
            Some(Some(Err(ApiError::DockerStreamError { error }))) => break error,
            Some(Some(Err(ApiError::DockerResponseServerError { status_code: 400, message }))) => break message,
            Some(Some(Err(error))) => return Err(engine_fault(error)),
        }
    };
    let ran_a_command = step.as_ref().is_some_and(|step| step.starts_with("RUN"));
    if !ran_a_command && MACHINE_FAULTS.iter().any(|sign| failure.to_lowercase().contains(sign)) {
        let hint = "Check the engine's network and disk, or pull the task's image by hand.";
        return Err(fault(format!("the image cannot be built on this machine: {}", failure.trim())).hint(hint));
    }
    log.push(failure.as_bytes());
    let what = step.map_or("the image does not build".into(), |step| format!("the image does not build at `{step}`"));
    Ok(Err(Broken { what, log: String::from_utf8_lossy(&log.finish()).into_owned() }))
}

/// The start of the instruction in Docker's `Step 2/5 : RUN x` or Podman's `STEP 2/5: RUN x`.
fn instruction_in(line: &str) -> Option<String> {
    let (count, instruction) = line.strip_prefix("Step ").or(line.strip_prefix("STEP "))?.split_once(": ")?;
    count.contains('/').then(|| instruction.chars().take(100).collect())
}
