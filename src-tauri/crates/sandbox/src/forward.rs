//! A sandbox's only way out: loopback ports inside that lead to sockets on the host.
//!
//! Connections travel over the standard streams of `relay.pl`, so this needs no network, no shared file system and no
//! program of ours that must run in the task's image.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use taskwright_model::{Job, Result};

use crate::backend::{Event, Instance, PATIENCE, Process, fault};
use crate::{Stream, quote};

const HEADER_BYTES: usize = 9;
const MAX_FRAME_BYTES: usize = 64 << 10;
const MAX_CONNECTIONS: usize = 256;

/// `127.0.0.1:port` inside reaches the Unix socket.
#[derive(Clone, Debug)]
pub struct Forward {
    pub socket: PathBuf,
    pub port: u16,
}

/// Returns once the ports are listening. They stay open until the sandbox is stopped.
pub(crate) fn open(instance: &dyn Instance, forwards: Vec<Forward>, job: &Job) -> Result<()> {
    if forwards.is_empty() {
        return Ok(());
    }
    let ports: Vec<_> = forwards.iter().map(|forward| forward.port.to_string()).collect();
    let script = format!("PATH=/usr/bin:$PATH; exec perl -e {} {}", quote(include_str!("relay.pl")), ports.join(" "));
    let mut process = instance.spawn(&script, true)?;
    let input = process.take_input().ok_or_else(|| fault("the port relay has no input"))?;
    let mut relay = Relay { forwards, input: Input(Arc::new(Mutex::new(input))), open: HashMap::new(), ready: false };
    let (mut unread, mut complaint, started) = (Vec::new(), Vec::new(), Instant::now());
    while !relay.ready {
        job.go_on()?;
        match process.next(Duration::from_millis(50))? {
            Some(Event::Output(Stream::Stdout, bytes)) => relay.receive(&mut unread, &bytes)?,
            Some(Event::Output(Stream::Stderr, bytes)) => complaint.extend(bytes),
            None if started.elapsed() < PATIENCE => {}
            Some(Event::Exited(_)) | None => {
                let message =
                    format!("no port could be opened in the sandbox: {}", String::from_utf8_lossy(&complaint));
                return Err(fault(message.trim()).hint("Install perl, on this machine or in the task's image."));
            }
        }
    }
    std::thread::spawn(move || relay.carry(process, unread).ok());
    Ok(())
}

struct Relay {
    forwards: Vec<Forward>,
    input: Input,
    /// The connections on which the client may still send.
    open: HashMap<u32, Arc<Socket>>,
    ready: bool,
}

impl Relay {
    fn carry(mut self, mut process: Box<dyn Process>, mut unread: Vec<u8>) -> Result<()> {
        loop {
            match process.next(Duration::from_secs(60))? {
                Some(Event::Output(Stream::Stdout, bytes)) => self.receive(&mut unread, &bytes)?,
                Some(Event::Exited(_)) => return Ok(()),
                _ => {}
            }
        }
    }

    fn receive(&mut self, unread: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
        unread.extend_from_slice(bytes);
        while let Some(&[kind, a, b, c, d, size @ ..]) = unread.first_chunk::<HEADER_BYTES>() {
            let (id, size) = (u32::from_be_bytes([a, b, c, d]), u32::from_be_bytes(size) as usize);
            if size > MAX_FRAME_BYTES {
                return Err(fault("the port relay sent nonsense"));
            }
            let Some(body) = unread.get(HEADER_BYTES..HEADER_BYTES + size) else { break };
            match kind {
                b'R' => self.ready = true,
                b'O' => self.connect(id, body)?,
                b'D' if self.open.get(&id).is_some_and(|socket| (&**socket).write_all(body).is_ok()) => {}
                _ => drop(self.open.remove(&id).map(|socket| socket.shutdown(Shutdown::Write))),
            }
            unread.drain(..HEADER_BYTES + size);
        }
        Ok(())
    }

    fn connect(&mut self, id: u32, port: &[u8]) -> io::Result<()> {
        let has_room = Arc::strong_count(&self.input.0) <= MAX_CONNECTIONS;
        let forward = self.forwards.iter().find(|forward| has_room && forward.port.to_be_bytes() == port);
        let Some(socket) = forward.and_then(|forward| connect(&forward.socket).ok()).map(Arc::new) else {
            return self.input.send(b'E', id, &[]);
        };
        self.open.insert(id, socket.clone());
        let input = self.input.clone();
        std::thread::spawn(move || {
            let mut buffer = vec![0; MAX_FRAME_BYTES];
            while let Ok(size @ 1..) = (&*socket).read(&mut buffer) {
                input.send(b'D', id, &buffer[..size])?;
            }
            input.send(b'E', id, &[])
        });
        Ok(())
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.open.values().for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    }
}

#[derive(Clone)]
struct Input(Arc<Mutex<Box<dyn Write + Send>>>);

impl Input {
    fn send(&self, kind: u8, id: u32, body: &[u8]) -> io::Result<()> {
        let frame = [&[kind][..], &id.to_be_bytes(), &(body.len() as u32).to_be_bytes(), body].concat();
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write_all(&frame)
    }
}

#[cfg(unix)]
type Socket = std::os::unix::net::UnixStream;

#[cfg(unix)]
fn connect(socket: &Path) -> io::Result<Socket> {
    Socket::connect(socket)
}

#[cfg(not(unix))]
type Socket = std::net::TcpStream;

/// Without Unix sockets, the path is a loopback address and port.
#[cfg(not(unix))]
fn connect(address: &Path) -> io::Result<Socket> {
    Socket::connect(&*address.to_string_lossy())
}
