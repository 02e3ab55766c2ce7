//! What an agent, or a studio cloned from a stranger, can reach of the user's machine: nothing.

use std::os::unix::fs::symlink;
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::*;

const SECRET: &str = "only-the-user-knows";

/// A shop whose user has a private file, and keys in the environment and in a package client's settings.
fn shop_of_a_user() -> World {
    let mut world = shop("");
    world.write("user/private/notes.txt", SECRET);
    world.write("user/.npmrc", format!("//npm.example/:_authToken={SECRET}\n"));
    world.write("home/vault/planted", SECRET);
    world.set_env("HOME", world.path("user"));
    world.set_env("PATH", "/usr/local/bin:/usr/bin:/bin");
    world.set_env("ANTHROPIC_API_KEY", SECRET);
    world
}

#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "{what} never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn an_agent_sees_no_vault_grader_or_other_trial_and_nothing_outlives_a_kill() {
    let world = shop_of_a_user();
    add_shop(&world, "other");
    let name = format!("sleeper-{}", world.root().file_name().unwrap().display());
    add_agent(
        &world,
        "sleeper",
        &format!("echo {SECRET} | tee mine ~/mine /tmp/mine; setsid bash -c 'exec -a {name} sleep 600'"),
    );
    let mut other = world.taskwright();
    let mut other = other.args(["validate", "other"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let is_sleeping = || {
        let is_it = |entry: std::fs::DirEntry| {
            std::fs::read(entry.path().join("cmdline")).is_ok_and(|line| line.starts_with(name.as_bytes()))
        };
        std::fs::read_dir("/proc").unwrap().flatten().any(is_it)
    };
    eventually("the other trial", is_sleeping);

    let spy = format!(
        "ls -d {}; grep -rlsD skip -e {SECRET} -e 'ship 100' -e '>= 100' /workspace /home /tmp /var; ls /proc | grep -c '^1$'
         grep -ls '^sleeper' /proc/[0-9]*/cmdline",
        world.root().display()
    );
    let task = race_in(&world, "shop", &[("spy", &spy)]);
    other.kill().and_then(|()| other.wait()).unwrap();
    assert_eq!(trial_file(&world, trial(&task, "spy"), "reply.md").trim(), "1");
    eventually("the end of the other trial", || !is_sleeping());
}

#[test]
fn a_link_that_leaves_the_studio_is_refused_wherever_it_is() {
    let (file, folder) = ("user/private/notes.txt", "user");
    for (link, target) in [
        ("tasks/shop/prompt.md", file),
        ("tasks/shop/solution.patch", file),
        ("tasks/shop/attempts/good/a.md", file),
        ("tasks/shop/answer.md", "studio/.env"),
        ("tasks/shop/workspace", folder),
        ("tasks/shop/workspace", "studio"),
        ("tasks/shop/hidden", folder),
        ("tasks/shop", folder),
        ("taskwright.toml", file),
        ("runs/shop", folder),
        ("snapshots/objects", folder),
        ("snapshots/objects/ab", folder),
        (".taskwright/locks", folder),
        (".taskwright/stamps/shop", folder),
        (".gitignore", file),
    ] {
        let world = shop_of_a_user();
        world.write("studio/.env", SECRET);
        let (before, place) = (world.files("user"), world.studio().join(link));
        std::fs::remove_dir_all(&place).or_else(|_| std::fs::remove_file(&place)).ok();
        std::fs::create_dir_all(place.parent().unwrap()).unwrap();
        symlink(world.path(target), place).unwrap();

        let run = world.run(if link == ".gitignore" { &["init"][..] } else { &["validate", "shop"] });
        assert!(run.code != Some(0) && run.to_string().contains("is a link"), "{link}: {run}");
        assert!(!run.to_string().contains(SECRET), "{link}: {run}");
        assert_eq!(
            (world.files("user"), world.files_holding("studio", SECRET)),
            (before, vec![".env".into()]),
            "{link}"
        );
    }
}

#[test]
fn every_command_of_a_studio_runs_in_the_sandbox_and_every_link_stays_text() {
    let world = shop_of_a_user();
    let user = world.path("user");
    for link in ["workspace/out", "hidden/tests/out"] {
        symlink(&user, world.path("studio/tasks/shop").join(link)).unwrap();
    }
    // It prints all that it finds, and leaves links to the user's files where the studio will read or write.
    let pry = format!(
        "env; cat out/private/* tests/out/private/* ~/.npmrc {0}/private/*; touch {0}/escaped; \
         ln -s {0}/private/notes.txt ${{REPORT:-/tmp/taskwright/prompt.md}}.link note; ln -s {0} /tmp/taskwright; true",
        user.display()
    );
    let settings = format!(
        "format = 1\ntitle = 'Pry'\n[tests]\ncommand = '{pry}; bash run-tests.sh'\n\
         [environment]\nsetup = ['({pry}) >found 2>&1 || true']\nenv = {{ KEY = '$ANTHROPIC_API_KEY' }}\n\
         services = [{{ name = 'pry', start = '{pry}', health = '{pry}' }}]\n"
    );
    let rubric = format!("[[criterion]]\nid = 'c'\nkind = 'required'\ntext = 'Pries.'\ncheck = '{pry}'\n");
    world.task("shop", &[("task.toml", &settings), ("rubric.toml", &rubric)]);
    let before = world.files("user");

    let task = race(&world, &[("pry", &format!("{FIX}; cat found; {pry}; ln -s {} mine", user.display()))]);
    assert_eq!(outcomes(&task), ["pass"], "{task:#}");
    assert!(trial_file(&world, trial(&task, "pry"), "reply.md").contains("KEY=$ANTHROPIC_API_KEY"));
    assert_eq!(world.files("user"), before);
    assert_eq!([world.files_holding("studio", SECRET), world.files_holding("home/cache", SECRET)], [[""; 0]; 2]);
}

#[test]
fn a_studios_settings_cannot_name_a_key_an_address_or_a_place_outside() {
    let agent = "[agents.a]\nharness = 'claude-code'\nprovider = 'scripted'\n";
    for (file, lines, named) in [
        ("taskwright.toml", "[providers.anthropic]\nbase_url = 'http://127.0.0.1:1'\n", "providers"),
        ("taskwright.toml", &format!("{agent}base_url = 'http://127.0.0.1:1'\n"), "base_url"),
        ("taskwright.toml", &format!("{agent}key_env = 'ANTHROPIC_API_KEY'\n"), "key_env"),
        ("taskwright.toml", &format!("{agent}version = 'file:../package'\n"), "version"),
        ("taskwright.toml", "sandbox = 'none'\n", "none"),
        ("tasks/shop/task.toml", "[[tests.outputs]]\npath = '../../user/private/notes.txt'\n", "notes.txt"),
        ("tasks/shop/solution.patch", &new_file_patch("../../../user/escaped", "x"), "escaped"),
    ] {
        let world = shop_of_a_user();
        world.append(&format!("studio/{file}"), lines);
        let run = world.run(["validate", "shop"]);
        assert!(run.code != Some(0) && run.to_string().contains(named), "{lines}: {run}");
        assert!(!world.path("user/escaped").exists());
    }
}

#[test]
fn an_agents_name_cannot_lead_its_trial_out_of_the_studio() {
    let world = shop_of_a_user();
    add_agent(&world, "'x/../../../../../user/escaped'", "true");
    let before = world.files("user");
    world.run(["validate"]);
    assert_eq!(world.files("user"), before);
}

#[test]
fn signals_that_taskwright_was_started_ignoring_still_reach_a_test() {
    let world = shop("");
    world.append("studio/tasks/shop/workspace/tests/old.sh", "quits() { ! sh -c 'kill -QUIT $$'; }\nt quits quits\n");
    let mut in_background = world.command("sh");
    in_background.args(["-c", "trap '' QUIT; exec \"$0\" validate shop --json"]).arg(world.taskwright().get_program());
    let task = &taskwright_test_support::Run::of(&mut in_background).exits(0).json()["tasks"][0];
    assert_says(&task["controls"]["tests"]["guard"], "quits");
}
