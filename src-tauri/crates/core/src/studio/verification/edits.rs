//! Every replacement that the rewrite made, as the suspects for a broken test.

use std::collections::HashMap;

use rayon::prelude::*;
use taskwright_deid::review::PrivateFinding;
use taskwright_deid::verify::Edit;
use taskwright_deid::{Decision, NameMap};
use taskwright_model::{Entry, Job, Result, Tree, TreePath};

/// What a file that cannot be read becomes.
pub(super) const BLANK: &str = "a blank, or nothing";

/// In order of file and line. Secrets stay masked.
pub(super) fn edits(original: &Tree, map: &NameMap, findings: &[PrivateFinding], job: &Job) -> Result<Vec<Edit>> {
    let by_id: HashMap<_, _> = findings.iter().map(|finding| (&finding.id, finding)).collect();
    let unread = findings.iter().filter(|finding| finding.kind.is_file() && finding.decision != Some(Decision::Keep));
    let by_content: HashMap<_, _> =
        unread.filter_map(|finding| Some((original.get(&finding.first)?.blob.digest(), finding))).collect();
    let in_file = |(path, entry): (&TreePath, &Entry)| {
        job.go_on()?;
        let edit = |finding: &PrivateFinding, line, before: String, after: String| {
            let before = if finding.masked { finding.value.clone() } else { before };
            Edit {
                finding: finding.id.clone(),
                is_name: finding.kind.is_name(),
                file: path.clone(),
                line,
                before,
                after,
            }
        };
        if let Some(finding) = by_content.get(&entry.blob.digest()) {
            return Ok(vec![edit(finding, 0, path.to_string(), BLANK.into())]);
        }
        let made = map.replacements(path, &entry.blob.read()?).into_iter();
        Ok(made.filter_map(|made| Some(edit(by_id.get(&made.finding)?, made.line, made.before, made.after))).collect())
    };
    let files: Vec<Vec<_>> = original.iter().collect::<Vec<_>>().into_par_iter().map(in_file).collect::<Result<_>>()?;
    Ok(files.concat())
}

/// The replacements whose pseudonyms a log mentions, in words.
pub(super) fn mentioned_in(log: &str, edits: &[Edit]) -> Vec<String> {
    let pairs: std::collections::BTreeSet<_> = edits.iter().map(|edit| (&edit.before, &edit.after)).collect();
    let mentioned = pairs.into_iter().filter(|(_, after)| log.contains(*after));
    mentioned.map(|(before, after)| format!("`{before}` became `{after}`")).collect()
}
