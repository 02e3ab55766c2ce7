//! What a commit changes, found without reading the files that it leaves alone.

use std::collections::BTreeSet;

use taskwright_model::{Entry, Error, ErrorCode, Job, Result, Tree, TreePath};

use crate::Selection;
use crate::git::{Commit, Listed, Listing, Objects, Repository};
use crate::import::Filter;

const MAX_SHOWN_FILES: usize = 2_000;
const MAX_READ_BYTES: u64 = 1 << 20;

pub(crate) struct Change {
    pub path: TreePath,
    /// Git's ids for the content before and after.
    pub ids: [Option<String>; 2],
}

impl Change {
    /// The content before and after. A line stands in for one that is huge, or that a partial clone lacks.
    pub fn read(&self, objects: &mut dyn Objects) -> Result<[Option<Vec<u8>>; 2]> {
        let mut read = |id: &String| -> Result<_> {
            let is_small = objects.size(id)?.is_some_and(|size| size <= MAX_READ_BYTES);
            let bytes = if is_small { objects.read(id)? } else { None };
            Ok(bytes.unwrap_or_else(|| format!("[{id} is over 1 MB, or is not in this clone]\n").into_bytes()))
        };
        let [old, new] = self.ids.each_ref().map(|id| id.as_ref().map(&mut read).transpose());
        Ok([old?, new?])
    }
}

/// The files that `commit` changes, before and after, for showing.
pub fn changed_files(repository: &Repository, commit: &Commit, selection: &Selection, job: &Job) -> Result<[Tree; 2]> {
    let parent = (!commit.parents.is_empty()).then(|| repository.parent_of(commit)).transpose()?;
    let (mut objects, trees) = (repository.objects()?, [parent.map(|parent| parent.tree), Some(commit.tree.clone())]);
    let changes = changes(&mut *objects, trees, Filter::new(selection)?, MAX_SHOWN_FILES)?.ok_or_else(|| {
        Error::new(ErrorCode::Limit, format!("{} changes more than {MAX_SHOWN_FILES} files", commit.short_id()))
            .hint("Read it with `git show`.")
    })?;
    let mut sides = [Tree::default(), Tree::default()];
    for change in changes {
        job.go_on()?;
        for (side, bytes) in sides.iter_mut().zip(change.read(&mut *objects)?) {
            if let Some(bytes) = bytes {
                side.insert(change.path.clone(), Entry::file(bytes));
            }
        }
    }
    Ok(sides)
}

/// The selected files that differ between two trees. Absent when there are more than `most`.
pub(crate) fn changes(
    objects: &mut dyn Objects,
    trees: [Option<String>; 2],
    mut filter: Filter,
    most: usize,
) -> Result<Option<Vec<Change>>> {
    let (mut folders, mut changes) = (vec![(Vec::new(), trees)], Vec::new());
    while let Some((folder, [old, new])) = folders.pop() {
        let mut list = |id: Option<String>| id.map_or(Ok(None), |id| Listing::read(objects, &id));
        let (old, new) = (list(old)?.unwrap_or_default().0, list(new)?.unwrap_or_default().0);
        let differing: BTreeSet<_> =
            old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name)).collect();
        for name in differing {
            let path = [&folder[..], name].concat();
            let ids = |wanted: fn(&Listed) -> bool| {
                [&old, &new].map(|side| side.get(name).filter(|listed| wanted(listed)).map(|listed| listed.id.clone()))
            };
            let (inner, files) = (ids(Listed::is_folder), ids(|listed| !listed.is_folder() && !listed.is_submodule()));
            if inner != [None, None] && filter.enter(&path) {
                folders.push(([&path[..], b"/"].concat(), inner));
            }
            if files != [None, None] {
                changes.extend(filter.take(&path).map(|path| Change { path, ids: files }));
            }
        }
        if changes.len() + folders.len() > most {
            return Ok(None);
        }
    }
    Ok(Some(changes))
}
