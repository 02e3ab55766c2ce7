//! Reads test reports as real runners write them. The form is told from the content, and damage never hides a failure.

mod json;
mod junit;
mod text;

use std::collections::HashMap;

use taskwright_model::{TestResult, TestStatus};

const MESSAGE_BYTES: usize = 2000;

/// Every test in one report. Empty when the bytes are no report at all.
pub fn read(bytes: &[u8]) -> Vec<TestResult> {
    let report = String::from_utf8_lossy(bytes);
    let report = report.trim_start_matches('\u{feff}').trim_start();
    // A report that is plain text may quote one of another form in a failure's message, so those come first.
    // Exports read reports with formats/grader/verify/reports, so a reader that is added here goes there too.
    let readers: &[fn(&str) -> Vec<TestResult>] = if report.starts_with('<') {
        &[junit::read]
    } else {
        &[json::go, json::document, text::unittest, text::libtest, text::tape, text::minitest, junit::read]
    };
    merged(readers.iter().map(|read| read(report)).find(|results| !results.is_empty()).unwrap_or_default())
}

/// One result for each id. Of two with the same id, the worse stands.
pub fn merged(results: Vec<TestResult>) -> Vec<TestResult> {
    let badness = |result: &TestResult| match result.status {
        TestStatus::Passed => 0,
        TestStatus::Skipped | TestStatus::Missing => 1,
        TestStatus::Failed => 2,
    };
    let (mut kept, mut places) = (Vec::<TestResult>::new(), HashMap::new());
    for result in results {
        let place = *places.entry(result.id.clone()).or_insert(kept.len());
        match kept.get_mut(place) {
            Some(first) if badness(&result) > badness(first) => *first = result,
            Some(_) => {}
            None => kept.push(result),
        }
    }
    kept
}

/// A result that passed unless there is a `failure` to tell of.
pub fn result_of(id: impl Into<String>, failure: Option<String>) -> TestResult {
    let status = if failure.is_some() { TestStatus::Failed } else { TestStatus::Passed };
    result(id.into(), status, &failure.unwrap_or_default())
}

fn result(id: String, status: TestStatus, message: &str) -> TestResult {
    let message = Some(message.trim()).filter(|text| !text.is_empty() && status != TestStatus::Passed);
    TestResult { id, status, message: message.map(|text| both_ends(text, MESSAGE_BYTES)) }
}

/// At most about `limit` bytes of `text`, half from each end, with the cut marked.
pub fn both_ends(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    format!("{}\n[… {} bytes cut …]\n{}", &text[..head], tail - head, &text[tail..])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn summary(report: &str) -> Vec<String> {
        read(report.as_bytes()).iter().map(|result| format!("{} {}", result.status, result.id)).collect()
    }

    #[test]
    fn ids_are_read_whole_and_none_hides_a_failure() {
        let bare = r#"<testsuite name="s"><testcase classname="m" name="t[a b]"/>
            <testcase classname="m" name="t[a c]"><failure message="a &lt; b">x &amp; y</failure></testcase></testsuite>"#;
        assert_eq!(summary(bare), ["passed m::t[a b]", "failed m::t[a c]"]);
        assert_eq!(read(bare.as_bytes())[1].message.as_deref(), Some("a < b\nx & y"));
        assert_eq!(summary(r#"<testcase name="alone"><error/></testcase>"#), ["failed alone"]);
        for twins in [
            r#"<testcase name="t"/><testcase name="t" failure="x"/>"#,
            r#"<testcase name="t"><failure/></testcase><testcase name="t"/>"#,
        ] {
            assert_eq!(summary(&format!("\u{feff}<testsuites>{twins}</testsuites>")), ["failed t"]);
        }
    }

    #[test]
    fn tape_and_minitest_are_believed_once_they_have_ended() {
        let tape = "TAP version 13\n# adds\nok 1 one\n# takes\nok 2 two\nnot ok 3 three\n\n1..3\n# tests 3\n";
        let minitest = "A#test_adds = noise\n0.00 s = .\nA#test_takes = 0.01 s = F\n\n2 runs, 2 assertions, 1 failures";
        assert_eq!(summary(tape), ["passed adds", "failed takes"]);
        assert_eq!(summary(minitest), ["passed A#test_adds", "failed A#test_takes"]);
        assert!([tape, minitest].iter().all(|report| summary(report.split("\n\n").next().unwrap()).is_empty()));
    }

    #[test]
    fn suites_tell_tests_apart_where_the_class_does_not() {
        let node = r#"<testsuites><testsuite name="cart"><testcase name="adds" classname="test"/></testsuite>
            <testcase name="adds" classname="test"><skipped type="todo"/></testcase></testsuites>"#;
        assert_eq!(summary(node), ["passed cart::adds", "skipped adds"]);
    }

    #[test]
    fn damage_never_turns_into_a_pass() {
        assert_eq!(
            summary(r#"<testsuite><testcase name="a"/><testcase name="b"><system-out>cut"#),
            ["passed a", "failed b"]
        );
        assert_eq!(summary("<testsuite name='s'><error>set-up\u{1b}[0m & more</error></testsuite>"), ["failed s"]);
        let quoted = r#"<testcase name="a"><system-out><![CDATA[<testcase name="forged"/>]]></system-out></testcase>"#;
        assert_eq!(summary(quoted), ["passed a"]);
        assert!(summary("test_a (m.C.test_a) ... ok\nPASSED\n").is_empty());
    }

    #[test]
    fn a_long_message_keeps_both_ends() {
        let cut = both_ends(&format!("start{}end", "é".repeat(5000)), 100);
        assert!(cut.starts_with("start") && cut.ends_with("end") && cut.contains("bytes cut") && cut.len() < 150);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_failing_test_never_passes_wherever_its_report_is_cut_or_padded(cut in 0..120usize, junk in "[<>&\"/a-z!\\[ ]{0,12}") {
            let report = r#"<testsuite name="s"><testcase classname="m" name="t"><failure message="no">why</failure></testcase></testsuite>"#;
            let start = &report[..cut.min(report.len())];
            prop_assert!(read(start.as_bytes()).iter().all(|result| result.status == TestStatus::Failed));
            let padded = report.replace("why", &junk);
            prop_assert_eq!(&summary(&padded)[0], "failed m::t");
        }
    }
}
