//! Finds the user's toolchains, which often live in the home folder beside things that must stay hidden.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use taskwright_model::Host;

/// Folders that are shown whole.
pub const SYSTEM: [&str; 8] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];

/// A version manager's folder, the variable that names it, and the one that chooses a version.
const MANAGERS: [(&str, &str, &str); 11] = [
    (".pyenv", "PYENV_ROOT", "PYENV_VERSION"),
    (".rbenv", "RBENV_ROOT", "RBENV_VERSION"),
    (".nodenv", "NODENV_ROOT", "NODENV_VERSION"),
    (".goenv", "GOENV_ROOT", "GOENV_VERSION"),
    (".jenv", "JENV_ROOT", "JENV_VERSION"),
    (".rustup", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"),
    (".nvm", "NVM_DIR", ""),
    (".volta", "VOLTA_HOME", ""),
    (".asdf", "ASDF_DATA_DIR", ""),
    (".sdkman", "SDKMAN_DIR", ""),
    (".local/share/mise", "MISE_DATA_DIR", ""),
];
/// Variables that name the folder of one toolchain.
const HOMES: [&str; 3] = ["JAVA_HOME", "GOROOT", "MAVEN_HOME"];

#[derive(Default)]
pub struct Toolchains {
    /// To be shown, read-only, where they are.
    pub folders: BTreeSet<PathBuf>,
    /// Folders on `PATH` of no known layout: their programs are shown, and the folders in them are not.
    pub loose: BTreeSet<PathBuf>,
    pub path: Vec<PathBuf>,
    pub env: BTreeMap<String, String>,
    home: PathBuf,
    visited: BTreeSet<PathBuf>,
}

impl Toolchains {
    pub fn of(host: &Host) -> Self {
        let home = Path::new(host.var("HOME").unwrap_or("/"));
        let mut found = Self { home: home.canonicalize().unwrap_or(home.into()), ..Self::default() };
        let path: Vec<_> = std::env::split_paths(host.var("PATH").unwrap_or_default()).collect();
        for (folder, variable, version) in MANAGERS {
            let on_path = path.iter().flat_map(|entry| entry.ancestors()).find(|above| above.ends_with(folder));
            let root = host.var(variable).map(Path::new).or(on_path).map_or(home.join(folder), PathBuf::from);
            if found.name(variable, &root) {
                found.env.extend(host.var(version).map(|chosen| (version.into(), chosen.into())));
            }
        }
        for variable in HOMES {
            host.var(variable).map(|folder| found.name(variable, Path::new(folder)));
        }
        if host.var("GEM_HOME").is_some_and(|gems| found.name("GEM_PATH", Path::new(gems))) {
            // The last, empty entry keeps Ruby's own folders on the path.
            found.env.entry("GEM_PATH".into()).and_modify(|path| path.push(':'));
        }
        for folder in path {
            if found.may_show(&folder) && !found.path.contains(&folder) {
                found.add_programs(&folder);
                found.path.push(folder);
            }
        }
        found
    }

    fn name(&mut self, variable: &str, folder: &Path) -> bool {
        let shown = self.may_show(folder);
        if shown {
            self.folders.insert(folder.into());
            self.env.insert(variable.into(), folder.display().to_string());
        }
        shown
    }

    /// Never the home folder or one above it, nor a folder that everything shares.
    pub fn may_show(&self, path: &Path) -> bool {
        let is_shared =
            |real: &Path| ["/tmp", "/var", "/var/tmp", "/run", "/etc", "/opt", "/mnt"].map(Path::new).contains(&real);
        path.is_absolute() && path.canonicalize().is_ok_and(|real| !self.home.starts_with(&real) && !is_shared(&real))
    }

    /// Shows a folder of programs, and what they need to run.
    fn add_programs(&mut self, programs: &Path) {
        if !self.may_show(programs) || !self.visited.insert(programs.into()) {
            return;
        }
        let is_system = SYSTEM.iter().any(|system| programs.starts_with(system));
        if is_system && !programs.starts_with("/usr/local") || self.is_shown(programs) {
            return;
        }
        let prefix = programs.parent().filter(|_| programs.ends_with("bin") || programs.ends_with("sbin"));
        match prefix {
            _ if is_system => {}
            Some(prefix) if self.is_installation(prefix) => {
                self.folders.insert(prefix.into());
                base_python_of(prefix).iter().for_each(|base| self.add_programs(base));
            }
            Some(prefix) => {
                self.folders.insert(programs.into());
                self.folders.extend(Some(prefix.join("lib")).filter(|lib| prefix.ends_with(".local") && lib.is_dir()));
            }
            None => {
                self.folders.insert(programs.into());
                self.loose.insert(programs.into());
            }
        }
        // pipx, uv and many installers put only a link on `PATH`.
        for entry in fs::read_dir(programs).into_iter().flatten().flatten() {
            let Ok(target) = fs::read_link(entry.path()) else { continue };
            let next = Some(target).filter(|target| target.is_absolute());
            for program in next.into_iter().chain(entry.path().canonicalize()).filter(|program| program.is_file()) {
                program.parent().iter().for_each(|folder| self.add_programs(folder));
            }
        }
    }

    fn is_shown(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder) && !self.loose.contains(folder))
    }

    /// Whether this folder holds one toolchain and nothing else, unlike `~/.local`, `~/.cargo` or a project.
    fn is_installation(&self, prefix: &Path) -> bool {
        let has = |name: &str| prefix.join(name).exists();
        let is_mixed = prefix.ends_with(".local") || has(".git") || has("Gemfile") || has("taskwright.toml");
        self.may_show(prefix)
            && !is_mixed
            && ["pyvenv.cfg", "conda-meta", "lib", "libexec", "pkg/tool"].into_iter().any(has)
    }
}

/// The folder of the Python that a virtual environment was made from.
fn base_python_of(environment: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(environment.join("pyvenv.cfg")).ok()?;
    let (_, home) = settings.lines().filter_map(|line| line.split_once('=')).find(|(name, _)| name.trim() == "home")?;
    Some(home.trim().into())
}
