//! Passes a call on under the real key, and its reply back byte for byte, reading both on the way.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::Response;
use bytes::Bytes;
use futures_util::stream;
use serde_json::Value;

use super::{Halt, ModelAccess, Shared, policy};
use crate::net::{self, HttpRequest, MAX_BODY_BYTES, lock};
use crate::wire::{self, Reading, Tokens};
use crate::{Api, Fault};

/// Headers that belong to one hop, to the key, or to the choice of the account that pays.
const NOT_PASSED_ON: [&str; 15] = [
    "accept-encoding",
    "api-key",
    "authorization",
    "connection",
    "content-length",
    "cookie",
    "host",
    "keep-alive",
    "openai-organization",
    "openai-project",
    "proxy-authorization",
    "set-cookie",
    "transfer-encoding",
    "upgrade",
    "x-api-key",
];

pub async fn relay(shared: Arc<Shared>, request: HttpRequest) -> Response {
    let Some(model) = &shared.model else { return net::refuse(StatusCode::FORBIDDEN, "this agent has no provider") };
    let (head, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(body, MAX_BODY_BYTES).await else {
        return net::refuse(StatusCode::PAYLOAD_TOO_LARGE, "the request is too large");
    };
    let path = head.uri.path().strip_prefix("/v1").unwrap_or(head.uri.path());
    let api = Api::at(path).or((path == "/responses/compact").then_some(Api::Responses));
    match (&head.method, path, api) {
        (&Method::POST, _, Some(api)) => match Call::admit(&shared, model, api, &body) {
            Ok(call) => call.pass_on(send(model, &head, path, body).await, model).await,
            Err(why) => net::refuse(StatusCode::FORBIDDEN, &why),
        },
        (&Method::GET, "/models", _) => free_call(model, &head, path, body).await,
        (&Method::POST, "/messages/count_tokens", _) => match read_request(&body) {
            Ok(_) => free_call(model, &head, path, body).await,
            Err(why) => net::refuse(StatusCode::FORBIDDEN, &why),
        },
        _ => net::refuse(StatusCode::NOT_FOUND, "the gateway passes on only calls to a model"),
    }
}

fn read_request(body: &[u8]) -> Result<Value, String> {
    let request: Value = serde_json::from_slice(body).map_err(|_| "the gateway refuses a request that is not JSON")?;
    policy::objection(&request).map_or(Ok(request), Err)
}

async fn send(model: &ModelAccess, head: &Parts, path: &str, body: Bytes) -> Result<reqwest::Response, Fault> {
    let query = head.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    let request = model.endpoint.request(head.method.clone(), &format!("{path}{query}"));
    request.headers(passed_on(&head.headers)).body(body).send().await.map_err(|error| Fault::unreachable(&error))
}

async fn free_call(model: &ModelAccess, head: &Parts, path: &str, body: Bytes) -> Response {
    let reply = async {
        let mut upstream = send(model, head, path, body).await?;
        let body = model.endpoint.without_key(wire::whole_body(&mut upstream).await?);
        Ok(reply_like(&upstream).map(|()| body.into()))
    };
    reply.await.unwrap_or_else(|fault: Fault| net::refuse(StatusCode::BAD_GATEWAY, &fault.to_string()))
}

fn passed_on(headers: &HeaderMap) -> HeaderMap {
    let mut headers = headers.clone();
    for name in NOT_PASSED_ON {
        headers.remove(name);
    }
    headers
}

fn reply_like(upstream: &reqwest::Response) -> Response<()> {
    let mut reply = Response::new(());
    *reply.status_mut() = upstream.status();
    *reply.headers_mut() = passed_on(upstream.headers());
    reply
}

/// One metered call. However it ends, it is entered in the ledger once, and before the agent can see that end.
struct Call {
    shared: Arc<Shared>,
    api: Api,
    model: String,
    is_turn: bool,
    asked_bytes: usize,
    answered_bytes: usize,
    /// Absent until the provider has accepted the call.
    reading: Option<Reading>,
    last_heard: Instant,
    settled: bool,
}

impl Call {
    fn admit(shared: &Arc<Shared>, model: &ModelAccess, api: Api, body: &[u8]) -> Result<Self, String> {
        let request = read_request(body).inspect_err(|why| lock(&shared.ledger).failed(Fault::withheld(why), true))?;
        let is_turn = !model.has_asides || !wire::tools(&request).is_empty();
        let mut ledger = lock(&shared.ledger);
        ledger.asked(api.tool_outputs(&request), wire::names_effort(&request));
        let account = ledger.account();
        if is_turn && model.max_turns.is_some_and(|limit| account.turns >= limit) {
            ledger.halt(Halt::Turns);
            return Err("the agent has used all of its turns".to_owned());
        }
        if model.budget.is_spent() {
            if is_turn || !account.concluded {
                ledger.halt(Halt::Budget);
            }
            return Err("the budget is spent".to_owned());
        }
        Ok(Self {
            shared: shared.clone(),
            api,
            model: wire::string(&request["model"]).to_owned(),
            is_turn,
            asked_bytes: body.len(),
            answered_bytes: 0,
            reading: None,
            last_heard: Instant::now(),
            settled: false,
        })
    }

    async fn pass_on(mut self, sent: Result<reqwest::Response, Fault>, model: &ModelAccess) -> Response {
        let mut upstream = match sent {
            Ok(upstream) => upstream,
            Err(fault) => return self.bad_gateway(fault),
        };
        let reply = reply_like(&upstream);
        let content_type = upstream.headers().get(header::CONTENT_TYPE);
        if reply.status().is_success()
            && content_type.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"))
        {
            self.reading = Some(Reading::new(self.api));
            let flow = Flow { call: self, upstream, partial_line: Vec::new() };
            return reply.map(|()| Body::from_stream(stream::unfold(Some(flow), Flow::next)));
        }
        let body = match wire::whole_body(&mut upstream).await {
            Ok(body) => model.endpoint.without_key(body),
            Err(fault) => return self.bad_gateway(fault),
        };
        if reply.status().is_success() {
            (self.reading, self.answered_bytes) = (Some(Reading::of(self.api, &body)), body.len());
            self.settle();
        } else {
            self.fail(Fault::of_status(reply.status(), reply.headers(), &body));
        }
        reply.map(|()| body.into())
    }

    fn bad_gateway(mut self, fault: Fault) -> Response {
        let response = net::refuse(StatusCode::BAD_GATEWAY, &fault.to_string());
        self.fail(fault);
        response
    }

    /// Takes whole lines of a stream, so that a quoted key is never split.
    fn hear(&mut self, lines: Vec<u8>) -> Vec<u8> {
        let (Some(model), Some(reading)) = (&self.shared.model, &mut self.reading) else { return lines };
        let lines = model.endpoint.without_key(lines);
        reading.feed(&lines);
        self.answered_bytes += lines.len();
        if reading.is_over() {
            self.settle();
        }
        lines
    }

    /// Enters what has been read, supposing that no more will come.
    fn settle(&mut self) {
        match self.reading.as_ref().map_or_else(|| Err(Fault::dropped()), Reading::answer) {
            Ok(answer) if self.pay() => lock(&self.shared.ledger).answered(&answer, self.is_turn),
            Ok(_) => {}
            Err(fault) => self.fail(fault),
        }
    }

    fn fail(&mut self, fault: Fault) {
        if self.pay() {
            lock(&self.shared.ledger).failed(fault, self.is_turn);
        }
    }

    /// False if the call was settled already. A call that the provider never accepted is free.
    fn pay(&mut self) -> bool {
        if std::mem::replace(&mut self.settled, true) {
            return false;
        }
        if let (Some(model), Some(reading)) = (&self.shared.model, &self.reading) {
            let guess = Tokens::guess(self.asked_bytes, self.answered_bytes);
            lock(&self.shared.ledger).spent(model.budget.charge(&self.model, reading.tokens(), guess));
        }
        true
    }
}

/// The agent hung up, or its time ran out.
impl Drop for Call {
    fn drop(&mut self) {
        if self.settled {
            return;
        }
        if self.reading.as_ref().is_some_and(|reading| reading.answer().is_ok()) {
            self.settle();
        } else if self.pay() && self.is_turn {
            lock(&self.shared.ledger).abandoned(self.last_heard.elapsed());
        }
    }
}

/// A stream on its way back.
struct Flow {
    call: Call,
    upstream: reqwest::Response,
    partial_line: Vec<u8>,
}

impl Flow {
    async fn next(flow: Option<Self>) -> Option<(io::Result<Vec<u8>>, Option<Self>)> {
        let mut flow = flow?;
        loop {
            match flow.upstream.chunk().await {
                Ok(Some(chunk)) if flow.call.answered_bytes + flow.partial_line.len() < MAX_BODY_BYTES => {
                    flow.call.last_heard = Instant::now();
                    let Some(end) = chunk.iter().rposition(|&byte| byte == b'\n') else {
                        flow.partial_line.extend(chunk);
                        continue;
                    };
                    let mut lines = std::mem::replace(&mut flow.partial_line, chunk[end + 1..].to_vec());
                    lines.extend(&chunk[..=end]);
                    return Some((Ok(flow.call.hear(lines)), Some(flow)));
                }
                Ok(None) => {
                    let rest = flow.call.hear(flow.partial_line);
                    flow.call.settle();
                    return Some((Ok(rest), None));
                }
                _ => {
                    flow.call.settle();
                    return Some((Err(io::ErrorKind::ConnectionAborted.into()), None));
                }
            }
        }
    }
}
