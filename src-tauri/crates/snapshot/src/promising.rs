//! Ranks the commits that would make good tasks: a change of moderate size, with tests that show it.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use taskwright_model::{Job, Result, text::counted};
use ts_rs::TS;

use crate::Selection;
use crate::changes::{Change, changes};
use crate::conventions::{is_test_path, pattern};
use crate::git::{Commit, CommitSummary, Objects, Repository};
use crate::import::Filter;
use crate::survey::language_of;

/// How far back to look.
pub const RANKED_COMMITS: usize = 2_000;
/// Beyond this a commit is a sweep over the project, and not one piece of work.
const MAX_FILES: usize = 60;

static FIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(fix(e[sd])?|bug|regression|crash|leak|race|deadlock|incorrect|wrong|handled?|prevent|avoid)\b|修复",
    )
});
static CHORE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(chore|style|docs?|ci|build|revert|bump|release|refactor\w*|renamed?|(re)?format\w*)\b|\b(typos?|lint\w*)\b",
    )
});

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct CommitSuggestion {
    pub commit: CommitSummary,
    /// From 0 to 100.
    pub score: u32,
    pub reasons: Vec<String>,
    pub code_files: usize,
    pub test_files: usize,
    /// Lines added and removed, outside tests.
    pub changed_lines: usize,
}

/// Best first, and among equals newest first.
pub fn promising_commits(
    repository: &Repository,
    start: &Commit,
    selection: &Selection,
    job: &Job,
) -> Result<Vec<CommitSuggestion>> {
    let (mut objects, mut suggestions) = (repository.objects()?, Vec::new());
    for (done, commit) in repository.log(start)?.take(RANKED_COMMITS).enumerate() {
        job.go_on()?;
        job.count("Reading commits", done, 0);
        let commit = commit?;
        let [parent] = &commit.parents[..] else { continue };
        let Some(parent) = Commit::read(&mut *objects, parent)? else { continue };
        let changes =
            changes(&mut *objects, [Some(parent.tree), Some(commit.tree.clone())], Filter::new(selection)?, MAX_FILES)?
                .unwrap_or_default();
        suggestions.extend(weigh(&mut *objects, &commit, &changes)?);
    }
    suggestions.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.score));
    Ok(suggestions)
}

fn weigh(objects: &mut dyn Objects, commit: &Commit, changes: &[Change]) -> Result<Option<CommitSuggestion>> {
    let (tests, mut code): (Vec<_>, Vec<_>) = changes.iter().partition(|change| is_test_path(&change.path.to_text()));
    code.retain(|change| language_of(&change.path).is_some());
    if tests.is_empty() || code.is_empty() {
        return Ok(None);
    }
    let (test_lines, _) = lines(objects, &tests)?;
    let (added, removed) = lines(objects, &code)?;
    let changed_lines = added + removed;
    if test_lines == 0 || changed_lines == 0 {
        return Ok(None);
    }
    let size = match changed_lines {
        ..4 => (5, "a tiny change, which agents may find easy"),
        4..15 => (18, "a small change"),
        15..200 => (30, "a change that fits one sitting"),
        200..600 => (15, "a large change"),
        _ => (0, "a very large change, which is hard to ask for fairly"),
    };
    let marks = [
        Some(size),
        Some(if test_lines >= 5 { (25, "its tests grow") } else { (10, "its tests change only a little") }),
        (2..=8).contains(&code.len()).then_some((15, "it spans several files")),
        (added > 0 && removed > 0).then_some((10, "it changes code that was already there")),
        FIX.is_match(commit.subject()).then_some((20, "it reads as a fix")),
        CHORE.is_match(commit.subject()).then_some((-35, "it reads as upkeep")),
        tests.iter().any(|test| test.ids[1].is_none()).then_some((-15, "it deletes tests")),
    ];
    let (points, mut reasons): (Vec<i32>, Vec<_>) =
        marks.into_iter().flatten().map(|(points, reason)| (points, reason.to_owned())).unzip();
    reasons[0] += &format!(" ({})", counted(changed_lines, "line"));
    Ok(Some(CommitSuggestion {
        commit: commit.summary(),
        score: points.iter().sum::<i32>().clamp(0, 100) as u32,
        reasons,
        code_files: code.len(),
        test_files: tests.len(),
        changed_lines,
    }))
}

/// Lines added and removed.
fn lines(objects: &mut dyn Objects, changes: &[&Change]) -> Result<(usize, usize)> {
    let (mut added, mut removed) = (0, 0);
    for change in changes {
        let [old, new] = change.read(objects)?.map(Option::unwrap_or_default);
        let counts = git2::Patch::from_buffers(&old, None, &new, None, None).and_then(|patch| patch.line_stats());
        let (_, more, fewer) = counts.unwrap_or_default();
        (added, removed) = (added + more, removed + fewer);
    }
    Ok((added, removed))
}
