//! Names the replacement that broke a test, by undoing suspects and running the tests again.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;
use taskwright_model::{Result, TestResult, Tree, TreePath};

use super::{BrokenTest, Cause, Edit, Laboratory, Repair, RepairAction, new_value, paired, passes};

/// When more tests than this break, they have a common cause, and reading each of them would not find it.
const MAX_LOCATED: usize = 200;
const MAX_CAUSES: usize = 8;

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*(import|use|package|require\w*)\b|\bfrom\s+(["']|\S+\s+import)|\brequire\("#)
        .expect("the pattern is fixed")
});

/// Tests are known by their place in `before`.
pub(super) struct Inquiry<'a> {
    source: &'a str,
    original: &'a Tree,
    before: &'a [TestResult],
    renamed: &'a [String],
    edits: &'a [Edit],
    laboratory: &'a dyn Laboratory,
    texts: HashMap<TreePath, String>,
    bodies: HashMap<usize, (TreePath, RangeInclusive<u32>)>,
    /// The fewest edits without which each test was seen to pass.
    culprits: HashMap<usize, Vec<&'a Edit>>,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        source: &'a str,
        original: &'a Tree,
        before: &'a [TestResult],
        renamed: &'a [String],
        edits: &'a [Edit],
        laboratory: &'a dyn Laboratory,
    ) -> Self {
        let (texts, bodies, culprits) = Default::default();
        Self { source, original, before, renamed, edits, laboratory, texts, bodies, culprits }
    }

    /// Which of `tests` pass with `undone` as they were.
    pub fn mended_by(&self, undone: &[&Edit], tests: &[usize]) -> Result<Vec<usize>> {
        let results = self.laboratory.run_without(undone)?.unwrap_or_default();
        let now = paired(self.before, self.renamed, &results);
        Ok(tests.iter().copied().filter(|at| passes(now[*at])).collect())
    }

    /// Tries the likeliest suspects first: what is in each test's own lines, then every value that is no name, then
    /// the names inside strings.
    pub fn investigate(&mut self, tests: &[usize]) -> Result<()> {
        for &at in tests.iter().take(MAX_LOCATED) {
            if let Some((file, line)) = self.laboratory.locate(&self.before[at].id) {
                let lines = body_at(self.text(&file)?, line);
                self.bodies.insert(at, (file, lines));
            }
        }
        let (mut quoted, mut values) = (Vec::new(), Vec::new());
        for edit in self.edits {
            if !edit.is_name {
                values.push(edit);
            } else if is_data(self.text(&edit.file)?, edit) {
                quoted.push(edit);
            }
        }
        let own = |at: &usize| -> Vec<_> {
            quoted.iter().chain(&values).copied().filter(|edit| self.is_in_body(*at, edit)).collect()
        };
        let own: HashMap<_, _> = tests.iter().map(|at| (*at, own(at))).filter(|(_, edits)| !edits.is_empty()).collect();
        if !own.is_empty() {
            let undone: Vec<_> = own.values().flatten().copied().collect();
            let mended = self.mended_by(&undone, &own.keys().copied().collect::<Vec<_>>())?;
            self.culprits.extend(mended.into_iter().map(|at| (at, own[&at].clone())));
        }
        values.sort_by_key(|edit| &edit.finding);
        let by_finding: Vec<_> = values.chunk_by(|a, b| a.finding == b.finding).collect();
        let by_line: Vec<_> = quoted.chunk_by(|a, b| (&a.file, a.line) == (&b.file, b.line)).collect();
        for suspects in [by_finding, by_line] {
            let open: Vec<_> = tests.iter().copied().filter(|at| !self.culprits.contains_key(at)).collect();
            self.narrow(&suspects, &open)?;
        }
        Ok(())
    }

    /// Blames `suspects` for the tests that pass without them, and then each half of them in turn.
    fn narrow(&mut self, suspects: &[&[&'a Edit]], tests: &[usize]) -> Result<Vec<usize>> {
        if suspects.is_empty() || tests.is_empty() {
            return Ok(Vec::new());
        }
        let undone = suspects.concat();
        let mended = self.mended_by(&undone, tests)?;
        self.culprits.extend(mended.iter().map(|at| (*at, undone.clone())));
        if suspects.len() > 1 {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            let settled = self.narrow(first, &mended)?;
            self.narrow(second, &mended.iter().copied().filter(|at| !settled.contains(at)).collect::<Vec<_>>())?;
        }
        Ok(mended)
    }

    /// `log` is given for a test that never ran.
    pub fn account(&mut self, at: usize, message: String, log: Option<&str>) -> Result<BrokenTest> {
        let proven = self.culprits.get(&at).cloned();
        let mut blamed =
            self.likeliest(at, log.unwrap_or(&message), proven.clone().unwrap_or_else(|| self.edits.iter().collect()));
        let keeping = proven.as_deref().and_then(|edits| self.keeping(edits));
        let file = self.bodies.get(&at).map(|(file, _)| file.clone());
        let value = file
            .map(|file| self.text(&file).map(|text| new_value::expected_and_found(text, &message)))
            .transpose()?
            .flatten();
        if keeping.is_none() {
            blamed.truncate(1);
        }
        let named =
            blamed.first().map_or("the rewrite".into(), |edit| format!("`{}` becoming `{}`", edit.before, edit.after));
        let explanation = match (&proven, &value) {
            (_, Some((old, new))) => {
                format!("It expects `{old}`, a value worked out from the original. With {named}, that is `{new}`.")
            }
            (Some(_), None) if keeping.is_some() => format!("It is broken by {named}: it passes with that undone."),
            (Some(edits), None) => {
                format!("It passes with {} replacements undone. The likeliest is {named}.", edits.len())
            }
            (None, None) if log.is_some() => {
                format!("It no longer runs, so the code or its file does not load. The likeliest cause is {named}.")
            }
            (None, None) => format!(
                "It was not seen to pass with any value or string put back, so it rests on a name in the code itself: \
                 its hash, its signature or its place in an order. The likeliest is {named}."
            ),
        };
        let accepting = value.map(|(old, new)| Repair {
            description: "Accept the new value, which also stops the old one from giving the name away.".into(),
            command: format!("taskwright deid accept-value {} -- {old} {new}", self.source),
            action: RepairAction::AcceptValue { old, new },
        });
        let cause = |edit: &&Edit| Cause {
            original: edit.before.clone(),
            replacement: edit.after.clone(),
            file: edit.file.to_string(),
            line: edit.line,
        };
        Ok(BrokenTest {
            id: self.before[at].id.clone(),
            renamed_id: self.renamed[at].clone(),
            message,
            causes: blamed.iter().take(MAX_CAUSES).map(cause).collect(),
            confirmed: keeping.is_some(),
            explanation,
            repairs: accepting.into_iter().chain(keeping).collect(),
        })
    }

    /// `edits` in order of suspicion: named by the failure, in the test's lines, in its file, and then the commonest.
    fn likeliest(&self, at: usize, failure: &str, mut edits: Vec<&'a Edit>) -> Vec<&'a Edit> {
        let mut counts: HashMap<_, usize> = HashMap::new();
        edits.iter().for_each(|edit| *counts.entry(&edit.after).or_default() += 1);
        let mentioned: HashSet<_> = counts.keys().copied().filter(|after| failure.contains(*after)).collect();
        edits.sort_by_cached_key(|edit| {
            let in_file = self.bodies.get(&at).is_some_and(|(file, _)| *file == edit.file);
            std::cmp::Reverse((
                self.is_in_body(at, edit),
                mentioned.contains(&edit.after),
                edit.is_name && in_file,
                counts[&edit.after],
            ))
        });
        edits
    }

    /// The repair that undoes exactly `edits`, if they are few enough to be offered.
    fn keeping(&self, edits: &[&Edit]) -> Option<Repair> {
        let mut places: Vec<_> = edits.iter().map(|edit| format!("{}:{}", edit.file, edit.line)).collect();
        places.dedup();
        let (first, source) = (edits.first()?, self.source);
        let is_whole =
            |finding: &String| self.edits.iter().filter(|edit| edit.finding == *finding).count() == edits.len();
        if !first.is_name && edits.iter().all(|edit| edit.finding == first.finding) && is_whole(&first.finding) {
            return Some(Repair {
                description: format!("Keep `{}` on purpose, everywhere.", first.before),
                command: format!("taskwright deid decide {source} keep {}", first.finding),
                action: RepairAction::Keep { findings: vec![first.finding.clone()] },
            });
        }
        let options: Vec<_> =
            places.iter().map(|place| format!("--keep-at {}", shlex::try_quote(place).unwrap_or_default())).collect();
        (places.len() <= MAX_CAUSES).then(|| Repair {
            description: format!("Keep the original on purpose at {}.", places.join(", ")),
            command: format!("taskwright deid apply {source} {}", options.join(" ")),
            action: RepairAction::KeepAt { places },
        })
    }

    fn is_in_body(&self, at: usize, edit: &Edit) -> bool {
        self.bodies.get(&at).is_some_and(|(file, lines)| *file == edit.file && lines.contains(&edit.line))
    }

    fn text(&mut self, file: &TreePath) -> Result<&str> {
        if !self.texts.contains_key(file) {
            let text = self.original.get(file).map(|entry| entry.blob.read_text()).transpose()?;
            self.texts.insert(file.clone(), text.unwrap_or_default());
        }
        Ok(&self.texts[file])
    }
}

/// The lines of the test that starts at `line`: its decorators, and all that is indented under it.
fn body_at(text: &str, line: u32) -> RangeInclusive<u32> {
    let lines: Vec<_> = text.lines().collect();
    let (above, below) = lines.split_at((line as usize).clamp(1, lines.len().max(1)) - 1);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let depth = below.first().map_or(0, |first| indent(first));
    let is_inside =
        |line: &&&str| line.trim().is_empty() || indent(line) > depth || line.trim_start().starts_with([')', ']', '@']);
    let heading = below
        .iter()
        .position(|line| indent(line) == depth && !line.trim_start().starts_with(['@', ')', ']', '#']))
        .unwrap_or(0);
    let length = heading + below.iter().skip(heading + 1).take_while(is_inside).count();
    let decorators = above.iter().rev().take_while(|line| !line.trim().is_empty() && is_inside(line)).count();
    line - decorators as u32..=line + length as u32
}

/// Whether a name stands in a string or in a test's data, where undoing it cannot stop the code from loading.
fn is_data(text: &str, edit: &Edit) -> bool {
    let line = text.lines().nth((edit.line as usize).saturating_sub(1)).unwrap_or_default();
    let is_quoted = |at: usize| ['"', '\'', '`'].iter().any(|quote| line[..at].matches(*quote).count() % 2 == 1);
    let is_fixture = ["txt", "csv", "json", "html", "snap"].contains(&&*edit.file.extension())
        && taskwright_snapshot::is_test_path(&edit.file.to_text());
    let is_manifest = ["toml", "lock", "cfg", "mod", "md", "rst"].contains(&&*edit.file.extension())
        || edit.file.file_name().starts_with("package");
    is_fixture
        || !is_manifest && !IMPORT.is_match(line) && line.match_indices(&edit.before).any(|(at, _)| is_quoted(at))
}
