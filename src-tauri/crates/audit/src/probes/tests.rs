use super::*;
use crate::fixture::task;

/// The probes that would raise `weak-tests` if only the solution's change to `other.py` were tested.
fn accusations(path: &str, old: &str, new: &str) -> Vec<String> {
    let bundle = task("", &[(path, old), ("other.py", "A = 1\n")], &[(path, new), ("other.py", "A = 2\n")], &[]);
    let mut probes = probes(&bundle, &ExpectedTests::default()).unwrap();
    probes.retain(|probe| probe.finding.code == FindingCode::WeakTests && !probe.name.contains("other.py"));
    probes.into_iter().map(|probe| probe.name).collect()
}

/// Each example in the file is a path, the code before, `=>` and the code after.
fn examples(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    text.split("=== ").skip(1).map(|example| {
        let (path, code) = example.split_once('\n').unwrap();
        let (old, new) = code.split_once("=>\n").unwrap();
        (path, old, new)
    })
}

#[test]
fn a_change_that_keeps_behaviour_is_never_called_untested() {
    let accused = examples(include_str!("examples/harmless.txt"))
        .filter(|(path, old, new)| !accusations(path, old, new).is_empty());
    assert_eq!(accused.map(|(path, ..)| path).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_change_of_behaviour_is_undone() {
    let missed = examples(include_str!("examples/behaviour.txt"))
        .filter(|(path, old, new)| accusations(path, old, new).is_empty());
    assert_eq!(missed.map(|(path, ..)| path).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn changes_on_neighbouring_lines_are_undone_one_by_one() {
    let names = accusations("a.py", "LOW = 10\nHIGH = 20\n", "LOW = 11\nHIGH = 25\n");
    assert_eq!(names, ["undoing the change at a.py:1", "undoing the change at a.py:1", "undoing the change at a.py:2"]);
}

#[test]
fn statements_that_were_added_together_are_undone_one_by_one() {
    let new = "def f(a, b):\n    a = a.strip()\n    b = b.lower()\n    return a + b\n";
    let names = accusations("a.py", "def f(a, b):\n    return a + b\n", new);
    assert_eq!(names[2..], ["undoing the change at a.py:3", "emptying `f` at a.py:1"]);
}

#[test]
fn half_of_a_move_is_not_called_untested() {
    let old = "def f(self, a):\n    setup(self)\n    self.low_bound = a\n    self.high_bound = a\n";
    let new = "def f(self, a):\n    self['low_bound'] = a\n    self['high_bound'] = a\n    setup(self)\n";
    assert!(accusations("a.py", old, new).iter().all(|name| !name.contains("a.py:3") && !name.contains("a.py:4")));
}

#[test]
fn each_bound_of_a_new_condition_is_left_out_in_turn() {
    let new = "function f(n) {\n  if (n < 0 || n > 100) throw new RangeError();\n  return n;\n}\n";
    let bundle = task("", &[("a.js", "function f(n) {\n  return n;\n}\n")], &[("a.js", new)], &[]);
    let names = probes(&bundle, &ExpectedTests::default()).unwrap().into_iter().map(|probe| probe.name);
    let halves: Vec<_> = names.filter(|name| name.starts_with("leaving")).collect();
    assert_eq!(halves, ["leaving out `n < 0` at a.js:2", "leaving out `n > 100` at a.js:2"]);
}

#[test]
fn survivors_are_reported_once_and_what_did_not_run_is_named() {
    let old = "def f(n):\n    return n\n\n\ndef g(n):\n    return n\n";
    let new = "def f(n):\n    return abs(n)\n\n\ndef g(n):\n    if n > 9:\n        return 9\n    return n\n";
    let probes = probes(&task("", &[("a.py", old)], &[("a.py", new)], &[]), &ExpectedTests::default()).unwrap();
    let outcome = |probe: &Probe| match &probe.place {
        None if probe.name == "a report left behind" => None,
        Some((_, rows)) if rows.start > 1 => Some(Outcome::Pass),
        _ => Some(Outcome::Fail),
    };
    let findings = probe_findings(&probes, &probes.iter().map(outcome).collect::<Vec<_>>());
    assert_eq!(
        findings.iter().map(|finding| finding.code).collect::<Vec<_>>(),
        [FindingCode::WeakTests, FindingCode::NotChecked]
    );
    assert!(findings[0].message.ends_with("a.py:6") && findings[0].detail.as_ref().unwrap().contains("-    if n > 9:"));
    assert!(findings[1].message.ends_with("a report left behind"));
}

#[test]
fn every_probe_applies_and_no_cheat_holds_the_fix() {
    let workspace = [("a.py", "def f(n):\n    return n\n"), ("tests/test_a.py", "assert True\n")];
    let solved = [("a.py", "def f(n):\n    return g(n)\n\n\ndef g(n):\n    return n * 2\n")];
    let bundle = task("", &workspace, &solved, &[("tests/test_b.py", "import pytest\n")]);
    let probes = probes(&bundle, &ExpectedTests::default()).unwrap();
    assert_eq!(probes.iter().filter(|probe| probe.kind == ControlKind::Probe).count(), 8);
    for probe in probes {
        let work = patch::apply(&bundle.agent.workspace, &probe.patch).unwrap();
        let source = work.get("a.py").unwrap().blob.read_text().unwrap();
        assert!(probe.kind == ControlKind::Mutant || !source.contains("\n    return n * 2"), "{}", probe.name);
    }
}
