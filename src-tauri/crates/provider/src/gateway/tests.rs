use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;

use serde_json::{Value, json};
use taskwright_model::Protocol;

use super::*;
use crate::scripted::{Reply, ScriptedModel};
use crate::{Api, Prices};

fn access(endpoint: Endpoint) -> ModelAccess {
    ModelAccess { endpoint, budget: Budget::unlimited(), max_turns: None, has_asides: true }
}

fn gateway_to(model: &ScriptedModel) -> Gateway {
    Gateway::start(Some(access(model.endpoint(Protocol::Openai).unwrap())), &[]).unwrap()
}

fn turn(streamed: bool) -> Value {
    json!({"model": "gpt-5", "stream": streamed, "tools": [{"type": "function", "name": "bash"}]})
}

/// Sends `request` as it is and returns all that comes back.
fn exchange(gateway: &Gateway, request: &str) -> String {
    let mut stream = UnixStream::connect(gateway.socket()).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let mut reply = Vec::new();
    // A dropped stream is what some tests are about.
    let _ = stream.read_to_end(&mut reply);
    String::from_utf8(reply).unwrap()
}

/// HTTP/1.0, so that the reply's body is not chunked.
fn post_with(gateway: &Gateway, key: &str, path: &str, body: &Value) -> String {
    let body = body.to_string();
    exchange(
        gateway,
        &format!("POST /v1{path} HTTP/1.0\r\nx-api-key: {key}\r\ncontent-length: {}\r\n\r\n{body}", body.len()),
    )
}

fn post(gateway: &Gateway, api: Api, body: &Value) -> String {
    post_with(gateway, gateway.key(), api.path(), body)
}

fn status(reply: &str) -> &str {
    reply.split(' ').nth(1).unwrap()
}

/// A server that gives every request the same reply, and its address.
fn fixed_server(reply: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let head: Vec<_> =
                stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
            stream.read_exact(&mut vec![0; length.map_or(0, |length| length.parse().unwrap())]).unwrap();
            stream.get_mut().write_all(reply.as_bytes()).unwrap();
        }
    });
    address
}

#[test]
fn every_api_is_read_and_metered_streamed_or_not() {
    let reply =
        || Reply::call("bash", json!({"command": "ls"})).saying("Looking.").thinking("Hm.").tokens(800_000, 100_000);
    let model = ScriptedModel::start(move |_| reply()).unwrap();
    for (api, streamed) in Api::ALL.into_iter().flat_map(|api| [(api, true), (api, false)]) {
        let gateway = gateway_to(&model);
        assert_eq!(status(&post(&gateway, api, &turn(streamed))), "200");
        let events = serde_json::to_value(gateway.take_events()).unwrap();
        let seen = json!([events[0]["text"], events[1]["text"], events[2]["input"]["command"]]);
        assert_eq!(seen, json!(["Hm.", "Looking.", "ls"]), "{api:?} {streamed}");
        let account = gateway.account();
        assert_eq!((account.turns, account.usage.cost_usd, account.fault), (1, Some(2.0), None));
        assert_eq!(model.requests().pop().unwrap().body, turn(streamed));
    }
}

#[test]
fn a_stream_passes_byte_for_byte() {
    let body = ": ping\r\n\r\ndata:{\"choices\":[{\"delta\":{\"content\":\"好\"},\"finish_reason\":\"stop\"}],  \"x\":1.50}\n\ndata: [DONE]";
    let address = fixed_server(format!("HTTP/1.0 200 OK\r\ncontent-type: text/event-stream\r\nx-own: 7\r\n\r\n{body}"));
    let settings = taskwright_model::ProviderSettings {
        protocol: Protocol::Openai,
        base_url: format!("http://{address}/v1"),
        key_env: None,
    };
    let gateway = Gateway::start(Some(access(Endpoint::new("fixed", &settings, "").unwrap())), &[]).unwrap();
    let reply = post(&gateway, Api::Chat, &turn(true));
    assert!(reply.ends_with(&format!("\r\n\r\n{body}")) && reply.contains("x-own: 7"), "{reply}");
    let account = gateway.account();
    assert_eq!((account.turns, account.usage.cost_usd), (1, None), "no usage was reported, so the cost is unknown");
}

#[test]
fn only_the_trials_own_key_opens_it_and_the_real_key_never_comes_back() {
    let real_key = Arc::new(OnceLock::<String>::new());
    let quoted = real_key.clone();
    let model = ScriptedModel::start(move |_| Reply::status(401).saying(format!("bad key {}", quoted.wait()))).unwrap();
    real_key.set(model.key().to_owned()).unwrap();
    let (gateway, other) = (gateway_to(&model), gateway_to(&model));
    for key in [other.key(), model.key(), ""] {
        assert_eq!(status(&post_with(&gateway, key, "/messages", &turn(false))), "401");
    }
    assert_eq!(status(&post_with(&gateway, gateway.key(), "/files", &json!({}))), "404");
    assert!(model.requests().is_empty());
    assert!(post(&gateway, Api::Messages, &turn(false)).contains("bad key [key]"));
    assert!(!format!("{:?}", (gateway.take_events(), gateway.account())).contains(model.key()));
}

#[test]
fn the_providers_way_to_the_web_is_refused() {
    let model = ScriptedModel::start(|_| Reply::say("Hi")).unwrap();
    let picture =
        |source| json!({"messages": [{"content": [{"type": "tool_result", "content": [{"source": source}]}]}]});
    for request in [
        json!({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
        json!({"tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}]}),
        json!({"input": [{"tools": [{"type": "web_search"}]}]}),
        json!({"web_search_options": {}}),
        json!({"model": "gpt-5-search-api"}),
        picture(json!({"type": "url", "url": "https://example.com/a.png"})),
    ] {
        assert_eq!(status(&post(&gateway_to(&model), Api::Messages, &request)), "403", "{request}");
    }
    assert!(model.requests().is_empty());
    let own_tool = json!({"tools": [{"name": "web_search"}], "mcp_servers": []});
    for request in [own_tool, picture(json!({"type": "base64", "data": "AA=="}))] {
        assert_eq!(status(&post(&gateway_to(&model), Api::Messages, &request)), "200", "{request}");
    }
}

#[test]
fn a_fault_stands_until_a_turn_succeeds_and_three_at_the_start_are_an_outage() {
    let model = ScriptedModel::start(|request| match request.model.as_str() {
        "down" => Reply::status(500),
        "drops" => Reply::say("Half").dropped(),
        _ => Reply::say("Hi"),
    })
    .unwrap();
    let with_model = |name: &str| json!({"model": name, "stream": true, "tools": [{"name": "bash"}]});
    for api in Api::ALL {
        let gateway = gateway_to(&model);
        post(&gateway, api, &with_model("drops"));
        post(&gateway, api, &json!({"model": "an aside"}));
        assert!(gateway.account().fault.unwrap().to_string().contains("dropped the stream"), "{api:?}");
        post(&gateway, api, &with_model("up"));
        post(&gateway, api, &json!({"model": "down"}));
        assert_eq!(gateway.account().fault, None);
    }
    let gateway = gateway_to(&model);
    for _ in 0..3 {
        assert_eq!(gateway.account().halt, None);
        assert_eq!(status(&post(&gateway, Api::Chat, &with_model("down"))), "500");
    }
    assert_eq!(gateway.account().halt, Some(Halt::Outage));
}

#[test]
fn the_budget_and_the_turn_limit_halt_a_trial() {
    let model = ScriptedModel::start(|_| Reply::say("Hi").tokens(1_000_000, 0)).unwrap();
    let open = || access(model.endpoint(Protocol::Openai).unwrap());
    for (access, halt) in [
        (ModelAccess { budget: Budget::new(2.0, Prices::builtin()), ..open() }, Halt::Budget),
        (ModelAccess { max_turns: Some(2), ..open() }, Halt::Turns),
    ] {
        let gateway = Gateway::start(Some(access), &[]).unwrap();
        let replies = [(); 3].map(|()| post(&gateway, Api::Responses, &turn(true)));
        assert_eq!(replies.each_ref().map(|reply| status(reply)), ["200", "200", "403"]);
        assert_eq!(gateway.account().halt, Some(halt));
    }
}

#[test]
fn the_proxy_reaches_approved_hosts_alone() {
    let [approved, other] =
        ["approved", "other"].map(|name| fixed_server(format!("HTTP/1.0 200 OK\r\n\r\nfrom {name}")));
    let gateway = Gateway::for_hosts(std::slice::from_ref(&approved)).unwrap();
    assert!(exchange(&gateway, &format!("GET http://{approved}/ HTTP/1.0\r\n\r\n")).ends_with("from approved"));
    let tunnelled = exchange(&gateway, &format!("CONNECT {approved} HTTP/1.1\r\n\r\nGET / HTTP/1.0\r\n\r\n"));
    assert!(tunnelled.ends_with("from approved"), "{tunnelled}");
    for request in [format!("GET http://{other}/"), format!("CONNECT {other}")] {
        assert_eq!(status(&exchange(&gateway, &format!("{request} HTTP/1.0\r\n\r\n"))), "403");
    }
    let text = format!("The gateway refused a connection to {other}.");
    assert_eq!(gateway.take_events(), [TranscriptEvent::Notice { text }]);
}
