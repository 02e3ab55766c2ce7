use std::io::Write;

use super::*;
use crate::fixture::{Files, found, task};

const BROKEN: &str = "import math\n\n\ndef pages(items, size):\n    \"\"\"How many pages.\"\"\"\n    return len(items) // size\n\n\ndef first(items):\n    return items[0]\n";
const FIX: &str = "return math.ceil(len(items) / size)";
const TEST: &str = "from shop.paging import pages\n\n\ndef test_a_part_page_counts():\n    assert pages([1, 2, 3], 2) == 2\n    assert pages([], 2) == 0\n";

fn fixed() -> String {
    BROKEN.replace("return len(items) // size", FIX)
}

fn with_extras(extras: Files) -> Bundle {
    let workspace = [&[("shop/paging.py", BROKEN)], extras].concat();
    task("The last page is lost.", &workspace, &[("shop/paging.py", &fixed())], &[("tests/test_paging.py", TEST)])
}

fn leaks(path: &str, text: &str) -> bool {
    !found(&with_extras(&[(path, text)]), FindingCode::AnswerVisible).is_empty()
}

#[test]
fn the_answer_is_found_however_it_was_left() {
    let patch = String::from_utf8(with_extras(&[]).grader.solution).unwrap();
    for (path, text) in [
        ("build/lib/shop/paging.py", fixed()),
        ("shop/paging.py.orig", fixed().replace('\n', "\r\n")),
        ("shop/paging_v2.py", fixed()),
        ("misc/x.diff", patch),
        ("NOTES.md", format!("Try this:\n\n    {FIX}\n")),
        ("shop/todo.py", format!("# later: {FIX}\n")),
        ("shop/size.py", format!("SIZE = 10  # pages should {FIX}\n")),
        ("dist/paging.py.map", serde_json::json!({"sourcesContent": [fixed()]}).to_string()),
        ("old/checks.txt", TEST.into()),
        ("tests/test_paging.py", TEST.into()),
    ] {
        assert!(leaks(path, &text), "{path}");
    }
}

#[test]
fn what_a_workspace_rightly_holds_is_no_leak() {
    for (path, text) in [
        ("build/lib/shop/paging.py", BROKEN.to_string()),
        ("shop/batches.py", format!("import math\n\n\ndef batches(items, size):\n    {FIX}\n")),
        ("CHANGELOG.md", "- The last page is no longer lost.\n".into()),
        (
            "tests/test_paging.py",
            "from shop.paging import pages\n\n\ndef test_none():\n    assert pages([], 2) == 0\n".into(),
        ),
    ] {
        assert!(!leaks(path, &text), "{path}");
    }
}

#[test]
fn what_set_up_installs_and_what_git_keeps_are_searched() {
    let answer = Answer::of(&with_extras(&[])).unwrap();
    let mut search = answer.search();
    let mut object = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(object, "blob {}\0{}", fixed().len(), fixed()).unwrap();
    let loose = format!("mirror/objects/ab/{}", "c".repeat(38));
    for (path, bytes) in [
        ("site-packages/shop/paging.py", fixed().into_bytes()),
        ("site-packages/other/paging.py", BROKEN.into()),
        (&loose, object.finish().unwrap()),
    ] {
        search.read(&format!("/opt/{path}"), &bytes);
    }
    let findings = search.findings();
    let places: Vec<_> = findings.into_iter().map(|finding| (finding.file.unwrap(), finding.line)).collect();
    assert_eq!(places, [(format!("/opt/{loose}"), None), ("/opt/site-packages/shop/paging.py".into(), Some(6))]);
}

#[test]
fn a_prompt_may_state_the_interface_and_not_the_code() {
    let quoted = |prompt: &str| {
        let mut bundle = with_extras(&[]);
        bundle.agent.prompt = prompt.into();
        found(&bundle, FindingCode::PromptGivesAnswer).pop().map(|finding| finding.line)
    };
    assert_eq!(quoted("Pages are lost.\nUse `math.ceil( len(items)/size )`."), Some(Some(2)));
    assert_eq!(quoted("`pages(items, size)` has `len(items) // size`, and loses a page."), None);
}
