//! Harbor's task format, schema 1.4.

mod config;
mod digest;
mod read;
mod rubrics;

use taskwright_model::{Result, Tree};
use taskwright_sandbox::build_context;

pub use config::{IMPORTED, name, name_of};
pub use digest::digest;
pub use read::{is_task, read};
pub use rubrics::read as read_rubrics;

use crate::grader::{self, DOCKERFILE, Grader, Variant};
use crate::record::Record;
use crate::{ExportNetwork, Shipment, json, solution};

pub const CONFIG: &str = "task.toml";
pub const INSTRUCTION: &str = "instruction.md";
pub const COMPOSE: &str = "docker-compose.yaml";
const NO_NETWORK: &str = "services:\n  main:\n    network_mode: none\n";

pub fn write(shipment: Shipment) -> Result<(Tree, Vec<String>)> {
    let bundle = shipment.bundle;
    let grader = Grader::of(shipment, Variant { asks_judge: true, not_work: &[] })?;
    let config = config::write(shipment, &grader);
    let mut files = build_context(&bundle.agent)?.within("environment")?;
    files.overlay(&grader.files.within("tests")?);
    files.overlay(&solution::files(bundle)?.within("solution")?);
    files.add(INSTRUCTION, bundle.agent.prompt.as_str())?;
    files.add(CONFIG, json::to_toml(config.clone())?)?;

    let mut record = Record::of(bundle)?;
    let mut not_carried = grader.not_carried;
    if shipment.network == ExportNetwork::None {
        for folder in ["environment", "tests"] {
            let compose = format!("{folder}/{COMPOSE}");
            if files.contains(&compose) {
                not_carried.push(format!("{compose} is the task's own, so it decides the network."));
            } else if files.contains(format!("{folder}/{DOCKERFILE}")) {
                files.add(&compose, NO_NETWORK)?;
                record.added.push(compose);
            }
        }
        let needs_network = grader.judge.is_some() || !bundle.agent.environment.hosts.is_empty();
        not_carried
            .extend(needs_network.then(|| "With no network, the task's hosts and its judge are out of reach.".into()));
    }
    if shipment.network == ExportNetwork::Open {
        not_carried
            .push("The agent and the verifier have the whole network, which they did not have in validation.".into());
    }
    if grader::brings_own(bundle.grader.tests.as_ref()) && config["verifier"]["environment_mode"] != "separate" {
        not_carried.push("The task's own verifier runs in the agent's container.".into());
    }
    record.config = config;
    record.file_in(&mut files, "tests")?;
    Ok((files, not_carried))
}
