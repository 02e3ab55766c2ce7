//! Harbor as an engine: hands it cleared tasks, follows the job, and reads its trials back.

mod job;
mod results;

use serde_json::json;
use taskwright_model::{Bundle, Result};

pub use job::{Connection, Contestant, Harbor, HarborJob};
pub use results::{HarborTrial, ReadBack, finished_trials};

use crate::export::cannot_carry;
use crate::harbor::{COMPOSE, IMPORTED};

/// Environments that run on the user's own machine.
pub const LOCAL_ENVIRONMENTS: [&str; 6] = ["docker", "podman", "apple-container", "singularity", "kata", "sbx"];

/// Harbor gives a task the variables that it names and the mounts in its compose file. A task from a shared studio must
/// not get those just because someone validated it.
pub fn refuse_reaching_out(bundle: &Bundle) -> Result<()> {
    let environment = &bundle.agent.environment;
    let imported = bundle.imported.get(IMPORTED);
    let settings = json!([imported, environment.mcp, imported.map(|_| &environment.env)]);
    let what = if bundle.agent.image.contains(COMPOSE) || bundle.grader.verifier.contains(COMPOSE) {
        "brings a compose file, which could mount this machine's folders"
    } else if settings.to_string().contains("${") {
        "asks Harbor for variables of this machine"
    } else {
        return Ok(());
    };
    let hint = "Export it, read it and run Harbor yourself. `taskwright attach` then reads the job back.";
    Err(cannot_carry(format!("`{}` {what}", bundle.id), hint))
}
