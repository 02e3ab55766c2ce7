//! One command in a sandbox: what to run, how long for, and what came of it.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use taskwright_model::{Job, Result};

use crate::backend::{Event, Instance};
use crate::shell;

/// How soon a cancelled job is noticed.
const HEARTBEAT: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

type Listener<'a> = Box<dyn FnMut(Stream, &[u8]) + 'a>;

/// A bash script that runs in the workspace.
pub struct Command<'a> {
    script: String,
    env: BTreeMap<String, String>,
    stdin: Option<Vec<u8>>,
    timeout: Duration,
    keep: usize,
    merged: bool,
    listener: Option<Listener<'a>>,
}

impl<'a> Command<'a> {
    pub fn new(script: impl Into<String>) -> Self {
        let (script, timeout) = (shell::with_unix_line_ends(&script.into()), Duration::from_secs(3600));
        Self { script, env: BTreeMap::new(), stdin: None, timeout, keep: 1 << 20, merged: false, listener: None }
    }

    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { stdin: Some(bytes.into()), ..self }
    }

    /// When it passes, the command's process group ends. The default is an hour.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How much of each stream to keep, half from either end. The default is 1 MiB.
    pub fn keep(self, bytes: usize) -> Self {
        Self { keep: bytes, ..self }
    }

    /// Sends standard error to standard output, in the order written.
    pub fn merged(self) -> Self {
        Self { merged: true, ..self }
    }

    /// Sees all of the output as it comes.
    pub fn on_output(self, listener: impl FnMut(Stream, &[u8]) + 'a) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }

    /// `preamble` shares the script's first line, so that bash's messages give the author's line numbers.
    pub(crate) fn run(mut self, instance: &dyn Instance, preamble: &str, job: &Job) -> Result<Output> {
        job.go_on()?;
        let merge = if self.merged { "exec 2>&1; " } else { "" };
        let (workdir, exports) = (shell::quote(instance.workdir()), shell::exports(&self.env)?);
        let script = format!("set --; {merge}cd {workdir}; {preamble}{exports}{}", self.script.replace('\0', ""));
        let started = Instant::now();
        let mut process = instance.spawn(&script, self.stdin.is_some())?;
        if let (Some(mut input), Some(bytes)) = (process.take_input(), self.stdin.take()) {
            // A command need not read its input.
            std::thread::spawn(move || input.write_all(&bytes).ok());
        }
        let (mut stdout, mut stderr) = (Ends::keeping(self.keep), Ends::keeping(self.keep));
        let exit = loop {
            let left = self.timeout.saturating_sub(started.elapsed());
            if job.is_cancelled() || left.is_zero() {
                process.kill()?;
                job.go_on()?;
                break Exit::TimedOut;
            }
            match process.next(left.min(HEARTBEAT))? {
                None => {}
                Some(Event::Exited(code)) => break Exit::Code(code),
                Some(Event::Output(stream, chunk)) => {
                    self.listener.iter_mut().for_each(|listener| listener(stream, &chunk));
                    if stream == Stream::Stdout { &mut stdout } else { &mut stderr }.push(&chunk);
                }
            }
        };
        Ok(Output { exit, stdout: stdout.finish(), stderr: stderr.finish(), elapsed: started.elapsed() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// As a shell gives it: 128 and the number for a signal.
    Code(i32),
    TimedOut,
}

impl Display for Exit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(out, "exited {code}"),
            Self::TimedOut => out.write_str("ran out of time"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Output {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub elapsed: Duration,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.exit == Exit::Code(0)
    }

    pub fn code(&self) -> Option<i32> {
        match self.exit {
            Exit::Code(code) => Some(code),
            Exit::TimedOut => None,
        }
    }

    /// Standard output, then standard error.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned() + &String::from_utf8_lossy(&self.stderr)
    }
}

/// The start and the end of a stream of any length.
pub(crate) struct Ends {
    half: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    cut: usize,
}

impl Ends {
    pub fn keeping(bytes: usize) -> Self {
        Self { half: bytes.div_ceil(2), head: Vec::new(), tail: VecDeque::new(), cut: 0 }
    }

    pub fn push(&mut self, chunk: &[u8]) {
        let (first, rest) = chunk.split_at(chunk.len().min(self.half - self.head.len()));
        self.head.extend_from_slice(first);
        self.tail.extend(rest);
        let over = self.tail.len().saturating_sub(self.half);
        self.tail.drain(..over);
        self.cut += over;
    }

    pub fn finish(mut self) -> Vec<u8> {
        if self.cut > 0 {
            self.head.extend(format!("\n[... {} bytes cut ...]\n", self.cut).bytes());
        }
        self.head.extend(self.tail);
        self.head
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_middle_is_cut_and_only_when_it_must_be() {
        let kept = |text: &str| {
            let mut ends = Ends::keeping(6);
            text.as_bytes().chunks(2).for_each(|chunk| ends.push(chunk));
            String::from_utf8(ends.finish()).unwrap()
        };
        assert_eq!(kept("abcdef"), "abcdef");
        assert_eq!(kept("abcdefghijk"), "abc\n[... 5 bytes cut ...]\nijk");
    }
}
