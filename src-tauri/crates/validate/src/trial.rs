//! One trial: the agent works, its work is stored, and only then is it graded.

use taskwright_agent::{AgentRun, Assignment, Ending, atif};
use taskwright_grade::{Examination, Grader, Submission, decide};
use taskwright_judge::Record;
use taskwright_model::{
    Cleared, CriterionResult, Error, ErrorCode, FORMAT, Job, Outcome, Result, TranscriptEvent, Tree, Trial, Usage,
};
use taskwright_sandbox::Session;
use taskwright_snapshot::patch;

use crate::bench::is_graded_in_place;
use crate::criteria::{Case, is_judged};
use crate::record::{Setback, no_verdict};
use crate::{Bench, Entrant, StoredTrial, TrialFolder, TrialKind, parallel, screen, screened};

/// The reason given for a try in which the agent had a fair run.
pub const NOT_GRADED: &str = "not graded";

impl Bench<'_> {
    /// An error means that nothing could be stored. Every other fault of ours gives a trial with no verdict.
    pub fn trial(&self, kind: TrialKind, entrant: &Entrant, hint: Option<&str>, job: &Job) -> Result<StoredTrial> {
        let hint = hint.map(|hint| Cleared::through(&*self.gate, hint.to_owned())).transpose()?;
        let folder = self.evidence.new_folder(kind, &entrant.name);
        let running = folder.begin(&entrant.name)?;
        let mut stored = StoredTrial::new(self.blank_trial(entrant, &folder, running.started.clone()));
        stored.hint = hint.as_deref().cloned();

        let session = match self.work(entrant, hint.as_ref(), &folder, &mut stored, job) {
            Ok(session) => session,
            Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
            Err(error) => {
                stored.trial.grade = no_verdict(format!("the agent could not be run: {error}"));
                stored.setback = Some(Setback { worth_retrying: true });
                let events = [TranscriptEvent::Notice { text: stored.trial.grade.reason.clone() }];
                let trajectory = atif::trajectory(&folder.dir, &entrant.settings, None, &events, stored.trial.usage);
                folder.save_work(b"", "", &events, format!("{trajectory:#}\n").as_bytes())?;
                None
            }
        };
        let is_gradable = stored.setback.is_none() && kind != TrialKind::Try;
        let in_place = session.filter(|_| is_gradable);
        if in_place.is_none() {
            // From here on a kill costs nothing: the next run finds the work and grades it.
            folder.save(&stored)?;
        }
        if is_gradable {
            self.grade_and_save(&folder, &mut stored, in_place.as_ref(), job)?;
        }
        Ok(stored)
    }

    fn blank_trial(&self, entrant: &Entrant, folder: &TrialFolder, started: String) -> Trial {
        Trial {
            format: FORMAT,
            agent: entrant.name.clone(),
            grade: no_verdict(if folder.kind == TrialKind::Try { NOT_GRADED } else { "not graded yet" }),
            dir: folder.dir.clone(),
            digests: self.bundle.digests(),
            settings: entrant.settings.clone(),
            harness_version: None,
            timeout_seconds: self.shared.settings.validation.agent_timeout_seconds,
            sandbox: self.venue.prepared.used(),
            started,
            seconds: 0.0,
            turns: 0,
            usage: Usage::default(),
        }
    }

    /// Runs the agent and stores what it did. Its sandbox comes back only if the grading needs it.
    fn work(
        &self,
        entrant: &Entrant,
        hint: Option<&Cleared<String>>,
        folder: &TrialFolder,
        stored: &mut StoredTrial,
        job: &Job,
    ) -> Result<Option<Session>> {
        let in_place = is_graded_in_place(&self.bundle);
        let transcript = folder.transcript()?;
        let assignment = Assignment {
            bundle: &self.bundle,
            prepared: &self.venue.prepared,
            files: if in_place { self.grader(&Default::default(), None)?.verifier_folders() } else { Vec::new() },
            services_may_fail: self
                .evidence
                .controls()
                .ok()
                .flatten()
                .is_none_or(|record| record.services_fail_untouched),
            hint,
            gate: &*self.gate,
            hosts: &self.hosts,
            budget: &self.shared.budget,
            timeout: self.agent_timeout(),
            // The whole transcript is written again at the end, so a line lost here is lost only to a live view.
            live: &|event| drop(transcript.append(event)),
        };
        let run = entrant.agent.run(assignment, job)?;
        let trajectory = entrant.agent.trajectory(&run, &folder.dir);
        let AgentRun { ending, reply, events, turns, usage, seconds, version, log, session } = run;
        stored.trial.harness_version = version;
        (stored.trial.turns, stored.trial.usage, stored.trial.seconds) = (turns, usage, seconds);
        match ending {
            Ending::Finished => {}
            Ending::TimedOut => stored.cut_short = Some("ran out of time".to_owned()),
            Ending::OutOfTurns => stored.cut_short = Some("ran out of turns".to_owned()),
            Ending::NoVerdict { reason, worth_retrying } => {
                (stored.trial.grade, stored.setback) = (no_verdict(reason), Some(Setback { worth_retrying }));
            }
        }
        let capture = session.capture(&self.output_paths())?;
        folder.save_work(&capture.patch, &reply, &events, format!("{trajectory:#}\n").as_bytes())?;
        folder.save_agent_log(&log)?;
        stored.left_out = capture.notes;
        Ok(in_place.then_some(session))
    }

    /// Grades stored work again, side by side. The judge is asked only what it has not answered.
    pub fn regrade(&self, trials: &[&StoredTrial], job: &Job) -> Result<()> {
        let label = format!("{}: grading stored trials", self.bundle.id);
        let regrade = |stored: &&StoredTrial, job: &Job| {
            let folder = self.evidence.folder_of(&stored.trial)?;
            let _grading = folder.lock_grade()?;
            self.grade_and_save(&folder, &mut folder.finished()?, None, job)
        };
        if !is_graded_in_place(&self.bundle) {
            parallel::map(trials, self.shared.width(), &label, job, regrade)?;
        }
        Ok(())
    }

    fn grade_and_save(
        &self,
        folder: &TrialFolder,
        stored: &mut StoredTrial,
        in_place: Option<&Session>,
        job: &Job,
    ) -> Result<()> {
        stored.lift_overrides();
        match self.grade(folder, stored, in_place, job) {
            Ok(()) => {}
            Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
            Err(error) => {
                let grade = &mut stored.trial.grade;
                (grade.outcome, grade.reason) = (Outcome::NoVerdict, format!("the work could not be graded: {error}"));
                (grade.tests, grade.partial_reward, stored.ruling) = (Vec::new(), None, None);
            }
        }
        if in_place.is_some() && stored.ruling.as_ref().is_none_or(|ruling| ruling.no_verdict.is_some()) {
            stored.setback = Some(Setback { worth_retrying: false });
        }
        stored.trial.digests.grader = self.bundle.digests().grader;
        stored.settle();
        folder.save(stored)
    }

    fn grade(
        &self,
        folder: &TrialFolder,
        stored: &mut StoredTrial,
        in_place: Option<&Session>,
        job: &Job,
    ) -> Result<()> {
        let record =
            self.evidence.controls()?.ok_or_else(|| Error::internal("a trial was graded before the controls"))?;
        let grader = self.grader(&record.controls.tests, Some(record.reference_seconds))?;
        let (patch, reply) = (folder.patch()?, folder.reply()?);
        let tree = patch::apply(&self.bundle.agent.workspace, &patch)?;
        let examination = match in_place {
            Some(session) => grader.examine_in_place(session, &reply, job)?,
            None => grader.examine(Submission { tree: &tree, reply: &reply }, job)?,
        };
        folder.save_log(&screened(&*self.gate, &examination.tests.log)?)?;
        self.rule_out_the_environment(&grader, &examination, job)?;

        let mut criteria = self.checked(&examination);
        let mut spent = stored.trial.grade.judge_usage;
        if self.bundle.grader.rubric.criteria.iter().any(is_judged) {
            // A teammate with no judge keeps the answers that someone else paid for, while the rubric stays as it was.
            let keeps_all = self.shared.judge.is_err() && stored.trial.digests.grader == self.bundle.digests().grader;
            let known = |wanted: &CriterionResult| {
                let is_same =
                    |known: &&CriterionResult| known.asked == wanted.asked || (keeps_all && known.id == wanted.id);
                stored.trial.grade.criteria.iter().find(is_same).cloned()
            };
            spent += self.judge_trial(&mut criteria, folder, &tree, known, job)?;
        }
        let (grade, ruling) = decide(&record.controls.tests, &examination, criteria);
        (stored.trial.grade, stored.ruling) = (grade, Some(ruling));
        stored.trial.grade.judge_usage = spent;
        stored.trial.grade.flags.extend(stored.left_out.iter().cloned());
        screen::grade(&*self.gate, &mut stored.trial.grade)
    }

    /// Asks the judge afresh about these trials, to see whether it holds to its answers. No outcome changes.
    pub fn judge_again(&self, trials: &[Trial], job: &Job) -> Result<()> {
        let label = format!("{}: asking the judge again", self.bundle.id);
        let ask = |trial: &Trial, job: &Job| {
            let folder = self.evidence.folder_of(trial)?;
            let _grading = folder.lock_grade()?;
            let tree = patch::apply(&self.bundle.agent.workspace, &folder.patch()?)?;
            let mut criteria = self.checked(&Examination::default());
            self.judge_trial(&mut criteria, &folder, &tree, |_| None, job)?;
            let mut asked =
                self.bundle.grader.rubric.criteria.iter().zip(&criteria).filter(|(criterion, _)| is_judged(criterion));
            let unanswered = asked.find(|(_, result)| result.votes.is_empty());
            unanswered.map_or(Ok(()), |(_, result)| {
                Err(Error::new(ErrorCode::Provider, &result.reason).hint("Run `taskwright doctor`."))
            })
        };
        parallel::map(trials, self.shared.width(), &label, job, ask).map(drop)
    }

    fn judge_trial(
        &self,
        criteria: &mut [CriterionResult],
        folder: &TrialFolder,
        tree: &Tree,
        known: impl Fn(&CriterionResult) -> Option<CriterionResult>,
        job: &Job,
    ) -> Result<Usage> {
        let (patch, reply, events) = (folder.patch()?, folder.reply()?, folder.transcript()?.events()?);
        let record = Record { prompt: &self.bundle.agent.prompt, patch: &patch, transcript: &events, reply: &reply };
        let spent = self.judge(criteria, &Case { tree, record }, |_| true, &known, job)?;
        let is_fresh =
            |result: &&CriterionResult| !result.votes.is_empty() && known(result).is_none_or(|old| old.holds.is_none());
        criteria.iter().filter(is_fresh).try_for_each(|result| folder.log_judgement(result))?;
        Ok(spent)
    }

    /// Work that passes nothing may have broken the build, or the machine may have changed since the controls ran.
    /// The reference tells which.
    fn rule_out_the_environment(&self, grader: &Grader, examination: &Examination, job: &Job) -> Result<()> {
        let run = &examination.tests;
        let is_suspect =
            run.trouble.is_some() || (!run.results.is_empty() && !run.any_passed() && self.proven.get().is_none());
        if !is_suspect {
            return Ok(());
        }
        let reference = self.reference(job)?.map_err(|broken| broken.what);
        let faults = match reference {
            Ok(reference) => {
                decide(&grader.plan.expected, &self.examine_reference(grader, &reference, None, job)?, Vec::new())
                    .1
                    .faults
            }
            Err(what) => vec![what],
        };
        if let Some(fault) = faults.first() {
            return Err(Error::new(
                ErrorCode::Sandbox,
                format!("the reference no longer passes on this machine: {fault}"),
            ));
        }
        let _ = self.proven.set(());
        Ok(())
    }
}
