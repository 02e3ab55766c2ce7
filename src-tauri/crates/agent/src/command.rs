//! The `command` harness: any shell command, whose standard output is its reply.

use taskwright_model::{Protocol, Result};
use taskwright_sandbox::{Exit, SCRATCH_DIR};

use crate::agent::{Played, Stage};
use crate::ending::last_words;
use crate::harness::{gateway_url, mcp_config};
use crate::{Ending, supervise};

pub fn play(stage: &Stage) -> Result<Played> {
    let (prompt_file, mcp_file) = (format!("{SCRATCH_DIR}/prompt.md"), format!("{SCRATCH_DIR}/mcp.json"));
    stage.session.write(&prompt_file, stage.prompt.as_bytes())?;
    let mut env = vec![("PROMPT_FILE", prompt_file)];
    if !stage.mcp_servers().is_empty() {
        stage.session.write(&mcp_file, mcp_config(stage.mcp_servers()).as_bytes())?;
        env.push(("MCP_CONFIG", mcp_file));
    }
    env.extend(stage.settings.model.clone().map(|model| ("MODEL", model)));
    env.extend(stage.settings.effort.clone().map(|effort| ("EFFORT", effort)));
    for (protocol, address, key) in [
        (Protocol::Anthropic, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
        (Protocol::Openai, "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    ] {
        if let Some(gateway) =
            stage.gateway.filter(|_| stage.endpoint.is_some_and(|endpoint| endpoint.speaks(protocol)))
        {
            env.extend([(address, gateway_url(protocol)), (key, gateway.key().to_owned())]);
        }
    }

    let script = stage.settings.command.as_deref().unwrap_or_default();
    let Some(output) = supervise::run(stage, script, &env, "")? else { return Ok(Played::default()) };
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    let ending = match output.exit {
        Exit::TimedOut => Ending::TimedOut,
        Exit::Code(126 | 127) => {
            Ending::no_verdict(format!("the command never started ({}){}", output.exit, last_words(&log)), false)
        }
        Exit::Code(0) => Ending::Finished,
        Exit::Code(_) => {
            stage.recorder.notice(format!("The command {}{}.", output.exit, last_words(&log)))?;
            Ending::Finished
        }
    };
    let reply = Some(String::from_utf8_lossy(&output.stdout).into_owned());
    Ok(Played { ending, reply, log, time: output.elapsed, ..Played::default() })
}
