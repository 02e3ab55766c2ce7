//! Finds what is wrong with a task without asking a model. Nothing here runs a program: probes and mutants are made
//! and judged here, and run by the validator.

/// A regular expression that is compiled once.
macro_rules! regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*COMPILED
    }};
}

mod answer;
mod audit;
mod basics;
#[cfg(test)]
mod fixture;
mod needs;
mod probes;
mod prompt;
mod solution;
mod syntax;
mod words;

pub use answer::{Answer, Leavings};
pub use audit::{Audit, PromptReview};
pub use basics::unfinished;
pub use needs::{CriterionTie, Need, NeedKind, NeedSource, PromptMap, TestNeeds, locate_test, unstated};
pub use probes::{Probe, probe_findings, probes};
pub use prompt::{PromptMark, PromptSpan};
