//! One small paid trial against a real provider. `make test-provider` runs it; nothing else does.

use std::env;

use taskwright_test_support::World;

/// The key's variable, the protocol, the address and a cheap model.
const PROVIDERS: [[&str; 4]; 2] = [
    ["ANTHROPIC_API_KEY", "anthropic", "https://api.anthropic.com", "claude-haiku-4-5"],
    ["OPENAI_API_KEY", "openai", "https://api.openai.com/v1", "gpt-5-mini"],
];

fn setting(name: &str, default: &str) -> String {
    env::var(name).ok().filter(|value| !value.is_empty()).unwrap_or_else(|| default.to_owned())
}

#[test]
fn a_real_model_solves_a_trivial_task() {
    let usable: Vec<_> = PROVIDERS.into_iter().filter(|[variable, ..]| !setting(variable, "").is_empty()).collect();
    assert!(
        !usable.is_empty(),
        "this test calls a real provider and costs a few cents: set ANTHROPIC_API_KEY or OPENAI_API_KEY"
    );
    for [variable, protocol, address, model] in usable {
        let (key, address) = (setting(variable, ""), setting("TASKWRIGHT_TEST_BASE_URL", address));
        let (model, harness) = (setting("TASKWRIGHT_TEST_MODEL", model), setting("TASKWRIGHT_TEST_HARNESS", "builtin"));
        let mut world = World::new(env!("CARGO_BIN_EXE_taskwright"));
        world.set_env(variable, &key);
        world.write(
            "home/providers.toml",
            format!("[real]\nprotocol = '{protocol}'\nbase_url = '{address}'\nkey_env = '{variable}'\n"),
        );
        world.run(["provider", "test", "real", "--model", &model]).exits(0);

        world.greeting_task("");
        let [trial] =
            world.one_trial_each([("real", format!("harness = '{harness}'\nprovider = 'real'\nmodel = '{model}'"))]);
        assert_eq!(trial["outcome"], "pass", "{trial:#}");
        assert!(trial["usage"]["output_tokens"].as_u64() > Some(0), "{trial:#}");
        assert_eq!(world.files_holding("studio", &key), [""; 0]);
    }
}
