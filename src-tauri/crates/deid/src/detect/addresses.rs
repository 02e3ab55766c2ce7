//! E-mail addresses, their domains, and internal hosts.

use std::ops::Range;
use std::sync::LazyLock;

use super::{Anchors, Sifted};
use crate::discover::people;
use crate::finding::{PrivateKind, Record};
use crate::search::{Needle, Rule};
use crate::setting::{Setting, Zone};
use crate::spelling::{self, after, before, line_before};
use crate::words::{self, hosts, is_among};

/// Local parts that name no one.
const NOBODY: &str = "user username test tester foo bar email mail me you your name yourname someone somebody example admin \
    john.doe jane.doe johndoe git noreply no-reply support info security root actions action ll";

const PRIVATE_ENDINGS: &str = ".internal .corp .lan .local .intra .priv .amazonaws.com .atlassian.net .mongodb.net \
    .windows.net .herokuapp.com .azurewebsites.net .okta.com .slack.com .sentry.io .cloudfront.net .aliyuncs.com";

pub static ANCHORS: LazyLock<Anchors<()>> =
    LazyLock::new(|| Anchors::new(&[((), &PRIVATE_ENDINGS.split(' ').collect::<Vec<_>>())]));

pub fn find(sifted: &Sifted, setting: Setting, found: &mut Vec<Record>) {
    let text = sifted.text;
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        around_at_sign(text, at, setting, found);
    }
    for ((), sign) in ANCHORS.find(sifted) {
        let range = host_around(text, sign);
        if is_used_as_host(text, range.clone(), setting) {
            found.extend(private_host(&text[range], setting));
        }
    }
}

fn is_host_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-')
}

fn host_around(text: &str, inside: Range<usize>) -> Range<usize> {
    let mut range = spelling::grown(text, inside, is_host_byte);
    let is_escaped =
        range.len() > 2 && text.is_char_boundary(range.start + 1) && spelling::ends_in_escape(&text[..range.start + 1]);
    range.start += usize::from(is_escaped);
    let host = text[range.clone()].trim_start_matches(['.', '-']);
    let start = range.end - host.len();
    start..start + host.trim_end_matches(['.', '-']).len()
}

/// The host of a URL or of a git remote.
pub fn host_of(url: &str) -> &str {
    let authority =
        url.split_once("://").map_or(url, |(_, rest)| rest).split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    host[..host.bytes().take_while(|byte| is_host_byte(*byte)).count()].trim_end_matches('.')
}

fn around_at_sign(text: &str, at: usize, setting: Setting, found: &mut Vec<Record>) {
    let head = line_before(text, at);
    let is_local =
        |letter: char| letter.is_ascii_alphanumeric() || "._+-".contains(letter) || ('À'..'ɐ').contains(&letter);
    let mut local = head[head.trim_end_matches(is_local).len()..].trim_start_matches(['.', '+', '-', '_']);
    for escape in [1, 2] {
        let start = at - local.len() + escape;
        if local.len() >= escape && text.is_char_boundary(start) && spelling::ends_in_escape(&text[..start]) {
            local = &local[escape..];
            break;
        }
    }
    if local.is_empty() {
        return;
    }
    let host = &text[at + 1..host_around(text, at + 1..at + 1).end.max(at + 1)];
    let is_call =
        after(text, at + 1 + host.len()).is_some_and(|next| matches!(next, '(' | '_') || spelling::joins(next));
    if !hosts::is_host(host) || is_call {
        return;
    }
    let word =
        head.rsplit(|letter: char| letter.is_whitespace() || "\"'<(".contains(letter)).next().unwrap_or_default();
    let is_login = word.split_once("//").is_some_and(|(_, rest)| !rest.contains(['/', '?'])) || local == "git";
    if is_login {
        return found.extend(private_host(host, setting));
    }
    let address = &text[at - local.len()..at + 1 + host.len()];
    let Some(record) = email(address, "is an e-mail address") else { return };
    // A test may build an address from a first name, so there only the domain is replaced.
    let is_built =
        setting.is_test_code() && !hosts::is_public(host) && (local.len() < 3 || words::standing(local).is_some());
    if is_built && words::is_common(hosts::owner(host)) {
        return;
    }
    found.extend((!is_built).then_some(record));
    found.extend(domain(host, "is the domain of an e-mail address"));
    if !setting.is_test_code() {
        found.extend(people::before_address(&head[..head.len() - local.len()]));
    }
}

/// `None` for an address that belongs to no one.
pub fn email(address: &str, why: &str) -> Option<Record> {
    let (local, host) = address.rsplit_once('@')?;
    let is_nobody = local.is_empty()
        || hosts::is_placeholder(host)
        || hosts::is_public(host) && is_among(local, NOBODY)
        || local.contains("[bot]");
    (hosts::is_host(host) && !is_nobody).then(|| Record::new(PrivateKind::Email, address, why).sought(Rule::Literal))
}

/// The registered part of `host`, unless everyone uses it.
pub fn domain(host: &str, why: &str) -> Option<Record> {
    if !hosts::is_host(host) || hosts::is_public(host) || hosts::is_placeholder(host) {
        return None;
    }
    let domain = hosts::registered(host);
    let record = Record::new(PrivateKind::Domain, domain, why);
    // `user.name` and `logger.info` are domains too, so these are replaced only where they must be hosts.
    if hosts::is_reserved(domain)
        || !is_among(hosts::ending(domain), "com org") && words::is_plain(hosts::owner(domain))
    {
        let subdomain = &host[..host.len() - domain.len()];
        let contexts = ["@", "//", "www.", subdomain].into_iter().filter(|context| !context.is_empty());
        return Some(record.with(contexts.map(|context| Needle::behind(Rule::Literal, context, domain))));
    }
    Some(record.sought(Rule::Literal))
}

/// `host`, if it is inside a company's network or is its own corner of a shared service.
pub(super) fn private_host(host: &str, setting: Setting) -> Option<Record> {
    let has_internal_label = host.split('.').rev().skip(2).any(|label| is_among(label, "internal corp intranet intra"));
    let why = match hosts::tenant(host) {
        Some(_) => "is a company's own host on a shared service",
        None if !hosts::is_host(host) || hosts::is_public(host) || hosts::is_placeholder(host) => return None,
        None if hosts::is_internal(host) || has_internal_label => "is an internal host",
        None => return None,
    };
    let is_sample =
        setting.is_test_code() && spelling::words(host).all(words::is_common) && host.matches('.').count() < 2;
    Some(Record::new(PrivateKind::Host, host, why).sought(Rule::Literal).kept_if(is_sample))
}

/// Tells `db-1.corp.local` from `threading.local`, `settings.local` and `com.corp.internal`.
fn is_used_as_host(text: &str, range: Range<usize>, setting: Setting) -> bool {
    let (host, head) = (&text[range.clone()], line_before(text, range.start));
    if head.ends_with("//") || head.ends_with('@') {
        return true;
    }
    let first = host.split('.').next().unwrap_or_default();
    let is_name_in_code = is_among(
        first,
        "com org net io java javax jdk sun kotlin android self this env threading settings config docker-compose",
    ) || before(text, range.start)
        .is_some_and(|last| matches!(last, '_' | '/' | '$' | ')' | ']'))
        || after(text, range.end).is_some_and(|next| matches!(next, '(' | '_'))
        || host.contains(char::is_uppercase) && host.contains(char::is_lowercase)
        || text[..range.start].ends_with('.') && !head.ends_with("*.")
        || setting.zone(text, range.start) == Zone::Code && !host.contains('-');
    let has_port = matches!(&text.as_bytes()[range.end..], [b':', digit, ..] if digit.is_ascii_digit());
    let is_labelled =
        spelling::words(head).any(|word| is_among(word, "host hostname server url endpoint ssh addr address broker"));
    let is_plain_pair =
        host.matches('.').count() < 2 && !first.contains(|letter: char| letter == '-' || letter.is_ascii_digit());
    !is_name_in_code && (!is_plain_pair || has_port || is_labelled)
}
