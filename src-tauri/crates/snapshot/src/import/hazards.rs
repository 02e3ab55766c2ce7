//! What a tree holds that would behave otherwise on another machine.

use std::collections::BTreeMap;
use std::path::Path;

use bstr::ByteSlice;
use taskwright_model::{FileMode, Result, Tree, TreePath};

use crate::disk::folders_above;

const MAX_LINKS_FOLLOWED: usize = 40;

pub(super) fn warnings(tree: &Tree) -> Result<Vec<String>> {
    let mut links = BTreeMap::new();
    for (path, entry) in tree.iter().filter(|(_, entry)| entry.mode == FileMode::Link) {
        links.insert(path.as_bytes(), entry.blob.read()?.into_owned());
    }
    let leaving = links.iter().filter(|(path, _)| leaves(path, &links)).map(|(path, text)| {
        let (path, text) = (path.as_bstr(), text.as_bstr());
        format!("The link `{path}` leaves the tree, for `{text}`. Only its text is stored.")
    });
    Ok(leaving.chain(case_twins(tree)).collect())
}

/// Follows `path` on paper, through the tree's own links. One that loops or dangles does not leave.
fn leaves(path: &[u8], links: &BTreeMap<&[u8], Vec<u8>>) -> bool {
    let mut ahead: Vec<&[u8]> = path.rsplit_str("/").collect();
    let (mut here, mut followed) = (Vec::new(), 0);
    while let Some(part) = ahead.pop().filter(|_| followed < MAX_LINKS_FOLLOWED) {
        match part {
            b"" | b"." => {}
            b".." if here.pop().is_none() => return true,
            b".." => {}
            name => {
                here.push(name);
                let Some(text) = links.get(&here.join(&b'/')[..]) else { continue };
                if text.starts_with(b"/") || text.get(1) == Some(&b':') {
                    return true;
                }
                here.pop();
                ahead.extend(text.rsplit_str("/"));
                followed += 1;
            }
        }
    }
    false
}

/// A warning for each set of files or folders whose names differ only in letter case.
pub fn case_twins<'a>(tree: &'a Tree) -> Vec<String> {
    let mut names: Vec<_> = folders_above(tree.paths().map(TreePath::as_bytes)).into_iter().collect();
    names.extend(tree.paths().map(TreePath::as_bytes));
    let folded = |path: &&'a [u8]| {
        let (folder, name) = path.split_at(path.rfind("/").map_or(0, |slash| slash + 1));
        (folder, name.to_lowercase())
    };
    names.sort_unstable();
    names.dedup();
    names.sort_by_cached_key(folded);
    let warning = |twins: &[&[u8]]| {
        let names: Vec<_> = twins.iter().map(|name| format!("`{}`", name.as_bstr())).collect();
        format!("{} differ only in letter case, so they collide on a case-blind disk.", names.join(" and "))
    };
    names.chunk_by(|a, b| folded(a) == folded(b)).filter(|twins| twins.len() > 1).map(warning).collect()
}

/// Whether the disk that holds `dir` takes `A` and `a` for one name, as macOS and Windows do by default.
pub fn is_case_blind(dir: &Path) -> bool {
    tempfile::Builder::new().prefix(".tmp-case").tempfile_in(dir).is_ok_and(|probe| {
        let name = probe.path().file_name().unwrap_or_default();
        dir.join(name.to_ascii_uppercase()).exists()
    })
}
