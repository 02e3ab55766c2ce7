//! The local sandbox, for real.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use taskwright_model::{AgentSide, ErrorCode, Host, Job, SandboxKind, Service, Tree};
use taskwright_sandbox::{Command, Exit, Forward, Machine, Mount, Prepared, Sandbox, Session, Start};
use tempfile::TempDir;

/// A made-up machine: a home folder with the studio and the Taskwright home in it, and only the system's programs.
struct Bench {
    dir: TempDir,
    host: Host,
}

impl Bench {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let env =
            [("HOME".into(), dir.path().display().to_string()), ("PATH".into(), "/usr/local/bin:/usr/bin:/bin".into())];
        Self { host: Host { env: env.into(), ..Host::default() }, dir }
    }

    fn write(&self, relative: &str, text: &str) -> PathBuf {
        let path = self.dir.path().join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    fn put_on_path(&mut self, relative: &str) {
        let path = format!("{}:{}", self.dir.path().join(relative).display(), self.host.env["PATH"]);
        self.host.env.insert("PATH".into(), path);
    }

    fn machine(&self, hidden: &[&str]) -> Machine {
        let hidden = hidden.iter().map(|folder| self.dir.path().join(folder)).collect();
        Machine { host: self.host.clone(), cache_dir: self.dir.path().join("cache"), hidden }
    }

    fn sandbox(&self) -> Sandbox {
        Sandbox::open(SandboxKind::Local, self.machine(&[])).unwrap()
    }

    fn prepare(&self, side: &AgentSide) -> Prepared {
        self.sandbox().prepare(side, &Job::silent()).unwrap().unwrap()
    }
}

fn side(setup: &[&str]) -> AgentSide {
    let mut side =
        AgentSide { workspace: Tree::of([("a.txt", "a\n"), ("old/b.txt", "b\n")]).unwrap(), ..Default::default() };
    side.environment.setup = setup.iter().map(ToString::to_string).collect();
    side
}

fn start(prepared: &Prepared) -> Session {
    prepared.start(Start { repository: true, ..Start::default() }, &Job::silent()).unwrap()
}

#[track_caller]
fn says(session: &Session, script: &str) -> String {
    let output = session.run(Command::new(script), &Job::silent()).unwrap();
    assert!(output.succeeded(), "`{script}` {}: {}", output.exit, output.text());
    output.text()
}

fn leavings(prepared: &Prepared) -> Vec<String> {
    let mut left = Vec::new();
    let note = |path: &str, _: &[u8]| {
        left.push(path.to_owned());
        Ok(())
    };
    prepared.leavings(&Job::silent(), note).unwrap();
    left
}

fn processes_holding(word: &str) -> usize {
    let lines =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    lines.filter(|line| String::from_utf8_lossy(line).contains(word)).count()
}

#[test]
fn set_up_runs_once_and_each_session_is_a_fresh_copy() {
    let bench = Bench::new();
    let side = side(&["date +%N | tee made ~/made >/opt/made", "mkdir node_modules && touch node_modules/{1..300}"]);
    let first = start(&bench.prepare(&side));
    let made = says(&first, "cat made ~/made /opt/made");
    says(&first, "echo spoilt | tee made ~/made /opt/made node_modules/1 /tmp/x && mv old new && rm -rf .git");

    let second = start(&bench.prepare(&side));
    assert_eq!(says(&second, "cat made ~/made /opt/made node_modules/1; test ! -e /tmp/x"), made);
    assert_eq!(says(&second, "git log --all --format=%s; id -u"), "Initial commit\n1000\n");
}

#[test]
fn a_failed_set_up_is_the_task_s_fault_and_is_not_kept() {
    let bench = Bench::new();
    let broken =
        bench.sandbox().prepare(&side(&["echo why >&2\r\nfalse\r\ntrue"]), &Job::silent()).unwrap().err().unwrap();
    assert_eq!(broken.to_string(), "the set-up command `echo why >&2` exited 1\nwhy");
    let kept = walkdir::WalkDir::new(bench.dir.path()).into_iter().flatten().find(|entry| entry.file_name() == "a.txt");
    assert!(kept.is_none(), "{kept:?}");
}

#[test]
fn a_missing_sandbox_says_how_to_get_one() {
    let mut bench = Bench::new();
    bench.host.env.insert("PATH".into(), String::new());
    let error = Sandbox::open(SandboxKind::Local, bench.machine(&[])).err().unwrap();
    assert_eq!(error.code, ErrorCode::Sandbox);
    assert!(error.hint.unwrap().contains("apt install bubblewrap"));
}

#[test]
fn a_tree_is_laid_over_the_copy_and_work_is_read_back() {
    let bench = Bench::new();
    let prepared = bench.prepare(&side(&["echo generated >generated.txt; cp a.txt ~/copy"]));
    let tree = Tree::of([("a.txt", "changed\n"), ("tests/t", "t\n")]).unwrap();
    let files = vec![("/tests".into(), Tree::of([("x", "x\n")]).unwrap())];
    let mounts = vec![Mount { from: bench.write("tool/file", "m\n"), to: "/opt/tool".into() }];
    let session =
        prepared.start(Start { tree: Some(&tree), files, mounts, ..Start::default() }, &Job::silent()).unwrap();
    assert_eq!(
        says(&session, "ls; cat a.txt /tests/x /opt/tool; test ! -w /opt/tool"),
        "a.txt\ngenerated.txt\ntests\nchanged\nx\nm\n"
    );

    let bytes: Vec<u8> = (0..=255).cycle().take(300_000).collect();
    session.write("deep/er/file", bytes.clone()).unwrap();
    assert_eq!(session.read("/workspace/deep/er/file").unwrap(), Some(bytes));
    says(&session, &format!("mkfifo /tmp/pipe; ln -s {} /tmp/link", bench.write("private", "p").display()));
    assert_eq!([session.read("/tmp/pipe"), session.read("/tmp/link")], [Ok(None), Ok(None)]);
    let work = session.capture(&[]).unwrap().tree;
    assert_eq!(work.paths().map(ToString::to_string).collect::<Vec<_>>(), ["a.txt", "deep/er/file", "tests/t"]);

    let mut left = leavings(&prepared);
    left.retain(|path| path.ends_with(".txt") || path.ends_with("copy"));
    assert_eq!(left, ["/home/sandbox/copy", "/workspace/generated.txt"]);
}

#[test]
fn toolchains_work_and_the_rest_of_the_machine_is_not_there() {
    let mut bench = Bench::new();
    bench.write(".nvm/v1/bin/made-up-node", "#!/bin/sh\ncat \"${0%/*}/../lib/version\"");
    bench.write(".nvm/v1/lib/version", "v1\n");
    bench.write("scripts/my-agent", "#!/bin/sh\necho mine");
    let private =
        [".ssh/key", ".nvm/studio/tasks/hidden", ".nvm/home/vault/map", "scripts/work/notes", ".cargo/credentials"];
    private.iter().for_each(|path| drop(bench.write(path, "MADE-UP-PRIVATE")));
    bench.write(".cargo/bin/made-up-cargo", "");
    [".nvm/v1/bin", "scripts", ".cargo/bin", ""].iter().for_each(|folder| bench.put_on_path(folder));
    bench.host.env.insert("MADE_UP_API_KEY".into(), "MADE-UP-PRIVATE".into());

    let sandbox = Sandbox::open(SandboxKind::Local, bench.machine(&[".nvm/studio", ".nvm/home"])).unwrap();
    let search = format!("grep -rs MADE-UP-PRIVAT[E] {} /proc/*/environ /workspace /tmp ~", bench.dir.path().display());
    let prepared = sandbox.prepare(&side(&[&format!("test -z \"$({search})\"")]), &Job::silent()).unwrap().unwrap();
    let (session, other) = (start(&prepared), start(&prepared));
    says(&other, "echo MADE-UP-PRIVATE | tee here ~/here /tmp/here");
    assert_eq!(says(&session, "made-up-node; my-agent; test ! -e /etc/shadow -a ! -w /usr/bin"), "v1\nmine\n");
    assert_eq!(session.run(Command::new(search), &Job::silent()).unwrap().text(), "");
}

#[test]
fn network_settings_reach_set_up_alone() {
    let mut bench = Bench::new();
    let bundle = bench.write("company/ca.pem", "MADE-UP-MIRROR");
    bench.write(".npmrc", &format!("registry=http://MADE-UP-MIRROR/\ncafile={}\n_authToken=made-up", bundle.display()));
    bench.host.env.insert("PIP_INDEX_URL".into(), "http://MADE-UP-MIRROR/".into());
    let check = format!(
        "test -n \"$PIP_INDEX_URL\" -a -s {}; grep -q registry ~/.npmrc; ! grep Token ~/.npmrc",
        bundle.display()
    );
    let session = start(&bench.prepare(&side(&[&check])));
    let search =
        format!("grep -rs MADE-UP-MIRRO[R] ~ /tmp /etc/*rc /proc/self/environ; test ! -e {}", bundle.display());
    assert_eq!(says(&session, &search), "");
}

#[test]
fn only_the_forwarded_socket_can_be_reached() {
    let bench = Bench::new();
    let socket = bench.dir.path().join("gateway");
    let gateway = UnixListener::bind(&socket).unwrap();
    thread::spawn(move || {
        for mut connection in gateway.incoming().flatten() {
            thread::spawn(move || {
                let mut request = vec![0; 1_000_000];
                connection.read_exact(&mut request).and_then(|()| connection.write_all(&request.repeat(3))).unwrap();
            });
        }
    });
    let second = TcpListener::bind("127.0.0.1:0").unwrap();
    let forwards = vec![Forward { socket, port: 8080 }];
    let session = bench.prepare(&side(&[])).start(Start { forwards, ..Start::default() }, &Job::silent()).unwrap();
    let call = "(exec 3<>/dev/tcp/127.0.0.1/8080; head -c 1000000 /dev/zero >&3; wc -c <&3)";
    assert_eq!(says(&session, &format!("{call} & {call} & {call}; wait")), "3000000\n".repeat(3));

    let knock = Command::new(format!(": </dev/tcp/127.0.0.1/{}", second.local_addr().unwrap().port()));
    assert!(session.run(knock, &Job::silent()).unwrap().text().contains("Connection refused"));
}

#[test]
fn no_process_outlives_its_session() {
    let bench = Bench::new();
    let word = format!("sleeper-{}", std::process::id());
    let session = start(&bench.prepare(&side(&[])));
    let detach =
        format!("setsid bash -c 'touch /tmp/up; sleep 600; :' {word} & until rm /tmp/up 2>&-; do sleep 0.01; done");
    says(&session, &detach);
    let hung = session.run(Command::new("sleep 600").timeout(Duration::from_millis(100)), &Job::silent()).unwrap();
    assert_eq!(hung.exit, Exit::TimedOut);
    assert!(processes_holding(&word) > 0);

    session.stop().unwrap();
    let asked = Instant::now();
    while processes_holding(&word) > 0 {
        assert!(asked.elapsed() < Duration::from_secs(60));
    }
    says(&session, &detach);
    let job = Job::silent();
    let cancelled = session.run(Command::new("echo up; sleep 600").on_output(|_, _| job.cancel()), &job);
    assert_eq!(cancelled.unwrap_err().code, ErrorCode::Cancelled);
    drop(session);
    assert_eq!(processes_holding(&word), 0);
    assert_eq!(fs::read_dir(bench.dir.path().join("cache/sessions")).unwrap().count(), 0);
}

#[test]
fn commands_end_as_they_would_in_a_shell() {
    let bench = Bench::new();
    let session = start(&bench.prepare(&side(&[])));
    let run = |script: &str| session.run(Command::new(script).keep(1000), &Job::silent()).unwrap();
    let codes = ["no-such-program", "./a.txt", "kill -INT $$", "exit 3\r\n"].map(|script| run(script).code().unwrap());
    assert_eq!(codes, [127, 126, 130, 3]);
    let flood = run(r"printf 'first\xff'; head -c 50000000 /dev/zero; echo last; echo aside >&2");
    assert!(flood.stdout.starts_with(b"first\xff") && flood.stdout.ends_with(b"last\n") && flood.stdout.len() < 1100);
    assert!(flood.text().contains("[... 49999011 bytes cut ...]") && flood.stderr == b"aside\n");
}

#[test]
fn services_start_once_and_a_dead_one_is_named() {
    let bench = Bench::new();
    let service = |name: &str, start: &str, health: &str| Service {
        name: name.into(),
        start: start.into(),
        health: Some(health.into()),
        timeout_seconds: None,
    };
    let mut side = side(&[]);
    side.environment.env.insert("WORD".into(), "it's up".into());
    side.environment.services = vec![service("web", "echo \"$WORD\"; touch /tmp/up; sleep 600", "test -e /tmp/up")];
    let session = start(&bench.prepare(&side));
    (0..2).for_each(|_| session.start_services(&Job::silent()).unwrap().unwrap());
    assert_eq!(session.service_logs().unwrap()["web"], "it's up\n");

    side.environment.services.push(service("db", "echo no disk; exit 4", "false"));
    let broken = start(&bench.prepare(&side)).start_services(&Job::silent()).unwrap().unwrap_err();
    assert_eq!(broken.to_string(), "the service `db` exited 4\nno disk");
}

#[test]
fn a_memory_limit_is_named_exactly_when_it_binds() {
    let bench = Bench::new();
    let mut side = side(&[]);
    side.environment.memory_mb = Some(32);
    let prepared = bench.prepare(&side);
    let greedy =
        start(&prepared).run(Command::new("perl -e '$held = q(x) x shift' 200000000"), &Job::silent()).unwrap();
    assert_eq!(prepared.used().limits.contains(&"memory 32 MB".into()), !greedy.succeeded());
}

#[test]
fn an_older_bubblewrap_copies_what_it_cannot_share() {
    let mut bench = Bench::new();
    let real = bench.host.find_program("bwrap").unwrap();
    let text =
        bench.write("old/text", &format!("#!/bin/bash\n[[ $* != *--tmp-overlay* ]] && exec {} \"$@\"", real.display()));
    // A file that this process wrote could still be open in another test's child, and then could not be run.
    assert!(std::process::Command::new("cp").arg(&text).arg(text.with_file_name("bwrap")).status().unwrap().success());
    bench.put_on_path("old");
    let prepared = bench.prepare(&side(&["echo made >~/made"]));
    says(&start(&prepared), "echo spoilt >~/made");
    assert_eq!(says(&start(&prepared), "cat ~/made"), "made\n");
}

#[test]
fn toolchains_work_when_the_studio_is_the_home_folder() {
    let mut bench = Bench::new();
    bench.write(".rbenv/shims/made-up-ruby", "#!/bin/sh\ncat \"$RBENV_ROOT/version\"");
    bench.write(".rbenv/version", "3\n");
    let hidden = bench.write("tasks/a/hidden/test", "");
    bench.put_on_path(".rbenv/shims");
    let sandbox = Sandbox::open(SandboxKind::Local, bench.machine(&[""])).unwrap();
    let session = start(&sandbox.prepare(&side(&[]), &Job::silent()).unwrap().unwrap());
    assert_eq!(says(&session, &format!("made-up-ruby; test ! -e {}", hidden.display())), "3\n");
}

#[test]
fn the_machine_s_own_copy_of_the_project_is_searched() {
    let mut bench = Bench::new();
    bench.write("node/bin/node", "");
    bench.write("node/lib/node_modules/unrelated/index.js", "");
    let installed = bench.write("node/lib/node_modules/made-up/index.js", "the fix");
    bench.put_on_path("node/bin");
    let mut side = side(&[]);
    side.workspace.add("package.json", r#"{"name": "made-up"}"#).unwrap();
    let mut searched = leavings(&bench.prepare(&side));
    searched.retain(|path| path.ends_with("index.js"));
    assert_eq!(searched, [installed.display().to_string()]);
}
