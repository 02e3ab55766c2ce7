//! One command in a local sandbox, heard through named pipes.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{CWD, Mode, OFlags, fcntl_setfl, mkfifoat, open};
use taskwright_model::{At, Result};

use super::jail::Supervisor;
use crate::Stream;
use crate::backend::{Event, PATIENCE, Process};

const PIPES: [&str; 3] = ["out", "err", "status"];
const STATUS: usize = 2;
/// The most that a pipe can hold, and so the most that is left to read when its writer has exited.
const PIPE_BYTES: u64 = 1 << 20;
const KILLED: i32 = 137;

pub struct LocalProcess {
    supervisor: Arc<Supervisor>,
    stem: PathBuf,
    /// As in [`PIPES`]. Each is dropped at its end.
    pipes: [Option<File>; 3],
    input: Option<File>,
    /// Its process id, and later its exit code, on a line each.
    status: String,
    events: VecDeque<Event>,
}

impl LocalProcess {
    pub fn start(supervisor: Arc<Supervisor>, control: &Path, number: u32, script: &str, fed: bool) -> Result<Self> {
        let stem = control.join(number.to_string());
        fs::write(stem.with_extension("sh"), script).at(&stem)?;
        let input = stem.with_extension("in");
        if fed { make_pipe(&input) } else { fs::write(&input, "") }.at(&input)?;
        let mut pipes = [None, None, None];
        for (pipe, name) in pipes.iter_mut().zip(PIPES) {
            let path = stem.with_extension(name);
            make_pipe(&path).at(&path)?;
            *pipe = Some(open_pipe(&path, OFlags::RDONLY).at(&path)?);
        }
        supervisor.exchange(&format!("run {number}\n"))?;
        let input = fed.then(|| open_input(&input)).transpose().at(&stem)?;
        Ok(Self { supervisor, stem, pipes, input, status: String::new(), events: VecDeque::new() })
    }

    fn status_line(&self, index: usize) -> Option<i32> {
        self.status.split_inclusive('\n').nth(index)?.strip_suffix('\n')?.parse().ok()
    }

    fn listen(&mut self, wait: Duration) -> io::Result<()> {
        let open: Vec<_> = (0..PIPES.len()).filter(|index| self.pipes[*index].is_some()).collect();
        let mut polled: Vec<_> = self.pipes.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        match poll(&mut polled, Timespec::try_from(wait).ok().as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let ready: Vec<_> = open.into_iter().zip(polled).filter(|(_, pipe)| !pipe.revents().is_empty()).collect();
        for index in ready.into_iter().map(|(index, _)| index).collect::<Vec<_>>() {
            self.take_from(index)?;
        }
        Ok(())
    }

    /// Reads what a pipe holds now.
    fn take_from(&mut self, index: usize) -> io::Result<()> {
        let Some(pipe) = &self.pipes[index] else { return Ok(()) };
        let mut bytes = Vec::new();
        match pipe.take(PIPE_BYTES).read_to_end(&mut bytes) {
            Ok(size) if (size as u64) < PIPE_BYTES => self.pipes[index] = None,
            Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
            _ => {}
        }
        match index {
            _ if bytes.is_empty() => {}
            STATUS => self.status.extend(String::from_utf8_lossy(&bytes).chars().take(64)),
            0 => self.events.push_back(Event::Output(Stream::Stdout, bytes)),
            _ => self.events.push_back(Event::Output(Stream::Stderr, bytes)),
        }
        Ok(())
    }
}

impl Process for LocalProcess {
    fn take_input(&mut self) -> Option<Box<dyn Write + Send>> {
        Some(Box::new(self.input.take()?))
    }

    fn next(&mut self, wait: Duration) -> Result<Option<Event>> {
        if self.events.is_empty() {
            self.listen(wait)?;
            if self.pipes[STATUS].is_none() {
                (0..STATUS).try_for_each(|index| self.take_from(index))?;
                if self.status_line(1).is_none() {
                    // Whatever ended its watcher was either inside, or ended the whole sandbox, which is our fault.
                    self.supervisor.exchange("ping\n")?;
                }
                self.events.push_back(Event::Exited(self.status_line(1).unwrap_or(KILLED)));
            }
        }
        Ok(self.events.pop_front())
    }

    fn kill(&mut self) -> Result<()> {
        let asked = Instant::now();
        while self.status_line(0).is_none() && self.pipes[STATUS].is_some() && asked.elapsed() < PATIENCE {
            self.listen(Duration::from_millis(10))?;
        }
        self.status_line(0).map_or(Ok(()), |group| self.supervisor.exchange(&format!("kill {group}\n")))
    }
}

impl Drop for LocalProcess {
    fn drop(&mut self) {
        for name in PIPES.iter().chain(&["sh", "in"]) {
            fs::remove_file(self.stem.with_extension(name)).ok();
        }
        // A server that the command left running would die of a closed pipe at its next word.
        for mut pipe in self.pipes.iter_mut().filter_map(Option::take) {
            if fcntl_setfl(&pipe, OFlags::empty()).is_ok() {
                std::thread::spawn(move || io::copy(&mut pipe, &mut io::sink()));
            }
        }
    }
}

/// Waits for the command to open its end. A blocking open would wait for ever if the sandbox died first.
fn open_input(path: &Path) -> io::Result<File> {
    let asked = Instant::now();
    loop {
        match open_pipe(path, OFlags::WRONLY) {
            Ok(pipe) => return Ok(fcntl_setfl(&pipe, OFlags::empty()).map(|()| pipe)?),
            Err(error) if asked.elapsed() > PATIENCE => return Err(error),
            Err(_) => std::thread::sleep(Duration::from_micros(500)),
        }
    }
}

fn make_pipe(path: &Path) -> io::Result<()> {
    Ok(mkfifoat(CWD, path, Mode::RUSR | Mode::WUSR)?)
}

fn open_pipe(path: &Path, access: OFlags) -> io::Result<File> {
    Ok(open(path, access | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?.into())
}
