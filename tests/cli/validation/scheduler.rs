//! Outages, retries, the budget, and runs that are stopped halfway.

use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use taskwright_core::model::Protocol;
use taskwright_test_support::scripted::{Reply, Request, ScriptedModel};

use super::*;

fn add_model(world: &mut World, answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> ScriptedModel {
    let model = ScriptedModel::start(answer).unwrap();
    world.provider("mock", Protocol::Anthropic, &model);
    world.append(
        "studio/taskwright.toml",
        "[agents.model]\nharness = \"builtin\"\nprovider = \"mock\"\nmodel = \"claude-opus-5-5\"\n",
    );
    model
}

fn start(world: &World) -> Child {
    world.taskwright().arg("validate").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Waits until another process has trials in these states, newest first.
#[track_caller]
fn wait_for(world: &World, wanted: &[&str], also: impl Fn(&Value) -> bool) {
    let started = Instant::now();
    loop {
        let rows = world.run(["trial", "list", "shop", "--json"]).exits(0).json()["trials"].take();
        if each(&rows, "state") == wanted && also(&rows[0]) {
            return;
        }
        assert!(started.elapsed() < Duration::from_secs(120), "{rows:#}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn a_command_that_never_starts_gives_no_verdict_and_any_other_exit_is_graded() {
    let task = race(&shop(""), &[("absent", "no-such-agent"), ("grumpy", &format!("{FIX}; exit 3"))]);
    assert_outcomes(&task, &[("absent", "no-verdict"), ("grumpy", "pass")]);
}

#[test]
fn an_outage_never_makes_a_task_look_hard() {
    let (mut world, is_down) = (shop("trials = 5"), Arc::new(AtomicBool::new(true)));
    let seen = is_down.clone();
    let _model =
        add_model(
            &mut world,
            move |_| if seen.load(Ordering::Relaxed) { Reply::status(401) } else { Reply::say("No.") },
        );
    let down = task(&world, "validate", 0);
    assert_eq!(down["verdict"], "unproven");
    assert!(matches!(outcomes(&down)[..], ["no-verdict", ..]) && !outcomes(&down).contains(&"fail"), "{down:#}");

    is_down.store(false, Ordering::Relaxed);
    let up = task(&world, "validate", 0);
    assert_eq!((&up["verdict"], &up["agents"][0]["failed"]), (&"hard".into(), &3.into()));
    assert!(!up["summary"].as_str().unwrap().contains("No call"), "{}", up["summary"]);
}

#[test]
fn a_passing_fault_is_retried() {
    let (mut world, is_first) = (shop(""), AtomicBool::new(true));
    let model = ScriptedModel::start(move |_| {
        if is_first.swap(false, Ordering::Relaxed) { Reply::status(500) } else { Reply::say("No.") }
    })
    .unwrap();
    world.provider("mock", Protocol::Anthropic, &model);
    let call = r#"body='{"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "hi"}]}'
exec 3<>/dev/tcp/127.0.0.1/${ANTHROPIC_BASE_URL##*:}
printf 'POST /v1/messages HTTP/1.1\r\nHost: x\r\nConnection: close\r\nx-api-key: %s\r\nContent-Length: %s\r\n\r\n%s' "$ANTHROPIC_API_KEY" ${#body} "$body" >&3
cat <&3"#;
    add_agent(&world, "caller", call);
    world.append("studio/taskwright.toml", "provider = \"mock\"\n");
    let task = task(&world, "validate", 0);
    assert_eq!((&task["verdict"], outcomes(&task)), (&"hard".into(), vec!["no-verdict", "fail"]), "{task:#}");
}

#[test]
fn the_plan_spends_nothing_and_a_spent_budget_gives_no_verdict() {
    let mut world = shop("trials = 5\nbudget_usd = 1\nparallel = 1");
    let model = add_model(&mut world, |request| request.shell("true").tokens(2_000_000, 10));
    let plan = world.run(["validate", "--plan", "--json"]).exits(0).json();
    assert!(plan["estimate_usd"].as_f64().unwrap() > 1.0 && plan["tasks"][0]["agents"][0]["to_run"] == 5, "{plan:#}");
    assert_says(&plan["leaves"], model.url());
    assert!(model.requests().is_empty() && !world.path("studio/runs/shop").exists());

    let task = task(&world, "validate", 0);
    assert_eq!(
        (&task["verdict"], outcomes(&task), model.requests().len()),
        (&"unproven".into(), vec!["no-verdict"], 1)
    );
    assert_says(&task["trials"][0]["reason"], "budget");
}

#[test]
fn a_run_that_is_killed_while_grading_does_not_pay_for_that_work_again() {
    let mut world = shop("");
    world.append("studio/tasks/shop/task.toml", "timeout_seconds = 5\n");
    let model = add_model(&mut world, |request| {
        if request.tool_outputs().is_empty() {
            request.shell("echo 'sleep 600' >>shop.sh")
        } else {
            Reply::say("Done.")
        }
    });
    let mut run = start(&world);
    let has_result = |row: &Value| world.studio().join(row["dir"].as_str().unwrap()).join("result.json").exists();
    wait_for(&world, &["running"], has_result);
    run.kill().unwrap();
    run.wait().unwrap();
    let resumed = task(&world, "validate", 0);
    assert_eq!((outcomes(&resumed), model.requests().len()), (vec!["fail"], 2));
}

#[test]
fn a_cancelled_run_keeps_finished_trials_and_the_next_carries_on() {
    let (mut world, stalls) = (shop("trials = 2\nmax_pass_rate = 0\nparallel = 1"), Arc::new(AtomicBool::new(true)));
    let (seen, is_first) = (stalls.clone(), AtomicBool::new(true));
    let _model = add_model(&mut world, move |request| {
        let answers = is_first.swap(false, Ordering::Relaxed) || !seen.load(Ordering::Relaxed);
        if answers { Reply::say("No.") } else { request.shell("sleep 600") }
    });
    let mut run = start(&world);
    wait_for(&world, &["running", "current"], |row| {
        world.files_holding(format!("studio/{}", row["dir"].as_str().unwrap()), "sleep 600").len() == 1
    });
    assert!(world.command("bash").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap().success());
    assert_eq!(run.wait().unwrap().code(), Some(130));
    wait_for(&world, &["interrupted", "current"], |_| true);
    let halfway = task(&world, "check", 0);
    assert_eq!(halfway["verdict"], "unproven");

    stalls.store(false, Ordering::Relaxed);
    let whole = task(&world, "validate", 0);
    assert_eq!((outcomes(&whole), &whole["trials"][0]), (vec!["fail"; 2], &halfway["trials"][0]));
    wait_for(&world, &["current", "current"], |_| true);
}

#[test]
fn two_runs_at_once_share_one_set_of_trials() {
    let world = shop("trials = 5");
    add_agent(&world, "idle", "true");
    for mut run in [start(&world), start(&world)] {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(outcomes(&task(&world, "check", 0)), ["fail"; 3]);
}
