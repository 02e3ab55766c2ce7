//! One command in a container.

use std::io::{self, Write};
use std::pin::Pin;
use std::time::{Duration, Instant};

use bollard::Docker;
use bollard::container::LogOutput;
use bollard::errors::Error as ApiError;
use bollard::exec::StartExecResults;
use bollard::models::ExecConfig;
use futures_util::StreamExt;
use taskwright_model::Result;
use tokio::io::{AsyncWrite, AsyncWriteExt};

use super::engine::{block_on, call, engine_fault, wait_for};
use crate::Stream;
use crate::backend::{Event, PATIENCE, Process, fault};

/// The engine makes each command a group's leader, so the process id that this prints first is the group's too.
const LAUNCH: &str = r#"echo $$; eval "$(printf %s "$@")""#;
/// The kernel takes at most 128 KB in one argument.
const ARGUMENT_CHARACTERS: usize = 30_000;

type Frames = Pin<Box<dyn futures_util::Stream<Item = Result<LogOutput, ApiError>> + Send>>;

pub struct Exec {
    api: Docker,
    container: String,
    id: String,
    frames: Frames,
    input: Option<Input>,
    /// The first line of standard output, for as far as it has come.
    group: Vec<u8>,
}

impl Exec {
    pub fn start(api: &Docker, container: &str, script: &str, with_input: bool) -> Result<Self> {
        let characters: Vec<_> = script.chars().collect();
        let pieces = characters.chunks(ARGUMENT_CHARACTERS).map(String::from_iter);
        let config = ExecConfig {
            cmd: Some(["bash", "-c", LAUNCH, "bash"].map(String::from).into_iter().chain(pieces).collect()),
            attach_stdin: Some(with_input),
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            ..ExecConfig::default()
        };
        let id = call(api.create_exec(container, config))?.id;
        let StartExecResults::Attached { output: frames, input } = call(api.start_exec(&id, None))? else {
            return Err(fault("the container engine gave no output of a command"));
        };
        let input = Some(Input { pipe: input, is_used: with_input });
        Ok(Self { api: api.clone(), container: container.into(), id, frames, input, group: Vec::new() })
    }

    /// Runs a script of ours for its effect.
    pub fn complete(api: &Docker, container: &str, script: &str) -> Result<()> {
        let mut exec = Self::start(api, container, script, false)?;
        loop {
            match exec.next(PATIENCE)? {
                Some(Event::Output(..)) => {}
                Some(Event::Exited(_)) => return Ok(()),
                None => return Err(fault("the container does not answer")),
            }
        }
    }

    fn has_started(&self) -> bool {
        self.group.ends_with(b"\n")
    }

    fn after_group(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut rest = bytes.iter().copied();
        while let Some(byte) = (!self.has_started()).then(|| rest.next()).flatten() {
            self.group.push(byte);
        }
        rest.collect()
    }

    fn group_id(&self) -> Option<u32> {
        str::from_utf8(&self.group).ok()?.strip_suffix('\n')?.parse().ok()
    }

    fn exit_code(&self) -> Result<i32> {
        if self.group_id().is_none() {
            return Err(fault(format!("bash did not start in the container {}", String::from_utf8_lossy(&self.group))));
        }
        let asked = Instant::now();
        while asked.elapsed() < PATIENCE {
            let state = call(self.api.inspect_exec(&self.id))?;
            if let (Some(false), Some(code)) = (state.running, state.exit_code) {
                return Ok(code as i32);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Err(fault("the container engine lost a command's output"))
    }
}

impl Process for Exec {
    fn take_input(&mut self) -> Option<Box<dyn Write + Send>> {
        Some(Box::new(self.input.take_if(|input| input.is_used)?))
    }

    fn next(&mut self, wait: Duration) -> Result<Option<Event>> {
        let Some(frame) = wait_for(wait, self.frames.next()) else { return Ok(None) };
        Ok(Some(match frame {
            Some(Ok(LogOutput::StdErr { message })) => Event::Output(Stream::Stderr, message.into()),
            Some(Ok(other)) => Event::Output(Stream::Stdout, self.after_group(&other.into_bytes())),
            // The engine resets the connection when a command exits with input unread.
            None | Some(Err(ApiError::IOError { .. })) => Event::Exited(self.exit_code()?),
            Some(Err(error)) => return Err(engine_fault(error)),
        }))
    }

    fn kill(&mut self) -> Result<()> {
        while !self.has_started() && matches!(self.next(PATIENCE)?, Some(Event::Output(..))) {}
        self.group_id().map_or(Ok(()), |id| Self::complete(&self.api, &self.container, &format!("kill -KILL -- -{id}")))
    }
}

struct Input {
    pipe: Pin<Box<dyn AsyncWrite + Send>>,
    is_used: bool,
}

impl Write for Input {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        block_on(self.pipe.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        block_on(self.pipe.flush())
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        if self.is_used {
            block_on(self.pipe.shutdown()).ok();
        }
    }
}
