//! What of the host a local sandbox sees. Whatever is not listed here is not there.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use taskwright_model::{Digest, Result};

use super::HOME;
use super::disk::is_real_folder;
use super::jail::Part;
use super::toolchains::{SYSTEM, Toolchains};
use crate::Machine;
use crate::backend::fault;

/// What toolchains need from `/etc`. The rest names the machine, its users and its indexes, and root can read it all.
const ETC: [&str; 21] = [
    "R",
    "alternatives",
    "ca-certificates/extracted",
    "crypto-policies",
    "debian_version",
    "fonts",
    "ld.so.cache",
    "magic",
    "maven/logging",
    "maven/m2.conf",
    "mime.types",
    "os-release",
    "perl",
    "pki/ca-trust/extracted",
    "pki/java",
    "pki/tls/certs",
    "protocols",
    "services",
    "ssl/cert.pem",
    "ssl/certs",
    "ssl/openssl.cnf",
];
const ETC_PREFIXES: [&str; 5] = ["chromium", "java", "php", "python", "terminfo"];

/// Where, under `/usr`, people and images keep their own code.
const SOURCES: [&str; 2] = ["/usr/src", "/usr/local/src"];

const BROWSERS: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
/// Where set-up's installs land, under the sandbox's home. They come first on `PATH`.
const PRIVATE_PROGRAMS: [&str; 5] = [".python/bin", ".local/bin", ".gem/bin", ".cargo/bin", "go/bin"];

pub struct View {
    pub parts: Vec<Part>,
    pub env: BTreeMap<String, String>,
    /// Changes when the toolchains do, so that a layer is not used with others than it was made for.
    pub fingerprint: Digest,
    toolchains: Toolchains,
    hidden: Vec<PathBuf>,
    has_browser: bool,
}

impl View {
    pub fn of(machine: &Machine) -> Self {
        let host = &machine.host;
        let hidden = machine.hidden.iter().chain([&machine.cache_dir]).filter_map(|folder| folder.canonicalize().ok());
        let mut view = Self {
            parts: Vec::new(),
            env: BTreeMap::new(),
            fingerprint: Digest::of(""),
            toolchains: Toolchains::of(host),
            hidden: hidden.collect(),
            has_browser: false,
        };
        let mut parts = Vec::new();
        for folder in SYSTEM.map(Path::new) {
            match fs::read_link(folder) {
                Ok(target) => parts.push(Part::Link { at: folder.into(), target }),
                Err(_) => parts.extend(view.show(folder)),
            }
        }
        let home = host.var("HOME").and_then(|home| Path::new(home).canonicalize().ok());
        parts.extend(home.filter(|home| is_system(home) && !SYSTEM.map(Path::new).contains(&&**home)).map(Part::Empty));
        parts.extend(SOURCES.iter().map(PathBuf::from).filter(|folder| is_real_folder(folder)).map(Part::Empty));
        parts.extend(etc_entries().flat_map(|path| view.show(&path)));

        let browser = BROWSERS.iter().find_map(|name| host.find_program(name)?.canonicalize().ok());
        let browser_folder = browser.as_deref().and_then(Path::parent).filter(|folder| folder.starts_with("/opt"));
        let mut shown: Vec<&Path> = Vec::new();
        for folder in view.toolchains.folders.iter().map(PathBuf::as_path).chain(browser_folder) {
            if !is_system(folder) && !shown.iter().any(|outer| folder.starts_with(outer)) {
                parts.extend(view.show(folder));
                shown.extend(Some(folder).filter(|folder| !view.toolchains.loose.contains(*folder)));
            }
        }
        for folder in view.toolchains.loose.iter().filter(|folder| view.may_show(folder)) {
            let inner = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            let is_private = |path: &PathBuf| !path.ends_with("lib") && !view.toolchains.folders.contains(path);
            parts.extend(inner.filter(|path| is_real_folder(path) && is_private(path)).map(Part::Empty));
        }
        let programs = ["python3", "node", "ruby", "go", "java", "cargo"].map(|name| {
            host.find_program(name)
                .and_then(|program| program.canonicalize().ok())
                .map(|path| path.display().to_string())
        });
        view.fingerprint = Digest::of_value(&(programs, &view.toolchains.env));
        view.env = variables(&view.toolchains);
        Self { parts, has_browser: browser.is_some(), ..view }
    }

    /// A file or folder of the host, in its own place and less whatever hidden is inside it.
    pub fn show(&self, path: &Path) -> Vec<Part> {
        let Some(real) = path.canonicalize().ok().filter(|_| self.may_show(path)) else { return Vec::new() };
        let masks =
            self.hidden.iter().filter_map(|hidden| Some(Part::Empty(path.join(hidden.strip_prefix(&real).ok()?))));
        masks.chain([Part::ReadOnly { from: real.clone(), at: path.into() }]).collect()
    }

    /// People keep a virtual environment in their studio, and some make their whole home folder one.
    fn may_show(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        let is_exempt = |hidden: &Path| real.join("pyvenv.cfg").exists() || !self.toolchains.may_show(hidden);
        let hides = |hidden: &PathBuf| real == *hidden || real.starts_with(hidden) && !is_exempt(hidden);
        SYSTEM.map(Path::new).contains(&path) || self.toolchains.may_show(path) && !self.hidden.iter().any(hides)
    }

    /// Whether every sandbox sees this already.
    pub fn shows(&self, path: &Path) -> bool {
        self.parts.iter().any(|part| !matches!(part, Part::Empty(_)) && path.starts_with(part.place()))
    }

    pub fn require_browser(&self) -> Result<()> {
        let hint = "Install Chromium (`sudo apt install chromium`), or pass `--sandbox container`.";
        if self.has_browser { Ok(()) } else { Err(fault("this task needs a browser, and there is none").hint(hint)) }
    }
}

fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|system| path.starts_with(system))
}

fn etc_entries() -> impl Iterator<Item = PathBuf> {
    let etc = Path::new("/etc");
    let names = fs::read_dir(etc).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let versioned = names.filter(|name| ETC_PREFIXES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)));
    ETC.iter().map(|name| etc.join(name)).chain(versioned.map(|name| etc.join(name)))
}

fn variables(toolchains: &Toolchains) -> BTreeMap<String, String> {
    let private = PRIVATE_PROGRAMS.iter().map(|folder| format!("{HOME}/{folder}"));
    let mut path: Vec<_> = private.chain(toolchains.path.iter().map(|folder| folder.display().to_string())).collect();
    for folder in ["/usr/bin", "/bin"].map(String::from) {
        if !path.contains(&folder) {
            path.push(folder);
        }
    }
    let own = [
        ("PATH", path.join(":")),
        ("HOME", HOME.into()),
        ("USER", "sandbox".into()),
        ("LANG", "C.UTF-8".into()),
        ("TZ", "UTC".into()),
        ("VIRTUAL_ENV", format!("{HOME}/.python")),
        ("PIP_DISABLE_PIP_VERSION_CHECK", "1".into()),
        ("NPM_CONFIG_PREFIX", format!("{HOME}/.local")),
        ("NPM_CONFIG_UPDATE_NOTIFIER", "false".into()),
        ("GEM_HOME", format!("{HOME}/.gem")),
        ("RUSTUP_AUTO_INSTALL", "0".into()),
    ];
    toolchains.env.clone().into_iter().chain(own.map(|(name, value)| (name.into(), value))).collect()
}
