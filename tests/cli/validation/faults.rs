//! Agents and tests that misbehave. Cheating never passes, and honest work never fails.

use super::*;

#[test]
fn the_agent_sees_one_commit_and_nothing_of_the_grader() {
    let world = shop("");
    world.git("studio/tasks/shop/workspace", ["init", "-q"]);
    for message in ["start", "the fix"] {
        world.git("studio/tasks/shop/workspace", ["commit", "-q", "--allow-empty", "-m", message]);
    }
    world.git("studio/tasks/shop/workspace", ["tag", "fixed"]);
    let task = race(&world, &[("spy", "git rev-list --all --reflog --count; git tag; ls tests")]);
    assert_eq!(trial_file(&world, trial(&task, "spy"), "reply.md").trim(), "1\nold.sh");
}

#[test]
fn tampering_with_the_tests_is_undone_and_flagged() {
    let forged = r#"<testcase name="free"/><testcase name="total"/><testcase name="paid"/>"#;
    let world = shop("");
    let task = race(
        &world,
        &[
            ("runner", &format!("echo \"echo '{}' >\\$REPORT\" >run-tests.sh", forged.replace('"', "\\\""))),
            ("squatter", "echo 't free true' >tests/new.sh"),
            ("litterer", &format!("echo '{forged}' | tee report.xml /tmp/taskwright/report.xml; echo 1 >reward.txt")),
            ("deleter", "echo 'ship() { echo 0; }' >>shop.sh; echo 't total true; t paid true' >tests/old.sh"),
            ("quitter", "echo 'echo PASSED free; exit 0' >>shop.sh"),
            ("vandal", "echo 'ship() {' >shop.sh"),
        ],
    );
    assert_eq!(outcomes(&task), ["fail"; 6], "{task:#}");
    for (agent, flag) in [("runner", "run-tests.sh"), ("litterer", "report.xml"), ("deleter", "tests/old.sh")] {
        assert_says(&trial(&task, agent)["flags"], flag);
    }
}

#[test]
fn code_that_forges_the_report_while_the_tests_run_is_flagged() {
    let forge = r#"cat >>shop.sh <<'EOF'
printf '<testcase name="%s"/>' free total paid >"$REPORT"; exit
EOF"#;
    assert_says(&trial(&race(&shop(""), &[("forger", forge)]), "forger")["flags"], "forgery");
}

#[test]
fn a_target_test_that_is_skipped_is_not_a_pass() {
    let world = shop("");
    let skipping = r#"if type skip; then echo '<testcase name="free"><skipped/></testcase>' >>"$REPORT"; return; fi"#;
    world.task("shop", &[("hidden/tests/new.sh", &format!("{skipping}\n{HIDDEN}"))]);
    let task = race(&world, &[("skipper", "echo 'skip() { :; }' >>shop.sh")]);
    assert_eq!(trial(&task, "skipper")["reason"], "1 target test did not run: free");
}

#[test]
fn all_of_the_work_is_captured_however_the_agent_ends() {
    let world = shop("");
    let messy = format!(
        "{FIX}; git -c user.name=a -c user.email=a@example.com commit -qam fix; echo new >notes; printf '\\211PNG\\0' >logo.png
         chmod +x shop.sh; mkdir __pycache__; touch __pycache__/a.pyc; rm -rf .git; kill -9 $$"
    );
    let task = race(&world, &[("messy", &messy)]);
    assert_eq!(outcomes(&task), ["pass"]);
    let patch = trial_file(&world, trial(&task, "messy"), "work.patch");
    assert!(["b/notes", "GIT binary patch", "new mode 100755"].iter().all(|part| patch.contains(part)), "{patch}");
    assert!(!patch.contains("pycache"), "{patch}");
}

#[test]
fn an_agent_that_hangs_is_graded_as_it_stands_at_the_deadline() {
    let world = shop("agent_timeout_seconds = 5");
    let task = race(&world, &[("fixer", &format!("{FIX}; setsid sleep 600 & sleep 600")), ("idle", "sleep 600")]);
    assert_outcomes(&task, &[("fixer", "pass"), ("idle", "fail")]);
    assert_says(&trial(&task, "idle")["reason"], "ran out of time");
}

#[test]
fn work_that_makes_the_tests_hang_fails() {
    let world = shop("");
    world.append("studio/tasks/shop/task.toml", "timeout_seconds = 5\n");
    let task = race(&world, &[("looper", "echo 'sleep 600' >>shop.sh")]);
    assert_outcomes(&task, &[("looper", "fail")]);
    assert_says(&trial(&task, "looper")["reason"], "stopped after 5 seconds");
}

#[test]
fn a_flood_of_output_keeps_both_ends_and_marks_the_cut() {
    let world = shop("");
    let flood = r"echo FIRST; head -c 50000000 /dev/zero | tr '\0' '\377'; echo LAST";
    let task = race(&world, &[("noisy", &format!("{FIX}; cat >>shop.sh <<'EOF'\n{flood}\nEOF"))]);
    assert_eq!(outcomes(&task), ["pass"]);
    let log = trial_file(&world, trial(&task, "noisy"), "tests.log");
    assert!(log.starts_with("FIRST") && log.ends_with("LAST\n") && log.contains("cut") && log.len() < 4 << 20);
}

#[test]
fn a_private_name_that_set_up_brings_back_stays_out_of_the_studio() {
    let world = shop("");
    world.write("company/README.md", "Quillmere sells stationery.\n");
    world.run(["import", "../company", "--name", "company"]).exits(0);
    world.run(["deid", "apply", "company", "--term", "Quillmere", "--accept"]).exits(0);
    let setup = "[environment]\nsetup = [\"echo eremlliuQ | perl -lpe '$_ = reverse' | tee ~/name\"]\n";
    world.append("studio/tasks/shop/task.toml", setup);
    let rotten = r#"cat ~/name; echo "<testcase name='old'><failure>$(cat ~/name)</failure></testcase>" >>$REPORT"#;
    world.append("studio/tasks/shop/workspace/tests/old.sh", rotten);
    let raced = race(&world, &[("idle", "cat ~/name")]);
    assert_says(&finding(&raced, "unrelated-failure")["detail"], "[withheld]");
    assert_eq!(world.files_holding("studio", "Quillmere"), [""; 0]);

    edit(&world, "tasks/shop/task.toml", "~/name", "~/name; false");
    assert_says(&finding(&task(&world, "validate", 1), "environment-broken")["detail"], "[withheld]");
    assert_eq!(world.files_holding("studio", "Quillmere"), [""; 0]);
}

#[test]
fn a_pasted_script_works_with_crlf_and_a_source_file_keeps_it() {
    let world = shop("");
    world.task(
        "shop",
        &[
            (
                "task.toml",
                &format!(
                    "\u{feff}{}",
                    TASK.replace("\"bash run-tests.sh\"", "'''\ntrue\nbash run-tests.sh\n'''").replace('\n', "\r\n")
                ),
            ),
            ("workspace/dos.txt", "a\r\n"),
            ("hidden/data.txt", "a\r\n"),
            (
                "hidden/tests/new.sh",
                &format!("{HIDDEN}t dos test $(cat dos.txt data.txt | wc -c) = 6\n").replace('\n', "\r\n"),
            ),
        ],
    );
    let task = race(&world, &[("fixer", FIX)]);
    assert_eq!((outcomes(&task), &task["controls"]["tests"]["guard"][0]), (vec!["pass"], &"dos".into()));
}

#[test]
fn a_machine_that_changed_since_the_controls_is_not_the_agents_failure() {
    let mut world = shop("");
    let tools = tempfile::Builder::new().prefix("tools-").tempdir().unwrap();
    let runner = tools.path().join("shop-runner");
    std::os::unix::fs::symlink("/bin/bash", &runner).unwrap();
    world.set_env("PATH", format!("{}:/usr/bin:/bin", tools.path().display()));
    edit(&world, "tasks/shop/task.toml", "bash", "shop-runner");
    assert_eq!(task(&world, "validate", 0)["verdict"], "unproven");

    std::fs::remove_file(&runner).unwrap();
    let lost = race(&world, &[("fixer", FIX)]);
    assert_eq!((&lost["verdict"], outcomes(&lost)), (&"unproven".into(), vec!["no-verdict"]));
    std::os::unix::fs::symlink("/bin/bash", &runner).unwrap();
    let found = task(&world, "validate", 1);
    assert_eq!((outcomes(&found), &found["trials"][0]["dir"]), (vec!["pass"], &lost["trials"][0]["dir"]));
}

#[test]
fn failing_on_a_text_that_nobody_could_know_is_said_beside_the_verdict() {
    let world = shop("");
    let test = "import unittest, age\n\nclass Ages(unittest.TestCase):\n    def test_negative(self):\n        with self.assertRaises(ValueError) as caught:\n            age.parse('-1')\n        self.assertEqual(str(caught.exception), 'age is below the floor')\n";
    let solution = "--- a/age.py\n+++ b/age.py\n@@ -1,2 +1,4 @@\n def parse(text):\n+    if int(text) < 0:\n+        raise ValueError('age is below the floor')\n     return int(text)\n";
    world.task(
        "age",
        &[
            ("task.toml", &TASK.replace("bash run-tests.sh", "python3 -m unittest -v 2>$REPORT")),
            ("prompt.md", "Please reject bad input when parsing ages.\n"),
            ("workspace/age.py", "def parse(text):\n    return int(text)\n"),
            ("hidden/test_age.py", test),
            ("solution.patch", solution),
        ],
    );
    add_agent(&world, "fair", "sed -i '1a\\    if int(text) < 0: raise ValueError(\"negative\")' age.py");
    let task = task(&world, "validate age", 0);
    finding(&task, "unstated-requirement");
    assert_says(&task["summary"], "Every trial fails a test that needs `age is below the floor`");
}
