//! Kills and full disks. `strace` strikes at a chosen call that changes the disk, so no timing is involved.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use taskwright_test_support::peer::shell;
use taskwright_test_support::{Run, World};

const CHANGES: &str = "trace=/^(write|pwrite64|rename.*|mkdir.*|unlink.*|rmdir|f(data)?sync|f?chmod.*|(sym)?link.*)$";

/// The job in order. Each test does it up to one step, and strikes there.
const IMPORT: &str = "import ../repository --name shop";
const REWRITE: &str = "deid apply shop --term Zorvath --accept";
const NEW_TASK: &str = "task new free --source shop --from-commit HEAD --test sh~tests/ship.sh";
const VALIDATE: &str = "validate --agent fixer --agent idler";
const EXPORT: &str = "export --out ../out --allow unproven";

const SETTINGS: &str = r#"format = 1
[validation]
trials = 1
repeats = 1
probe_seconds = 0
[agents.fixer]
harness = "command"
command = "echo 'ship() { echo 0; }' >>shop.sh"
enabled = false
[agents.idler]
harness = "command"
command = "true"
enabled = false
"#;

/// The parts of the world that must each be wholly old or wholly new.
type State = BTreeMap<String, Value>;

struct Victim {
    world: World,
    command: &'static str,
}

/// `~` stands for a space inside an argument.
fn words(command: &str) -> impl Iterator<Item = String> {
    command.split(' ').map(|word| word.replace('~', " "))
}

fn world_after(steps: &[&str]) -> World {
    let mut world = crate::world();
    world.set_env("TASKWRIGHT_SEED", "crashes");
    world.write("studio/taskwright.toml", SETTINGS);
    world.write("repository/shop.sh", "# Zorvath's Kelmoor shop\nship() { echo 5; }\n");
    (1..6).for_each(|number| world.write(format!("repository/zorvath/{number}.txt"), format!("ZORVATH_{number}\n")));
    world.git("repository", ["init"]);
    let commit = || ["add --all", "commit --message Ship"].map(|command| world.git("repository", words(command)));
    commit();
    world.write("repository/shop.sh", "# Zorvath's Kelmoor shop\nship() { echo 0; }\n");
    world.write("repository/tests/ship.sh", "# For Kelmoor.\n. ./shop.sh\ntest \"$(ship)\" = 0\n");
    commit();
    for step in steps {
        world.run(words(step)).exits(0);
        if *step == NEW_TASK {
            world.write("studio/tasks/free/prompt.md", "Kelmoor ships for nothing now.\n");
        }
    }
    world
}

impl Victim {
    /// Strikes `kills` times with a kill and `full_disks` times with a failing write, each time from the same start.
    fn strike(world: World, command: &'static str, kills: usize, full_disks: usize) {
        let victim = Self { world, command };
        victim.in_root("mkdir start && cp -a studio home start && if [ -e out ]; then cp -a out start; fi");
        let old = victim.state();
        victim.start_again();
        victim.traced(&[]).exits(0);
        let (calls, new) = (victim.calls(), victim.state());
        assert_ne!(old, new, "`{command}` changed nothing");

        let mut random = ChaCha8Rng::seed_from_u64(9);
        let mut order = |calls: &[(String, usize)]| -> Vec<_> {
            calls.choose_multiple(&mut random, calls.len()).cloned().collect()
        };
        let writes: Vec<_> = calls.iter().filter(|(call, _)| call.contains("write")).cloned().collect();
        for (fault, points, wanted) in
            [("signal=KILL", order(&calls), kills), ("error=ENOSPC", order(&writes), full_disks)]
        {
            // Threads share out the work differently each time, so a point may not be reached.
            let tries = points.iter().cycle().take(10 * wanted);
            let struck =
                tries.filter(|(call, number)| victim.survives(&format!("{call}:{fault}:when={number}"), &old, &new));
            assert_eq!(struck.take(wanted).count(), wanted, "too few points of `{command}` were reached");
        }
    }

    /// Whether the fault struck. If it did, nothing is half written, and the command can be finished.
    fn survives(&self, fault: &str, old: &State, new: &State) -> bool {
        self.start_again();
        let run = self.traced(&["-e", &format!("inject={fault}")]);
        let log = self.world.read("calls.log");
        if !log.contains("(INJECTED)") && !log.contains("killed by SIGKILL") {
            return false;
        }
        assert!(matches!(run.code, None | Some(0 | 2)), "{fault}: {run}");
        let left = self.state();
        for part in old.keys().chain(new.keys()).chain(left.keys()) {
            let (found, either) = (left.get(part), [old.get(part), new.get(part)]);
            assert!(either.contains(&found), "{fault} left {part} as {found:#?}, and not one of {either:#?}\n{run}");
        }
        if left != *new {
            assert_ne!(run.code, Some(0), "{fault} went unreported: {run}");
            let again = self.world.run(words(self.command));
            assert_eq!((again.code, &self.state()), (Some(0), new), "after {fault}: {again}");
        }
        true
    }

    fn traced(&self, options: &[&str]) -> Run {
        let mut strace = self.world.command("strace");
        strace.args(["-f", "-b", "execve", "-y", "-o", "../calls.log", "-e", CHANGES]).args(options);
        Run::of(strace.arg(self.world.taskwright().get_program()).args(words(self.command)))
    }

    /// Each traced call on the studio, the vault or the export, with its number among its thread's calls of that name.
    fn calls(&self) -> Vec<(String, usize)> {
        let (log, mut counts) = (self.world.read("calls.log"), HashMap::new());
        let numbered = log.lines().filter_map(|line| {
            let (thread, call) = line.split_once('(')?.0.split_once(' ')?;
            let count = counts.entry((thread, call)).or_insert(0);
            *count += 1;
            let is_stored = ["/studio/", "/vault", "/out/"].iter().any(|place| line.contains(place));
            (is_stored && !call.contains('<')).then(|| (call.trim().to_owned(), *count))
        });
        numbered.collect()
    }

    fn state(&self) -> State {
        let mut state = State::new();
        for parent in ["studio/tasks", "out"] {
            for entry in fs::read_dir(self.world.path(parent)).into_iter().flatten() {
                let name = entry.unwrap().file_name().into_string().unwrap();
                if !name.starts_with('.') {
                    state.insert(format!("{parent}/{name}"), self.texts(&format!("{parent}/{name}")));
                }
            }
        }
        state.insert("settings".into(), self.world.read("studio/taskwright.toml").into());
        if self.command.starts_with("import") || self.command.starts_with("deid") {
            let _ = fs::remove_dir_all(self.world.path("checkout"));
            let original = self.command.starts_with("import").then_some("--original");
            let run = self.world.run(["checkout", "shop", "../checkout", "--json"].into_iter().chain(original));
            let tree = if run.code == Some(0) { self.texts("checkout") } else { run.json()["error"]["code"].take() };
            state.insert("source".into(), tree);
        }
        if state.keys().any(|part| part.starts_with("studio/tasks")) {
            state.extend(self.evidence());
        }
        state
    }

    /// Reading it also shows that each task, its snapshot and its runs are whole.
    fn evidence(&self) -> State {
        let (mut state, listed) = (State::new(), self.world.run(["check", "--json"]).exits(0).json());
        for task in listed["tasks"].as_array().unwrap() {
            assert!(!task["findings"].to_string().contains("damaged"), "{task:#}");
            state.insert(format!("verdict of {}", task["id"]), task["verdict"].clone());
            // Work that is stored but not yet graded is listed without a verdict.
            for trial in task["trials"].as_array().unwrap().iter().filter(|trial| trial["outcome"] != "no-verdict") {
                state.insert(format!("trial of {} on {}", trial["agent"], task["id"]), trial["outcome"].clone());
            }
        }
        state
    }

    fn texts(&self, folder: &str) -> Value {
        let files = self.world.files(folder).into_iter().filter(|(path, _)| !path.contains(".tmp-"));
        json!(
            files.map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned())).collect::<BTreeMap<_, _>>()
        )
    }

    fn start_again(&self) {
        self.in_root("rm -rf studio home out && cp -a start/. .");
    }

    fn in_root(&self, script: &str) {
        shell(self.world.root(), script, &[]);
    }
}

#[test]
fn during_an_import() {
    Victim::strike(world_after(&[]), IMPORT, 35, 4);
}

#[test]
fn during_a_rewrite() {
    Victim::strike(world_after(&[IMPORT]), REWRITE, 25, 4);
}

#[test]
fn while_a_task_is_made() {
    Victim::strike(world_after(&[IMPORT, REWRITE]), NEW_TASK, 25, 4);
}

#[test]
fn while_a_late_term_rewrites_tasks() {
    let world = world_after(&[IMPORT, REWRITE, NEW_TASK, "task copy free other"]);
    Victim::strike(world, "deid apply shop --term Kelmoor --accept", 35, 4);
}

#[test]
fn while_a_task_or_the_settings_are_saved() {
    Victim::strike(world_after(&[IMPORT, REWRITE, NEW_TASK]), "task archive free", 5, 1);
    Victim::strike(world_after(&[IMPORT, REWRITE, NEW_TASK]), "suite add core free", 5, 1);
}

#[test]
fn during_validation() {
    Victim::strike(world_after(&[IMPORT, REWRITE, NEW_TASK]), VALIDATE, 35, 4);
}

#[test]
fn while_an_export_replaces_an_earlier_one() {
    let world = world_after(&[IMPORT, REWRITE, NEW_TASK, "validate", EXPORT]);
    world.append("studio/tasks/free/prompt.md", "Please.\n");
    Victim::strike(world, EXPORT, 35, 4);
}

#[test]
fn two_processes_at_once_lose_neither_change() {
    let world = world_after(&[IMPORT, REWRITE, NEW_TASK]);
    let commands = [VALIDATE, VALIDATE, "suite add one free", "suite add two free", "import ../repository --name b"];
    std::thread::scope(|scope| {
        for command in commands {
            let world = &world;
            scope.spawn(move || world.run(words(command)).exits(0));
        }
    });
    let suites = world.run(["suite", "list", "--json"]).json();
    assert_eq!((&suites["one"]["tasks"], &suites["two"]["tasks"]), (&json!(["free"]), &json!(["free"])));
    let trials = world.run(["check", "--json"]).exits(0).json()["tasks"][0]["trials"].take();
    assert_eq!(trials.as_array().unwrap().len(), 2, "the second run builds on the first: {trials:#}");
}
