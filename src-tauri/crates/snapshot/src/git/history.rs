//! Commits, and what a whole history tells: its people, its ids and its versions.

use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;
use serde::Serialize;
use taskwright_model::{Job, Result};
use ts_rs::TS;

use super::{Objects, Repository};
use crate::Person;
use crate::conventions::pattern;

static TRAILER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?im)^\s*(?:[a-z-]+-by|cc|author):\s*(.+<.+>)"));
static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:v?\d+$|[\w/@.-]*?\d+\.\d+[\w.+-]*$)"));

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: String,
    pub(crate) tree: String,
    pub(crate) parents: Vec<String>,
    author: Signature,
    committer: Signature,
    pub message: String,
}

#[derive(Clone, Debug, Default)]
struct Signature {
    name: String,
    email: String,
    seconds: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct CommitSummary {
    pub id: String,
    pub subject: String,
    pub author: String,
    /// `YYYY-MM-DD`, in UTC.
    pub date: String,
}

/// What every branch and tag leads to.
#[derive(Default)]
pub struct History {
    pub commit_ids: Vec<String>,
    /// Busiest first.
    pub people: Vec<Person>,
}

impl Commit {
    pub(crate) fn read(objects: &mut dyn Objects, id: &str) -> Result<Option<Self>> {
        Ok(objects.read(id)?.and_then(|raw| Self::parse(id, &raw)))
    }

    fn parse(id: &str, raw: &[u8]) -> Option<Self> {
        // A commit that is not UTF-8 is nearly always Latin-1, which is also what git assumes.
        let text = raw.to_str().map_or_else(|_| raw.iter().copied().map(char::from).collect(), str::to_owned);
        let (header, message) = text.split_once("\n\n").unwrap_or((&text, ""));
        let field = |name: &'static str| header.lines().filter_map(move |line| line.strip_prefix(name));
        let ids = |name| field(name).filter(|id| id.bytes().all(|digit| digit.is_ascii_hexdigit())).map(str::to_owned);
        let signature = |name| field(name).next().and_then(Signature::parse).unwrap_or_default();
        Some(Self {
            id: id.to_owned(),
            tree: ids("tree ").next()?,
            parents: ids("parent ").collect(),
            author: signature("author "),
            committer: signature("committer "),
            message: message.to_owned(),
        })
    }

    pub fn short_id(&self) -> &str {
        &self.id[..self.id.len().min(10)]
    }

    pub fn subject(&self) -> &str {
        self.message.trim_start().lines().next().unwrap_or_default().trim()
    }

    pub fn summary(&self) -> CommitSummary {
        let time = jiff::Timestamp::from_second(self.author.seconds).unwrap_or_default();
        let (id, subject, author) = (self.id.clone(), self.subject().to_owned(), self.author.name.clone());
        CommitSummary { id, subject, author, date: time.strftime("%Y-%m-%d").to_string() }
    }

    fn people(&self) -> HashSet<(String, String)> {
        let trailers = TRAILER.captures_iter(&self.message).filter_map(|found| Signature::parse(&found[1]));
        let everyone = [self.author.clone(), self.committer.clone()].into_iter().chain(trailers);
        everyone
            .map(|one| (one.name, one.email))
            .filter(|(name, email)| !name.is_empty() || !email.is_empty())
            .collect()
    }
}

impl Signature {
    /// `NAME <EMAIL> SECONDS ZONE`, where the time is optional.
    fn parse(line: &str) -> Option<Self> {
        let (name, rest) = line.split_once('<')?;
        let (email, time) = rest.split_once('>')?;
        let seconds = time.split_whitespace().next().and_then(|seconds| seconds.parse().ok()).unwrap_or(0);
        Some(Self { name: name.trim().to_owned(), email: email.trim().to_owned(), seconds })
    }
}

impl Repository {
    /// `start` and its ancestors, newest first. A shallow history simply ends.
    pub fn log(&self, start: &Commit) -> Result<impl Iterator<Item = Result<Commit>> + use<>> {
        Walk::from(self.objects()?, [start.id.clone()])
    }

    pub fn history(&self, also: Option<&Commit>, job: &Job) -> Result<History> {
        let mut objects = self.objects()?;
        let mut tips: Vec<_> = objects.references()?.into_iter().map(|(_, id)| id).collect();
        tips.extend(also.map(|commit| commit.id.clone()));
        let (mut commit_ids, mut counts) = (Vec::new(), BTreeMap::new());
        for commit in Walk::from(objects, tips)? {
            job.go_on()?;
            let commit = commit?;
            commit.people().into_iter().for_each(|person| *counts.entry(person).or_insert(0) += 1);
            commit_ids.push(commit.id);
        }
        let mut people: Vec<_> =
            counts.into_iter().map(|((name, email), commits)| Person { name, email, commits }).collect();
        people.sort_by_key(|person| std::cmp::Reverse(person.commits));
        Ok(History { commit_ids, people })
    }

    /// The nearest tag that looks like a version, on `commit` or before it. A later tag is never seen.
    pub fn version_tag(&self, commit: &Commit) -> Result<Option<String>> {
        let mut references = self.objects()?.references()?;
        // Of several tags on one commit, the shortest wins: a release over its candidates.
        references.sort_by_key(|(name, _)| (std::cmp::Reverse(name.len()), name.clone()));
        let tags = references.iter().filter_map(|(name, id)| Some((id, name.strip_prefix("refs/tags/")?)));
        let versions: HashMap<_, _> = tags.filter(|(_, tag)| VERSION.is_match(tag)).collect();
        if versions.is_empty() {
            return Ok(None);
        }
        for earlier in self.log(commit)? {
            if let Some(tag) = versions.get(&earlier?.id) {
                return Ok(Some(tag.to_string()));
            }
        }
        Ok(None)
    }
}

struct Walk {
    objects: Box<dyn Objects>,
    seen: HashSet<String>,
    /// By time, and within one second by the order in which they were met.
    order: BinaryHeap<(i64, std::cmp::Reverse<usize>)>,
    waiting: HashMap<usize, Commit>,
}

impl Walk {
    fn from(objects: Box<dyn Objects>, tips: impl IntoIterator<Item = String>) -> Result<Self> {
        let mut walk = Self { objects, seen: HashSet::new(), order: BinaryHeap::new(), waiting: HashMap::new() };
        tips.into_iter().try_for_each(|id| walk.meet(&id))?;
        Ok(walk)
    }

    fn meet(&mut self, id: &str) -> Result<()> {
        if self.seen.insert(id.to_owned())
            && let Some(commit) = Commit::read(&mut *self.objects, id)?
        {
            self.order.push((commit.committer.seconds, std::cmp::Reverse(self.seen.len())));
            self.waiting.insert(self.seen.len(), commit);
        }
        Ok(())
    }
}

impl Iterator for Walk {
    type Item = Result<Commit>;

    fn next(&mut self) -> Option<Self::Item> {
        let (_, std::cmp::Reverse(number)) = self.order.pop()?;
        let commit = self.waiting.remove(&number)?;
        Some(commit.parents.iter().try_for_each(|parent| self.meet(parent)).map(|()| commit))
    }
}
