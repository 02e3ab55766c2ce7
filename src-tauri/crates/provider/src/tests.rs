//! The client against the scripted model, in each API.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use taskwright_model::{Cleared, ErrorCode, Gate, Job, Leak, Protocol, Result, Tree};

use crate::scripted::{Reply, Script, ScriptedModel, Step};
use crate::{Api, Budget, Client, Conversation, Endpoint, Prices, withholding};

/// Stops one name, which it quotes, and one secret, which it masks.
struct Watchful;

impl Gate for Watchful {
    fn leaks(&self, files: &Tree) -> Result<Vec<Leak>> {
        let text = files.get("text").unwrap().blob.read_text()?;
        let leak =
            |line, text: &str| Leak { file: "text".into(), line: Some(line), what: String::new(), text: text.into() };
        let in_line = |(number, line): (u32, &str)| {
            [
                line.contains("Fenmarsh").then(|| leak(number, "Fenmarsh")),
                line.contains("sesame").then(|| leak(number, "se…")),
            ]
        };
        Ok((1..).zip(text.lines()).flat_map(in_line).flatten().collect())
    }
}

fn cleared(text: &str) -> Cleared<String> {
    Cleared::through(&Watchful, text.to_owned()).unwrap()
}

fn client(model: &ScriptedModel, api: Api, name: &str, budget: &Budget) -> Client {
    let protocol = if api == Api::Messages { Protocol::Anthropic } else { Protocol::Openai };
    Client::new(model.endpoint(protocol).unwrap(), name, None, budget.clone()).speaking(api)
}

fn greeting() -> Conversation {
    let mut conversation =
        Conversation::new("Be brief.").with_tool("bash", "Runs a command.", json!({"type": "object"}));
    conversation.say(&cleared("Hello"));
    conversation
}

#[test]
fn a_tool_call_and_its_result_make_the_round_trip() {
    for api in Api::ALL {
        let model = ScriptedModel::playing(Script::of([Step::run("ls"), Step::say("One file.")])).unwrap();
        let (client, mut conversation) = (client(&model, api, "gpt-5", &Budget::unlimited()), greeting());
        let call = client.ask(&mut conversation, &Job::silent()).unwrap().calls.remove(0);
        assert_eq!((call.tool.as_str(), &call.input), ("bash", &json!({"command": "ls"})));
        conversation.tool_result(&call, &cleared("a.txt"), false);
        assert_eq!(client.ask(&mut conversation, &Job::silent()).unwrap().text, "One file.");
        let outputs = model.requests()[1].tool_outputs();
        assert_eq!((&outputs[0].id, outputs[0].text.as_str()), (&call.id, "a.txt"));
        assert_eq!((client.usage().calls, client.usage().input_tokens, client.usage().output_tokens), (2, 200, 40));
    }
}

#[test]
fn passing_faults_are_retried_and_others_are_not() {
    let asked = AtomicUsize::new(0);
    let flaky = ScriptedModel::start(move |_| match asked.fetch_add(1, Ordering::SeqCst) {
        0 => Reply::status(429),
        1 => Reply::say("Hal").dropped(),
        _ => Reply::say("Hello"),
    })
    .unwrap();
    let ask = |model| client(model, Api::Chat, "m", &Budget::unlimited()).ask(&mut greeting(), &Job::silent());
    assert_eq!(ask(&flaky).unwrap().text, "Hello");

    let locked = ScriptedModel::start(|_| Reply::status(401)).unwrap();
    let error = ask(&locked).unwrap_err();
    assert_eq!((error.code, locked.requests().len()), (ErrorCode::Provider, 1));
    assert!(error.message.contains("401") && error.hint.unwrap().contains("key"));
}

#[test]
fn no_call_starts_once_the_budget_is_spent() {
    let model = ScriptedModel::start(|_| Reply::say("Hi").tokens(1_000_000, 0)).unwrap();
    let budget = Budget::new(2.0, Prices::builtin());
    let client = client(&model, Api::Messages, "gpt-5", &budget);
    let codes = [(); 3].map(|()| client.ask(&mut greeting(), &Job::silent()).err().map(|error| error.code));
    assert_eq!(codes, [None, None, Some(ErrorCode::Budget)]);
    assert_eq!((budget.spent_usd(), client.usage().cost_usd, model.requests().len()), (2.5, Some(2.5), 2));
}

#[test]
fn an_unknown_price_is_not_zero() {
    let (model, budget) = (ScriptedModel::start(|_| Reply::say("Hi")).unwrap(), Budget::unlimited());
    let client = client(&model, Api::Chat, "home-made", &budget);
    client.ask(&mut greeting(), &Job::silent()).unwrap();
    assert_eq!((client.usage().cost_usd, budget.unpriced()), (None, vec!["home-made".to_owned()]));
}

#[test]
fn cancelling_ends_the_wait_for_a_silent_provider() {
    let job = Job::silent();
    let canceller = job.clone();
    let model = ScriptedModel::start(move |_| {
        canceller.cancel();
        Reply::silence()
    })
    .unwrap();
    let error = client(&model, Api::Chat, "m", &Budget::unlimited()).ask(&mut greeting(), &job).unwrap_err();
    assert_eq!(error.code, ErrorCode::Cancelled);
}

#[test]
fn listing_models_tries_the_key() {
    let model = ScriptedModel::playing(Script::default()).unwrap();
    assert_eq!(model.endpoint(Protocol::Anthropic).unwrap().models(&Job::silent()).unwrap(), ["scripted"]);
    let wrong = Endpoint::new("mine", &model.settings(Protocol::Openai), "wrong").unwrap();
    assert!(wrong.models(&Job::silent()).unwrap_err().message.starts_with("provider `mine` answered 401"));
}

#[test]
fn only_what_the_gate_stops_is_withheld() {
    let text = withholding(&Watchful, "by Fenmarsh Ltd\npassword = sesame\nend\n".to_owned()).unwrap();
    assert_eq!(*text, "by [withheld] Ltd\n[withheld]\nend\n");
}
