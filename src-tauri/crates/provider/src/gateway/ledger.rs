//! What the gateway saw. Harnesses hide outages behind exit status 0, so faults are decided from this alone.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use taskwright_model::{TranscriptEvent, Usage};

use crate::{Answer, Fault, ToolOutput};

/// Faults in a row that end a trial. Once turns have been paid for, an outage is worth waiting out for longer.
const PATIENCE_AT_FIRST: u32 = 3;
const PATIENCE_LATER: u32 = 6;
/// A harness that has not asked again this long after a broken stream is hanging.
const RETRY_WINDOW: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default)]
pub struct Account {
    pub usage: Usage,
    /// Answers to the agent, without its harness's housekeeping.
    pub turns: u32,
    /// Whether the last turn called no tool, so that the model had finished.
    pub concluded: bool,
    /// Whether any call said how hard the model should think.
    pub saw_effort: bool,
    /// A fault from which the agent has not recovered.
    pub fault: Option<Fault>,
    /// If the agent left its last call unanswered: how long the provider had sent nothing.
    pub left_waiting: Option<Duration>,
    /// Set once there is no point in letting the agent run on.
    pub halt: Option<Halt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Budget,
    Turns,
    Outage,
}

#[derive(Default)]
pub struct Ledger {
    account: Account,
    events: Vec<TranscriptEvent>,
    /// Tool calls whose results have not come by yet.
    awaited: HashSet<String>,
    faults_in_a_row: u32,
    fault_was_in_a_turn: bool,
    broke_off: Option<Instant>,
    refused_hosts: HashSet<String>,
}

impl Ledger {
    pub fn account(&self) -> Account {
        let hangs = self.broke_off.is_some_and(|time| time.elapsed() > RETRY_WINDOW);
        Account { halt: self.account.halt.or(hangs.then_some(Halt::Outage)), ..self.account.clone() }
    }

    pub fn take_events(&mut self) -> Vec<TranscriptEvent> {
        std::mem::take(&mut self.events)
    }

    pub fn halt(&mut self, why: Halt) {
        self.account.halt.get_or_insert(why);
    }

    /// A request repeats every earlier result, and only the new ones are events.
    pub fn asked(&mut self, outputs: Vec<ToolOutput>, names_effort: bool) {
        self.broke_off = None;
        self.account.saw_effort |= names_effort;
        let new = outputs.into_iter().filter(|output| self.awaited.remove(&output.id));
        self.events.extend(new.map(ToolOutput::into_event));
    }

    pub fn spent(&mut self, usage: Usage) {
        self.account.usage += usage;
    }

    pub fn answered(&mut self, answer: &Answer, is_turn: bool) {
        if is_turn || !self.fault_was_in_a_turn {
            (self.account.fault, self.faults_in_a_row, self.fault_was_in_a_turn) = (None, 0, false);
            self.broke_off = None;
        }
        if is_turn {
            self.account.turns += 1;
            self.account.concluded = answer.calls.is_empty();
            self.account.left_waiting = None;
            self.awaited.extend(answer.calls.iter().map(|call| call.id.clone()));
            self.events.extend(answer.events());
        }
    }

    pub fn failed(&mut self, fault: Fault, is_turn: bool) {
        self.notice(format!("A call failed: {fault}."));
        // Housekeeping that fails after the model has finished, or beside a failing turn, changes nothing.
        if !is_turn && (self.account.concluded || self.fault_was_in_a_turn) {
            return;
        }
        if is_turn {
            self.fault_was_in_a_turn = true;
            self.faults_in_a_row += 1;
            self.broke_off = fault.status.is_none().then(Instant::now);
        }
        self.account.fault = Some(fault);
        if self.faults_in_a_row >= if self.account.turns == 0 { PATIENCE_AT_FIRST } else { PATIENCE_LATER } {
            self.halt(Halt::Outage);
        }
    }

    pub fn abandoned(&mut self, silence: Duration) {
        self.account.left_waiting = self.account.left_waiting.max(Some(silence));
    }

    pub fn refused_host(&mut self, host: &str) {
        if self.refused_hosts.insert(host.to_owned()) {
            self.notice(format!("The gateway refused a connection to {host}."));
        }
    }

    fn notice(&mut self, text: String) {
        self.events.push(TranscriptEvent::Notice { text });
    }
}
