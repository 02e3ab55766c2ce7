//! Names the replacement that broke a test, by undoing suspects and running the tests again.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;

use taskwright_model::{Result, TestResult, Tree, TreePath};

use super::suspects::{Sort, Suspect, edits_of, suspects};
use super::{BrokenTest, Cause, Edit, Laboratory, Repair, RepairAction, new_value, paired, passes};

/// When more tests than this break, they have a common cause, and reading each of them would not find it.
const MAX_LOCATED: usize = 200;
const MAX_CAUSES: usize = 8;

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
    /// Whether the time for experiments has run out.
    is_spent: Cell<bool>,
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
        let (texts, bodies, culprits, is_spent) = Default::default();
        Self { source, original, before, renamed, edits, laboratory, texts, bodies, culprits, is_spent }
    }

    /// Which of `tests` pass with `undone` as they were.
    pub fn mended_by(&self, undone: &[&Edit], tests: &[usize]) -> Result<Vec<usize>> {
        let Some(results) = self.laboratory.run_without(undone)? else {
            self.is_spent.set(true);
            return Ok(Vec::new());
        };
        let now = paired(self.before, self.renamed, &results);
        Ok(tests.iter().copied().filter(|at| passes(now[*at])).collect())
    }

    /// Undoes ever wider rings of suspects until each test passes, and then narrows down what mended it.
    pub fn investigate(&mut self, tests: &[usize]) -> Result<()> {
        for &at in tests.iter().take(MAX_LOCATED) {
            if let Some((file, line)) = self.laboratory.locate(&self.before[at].id) {
                let lines = body_at(self.text(&file)?, line);
                self.bodies.insert(at, (file, lines));
            }
        }
        let suspects = suspects(self.original, self.edits)?;
        let is_own = |at: usize, suspect: &Suspect| suspect.edits.iter().any(|edit| self.is_in_body(at, edit));
        let own = |at: &usize| (*at, suspects.iter().filter(|suspect| is_own(*at, suspect)).collect::<Vec<_>>());
        let own: HashMap<_, _> = tests.iter().map(own).filter(|(_, suspects)| !suspects.is_empty()).collect();
        if !own.is_empty() {
            let undone: Vec<_> = own.values().flat_map(|suspects| edits_of(suspects)).collect();
            let mended = self.mended_by(&undone, &own.keys().copied().collect::<Vec<_>>())?;
            self.culprits.extend(mended.into_iter().map(|at| (at, edits_of(&own[&at]))));
        }

        let mut rings = Vec::new();
        // Undoing every string may stop the code from loading, and undoing every module's path is sure to.
        for (sort, keys_only) in
            [(Sort::Value, false), (Sort::Text, true), (Sort::ModulePath, true), (Sort::Text, false)]
        {
            let open: Vec<_> = tests.iter().copied().filter(|at| !self.culprits.contains_key(at)).collect();
            let ring: Vec<_> = suspects.iter().filter(|it| it.sort == sort && (it.is_key || !keys_only)).collect();
            if !ring.is_empty() && !open.is_empty() {
                rings.push((self.try_without(&ring, &open)?, ring));
            }
        }
        for (mut tests, ring) in rings {
            while let Some(&first) = tests.first() {
                let mut ring = ring.clone();
                ring.sort_by_key(|suspect| self.distance(first, suspect));
                let nearest = self.distance(first, ring[0]);
                let (near, far) = ring.split_at(ring.partition_point(|it| self.distance(first, it) == nearest));
                let mut needed = ring.clone();
                if !far.is_empty() && self.can_spare(far, &mut needed, &tests)? {
                    self.narrow(near, &mut needed, &tests)?;
                } else {
                    self.narrow(&ring, &mut needed, &tests)?;
                }
                let fewest = self.culprits[&first].len();
                tests.retain(|at| self.culprits[at].len() > fewest);
            }
        }
        Ok(())
    }

    /// As `mended_by`, and blames `suspects` for each mended test that had more to blame.
    fn try_without(&mut self, suspects: &[&Suspect<'a>], tests: &[usize]) -> Result<Vec<usize>> {
        let undone = edits_of(suspects);
        let mended = self.mended_by(&undone, tests)?;
        for at in &mended {
            if self.culprits.get(at).is_none_or(|known| undone.len() < known.len()) {
                self.culprits.insert(*at, undone.clone());
            }
        }
        Ok(mended)
    }

    /// Takes `part` out of `needed`, if the first of `tests` still passes with only the rest undone.
    fn can_spare(&mut self, part: &[&Suspect<'a>], needed: &mut Vec<&Suspect<'a>>, tests: &[usize]) -> Result<bool> {
        let spared: HashSet<_> = part.iter().map(|suspect| suspect.number).collect();
        let rest: Vec<_> = needed.iter().copied().filter(|suspect| !spared.contains(&suspect.number)).collect();
        let passes = !rest.is_empty() && self.try_without(&rest, tests)?.first() == tests.first();
        if passes {
            *needed = rest;
        }
        Ok(passes)
    }

    /// `part` is likeliest first, and holds something that the first of `tests` needs undone.
    fn narrow(&mut self, part: &[&Suspect<'a>], needed: &mut Vec<&Suspect<'a>>, tests: &[usize]) -> Result<()> {
        if part.len() < 2 || self.is_spent.get() {
            return Ok(());
        }
        let (likely, unlikely) = part.split_at(part.len() / 2);
        if self.can_spare(unlikely, needed, tests)? {
            return self.narrow(likely, needed, tests);
        }
        if !self.can_spare(likely, needed, tests)? {
            self.narrow(likely, needed, tests)?;
        }
        self.narrow(unlikely, needed, tests)
    }

    /// The least for a suspect in the test's own file, then for one that keys a signature, then for one in tests.
    fn distance(&self, at: usize, suspect: &Suspect) -> [bool; 3] {
        let is_in_file = |edit: &&Edit| self.bodies.get(&at).is_some_and(|(file, _)| *file == edit.file);
        let is_near = suspect.edits.iter().any(is_in_file);
        [!is_near, !is_near && !suspect.is_key, !is_near && !suspect.is_in_tests]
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
        let others = if blamed.len() > 1 { format!(" and {} more", blamed.len() - 1) } else { String::new() };
        let explanation = match (&proven, &value) {
            (_, Some((old, new))) => {
                format!("It expects `{old}`, a value worked out from the original. With {named}, that is `{new}`.")
            }
            (Some(_), None) if keeping.is_some() => {
                format!("It is broken by {named}{others}: it passes with that undone.")
            }
            (Some(edits), None) => {
                format!("It passes with {} replacements undone. The likeliest is {named}.", edits.len())
            }
            (None, None) if log.is_some() => {
                format!("It no longer runs, so the code or its file does not load. The likeliest cause is {named}.")
            }
            (None, None) if self.is_spent.get() => {
                format!(
                    "The time for experiments ran out, so verify fewer tests at once. The likeliest cause is {named}."
                )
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
        let (mut counts, is_proven) = (HashMap::<_, usize>::new(), self.culprits.contains_key(&at));
        edits.iter().for_each(|edit| *counts.entry(&edit.after).or_default() += 1);
        let mentioned: HashSet<_> = counts.keys().copied().filter(|after| failure.contains(*after)).collect();
        edits.sort_by_cached_key(|edit| {
            let in_file = self.bodies.get(&at).is_some_and(|(file, _)| *file == edit.file);
            std::cmp::Reverse((
                self.is_in_body(at, edit),
                mentioned.contains(&edit.after),
                (edit.is_name || is_proven) && in_file,
                counts[&edit.after],
            ))
        });
        edits
    }

    /// The repair that undoes exactly `edits`, if they are few enough to be offered.
    fn keeping(&self, edits: &[&Edit]) -> Option<Repair> {
        let mut places: Vec<_> = edits.iter().map(|edit| format!("{}:{}", edit.file, edit.line)).collect();
        places.dedup();
        let source = self.source;
        let values: BTreeMap<_, _> = edits.iter().map(|edit| (edit.finding.clone(), &*edit.before)).collect();
        if edits.iter().all(|edit| !edit.is_name) {
            let (findings, values): (Vec<_>, Vec<_>) = values.into_iter().unzip();
            return (findings.len() <= MAX_CAUSES).then(|| Repair {
                description: format!("Keep `{}` on purpose, everywhere.", values.join("`, `")),
                command: format!("taskwright deid decide {source} keep {}", findings.join(" ")),
                action: RepairAction::Keep { findings },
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
