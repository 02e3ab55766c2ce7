//! Reads a reply, streamed or whole, and decides whether it was complete.

use bstr::ByteSlice;
use serde_json::Value;

use super::{Answer, Api, Tokens};
use crate::Fault;
use crate::net::MAX_BODY_BYTES;

pub struct Reading {
    api: Api,
    whole: Value,
    /// The data lines of the event being read.
    data: Vec<u8>,
    ended: bool,
    fault: Option<Fault>,
}

impl Reading {
    pub fn new(api: Api) -> Self {
        Self { api, whole: Value::Null, data: Vec::new(), ended: false, fault: None }
    }

    /// Of a body that has all arrived, in either form.
    pub fn of(api: Api, body: &[u8]) -> Self {
        let mut reading = Self::new(api);
        match serde_json::from_slice::<Value>(body) {
            Ok(whole) if whole.is_object() => {
                reading.fault = error_in(&whole);
                reading.whole = whole;
                reading.ended = true;
            }
            _ if body.lines().any(|line| line.starts_with(b"data:")) => reading.feed(body),
            _ => reading.fault = Some(Fault::new("sent a reply that is not a model's")),
        }
        reading
    }

    /// Takes whole lines of a stream of server-sent events.
    pub fn feed(&mut self, lines: &[u8]) {
        for line in lines.lines() {
            match line.strip_prefix(b"data:") {
                Some(data) => self.take_data(data.trim_ascii()),
                None if line.is_empty() => self.data.clear(),
                None => {}
            }
        }
    }

    fn take_data(&mut self, data: &[u8]) {
        self.ended |= data == b"[DONE]" && !self.whole.is_null();
        self.data.extend(data);
        if let Ok(event) = serde_json::from_slice::<Value>(&self.data) {
            self.data.clear();
            self.fault = self.fault.take().or_else(|| error_in(&event));
            self.ended |= self.api.dialect().absorb(&mut self.whole, &event);
        }
    }

    /// Whether nothing that may follow can change the answer.
    pub fn is_over(&self) -> bool {
        self.ended || self.fault.is_some()
    }

    pub fn tokens(&self) -> Option<Tokens> {
        Some(&self.whole["usage"]).filter(|usage| usage.is_object()).map(|usage| self.api.dialect().tokens(usage))
    }

    /// The answer, supposing that no more will come.
    pub fn answer(&self) -> Result<Answer, Fault> {
        let dialect = self.api.dialect();
        let answer = dialect.answer(&self.whole);
        match &self.fault {
            Some(fault) => Err(fault.clone()),
            None if !self.ended && !dialect.has_stopped(&self.whole) => Err(Fault::dropped()),
            None if was_filtered(&self.whole) => Err(Fault::filtered()),
            None if answer.raw.is_null() => Err(Fault::new("sent a reply with no message in it")),
            None => Ok(answer),
        }
    }
}

/// Stopped by the provider's classifier. A model that declines does so in words, and ends its turn as usual.
fn was_filtered(whole: &Value) -> bool {
    whole["stop_reason"] == "refusal"
        || whole["incomplete_details"]["reason"] == "content_filter"
        || whole["choices"][0]["finish_reason"] == "content_filter"
}

/// An error that came with status 200.
fn error_in(body: &Value) -> Option<Fault> {
    let failed = !body["error"].is_null()
        || body["type"] == "error"
        || body["status"] == "failed"
        || body["choices"][0]["finish_reason"] == "error";
    match body["type"].as_str() {
        Some("response.failed") => Some(Fault::reported(&body["response"])),
        _ => failed.then(|| Fault::reported(body)),
    }
}

pub async fn whole_body(response: &mut reqwest::Response) -> Result<Vec<u8>, Fault> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|_| Fault::dropped())? {
        body.extend(chunk);
        if body.len() > MAX_BODY_BYTES {
            return Err(Fault::new("sent an endless reply"));
        }
    }
    Ok(body)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn stream(events: &[Value]) -> Vec<u8> {
        events.iter().flat_map(|event| format!(": keep-alive\r\ndata: {event}\r\n\r\n").into_bytes()).collect()
    }

    #[test]
    fn an_error_inside_a_good_status_is_a_fault() {
        let overloaded = json!({"type": "error", "error": {"message": "Overloaded"}});
        let failed = json!({"type": "response.failed", "response": {"error": {"message": "Overloaded"}}});
        for (api, body) in [
            (Api::Messages, stream(&[json!({"type": "message_start", "message": {}}), overloaded.clone()])),
            (Api::Responses, stream(&[failed])),
            (Api::Chat, overloaded.to_string().into_bytes()),
        ] {
            assert!(Reading::of(api, &body).answer().unwrap_err().to_string().ends_with("Overloaded"), "{api:?}");
        }
        let filtered = r#"{"choices": [{"message": {}, "finish_reason": "content_filter"}]}"#;
        for body in ["<html>Sign in</html>", "", "{}", "data: [DONE]\n\n", filtered] {
            assert!(Reading::of(Api::Chat, body.as_bytes()).answer().is_err(), "{body}");
        }
    }

    #[test]
    fn cached_input_counts_as_input() {
        let usage = json!({"input_tokens": 5, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 25});
        let body = stream(&[
            json!({"type": "message_start", "message": {"usage": usage}}),
            json!({"type": "message_delta", "usage": {"output_tokens": 9, "input_tokens": null}}),
        ]);
        let tokens = Tokens { input: 100, cached: 70, cache_written: 25, output: 9 };
        assert_eq!(Reading::of(Api::Messages, &body).tokens(), Some(tokens));
    }

    #[test]
    fn events_of_the_wrong_shape_do_no_harm() {
        let body = stream(&[
            json!({"type": "message_start", "message": 7}),
            json!({"type": "content_block_start", "index": u64::MAX, "content_block": "x"}),
            json!({"type": "content_block_delta", "index": 0, "delta": {"text": "a"}}),
            json!({"type": "response.output_item.done", "item": []}),
            json!({"choices": [{"delta": {"tool_calls": [3, {"index": 99, "function": {"name": 1}}]}}], "usage": 4}),
            json!([]),
        ]);
        for api in Api::ALL {
            assert_eq!(Reading::of(api, &body).answer(), Err(Fault::dropped()));
        }
    }
}
