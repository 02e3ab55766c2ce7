//! Runs the trials that a set of tasks still need, side by side.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use taskwright_agent::Agent;
use taskwright_model::{AgentSettings, Error, ErrorCode, Job, Result};

use crate::heat::{Finish, Heat};
use crate::{Bench, Shared, Standing, StoredTrial, TrialKind, ValidateRequest};

/// How often resting lanes are looked at.
const TICK: Duration = Duration::from_millis(100);

/// An agent that is ready to run.
pub struct Entrant {
    pub name: String,
    pub settings: AgentSettings,
    pub agent: Agent,
}

/// `entrants` are the agents of `request`, in its order. Each finished trial is on disk before the next is chosen, so
/// a run that is killed carries on from there.
pub fn schedule(
    benches: &[Bench],
    entrants: &[Entrant],
    request: &ValidateRequest,
    shared: &Shared,
    job: &Job,
) -> Result<()> {
    let heat_of = |bench: &Bench| Standing::of(&bench.bundle, &shared.settings, &bench.evidence)?.heat(request);
    let mut heats: Vec<Heat> = benches.iter().map(heat_of).collect::<Result<_>>()?;
    let (part, (finished, results)) = (job.child(), mpsc::channel());
    let (mut running, mut done, mut failure) = (0, 0, None);
    thread::scope(|scope| {
        loop {
            if done > 0 && shared.budget.is_spent() {
                stop_paid_lanes(&mut heats, entrants, job);
            }
            while running < shared.width() && !part.is_cancelled() {
                let next =
                    heats.iter_mut().enumerate().find_map(|(task, heat)| Some((task, heat.start(Instant::now())?)));
                let Some((task, lane)) = next else { break };
                let (finished, part) = (finished.clone(), &part);
                scope.spawn(move || {
                    let run = || benches[task].trial(TrialKind::Trial, &entrants[lane], None, part);
                    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
                    let _ = finished.send((
                        task,
                        lane,
                        result.unwrap_or_else(|_| Err(Error::internal("a trial panicked"))),
                    ));
                });
                running += 1;
            }
            let remaining: usize = heats.iter().map(Heat::remaining).sum();
            if running == 0 && (remaining == 0 || part.is_cancelled()) {
                break;
            }
            job.count("Running trials", done, done + remaining);
            let Ok((task, lane, result)) = results.recv_timeout(TICK) else { continue };
            (running, done) = (running - 1, done + 1);
            match result {
                Ok(stored) => {
                    let trial = &stored.trial;
                    job.note(format!(
                        "{}, {}: {}: {}",
                        benches[task].bundle.id, trial.agent, trial.grade.outcome, trial.grade.reason
                    ));
                    heats[task].finish(lane, finish_of(&stored), Instant::now());
                }
                Err(error) if error.code == ErrorCode::Cancelled => part.cancel(),
                // The trials in flight are paid for, so they run on. No new one starts.
                Err(error) => {
                    heats[task].lanes[lane].running -= 1;
                    failure.get_or_insert(error);
                }
            }
            if failure.is_some() {
                heats.iter_mut().flat_map(|heat| &mut heat.lanes).for_each(|lane| lane.given_up = true);
            }
        }
    });
    job.go_on()?;
    failure.map_or(Ok(()), Err)
}

fn finish_of(stored: &StoredTrial) -> Finish {
    match &stored.setback {
        Some(setback) => Finish::Setback { worth_retrying: setback.worth_retrying },
        None => Finish::Done(stored.trial.grade.outcome),
    }
}

fn stop_paid_lanes(heats: &mut [Heat], entrants: &[Entrant], job: &Job) {
    let mut stopped = false;
    for heat in heats {
        for (index, _) in entrants.iter().enumerate().filter(|(_, entrant)| entrant.settings.provider.is_some()) {
            stopped |= heat.wants(&heat.lanes[index]);
            heat.lanes[index].given_up = true;
        }
    }
    if stopped {
        job.note(
            "The budget is spent, so no more paid trials start. Validate again to carry on, or raise `budget_usd`.",
        );
    }
}
