//! Stands in for checks that are not built yet. A method of `Studio` with the same name takes over.

use taskwright_model::{Bundle, Finding, Result};

pub(super) trait Interim {
    fn static_findings(&self, bundle: &Bundle) -> Result<Vec<Finding>> {
        Ok(taskwright_audit::Audit::of(bundle)?.findings(&bundle.agent.prompt))
    }
}

impl Interim for super::Studio {}
