//! Real programs and packages that tests need, installed on first use and kept between runs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Run;

/// `$TASKWRIGHT_TEST_CACHE`, or `~/.cache/taskwright-tests`.
pub fn cache_dir() -> PathBuf {
    let default = || std::env::home_dir().unwrap().join(".cache/taskwright-tests");
    std::env::var_os("TASKWRIGHT_TEST_CACHE").map_or_else(default, PathBuf::from)
}

/// The cached folder `name`, which `fill` fills the first time. Tests that ask at once wait for each other.
pub fn cached(name: &str, fill: impl FnOnce(&Path)) -> PathBuf {
    let dir = cache_dir().join(name);
    let done = cache_dir().join(format!("{name}.done"));
    fs::create_dir_all(cache_dir()).unwrap();
    let lock = File::create(cache_dir().join(format!("{name}.lock"))).unwrap();
    lock.lock().unwrap();
    if !done.exists() {
        let _ = fs::remove_dir_all(&dir);
        fs::create_dir_all(&dir).unwrap();
        fill(&dir);
        File::create(done).unwrap();
    }
    dir
}

/// Runs a shell script in `dir`, with `arguments` as `$1` and on. It must succeed.
#[track_caller]
pub fn shell(dir: &Path, script: &str, arguments: &[&str]) -> Run {
    Run::of(Command::new("bash").args(["-euo", "pipefail", "-c", script, "-"]).args(arguments).current_dir(dir))
        .exits(0)
}

/// A virtual environment on Python 3.12 with `packages` in it. Its programs are in `bin/`.
pub fn python_env(name: &str, packages: &[&str]) -> PathBuf {
    let python = python_3_12();
    let script = r#""$1" -m venv . && bin/pip install --quiet "${@:2}""#;
    cached(name, |dir| drop(shell(dir, script, &[&[python.to_str().unwrap()], packages].concat())))
}

pub fn harbor() -> PathBuf {
    python_env("harbor", &["harbor==0.25.0", "harbor-rewardkit==0.2.3", "podman-compose==1.6.0"])
}

fn python_3_12() -> PathBuf {
    let script = r#"
        if python3.12 -c 'import ensurepip' 2>/dev/null; then python3.12 -m venv .
        elif command -v micromamba; then rmdir "$PWD" && cd / && micromamba create -qy -p "$OLDPWD" -c conda-forge python=3.12 pip
        else python3 -m venv uv && uv/bin/pip install --quiet uv && uv/bin/uv venv --allow-existing --seed --python 3.12 .
        fi"#;
    cached("python3.12", |dir| drop(shell(dir, script, &[]))).join("bin/python")
}

/// The unpacked source release of a package on PyPI.
pub fn pypi_source(name: &str, version: &str) -> PathBuf {
    // Only the package itself comes as source: building its build tools from source would take minutes.
    let script = r#"python3 -m pip download --quiet --no-deps --no-binary "$1" --dest . "$1==$2""#;
    release(name, version, script)
}

/// The unpacked release of a package on npm.
pub fn npm_source(name: &str, version: &str) -> PathBuf {
    release(name, version, r#"npm pack --silent "$1@$2""#)
}

/// The unpacked release of a crate.
pub fn crate_source(name: &str, version: &str) -> PathBuf {
    let script = r#"
        cargo info --quiet --registry crates-io "$1@$2"
        cp "$(ls "${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/"$1-$2.crate" | head -1)" ."#;
    release(name, version, script)
}

/// `download` leaves one tarball in the current folder.
fn release(name: &str, version: &str, download: &str) -> PathBuf {
    let script =
        format!("{download}\narchive=$(ls) && mkdir source && tar -xf \"$archive\" -C source --strip-components 1");
    let folder = format!("{}-{version}", name.replace('/', "-"));
    cached(&folder, |dir| drop(shell(dir, &script, &[name, version]))).join("source")
}
