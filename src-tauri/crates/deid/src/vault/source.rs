//! What the vault records about one source.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use taskwright_model::{Digest, FORMAT};
pub use taskwright_snapshot::{LeftOut, OriginKind, Person, Selection};

/// A repository, folder or archive that was imported. All its revisions share one name map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub format: u32,
    /// Opaque, so that tasks can name their source without giving it away.
    pub id: String,
    pub name: String,
    /// The secret from which pseudonyms are drawn.
    pub seed: Digest,
    pub origin: Origin,
    pub selection: Selection,
    /// The tree that the latest import took. It is always among `revisions`.
    pub head: Digest,
    /// Every tree that was imported or that a task was made from.
    pub revisions: Vec<Revision>,
    /// Everyone in the history, busiest first.
    pub people: Vec<Person>,
    pub remotes: Vec<String>,
    #[serde(default)]
    pub vendored: Vec<Vendored>,
}

/// A private package that is laid into every tree of the source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vendored {
    pub name: String,
    pub tree: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub kind: OriginKind,
    /// An absolute path, or a URL without its password.
    pub location: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub tree: Digest,
    pub commit: Option<String>,
    pub subject: String,
    /// The nearest tag that looks like a version.
    pub version_tag: Option<String>,
    /// Whether this is a work tree as it stood, and not a commit.
    pub uncommitted: bool,
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<String>,
}

impl Revision {
    pub fn of(tree: Digest) -> Self {
        Self {
            tree,
            commit: None,
            subject: String::new(),
            version_tag: None,
            uncommitted: false,
            left_out: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

impl Source {
    /// The seed is random, unless a `phrase` makes it repeatable.
    pub fn new(name: &str, origin: Origin, head: Revision, phrase: Option<&str>) -> Self {
        let seed = phrase.map_or_else(|| Digest(rand::random()), |phrase| Digest::of(format!("{name}\0{phrase}")));
        Self {
            format: FORMAT,
            id: Digest::of(format!("id of {seed}")).short(),
            name: name.to_owned(),
            seed,
            origin,
            selection: Selection::default(),
            head: head.tree,
            revisions: vec![head],
            people: Vec::new(),
            remotes: Vec::new(),
            vendored: Vec::new(),
        }
    }

    pub fn head_revision(&self) -> &Revision {
        self.revision(self.head).expect("the vault refuses a source whose head is not among its revisions")
    }

    pub fn revision(&self, tree: Digest) -> Option<&Revision> {
        self.revisions.iter().find(|revision| revision.tree == tree)
    }

    /// Records a revision, unless its tree is known already.
    pub fn add(&mut self, revision: Revision) {
        if self.revision(revision.tree).is_none() {
            self.revisions.push(revision);
        }
    }

    /// Adds who and what is new. A name once known is never dropped, since old tasks may rest on its pseudonym.
    pub(super) fn meet(&mut self, people: Vec<Person>, remotes: impl IntoIterator<Item = String>) {
        let key = |person: &Person| (person.name.clone(), person.email.clone());
        let known: HashSet<_> = self.people.iter().map(key).collect();
        self.people.extend(people.into_iter().filter(|person| !known.contains(&key(person))));
        self.remotes.extend(remotes);
        self.remotes.sort();
        self.remotes.dedup();
    }

    pub fn set_head(&mut self, revision: Revision) {
        self.head = revision.tree;
        self.revisions.retain(|known| known.tree != revision.tree);
        self.revisions.push(revision);
    }
}
