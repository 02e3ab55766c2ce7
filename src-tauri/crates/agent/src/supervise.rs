//! Runs a harness's program while following its calls at the gateway.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use taskwright_model::{ErrorCode, Result};
use taskwright_sandbox::{Command, Output};

use crate::agent::Stage;

const GLANCE: Duration = Duration::from_millis(100);

/// `None` when the gateway halted the trial.
pub fn run(stage: &Stage, script: &str, env: &[(&str, String)], stdin: &str) -> Result<Option<Output>> {
    let halting = stage.job.child();
    let run = || {
        let command = Command::new(script).stdin(stdin.as_bytes().to_vec()).timeout(stage.assignment.timeout);
        stage.session.run(env.iter().fold(command, |command, (name, value)| command.env(*name, value)), &halting)
    };
    let Some(gateway) = stage.gateway else { return run().map(Some) };

    let (running, ended) = mpsc::channel::<()>();
    let (recorder, halting) = (stage.recorder, &halting);
    let follow = move || {
        while ended.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {
            recorder.record(gateway.take_events()).inspect_err(|_| halting.cancel())?;
            if gateway.account().halt.is_some() {
                halting.cancel();
            }
        }
        Ok(())
    };
    let (output, followed): (_, Result<()>) = std::thread::scope(|scope| {
        let follower = scope.spawn(follow);
        let output = run();
        drop(running);
        (output, follower.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    followed?;
    recorder.record(gateway.take_events())?;
    match output {
        Err(error) if error.code == ErrorCode::Cancelled => stage.job.go_on().map(|()| None),
        output => output.map(Some),
    }
}
