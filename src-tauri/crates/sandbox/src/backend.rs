//! The little that differs between bubblewrap and a container. Everything else is built on it once.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use taskwright_model::{AgentSide, Digest, Error, ErrorCode, Job, Result, SandboxUsed, Tree, TreePath};
use taskwright_snapshot::Baseline;

use crate::{Broken, Mount, Stream};

/// Files larger than this are left out of [`Image::leavings`].
pub const MAX_SEARCHED_BYTES: u64 = 256 << 20;

/// How long a busy machine may take over what is otherwise instant.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub type Visit<'a> = &'a mut dyn FnMut(&str, &[u8]) -> Result<()>;

pub trait Backend: Send + Sync {
    fn describe(&self) -> String;
    fn prepare(&self, side: &AgentSide, job: &Job) -> Result<Result<Arc<dyn Image>, Broken>>;
    fn forget(&self, side: &AgentSide) -> Result<()>;
}

/// A file system as set-up left it.
pub trait Image: Send + Sync {
    fn used(&self) -> SandboxUsed;
    fn folder(&self) -> Option<&Path>;
    fn baseline(&self) -> &Baseline;
    /// The tree that sessions' changes and captures are measured from.
    fn workspace(&self) -> &Tree;
    fn leavings(&self, job: &Job, visit: Visit) -> Result<()>;
    fn start(&self, layout: &Layout, job: &Job) -> Result<Box<dyn Instance>>;
}

/// How a session's files differ from the image's.
pub struct Layout<'a> {
    /// From the workspace.
    pub removed: Vec<TreePath>,
    /// Into the workspace.
    pub written: Tree,
    pub folders: Vec<(String, Tree)>,
    pub mounts: &'a [Mount],
    /// Whether `.git` must be the session's own to rewrite or delete.
    pub repository: bool,
}

/// One running sandbox. Dropping it ends every process inside.
pub trait Instance: Send + Sync {
    /// The workspace, which an image of the task's own may keep where it likes.
    fn workdir(&self) -> &str;
    /// Starts a bash script in a process group of its own.
    fn spawn(&self, script: &str, with_input: bool) -> Result<Box<dyn Process>>;
    /// Ends every process that was spawned, and all that they started.
    fn stop(&self) -> Result<()>;
    /// A folder on the host that holds the workspace as it is now.
    fn workspace(&self) -> Result<Box<dyn AsRef<Path>>>;
}

pub trait Process: Send {
    /// Its standard input, which ends when this is dropped.
    fn take_input(&mut self) -> Option<Box<dyn Write + Send>>;
    /// `None` when nothing happened in that time. `Exited` comes last.
    fn next(&mut self, wait: Duration) -> Result<Option<Event>>;
    /// Ends its process group.
    fn kill(&mut self) -> Result<()>;
}

pub enum Event {
    Output(Stream, Vec<u8>),
    Exited(i32),
}

/// Whether the file at this path inside is just what the task's workspace has there.
pub fn is_original(workspace: &Tree, inside: &str, bytes: &[u8]) -> bool {
    let original = inside.strip_prefix("/workspace/").and_then(|path| workspace.get(path));
    original.is_some_and(|original| original.blob.digest() == Digest::of(bytes))
}

/// A fault of the machine, never of the task.
pub fn fault(message: impl Display) -> Error {
    Error::new(ErrorCode::Sandbox, message).hint("Run `taskwright doctor` to see what works on this machine.")
}
