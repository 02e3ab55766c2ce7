//! Whether an agent had its fair chance, so that its work may be graded.

use std::time::Duration;

use taskwright_provider::Fault;
use taskwright_provider::gateway::{Account, Halt};

/// No model is silent this long unless its provider has stalled.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ending {
    #[default]
    Finished,
    TimedOut,
    OutOfTurns,
    /// The fault is not the model's, so the work must not be graded.
    NoVerdict {
        reason: String,
        worth_retrying: bool,
    },
}

impl Ending {
    pub(crate) fn no_verdict(reason: impl ToString, worth_retrying: bool) -> Self {
        Self::NoVerdict { reason: reason.to_string(), worth_retrying }
    }

    pub(crate) fn of_fault(fault: &Fault) -> Self {
        Self::no_verdict(fault, fault.is_passing())
    }

    pub(crate) fn out_of_budget() -> Self {
        Self::no_verdict("the budget was spent before the agent had finished", false)
    }

    /// The time ran out when the provider had sent nothing for `silence`.
    pub(crate) fn timed_out(silence: Duration, timeout: Duration) -> Self {
        if silence >= LONGEST_SILENCE.min(timeout / 2) {
            Self::of_fault(&Fault::silent(silence))
        } else {
            Self::TimedOut
        }
    }

    /// How it really ended, where `self` is how the program did and `account` is what the gateway saw.
    pub(crate) fn given(self, account: &Account, needs_a_model: bool, timeout: Duration) -> Self {
        match (account.halt, &account.fault, account.left_waiting) {
            (Some(Halt::Budget), ..) => Self::out_of_budget(),
            (Some(Halt::Turns), ..) => Self::OutOfTurns,
            (_, Some(fault), _) => Self::of_fault(fault),
            (Some(Halt::Outage), ..) => Self::no_verdict("the provider kept failing", true),
            (.., Some(silence)) if self == Self::TimedOut && account.turns > 0 => Self::timed_out(silence, timeout),
            (.., Some(_)) if !account.concluded => {
                Self::no_verdict("the provider never answered the agent's last call", true)
            }
            _ if matches!(self, Self::NoVerdict { .. }) => self,
            _ if needs_a_model && account.turns == 0 => Self::no_verdict("the harness never called its model", false),
            _ => self,
        }
    }

    /// For the end of the transcript.
    pub(crate) fn remark(&self) -> Option<String> {
        match self {
            Self::Finished => None,
            Self::TimedOut => Some("The time ran out.".to_owned()),
            Self::OutOfTurns => Some("The agent used all of its turns.".to_owned()),
            Self::NoVerdict { reason, .. } => Some(format!("No verdict: {reason}.")),
        }
    }
}

/// The end of what a program printed, to follow a reason.
pub(crate) fn last_words(log: &str) -> String {
    let lines: Vec<_> = log.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let last: String = lines[lines.len().saturating_sub(3)..].join(" ").chars().take(400).collect();
    if last.is_empty() { last } else { format!(": {}", last.trim_end_matches('.')) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    fn is_graded(ending: Ending) -> bool {
        !matches!(ending, Ending::NoVerdict { .. })
    }

    #[test]
    fn time_lost_to_a_stalled_provider_is_not_the_models() {
        let waiting =
            |turns, seconds| Account { turns, left_waiting: Some(Duration::from_secs(seconds)), ..Account::default() };
        assert_eq!(Ending::TimedOut.given(&waiting(9, 20), true, HOUR), Ending::TimedOut);
        assert!(!is_graded(Ending::TimedOut.given(&waiting(9, 700), true, HOUR)));
        assert!(!is_graded(Ending::TimedOut.given(&waiting(0, 20), false, HOUR)));
        assert!(!is_graded(Ending::Finished.given(&waiting(9, 20), true, HOUR)));
    }

    #[test]
    fn only_a_command_may_do_without_its_model() {
        assert!(is_graded(Ending::Finished.given(&Account::default(), false, HOUR)));
        assert!(!is_graded(Ending::Finished.given(&Account::default(), true, HOUR)));
        assert!(!is_graded(Ending::TimedOut.given(&Account::default(), true, HOUR)));
    }
}
