//! Reports that the real runners wrote. `reports/make.sh` makes them again.

use std::path::Path;

use taskwright_grade::report;
use taskwright_model::TestStatus::{Failed, Passed, Skipped};

/// Each report, with the ids of the test that passes, the one that fails and the one that is skipped.
const REPORTS: [(&str, [&str; 3]); 13] = [
    ("pytest.xml", ["test_cart::test_adds[a b]", "test_cart.TestCart::test_rounds", "test_cart::test_later"]),
    ("unittest.txt", ["test_cart.Cart::test_adds", "test_cart.Cart::test_rounds", "test_cart.Cart::test_later"]),
    ("jest.json", ["cart.test.js::cart::adds", "cart.test.js::cart::rounds", "cart.test.js::cart::later"]),
    ("jest.xml", ["cart adds", "cart rounds", "cart later"]),
    ("vitest.json", ["cart.test.mjs::cart::adds", "cart.test.mjs::cart::rounds", "cart.test.mjs::cart::later"]),
    ("vitest.xml", ["cart.test.mjs::cart > adds", "cart.test.mjs::cart > rounds", "cart.test.mjs::cart > later"]),
    ("mocha.xml", ["cart::adds", "cart::rounds", "cart::later"]),
    ("node.xml", ["cart::adds", "cart::rounds", "cart::later"]),
    ("rspec.json", ["spec/cart_spec.rb::cart adds", "spec/cart_spec.rb::cart rounds", "spec/cart_spec.rb::cart later"]),
    ("go.jsonl", ["cart::TestAdds", "cart::TestRounds", "cart::TestLater"]),
    ("maven.xml", ["CartTest::adds", "CartTest::rounds", "CartTest::later"]),
    // nextest leaves ignored tests out of its report.
    ("nextest.xml", ["cart::adds", "cart::rounds", ""]),
    ("cargo.txt", ["adds", "rounds", "later"]),
];

#[test]
fn every_runners_report_gives_each_test_its_id_its_status_and_why_it_failed() {
    for (file, ids) in REPORTS {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reports").join(file);
        let mut results = report::read(&std::fs::read(path).unwrap());
        results.sort_by_key(|result| ids.iter().position(|id| *id == result.id));
        let found: Vec<_> = results.iter().map(|result| (result.id.as_str(), result.status)).collect();
        let expected: Vec<_> =
            ids.into_iter().zip([Passed, Failed, Skipped]).filter(|(id, _)| !id.is_empty()).collect();
        assert_eq!(found, expected, "{file}");
        assert!(
            results[1].message.as_ref().is_some_and(|message| message.contains("off by one")),
            "{file}: {:?}",
            results[1]
        );
    }
}
