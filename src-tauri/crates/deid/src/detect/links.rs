//! URLs that lead back to the company: trackers, badges, shared documents and its own repositories.

use std::ops::Range;
use std::sync::LazyLock;

use super::addresses::{domain, host_of, private_host};
use super::{Anchors, Detectors, Sifted};
use crate::finding::{PrivateKind, Record};
use crate::search::Rule;
use crate::setting::Setting;
use crate::spelling::{self, line_after};
use crate::words::{hosts, is_among};

const FORGES: &str = "github.com gitlab.com bitbucket.org codeberg.org gitee.com";
const WORKPLACES: &str = "linear.app notion.so asana.com trello.com clickup.com shortcut.com figma.com zoom.us";
const BADGES: &str = "shields.io badgen.net fury.io codecov.io coveralls.io travis-ci.org travis-ci.com circleci.com \
    appveyor.com codeclimate.com sonarcloud.io snyk.io";
const DATABASES: &str =
    "postgres postgresql mysql mariadb mongodb srv redis rediss amqp amqps ldap ldaps sqlserver smtp kafka";

pub static ANCHORS: LazyLock<Anchors<()>> = LazyLock::new(|| Anchors::new(&[((), &["://"])]));

/// `owner/name` on a forge or on a company's own server.
#[derive(Clone, Debug, PartialEq)]
pub struct Repository {
    pub host: String,
    pub owner: String,
    pub name: String,
}

impl Repository {
    /// From a web address or a git remote.
    pub fn of(url: &str) -> Option<Self> {
        let host = host_of(url);
        let is_forge = is_among(host.trim_start_matches("www."), FORGES);
        let path = url[url.find(host)? + host.len()..]
            .trim_start_matches(|letter: char| letter == ':' || letter.is_ascii_digit());
        let mut parts = path.split(['/', '#', '?']).filter(|part| !part.is_empty());
        let (owner, name) = (parts.next()?.to_owned(), parts.next()?.trim_end_matches(".git").to_owned());
        let is_repository = is_forge && !is_among(&owner, "sponsors orgs users")
            || hosts::is_host(host) && (url.ends_with(".git") || url.starts_with("git@"));
        is_repository.then(|| Self { host: host.to_owned(), owner, name })
    }
}

fn link(url: &str, why: &str) -> Record {
    Record::new(PrivateKind::Link, url.split_once("://").map_or(url, |(_, rest)| rest), why).sought(Rule::Literal)
}

pub fn find(detectors: &Detectors, sifted: &Sifted, setting: Setting, found: &mut Vec<Record>) {
    let text = sifted.text;
    if setting.name() == ".gitmodules" {
        let urls = text.lines().filter_map(|line| line.trim().strip_prefix("url")?.trim().strip_prefix('='));
        found.extend(urls.map(|url| link(url.trim(), "is the URL of a submodule")));
    }
    for ((), Range { start: at, .. }) in ANCHORS.find(sifted) {
        let ends = |letter: char| !letter.is_ascii_graphic() || "\"'`<>()[]{}|\\".contains(letter);
        let url =
            line_after(text, at).split(ends).next().unwrap_or_default().trim_end_matches(['.', ',', ';', ':', '!']);
        let host = host_of(url);
        found.extend(private_host(host, setting));
        if setting.is_lock_file() || !hosts::is_host(host) || hosts::is_placeholder(host) {
            continue;
        }
        let scheme = &text[spelling::grown(text, at..at, |byte| byte.is_ascii_alphabetic()).start..at];
        if is_among(scheme, DATABASES) && !hosts::is_public(host) {
            found
                .push(Record::new(PrivateKind::Host, host, "is the host in a connection string").sought(Rule::Literal));
            found.extend(domain(host, "is the domain in a connection string"));
        } else if !url.contains('@') {
            found.extend(private_link(detectors, url, host, setting));
        }
    }
}

fn private_link(detectors: &Detectors, url: &str, host: &str, setting: Setting) -> Option<Record> {
    let site = hosts::registered(host);
    let path = url[url.find(host)? + host.len()..].split(['?', '#']).next()?;
    let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
    let whole =
        |why| Some(link(&url[..url.find(host)? + host.len() + path.len()], why).kept_if(setting.is_test_code()));
    let is_ticket = |part: &&str| {
        part.split_once('-')
            .is_some_and(|(project, number)| !project.contains(char::is_lowercase) && number.parse::<u32>().is_ok())
    };
    if parts.is_empty() {
        return None;
    }
    if is_among(site, BADGES) && parts.len() > 1 && parts[0] != "badge" && !host.starts_with("docs.")
        || path.ends_with("/badge.svg")
    {
        return whole("is the URL of a badge");
    }
    if is_among(site, WORKPLACES) && parts.len() > 1
        || hosts::tenant(host).is_some() && is_among(parts[0], "browse wiki archives issues incidents agent jira")
    {
        return whole("is a link to a tracker or a workplace");
    }
    if is_among(host, "docs.google.com drive.google.com") && parts.len() > 2 {
        return whole("is a link to a shared document");
    }
    if !hosts::is_public(host)
        && parts.last().is_some_and(is_ticket)
        && parts.iter().any(|part| is_among(part, "browse issue issues"))
    {
        return whole("is a link to a tracker");
    }
    // One finding stands for all the issues of a repository.
    let section = parts
        .iter()
        .position(|part| is_among(part, "issues pull merge_requests pull-requests commit"))
        .filter(|at| *at >= 2)?;
    let tracker = &url[..url.find(&format!("/{}/", parts[section]))? + 1 + parts[section].len()];
    let is_own = detectors.repositories.iter().any(|own| own.owner.eq_ignore_ascii_case(parts[0]));
    // Where the source's own repository is not known, any on a forge may be it.
    let is_public = hosts::is_public(host) && !(is_among(host, FORGES) && detectors.repositories.is_empty());
    let is_foreign = !is_own && (is_public || setting.is_test_code());
    (!is_foreign).then(|| link(tracker, "is a link to a tracker"))
}
