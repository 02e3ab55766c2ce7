//! Where things are in a studio folder.

use std::path::{Path, PathBuf};

use taskwright_model::{At, Error, Result, Settings, text};
use walkdir::WalkDir;

use crate::files::{self, Lock};
use crate::{Store, toml_file};

const SETTINGS: &str = "taskwright.toml";

const NEW_STUDIO: [(&str, &str); 3] = [
    (".gitignore", ".taskwright/\n.tmp-*\n"),
    (".gitattributes", "# Evidence is tied to exact bytes, so git must not convert line ends.\n* -text\n"),
    // Last, because this file is what makes the folder a studio.
    (SETTINGS, include_str!("new-studio.toml")),
];

#[derive(Clone, Debug)]
pub struct Library {
    root: PathBuf,
}

impl Library {
    /// Makes `dir` a studio, adding only the files that it lacks.
    pub fn init(dir: &Path) -> Result<Self> {
        std::fs::create_dir_all(dir.join("tasks")).at(dir)?;
        let library = Self { root: dir.canonicalize().at(dir)? };
        for (name, content) in NEW_STUDIO {
            match files::read_text(library.own(&library.root.join(name))?)? {
                None => files::write_atomic(&dir.join(name), content)?,
                Some(own) if name == ".gitignore" && !own.contains(".taskwright") => {
                    files::write_atomic(&dir.join(name), format!("{}\n{content}", own.trim_end()))?;
                }
                Some(_) => {}
            }
        }
        Self::open(dir)
    }

    /// Opens the studio that is `dir` or holds it.
    pub fn open(dir: &Path) -> Result<Self> {
        let dir = dir.canonicalize().at(dir)?;
        let root = dir.ancestors().find(|folder| folder.join(SETTINGS).exists()).ok_or_else(|| {
            Error::not_found(format!("is not a studio: it has no {SETTINGS}"))
                .in_file(&dir)
                .hint("Make one with `taskwright init`, or name one with `-C STUDIO`.")
        })?;
        let library = Self { root: root.to_owned() };
        for name in [SETTINGS, "tasks", "snapshots", "runs", ".taskwright"] {
            library.own(&root.join(name))?;
        }
        // These are written and swept without a look at each path, and a clone can bring links into them.
        for name in ["snapshots", ".taskwright"] {
            for found in WalkDir::new(root.join(name)).max_depth(2).into_iter().flatten() {
                if found.path_is_symlink() {
                    library.own(found.path())?;
                }
            }
        }
        Ok(library)
    }

    /// Refuses a path that leaves the studio through a link, so that a shared studio cannot reach the user's files.
    /// The user's `.git` and `.env` count as outside.
    pub fn own<'a>(&self, path: &'a Path) -> Result<&'a Path> {
        let is_shared = |target: PathBuf| {
            let top = target.strip_prefix(&self.root).ok().and_then(|inside| inside.iter().next());
            top.is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
        };
        let leaves = |link: &Path| !link.canonicalize().is_ok_and(is_shared);
        match path.ancestors().take_while(|part| *part != self.root).find(|part| part.is_symlink() && leaves(part)) {
            Some(link) => Err(Error::invalid("is a link that leads out of the studio")
                .in_file(link)
                .hint("Replace it with a copy of what it points to.")),
            None => Ok(path),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn settings_file(&self) -> PathBuf {
        self.root.join(SETTINGS)
    }

    pub fn settings(&self) -> Result<Settings> {
        self.parse_settings(&files::read_text(&self.settings_file())?.unwrap_or_default())
    }

    pub fn save_settings(&self, settings: &Settings) -> Result<()> {
        let path = self.settings_file();
        let source = toml_file::edited(&files::read_text(&path)?.unwrap_or_default(), settings, &path)?;
        self.parse_settings(&source)?;
        files::write_atomic(&path, source)
    }

    fn parse_settings(&self, source: &str) -> Result<Settings> {
        let path = self.settings_file();
        let settings: Settings = toml_file::parse(source, &path)?;
        let rules = &settings.validation;
        let broken_rule = [
            ("trials", rules.trials >= 1, "at least 1"),
            ("max_pass_rate", (0.0..=1.0).contains(&rules.max_pass_rate), "between 0 and 1"),
            ("budget_usd", rules.budget_usd >= 0.0, "0 or more"),
            ("agent_timeout_seconds", rules.agent_timeout_seconds >= 1, "at least 1"),
            ("parallel", rules.parallel != Some(0), "at least 1"),
        ]
        .into_iter()
        .find(|(_, holds, _)| !holds);
        match broken_rule {
            Some((key, _, range)) => Err(Error::invalid(format!("`{key}` must be {range}"))
                .in_file(&path)
                .at_line(text::line_at(source, source.find(&format!("\n{key}")).map_or(0, |at| at + 1)))
                .hint("Mend that line and save the file.")),
            None => Ok(settings),
        }
    }

    pub fn tasks_dir(&self) -> PathBuf {
        self.root.join("tasks")
    }

    pub fn task_ids(&self) -> Result<Vec<String>> {
        let mut ids = files::names_in(&self.tasks_dir())?;
        ids.retain(|id| self.tasks_dir().join(id).is_dir());
        Ok(ids)
    }

    /// The folder of a task that exists.
    pub fn task_dir(&self, id: &str) -> Result<PathBuf> {
        let dir = self.tasks_dir().join(id);
        if !id.is_empty() && !id.starts_with('.') && !id.contains(['/', '\\']) && dir.is_dir() {
            self.own(&dir)?;
            return Ok(dir);
        }
        let ids = self.task_ids()?;
        let hint = match text::nearest(id, ids.iter().map(String::as_str)) {
            Some(nearest) => format!("The nearest is `{nearest}`. `taskwright task list` shows them all."),
            None => "This studio has no tasks yet. Start one with `taskwright task new`.".to_owned(),
        };
        Err(Error::not_found(format!("there is no task `{id}`")).hint(hint))
    }

    pub fn snapshots(&self) -> Store {
        Store::new(self.root.join("snapshots"))
    }

    /// Evidence, in a folder for each task.
    pub fn runs_dir(&self) -> PathBuf {
        self.root.join("runs")
    }

    /// The index, caches and locks: ignored by git and safe to delete.
    pub fn cache_dir(&self) -> PathBuf {
        self.root.join(".taskwright")
    }

    pub fn lock_file(&self, name: &str) -> PathBuf {
        self.cache_dir().join("locks").join(name)
    }

    /// Held while tasks or snapshots are added, rewritten or swept.
    pub fn lock_for_writing(&self) -> Result<Lock> {
        Lock::wait(&self.lock_file("write"))
    }
}
