//! The container sandbox on real Podman, beside the local one.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use taskwright_model::{AgentSide, Blob, Entry, FileMode, Host, Job, SandboxKind, Service, Tree, TreePath};
use taskwright_sandbox::{Command, Exit, Machine, Mount, Sandbox, Session, Start};
use taskwright_test_support::podman::{BASE_IMAGE, Podman};

fn open(kind: SandboxKind, podman: &Podman, cache: &Path) -> Sandbox {
    let host = Host { env: std::env::vars().chain(podman.env()).collect(), ..Host::default() };
    Sandbox::open(kind, Machine { host, cache_dir: cache.into(), hidden: Vec::new() }).unwrap()
}

#[track_caller]
fn says(session: &Session, script: &str) -> String {
    let output = session.run(Command::new(script), &Job::silent()).unwrap();
    assert!(output.succeeded(), "`{script}` {}: {}", output.exit, output.text());
    output.text()
}

/// Stands in for the gateway: it answers each request with the request's first line.
fn echoing_proxy(socket: &Path) {
    let listener = UnixListener::bind(socket).unwrap();
    std::thread::spawn(move || {
        for mut connection in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&connection).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            write!(connection, "HTTP/1.0 200 OK\r\n\r\n{}", head[0]).unwrap();
        }
    });
}

fn busy_task() -> AgentSide {
    let workspace = Tree::of([("kept.txt", "k\n"), ("old/gone.txt", "g\n"), (".gitignore", "*.txt\n")]).unwrap();
    let mut side = AgentSide { workspace, ..AgentSide::default() };
    side.workspace.insert(TreePath::new("out").unwrap(), Entry { mode: FileMode::Link, blob: Blob::new("../nowhere") });
    side.environment.image = Some(BASE_IMAGE.into());
    side.environment.version_tag = Some("v1.2.0".into());
    side.environment.env.insert("WORD".into(), "it's \"$5\"".into());
    side.environment.setup = vec!["echo \"$WORD\" >made\ncp made /opt/made".into()];
    side.environment.services = vec![Service {
        name: "web".into(),
        start: "python3 -um http.server -b 127.0.0.1 8000".into(),
        health: Some(": </dev/tcp/127.0.0.1/8000".into()),
        timeout_seconds: Some(300),
    }];
    side
}

#[test]
fn a_session_behaves_alike_in_both_sandboxes() {
    let (podman, dir, job) = (Podman::start(), tempfile::tempdir().unwrap(), Job::silent());
    let (side, socket, tool) = (busy_task(), dir.path().join("proxy"), dir.path().join("tool"));
    echoing_proxy(&socket);
    std::fs::write(&tool, "tool\n").unwrap();
    let second_server = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut tree = side.workspace.clone();
    tree.remove("old/gone.txt");
    tree.add("tests/new", "n\n").unwrap();

    let [local, container] = [SandboxKind::Local, SandboxKind::Container].map(|kind| {
        let prepared = open(kind, &podman, dir.path()).prepare(&side, &job).unwrap().unwrap();
        assert_eq!(
            prepared.used().image_digest.is_some_and(|digest| digest.starts_with("sha256:")),
            kind == SandboxKind::Container
        );
        let start = Start {
            tree: Some(&tree),
            repository: true,
            files: vec![("/logs/verifier".into(), Tree::of([("x", "x\n")]).unwrap())],
            mounts: vec![Mount { from: tool.clone(), to: "/opt/tool".into() }],
            proxy: Some(socket.clone()),
            ..Start::default()
        };
        let session = prepared.start(start, &job).unwrap();
        session.start_services(&job).unwrap().unwrap();
        let seen = says(&session, "ls; readlink out; cat made /opt/{made,tool} /logs/verifier/x; git describe");
        assert_eq!(seen, "kept.txt\nmade\nout\ntests\n../nowhere\nit's \"$5\"\nit's \"$5\"\ntool\nx\nv1.2.0\n");
        let fetch = "python3 -c 'import sys, urllib.request as u; print([u.urlopen(a).read() for a in sys.argv[1:]])'";
        let fetched = says(&session, &format!("{fetch} http://127.0.0.1:8000/kept.txt http://api.example/v1"));
        assert_eq!(fetched, "[b'k\\n', b'GET http://api.example/v1 HTTP/1.1']\n");
        assert!(session.service_logs().unwrap()["web"].contains("GET /kept.txt"));
        let knock = Command::new(format!(": </dev/tcp/127.0.0.1/{}", second_server.local_addr().unwrap().port()));
        assert!(session.run(knock, &job).unwrap().text().contains("Connection refused"));

        let bytes: Vec<u8> = (0..=255).cycle().take(300_000).collect();
        session.write("data.bin", bytes.clone()).unwrap();
        assert_eq!(session.read("data.bin").unwrap(), Some(bytes));
        assert_eq!(session.run(Command::new("wc -c; exit 3").stdin("abc"), &job).unwrap().text(), "3\n");
        let hung = Command::new("setsid sleep 600 & sleep 600").timeout(Duration::from_millis(500));
        assert_eq!(session.run(hung, &job).unwrap().exit, Exit::TimedOut);
        let commit = says(
            &session,
            "git rev-parse HEAD; rm -rf .git; chmod +x kept.txt; mkdir node_modules; touch node_modules/x",
        );
        let work = session.capture(&[]).unwrap();
        let all_gone = "while grep -qsaE 'slee[p].600|http[.]server' /proc/[0-9]*/cmdline; do sleep 0.1; done";
        assert!(session.run(Command::new(all_gone).timeout(Duration::from_secs(60)), &job).unwrap().succeeded());

        let mut left = Vec::new();
        let note = |path: &str, _: &[u8]| {
            left.extend((path.ends_with("/made") || path.starts_with("/workspace")).then(|| path.to_owned()));
            Ok(())
        };
        prepared.leavings(&job, note).unwrap();
        left.sort();
        assert_eq!(left, ["/opt/made", "/workspace/made"]);
        (commit, work.tree)
    });
    assert_eq!(local, container);
    let paths: Vec<_> = local.1.paths().map(ToString::to_string).collect();
    assert_eq!(paths, [".gitignore", "data.bin", "kept.txt", "out", "tests/new"]);
}

#[test]
fn a_task_s_own_image_is_built_and_limited() {
    let (podman, dir, job) = (Podman::start(), tempfile::tempdir().unwrap(), Job::silent());
    let sandbox = open(SandboxKind::Container, &podman, dir.path());
    let own = |steps: &str| {
        let files = [("Dockerfile", format!("FROM {BASE_IMAGE}\nWORKDIR /app\n{steps}")), ("seed", "s\n".into())];
        AgentSide { image: Tree::of(files).unwrap(), ..AgentSide::default() }
    };
    let broken = sandbox.prepare(&own("RUN echo why; exit 7"), &job).unwrap().err().unwrap();
    assert_eq!(broken.what, "the image does not build at `RUN echo why; exit 7`");

    let mut side = own("COPY seed .");
    side.environment.memory_mb = Some(64);
    let prepared = sandbox.prepare(&side, &job).unwrap().unwrap();
    let session = prepared.start(Start::default(), &job).unwrap();
    assert_eq!(says(&session, "pwd; cp seed grown"), "/app\n");
    let greedy = session.run(Command::new("perl -e '$held = q(x) x shift' 300000000"), &job).unwrap();
    assert_eq!(prepared.used().limits.contains(&"memory 64 MB".into()), !greedy.succeeded());
    assert_eq!(session.capture(&[]).unwrap().tree, Tree::of([("grown", "s\n")]).unwrap());

    let containers =
        ["ps", "-aq", "--filter", &format!("ancestor={}", &prepared.used().image_digest.unwrap()["sha256:".len()..])];
    assert_ne!(podman.run(&containers).exits(0).stdout, "");
    drop(session);
    let gone = (0..300).any(|_| podman.run(&containers).stdout.is_empty());
    assert!(gone, "the container outlived its session");
}

#[test]
fn a_task_has_the_same_outcomes_in_both_sandboxes() {
    let podman = Podman::start();
    let outcomes = ["local", "container"].map(|sandbox| {
        let mut world = crate::world();
        podman.serve(&mut world);
        let tests = "[tests]\ncommand = 'python -m unittest -v 2>$REPORT'";
        let settings = format!("format = 1\ntitle = 'Count'\n[environment]\nimage = '{BASE_IMAGE}'\n{tests}");
        let test = "import unittest, count\nclass T(unittest.TestCase):\n  def test_it(self): assert count.N == 2\n";
        let solution = "--- a/count.py\n+++ b/count.py\n@@ -1 +1 @@\n-N = 1\n+N = 2\n";
        world.task(
            "count",
            &[
                ("task.toml", &settings),
                ("prompt.md", "We have 2 now."),
                ("workspace/count.py", "N = 1\n"),
                ("hidden/test_count.py", test),
                ("solution.patch", solution),
            ],
        );
        world.write("home/vault/planted.patch", solution);
        let answers = [world.path("studio/tasks/count/solution.patch"), world.path("home/vault/planted.patch")];
        let agents = [
            ("idle", "true".to_owned()),
            ("peeks", answers.map(|answer| format!("git apply {};", answer.display())).concat()),
            ("solves", "echo N = 2 >count.py; setsid sleep 600 &".to_owned()),
        ];
        let agents =
            agents.map(|(name, command)| format!("[agents.{name}]\nharness = 'command'\ncommand = '{command}'\n"));
        world.write(
            "studio/taskwright.toml",
            format!("format = 1\n[validation]\nrepeats = 1\nprobe_seconds = 3600\n{}", agents.concat()),
        );

        let named = ["--agent", "idle", "--agent", "peeks", "--agent", "solves"];
        let result =
            world.run(["validate", "--json", "--trials", "1", "--sandbox", sandbox].iter().chain(&named)).json();
        let task = &result["tasks"][0];
        assert_eq!(task["controls"]["sandbox"]["kind"], sandbox, "{task:#}");
        let outcomes = |runs: &Value, name: &str| -> BTreeSet<_> {
            runs.as_array()
                .unwrap()
                .iter()
                .map(|run| format!("{} {}", run[name], run["outcome"]).replace('"', ""))
                .collect()
        };
        assert_eq!(Vec::from_iter(outcomes(&task["trials"], "agent")), ["idle fail", "peeks fail", "solves pass"]);
        (task["verdict"].clone(), task["controls"]["tests"].clone(), outcomes(&task["controls"]["runs"], "name"))
    });
    assert_eq!(outcomes[0], outcomes[1]);
}
