//! A change to a project, split into the tests that show it and the rest.

use taskwright_model::{Tree, TreePath};

use crate::conventions::is_test_path;

pub struct Split {
    /// The tests and fixtures that the change adds or alters.
    pub hidden: Tree,
    /// The project after the change, with those files as they were before it.
    pub solved: Tree,
    /// Tests that the change deletes. Files can only be laid over a workspace, so the deletion is part of `solved`.
    pub deleted_tests: Vec<TreePath>,
}

pub fn split(before: &Tree, after: &Tree) -> Split {
    let mut hidden = after.clone();
    hidden.retain(|path, entry| is_test_path(&path.to_text()) && before.get(path) != Some(entry));
    let mut solved = after.clone();
    for path in hidden.paths() {
        match before.get(path) {
            Some(old) => solved.insert(path.clone(), old.clone()),
            None => solved.remove(path),
        };
    }
    let deleted = before.paths().filter(|path| is_test_path(&path.to_text()) && !after.contains(path));
    Split { hidden, solved, deleted_tests: deleted.cloned().collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_solution_and_the_hidden_tests_together_are_the_commit() {
        let before =
            Tree::of([("a.py", "1"), ("tests/a.py", "1"), ("tests/same.py", "1"), ("tests/old.py", "1")]).unwrap();
        let after =
            Tree::of([("a.py", "2"), ("tests/a.py", "2"), ("tests/same.py", "1"), ("tests/new.json", "2")]).unwrap();
        let Split { hidden, mut solved, deleted_tests } = split(&before, &after);
        assert_eq!(hidden, Tree::of([("tests/a.py", "2"), ("tests/new.json", "2")]).unwrap());
        assert_eq!(solved, Tree::of([("a.py", "2"), ("tests/a.py", "1"), ("tests/same.py", "1")]).unwrap());
        assert_eq!(deleted_tests, [TreePath::new("tests/old.py").unwrap()]);
        solved.overlay(&hidden);
        assert_eq!(solved, after);
    }
}
