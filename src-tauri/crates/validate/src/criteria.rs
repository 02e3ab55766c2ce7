//! Decides a rubric's criteria: by their checks, by what the judge has said before, and only then by asking it.

use std::sync::Mutex;
use std::time::Duration;

use taskwright_grade::report::both_ends;
use taskwright_grade::{Examination, Venue};
use taskwright_judge::{Record, Shell, asked};
use taskwright_model::{Criterion, CriterionResult, Error, Job, Result, Tree, Usage};
use taskwright_sandbox::{Command, Session};

use crate::Bench;

const JUDGE_COMMAND_LIMIT: Duration = Duration::from_secs(120);

pub(crate) fn is_judged(criterion: &Criterion) -> bool {
    criterion.check.is_none()
}

/// A piece of work, as a judge sees it.
pub(crate) struct Case<'a> {
    pub tree: &'a Tree,
    pub record: Record<'a>,
}

impl Bench<'_> {
    /// A result for each criterion. Those that need a judge are left undecided.
    pub(crate) fn checked(&self, examination: &Examination) -> Vec<CriterionResult> {
        let result = |criterion: &Criterion| {
            let run = examination.checks.get(&criterion.id);
            let unasked =
                || self.shared.judge.as_ref().err().cloned().unwrap_or_else(|| "the judge was not asked".into());
            CriterionResult {
                id: criterion.id.clone(),
                kind: criterion.kind,
                dimension: criterion.dimension,
                holds: run.map(|run| run.holds),
                reason: run.map_or_else(unasked, |run| run.reason.clone()),
                votes: Vec::new(),
                asked: asked(criterion, self.shared.settings.judge.as_ref()),
                overridden: None,
            }
        };
        self.bundle.grader.rubric.criteria.iter().map(result).collect()
    }

    /// Fills in the `results` that are `wanted` and need a judge, from what is `known` if it can. Gives what was spent.
    pub(crate) fn judge(
        &self,
        results: &mut [CriterionResult],
        case: &Case,
        wanted: impl Fn(&Criterion) -> bool,
        known: impl Fn(&CriterionResult) -> Option<CriterionResult>,
        job: &Job,
    ) -> Result<Usage> {
        let mut spent = Usage::default();
        let criteria = self.bundle.grader.rubric.criteria.iter().zip(results);
        for (criterion, result) in criteria.filter(|(criterion, _)| is_judged(criterion) && wanted(criterion)) {
            if let Some(known) = known(result).filter(|known| known.holds.is_some()) {
                *result = CriterionResult {
                    id: criterion.id.clone(),
                    kind: criterion.kind,
                    dimension: criterion.dimension,
                    ..known
                };
            } else if let Ok(panel) = &self.shared.judge {
                let (decided, usage) =
                    panel.decide(criterion, &case.record, &self.shell(case.tree, job), &*self.gate, job)?;
                *result = decided;
                spent += usage;
            }
        }
        Ok(spent)
    }

    /// A fresh sandbox on `tree` for a judge's commands.
    pub fn shell<'s>(&'s self, tree: &'s Tree, job: &'s Job) -> impl Shell + 's {
        WorkShell { venue: &self.venue, tree, session: Mutex::new(None), job }
    }
}

/// A sandbox on the work, without the hidden tests, that starts when the judge first uses it.
struct WorkShell<'a> {
    venue: &'a Venue,
    tree: &'a Tree,
    session: Mutex<Option<Session>>,
    job: &'a Job,
}

impl Shell for WorkShell<'_> {
    fn run(&self, command: &str) -> Result<String> {
        let mut slot = self.session.lock().map_err(Error::internal)?;
        let session = match &mut *slot {
            Some(session) => session,
            empty => {
                let session = empty.insert(self.venue.start(self.tree, Vec::new(), self.job)?);
                let _ = session.start_services(self.job)?;
                session
            }
        };
        let output = session.run(Command::new(command).merged().timeout(JUDGE_COMMAND_LIMIT), self.job)?;
        Ok(format!("The command {}.\n{}", output.exit, both_ends(&output.text(), 32 << 10)))
    }
}
