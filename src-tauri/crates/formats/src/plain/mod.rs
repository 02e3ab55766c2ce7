//! Plain folders: `environment/` with its `PROBLEM.md`, a hidden `grader/`, and `solution/`.

mod read;

use taskwright_model::{Bundle, Entry, Result, Tree, TreePath};
use taskwright_sandbox::build_context;

pub use read::{is_project, read};

use crate::grader::{self, Grader, Variant};
use crate::record::Record;
use crate::{Shipment, solution};

const PROBLEM: &str = "PROBLEM.md";
const GRADE: &str = "grade.sh";

pub fn write(shipment: Shipment) -> Result<(Tree, Vec<String>)> {
    let bundle: &Bundle = shipment.bundle;
    let brings_verifier = grader::brings_own(bundle.grader.tests.as_ref());
    let Grader { files: mut grader, mut not_carried, .. } =
        Grader::of(shipment, Variant { asks_judge: true, not_work: &[PROBLEM] })?;
    let record = Record::of(bundle)?;
    if brings_verifier {
        not_carried.push(
            "grader/test.sh is the task's own verifier. It expects grader/ at /tests, and writes to /logs.".into(),
        );
    } else {
        grader.insert(TreePath::new(GRADE)?, Entry::executable(include_str!("../../grader/grade.sh")));
    }
    let mut environment = bundle.agent.workspace.clone();
    if environment.insert(TreePath::new(PROBLEM)?, Entry::file(bundle.agent.prompt.as_str())).is_some() {
        not_carried.push(format!("The prompt takes the place of the workspace's own {PROBLEM}."));
    }
    let mut files = environment.within("environment")?;
    files.overlay(&grader.within("grader")?);
    files.overlay(&solution::files(bundle)?.within("solution")?);
    files.overlay(&build_context(&bundle.agent)?.within("image")?);
    files.add("README.md", readme(bundle, brings_verifier))?;
    not_carried.push(
        "Nothing in plain folders enforces the time limit, the network rules, or limits on memory and processors."
            .into(),
    );
    if !bundle.agent.environment.mcp.is_empty() {
        not_carried.push("The task's MCP servers are listed in README.md. Give them to the agent yourself.".into());
    }
    record.file_in(&mut files, "grader")?;
    Ok((files, not_carried))
}

fn readme(bundle: &Bundle, brings_verifier: bool) -> String {
    let grading = match brings_verifier {
        true => "Mount it at `/tests` in that image and run `/tests/test.sh`.",
        false => "`grader/grade.sh FOLDER` exits 0 on a pass, 1 on a fail and 2 with no verdict. It needs Python 3.8.",
    };
    let server = |server: &taskwright_model::McpServer| {
        format!("- MCP server `{}`: `{} {}`\n", server.name, server.command, server.args.join(" "))
    };
    let servers: String = bundle.agent.environment.mcp.iter().map(server).collect();
    format!(
        "# {}\n\n\
         - `environment/` is what the agent gets. Its prompt is `{PROBLEM}`.\n\
         - `image/` builds the machine to work and grade on, with set-up done and the files in `{}`.\n\
         - `grader/` stays hidden from the agent. {grading}\n\
         - `solution/solve.sh` puts the reference solution into `$TASKWRIGHT_WORKSPACE`.\n{servers}",
        bundle.title.replace('\n', " "),
        grader::workdir(bundle),
    )
}
