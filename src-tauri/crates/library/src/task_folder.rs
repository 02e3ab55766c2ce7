//! A task's folder to a `Task`, and back.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde::de::DeserializeOwned;
use taskwright_model::{
    Attempt, AttemptKind, Blob, Entry, Error, ErrorCode, FileMode, Result, Rubric, Task, TaskFile, Tree, tags, text,
};

use crate::files::{self, Staged};
use crate::{Library, folder, toml_file};

pub const TASK_FILE: &str = "task.toml";
pub const PROMPT: &str = "prompt.md";
pub const RUBRIC: &str = "rubric.toml";
pub const SOLUTION: &str = "solution.patch";
pub const ANSWER: &str = "answer.md";

const BOM: &[u8] = b"\xef\xbb\xbf";

impl Library {
    /// `task.toml` alone, with its tags as they were written.
    pub fn task_file(&self, id: &str) -> Result<TaskFile> {
        Reader::new(self, id)?.task_file()
    }

    pub fn rubric(&self, id: &str) -> Result<Rubric> {
        Reader::new(self, id)?.rubric()
    }

    /// The whole task. Files that have not changed since the last time are not opened.
    pub fn task(&self, id: &str) -> Result<Task> {
        let reader = Reader::new(self, id)?;
        let mut file = reader.task_file()?;
        file.tags = tags::canonical(&file.tags, &tags::vocabulary(&Default::default()));
        Ok(Task {
            id: id.to_owned(),
            prompt: reader.text(PROMPT)?.unwrap_or_default(),
            rubric: reader.rubric()?,
            workspace: reader.workspace(&file)?,
            hidden: reader.scripts("hidden")?,
            solution: reader.patch(SOLUTION)?,
            answer: reader.text(ANSWER)?.filter(|answer| !answer.trim().is_empty()),
            attempts: [reader.attempts(AttemptKind::Good)?, reader.attempts(AttemptKind::Bad)?].concat(),
            faults: reader.faults()?,
            image: reader.tree("image")?,
            verifier: reader.scripts("verifier")?,
            solver: reader.scripts("solver")?,
            file,
        })
    }

    /// Adds a task, whole or not at all. With `file.snapshot` set, the workspace goes to the snapshot store.
    pub fn create_task(&self, task: &Task) -> Result<()> {
        self.check_new_id(&task.id)?;
        if task.file.snapshot.is_some() {
            self.snapshots().put(&task.workspace)?;
        }
        self.create_task_folder(&task.id, &files_of(task)?)
    }

    pub fn create_task_folder(&self, id: &str, files: &Tree) -> Result<()> {
        self.check_new_id(id)?;
        let staged = Staged::beside(&self.tasks_dir().join(id))?;
        folder::write(files, staged.path())?;
        staged.commit_new()
    }

    pub fn check_new_id(&self, id: &str) -> Result<()> {
        check_name("a task id", id)?;
        if self.tasks_dir().join(id).exists() {
            let taken = Error::new(ErrorCode::AlreadyExists, format!("there is already a task `{id}`"));
            return Err(taken.hint("Choose another id."));
        }
        Ok(())
    }
}

/// Refuses a name that would not make a plain file name on every system.
pub fn check_name(what: &str, name: &str) -> Result<()> {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
    if is_plain && name.len() <= 120 && name.starts_with(char::is_alphanumeric) {
        return Ok(());
    }
    Err(Error::invalid(format!("`{name}` cannot be {what}"))
        .hint("Use up to 120 letters, digits, `-`, `_` and `.`, starting with a letter or a digit."))
}

/// The folder that holds `task`.
pub fn files_of(task: &Task) -> Result<Tree> {
    let mut files = Tree::default();
    let mut file = task.file.clone();
    match &mut file.snapshot {
        Some(digest) => *digest = task.workspace.digest(),
        None => files.overlay(&task.workspace.within("workspace")?),
    }
    let trees =
        [("hidden", &task.hidden), ("image", &task.image), ("verifier", &task.verifier), ("solver", &task.solver)];
    for (name, tree) in trees {
        files.overlay(&tree.within(name)?);
    }
    files.add(TASK_FILE, toml_file::edited("", &file, Path::new(TASK_FILE))?)?;
    files.add(PROMPT, task.prompt.as_str())?;
    let mut add_if_any =
        |path: &str, content: &[u8]| if content.is_empty() { Ok(()) } else { files.add(path, content) };
    add_if_any(RUBRIC, toml_file::edited("", &task.rubric, Path::new(RUBRIC))?.as_bytes())?;
    add_if_any(SOLUTION, &task.solution)?;
    add_if_any(ANSWER, task.answer.as_deref().unwrap_or_default().as_bytes())?;
    for (name, patch) in &task.faults {
        files.add(format!("faults/{name}.patch"), patch.as_slice())?;
    }
    for attempt in &task.attempts {
        files.overlay(&attempt_files(attempt)?);
    }
    Ok(files)
}

pub fn attempt_files(attempt: &Attempt) -> Result<Tree> {
    let stem = attempt.stem();
    let mut files = Tree::of([(format!("{stem}.patch"), attempt.patch.as_slice())])?;
    if let Some(reply) = &attempt.reply {
        files.add(format!("{stem}.md"), reply.as_str())?;
    }
    if !attempt.labels.is_empty() {
        files.add(format!("{stem}.toml"), toml_file::edited("", &attempt.labels, Path::new(&stem))?)?;
    }
    Ok(files)
}

struct Reader<'a> {
    library: &'a Library,
    id: &'a str,
    dir: PathBuf,
}

impl<'a> Reader<'a> {
    fn new(library: &'a Library, id: &'a str) -> Result<Self> {
        Ok(Self { library, id, dir: library.task_dir(id)? })
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        Ok(self.library.own(&self.dir.join(name))?.to_owned())
    }

    fn text(&self, name: &str) -> Result<Option<String>> {
        files::read_text(&self.path(name)?)
    }

    fn toml<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        toml_file::load(&self.path(name)?)
    }

    fn task_file(&self) -> Result<TaskFile> {
        self.toml(TASK_FILE)?.ok_or_else(|| {
            let missing = Error::invalid("is missing").in_file(self.dir.join(TASK_FILE));
            missing.hint("Every folder in tasks/ needs one, with `format = 1` and a `title`.")
        })
    }

    fn rubric(&self) -> Result<Rubric> {
        let path = self.path(RUBRIC)?;
        let source = files::read_text(&path)?.unwrap_or_default();
        let rubric: Rubric = toml_file::parse(&source, &path)?;
        let mut seen = HashSet::new();
        match rubric.criteria.iter().find(|criterion| !seen.insert(&criterion.id)) {
            Some(twin) => Err(Error::invalid(format!("two criteria have the id `{}`", twin.id))
                .in_file(&path)
                .at_line(text::line_at(&source, source.rfind(&format!("\"{}\"", twin.id)).unwrap_or_default()))
                .hint("Give each criterion an id of its own.")),
            None => Ok(rubric),
        }
    }

    fn workspace(&self, file: &TaskFile) -> Result<Tree> {
        match file.snapshot {
            Some(_) if self.dir.join("workspace").exists() => {
                Err(Error::invalid("names a snapshot, and the task also has a workspace/ folder")
                    .in_file(self.dir.join(TASK_FILE))
                    .hint("Remove the `snapshot` line or the folder."))
            }
            Some(digest) => self.library.snapshots().get(digest),
            None => self.tree("workspace"),
        }
    }

    fn tree(&self, name: &str) -> Result<Tree> {
        if self.dir.join(name).symlink_metadata().is_err() {
            return Ok(Tree::default());
        }
        folder::read_cached(&self.path(name)?, &self.library.cache_dir().join("stamps").join(self.id).join(name))
    }

    /// A tree in which shell scripts have LF line ends, since no shell reads CRLF. Other files are never converted.
    fn scripts(&self, name: &str) -> Result<Tree> {
        let mut tree = Tree::default();
        for (path, mut entry) in self.tree(name)? {
            let extension = path.extension();
            if entry.mode == FileMode::Executable || ["sh", "bash", ""].contains(&extension.as_str()) {
                let content = entry.blob.read()?;
                let script = content.strip_prefix(BOM).unwrap_or(&content);
                if script.starts_with(b"#!") || extension.ends_with("sh") {
                    entry = Entry { blob: Blob::new(script.replace("\r\n", "\n")), ..entry };
                }
            }
            tree.insert(path, entry);
        }
        Ok(tree)
    }

    /// git ends its own header lines with LF, so a CRLF there means that the whole patch was converted on saving.
    fn patch(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.path(name)?;
        let saved = files::read(&path)?.unwrap_or_default();
        if saved.starts_with(b"\xff\xfe") || saved.starts_with(b"\xfe\xff") {
            return Ok(files::decode_text(&saved, &path)?.into_bytes());
        }
        let patch = saved.strip_prefix(BOM).unwrap_or(&saved);
        let converted = patch.lines_with_terminator().next().is_some_and(|first| first.ends_with(b"\r\n"));
        Ok(if converted { patch.replace("\r\n", "\n") } else { patch.to_vec() })
    }

    /// The names, without their extension, of the files in `folder` that have one of `extensions`.
    fn stems(&self, folder: &str, extensions: &[&str]) -> Result<Vec<String>> {
        let names = files::names_in(&self.path(folder)?)?;
        let stem = |name: &String| extensions.iter().find_map(|ending| name.strip_suffix(ending)).map(str::to_owned);
        let stems: std::collections::BTreeSet<_> = names.iter().filter_map(stem).collect();
        Ok(stems.into_iter().collect())
    }

    fn attempts(&self, kind: AttemptKind) -> Result<Vec<Attempt>> {
        let read = |name: String| {
            let stem = format!("attempts/{kind}/{name}");
            Ok(Attempt {
                kind,
                name,
                patch: self.patch(&format!("{stem}.patch"))?,
                reply: self.text(&format!("{stem}.md"))?,
                labels: self.toml(&format!("{stem}.toml"))?.unwrap_or_default(),
            })
        };
        self.stems(&format!("attempts/{kind}"), &[".patch", ".md"])?.into_iter().map(read).collect()
    }

    fn faults(&self) -> Result<BTreeMap<String, Vec<u8>>> {
        let read = |name: String| self.patch(&format!("faults/{name}.patch")).map(|patch| (name, patch));
        self.stems("faults", &[".patch"])?.into_iter().map(read).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Task {
        let mut task = Task::new("sample", TaskFile::titled("A sample"));
        task.prompt = "Fix it.\n".into();
        task.workspace = Tree::of([("dos.txt", "rightly\r\n")]).unwrap();
        task.hidden = Tree::of([("run.sh", "true\n")]).unwrap();
        task.solution = b"diff --git a/x b/x\n".to_vec();
        task.file.tags.insert("complexity".into(), "L2".into());
        let labels = BTreeMap::from([("warns".to_owned(), false)]);
        task.attempts =
            vec![Attempt { kind: AttemptKind::Bad, name: "quiet".into(), patch: vec![], reply: None, labels }];
        task
    }

    #[test]
    fn a_task_reads_back_the_same_after_windows_has_saved_it() {
        let dir = tempfile::tempdir().unwrap();
        let library = Library::init(dir.path()).unwrap();
        library.create_task(&sample()).unwrap();
        assert_eq!(library.task("sample").unwrap(), sample());

        for name in [TASK_FILE, PROMPT, SOLUTION, "hidden/run.sh"] {
            let path = library.task_dir("sample").unwrap().join(name);
            let saved = std::fs::read_to_string(&path).unwrap().replace('\n', "\r\n").replace("L2", "l2");
            std::fs::write(&path, format!("\u{feff}{saved}")).unwrap();
        }
        assert_eq!(library.task("sample").unwrap(), sample());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_out_of_the_studio_is_refused() {
        let (dir, outside) = (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
        let library = Library::init(dir.path()).unwrap();
        library.create_task(&sample()).unwrap();
        std::os::unix::fs::symlink(outside.path(), library.task_dir("sample").unwrap().join(ANSWER)).unwrap();
        assert!(library.task("sample").unwrap_err().message.contains("out of the studio"));
    }
}
