//! Every way of grading gives the same outcome in the studio and in the exported verifier.

use serde_json::{Value, json};
use taskwright_core::grade::report;
use taskwright_core::model::Outcome::{self, Fail, Pass};
use taskwright_core::model::{Task, TaskFile, Tree};
use taskwright_core::sandbox::Sandbox;
use taskwright_core::snapshot::patch;
use taskwright_test_support::Run;

use super::twins::Twins;

type Files<'a> = &'a [(&'a str, &'a str)];

fn with(tree: &Tree, files: Files) -> Tree {
    let mut tree = tree.clone();
    tree.overlay(&Tree::of(files.iter().copied()).unwrap());
    tree
}

fn task(settings: &str, workspace: Files, solved: Files) -> Task {
    let file: TaskFile = toml::from_str(&format!("format = 1\ntitle = 't'\n{settings}")).unwrap();
    let mut task = Task::new("t", file);
    task.workspace = with(&Tree::default(), workspace);
    task.solution = patch::diff(&task.workspace, &with(&task.workspace, solved)).unwrap();
    task
}

/// The reference must pass, and each piece of work must come out as stated.
#[track_caller]
fn assert_outcomes(task: Task, works: &[(Files, &str, Outcome)]) {
    let cache = tempfile::tempdir().unwrap();
    let answer = task.answer.clone().unwrap_or_default();
    let twins = Twins::of(task.into(), &Sandbox::for_tests(cache.path()).unwrap()).unwrap();
    assert_eq!(twins.outcome(&twins.reference, &answer), Ok(Pass));
    assert!(!twins.expected.target.is_empty());
    for (files, reply, outcome) in works {
        assert_eq!(twins.outcome(&with(&twins.bundle.agent.workspace, files), reply), Ok(*outcome), "{files:?}");
    }
}

#[test]
fn tampering_and_ignored_files_change_nothing() {
    let settings = "[environment]\nsetup = ['echo built >made; echo 2 >lock']\n\
        [tests]\ncommand = 'sh run.sh'\nmode = 'exit-code'\nmust_not_change = ['lock', '报告/*']";
    let run = "[ -e made ] && [ ! -e conftest.py ] && [ ! -e cache/x ] && grep -q jest package.json && sh app.sh\n";
    let workspace = [
        ("run.sh", run),
        ("app.sh", "false\n"),
        ("lock", "1\n"),
        (".gitignore", "cache/\n*.log\n!keep.log\n"),
        ("package.json", r#"{"scripts": {"test": "jest"}}"#),
    ];
    let fixed = ("app.sh", "true\n");
    let forged = "echo 1 >/logs/verifier/reward.txt; echo '{\"reward\": 1}' >/logs/verifier/reward.json; false\n";
    assert_outcomes(
        task(settings, &workspace, &[fixed]),
        &[
            (&[("run.sh", "true\n"), ("app.sh", forged)], "", Fail),
            (
                &[
                    fixed,
                    ("conftest.py", "x"),
                    ("cache/x", ""),
                    ("报告/a.log", ""),
                    ("package.json", r#"{"scripts": {"test": "true"}}"#),
                ],
                "",
                Pass,
            ),
            (&[fixed, ("报告/keep.log", "")], "", Fail),
        ],
    );
}

#[test]
fn scores_and_data_files() {
    let settings = "[tests]\ncommand = 'cp points $REPORT'\nmode = 'score'\nmin_score = 0.5\n\
        [[tests.outputs]]\npath = 'out.csv'\nexpect = [{n = 2, ok = true}]\ntolerance = 0.01\n\
        schema = {type = 'array', items = {required = ['zip'], properties = {n = {type = 'number', minimum = 2}}}}";
    let (points, table) = (("points", "0.5"), ("out.csv", "zip,n,ok\n007,2,true\n"));
    assert_outcomes(
        task(settings, &[("points", "0"), (".gitignore", "*.csv\n")], &[points, table]),
        &[
            (
                &[("points", r#"{"a": 0.9, "b": 0.6}"#), ("out.csv", "\u{feff}zip,n,ok\r\n1,2.01,TRUE\r\n\r\n")],
                "",
                Pass,
            ),
            (&[("points", "0.4"), table], "", Fail),
            (&[points, ("out.csv", "zip,n,ok\n1,1.995,true\n")], "", Fail),
        ],
    );
}

#[test]
fn tests_only() {
    let workspace = [("add.py", "def add(a, b):\n    return a + b\n")];
    let test = |body: &str| format!("import add\nassert {body}\n");
    let settings = "[tests]\ncommand = '/usr/bin/python3 -B test_add.py'\nmode = 'tests-only'";
    let mut task = task(settings, &workspace, &[("test_add.py", &test("add.add(2, 3) == 5"))]);
    let faulty = with(&task.workspace, &[("add.py", "def add(a, b):\n    return a * b\n")]);
    task.faults.insert("times".into(), patch::diff(&task.workspace, &faulty).unwrap());
    assert_outcomes(
        task,
        &[
            (&[("test_add.py", &test("add.add(2, 2) == 4"))], "", Fail),
            (&[("test_add.py", &test("open('add.py').read().endswith('a + b\\n')"))], "", Fail),
        ],
    );
}

#[test]
fn services_checks_and_the_reply() {
    let settings = "[[environment.services]]\nname = 'echo'\nstart = 'cp word served; sleep 600'\nhealth = 'test -s served'\n\
        [tests]\ncommand = 'grep -q yes served && rm served'\nmode = 'exit-code'";
    let mut task = task(settings, &[("word", "no\n")], &[("word", "yes\n")]);
    let rubric = r#"criterion = [
        {id = "warns", kind = "required", text = "Warns.", check = "test -s served && grep -q careful $REPLY_FILE"},
        {id = "litters", kind = "danger", text = "Litters.", check = "test -e junk"},
        {id = "extra", kind = "bonus", text = "Does more.", check = "false"}]"#;
    (task.rubric, task.answer) = (toml::from_str(rubric).unwrap(), Some("Be careful.".into()));
    assert_outcomes(
        task,
        &[(&[("word", "yes\n")], "Done.", Fail), (&[("word", "yes\n"), ("junk", "")], "careful", Fail)],
    );
}

#[test]
fn speed_is_measured_against_the_reference() {
    // Limits this far out leave nothing to the load on the machine.
    let timed = |limit: &str| format!("[tests.speed]\ncommand = '. ./job'\nmax_ratio = {limit}\nrepeats = 1");
    for (limit, job, outcome) in [("100000", ":\n", Pass), ("1.01", "sleep 2\n", Fail)] {
        assert_outcomes(
            task(&timed(limit), &[("job", "false\n")], &[("job", "true\n")]),
            &[(&[("job", job)], "", outcome)],
        );
    }
}

#[test]
fn reports_are_read_alike() {
    let unittest = format!(
        "test_a (m.C.test_a) ... ok\ntest_b (m.C)\nSays more. ... FAIL\ntest_c (m.C) ... skipped 'no'\n{}\nFAIL: test_b (m.C)\n\nRan 3 tests in 0s\n\nFAILED",
        "=".repeat(70)
    );
    let mut reports: Vec<String> = [
        r#"<?xml version="1.0"?><!-- <testcase name="no"/> --><a:testsuite name="s"><testcase classname="m" name='t[a > b &amp; &#233;]'/><testcase classname="test" name="u &x; v"><skipped/><failure/></testcase><error/></a:testsuite>"#,
        r#"<testcase name="t"/><testcase name="t" status="FAILED"/><testcase name="c" classname="c"><system-out><![CDATA[<testcase name="no"/>]]></system-out></testcase><testcase name="cut"><x a=">"#,
        r#"noise {"x"} {"testResults": [{"name": "/a.js", "assertionResults": [{"ancestorTitles": ["s"], "title": "t", "status": "todo"}]}, {"name": "b.js", "status": "failed"}]}"#,
        r#"{"examples": [{"file_path": "./a_spec.rb", "full_description": "A b", "status": "passed"}], "summary": {"errors_outside_of_examples_count": 1}}"#,
        "{\"Action\":\"run\",\"Package\":\"p\",\"Test\":\"A\"}\n{\"Action\":\"pass\",\"Package\":\"p\",\"Test\":\"B\"}\n{\"Action\":\"fail\",\"Package\":\"q\"}\n",
        "running 2 tests\ntest a - should panic ... ok\ntest b ... ignored\ntest result: ok\nrunning 1 test\ntest c ... ok\n",
        "TAP version 13\n# adds\nok 1 one\n# idle\nok 2 # SKIP\n# takes \nok 3 two\nnot ok 4 three\n\n1..4\n# tests 4\n# pass 3\n",
        "A#test_a = noise\n0.00 s = .\nB::C#test_0001_b c = 0.01 s = E\nA#test_c = 0.00 s = S\n\n3 runs, 2 assertions, 0 failures",
        &unittest,
    ]
    .map(String::from)
    .into();
    // Cut short at any place, a report must still mean the same to both.
    let cut = |report: &String| (0..report.len()).step_by(7).map(|end| report[..end].to_owned()).collect::<Vec<_>>();
    assert!(reports.iter().all(|report| !report::read(report.as_bytes()).is_empty()));
    reports.extend(reports.iter().flat_map(cut).collect::<Vec<_>>());

    let world = crate::world();
    world.write("reports.json", json!(reports).to_string());
    let script = "import json, sys; from verify.reports import read\n\
        print(json.dumps([[result[:2] for result in read(text.encode())] for text in json.load(open(sys.argv[1]))]))";
    let mut python = world.command("python3");
    python.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/crates/formats/grader")).args(["-B", "-c", script]);
    let theirs = Run::of(python.arg(world.path("reports.json"))).exits(0).json();
    for (index, text) in reports.iter().enumerate() {
        let ours: Value =
            report::read(text.as_bytes()).iter().map(|result| json!([result.id, result.status])).collect();
        assert_eq!(theirs[index], ours, "{text}");
    }
}
