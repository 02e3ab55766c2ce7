//! One source's findings, decisions and map, as three files in its folder in the vault.
//!
//! `choices.json` is the author's and is written first. `findings.json` follows from it and from the originals.
//! `map.json` is what was last applied.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use taskwright_library::{Store, files};
use taskwright_model::{Digest, Error, FORMAT, Job, Private, Result, Tree};

use crate::choices::{Choices, Step};
use crate::detect::secrets;
use crate::finding::{Decision, PrivateKind, Record};
use crate::map::{Map, MapEntry, allowance};
use crate::rewrite::NameMap;
use crate::scan::{File, Files, Scan, Scanned};
use crate::setting::Setting;
use crate::spelling::looks_random;
use crate::vault::{Source, Vault};

const CHOICES: &str = "choices.json";
const FINDINGS: &str = "findings.json";
const MAP: &str = "map.json";
const APPLIED: &str = "applied.json";
/// Raise it when a scan can find more. Stored findings would lack what the gate then stops.
const SCAN_REVISION: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    format: u32,
    /// Of everything that went into the scan.
    of: Option<Digest>,
    /// The head first. A file's number is its place among the distinct files of these trees.
    pub trees: Vec<Digest>,
    pub files: usize,
    pub warnings: Vec<String>,
    /// Each word with its pseudonym.
    words: BTreeMap<String, String>,
    pub records: Vec<Record>,
}

impl Findings {
    /// Their ids.
    pub fn undecided(&self, choices: &Choices) -> Vec<String> {
        self.records.iter().filter(|record| choices.on(record).is_none()).map(|record| record.id.clone()).collect()
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Steps {
    format: u32,
    steps: Vec<Step>,
}

/// The head and the steps that the map was made from.
#[derive(PartialEq, Serialize, Deserialize)]
struct Applied {
    format: u32,
    head: Digest,
    steps: Digest,
}

/// Whoever changes a ledger holds the vault's lock.
#[derive(Clone)]
pub struct Ledger {
    vault: Vault,
    pub source: Source,
    dir: PathBuf,
}

impl Ledger {
    pub fn new(vault: Vault, source: Source) -> Self {
        Self { dir: vault.dir(&source), vault, source }
    }

    pub fn steps(&self) -> Result<Vec<Step>> {
        steps_in(&self.dir)
    }

    pub fn save_steps(&self, steps: &[Step]) -> Result<()> {
        write(&self.dir.join(CHOICES), &Steps { format: FORMAT, steps: steps.to_vec() })
    }

    pub fn findings(&self) -> Result<Option<Findings>> {
        files::read_json(&self.dir.join(FINDINGS))
    }

    /// Changes whenever the findings do.
    pub fn findings_stamp(&self) -> (PathBuf, Option<(SystemTime, u64)>) {
        (self.dir.clone(), stamp(&self.dir.join(FINDINGS)))
    }

    /// Empty until the first `deid apply`.
    pub fn map(&self) -> Result<Map> {
        Ok(files::read_json(&self.dir.join(MAP))?.unwrap_or_default())
    }

    /// Where rewritten files wait until a task or a checkout takes them.
    pub fn cleared_store(&self) -> Store {
        Store::new(self.dir.join("cleared"))
    }

    /// Whether the map reflects the head and every step.
    pub fn is_applied(&self) -> Result<bool> {
        Ok(files::read_json(&self.dir.join(APPLIED))? == Some(self.applied()?))
    }

    fn applied(&self) -> Result<Applied> {
        Ok(Applied {
            format: FORMAT,
            head: self.source.head,
            steps: Digest::of(files::read(&self.dir.join(CHOICES))?.unwrap_or_default()),
        })
    }

    pub fn save_map(&self, map: &Map) -> Result<()> {
        write(&self.dir.join(MAP), map)
    }

    pub fn mark_applied(&self) -> Result<()> {
        write(&self.dir.join(APPLIED), &self.applied()?)
    }

    /// The findings in the head, in every tree that was scanned before and in `more`. They are read again only if
    /// something has changed. The steps are saved once the scan has shown that they can be followed.
    pub fn scan(&self, steps: &[Step], more: &[&Private<Tree>], job: &Job) -> Result<Findings> {
        let (earlier, store) = (self.findings()?.unwrap_or_default(), self.vault.store(&self.source));
        let mut trees = vec![self.source.head];
        let put = |tree: &&Private<Tree>| {
            Some(tree.reveal().digest())
                .filter(|digest| store.contains(*digest))
                .map_or_else(|| store.put(tree.reveal()), Ok)
        };
        for tree in earlier.trees.iter().copied().chain(more.iter().map(put).collect::<Result<Vec<_>>>()?) {
            if !trees.contains(&tree) && store.contains(tree) {
                trees.push(tree);
            }
        }
        let (choices, others) = (Choices::after(steps), self.other_maps()?);
        let known: Vec<_> = others.iter().flat_map(Map::as_known).collect();
        let source = &self.source;
        let known_values: Vec<_> = known.iter().map(|record| &record.value).collect();
        let of = Some(Digest::of_value(&(
            env!("CARGO_PKG_VERSION"),
            SCAN_REVISION,
            &trees,
            choices.digest(),
            &source.people,
            &source.remotes,
            known_values,
        )));
        if earlier.of == of {
            self.save_changed(steps)?;
            return Ok(earlier);
        }
        let (files, mut words) = (self.files_of(&trees)?, earlier.words);
        drop(earlier.records);
        let Scanned { records, warnings } = Scan::new(source, &Files::new(&files, job)).run(
            &choices,
            self.vault.commit_ids(source)?,
            known,
            &mut words,
        )?;
        let findings = Findings { format: FORMAT, of, trees, files: files.len(), warnings, words, records };
        self.save_changed(steps)?;
        write(&self.dir.join(FINDINGS), &findings)?;
        Ok(findings)
    }

    fn save_changed(&self, steps: &[Step]) -> Result<()> {
        if self.steps()? == steps { Ok(()) } else { self.save_steps(steps) }
    }

    /// The distinct files of `trees`, in the order that gives them their numbers.
    pub fn files_of(&self, trees: &[Digest]) -> Result<Vec<File>> {
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        for tree in trees {
            let tree = self.vault.store(&self.source).get(*tree)?.into_iter();
            files.extend(
                tree.filter(|(path, entry)| trees.len() == 1 || seen.insert((path.clone(), entry.blob.digest()))),
            );
        }
        Ok(files)
    }

    fn other_maps(&self) -> Result<Vec<Map>> {
        let others = source_dirs(&self.vault)?.into_iter().filter(|dir| *dir != self.dir);
        others.filter_map(|dir| guarded_map(&dir).transpose()).collect()
    }

    /// The map that the decisions amount to.
    pub fn new_map(&self, findings: &Findings, choices: &Choices) -> Result<NameMap> {
        let names = NameMap::new(Map::of(&findings.records, choices));
        let kept =
            findings.records.iter().filter(|record| choices.on(record).unwrap_or(record.recommended) == Decision::Keep);
        // The gate stops no shorter secret, and a digest would give it away.
        let is_secret = |record: &&Record| {
            matches!(record.kind, PrivateKind::Secret | PrivateKind::Placeholder) && record.value.len() >= 12
        };
        let mut allowed: BTreeSet<_> =
            kept.clone().filter(is_secret).map(|record| allowance(&names.rewrite_text(&record.value))).collect();
        for text in choices.kept.iter().chain(&choices.kept_lines) {
            let inside = secrets::find(text, Setting::FRAGMENT).into_iter().map(|secret| &text[secret.range]);
            allowed.extend(
                inside
                    .chain(looks_random(text).then_some(text.as_str()))
                    .filter(|secret| secret.len() >= 12)
                    .map(allowance),
            );
        }
        let trusted: Vec<_> = kept
            .filter(|record| record.kind.is_file() && record.recommended != Decision::Keep)
            .flat_map(|record| &record.places)
            .collect();
        if !trusted.is_empty() {
            let files = self.files_of(&findings.trees)?;
            for file in trusted.into_iter().filter_map(|(number, _)| files.get(*number as usize)) {
                allowed.extend(
                    names.rewrite_again(&Tree::from_iter([file.clone()]))?.iter().map(|(_, entry)| entry.blob.digest()),
                );
            }
        }
        Ok(names.allowing(allowed))
    }
}

/// Everything that the gate must know of the vault.
pub fn guarded(vault: &Vault) -> Result<(Vec<MapEntry>, BTreeSet<Digest>)> {
    let (mut entries, mut allowed) = (Vec::new(), BTreeSet::new());
    for map in source_dirs(vault)?.iter().filter_map(|dir| guarded_map(dir).transpose()) {
        let map = map?;
        entries.extend(map.entries);
        allowed.extend(map.allowed);
    }
    Ok((entries, allowed))
}

/// Changes whenever `guarded` could answer differently, and reads no file to say so.
pub fn guarded_stamp(vault: &Vault) -> Result<Digest> {
    let stamps: Vec<_> =
        source_dirs(vault)?.into_iter().map(|dir| ([MAP, CHOICES].map(|name| stamp(&dir.join(name))), dir)).collect();
    Ok(Digest::of(format!("{stamps:?}")))
}

/// The map in force, with the terms that have been named since.
fn guarded_map(dir: &Path) -> Result<Option<Map>> {
    let (mut map, choices) =
        (files::read_json::<Map>(&dir.join(MAP))?.unwrap_or_default(), Choices::after(&steps_in(dir)?));
    let pending = choices
        .terms
        .iter()
        .filter(|term| !map.terms.contains(term))
        .filter_map(|term| crate::discover::term(term).pop());
    let pending: Vec<_> = pending.map(|term| MapEntry::of(&term, Decision::Replace)).collect();
    map.entries.extend(pending);
    Ok((!map.entries.is_empty() || !map.allowed.is_empty()).then_some(map))
}

fn source_dirs(vault: &Vault) -> Result<Vec<PathBuf>> {
    let dir = vault.sources_dir();
    Ok(files::names_in(&dir)?.into_iter().map(|id| dir.join(id)).filter(|dir| dir.is_dir()).collect())
}

fn steps_in(dir: &Path) -> Result<Vec<Step>> {
    Ok(files::read_json::<Steps>(&dir.join(CHOICES))?.unwrap_or_default().steps)
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let found = path.metadata().ok()?;
    Some((found.modified().ok()?, found.len()))
}

/// Without indentation, which would double the size of a large source's findings.
fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    files::write_atomic(path, serde_json::to_vec(value).map_err(Error::internal)?)
}
