use super::*;

const TESTS: &str = "from brand import sign\n\n\ndef test_tag():\n    assert sign('brand') == '9f86d081884c7d65'\n\n\n\
    def test_host():\n    assert resolves()\n\n\ndef test_order():\n    assert first()\n";

fn result(id: &str, failure: Option<&str>) -> TestResult {
    let status = if failure.is_some() { TestStatus::Failed } else { TestStatus::Passed };
    TestResult { id: id.into(), status, message: failure.map(Into::into) }
}

/// A project in which `test_tag` needs its own string, `test_host` needs two hosts, and `test_order` needs the name.
struct Project;

impl Laboratory for Project {
    fn renamed(&self, id: &str) -> String {
        id.replace("brand", "torva")
    }

    fn locate(&self, id: &str) -> Option<(TreePath, u32)> {
        Some((TreePath::new("tests/a.py").unwrap(), taskwright_model::text::line_at(TESTS, TESTS.find(id)?)))
    }

    fn edits(&self) -> Result<Vec<Edit>> {
        let edit = |file: &str, line, before: &str, after: &str| {
            let (finding, file) = (format!("id-of-{before}"), TreePath::new(file).unwrap());
            Edit { finding, is_name: before == "brand", file, line, before: before.into(), after: after.into() }
        };
        let hosts = (1..6).map(|n| edit("hosts.py", n, &format!("db{n}.corp"), &format!("xy{n}.test")));
        Ok([1, 5].map(|line| edit("tests/a.py", line, "brand", "torva")).into_iter().chain(hosts).collect())
    }

    fn run_without(&self, undone: &[&Edit]) -> Result<Option<Vec<TestResult>>> {
        let unless = |before: &str, line, failure| {
            (!undone.iter().any(|edit| edit.before == before && edit.line == line)).then_some(failure)
        };
        Ok(Some(vec![
            result("test_tag", unless("brand", 5, "assert '2c26b46b68ffc68f' == '9f86d081884c7d65'")),
            result("test_host", unless("db4.corp", 4, "no such host").or(unless("db1.corp", 1, "no route"))),
            result("test_order", Some("torva is not first")),
            result("test_torva", None),
            result("test_escaped[t\\xf6rva]", None),
            result("test_clock", None),
        ]))
    }
}

#[test]
fn each_broken_test_gets_its_cause_and_its_repairs() {
    let ids = ["test_tag", "test_host", "test_order", "test_brand", "test_escaped[br\\xe4nd]", "test_clock"];
    let mut before = ids.map(|id| result(id, None)).to_vec();
    before.push(result("test_old", Some("always failed")));
    let mut after = Project.run_without(&[]).unwrap().unwrap();
    after[5] = result("test_clock", Some("too slow"));

    let original = Tree::of([("tests/a.py", TESTS)]).unwrap();
    let comparison = compare("app", &original, &before, &after, "", &Project).unwrap();

    assert_eq!(
        (comparison.passed_before, comparison.failed_before, &comparison.flaky[..]),
        (6, 1, &["test_clock".to_owned()][..])
    );
    let [tag, host, order] = &comparison.broken[..] else { panic!("{comparison:#?}") };
    let actions = |test: &BrokenTest| test.repairs.iter().map(|repair| repair.action.clone()).collect::<Vec<_>>();
    let accept = RepairAction::AcceptValue { old: "9f86d081884c7d65".into(), new: "2c26b46b68ffc68f".into() };
    assert_eq!(actions(tag), [accept, RepairAction::KeepAt { places: vec!["tests/a.py:5".into()] }]);
    assert_eq!(
        actions(host),
        [RepairAction::Keep { findings: vec!["id-of-db1.corp".into(), "id-of-db4.corp".into()] }]
    );
    assert!(tag.confirmed && host.confirmed && !order.confirmed);
    assert_eq!((&*order.causes[0].original, &*order.causes[0].replacement), ("brand", "torva"));
}
