//! The static checks, and the caches that make repeating them cheap.
//!
//! `.taskwright/checks/` holds each task's findings, and an empty file for each workspace that passed the leak gate.
//! Findings quote the task, so those of a task with a leak are never stored.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use taskwright_audit::{Audit, PromptReview, unfinished};
use taskwright_library::files;
use taskwright_library::task_folder::{RUBRIC, TASK_FILE};
use taskwright_model::{Bundle, Digest, Finding, Gate, Leak, Outgoing, Result, Tree, tags, text};

use super::Studio;
use crate::api::operations;

operations! {
    review_prompt(id: String, prompt: String) -> PromptReview;
}

/// Another release may find other things.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
struct Checked {
    key: Digest,
    findings: Vec<Finding>,
}

impl Studio {
    /// All that can be found without running anything, before waivers.
    pub fn static_findings(&self, bundle: &Bundle) -> Result<Vec<Finding>> {
        let task_toml = self.own_text(&bundle.id, TASK_FILE)?;
        let vocabulary = tags::vocabulary(&self.library.settings().map(|settings| settings.tags).unwrap_or_default());
        let gate_key = Digest::of_value(&(RELEASE, self.gate_state()?, &bundle.kept));
        let prompt = &bundle.agent.prompt;
        let rubric_toml = self.own_text(&bundle.id, RUBRIC)?;
        let key = Digest::of_value(&(gate_key, bundle.digests(), prompt, &task_toml, rubric_toml, &vocabulary));
        // An id may itself be a private name.
        let cache = self.checks_dir().join(format!("{}.json", Digest::of(&bundle.id).short()));
        if let Ok(Some(checked)) = files::read_json::<Checked>(&cache)
            && checked.key == key
        {
            return Ok(checked.findings);
        }

        let (leaks, audit) = rayon::join(|| self.leaks_in(bundle, gate_key), || audit_of(bundle));
        let leaks = leaks?;
        let mut findings: Vec<_> = leaks.iter().map(Leak::finding).collect();
        findings.extend(audit?.findings(prompt));
        findings.extend(taskwright_judge::lint(&bundle.grader.rubric));
        findings.extend(unfinished(bundle, &vocabulary, &task_toml));
        let checked = Checked { key, findings };
        // A studio on a read-only disk can still be checked.
        let _ = match serde_json::to_vec(&checked) {
            Ok(json) if leaks.is_empty() => files::write_unsynced(&cache, json),
            _ => files::remove(&cache),
        };
        Ok(checked.findings)
    }

    /// What to underline in a prompt that is being typed, and the map from it to the tests.
    pub fn review_prompt(&self, id: &str, prompt: &str) -> Result<PromptReview> {
        let bundle = Bundle::from(self.library.task(id)?);
        Ok(audit_of(&bundle)?.review(prompt, &bundle.grader.rubric))
    }

    fn checks_dir(&self) -> PathBuf {
        self.library.cache_dir().join("checks")
    }

    fn own_text(&self, id: &str, name: &str) -> Result<String> {
        Ok(files::read_text(self.library.own(&self.library.task_dir(id)?.join(name))?)?.unwrap_or_default())
    }

    /// The workspace is most of a task and seldom changes, so the gate reads it once.
    fn leaks_in(&self, bundle: &Bundle, gate_key: Digest) -> Result<Vec<Leak>> {
        let passed = Digest::of_value(&(gate_key, bundle.agent.workspace.digest()));
        let passed = self.checks_dir().join("clean").join(passed.to_string());
        let mut unread = bundle.clone();
        if passed.exists() {
            unread.agent.workspace = Tree::default();
        }
        let mut leaks = self.gate(&bundle.kept)?.leaks(&unread.files()?)?;
        if !leaks.iter().any(|leak| leak.file.starts_with("workspace/")) {
            let _ = files::write_unsynced(&passed, "");
        }
        // The gate read the values in these files, and not their lines.
        for leak in leaks.iter_mut().filter(|leak| [TASK_FILE, RUBRIC].contains(&leak.file.as_str())) {
            let source = self.own_text(&bundle.id, &leak.file)?;
            let shown = leak.text.split(['…', '*', '•']).next().filter(|start| !start.is_empty());
            leak.line = shown.and_then(|start| source.find(start)).map(|offset| text::line_at(&source, offset));
        }
        Ok(leaks)
    }
}

/// Kept in memory for the task that was asked about last, which is the one that the author is typing in.
fn audit_of(bundle: &Bundle) -> Result<Arc<Audit>> {
    static LAST: Mutex<Option<(Digest, Arc<Audit>)>> = Mutex::new(None);
    let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
    let key = Digest::of_value(&(bundle.agent.digest(), bundle.grader.digest()));
    if let Some((_, audit)) = last().as_ref().filter(|(known, _)| *known == key) {
        return Ok(audit.clone());
    }
    let audit = Arc::new(Audit::of(bundle)?);
    *last() = Some((key, audit.clone()));
    Ok(audit)
}
