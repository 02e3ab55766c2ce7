//! What `check` has to say about where a task came from.

use taskwright_library::files;
use taskwright_library::task_folder::TASK_FILE;
use taskwright_model::{Digest, Finding, FindingCode, Result, Task};
use taskwright_snapshot::shared_runs;

use super::Studio;

const MAX_RUNS_LISTED: usize = 20;

impl Studio {
    /// Says when the name check cannot be repeated here, and compares a clean-room workspace with its source.
    pub fn source_findings(&self, task: &Task) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        if let Some(id) = &task.file.source
            && self.vault().find(id)?.is_none()
        {
            let message = "The name check could not be repeated here: this vault does not hold the task's source. \
                           Secrets were still looked for.";
            findings.push(not_checked(message).mend("Check it where it was made, or run `taskwright vault restore`."));
        }
        match &task.file.clean_room_of {
            Some(source) => findings.extend(self.shared_code(task, source)?),
            // With an empty vault there is no source that it could name.
            None if task.file.tags.get("origin").is_some_and(|origin| origin == "clean-room")
                && !self.vault().sources()?.is_empty() =>
            {
                let unnamed = not_checked("The task is tagged clean-room, and names no source to be compared with.");
                findings.push(unnamed.mend("Set `clean_room_of` to the id that `taskwright source list` shows."));
            }
            None => {}
        }
        Ok(findings)
    }

    fn shared_code(&self, task: &Task, name: &str) -> Result<Vec<Finding>> {
        let Some(source) = self.vault().sources()?.into_iter().find(|source| source.id == name || source.name == name)
        else {
            let absent = not_checked("The clean-room check could not be made: this vault does not hold the source.");
            return Ok(vec![
                absent.mend("Set `clean_room_of` to an id from `taskwright source list`, or restore the vault."),
            ]);
        };
        let trees: Vec<_> = source.revisions.iter().map(|revision| revision.tree).collect();
        let key = Digest::of_value(&(task.workspace.digest(), &trees, self.gate_state()?));
        let cache = self.library.cache_dir().join("shared-code").join(&task.id);
        if let Ok(Some((known, findings))) = files::read_json::<(Digest, Vec<Finding>)>(&cache)
            && known == key
        {
            return Ok(findings);
        }

        let (map, mut runs) = (self.name_map(&source.name)?, Vec::new());
        for tree in trees {
            let original = self.vault().tree(&source, tree)?;
            runs.extend(shared_runs(&task.workspace, original.reveal(), &|text| map.rewrite_text(text))?);
        }
        runs.sort_by_key(|run| (std::cmp::Reverse(run.tokens), run.file.clone(), *run.lines.start()));
        runs.dedup();
        let more = runs.len().saturating_sub(MAX_RUNS_LISTED);
        let findings = runs.iter().take(MAX_RUNS_LISTED).map(|run| {
            let (first, last) = (run.lines.start(), run.lines.end());
            let others =
                if more > 0 { format!(" There are {more} shorter runs than those listed.") } else { String::new() };
            let message = format!("Lines {first} to {last} ({} tokens) are also in the source.{others}", run.tokens);
            Finding::new(FindingCode::SharedCode, message)
                .at(format!("workspace/{}", run.file), *first)
                .mend("Write it again from its behaviour, without the source in view.")
        });
        let findings: Vec<_> = findings.collect();
        // A studio on a read-only disk can still be checked.
        let _ = files::write_json(&cache, &(key, &findings));
        Ok(findings)
    }
}

fn not_checked(message: &str) -> Finding {
    Finding::new(FindingCode::NotChecked, message).at(TASK_FILE, None)
}
