//! Suites: their coverage, and the leaderboard.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use taskwright_library::files;
use taskwright_library::task_folder::{PROMPT, SOLUTION, check_name};
use taskwright_model::{Cleared, Error, Result, SuiteSettings, TaskStatus, Tree, Verdict, tags, text};
use taskwright_report::{Coverage, Report, SuiteTask, TaskTrials, Uncounted};

use super::Studio;
use crate::api::operations;

/// The k of best of k and pass@k, unless another is asked for.
pub const USUAL_K: usize = 3;

operations! {
    suite_coverage(suite: Option<String>) -> Coverage;
    report(suite: Option<String>, by: Option<String>) -> Report;
    write_report(suite: Option<String>, by: Option<String>, out: PathBuf) -> Vec<PathBuf>;
}

impl Studio {
    /// A suite, or with no name every task that is not archived.
    pub fn suite(&self, name: &Option<String>) -> Result<SuiteSettings> {
        let Some(name) = name else {
            return Ok(SuiteSettings { tasks: self.chosen_tasks(&[])?, ..SuiteSettings::default() });
        };
        let mut suite = self.settings()?.suites.remove(name).ok_or_else(|| no_suite(name))?;
        if !suite.tasks.is_empty() {
            let in_settings = |error: Error| error.in_file(self.library.settings_file());
            suite.tasks = self.chosen_tasks(&suite.tasks).map_err(in_settings)?;
        }
        Ok(suite)
    }

    /// Adds tasks to a suite, which is made if it is new, or takes them out.
    pub fn change_suite(&self, name: &str, add: &[String], remove: &[String]) -> Result<SuiteSettings> {
        check_name("a suite's name", name)?;
        let _writing = self.library.lock_for_writing()?;
        let mut settings = self.settings()?;
        if !remove.is_empty() && !settings.suites.contains_key(name) {
            return Err(no_suite(name));
        }
        let suite = settings.suites.entry(name.into()).or_default();
        suite.tasks.retain(|id| !remove.contains(id) && !add.contains(id));
        suite.tasks.extend_from_slice(add);
        let suite = suite.clone();
        self.library.save_settings(&settings)?;
        Ok(suite)
    }

    /// A task that cannot be read counts as one without tags.
    pub fn suite_coverage(&self, suite: &Option<String>) -> Result<Coverage> {
        let (suite, vocabulary) = (self.suite(suite)?, self.tag_vocabulary()?);
        let task = |id: &String| {
            let text = |path| self.read_own_text(id, path).unwrap_or_default();
            let tags = self.library.task_file(id).map(|file| tags::canonical(&file.tags, &vocabulary));
            SuiteTask { id: id.clone(), tags: tags.unwrap_or_default(), prompt: text(PROMPT), solution: text(SOLUTION) }
        };
        Ok(Coverage::of(&suite.tasks.par_iter().map(task).collect::<Vec<_>>(), &vocabulary, &suite.target))
    }

    fn read_own_text(&self, id: &str, path: &str) -> Option<String> {
        files::read_text(self.library.own(&self.library.task_dir(id).ok()?.join(path)).ok()?).ok()?
    }

    pub fn report(&self, suite: &Option<String>, by: &Option<String>) -> Result<Report> {
        self.report_at(USUAL_K, suite, by)
    }

    /// Counts every trial that ran on a sound task as it stands, under whichever settings.
    pub fn report_at(&self, k: usize, suite: &Option<String>, by: &Option<String>) -> Result<Report> {
        let by = by.as_ref().map(|tag| self.known_tag(tag)).transpose()?;
        let ids = self.suite(suite)?.tasks;
        let statuses = if ids.is_empty() { Vec::new() } else { self.statuses(&ids)? };
        let tasks: Vec<_> = statuses.into_par_iter().map(|status| self.counted(status)).collect::<Result<_>>()?;
        let left_out = tasks.iter().filter_map(|task| task.as_ref().err().cloned()).collect();
        let tasks: Vec<_> = tasks.into_iter().flatten().collect();
        Ok(Report { suite: suite.clone(), left_out, ..Report::of(&tasks, by.as_deref(), k) })
    }

    fn counted(&self, status: TaskStatus) -> Result<Result<TaskTrials, Uncounted>> {
        let TaskStatus { id, tags, verdict, .. } = status;
        if matches!(verdict, Verdict::Broken | Verdict::Draft) {
            return Ok(Err(Uncounted { id, reason: format!("its verdict is {verdict}") }));
        }
        let digests = taskwright_model::Bundle::from(self.library.task(&id)?).digests();
        let mut trials = self.trials_of(&id)?;
        trials.retain(|trial| trial.digests == digests);
        Ok(Ok(TaskTrials { tags, trials }))
    }

    fn known_tag(&self, tag: &str) -> Result<String> {
        let vocabulary = self.tag_vocabulary()?;
        let known = || vocabulary.keys().map(String::as_str).chain(["domain"]);
        known().find(|known| known.eq_ignore_ascii_case(tag)).map(Into::into).ok_or_else(|| {
            let nearest = text::nearest(tag, known()).unwrap_or_default();
            let all = known().collect::<Vec<_>>().join(", ");
            Error::invalid(format!("there is no tag `{tag}`"))
                .hint(format!("Did you mean `{nearest}`? The tags are {all}."))
        })
    }

    pub fn write_report(&self, suite: &Option<String>, by: &Option<String>, out: &Path) -> Result<Vec<PathBuf>> {
        self.save_report(&self.report(suite, by)?, out)
    }

    /// Writes `report.html`, `report.csv` and `report.json` into `out`. A report is made to be shared, so it is gated.
    pub fn save_report(&self, report: &Report, out: &Path) -> Result<Vec<PathBuf>> {
        let json = serde_json::to_vec_pretty(report).map_err(Error::internal)?;
        let pages =
            [("report.html", report.to_html()?.into_bytes()), ("report.csv", report.to_csv()?), ("report.json", json)];
        let pages = Cleared::through(&self.gate(&[])?, Tree::of(pages)?)?;
        pages.iter().try_for_each(|(path, entry)| files::write_atomic(&path.under(out), entry.blob.read()?))?;
        Ok(pages.paths().map(|path| path.under(out)).collect())
    }
}

fn no_suite(name: &str) -> Error {
    Error::not_found(format!("there is no suite `{name}`"))
        .hint(format!("Make it with `taskwright suite add {name} ID...`."))
}
