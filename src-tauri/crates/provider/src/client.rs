//! Asks a model, within a budget, and rides out passing faults.

use std::sync::Mutex;
use std::time::Duration;

use axum::http::Method;
use taskwright_model::{Job, Protocol, Result, Usage};

use crate::conversation::Turn;
use crate::net::{self, lock};
use crate::wire::{self, Ask, Reading, Tokens};
use crate::{Answer, Api, Budget, Conversation, Endpoint, Fault};

/// The pauses before each new try. Once calls have been paid for, an outage is worth waiting out for longer.
const FIRST_PAUSES_MS: &[u64] = &[250, 750];
const LATER_PAUSES_MS: &[u64] = &[250, 750, 2000, 5000];

pub struct Client {
    endpoint: Endpoint,
    api: Api,
    model: String,
    effort: Option<String>,
    budget: Budget,
    usage: Mutex<Usage>,
}

impl Client {
    pub fn new(endpoint: Endpoint, model: &str, effort: Option<&str>, budget: Budget) -> Self {
        // Compatible servers all have Chat Completions, but OpenAI's own models reason across tools only in Responses.
        let api = match endpoint.protocol {
            Protocol::Anthropic => Api::Messages,
            Protocol::Openai if endpoint.is_openai_itself() => Api::Responses,
            Protocol::Openai => Api::Chat,
        };
        let (model, effort) = (model.to_owned(), effort.map(str::to_owned));
        Self { endpoint, api, model, effort, budget, usage: Mutex::default() }
    }

    pub fn speaking(self, api: Api) -> Self {
        Self { api, ..self }
    }

    /// Of every call so far.
    pub fn usage(&self) -> Usage {
        *lock(&self.usage)
    }

    /// Adds the model's answer to the conversation. A fault that outlasts the retries is `ErrorCode::Provider`.
    pub fn ask(&self, conversation: &mut Conversation, job: &Job) -> Result<Answer> {
        self.try_ask(conversation, job)?.map_err(|fault| fault.into_error(&self.endpoint.name))
    }

    /// As `ask`, for callers that treat a provider's fault apart from other errors.
    pub fn try_ask(&self, conversation: &mut Conversation, job: &Job) -> Result<Result<Answer, Fault>> {
        let ask = Ask { model: &self.model, effort: self.effort.as_deref(), conversation };
        let body = self.api.request(&ask).to_string();
        let mut pauses = if self.usage().calls == 0 { FIRST_PAUSES_MS } else { LATER_PAUSES_MS }.iter();
        loop {
            self.budget.go_on()?;
            let fault = match net::wait(job, self.call(&body))? {
                Ok(answer) => {
                    conversation.turns.push(Turn::Model(answer.clone()));
                    return Ok(Ok(answer));
                }
                Err(fault) => fault,
            };
            let Some(&pause) = pauses.next().filter(|_| fault.is_passing()) else { return Ok(Err(fault)) };
            net::wait(job, async { tokio::time::sleep(fault.retry_after.max(Duration::from_millis(pause))).await })?;
        }
    }

    async fn call(&self, body: &str) -> Result<Answer, Fault> {
        let request = self.endpoint.own_request(Method::POST, self.api.path());
        let request = request.header("content-type", "application/json").body(body.to_owned());
        let mut response = request.send().await.map_err(|error| Fault::unreachable(&error))?;
        let reply = self.endpoint.without_key(wire::whole_body(&mut response).await?);
        if !response.status().is_success() {
            return Err(Fault::of_status(response.status(), response.headers(), &reply));
        }
        let reading = Reading::of(self.api, &reply);
        *lock(&self.usage) += self.budget.charge(&self.model, reading.tokens(), Tokens::guess(body.len(), reply.len()));
        reading.answer()
    }
}
