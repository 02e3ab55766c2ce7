//! `providers.toml`, and the keys that it points to. A key is never written to a file.

use std::time::Instant;

use serde::Serialize;
use taskwright_model::{Error, Job, ProviderSettings, Providers, Result, SCRIPTED_PROVIDER, Usage, text};
use taskwright_provider::{Budget, Client, Conversation, Endpoint, keychain};
use ts_rs::TS;

use super::Profile;

const FILE: &str = "providers.toml";

#[derive(Clone, Debug, Serialize, TS)]
pub struct ProviderStatus {
    pub name: String,
    pub settings: ProviderSettings,
    pub key: KeySource,
    pub problem: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum KeySource {
    Environment,
    Keychain,
    /// A server on this machine, for which no key was given.
    NotNeeded,
    Missing,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct ProviderTest {
    pub milliseconds: u64,
    /// What the provider offers, when no model was asked.
    pub models: Vec<String>,
    pub reply: Option<String>,
    pub usage: Usage,
}

impl Profile {
    pub fn providers(&self) -> Result<Vec<ProviderStatus>> {
        let status = |(name, mut settings): (String, ProviderSettings)| {
            let found = self.key(&name, &settings);
            let key = found.as_ref().map_or(KeySource::Missing, |(source, _)| *source);
            let problem = found.and_then(|(_, key)| Endpoint::new(&name, &settings, &key)).err();
            settings.key_env.take_if(|variable| !is_variable_name(variable));
            ProviderStatus { name, settings, key, problem }
        };
        Ok(self.home.providers()?.into_iter().map(status).collect())
    }

    pub fn endpoint(&self, name: &str) -> Result<Endpoint> {
        let settings = self.provider(name)?;
        Endpoint::new(name, &settings, &self.key(name, &settings)?.1)
    }

    /// For an engine that calls the provider itself, with no gateway between.
    pub fn settings_and_key(&self, name: &str) -> Result<(ProviderSettings, String)> {
        let settings = self.provider(name)?;
        let (_, key) = self.key(name, &settings)?;
        Ok((settings, key))
    }

    pub fn save_provider(&self, name: &str, settings: &ProviderSettings) -> Result<()> {
        let key_env = settings.key_env.as_deref().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned);
        let settings = ProviderSettings { key_env, base_url: settings.base_url.trim().to_owned(), ..*settings };
        check(name, &settings)?;
        self.edit(FILE, |all: &mut Providers| drop(all.insert(name.to_owned(), settings)))
    }

    pub fn remove_provider(&self, name: &str) -> Result<()> {
        let settings = self.provider(name)?;
        if settings.key_env.is_none() && keychain::read(name, &settings).is_ok_and(|key| key.is_some()) {
            keychain::forget(name, &settings)?;
        }
        self.edit(FILE, |all: &mut Providers| drop(all.remove(name)))
    }

    /// Puts the key in the system keychain, which then takes the place of `key_env`.
    pub fn save_provider_key(&self, name: &str, key: &str) -> Result<()> {
        let settings = ProviderSettings { key_env: None, ..self.provider(name)? };
        if key.trim().is_empty() {
            return Err(Error::invalid("the key is empty").hint("Copy it from your provider's console."));
        }
        Endpoint::new(name, &settings, key)?;
        keychain::save(name, &settings, key.trim())?;
        self.save_provider(name, &settings)
    }

    pub fn forget_provider_key(&self, name: &str) -> Result<()> {
        keychain::forget(name, &self.provider(name)?)
    }

    /// Asks `model` for one word. With no model it lists those on offer, which is free.
    pub fn test_provider(&self, name: &str, model: Option<&str>, job: &Job) -> Result<ProviderTest> {
        let (endpoint, started) = (self.endpoint(name)?, Instant::now());
        let test = match model.filter(|model| !model.is_empty()) {
            None => ProviderTest { models: endpoint.models(job)?, ..ProviderTest::default() },
            Some(model) => {
                let client = Client::new(endpoint, model, None, Budget::new(f64::INFINITY, self.price_table()?));
                let mut conversation = Conversation::new("");
                conversation.remind("Answer with the one word: ready");
                let reply = Some(client.ask(&mut conversation, job)?.text);
                ProviderTest { reply, usage: client.usage(), ..ProviderTest::default() }
            }
        };
        Ok(ProviderTest { milliseconds: started.elapsed().as_millis() as u64, ..test })
    }

    fn provider(&self, name: &str) -> Result<ProviderSettings> {
        let mut all = self.home.providers()?;
        all.remove(name).ok_or_else(|| {
            let nearest = text::nearest(name, all.keys().map(String::as_str));
            let guess = nearest.map(|nearest| format!("Did you mean `{nearest}`? ")).unwrap_or_default();
            Error::not_found(format!("there is no provider `{name}`"))
                .in_file(self.home.providers_file())
                .hint(format!("{guess}Add a table [{name}] with `protocol`, `base_url` and `key_env`."))
        })
    }

    fn key(&self, name: &str, settings: &ProviderSettings) -> Result<(KeySource, String)> {
        check(name, settings).map_err(|error| error.in_file(self.home.providers_file()))?;
        let missing = |place: &str| Error::not_found(format!("provider `{name}` has no key: {place}"));
        let storing = format!("store the key with `taskwright provider key {name}`");
        if let Some(variable) = &settings.key_env {
            let unset = || missing(&format!("{variable} is not set")).hint(format!("Set it, or {storing}."));
            return Ok((KeySource::Environment, self.host.var(variable).ok_or_else(unset)?.to_owned()));
        }
        match keychain::read(name, settings) {
            Ok(Some(key)) => Ok((KeySource::Keychain, key)),
            _ if Endpoint::is_local(name, settings)? => Ok((KeySource::NotNeeded, String::new())),
            Ok(None) => {
                Err(missing("the system keychain holds none")
                    .hint(format!("Name a variable in `key_env`, or {storing}.")))
            }
            Err(error) => Err(error),
        }
    }
}

fn check(name: &str, settings: &ProviderSettings) -> Result<()> {
    if name.trim().is_empty() || name == SCRIPTED_PROVIDER {
        return Err(Error::invalid(format!("a provider cannot be called `{name}`")).hint("Choose another name."));
    }
    // What stands there may be the key itself, so it is not repeated.
    if settings.key_env.as_deref().is_some_and(|variable| !is_variable_name(variable)) {
        return Err(Error::invalid(format!("the `key_env` of provider `{name}` is not a variable's name"))
            .hint("Give the name of the variable that holds the key, such as ANTHROPIC_API_KEY, and never the key."));
    }
    Endpoint::is_local(name, settings).map(drop)
}

fn is_variable_name(text: &str) -> bool {
    text.starts_with(|letter: char| !letter.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}
