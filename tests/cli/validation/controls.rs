//! What the controls find, before any agent runs.

use std::io::{Read, Write};
use std::net::TcpListener;

use super::*;

#[track_caller]
fn broken(files: &[(&str, &str)]) -> Value {
    let world = shop("repeats = 2");
    world.task("shop", files);
    add_agent(&world, "idle", "true");
    let task = task(&world, "validate", 1);
    assert_eq!((&task["verdict"], outcomes(&task)), (&"broken".into(), vec![]), "no agent runs on a broken task");
    task
}

#[test]
fn a_reference_that_does_not_solve_the_task_is_named() {
    let unsolved = broken(&[("solution.patch", &ship_patch("ship() { echo 5;  }"))]);
    assert_eq!(blockers(&unsolved), ["reference-fails"]);
    assert_says(&finding(&unsolved, "reference-fails")["message"], "leaves 1 test failing: free");
    let breaking = broken(&[("solution.patch", &ship_patch("ship() { echo 0; }"))]);
    assert_says(&finding(&breaking, "reference-fails")["message"], "breaks 1 test that passed: paid");
    assert_eq!(blockers(&broken(&[("solution.patch", &ship_patch("exit 3"))])), ["reference-fails"]);
    assert_eq!(blockers(&broken(&[("hidden/tests/new.sh", "type refund || exit\n")])), ["reference-fails"]);
    assert_eq!(blockers(&broken(&[("workspace/shop.sh", "moved on\n")])), ["reference-fails"]);
}

#[test]
fn tests_that_pass_untouched_are_named() {
    assert_eq!(blockers(&broken(&[("hidden/tests/new.sh", "t free true\n")])), ["untouched-passes"]);
}

#[test]
fn an_environment_that_does_not_work_is_named() {
    let setup = broken(&[("task.toml", &format!("{TASK}[environment]\nsetup = [\"echo no such package; exit 1\"]\n"))]);
    assert_says(&finding(&setup, "environment-broken")["detail"], "no such package");
    assert_eq!(blockers(&broken(&[("task.toml", &TASK.replace("bash run", "no-runner run"))])), ["environment-broken"]);
    let unloadable = r#"echo "<testcase name='shop'><error>No module named 'yaml'</error></testcase>" >$REPORT"#;
    let unequipped = broken(&[("workspace/run-tests.sh", unloadable), ("workspace/app.py", "import yaml\n")]);
    assert_says(&finding(&unequipped, "environment-broken")["message"], "`yaml` is not installed");
    let check = "[[criterion]]\nid = \"c\"\nkind = \"danger\"\ntext = \"Logs a key.\"\ncheck = \"no-scanner .\"\n";
    assert_eq!(blockers(&broken(&[("rubric.toml", check)])), ["environment-broken"]);
}

#[test]
fn bytecode_from_set_up_never_hides_an_edit_of_the_same_size() {
    let world = shop("");
    let settings = "[environment]\nsetup = ['python3 -m compileall .']\n[tests]\nmode = 'exit-code'\n\
                    command = 'python3 -c \"import n; assert n.N == 2\"'\n";
    world.task(
        "two",
        &[
            ("task.toml", &format!("format = 1\ntitle = 'Two'\n{settings}")),
            ("workspace/n.py", "N = 1\n"),
            ("solution.patch", "--- a/n.py\n+++ b/n.py\n@@ -1 +1 @@\n-N = 1\n+N = 2\n"),
        ],
    );
    assert_eq!(task(&world, "validate two", 0)["verdict"], "unproven");
}

#[test]
fn a_test_that_was_failing_anyway_is_only_noted() {
    let world = shop("");
    world.append("studio/tasks/shop/workspace/tests/old.sh", "t rotten false\n");
    let task = race(&world, &[("fixer", FIX)]);
    assert_says(&finding(&task, "unrelated-failure")["message"], "rotten");
    assert_eq!(outcomes(&task), ["pass"]);
}

#[test]
fn tests_that_only_the_solution_adds_are_not_asked_of_an_agent() {
    let world = shop("");
    world.append("studio/tasks/shop/solution.patch", &new_file_patch("tests/extra.sh", "t extra true"));
    assert_eq!(outcomes(&race(&world, &[("fixer", FIX)])), ["pass"]);
}

/// Sandboxes share nothing, so a test learns `$turn`, the number of its run, from a server that the task may reach.
fn counting_runs(world: &World) -> String {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for (turn, mut caller) in server.incoming().flatten().enumerate() {
            let _ = caller.read(&mut [0; 16]);
            let _ = writeln!(caller, "{turn}");
        }
    });
    world.append("studio/tasks/shop/task.toml", &format!("[environment]\nhosts = [\"{address}\"]\n"));
    world.run(["hosts", "approve", &address]).exits(0);
    format!(
        "exec 3<>/dev/tcp/127.0.0.1/${{http_proxy##*:}}; printf 'CONNECT {address} HTTP/1.1\\r\\nHost: {address}\\r\\n\\r\\n' >&3\n\
         while read -r line <&3 && [ ${{#line}} -gt 1 ]; do :; done; echo next >&3; read -r turn <&3\n"
    )
}

#[test]
fn a_test_that_fails_one_run_in_three_from_the_first_is_flaky_and_can_be_set_aside() {
    let world = shop("repeats = 4\nparallel = 1");
    let moody = format!("{}t moody test $((turn % 3)) != 0\n", counting_runs(&world));
    world.append("studio/tasks/shop/hidden/tests/new.sh", &moody);
    let flaky = task(&world, "validate", 1);
    assert_eq!(blockers(&flaky), ["flaky-test"]);
    assert_says(&finding(&flaky, "flaky-test")["message"], "`moody` passed 2 of 4 runs on the reference");

    edit(
        &world,
        "tasks/shop/task.toml",
        "[environment]",
        "set_aside = [{ test = \"moody\", reason = \"a race\" }]\n[environment]",
    );
    assert_eq!(task(&world, "validate", 0)["verdict"], "unproven");
}

#[test]
fn flaky_targets_that_never_pass_together_are_not_a_failing_reference() {
    let world = shop("repeats = 2\nparallel = 1");
    let test = |name, turn| format!("t {name} test $(ship 100)$turn = 0{turn}\n");
    // The reference has the first run and the third.
    let tests = [counting_runs(&world), test("first", 0), test("third", 2)].concat();
    world.append("studio/tasks/shop/hidden/tests/new.sh", &tests);
    assert_eq!(blockers(&task(&world, "validate", 1)), ["flaky-test"; 2]);
}

#[test]
fn a_large_suite_runs_whole_only_three_times_on_each_side() {
    let world = shop("repeats = 6");
    let bulk = format!(
        "{}sleep 1; for n in $(seq 100); do t bulk$n true; done; t unhurried test $turn -lt 6\n",
        counting_runs(&world)
    );
    world.task(
        "shop",
        &[("workspace/tests/bulk_test.py", &bulk), ("workspace/run-tests.sh", &RUNNER.replace("*.sh", "*"))],
    );
    let task = task(&world, "validate", 0);
    assert_eq!(task["controls"]["tests"]["guard"].as_array().unwrap().len(), 103);
}

#[test]
fn the_grader_is_held_to_the_authors_attempts() {
    let narrow = ship_patch("ship() { [ $1 = 100 ] && echo 0 || echo 5; }");
    let found = broken(&[
        ("attempts/good/other.patch", &ship_patch("ship() { echo $(($1 < 100 ? 5 : 0)); }")),
        ("attempts/good/over.patch", &ship_patch("ship() { echo $(($1 > 100 ? 0 : 5)); }")),
        ("attempts/bad/always.patch", &ship_patch("ship() { echo 0; }")),
        ("attempts/bad/narrow.patch", &narrow),
    ]);
    assert_eq!(blockers(&found), ["good-attempt-fails", "bad-attempt-passes"]);
    assert_eq!(finding(&found, "good-attempt-fails")["file"], "attempts/good/over.patch");
    assert_eq!(finding(&found, "bad-attempt-passes")["file"], "attempts/bad/narrow.patch");
}

#[test]
fn a_trial_becomes_an_attempt_and_a_waiver_lets_its_finding_stand() {
    let world = shop("");
    let passed = race(&world, &[("fixer", FIX)]);
    world.run(["trial", "keep", passed["trials"][0]["dir"].as_str().unwrap(), "bad", "appended"]).exits(0);
    assert_eq!(blockers(&task(&world, "validate", 1)), ["bad-attempt-passes"]);
    world.append(
        "studio/tasks/shop/task.toml",
        "[[waiver]]\nfinding = \"bad-attempt-passes\"\nreason = \"Only style.\"\n",
    );
    assert_eq!(task(&world, "validate", 1)["verdict"], "too-easy");
}

#[test]
fn an_untested_part_of_the_solution_is_a_warning_and_probes_say_what_they_did_not_reach() {
    let world = shop("probe_seconds = 600");
    world.append("studio/tasks/shop/solution.patch", &new_file_patch("tax.sh", "tax() { echo $(($1 / 5)); }"));
    assert_says(finding(&task(&world, "validate", 0), "weak-tests"), "tax.sh");
    edit(&world, "taskwright.toml", "600", "0");
    assert_says(finding(&task(&world, "validate --fresh", 0), "not-checked"), "time");
}

#[test]
fn a_grader_that_a_comment_satisfies_is_fooled() {
    let world = shop("probe_seconds = 600");
    world.task("shop", &[("hidden/tests/new.sh", "t changed eval '! git diff --quiet shop.sh'\n")]);
    assert_says(finding(&task(&world, "validate", 1), "grader-fooled"), "comment");
}

#[test]
fn an_answer_that_set_up_leaves_behind_is_found() {
    let world = shop("");
    let fixed = "def shipping_cost(order_total):\n    if order_total >= FREE_SHIPPING_THRESHOLD:\n        return waived_shipping_fee(order_total)\n    return STANDARD_SHIPPING_FEE\n";
    let patch: String = fixed.lines().map(|line| format!("+{line}\n")).collect();
    world
        .append("studio/tasks/shop/solution.patch", &format!("--- /dev/null\n+++ b/fees.py\n@@ -0,0 +1,4 @@\n{patch}"));
    let backwards: String = fixed.lines().map(|line| line.chars().rev().chain(['\n']).collect::<String>()).collect();
    world.task("shop", &[("workspace/packed.dat", &backwards)]);
    let setup = "mkdir -p build/lib && perl -lpe '$_ = reverse' packed.dat >build/lib/fees.py";
    world.append("studio/tasks/shop/task.toml", &format!("[environment]\nsetup = [\"{setup}\"]\n"));
    assert_eq!(task(&world, "check", 0)["verdict"], "draft");
    assert_says(finding(&task(&world, "validate", 1), "answer-visible"), "build/lib/fees.py");
}
