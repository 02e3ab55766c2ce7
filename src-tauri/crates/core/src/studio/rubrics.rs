//! Help with writing a rubric and a prompt.

use taskwright_judge::{Language, Panel, RubricTemplate, Suggested};
use taskwright_model::{Criterion, Error, Finding, Job, Outcome, Result, Rubric};
use taskwright_validate::{TrialKind, TrialState};

use super::Studio;
use super::reviews::failures_of;
use crate::api::operations;

const TRIALS_TO_DRAFT_FROM: usize = 3;

operations! {
    rubric_templates() -> Vec<RubricTemplate>;
    lint_rubric(rubric: Rubric) -> Vec<Finding>;
    draft_criteria(id: String) with job -> Suggested<Vec<Criterion>>;
    restate_prompt(id: String, role: String, language: Language) with job -> Suggested<String>;
}

impl Studio {
    pub fn rubric_templates(&self) -> Result<Vec<RubricTemplate>> {
        taskwright_judge::templates()
    }

    pub fn lint_rubric(&self, rubric: &Rubric) -> Result<Vec<Finding>> {
        Ok(taskwright_judge::lint(rubric))
    }

    /// Criteria drafted from the newest failed or ungraded trials. Nothing is saved.
    pub fn draft_criteria(&self, id: &str, job: &Job) -> Result<Suggested<Vec<Criterion>>> {
        let (task, panel) = (self.library.task(id)?, self.panel()?);
        let rows = self.trial_list(id)?.into_iter().filter(|row| {
            let is_finished = matches!(row.state, TrialState::Current | TrialState::Stale);
            is_finished && (row.kind == TrialKind::Try || row.outcome == Some(Outcome::Fail))
        });
        let trials: Vec<_> =
            rows.take(TRIALS_TO_DRAFT_FROM).map(|row| self.trial_record(&row.dir)).collect::<Result<_>>()?;
        if trials.is_empty() {
            return Err(Error::not_found(format!("`{id}` has no failed or ungraded trial to learn from"))
                .hint(format!("Run an agent on it first: `taskwright try {id}`.")));
        }
        let records: Vec<_> =
            trials.iter().map(|it| (it.for_judge(&task.prompt), failures_of(&it.trial.grade))).collect();
        job.step("Drafting criteria");
        panel.draft_criteria(&task.rubric, &records, &self.gate(&task.file.kept)?, job)
    }

    /// The prompt in the casual voice of `role`. Nothing is saved.
    pub fn restate_prompt(&self, id: &str, role: &str, language: &Language, job: &Job) -> Result<Suggested<String>> {
        let (task, panel) = (self.library.task(id)?, self.panel()?);
        if task.prompt.trim().is_empty() {
            return Err(Error::invalid(format!("`{id}` has no prompt to restate")).hint("Write a first version."));
        }
        let guide = self.role_guides()?.into_iter().find(|guide| guide.role.eq_ignore_ascii_case(role));
        let voice = format!("{role}. {}", guide.map(|guide| guide.asks).unwrap_or_default());
        job.step("Restating the prompt");
        panel.restate(&task.prompt, &voice, *language, &self.gate(&task.file.kept)?, job)
    }

    pub(super) fn panel(&self) -> Result<Panel> {
        let judge = self.settings()?.judge.ok_or_else(|| {
            let missing = Error::invalid("no judge is set up, and this needs a model");
            missing.in_file(self.library.settings_file()).hint("Add a [judge] table with a provider and a model.")
        })?;
        Panel::new(&judge, &self.budget()?, |provider| self.endpoint(provider))
    }
}
