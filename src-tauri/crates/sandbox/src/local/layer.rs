//! What set-up left, in the cache: a root folder of which each session gets its own copy.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use taskwright_library::{files, folder};
use taskwright_model::{AgentSide, At, FORMAT, Job, Result, SandboxKind, SandboxUsed, Tree, WORKSPACE_DIR};
use taskwright_snapshot::{Baseline, LITTER_MARKERS};
use walkdir::WalkDir;

use super::disk::{self, Scratch};
use super::jail::{Jail, Part, Plan};
use super::limits::Limits;
use super::{HOME, Site};
use crate::backend::{Image, Instance, Layout, MAX_SEARCHED_BYTES, Visit, is_original};
use crate::{shell, tools};

const RECORD: &str = "layer.json";
const GIT_DIR: &str = "/workspace/.git";
/// A folder with fewer entries than this is as quick to copy as to share.
const LARGE: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u32,
    baseline: Baseline,
    /// Large folders of installed packages, as paths inside. Nobody's work is in them, so sessions share them under an
    /// overlay. The rest is really copied, because renaming a folder on an overlay fails.
    shared: Vec<PathBuf>,
    /// Where the machine's own toolchains keep their packages.
    package_folders: BTreeSet<PathBuf>,
}

impl Record {
    /// `None` unless `dir` is a whole layer.
    pub fn read(dir: &Path) -> Option<Self> {
        files::read_json(&dir.join(RECORD)).ok()?.filter(|_| dir.join("root").is_dir())
    }

    /// Describes the `root` in `dir`, which set-up has finished with.
    pub fn write(dir: &Path, workspace: &Tree, package_folders: BTreeSet<PathBuf>) -> Result<Self> {
        let root = dir.join("root");
        let folder = disk::make_folder(&root, WORKSPACE_DIR)?;
        let mut shared = vec![PathBuf::from(HOME)];
        let mut walk = WalkDir::new(&folder).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
            let is_marked = || LITTER_MARKERS.iter().any(|marker| entry.path().join(marker).exists());
            if [".git", "node_modules"].iter().any(|name| entry.file_name() == *name) || is_marked() {
                let relative = folder::relative(&folder, entry.path())?.to_text().into_owned();
                let is_large = WalkDir::new(entry.path()).into_iter().nth(LARGE).is_some();
                if is_large && workspace.folder(&relative).is_empty() && disk::under(&folder, &relative).exists() {
                    shared.push(Path::new(WORKSPACE_DIR).join(relative));
                }
                walk.skip_current_dir();
            }
        }
        let record = Self { format: FORMAT, baseline: Baseline::of(&folder, workspace)?, shared, package_folders };
        files::write_unsynced(&dir.join(RECORD), serde_json::json!(record).to_string())?;
        Ok(record)
    }
}

pub struct Layer {
    site: Arc<Site>,
    root: PathBuf,
    folder: PathBuf,
    record: Record,
    workspace: Tree,
    env: BTreeMap<String, String>,
    limits: Limits,
}

impl Layer {
    pub fn open(site: Arc<Site>, side: &AgentSide, dir: &Path, record: Record, job: &Job) -> Result<Self> {
        let root = dir.join("root");
        Ok(Self {
            folder: disk::under(&root, WORKSPACE_DIR),
            root,
            record,
            workspace: side.workspace.clone(),
            env: variables(&site, side),
            limits: Limits::of(&side.environment, &site.machine.host, job),
            site,
        })
    }

    /// The machine's packages that are named like a part of the workspace, and so may be another release of it.
    fn namesakes(&self) -> Vec<PathBuf> {
        let stem = |name: &str| {
            name.split('.')
                .next()
                .unwrap_or_default()
                .trim_end_matches(char::is_numeric)
                .trim_end_matches('-')
                .to_lowercase()
        };
        let mut names = BTreeSet::new();
        self.workspace.paths().for_each(|path| names.extend(path.to_text().split('/').take(2).map(stem)));
        let manifest = self.workspace.get("package.json").and_then(|entry| entry.blob.read().ok());
        let manifest =
            manifest.and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok()).unwrap_or_default();
        names.extend(manifest["name"].as_str().and_then(|name| name.split('/').next()).map(stem));
        let packages = self.record.package_folders.iter().flat_map(fs::read_dir).flatten().flatten();
        packages
            .filter(|package| names.contains(&stem(&package.file_name().to_string_lossy())))
            .map(|package| package.path())
            .collect()
    }

    /// The folders that this session may share: those that it has nothing to put in.
    fn shareable(&self, layout: &Layout) -> Vec<&Path> {
        let written = layout.written.paths().map(|path| path.under(Path::new(WORKSPACE_DIR)));
        let mut touched: Vec<_> = written.chain(layout.folders.iter().map(|(folder, _)| folder.into())).collect();
        touched.extend(layout.mounts.iter().map(|mount| PathBuf::from(&mount.to)));
        touched.extend(self.site.view.parts.iter().map(|part| part.place().to_owned()));
        touched.extend(layout.repository.then(|| GIT_DIR.into()));
        let is_clear =
            |folder: &&Path| !touched.iter().any(|path| path.starts_with(folder) || folder.starts_with(path));
        self.record.shared.iter().map(PathBuf::as_path).filter(|_| self.site.has_overlays).filter(is_clear).collect()
    }
}

/// The task's variables, as an image's `ENV` would set them.
pub fn variables(site: &Site, side: &AgentSide) -> BTreeMap<String, String> {
    let mut env = tools::variables(&side.environment);
    for (name, value) in &mut env {
        *value = shell::around_itself(name, value).join(site.view.env.get(name).map_or("", String::as_str));
    }
    env
}

impl Image for Layer {
    fn used(&self) -> SandboxUsed {
        let limits = ["no network".to_owned()].into_iter().chain(self.limits.applied.clone()).collect();
        SandboxUsed { kind: SandboxKind::Local, image_digest: None, limits }
    }

    fn folder(&self) -> Option<&Path> {
        Some(&self.folder)
    }

    fn baseline(&self) -> &Baseline {
        &self.record.baseline
    }

    fn workspace(&self) -> &Tree {
        &self.workspace
    }

    fn leavings(&self, job: &Job, visit: Visit) -> Result<()> {
        let ours = [GIT_DIR, tools::TOOLS_DIR].map(|inside| disk::under(&self.root, inside));
        let walk = |top: PathBuf| WalkDir::new(top).follow_root_links(false).sort_by_file_name().into_iter();
        let own = walk(self.root.clone()).filter_entry(|entry| !ours.iter().any(|folder| folder == entry.path()));
        for entry in own.chain(self.namesakes().into_iter().flat_map(walk).filter(|entry| entry.is_ok())) {
            job.go_on()?;
            let entry = entry.map_err(std::io::Error::from).at(&self.root)?;
            if !entry.file_type().is_file() || entry.metadata().is_ok_and(|found| found.len() > MAX_SEARCHED_BYTES) {
                continue;
            }
            let bytes = fs::read(entry.path()).at(entry.path())?;
            let inside = Path::new("/").join(entry.path().strip_prefix(&self.root).unwrap_or(entry.path()));
            let inside = inside.to_string_lossy();
            if !is_original(&self.workspace, &inside, &bytes) {
                visit(&inside, &bytes)?;
            }
        }
        Ok(())
    }

    fn start(&self, layout: &Layout, _: &Job) -> Result<Box<dyn Instance>> {
        let scratch = Arc::new(Scratch::within(&self.site.machine.cache_dir.join("sessions"))?);
        let (root, shared) = (scratch.path().join("root"), self.shareable(layout));
        disk::copy(&self.root, &root, &shared)?;
        let workspace = disk::make_folder(&root, WORKSPACE_DIR)?;
        layout.removed.iter().try_for_each(|path| disk::remove_within(&workspace, path.under(Path::new(""))))?;
        folder::write(&layout.written, &workspace)?;
        for (inside, tree) in &layout.folders {
            folder::write(tree, &disk::make_folder(&root, inside)?)?;
        }
        let overlays = shared.iter().map(|at| Part::Overlay { from: disk::under(&self.root, at), at: at.into() });
        let mounts =
            layout.mounts.iter().map(|mount| Part::ReadOnly { from: mount.from.clone(), at: (&mount.to).into() });
        let parts = overlays.chain(mounts).collect();
        let plan = Plan { scratch, parts, env: self.env.clone(), network: false, limits: &self.limits };
        Ok(Box::new(Jail::start(&self.site, plan)?))
    }
}
