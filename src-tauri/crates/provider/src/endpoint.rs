//! Where a provider is and the key that opens it.

use std::fmt;
use std::sync::Arc;

use axum::http::{HeaderValue, Method};
use bstr::ByteSlice;
use serde_json::Value;
use taskwright_model::{Error, Job, Protocol, ProviderSettings, Result, SCRIPTED_PROVIDER};
use url::{Host, Url};

use crate::scripted::{Script, ScriptedModel};
use crate::socket::Socket;
use crate::{Fault, net, wire};

/// Shorter keys are placeholders for local servers, and blanking one out would mangle ordinary words.
const SHORTEST_SECRET: usize = 12;

#[derive(Clone)]
pub struct Endpoint {
    pub name: String,
    pub protocol: Protocol,
    /// Up to and including the API's version, with no slash at the end.
    root: String,
    key: String,
    http: reqwest::Client,
    /// Keeps the built-in model running for as long as anything can call it.
    scripted: Option<Arc<(ScriptedModel, Socket)>>,
}

impl Endpoint {
    /// An empty `key` sends none.
    pub fn new(name: &str, settings: &ProviderSettings, key: &str) -> Result<Self> {
        let url = base_url(name, settings)?;
        let key = key.trim();
        if HeaderValue::from_str(key).is_err() {
            let message = format!("the key of provider `{name}` holds a character that no key has");
            return Err(Error::invalid(message).hint("Copy the key again, on one line."));
        }
        let base = url.as_str().trim_end_matches('/');
        let root = match settings.protocol {
            Protocol::Anthropic if !base.ends_with("/v1") => format!("{base}/v1"),
            _ => base.to_owned(),
        };
        let http = net::http(url.scheme() == "https");
        let http = if is_loopback(&url) { http.no_proxy() } else { http }.build().map_err(|error| {
            net::provider_error(format!("no connection to `{name}` can be made: {}", net::cause(&error)))
                .hint("Check that the system's certificates are installed.")
        })?;
        Ok(Self { name: name.to_owned(), protocol: settings.protocol, root, key: key.to_owned(), http, scripted: None })
    }

    /// The built-in model. It listens on a private socket, so that it works where even loopback is down.
    pub fn scripted(script: Script) -> Result<Self> {
        let (listener, socket) = Socket::listen()?;
        let (http, url) = socket.client();
        let model = ScriptedModel::serving(listener, url, move |request| script.reply(request));
        let endpoint = Self::new(SCRIPTED_PROVIDER, &model.settings(Protocol::Openai), model.key())?;
        Ok(Self { http: http.build().map_err(Error::internal)?, scripted: Some(Arc::new((model, socket))), ..endpoint })
    }

    /// Checks the address, and says whether it is on this machine, where a server may need no key.
    pub fn is_local(name: &str, settings: &ProviderSettings) -> Result<bool> {
        Ok(is_loopback(&base_url(name, settings)?))
    }

    pub fn speaks(&self, protocol: Protocol) -> bool {
        self.protocol == protocol || self.scripted.is_some()
    }

    /// Where requests go, or nothing for the built-in scripted model.
    pub fn address(&self) -> Option<&str> {
        self.scripted.is_none().then_some(&self.root)
    }

    /// The models on offer. Asking costs nothing, and shows whether the address and key work.
    pub fn models(&self, job: &Job) -> Result<Vec<String>> {
        let listing = net::wait(job, async {
            let sent = self.own_request(Method::GET, "/models").timeout(net::CONNECT_TIMEOUT).send().await;
            let mut response = sent.map_err(|error| Fault::unreachable(&error))?;
            let body = self.without_key(wire::whole_body(&mut response).await?);
            if !response.status().is_success() {
                return Err(Fault::of_status(response.status(), response.headers(), &body));
            }
            serde_json::from_slice::<Value>(&body).map_err(|_| Fault::new("sent something other than a list of models"))
        })?;
        let listing = listing.map_err(|fault| fault.into_error(&self.name))?;
        Ok(wire::items(&listing["data"]).map(|model| wire::string(&model["id"]).to_owned()).collect())
    }

    pub(crate) fn is_openai_itself(&self) -> bool {
        self.root.starts_with("https://api.openai.com/")
    }

    /// A request for `path`, such as `/messages`, with the key on it.
    pub(crate) fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.root));
        match self.protocol {
            _ if self.key.is_empty() => request,
            Protocol::Anthropic => request.header("x-api-key", &self.key),
            Protocol::Openai => request.bearer_auth(&self.key),
        }
    }

    /// As `request`, with the version of the API that our own requests are written for.
    pub(crate) fn own_request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        match self.protocol {
            Protocol::Anthropic => self.request(method, path).header("anthropic-version", wire::ANTHROPIC_VERSION),
            Protocol::Openai => self.request(method, path),
        }
    }

    /// Some providers quote the key in their errors.
    pub(crate) fn without_key(&self, bytes: Vec<u8>) -> Vec<u8> {
        let quoted = self.key.len() >= SHORTEST_SECRET && bytes.contains_str(&self.key);
        if quoted { bytes.replace(&self.key, "[key]") } else { bytes }
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Endpoint").field("name", &self.name).field("root", &self.root).finish_non_exhaustive()
    }
}

fn base_url(name: &str, settings: &ProviderSettings) -> Result<Url> {
    let bare = |url: &Url| url.password().is_none() && url.query().is_none() && url.fragment().is_none();
    let url = Url::parse(settings.base_url.trim()).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https") && bare(url)).ok_or_else(|| {
        Error::invalid(format!("the `base_url` of provider `{name}` is not a plain http or https address"))
            .hint("Write it like https://api.anthropic.com or https://api.openai.com/v1, with no password or query.")
    })
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
