//! Where a name is not the company's to change: other people's packages and APIs, the language, and licence wording.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::detect::{host_of, pattern};
use crate::discover::manifests::{Dependency, Ecosystem, Manifests, canonical};
use crate::finding::{Basis, Decision, PrivateKind, Record};
use crate::search::{Matcher, Needle, Reach, Rule};
use crate::setting::{Setting, Zone};
use crate::spelling::{self, line_after, line_before};
use crate::words::{self, Standing, hosts, is_among};

const DEFINERS: &str =
    "def class function fn func const let var struct enum trait type interface mod module as namespace static";

fn kept(value: &str, why: impl Into<String>) -> Record {
    Record::new(PrivateKind::ThirdParty, value, why).kept()
}

/// The dependencies that hold a private name. A public one is kept, since no registry has it under another name.
pub fn dependencies(manifests: &Manifests, matcher: &Matcher, records: &[Record], source: &str) -> Vec<Record> {
    let all = &manifests.dependencies;
    let names_in = |text: &str| {
        let hits = matcher.find(text, Setting::FRAGMENT).open.into_iter().map(|hit| &records[hit.owner]);
        hits.filter(|record| record.recommended == Decision::Replace).collect::<Vec<_>>()
    };
    let is_company = |text: &str| {
        names_in(text).iter().any(|record| {
            record.basis != Basis::Vault
                && matches!(
                    record.kind,
                    PrivateKind::Term | PrivateKind::Company | PrivateKind::Domain | PrivateKind::Host
                )
        })
    };
    let is_registry = |url: &str| {
        ["registry.npmjs.", "registry.yarnpkg.", "pypi.org", "crates.io"].iter().any(|public| url.contains(public))
    };
    let public: HashSet<_> =
        all.iter().filter(|one| one.from.as_deref().is_some_and(is_registry)).map(|one| &one.name).collect();
    let is_private = |one: &&Dependency| {
        let namespace = one.name.rsplit_once(['/', ':']).map_or("", |(namespace, _)| namespace);
        // A company's mirror serves public packages too, so there the name must be the company's as well.
        let is_fetched_privately = one.from.as_deref().is_some_and(|from| {
            let is_ours = is_company(from.split(&one.name).next().unwrap_or(from)) && !manifests.is_published();
            (is_ours || hosts::is_internal(host_of(from)))
                && (from.contains("git") || is_company(&one.name) && !Setting::of(&one.manifest).is_lock_file())
        });
        !public.contains(&one.name) && (is_company(namespace) && !manifests.is_published() || is_fetched_privately)
    };
    let private: HashSet<_> = all.iter().filter(is_private).map(|one| &one.name).collect();

    let record = |one: &Dependency| {
        let Dependency { name, manifest, .. } = one;
        if private.contains(name) {
            let record = Record::new(
                PrivateKind::PrivateDependency,
                name,
                format!("is a private dependency in {manifest}, which no public registry has"),
            );
            let risk = format!(
                "It is renamed with the rest and cannot be installed. Add it with `taskwright source vendor {source} {name} PATH`."
            );
            return Some(record.sought(Rule::Literal).risking(risk));
        }
        let record = kept(name, format!("is a dependency in {manifest}, and no registry has it under another name"));
        let record = record.risking("If it is your own private package, replace it and vendor it.");
        (!names_in(name).is_empty())
            .then(|| record.with(spellings(one).into_iter().map(|spelling| Needle::new(Rule::Literal, spelling))))
    };
    let releases = manifests.own_releases.iter().filter(|one| !names_in(&one.name).is_empty());
    all.iter().filter_map(record).chain(releases.map(own_release)).collect()
}

/// Kept in lock files alone, and in npm's only where it is not the project's own entry.
fn own_release(Dependency { name, manifest, .. }: &Dependency) -> Record {
    let file = name.rsplit('/').next().unwrap_or(name);
    let spellings = match manifest.ends_with(".json") {
        true => vec![format!("node_modules/{name}\""), format!("{name}/-/{file}-"), format!("\"{name}\":")],
        false => vec![name.clone()],
    };
    kept(
        &format!("node_modules/{name}"),
        format!("is a release of the project that another package in {manifest} needs"),
    )
    .risking("To lose the name there too, import the source again without that lock file.")
    .with(spellings.into_iter().map(|spelling| Needle::new(Rule::Literal, spelling).within(Reach::LockFile)))
}

/// As a manifest names it, and as code imports it.
fn spellings(dependency: &Dependency) -> Vec<String> {
    let name = &dependency.name;
    let mut spellings = vec![name.clone()];
    match dependency.ecosystem {
        Ecosystem::Python | Ecosystem::Cargo => spellings.extend([name.replace('-', "_"), name.replace('_', "-")]),
        Ecosystem::Ruby => spellings.extend([name.replace('-', "/"), name.replace('-', "::").replace('_', "")]),
        Ecosystem::Maven => spellings.extend(name.split(':').filter(|part| !part.is_empty()).map(str::to_owned)),
        Ecosystem::Npm | Ecosystem::Go | Ecosystem::Composer => {}
    }
    spellings
}

/// The words around a term, if they are a licence's and not the company's: `EITHER EXPRESS OR IMPLIED`.
pub fn licence_wording(text: &str, range: Range<usize>) -> Option<Record> {
    let (head, word, tail) = (line_before(text, range.start), &text[range.clone()], line_after(text, range.end));
    let is_cased_as_name = word.contains(char::is_lowercase) && word.contains(char::is_uppercase);
    let last = head.split_whitespace().next_back().unwrap_or_default();
    let is_in_sentence = head.chars().next_back().is_none_or(char::is_whitespace)
        && tail.chars().next().is_none_or(|next| " ,".contains(next));
    if is_cased_as_name || !is_in_sentence || is_among(last, "by shall of") || !words::is_in_licences(word) {
        return None;
    }
    let above = &text[text.floor_char_boundary(range.start.saturating_sub(300))..range.start];
    let below = &text[range.start..text.floor_char_boundary(range.end + 300)];
    let goes_on = |line: &&str| line.contains(char::is_alphabetic);
    let paragraph =
        above.rsplit('\n').skip(1).take_while(goes_on).chain([head]).chain(below.lines().take_while(goes_on));
    let near = paragraph.collect::<String>().to_ascii_lowercase();
    let signs = ["warrant", "licens", "permission", "liab", "implied", "merchantab", "patent"]
        .iter()
        .filter(|sign| near.contains(*sign))
        .count();
    let start = head.trim_end().rfind(' ').map_or(0, |space| space + 1);
    let end = tail.match_indices(' ').nth(2).map_or(tail.len(), |(space, _)| space);
    let phrase = format!("{}{word}{}", &head[start..], &tail[..end]);
    let phrase = phrase.trim_matches(|mark: char| !mark.is_alphanumeric());
    (signs >= 2 && phrase != word && !head.to_ascii_lowercase().contains("copyright ("))
        .then(|| kept(phrase, "is the wording of a licence").sought(Rule::Exact))
}

/// How code uses one identifier that holds a name.
#[derive(Clone, Default)]
pub struct Usage {
    is_whole: bool,
    is_used: bool,
    is_member: bool,
    is_defined: bool,
    /// The dependency that it comes from, and the text that names it there.
    foreign: Option<(String, String)>,
}

/// By the number of the name's record, and the identifier.
#[derive(Default)]
pub struct Usages(BTreeMap<(usize, String), Usage>);

struct Import {
    module: String,
    /// What the module itself is called in this file.
    binding: Option<String>,
    names: Vec<String>,
}

/// Looks at the hits in one file of code.
pub struct CodeReader<'a> {
    pub text: &'a str,
    pub setting: Setting<'a>,
    /// The canonical names of the public dependencies.
    pub declared: &'a HashSet<String>,
    imports: OnceCell<Vec<Import>>,
}

impl<'a> CodeReader<'a> {
    pub fn new(text: &'a str, setting: Setting<'a>, declared: &'a HashSet<String>) -> Self {
        Self { text, setting, declared, imports: OnceCell::new() }
    }

    pub fn note(&self, owner: usize, hit: Range<usize>, usages: &mut Usages) {
        let range = spelling::grown(self.text, hit.clone(), spelling::is_identifier_byte);
        let (head, name, tail) =
            (line_before(self.text, range.start), &self.text[range.clone()], line_after(self.text, range.end));
        let is_in_address = || {
            head.rsplit(' ')
                .next()
                .is_some_and(|word| word.contains("://") || word.trim_start_matches('@').contains('@'))
        };
        if head.ends_with(['/', '@', '-']) || is_in_address() || self.setting.zone(self.text, hit.start) != Zone::Code {
            return;
        }
        let is_member = head.ends_with('.') || head.ends_with("::");
        let previous = head.trim_end_matches([' ', '*']).rsplit([' ', '\t', '(']).next().unwrap_or_default();
        let is_assigned =
            tail.starts_with(" = ") || tail.starts_with(" := ") || tail.starts_with(": ") && !head.contains("if ");
        let is_defined = head.ends_with(' ') && is_among(previous, DEFINERS)
            || is_assigned
            || head.ends_with("self.")
            || head.ends_with("this.")
            || tail.starts_with('(') && tail.ends_with('{') && head.trim().is_empty();
        let is_import = ["import ", "from ", "use "].iter().any(|keyword| head.trim_start().starts_with(keyword));
        let is_dotted = tail.starts_with('.')
            && tail[1..].starts_with(char::is_alphabetic)
            && !hosts::is_host(&format!("{name}{}", tail.split([' ', '/', '>']).next().unwrap_or_default()));
        let is_used = is_member
            || is_import
            || is_dotted
            || tail.starts_with(['(', '[', '='])
            || tail.starts_with("::")
            || head.contains('=');
        let foreign = (is_member || range != hit).then(|| self.origin(head, name, is_member)).flatten();
        usages.add((owner, name.to_owned()), Usage { is_whole: range == hit, is_used, is_member, is_defined, foreign });
    }

    fn origin(&self, head: &str, name: &str, is_member: bool) -> Option<(String, String)> {
        static REQUIRED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"require\(["']([^"']+)["']\)\.$"#));
        // Settings and constants are the company's own, whoever's object carries them.
        if self.declared.is_empty() || !name.contains(char::is_lowercase) {
            return None;
        }
        let imports = self
            .imports
            .get_or_init(|| imports(self.text).into_iter().filter(|import| self.is_declared(&import.module)).collect());
        if !is_member {
            let import = imports.iter().find(|import| import.names.iter().any(|imported| imported == name))?;
            return Some((import.module.clone(), String::new()));
        }
        if let Some(groups) = REQUIRED.captures(head).filter(|groups| self.is_declared(&groups[1])) {
            return Some((groups[1].to_owned(), groups[0].to_owned()));
        }
        let path =
            &head[head.trim_end_matches(|letter: char| letter.is_alphanumeric() || "_.:".contains(letter)).len()..];
        let receiver = path.trim_end_matches(['.', ':']);
        let bound = imports
            .iter()
            .find(|import| import.binding.as_deref() == Some(receiver))
            .map(|import| import.module.as_str());
        let module = bound.or(path.split_once("::").map(|(root, _)| root).filter(|root| self.is_declared(root)))?;
        Some((module.to_owned(), path.to_owned()))
    }

    fn is_declared(&self, module: &str) -> bool {
        let mut packages = module.match_indices(['/', '.']).map(|(at, _)| &module[..at]).chain([module]);
        packages.any(|package| self.declared.contains(&canonical(package)))
    }
}

fn imports(text: &str) -> Vec<Import> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?mx-u) import \s+ (?<n1>[\w\s{},*$]+?) \s+ from \s+ ["'] (?<m1>[\w@/.-]+)
            | (?:const|let|var) \s+ (?<n2>[\w$]+|\{[\w\s,:$]*\}) \s*=\s* require\(["'] (?<m2>[\w@/.-]+) ["']\) \s*;?\r?$
            | from \  (?<m3>[\w.]+) \ import\  (?<n3>\([\w\s,]*\)|[\w\ ,]*)
            | import \  (?<m4>[\w.]+) (?:\ as\ (?<n4>\w+))?
            | use \  (?<m5>\w+) :: (?<n5>[\w\s:{},]*) ;"#,
        )
    });
    let read = |groups: regex::Captures| {
        let (form, module) = (1..=5).find_map(|form| Some((form, groups.name(&format!("m{form}"))?.as_str())))?;
        // With `^` in the pattern, the search could not skip from one keyword to the next.
        (form != 4 || line_before(text, groups.get_match().start()).bytes().all(|byte| byte == b' ')).then_some(())?;
        let list = groups.name(&format!("n{form}")).map_or(module, |list| list.as_str());
        let (binding, names) = match form {
            1 | 2 => list.split_once('{').unwrap_or((list, "")),
            4 => (list, ""),
            _ => ("", list),
        };
        let imported = |item: &str| {
            let original = item
                .trim_matches(|mark: char| !mark.is_alphanumeric() && mark != '_')
                .split(" as ")
                .next()?
                .split(": ")
                .next()?;
            original.rsplit([':', '{', ' ']).next().map(str::to_owned)
        };
        let binding = binding
            .trim_matches([' ', ','])
            .rsplit(' ')
            .next()
            .filter(|binding| !binding.is_empty())
            .map(str::to_owned);
        Some(Import { module: module.to_owned(), binding, names: names.split(',').filter_map(imported).collect() })
    };
    IMPORT.captures_iter(text).filter_map(read).collect()
}

impl Usages {
    fn add(&mut self, key: (usize, String), new: Usage) {
        let usage = self.0.entry(key).or_default();
        usage.is_whole |= new.is_whole;
        usage.is_used |= new.is_used;
        usage.is_member |= new.is_member;
        usage.is_defined |= new.is_defined;
        usage.foreign = usage.foreign.take().or(new.foreign);
    }

    pub fn merge(&mut self, other: Usages) {
        other.0.into_iter().for_each(|(key, usage)| self.add(key, usage));
    }

    /// Narrows the discovered names that turn out to be identifiers, and lists the identifiers that must be kept.
    /// Each comes with the number of the record that it changes. `modules` holds the tree's own file and folder names.
    pub fn conclude(self, records: &mut [Record], modules: &HashSet<String>) -> Vec<(usize, Option<Record>)> {
        let mut changes = Vec::new();
        for ((owner, name), usage) in self.0 {
            let record = &mut records[owner];
            let is_own = usage.is_defined || modules.contains(&name.to_lowercase());
            let is_language = words::standing(&record.value) == Some(Standing::Language);
            let is_guess = record.kind != PrivateKind::Term && !record.shared;
            let identifier = Needle::new(Rule::Identifier, &name);
            let (why, needles) = match usage.foreign {
                _ if is_guess
                    && usage.is_whole
                    && (usage.is_used || usage.is_defined)
                    && (record.kind != PrivateKind::Company || !is_own) =>
                {
                    narrow(record);
                    changes.push((owner, None));
                    continue;
                }
                _ if is_language && usage.is_whole && (usage.is_member || !name.contains(char::is_uppercase)) => {
                    let calls = [format!(".{name}("), format!("def {name}("), format!("fn {name}(")]
                        .map(|call| Needle::new(Rule::Exact, call));
                    let in_code = (!modules.contains(&name.to_lowercase())).then(|| identifier.within(Reach::Code));
                    (
                        "is a word of the language, and is left alone in code".to_owned(),
                        calls.into_iter().chain(in_code).collect(),
                    )
                }
                Some((module, path)) => {
                    let needle =
                        if usage.is_whole { Needle::new(Rule::Exact, format!("{path}{name}")) } else { identifier };
                    (format!("is a name in the API of `{module}`"), vec![needle])
                }
                None if !is_own
                    && usage.is_used
                    && name.contains(char::is_lowercase)
                    && (is_language || usage.is_member && name.starts_with("__")) =>
                {
                    ("is used by the code and defined nowhere in it".to_owned(), vec![identifier])
                }
                None => continue,
            };
            changes.push((owner, Some(kept(&name, why).with(needles))));
        }
        changes
    }
}

/// From everywhere, to documents, comments and the places where only a handle stands.
fn narrow(record: &mut Record) {
    for needle in record.needles.iter_mut().filter(|needle| needle.context == 0) {
        needle.reach = Reach::Prose;
    }
    let contexts: Vec<_> = crate::discover::people::handle_contexts(&record.value)
        .filter(|context| !record.needles.contains(context))
        .collect();
    record.needles.extend(contexts);
    record.unguarded = true;
    record.risk = Some("It is also an identifier, so it is replaced only in documents, comments and home folders. Make it a term to replace it everywhere.".into());
}
