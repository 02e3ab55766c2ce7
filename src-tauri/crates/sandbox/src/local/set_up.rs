//! Runs a task's set-up, with a network, in a root folder that then becomes its cached layer.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use taskwright_library::{files, folder};
use taskwright_model::{AgentSide, At, ErrorCode, Job, Result, WORKSPACE_DIR};
use taskwright_snapshot::init_repository;

use super::disk::{self, Scratch};
use super::jail::{Jail, Part, Plan};
use super::layer::{self, Record};
use super::limits::Limits;
use super::{HOME, Site};
use crate::backend::Instance;
use crate::{Broken, Command, network_settings, quote, tools};

/// Package clients' settings, from the user's home.
const USER_SETTINGS: [&str; 12] = [
    ".bundle/config",
    ".cargo/config",
    ".cargo/config.toml",
    ".config/go/env",
    ".config/pip/pip.conf",
    ".config/uv/uv.toml",
    ".gemrc",
    ".gradle/init.gradle",
    ".m2/settings.xml",
    ".npmrc",
    ".pip/pip.conf",
    ".yarnrc.yml",
];
const SYSTEM_SETTINGS: [&str; 5] =
    ["/etc/gemrc", "/etc/maven/settings.xml", "/etc/npmrc", "/etc/pip.conf", "/etc/uv/uv.toml"];

/// Downloads and logs, which name the machine's indexes, go where nothing is kept.
const THROWAWAY: [(&str, &str); 5] = [
    ("TMPDIR", "/run/tmp"),
    ("PIP_CACHE_DIR", "/run/tmp/pip"),
    ("NPM_CONFIG_CACHE", "/run/tmp/npm"),
    ("GEM_SPEC_CACHE", "/run/tmp/gems"),
    ("NPM_CONFIG_OMIT_LOCKFILE_REGISTRY_RESOLVED", "true"),
];

const NEEDS_THE_SYSTEM: [&str; 5] =
    ["Read-only file system", "are you root", "sudo: ", "/var/lib/apt", "/var/lib/dpkg"];

/// Leaves a whole layer at `target`, or nothing.
pub fn run(site: &Site, side: &AgentSide, target: &Path, job: &Job) -> Result<Result<Record, Broken>> {
    let scratch = Arc::new(Scratch::within(&site.machine.cache_dir.join("sessions"))?);
    let root = scratch.path().join("root");
    let workspace = disk::under(&root, WORKSPACE_DIR);
    folder::write(&side.workspace, &workspace)?;
    if !side.environment.setup.is_empty() {
        disk::backdate(&workspace)?;
    }
    match init_repository(&workspace, &side.workspace, side.environment.version_tag.as_deref()) {
        Err(error) if error.code == ErrorCode::Invalid => {
            return Ok(Err(Broken { what: error.message, log: String::new() }));
        }
        made => made?,
    }
    folder::write(&tools::files(&side.environment)?, &disk::under(&root, tools::TOOLS_DIR))?;

    let lent = Lent::of(site, &scratch)?;
    let env = lent.env.clone().into_iter().chain(layer::variables(site, side)).collect();
    let plan =
        Plan { scratch: scratch.clone(), parts: lent.parts.clone(), env, network: true, limits: &Limits::default() };
    let jail = Jail::start(site, plan)?;
    let package_folders = adapt_toolchains(&jail, site, job)?;
    if let Some(broken) = commands(&jail, &side.environment.setup, job)? {
        return Ok(Err(broken));
    }
    drop(jail);
    disk::open_up(&root);
    for place in lent.places.iter().map(PathBuf::as_path).chain(site.view.parts.iter().map(Part::place)) {
        disk::remove_within(&root, place)?;
    }
    [HOME, "/tmp", "/var/tmp"].iter().try_for_each(|folder| disk::make_folder(&root, folder).map(drop))?;

    let layer = scratch.path().join("layer");
    fs::create_dir(&layer).and_then(|()| fs::rename(&root, layer.join("root"))).at(&layer)?;
    let record = Record::write(&layer, &side.workspace, package_folders)?;
    files::discard(target)?;
    fs::rename(&layer, target).at(target)?;
    Ok(Ok(record))
}

/// Gives back the folders in which the machine's toolchains keep their packages.
fn adapt_toolchains(jail: &Jail, site: &Site, job: &Job) -> Result<BTreeSet<PathBuf>> {
    let user_base = format!("{}/.local", site.machine.host.var("HOME").unwrap_or(HOME));
    let command = Command::new(include_str!("before-set-up.sh")).env("USER_BASE", user_base);
    let printed = command.stdin(include_str!("layer.py")).run(jail, "", job)?.stdout;
    let is_shown = |folder: &PathBuf| folder.canonicalize().is_ok_and(|real| site.view.shows(&real));
    Ok(String::from_utf8_lossy(&printed).lines().map(PathBuf::from).filter(is_shown).collect())
}

fn commands(jail: &Jail, setup: &[String], job: &Job) -> Result<Option<Broken>> {
    for (index, script) in setup.iter().enumerate() {
        let title = script.trim().lines().next().unwrap_or_default();
        job.count(format!("Setting up: {title}"), index, setup.len());
        let output = Command::new(format!("bash -ec {}", quote(script))).merged().keep(64 << 10).run(jail, "", job)?;
        jail.stop()?;
        if !output.succeeded() {
            let mut log = output.text();
            if NEEDS_THE_SYSTEM.iter().any(|sign| log.contains(sign)) {
                log += "\nThe local sandbox cannot change the system. Install that on this machine, or pass `--sandbox container`.";
            }
            return Ok(Some(Broken { what: format!("the set-up command `{title}` {}", output.exit), log }));
        }
    }
    if !setup.is_empty() {
        Command::new(include_str!("after-set-up.sh")).run(jail, "", job)?;
    }
    Ok(None)
}

/// The machine's network settings, as set-up gets them.
struct Lent {
    env: BTreeMap<String, String>,
    parts: Vec<Part>,
    /// Everywhere that they leave a trace in the root folder.
    places: Vec<PathBuf>,
}

impl Lent {
    fn of(site: &Site, scratch: &Scratch) -> Result<Self> {
        let (host, root) = (&site.machine.host, scratch.path().join("root"));
        let mut env = network_settings::variables(host);
        let mut mentions: String = env.values().map(|value| format!("{value}\n")).collect();
        env.extend(THROWAWAY.map(|(name, value)| (name.into(), value.into())));
        let mut lent = Self { env, parts: vec![Part::Empty("/run/tmp".into())], places: Vec::new() };
        [HOME, "/tmp"].iter().try_for_each(|folder| disk::make_folder(&root, folder).map(drop))?;

        let mut read = |path: &Path| {
            let text = network_settings::filtered(&fs::read_to_string(path).ok()?, host);
            mentions += &text;
            Some(text)
        };
        for name in USER_SETTINGS {
            if let Some(text) = host.var("HOME").and_then(|home| read(&Path::new(home).join(name))) {
                let place = Path::new(HOME).join(name);
                fs::write(disk::make_room(&root, &place)?, text).at(&place)?;
                lent.places.push(place);
            }
        }
        for (index, place) in SYSTEM_SETTINGS.iter().enumerate() {
            if let Some(text) = read(Path::new(place)) {
                let copy = scratch.path().join(format!("settings-{index}"));
                fs::write(&copy, text).at(&copy)?;
                lent.parts.push(Part::ReadOnly { from: copy, at: place.into() });
            }
        }
        for path in paths_in(&mentions) {
            if !site.view.shows(path) && !lent.places.iter().any(|place| path.starts_with(place)) {
                let parts = site.view.show(path);
                lent.places.extend((!parts.is_empty()).then(|| path.into()));
                lent.parts.extend(parts);
            }
        }
        Ok(lent)
    }
}

/// The certificate bundles and folders of packages that settings name.
fn paths_in(settings: &str) -> BTreeSet<&Path> {
    let lines = settings.lines().filter(|line| !line.trim_start().starts_with(['#', ';', '<', '|']));
    let words = lines.flat_map(|line| line.split(|c: char| c.is_whitespace() || "=\"',".contains(c)));
    let paths = words.map(|word| word.strip_prefix("file://").unwrap_or(word));
    paths.filter(|word| word.starts_with('/') && !word.starts_with("//")).map(Path::new).collect()
}
