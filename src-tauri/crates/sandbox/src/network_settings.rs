//! The machine's proxy, index and certificate settings, which set-up needs and nothing after it may see.
//!
//! Set-up is a task's code with a network, and the task may be someone else's. So tokens and passwords stay behind,
//! unless the user says otherwise.

use std::collections::BTreeMap;

use taskwright_model::Host;

/// Set to anything, it lets set-up have the package clients' credentials.
pub const WITH_CREDENTIALS: &str = "TASKWRIGHT_SETUP_CREDENTIALS";

/// What a Dockerfile takes as build arguments, beside the proxies that every builder knows.
pub const INDEX_ARGUMENTS: [&str; 3] = ["PIP_INDEX_URL", "NPM_CONFIG_REGISTRY", "GOPROXY"];

const PREFIXES: [&str; 13] = [
    "BUNDLE_MIRROR",
    "BUNDLE_SSL_",
    "CARGO_HTTP_",
    "CARGO_REGISTRIES_",
    "COREPACK_NPM_",
    "NPM_CONFIG_",
    "PIP_",
    "SSL_CERT_",
    "UV_DEFAULT_INDEX",
    "UV_EXTRA_INDEX",
    "UV_INDEX",
    "UV_NATIVE_TLS",
    "YARN_NPM_",
];
const SUFFIXES: [&str; 4] = ["_PROXY", "_CA_BUNDLE", "_CA_CERTS", "_CAINFO"];
const NAMES: [&str; 7] = ["GOPROXY", "GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOSUMDB", "GOINSECURE", "YARN_REGISTRY"];

/// Settings that say where packages go, which is for the sandbox to decide.
const DESTINATIONS: [&str; 8] =
    ["prefix", "cache", "cache_dir", "target", "target_dir", "user", "require_virtualenv", "localrepository"];
const CREDENTIALS: [&str; 6] = ["auth", "token", "password", "secret", "key", "ident"];

pub fn variables(host: &Host) -> BTreeMap<String, String> {
    let is_wanted = |name: &str| {
        let upper = name.to_uppercase();
        let setting = PREFIXES.iter().find_map(|prefix| upper.strip_prefix(prefix));
        let is_known = NAMES.contains(&name) || SUFFIXES.iter().any(|suffix| upper.ends_with(suffix));
        (is_known || setting.is_some()) && may_pass(setting.unwrap_or(name), host)
    };
    host.env.iter().filter(|(name, _)| is_wanted(name)).map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// A package client's settings file, less its credentials and destinations.
pub fn filtered(text: &str, host: &Host) -> String {
    let mut text = text.to_owned();
    if let (None, Some(start), Some(end)) =
        (host.var(WITH_CREDENTIALS), text.find("<servers>"), text.rfind("</servers>"))
    {
        text.replace_range(start..(end + "</servers>".len()).max(start), "");
    }
    text.split_inclusive('\n').filter(|line| setting_in(line).is_none_or(|name| may_pass(name, host))).collect()
}

/// The name in `name = value`, `name: value` or `<name>value</name>`.
fn setting_in(line: &str) -> Option<&str> {
    let line = line.trim();
    match line.strip_prefix('<') {
        Some(element) => element.split_once('>').filter(|(_, rest)| rest.contains("</")).map(|(name, _)| name),
        None => line.split_once('=').or(line.split_once(": ")).map(|(name, _)| name.rsplit(':').next().unwrap_or(name)),
    }
}

fn may_pass(setting: &str, host: &Host) -> bool {
    let setting = setting.trim().to_lowercase().replace('-', "_");
    let is_credential = CREDENTIALS.iter().any(|word| setting.contains(word));
    !DESTINATIONS.contains(&&*setting) && (!is_credential || host.var(WITH_CREDENTIALS).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host(names: &[&str]) -> Host {
        Host { env: names.iter().map(|name| (name.to_string(), "1".into())).collect(), ..Host::default() }
    }

    #[test]
    fn indexes_and_proxies_pass_and_keys_do_not() {
        let host = host(&["PIP_INDEX_URL", "https_proxy", "PIP_TARGET", "npm_config__authToken", "OPENAI_API_KEY"]);
        assert_eq!(variables(&host).into_keys().collect::<Vec<_>>(), ["PIP_INDEX_URL", "https_proxy"]);
    }

    #[test]
    fn a_settings_file_keeps_its_credentials_only_on_request() {
        let npm = "registry=https://npm.example/\n//npm.example/:_authToken=made-up\nprefix=/opt/npm\n";
        assert_eq!(filtered(npm, &host(&[])), "registry=https://npm.example/\n");
        assert!(filtered(npm, &host(&[WITH_CREDENTIALS])).ends_with("made-up\n"));
        let maven = "<settings>\n<servers><server>\n<id>a</id></server></servers>\n<url>u</url>\n</settings>";
        assert_eq!(filtered(maven, &host(&[])), "<settings>\n\n<url>u</url>\n</settings>");
    }
}
