fn main() {
    #[cfg(feature = "desktop")]
    desktop::build();
}

#[cfg(feature = "desktop")]
mod desktop {
    use std::path::Path;
    use std::process::Command;

    const UI: &str = "../ui";

    pub fn build() {
        // Without `custom-protocol`, or with a configuration of the caller's own, the page comes from a server.
        if cfg!(feature = "custom-protocol") && std::env::var_os("TAURI_CONFIG").is_none() {
            build_page();
        }
        tauri_build::build();
    }

    /// Built here so that `cargo install` is all that a user has to run.
    fn build_page() {
        for source in ["src", "index.html", "package-lock.json", "vite.config.ts"] {
            println!("cargo::rerun-if-changed={UI}/{source}");
        }
        let changed = |file: &str| Path::new(UI).join(file).metadata().and_then(|found| found.modified()).ok();
        if changed("node_modules/.package-lock.json") < changed("package-lock.json") {
            npm(&["ci", "--no-audit", "--no-fund"]);
        }
        npm(&["run", "build"]);
    }

    fn npm(arguments: &[&str]) {
        let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
        match Command::new(program).args(arguments).current_dir(UI).status() {
            Ok(status) => assert!(status.success(), "`npm {}` failed in ui/", arguments.join(" ")),
            Err(error) => panic!(
                "the window needs Node 20 or newer, and npm could not be started: {error}. \
                 For the command line alone, build with --no-default-features."
            ),
        }
    }
}
