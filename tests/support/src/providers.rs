//! What a world needs for running agents: a provider that the scripted model stands behind, and a task to give them.

use std::fs;

use serde_json::Value;
use taskwright_model::Protocol;
use taskwright_provider::scripted::ScriptedModel;

use crate::World;

impl World {
    /// Adds `[name]` to `providers.toml` and puts the model's key in the environment.
    pub fn provider(&mut self, name: &str, protocol: Protocol, model: &ScriptedModel) {
        let variable = format!("{}_KEY", name.to_uppercase().replace('-', "_"));
        let address = model.settings(protocol).base_url;
        let others = fs::read_to_string(self.path("home/providers.toml")).unwrap_or_default();
        let table =
            format!("[{name}]\nprotocol = \"{protocol}\"\nbase_url = \"{address}\"\nkey_env = \"{variable}\"\n");
        self.write("home/providers.toml", others + &table);
        self.set_env(&variable, model.key());
    }

    /// Adds the task `greet`, which is solved once `greeting.txt` says hello. `environment` goes into that table.
    pub fn greeting_task(&self, environment: &str) {
        let tests = "[tests]\nmode = \"exit-code\"\ncommand = \"grep -qx hello greeting.txt\"";
        let settings = format!("format = 1\ntitle = \"Greet\"\n{tests}\n[environment]\n{environment}\n");
        let solution = "--- a/greeting.txt\n+++ b/greeting.txt\n@@ -1 +1 @@\n-bye\n+hello\n";
        self.task(
            "greet",
            &[
                ("task.toml", &settings),
                ("prompt.md", "Make greeting.txt hold the one lower-case word that is the opposite of bye: hello.\n"),
                ("workspace/greeting.txt", "bye\n"),
                ("solution.patch", solution),
            ],
        );
    }

    /// Gives each agent, a name and the lines of its table, one trial with no second try. Returns them in that order.
    #[track_caller]
    pub fn one_trial_each<const N: usize>(&self, agents: [(&str, String); N]) -> [Value; N] {
        let tables: String = agents.iter().map(|(name, table)| format!("[agents.{name}]\n{table}\n")).collect();
        let validation = "trials = 1\nretries = 0\nrepeats = 1\nprobe_seconds = 0\nbudget_usd = 2";
        self.write("studio/taskwright.toml", format!("format = 1\n[validation]\n{validation}\n{tables}"));
        let named = agents.iter().flat_map(|(name, _)| ["--agent", name]);
        let run = self.run(["validate", "--json"].into_iter().chain(named));
        let trials = run.json()["tasks"][0]["trials"].as_array().cloned().unwrap_or_default();
        agents.map(|(name, _)| {
            trials
                .iter()
                .find(|trial| trial["agent"] == name)
                .cloned()
                .unwrap_or_else(|| panic!("`{name}` did not run: {run}"))
        })
    }
}
