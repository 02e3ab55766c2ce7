use taskwright_model::{FindingCode, Rubric};

use super::*;
use crate::Audit;
use crate::fixture::{Files, found, task};

/// What is reported as unstated, for a task that changes one file and has one hidden test.
fn missing(prompt: &str, (path, old, new): (&str, &str, &str), test: (&str, &str)) -> Vec<String> {
    let workspace: Files = if old.is_empty() { &[] } else { &[(path, old)] };
    let tests = unstated(&task(prompt, workspace, &[(path, new)], &[test])).unwrap();
    tests.into_iter().flat_map(|test| test.needs).map(|need| need.text).collect()
}

#[test]
fn a_chosen_name_is_needed_in_every_language_until_the_prompt_gives_it() {
    let cases = [
        (
            "a.py",
            "x = 1\n",
            "def net_due(a):\n    return a\n",
            "test_a.py",
            "from a import net_due\ndef test_it():\n    assert net_due(1)\n",
            "net_due",
        ),
        (
            "a.js",
            "let x;\n",
            "export function netDue(a) {}\n",
            "a.test.js",
            "import { netDue } from './a.js';\ntest('it', () => netDue(1));\n",
            "netDue",
        ),
        (
            "a.ts",
            "let x;\n",
            "export class Bill { netDue(a: number) {} }\n",
            "a.test.ts",
            "it('is', () => { expect(bill.netDue(1)).toBe(1); });\n",
            "netDue",
        ),
        (
            "a.rb",
            "X = 1\n",
            "class Bill\n  attr_reader :net_due\nend\n",
            "a_spec.rb",
            "it 'is' do\n  expect(bill.net_due).to eq(1)\nend\n",
            "net_due",
        ),
        (
            "a.go",
            "package a\n",
            "func NetDue() int { return 1 }\n",
            "a_test.go",
            "package a\nfunc TestIt(t *testing.T) { NetDue() }\n",
            "NetDue",
        ),
        (
            "A.java",
            "class A {}\n",
            "class B { int netDue() { return 1; } }\n",
            "ATest.java",
            "class ATest { @Test void it() { b.netDue(); } }\n",
            "netDue",
        ),
        (
            "a.rs",
            "fn x() {}\n",
            "pub fn net_due() -> u8 { 1 }\n",
            "tests/a.rs",
            "#[test]\nfn it() { assert_eq!(net_due(), 1); }\n",
            "net_due",
        ),
    ];
    for (path, old, more, test_path, test, name) in cases {
        let change = (path, old, &*format!("{old}{more}"));
        assert_eq!(missing("Show what is owed.", change, (test_path, test)), [name], "{path}");
        assert!(missing(&format!("Add `{name}`."), change, (test_path, test)).is_empty(), "{path}");
    }
}

#[test]
fn an_exact_message_is_needed_in_every_language() {
    let cases = [
        (
            "a.py",
            "def f(n):\n    raise ValueError(f'stock too low: {n}')\n",
            "test_a.py",
            "def test_it():\n    with pytest.raises(ValueError, match='stock too low'):\n        f(1)\n",
        ),
        (
            "a.js",
            "function f(n) { throw new Error(`stock too low: ${n}`); }\n",
            "a.test.js",
            "test('it', () => assert.throws(() => f(1), /stock too low/));\n",
        ),
        (
            "a.ts",
            "function f() { throw new Error('stock too low'); }\n",
            "a.test.ts",
            "it('is', () => expect(f).toThrow('stock too low'));\n",
        ),
        (
            "a.rb",
            "def f\n  raise 'stock too low'\nend\n",
            "a_spec.rb",
            "it 'is' do\n  expect { f }.to raise_error(RuntimeError, 'stock too low')\nend\n",
        ),
        (
            "a.go",
            "package a\nfunc f() error { return errors.New(\"stock too low\") }\n",
            "a_test.go",
            "package a\nfunc TestIt(t *testing.T) {\n\tif f().Error() != \"stock too low\" {\n\t\tt.Fail()\n\t}\n}\n",
        ),
        (
            "A.java",
            "class A { String f() { return \"stock too low\"; } }\n",
            "ATest.java",
            "class ATest { @Test void it() { assertEquals(\"stock too low\", a.f()); } }\n",
        ),
        (
            "a.rs",
            "fn f() -> &'static str { \"stock too low\" }\n",
            "tests/a.rs",
            "#[test]\nfn it() { assert_eq!(f(), \"stock too low\"); }\n",
        ),
        ("a.sh", "echo 'stock too low'\n", "test.sh", "sh a.sh | grep -q 'stock too low'\n"),
    ];
    for (path, new, test_path, test) in cases {
        let change = (path, "\n", new);
        assert_eq!(missing("Reject bad input.", change, (test_path, test)), ["stock too low"], "{path}");
        assert!(missing("Say \"Stock too\nlow\".", change, (test_path, test)).is_empty(), "{path}");
    }
}

#[test]
fn keys_options_flags_files_and_limits_are_needed() {
    let old = "def f(rows):\n    return rows\n";
    let needs = |new: &str, check: &str| {
        missing("Improve it.", ("a.py", old, new), ("test_a.py", &format!("def test_it():\n    {check}\n")))
    };
    assert_eq!(needs("def f(rows):\n    return {'n_rows': 1}\n", "assert f([])['n_rows']"), ["n_rows"]);
    assert_eq!(needs("def f(rows, dedupe=False):\n    return rows\n", "assert f([], dedupe=True)"), ["dedupe"]);
    assert_eq!(needs("def f(rows):\n    return '--dry-run' in rows\n", "assert f(['--dry-run'])"), ["--dry-run"]);
    assert_eq!(needs("MAX_ROWS = 37\ndef f(rows):\n    return rows[:MAX_ROWS]\n", "assert len(f(many)) == 37"), ["37"]);
    let module = ("shop/money.py", "", "def cents(a):\n    return a\n");
    let test = ("test_a.py", "from shop.money import cents\ndef test_it():\n    assert cents(1)\n");
    assert_eq!(missing("Add cents() for money.", module, test), ["shop/money.py"]);
    assert!(missing("Add cents() to shop.money.", module, test).is_empty());
}

#[test]
fn what_a_good_engineer_would_work_out_is_not_held_against_a_task() {
    let old = "def to_csv(r):\n    raise ValueError('price must be positive')\ndef to_json(r):\n    return r\n";
    let cases = [
        ("def to_xml(r):\n    return r\n", "assert to_xml(1)"),
        (
            "def g(r):\n    raise ValueError('quantity must be positive')\n",
            "assert 'quantity must be positive' in error",
        ),
        ("def g(r):\n    raise ValueError('no rows given')\n", "with pytest.raises(ValueError):\n        to_csv([])"),
        ("def g(r):\n    raise ValueError('blank rows')\n", "assert 'blank' in error or 'empty' in error"),
        ("def g(r):\n    raise ValueError('blank rows')\n", "assert to_csv(1), 'blank rows'"),
        ("def helper(r):\n    trimmed = r\n    return trimmed\n", "trimmed = to_csv(1)\n    assert trimmed"),
        ("def g(r):\n    return r.encode('utf-8') * 1024\n", "assert to_csv('utf-8') == 1024"),
        ("class A:\n    def __len__(self):\n        return 0\n", "assert to_csv(1).__len__() == 0"),
        ("MAX_TRIES = 3\n", "assert to_csv(1) == 3"),
    ];
    for (more, check) in cases {
        let (new, test) = (format!("{old}{more}"), format!("def test_it():\n    {check}\n"));
        let prompt = "We need XML too. A quantity of 0 gets through. Try three times.";
        assert_eq!(missing(prompt, ("a.py", old, &new), ("test_a.py", &test)), [""; 0], "{check}");
    }
}

#[test]
fn the_map_says_where_each_need_can_be_learned() {
    let workspace =
        [("a.py", "def total():\n    return 1\n"), ("README.md", "# Shop\nIt will have a `with_tax` option.\n")];
    let solved = [("a.py", "def total(with_tax=False, rounded=False):\n    raise ValueError('basket is bare')\n")];
    let test = "import a\n\ndef test_total():\n    assert a.total(with_tax=True, rounded=True) == 'basket is bare'\n";
    let bundle = task("", &workspace, &solved, &[("test_a.py", test)]);
    let map = Audit::of(&bundle).unwrap().review("你好。 Totals may be `rounded`. Thanks.", &Rubric::default()).map;

    let in_file = |file: &str, line| NeedSource::Workspace { file: file.into(), line: Some(line) };
    let sources: Vec<_> = map.tests[0].needs.iter().map(|need| need.source.clone()).collect();
    assert_eq!(
        sources,
        [in_file("a.py", 1), in_file("README.md", 2), NeedSource::Prompt { from: 19, to: 26 }, NeedSource::Nowhere]
    );
    assert_eq!(map.tests[0].sentence, Some(PromptSpan { from: 4, to: 28 }));
    let finding = found(&bundle, FindingCode::UnstatedRequirement).pop().unwrap();
    assert_eq!((finding.file.as_deref(), finding.line), (Some("hidden/test_a.py"), Some(4)));
    assert_eq!(locate_test(&bundle, "test_a::test_total[1]"), Some(("hidden/test_a.py".into(), 3)));
}
