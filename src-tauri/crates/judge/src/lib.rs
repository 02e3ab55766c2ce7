//! A model as judge and as writing aid, and the rubric's lint and templates, which need no model.

mod advisory;
mod inquiry;
mod lint;
mod panel;
mod record;
mod templates;
#[cfg(test)]
mod tests;
mod triage;
mod writing;

pub use advisory::{Advisory, AdvisoryPart};
pub use inquiry::Shell;
pub use lint::{lint, related};
pub use panel::{CRITERION_RULES, Panel, asked};
pub use record::Record;
pub use templates::{RubricTemplate, templates};
pub use triage::{FailureCause, TriageSuggestion};
pub use writing::{Language, Suggested};
