//! Private packages that travel inside a source, and so come under its map.

use taskwright_library::files::Staged;
use taskwright_model::{Error, Job, Result, Tree};
use taskwright_snapshot::{LeftOut, Place, Repository, Wanted, is_test_path, vendor, vendored_folder};

use super::{Revision, Source, Vault, Vendored};

impl Vault {
    /// Adds the package at `place` to the source's head, and to every commit that is taken from now on.
    pub fn vendor(&self, name: &str, dependency: &str, place: &Place, job: &Job) -> Result<Source> {
        let _changing = self.lock()?;
        let mut source = self.source(name)?;
        let (old, scratch) = (self.head_tree(&source)?, Staged::beside(&self.dir(&source))?);
        if !dependency.contains(char::is_alphanumeric) || !is_named_in(old.reveal(), dependency)? {
            return Err(Error::not_found(format!("no manifest of `{}` names `{dependency}`", source.name))
                .hint("Spell the dependency as the manifest does."));
        }
        let store = taskwright_library::Store::new(scratch.path().join("store"));
        let taken = place.take(&Wanted::default(), &store, scratch.path(), job)?;
        let (folder, mut package) = (vendored_folder(dependency), taken.imported.tree);
        let mut left_out = taken.imported.left_out;
        // The project's test runner would collect them.
        package.retain(|path, _| {
            let is_test = is_test_path(&path.to_text()) && !path.to_text().starts_with("src/");
            left_out.extend(
                is_test.then(|| LeftOut { path: path.to_string(), reason: "a vendored package's own test".into() }),
            );
            !is_test
        });
        let tree = vendor(old.reveal(), dependency, &package).map_err(|error| error.in_file(&place.location))?;

        let mut head = Revision { tree: self.store(&source).put(&tree)?, ..source.head_revision().clone() };
        head.left_out.retain(|left| !left.path.starts_with(&format!("{folder}/")));
        head.left_out
            .extend(left_out.into_iter().map(|left| LeftOut { path: format!("{folder}/{}", left.path), ..left }));
        source.set_head(head);
        source.vendored.retain(|known| known.name != dependency);
        source.vendored.push(Vendored { name: dependency.to_owned(), tree: self.store(&source).put(&package)? });
        let history = taken.repository.as_ref().map(|found| found.history(None, job)).transpose()?.unwrap_or_default();
        source.meet(history.people, taken.repository.iter().flat_map(Repository::remotes));
        self.save(&source)?;
        Ok(source)
    }

    pub(super) fn with_vendored(&self, source: &Source, tree: Tree) -> Result<Tree> {
        let add =
            |tree: Tree, package: &Vendored| vendor(&tree, &package.name, self.tree(source, package.tree)?.reveal());
        source.vendored.iter().try_fold(tree, add)
    }
}

fn is_named_in(tree: &Tree, dependency: &str) -> Result<bool> {
    let plain = |text: &str| text.to_lowercase().replace('_', "-");
    let artifact = plain(dependency.rsplit(':').next().unwrap_or(dependency));
    let is_manifest = |name: &str| {
        ["package.json", "go.mod", "Gemfile", "pom.xml", "setup.py", "setup.cfg"].contains(&name)
            || [".toml", ".txt", ".gemspec", ".gradle", ".kts"].iter().any(|ending| name.ends_with(ending))
    };
    for (_, entry) in tree.iter().filter(|(path, _)| is_manifest(&path.file_name())) {
        if plain(&entry.blob.read_text()?).contains(&artifact) {
            return Ok(true);
        }
    }
    Ok(false)
}
