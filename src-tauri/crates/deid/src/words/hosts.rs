//! What a host name says about its owner.

use super::{List, is_among};

pub(super) static PUBLIC_SITES: List = List::new(include_str!("public-sites.txt"));

const GENERIC_ENDINGS: &str = "com org net edu gov mil int info biz name dev app cloud tech xyz online site systems \
    solutions digital email agency studio works software company group global health finance bank shop store network pro";
const INTERNAL_ENDINGS: &str = "internal corp lan local intranet intra priv";
/// Two letters that end a file's name more often than a host's.
const FILE_ENDINGS: &str = "js ts py rb md go gz xz cs mo po so ps mk db el ex hs kt";
/// Under these, only a distinctive name can be a company's.
const RESERVED_ENDINGS: &str = "test example invalid";
const PLACEHOLDER_LABELS: &str = "example examples test tests testing testserver domain mydomain yourdomain localdomain \
    foo bar baz foobar qux email host hostname localhost server myserver site mysite yoursite website company mycompany \
    yourcompany somewhere nowhere something sample dummy fake invalid abc xyz xxx other another evil attacker myapp myhost";
/// Services that give each customer a host of their own.
const TENANT_SITES: &str = "atlassian.net slack.com okta.com auth0.com zendesk.com sharepoint.com sentry.io pagerduty.com \
    herokuapp.com azurewebsites.net cloudfront.net mongodb.net amazonaws.com windows.net gserviceaccount.com \
    visualstudio.com netlify.app vercel.app aliyuncs.com";

pub fn ending(host: &str) -> &str {
    label_starts(host).next().map_or(host, |start| &host[start..])
}

/// Where each label but the first starts, from the last back. The library's search is slower on so short a text.
fn label_starts(host: &str) -> impl Iterator<Item = usize> {
    host.bytes().enumerate().rev().filter(|(_, byte)| *byte == b'.').map(|(dot, _)| dot + 1)
}

/// The part of a host that its owner registered: `corp.co.uk` of `mail.corp.co.uk`.
pub fn registered(host: &str) -> &str {
    let from_label = |back: usize| label_starts(host).nth(back).map_or(host, |start| &host[start..]);
    let is_second_level = ending(host).len() == 2 && is_among(first_label(from_label(1)), "co com org net ac edu gov");
    from_label(if is_second_level { 2 } else { 1 })
}

fn first_label(host: &str) -> &str {
    &host[..host.bytes().take_while(|byte| *byte != b'.').count()]
}

/// The label that names the owner: `corp` of `mail.corp.co.uk`.
pub fn owner(host: &str) -> &str {
    first_label(registered(host))
}

/// Whether this could be a host, and not the name of a file or of a field.
pub fn is_host(host: &str) -> bool {
    let last = ending(host);
    let is_country =
        last.len() == 2 && last.bytes().all(|byte| byte.is_ascii_alphabetic()) && !is_among(last, FILE_ENDINGS);
    let is_label = |label: &str| {
        !label.is_empty() && !label.starts_with('-') && !label.ends_with('-') && !label.starts_with("xn--")
    };
    host.contains('.')
        && host.split('.').all(is_label)
        && (is_country || is_among(last, GENERIC_ENDINGS) || is_internal(host) || is_reserved(host))
}

pub fn is_reserved(host: &str) -> bool {
    is_among(ending(host), RESERVED_ENDINGS)
}

pub fn is_internal(host: &str) -> bool {
    is_among(ending(host), INTERNAL_ENDINGS)
}

pub fn is_public(host: &str) -> bool {
    PUBLIC_SITES.holds(registered(host))
        || is_among(owner(host), "yahoo hotmail outlook live google amazon docker")
        || is_among(host, "cluster.local svc.cluster.local kubernetes.default.svc.cluster.local")
}

pub fn is_placeholder(host: &str) -> bool {
    let owner = owner(host);
    owner.len() < 2
        || is_reserved(host) && (owner.len() < 4 || super::is_common(owner))
        || is_among(
            &owner.trim_end_matches(|letter: char| letter.is_ascii_digit()).replace('-', ""),
            PLACEHOLDER_LABELS,
        )
        || owner.to_ascii_lowercase().contains("example")
}

/// Whether this is someone's own site on a forge, as `pquill.github.io` is.
pub fn is_pages(host: &str) -> bool {
    host.split_once('.').is_some_and(|(_, site)| is_among(site, "github.io gitlab.io"))
}

/// The label that a shared service gave its customer: `corp` of `corp.atlassian.net`.
pub fn tenant(host: &str) -> Option<&str> {
    let (first, _) = host.split_once('.')?;
    let is_own = host.len() > registered(host).len() && is_among(registered(host), TENANT_SITES);
    let is_shared = first.len() < 4
        || super::is_common(first)
        || is_among(first, "hooks ingest dynamodb")
        || first.starts_with("s3-");
    let is_made_up = first.split('-').any(|word| is_among(word, "my your example test foo bucket mybucket"));
    (is_own && !is_shared && !is_made_up).then_some(first)
}
