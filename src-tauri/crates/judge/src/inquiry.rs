//! One question to one model, which may look through the record before it answers in a fixed form.

use regex::RegexBuilder;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use taskwright_model::{Error, ErrorCode, EvidenceKind, Gate, Job, Quote, Result};
use taskwright_provider::{Client, Conversation, ToolCall, withholding};

use crate::record::{Document, Record, fenced, verbatim};

/// How often an answer that is unreadable or unfounded is asked for.
const ATTEMPTS: usize = 3;
const MAX_TOOL_ROUNDS: usize = 30;

/// A fresh sandbox on the agent's work.
pub trait Shell: Sync {
    /// How the command ended and what it printed.
    fn run(&self, command: &str) -> Result<String>;
}

/// Words copied exactly from the record, without line numbers.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    source: ClaimSource,
    text: String,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum ClaimSource {
    Change,
    Transcript,
    Reply,
    Command,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// A regular expression. Letter case is ignored.
    pattern: String,
    /// The first line to search; 1 for all.
    #[serde(default)]
    from: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Read {
    source: EvidenceKind,
    /// The first line to read.
    from: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Run {
    command: String,
}

pub struct Inquiry<'a> {
    client: &'a Client,
    gate: &'a dyn Gate,
    job: &'a Job,
    documents: Vec<Document>,
    shell: Option<&'a dyn Shell>,
    /// The searches and commands that were really run.
    pub looked: Vec<String>,
    printed: String,
}

/// Why an answer is turned down, in words for the model.
pub type Objection = String;

impl<'a> Inquiry<'a> {
    pub fn new(client: &'a Client, gate: &'a dyn Gate, job: &'a Job) -> Self {
        Self { client, gate, job, documents: Vec::new(), shell: None, looked: Vec::new(), printed: String::new() }
    }

    /// Only `sources` of the record can be seen, searched or quoted.
    pub fn reading(self, record: &Record, sources: &[EvidenceKind]) -> Self {
        Self { documents: sources.iter().map(|source| record.document(*source)).collect(), ..self }
    }

    pub fn with_shell(self, shell: &'a dyn Shell) -> Self {
        Self { shell: Some(shell), ..self }
    }

    /// Asks until `accept` takes the answer. Running out of attempts is `ErrorCode::Provider`.
    pub fn ask<A: DeserializeOwned + JsonSchema, T>(
        mut self,
        rules: &'static str,
        question: &str,
        accept: impl Fn(&Self, A) -> Result<T, Objection>,
    ) -> Result<T> {
        let mut conversation = self.equipped(Conversation::new(rules).with_schema("answer", schema::<A>()));
        let evidence: String = self.documents.iter().map(|document| format!("\n{}", document.overview())).collect();
        conversation.say(&withholding(self.gate, format!("{question}{evidence}"))?);
        let (mut rounds, mut attempts) = (0, 0);
        loop {
            let before = conversation.clone();
            let answer = self.client.ask(&mut conversation, self.job)?;
            let objection = match answer.json::<A>() {
                _ if answer.cut_off => "the answer was cut off at the token limit; be briefer".into(),
                _ if answer.calls.is_empty() && answer.text.trim().is_empty() => "the answer was empty".into(),
                _ if !answer.calls.is_empty() && rounds == MAX_TOOL_ROUNDS => "no more tools may be used".into(),
                _ if !answer.calls.is_empty() => {
                    rounds += 1;
                    for call in &answer.calls {
                        let (output, is_error) = self.use_tool(call)?.map_or_else(|why| (why, true), |it| (it, false));
                        conversation.tool_result(call, &withholding(self.gate, output)?, is_error);
                    }
                    continue;
                }
                Err(error) => format!("the answer was not one JSON object of the form asked for ({})", error.message),
                Ok(answer) => match accept(&self, answer) {
                    Ok(accepted) => return Ok(accepted),
                    Err(objection) => objection,
                },
            };
            attempts += 1;
            if attempts == ATTEMPTS {
                let message = format!("no usable answer in {ATTEMPTS} attempts: {objection}");
                return Err(Error::new(ErrorCode::Provider, message).hint("Try again, or choose a stronger judge."));
            }
            // Providers refuse a conversation with an empty or half-made turn in it.
            conversation = before;
            conversation
                .say(&withholding(self.gate, format!("Your last answer was rejected: {objection}. Answer again."))?);
        }
    }

    fn equipped(&self, mut conversation: Conversation) -> Conversation {
        if !self.documents.is_empty() {
            conversation = conversation
                .with_tool("search", "Finds lines in all of the evidence, shown or not.", schema::<Search>())
                .with_tool("read", "Reads one page of the evidence.", schema::<Read>());
        }
        match self.shell {
            Some(_) => conversation.with_tool("run", "Runs bash in a fresh copy of the agent's work.", schema::<Run>()),
            None => conversation,
        }
    }

    /// The outer error is the sandbox's, and the inner one the model's.
    fn use_tool(&mut self, call: &ToolCall) -> Result<Result<String, Objection>> {
        Ok(match (call.tool.as_str(), self.shell) {
            ("search", _) => input(call).and_then(|search| self.search(search)),
            ("read", _) => input(call).and_then(|Read { source, from }| Ok(self.document(source)?.read(from))),
            ("run", Some(shell)) => match input(call) {
                Ok(Run { command }) => {
                    let output = shell.run(&command)?;
                    self.looked.push(format!("ran `{command}`"));
                    self.printed.extend([&output, "\n"]);
                    Ok(fenced(&output))
                }
                Err(objection) => Err(objection),
            },
            (other, _) => Err(format!("there is no tool `{other}`")),
        })
    }

    fn search(&mut self, Search { pattern, from }: Search) -> Result<String, Objection> {
        let regex = RegexBuilder::new(&pattern).case_insensitive(true).multi_line(true).build();
        let regex = regex.map_err(|error| error.to_string())?;
        self.looked.push(format!("searched for /{pattern}/"));
        Ok(self.documents.iter().map(|document| document.search(&regex, from)).collect())
    }

    fn document(&self, source: EvidenceKind) -> Result<&Document, Objection> {
        let found = self.documents.iter().find(|document| document.source == source);
        found.ok_or_else(|| format!("the {source} is not evidence for this question"))
    }

    /// Whether all of the evidence was in front of the model, or it has searched the rest.
    pub fn has_seen_enough(&self) -> bool {
        self.documents.iter().all(Document::fits_a_page) || self.looked.iter().any(|it| it.starts_with("searched"))
    }

    /// Checks every claim. Gives back those from the record as quotes, and those from commands as text.
    pub fn checked(&self, claims: Vec<Claim>) -> Result<(Vec<Quote>, Vec<String>), Objection> {
        let (mut quotes, mut printed) = (Vec::new(), Vec::new());
        for Claim { source, text } in claims {
            let missing = |place: &str| format!("the quote {text:?} is not in {place}; copy it exactly");
            let source = match source {
                ClaimSource::Change => EvidenceKind::Change,
                ClaimSource::Transcript => EvidenceKind::Transcript,
                ClaimSource::Reply => EvidenceKind::Reply,
                ClaimSource::Command if verbatim(&text, false).is_some_and(|quote| quote.is_match(&self.printed)) => {
                    printed.push(format!("a command printed: {text}"));
                    continue;
                }
                ClaimSource::Command => return Err(missing("any command's output")),
            };
            let position =
                self.document(source)?.position_of(&text).ok_or_else(|| missing(&format!("the {source}")))?;
            quotes.push(Quote { source, text, position });
        }
        Ok((quotes, printed))
    }
}

fn input<T: DeserializeOwned>(call: &ToolCall) -> Result<T, Objection> {
    T::deserialize(&call.input).map_err(|error| error.to_string())
}

/// A schema in the subset that providers enforce: no references, bounds or formats, and choices as plain lists.
fn schema<T: JsonSchema>() -> Value {
    let settings =
        SchemaSettings::default().with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let plain = schemars::transform::RecursiveTransform(|schema: &mut schemars::Schema| {
        for keyword in ["title", "format", "minimum", "maximum", "default"] {
            schema.remove(keyword);
        }
        if let Some(Value::Array(choices)) = schema.remove("oneOf") {
            let values = |choice: &Value| choice["enum"].as_array().cloned().unwrap_or(vec![choice["const"].clone()]);
            schema.insert("type".into(), "string".into());
            schema.insert("enum".into(), choices.iter().flat_map(values).collect());
        }
    });
    settings.with_transform(plain).into_generator().into_root_schema_for::<T>().to_value()
}
