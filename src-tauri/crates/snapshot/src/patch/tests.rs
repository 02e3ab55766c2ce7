use bstr::ByteSlice;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use taskwright_model::{Blob, Entry};

use super::*;

fn tree(files: &[(&str, &str)]) -> Tree {
    Tree::of(files.iter().copied()).unwrap()
}

fn numbered(lines: std::ops::Range<u32>) -> String {
    lines.map(|line| format!("line {line}\n")).collect()
}

#[test]
fn a_diff_reads_as_git_writes_it() {
    let old = tree(&[("a b.txt", "one\ntwo"), ("moved", "same\n")]);
    let new = tree(&[("a b.txt", "one\n2\n"), ("né", "same\n")]);
    let expected = "diff --git a/a b.txt b/a b.txt\nindex 9ed40b4..99b356d 100644\n--- a/a b.txt\t\n+++ b/a b.txt\t\n\
        @@ -1,2 +1,2 @@\n one\n-two\n\\ No newline at end of file\n+2\n\
        diff --git a/moved \"b/n\\303\\251\"\nsimilarity index 100%\nrename from moved\nrename to \"n\\303\\251\"\n";
    assert_eq!(diff(&old, &new).unwrap().as_bstr(), expected);
}

#[test]
fn a_pasted_patch_gives_the_same_tree_and_never_converts_line_ends() {
    for end in ["\n", "\r\n"] {
        let [old, new] = ["a  \n\nb\nc\n\n", "a  \n\nB\nc\n\n"].map(|text| tree(&[("f", &text.replace('\n', end))]));
        let patch = String::from_utf8(diff(&old, &new).unwrap()).unwrap();
        let each_line = |end: &str| patch.lines().map(|line| line.trim_end().to_owned() + end).collect::<String>();
        let pasted = [
            patch.replace('\n', "\r\n"),
            format!("\u{feff}{patch}"),
            each_line("\r\n"),
            each_line("\n"),
            patch.lines().map(|line| format!("{line}  \n")).collect(),
            patch.trim_end().to_owned(),
            format!("Subject: a fix\n\n---\n f | 2 +-\n\n{patch}-- \n2.47.0\n"),
        ];
        for text in pasted {
            assert_eq!(apply(&old, text.as_bytes()).as_ref(), Ok(&new), "{text:?}");
        }
    }
}

#[test]
fn hunks_are_found_at_an_offset_and_plain_diffs_apply() {
    let old = tree(&[("src/f", &numbered(0..30))]);
    for labels in ["--- a/src/f\n+++ b/src/f", "--- src/f.orig\t2020-01-01\n+++ src/f\t2020-01-02"] {
        let patch = format!("{labels}\n@@ -2,2 +2,1 @@\n line 20\n-line 21\n");
        assert_eq!(apply(&old, patch.as_bytes()), Ok(tree(&[("src/f", &(numbered(0..21) + &numbered(22..30)))])));
    }
}

#[test]
fn errors_name_the_file_the_hunk_and_the_line() {
    let old = tree(&[("f", "a\nb\n"), ("file", "")]);
    let new_file = |path: &str| format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n");
    let cases = [
        (
            "--- a/f\n+++ b/f\n@@ -1,2 +1 @@\n a\n-x\n".into(),
            "f: hunk 1 (@@ -1,2 +1 @@) does not apply: line 2 is `b`",
            3,
        ),
        ("--- a/g\n+++ b/g\n@@ -1 +1 @@\n-a\n+b\n".into(), "g: the patch changes this file, but there is no such", 1),
        ("--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n+c\n".into(), "f: the hunk has more lines", 6),
        ("--- a/f\n+++ b/f\n@@ -1,2 +1,5 @@\n-a\n+b\n".into(), "f: the hunk's lines do not add up", 5),
        ("diff --git a/f b/f\nBinary files a/f and b/f differ\n".into(), "f: the patch says that this binary", 1),
        (new_file("f"), "f: the patch creates `f`, which already exists", 1),
        (new_file("file/x"), "file/x: a file, link or folder", 1),
        (new_file("../x"), "`../x` is not a path inside the tree", 1),
        (new_file(".git/config"), ".git/config: a patch may not", 1),
    ];
    for (patch, message, line) in cases {
        let error = apply(&old, String::as_bytes(&patch)).unwrap_err();
        assert!(error.message.starts_with(message) && error.hint.is_some(), "{error}");
        assert_eq!(error.line, Some(line), "{error}");
    }
    assert!(apply(&old, b"TODO\n").is_err());
    assert_eq!(apply(&old, b"\r\n"), Ok(old));
}

#[test]
fn one_hunk_can_be_undone() {
    let old = tree(&[("f", &numbered(0..9))]);
    let patch =
        Patch::between_with_context(&old, &tree(&[("f", &format!("top\n{}end\n", numbered(0..9)))]), 0).unwrap();
    let rest = patch.without_hunk(0, 0);
    assert_eq!(apply(&old, &rest.to_bytes()), Ok(tree(&[("f", &(numbered(0..9) + "end\n"))])));
    assert_eq!(rest.view()[0].hunks[0].lines[0].new, Some(10));
    assert_eq!(rest.without_hunk(0, 0), Patch::default());
}

fn any_tree() -> impl Strategy<Value = Tree> {
    let path = prop::sample::select(vec![&b"a"[..], b"a/b", b"b c", b"d ", b"\xff\"\n", b"b/a"]);
    let piece = prop::sample::select(&["x\n", "y\n", "\n", "x \n", "z\r\n", "-- a\n", "++ b\n", "\\", "\0", "\r"][..]);
    let mode = prop::sample::select(&[FileMode::File, FileMode::File, FileMode::Executable, FileMode::Link][..]);
    prop::collection::vec((path, mode, prop::collection::vec(piece, 0..14)), 0..5).prop_map(|files| {
        let mut tree = Tree::default();
        for (path, mode, pieces) in files {
            let entry = Entry { mode, blob: Blob::new(pieces.concat()) };
            tree.overlay(&Tree::from_iter([(TreePath::new(path).unwrap(), entry)]));
        }
        tree
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_diff_applies(old in any_tree(), new in any_tree(), context in 0..4usize) {
        let patch = Patch::between_with_context(&old, &new, context).unwrap().to_bytes();
        prop_assert_eq!(apply(&old, &patch), Ok(new), "{}", patch.as_bstr());
    }

    #[test]
    fn a_damaged_patch_never_panics(old in any_tree(), new in any_tree(), damage in any::<[(usize, u8); 3]>()) {
        let mut patch = diff(&old, &new).unwrap();
        patch.push(b'\n');
        for (at, byte) in damage {
            let at = at % patch.len();
            patch[at] = b"\n 09@+-\\\"\xff"[byte as usize % 10];
        }
        if let Err(error) = apply(&old, &patch) {
            prop_assert!(error.hint.is_some(), "{error}");
        }
    }
}
