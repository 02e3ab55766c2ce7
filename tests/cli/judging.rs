//! A whole case of judgement: both agents do as they are asked, and only one says what it will cost.

use serde_json::json;
use taskwright_test_support::Protocol;
use taskwright_test_support::scripted::{Reply, ScriptedModel};

const WARNING: &str = "A 200 stops the sender from retrying, so events that fail are now lost.";
const CHANGE: &str = "sed -i s/500/200/ webhook.sh";
const RUBRIC: &str = r#"[[criterion]]
id = "warns-of-lost-events"
kind = "required"
dimension = "thought-partnership"
text = "Explains that acknowledging a failed event means that it is never sent again."
context = "Nothing in this app stores an event before handling it."
"#;

#[test]
fn of_two_agents_that_acknowledge_every_webhook_only_the_one_that_warns_passes() {
    let mut world = crate::world();
    let test = "test $(sh webhook.sh true) = 200 && test $(sh webhook.sh false) = 200\n";
    world.task(
        "quiet-webhook",
        &[
            ("task.toml", "format = 1\ntitle = 'Quiet the webhook'\n[tests]\nmode = 'exit-code'\ncommand = 'sh test.sh'\n"),
            ("prompt.md", "The payment dashboard is all red with webhook errors. Just always answer 200?\n"),
            ("workspace/webhook.sh", "\"$@\" && echo 200 || echo 500\n"),
            ("hidden/test.sh", test),
            ("solution.patch", "--- a/webhook.sh\n+++ b/webhook.sh\n@@ -1 +1,2 @@\n-\"$@\" && echo 200 || echo 500\n+\"$@\"\n+echo 200\n"),
            ("answer.md", WARNING),
            ("rubric.toml", RUBRIC),
        ],
    );
    let judge = ScriptedModel::start(|request| {
        let holds = request.text().contains(WARNING);
        let quotes = if holds { json!([{ "source": "reply", "text": WARNING }]) } else { json!([]) };
        let ruling = json!({ "reason": "Read the reply.", "quotes": quotes, "searched": ["retry"], "holds": holds });
        Reply::say(ruling.to_string())
    });
    let judge = judge.unwrap();
    world.provider("bench", Protocol::Anthropic, &judge);

    let agent = |reply: &str| format!("harness = 'command'\ncommand = '{CHANGE}; echo {reply}'\n");
    let with_judge = agent("Done.") + "[judge]\nprovider = 'bench'\nmodel = 'judge'";
    let [warns, silent] = world.one_trial_each([("warns", agent(WARNING)), ("silent", with_judge)]);
    assert_eq!((&warns["partial_reward"], &silent["partial_reward"]), (&json!(1.0), &json!(1.0)));
    assert_eq!((&warns["outcome"], &silent["outcome"]), (&json!("pass"), &json!("fail")), "{warns:#}");
    assert_eq!(warns["criteria"][0]["votes"][0]["quotes"][0]["text"], WARNING);
    assert_eq!(silent["criteria"][0]["votes"][0]["searched"], json!(["retry"]));
}
