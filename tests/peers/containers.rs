//! The container sandbox on real Podman, beside the local one.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::time::Duration;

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
