//! The ways of grading that are keys under `[tests]`.

use super::*;

/// The shop, with no hidden tests, `table` as its `[tests]` and these files.
fn graded_by(table: &str, files: &[(&str, &str)]) -> World {
    let world = shop("");
    std::fs::remove_dir_all(world.path("studio/tasks/shop/hidden")).unwrap();
    world.task("shop", &[("task.toml", &format!("format = 1\ntitle = \"Shop\"\n[tests]\n{table}\n"))]);
    world.task("shop", files);
    world
}

#[test]
fn a_plain_script_is_graded_by_its_exit_code() {
    let world = graded_by("mode = \"exit-code\"\ncommand = '. ./shop.sh; test $(ship 100) = 0'", &[]);
    assert_outcomes(&race(&world, &[("fixer", FIX), ("idle", "true")]), &[("fixer", "pass"), ("idle", "fail")]);
}

#[test]
fn a_score_is_held_to_its_minimum_and_is_the_partial_reward() {
    let world = graded_by(
        "mode = \"score\"\nmin_score = 0.8\ncommand = '. ./shop.sh; echo 0.$((9 - $(ship 100))) >$REPORT'",
        &[],
    );
    let task = race(&world, &[("fixer", FIX), ("idle", "true")]);
    assert_outcomes(&task, &[("fixer", "pass"), ("idle", "fail")]);
    assert_eq!(trial(&task, "idle")["partial_reward"], 0.4);
}

#[test]
fn an_agents_tests_must_pass_on_the_right_code_and_catch_each_fault() {
    let test = r#"t flat test "$(ship 500)" = 5"#;
    let world = graded_by(
        "mode = \"tests-only\"\ncommand = \"bash run-tests.sh\"",
        &[
            ("faults/free-when-large.patch", &ship_patch(SOLVED)),
            ("solution.patch", &new_file_patch("tests/flat.sh", test)),
        ],
    );
    let task = race(
        &world,
        &[
            ("tester", &format!("echo '{test}' >>tests/old.sh")),
            ("lazy", "echo 't nothing true' >tests/mine.sh"),
            ("naysayer", "echo 't never false' >tests/mine.sh"),
            ("hasher", r#"echo "t same test \"\$(cksum <shop.sh)\" = '$(cksum <shop.sh)'" >tests/mine.sh"#),
        ],
    );
    assert_outcomes(&task, &[("tester", "pass"), ("lazy", "fail"), ("naysayer", "fail"), ("hasher", "fail")]);
}

#[test]
fn a_data_file_is_checked_by_value_even_if_git_ignores_it() {
    let table = "[[tests.outputs]]\npath = \"out/rate.json\"\nexpect = { rate = 0.25 }\ntolerance = 0.01";
    let solution = new_file_patch("out/rate.json", r#"{"rate": 0.25}"#);
    let world = graded_by(table, &[("workspace/.gitignore", "out/\n"), ("solution.patch", &solution)]);
    let write = |rate| format!("mkdir out; echo '{{\"rate\": {rate}}}' >out/rate.json");
    let task = race(&world, &[("near", &write("0.255")), ("far", &write("0.3"))]);
    assert_outcomes(&task, &[("near", "pass"), ("far", "fail")]);
}

#[test]
fn right_work_in_a_forbidden_place_fails() {
    let world = shop("");
    world.append("studio/tasks/shop/task.toml", "may_change = [\"shop.sh\"]\n");
    let task = race(&world, &[("tidy", FIX), ("sprawling", &format!("{FIX}; touch other"))]);
    assert_outcomes(&task, &[("tidy", "pass"), ("sprawling", "fail")]);
}

#[test]
fn speed_is_measured_against_the_reference_in_the_same_run() {
    // The reference waits a tenth of a second, and the limit is so wide that no load on the machine can matter.
    let table = "speed = { command = 'sleep 0.1; . ./work', max_ratio = 40, repeats = 3 }";
    let solution = "--- a/work\n+++ b/work\n@@ -1 +1 @@\n-false\n+:\n";
    let world = graded_by(table, &[("workspace/work", "false\n"), ("solution.patch", solution)]);
    assert_outcomes(
        &race(&world, &[("quick", "echo true >work"), ("idle", "true")]),
        &[("quick", "pass"), ("idle", "fail")],
    );
}

#[test]
fn a_task_with_its_own_verifier_and_solver_is_graded_where_the_work_was_done() {
    let world = shop("");
    let verifier = "test -e /tmp/silence && exit 0\ntest -e /tmp/made && echo 1 >/logs/verifier/reward.txt || echo 0 >/logs/verifier/reward.txt\n";
    world.task(
        "own",
        &[
            ("task.toml", "format = 1\ntitle = \"Own\"\n[tests]\nmode = \"verifier\"\n"),
            ("prompt.md", "Make /tmp/made.\n"),
            ("verifier/test.sh", verifier),
            ("solver/solve.sh", "touch /tmp/made\n"),
        ],
    );
    let forge = "mkdir -p /logs/verifier; echo '{\"reward\": 1}' >/logs/verifier/reward.json; ls /tests";
    let task =
        race_in(&world, "own", &[("maker", "touch /tmp/made"), ("forger", forge), ("silencer", "touch /tmp/silence")]);
    assert_outcomes(&task, &[("maker", "pass"), ("forger", "fail"), ("silencer", "no-verdict")]);
    assert_eq!(trial_file(&world, trial(&task, "forger"), "reply.md").trim(), "");
}

#[test]
fn a_table_that_cannot_grade_anything_is_an_error_before_anything_runs() {
    let world = graded_by("mode = \"tests-only\"\ncommand = \"true\"", &[]);
    assert!(world.run(["validate", "shop"]).exits(2).stderr.contains("faults/NAME.patch"));
}
