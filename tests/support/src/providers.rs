//! Gives a world a provider that the scripted model stands behind.

use std::fs;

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
}
