//! What real package clients fetch during set-up works afterwards, with no network and none of the machine's settings.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;

use taskwright_model::{AgentSide, Host, Job, SandboxKind, Tree};
use taskwright_sandbox::{Command, Machine, Sandbox, Start};
use taskwright_test_support::peer;

/// What `script` prints after `setup`, on this machine with `env` added.
#[track_caller]
fn after_set_up(files: &[(&str, &str)], setup: &[&str], env: &[(&str, &str)], script: &str) -> String {
    let (cache, job) = (tempfile::tempdir().unwrap(), Job::silent());
    let added = env.iter().map(|(name, value)| (name.to_string(), value.to_string()));
    let host = Host { env: std::env::vars().chain(added).collect(), ..Host::default() };
    let machine = Machine { host, cache_dir: cache.path().into(), hidden: Vec::new() };
    let mut side = AgentSide { workspace: Tree::of(files.iter().copied()).unwrap(), ..AgentSide::default() };
    side.environment.setup = setup.iter().map(ToString::to_string).collect();
    let prepared = Sandbox::open(SandboxKind::Local, machine).unwrap().prepare(&side, &job).unwrap();
    let session = prepared.unwrap_or_else(|broken| panic!("{broken}")).start(Start::default(), &job).unwrap();
    let output = session.run(Command::new(script), &job).unwrap();
    assert!(output.succeeded(), "{}", output.text());
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Serves a folder on loopback, as a company's mirror would, and returns its address.
fn mirror(folder: &Path) -> String {
    let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), folder.to_owned());
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut connection in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&connection).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or("/");
            let (status, body) = std::fs::read(folder.join(&path[1..])).map_or((404, Vec::new()), |body| (200, body));
            let head = format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            connection.write_all(&[head.as_bytes(), &body].concat()).ok();
        }
    });
    address
}

#[test]
fn pip_installs_over_the_user_s_venv_and_leaves_it_alone() {
    let dir = tempfile::tempdir().unwrap();
    let script =
        r#"python3 -m venv --without-pip venv && echo 'WORD = "mine"' >"$(echo venv/lib/*/site-packages)/mine.py""#;
    peer::shell(dir.path(), script, &[]);
    let path = format!("{}/venv/bin:{}", dir.path().display(), std::env::var("PATH").unwrap());
    let files = [
        ("pyproject.toml", "[project]\nname = 'made-up'\nversion = '1'\ndependencies = ['pytest']\n"),
        ("src/made_up/__init__.py", ""),
        ("test_it.py", "import made_up, mine\ndef test_it(): assert made_up.__file__.startswith('/workspace/src')"),
    ];
    assert!(after_set_up(&files, &["pip install -e ."], &[("PATH", &path)], "pytest -q").contains("1 passed"));
    assert_eq!(peer::shell(dir.path(), "ls venv/lib/*/site-packages", &[]).stdout, "mine.py\n");
}

#[test]
fn npm_installs_locally_and_globally() {
    let files = [("package.json", r#"{"dependencies": {"ms": "2.1.3"}}"#)];
    let script = r#"node -p 'require("ms")("1s")'; semver -i minor 1.2.3"#;
    assert_eq!(after_set_up(&files, &["npm install", "npm install -g semver@7.6.3"], &[], script), "1000\n1.3.0\n");
}

#[test]
fn cargo_builds_what_it_fetched() {
    let manifest = "[package]\nname = 'made-up'\nedition = '2021'\n[dependencies]\nitoa = '=1.0.11'\n";
    let files =
        [("Cargo.toml", manifest), ("src/main.rs", r#"fn main() { print!("{}", itoa::Buffer::new().format(7)) }"#)];
    assert_eq!(after_set_up(&files, &["cargo fetch"], &[], "cargo run -q"), "7");
}

#[test]
fn gems_install_and_bundle() {
    let gemspec =
        "Gem::Specification.new('made_up', '1') { |s| s.summary = s.author = 'x'; s.files = ['lib/made_up.rb'] }";
    let files = [("made_up.gemspec", gemspec), ("lib/made_up.rb", "print 7"), ("Gemfile", "gem 'made_up'")];
    let setup =
        ["gem build made_up.gemspec && gem install --local -N made_up-1.gem && rm -r lib", "bundle install --local"];
    assert_eq!(after_set_up(&files, &setup, &[], "bundle exec ruby -e 'require %q(made_up)'"), "7");
}

#[test]
fn go_modules_from_a_mirror_outlive_it() {
    let dir = tempfile::tempdir().unwrap();
    let script = r#"
        mkdir -p example.com/seven/@v example.com/seven@v1.0.0
        echo 'module example.com/seven' | tee example.com/seven/@v/v1.0.0.mod >example.com/seven@v1.0.0/go.mod
        echo '{"Version": "v1.0.0"}' >example.com/seven/@v/v1.0.0.info
        echo 'package seven; const N = 7' >example.com/seven@v1.0.0/seven.go
        python3 -c 'import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as z: [z.write(f) for f in sys.argv[2:]]' example.com/seven/@v/v1.0.0.zip example.com/seven@v1.0.0/*"#;
    peer::shell(dir.path(), script, &[]);
    let files = [
        ("go.mod", "module madeup\ngo 1.19\nrequire example.com/seven v1.0.0\n"),
        ("main.go", "package main\nimport \"example.com/seven\"\nfunc main() { print(seven.N) }"),
    ];
    let env = [("GOPROXY", &*mirror(dir.path())), ("GOSUMDB", "off")];
    assert_eq!(after_set_up(&files, &["go mod download example.com/seven"], &env, "go run . 2>&1"), "7");
}

#[test]
fn maven_artifacts_from_a_mirror_outlive_its_settings() {
    let home = tempfile::tempdir().unwrap();
    let coordinates = "<groupId>made</groupId><artifactId>up</artifactId><version>1</version>";
    let project =
        |body: &str| format!("<project><modelVersion>4.0.0</modelVersion>{body}<packaging>pom</packaging></project>");
    let address = mirror(home.path());
    let settings = format!(
        "<settings><mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>{address}</url></mirror></mirrors></settings>"
    );
    let script = r#"mkdir -p made/up/1 .m2; echo "$1" >made/up/1/up-1.pom; echo "$2" >.m2/settings.xml"#;
    peer::shell(home.path(), script, &[&project(coordinates), &settings]);
    let child = project(&format!("<parent>{coordinates}<relativePath/></parent><artifactId>child</artifactId>"));
    let env = [("HOME", home.path().to_str().unwrap())];
    let script = "mvn -B --offline validate && ! grep -r 127.0.0.1 ~/.m2";
    assert!(after_set_up(&[("pom.xml", &child)], &["mvn -B validate"], &env, script).contains("BUILD SUCCESS"));
}
