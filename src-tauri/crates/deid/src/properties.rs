//! What must hold of any tree under any seed: scan, rewrite and gate together, on generated files.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use taskwright_model::{Digest, Gate, Job, Tree};
use taskwright_snapshot::patch;

use crate::scan::{Files, Scan};
use crate::vault::{Origin, OriginKind, Revision, Source};
use crate::{Choices, LeakGate, Map, NameMap, Step};

const TERMS: [&str; 4] = ["Zorblatt", "Blue Harbor", "Art", "星辰科技"];
const SPELLINGS: [&str; 14] = [
    "zorblatt",
    "ZORBLATT_URL",
    "myZorblattApp",
    "libzorblattjs",
    "zor-blatt",
    "blue_harbor",
    "BlueHarbor",
    "BLUE-HARBOR",
    "Blue\n# Harbor",
    "ArtClient",
    "art_core",
    "ART",
    "星辰科技",
    "这是星辰科技的",
];
const DETECTED: [&str; 6] = [
    "quilla@fenmarsh.net",
    "Ilse Brandvold <ilse@quorvane.org>",
    "/home/mvarnhagen/",
    "10.42.7.19",
    "https://ledger-db.prod.internal/",
    "password = \"Winter2031!\"",
];
const ORDINARY: [&str; 12] = [
    "start",
    "party",
    "harbor",
    "return",
    "user.name",
    "os.system",
    "example.com",
    "127.0.0.1",
    "café",
    "代码",
    "%20",
    "42",
];
const GAPS: [&str; 10] = [" ", "\n", "\r\n", ", ", "(", ")", " = ", "\"", "\t", "\n# "];
const PATHS: [&str; 5] = ["zorblatt/core.py", "README.md", "conf/art_core.yaml", "tests/test_a.py", "BlueHarbor.js"];

/// What the detectors and decoders look for, to be run together in any order.
const FRAGMENTS: &str = "password secret_key token 密码 :// postgres https bearer~ Basic~ login( connect( hmac.new( mysql~ ~-p curl~ \
    -u @ . - _ / \\ % & # ; : = \" ' ( ) [ ] { } < > , + ~ \n \r \t \u{a0} \u{3000} é İ ß 星 😀 \u{301} \\n \\u00e9 \\x %41 &#x \
    Copyright~ (c) © 2020 author __author__ Thanks~ TODO( /home/ \\Users\\ 有限公司 Inc Pat Quill zorblatt Zor blatt Art Blue Harbor \
    corp .internal .com .net github.com /issues/ /commit/ 10.42.7.19 2a03:2880:: +44 2079460958 DE89 4539148803436467 ghp_ eyJ AKIA \
    Q9x7RtZ3kP0vLm4T WW9yYmxhdHQ 5a6f72626c617474 BEGIN~PRIVATE~KEY----- import~ from~ require( name url license EXPRESS";
const ODD_PATHS: [&str; 8] =
    ["a.py", "AUTHORS", "CHANGELOG.md", "setup.py", "requirements.txt", "tests/a.eml", ".gitmodules", "LICENSE"];

/// Each piece of a text, and whether it is private.
type Pieces = Vec<(&'static str, bool)>;

fn pieces() -> impl Strategy<Value = Pieces> {
    let private = |list: &'static [&'static str]| select(list).prop_map(|piece| (piece, true));
    let piece = prop_oneof![private(&SPELLINGS), private(&DETECTED), select(&ORDINARY[..]).prop_map(|it| (it, false))];
    prop::collection::vec((piece, select(&GAPS[..])), 1..25)
        .prop_map(|pairs| pairs.into_iter().flat_map(|(piece, gap)| [piece, (gap, false)]).collect())
}

fn jumble() -> impl Strategy<Value = String> {
    let fragments: Vec<_> = FRAGMENTS.split(' ').map(|fragment| fragment.replace('~', " ")).collect();
    prop::collection::vec(select(fragments), 0..300).prop_map(|fragments| fragments.concat())
}

fn files() -> impl Strategy<Value = BTreeMap<&'static str, Pieces>> {
    prop::collection::btree_map(select(&PATHS[..]), pieces(), 1..4)
}

fn tree(files: &BTreeMap<&str, Pieces>) -> Tree {
    let text = |pieces: &Pieces| pieces.iter().map(|(piece, _)| *piece).collect::<String>();
    Tree::of(files.iter().map(|(path, pieces)| (path, text(pieces)))).unwrap()
}

/// The map that `--accept` gives for `trees`.
fn accepted(trees: &[&Tree], seed: u64) -> NameMap {
    let origin = Origin { kind: OriginKind::Folder, location: String::new() };
    let source = Source::new("app", origin, Revision::of(Digest::of("")), Some(&seed.to_string()));
    let files: Vec<_> = trees.iter().flat_map(|tree| (*tree).clone()).collect();
    let choices = Choices::after(&[Step { terms: TERMS.map(str::to_owned).into(), ..Step::default() }]);
    let scanned = Scan::new(&source, &Files::new(&files, &Job::silent())).run(
        &choices,
        Vec::new(),
        Vec::new(),
        &mut BTreeMap::new(),
    );
    NameMap::new(Map::of(&scanned.unwrap().records, &choices))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, max_shrink_iters: 50, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_term_survives_and_a_second_rewrite_changes_nothing(files in files(), seed: u64) {
        let original = tree(&files);
        let names = accepted(&[&original], seed);
        let once = names.rewrite_again(&original).unwrap();

        for (path, entry) in once.iter() {
            let text = format!("{path} {}", entry.blob.read_text().unwrap());
            prop_assert_eq!(SPELLINGS.iter().find(|spelling| text.contains(*spelling)), None, "{}", text);
        }
        let gate = LeakGate::new(names.map().entries.clone(), Default::default(), &[]);
        prop_assert_eq!(gate.leaks(&once).unwrap(), []);
        prop_assert!(names.rewrite_again(&once).unwrap() == once);
    }

    #[test]
    fn any_jumble_is_scanned_rewritten_and_gated(jumbles in prop::collection::vec(jumble(), ODD_PATHS.len()), seed: u64) {
        let original = Tree::of(ODD_PATHS.into_iter().zip(jumbles)).unwrap();
        let names = accepted(&[&original], seed);
        let gate = LeakGate::new(names.map().entries.clone(), Default::default(), &[]);
        let rewritten = names.rewrite_again(&original).unwrap();
        let leaks = gate.leaks(&rewritten).unwrap();
        prop_assert_eq!(leaks.iter().find(|leak| leak.text.eq_ignore_ascii_case("zorblatt")), None);
    }

    #[test]
    fn bytes_outside_findings_are_untouched(path in select(&PATHS[..]), pieces in pieces(), seed: u64) {
        let original = tree(&BTreeMap::from([(path, pieces.clone())]));
        let rewritten = accepted(&[&original], seed).rewrite_again(&original).unwrap();
        let text = rewritten.iter().next().unwrap().1.blob.read_text().unwrap();

        let mut rest = text.as_str();
        for (piece, is_private) in pieces {
            let (now, after) = rest.split_at(piece.len());
            prop_assert!(is_private || now == piece, "`{}` became `{}` in {}", piece, now, text);
            rest = after;
        }
        prop_assert_eq!(rest, "");
    }

    #[test]
    fn a_patch_applies_after_both_sides_are_rewritten(old in files(), added in files(), seed: u64) {
        let mut new = old.clone();
        for (path, pieces) in added {
            let file = new.entry(path).or_default();
            let middle = file.len() / 4 * 2;
            file.splice(middle..middle, pieces);
        }
        let (old, new) = (tree(&old), tree(&new));
        let names = accepted(&[&old, &new], seed);

        let [old, new] = [old, new].map(|side| names.rewrite_again(&side).unwrap());
        let rewritten = patch::diff(&old, &new).unwrap();
        prop_assert!(patch::apply(&old, &rewritten).unwrap() == new);
        let gate = LeakGate::new(names.map().entries.clone(), Default::default(), &[]);
        prop_assert_eq!(gate.leaks(&Tree::of([("solution.patch", rewritten)]).unwrap()).unwrap(), []);
    }
}
