//! Finds the names that the author did not give: companies, products, people, handles and domains.

pub mod credits;
pub mod manifests;
pub mod people;
mod setup_py;

use std::collections::HashSet;

use self::credits::TEAM_SIZE;
use self::manifests::Manifests;
use self::people::Circle;
use crate::detect::{self, Repository, host_of};
use crate::finding::{Basis, Decision, PrivateKind, Record};
use crate::search::{Needle, Rule};
use crate::spelling;
use crate::vault::Source;
use crate::words::{self, Standing, hosts};

/// A term of the author's, and the word by which it may go alone: `Fenmarsh` of `Fenmarsh Works`.
pub fn term(term: &str) -> Vec<Record> {
    let mut record =
        Record::new(PrivateKind::Term, term, "is one of your terms").sought(Rule::Term).based_on(Basis::Author);
    record.risk = match words::standing(term) {
        Some(Standing::Language) => Some(
            "It is also a word of a programming language. Standard calls and licence wording are left alone.".into(),
        ),
        Some(Standing::Common | Standing::Rare) => Some(
            "It is also an ordinary word, which is replaced wherever it stands alone, except in licence wording."
                .into(),
        ),
        _ => None,
    };
    let mut parts = if term.contains(' ') || spelling::letters(term).all(spelling::is_cjk) {
        people::company(term, "is part of one of your terms")
    } else {
        Vec::new()
    };
    parts.retain(|part| !part.unguarded && !part.value.contains(' '));
    parts.push(record);
    parts
}

pub fn in_history(source: &Source) -> Vec<Record> {
    let mut records = Vec::new();
    for (rank, person) in source.people.iter().enumerate().filter(|(_, person)| !person.name.contains("[bot]")) {
        let circle = if rank < TEAM_SIZE { Circle::Team } else { Circle::Crowd };
        let why = "is in the git history";
        // People do not always give their name in capitals.
        let capital = |word: &str| {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
        };
        let name = if person.name.contains(' ') {
            person.name.split_whitespace().map(capital).collect::<Vec<_>>().join(" ")
        } else {
            person.name.clone()
        };
        records.extend(people::credited(&name, why, circle));
        records.extend(address(&person.email, why, circle));
    }
    records.extend(source.remotes.iter().flat_map(|remote| home_page(remote, "is in a git remote")));
    // What is only offered or guessed, or is tied to a context, is of no interest unless a file holds it.
    let is_firm = |record: &Record| {
        record.recommended == Decision::Replace
            && !record.unguarded
            && !record.why.starts_with(people::GUESSED)
            && record.needles.iter().any(|needle| needle.context == 0)
    };
    records.into_iter().map(|record| if is_firm(&record) { record.based_on(Basis::History) } else { record }).collect()
}

pub fn in_manifests(manifests: &Manifests) -> Vec<Record> {
    let mut records = Vec::new();
    let why = "is credited in a manifest";
    let circle = if manifests.credits.len() <= 4 * TEAM_SIZE { Circle::Team } else { Circle::Crowd };
    for part in manifests
        .credits
        .iter()
        .flat_map(|credit| credit.split(['<', '>', '(', ')']))
        .map(|part| part.trim_matches([' ', ',', '"']))
    {
        records.extend(match part {
            _ if part.contains("://") => home_page(part, why),
            _ if part.contains('@') => part.split([',', ' ']).flat_map(|one| address(one, why, circle)).collect(),
            _ => credits::holders(part).iter().flat_map(|holder| credits::owner(holder, why, circle)).collect(),
        });
    }

    // `zorblatt-tokio` is half someone else's name.
    let depended_on: HashSet<_> = manifests.dependencies.iter().map(|one| spelling::skeleton(&one.name)).collect();
    let is_own = |record: &Record| !depended_on.contains(&spelling::skeleton(&record.value));
    records.extend(manifests.urls.iter().flat_map(|url| home_page(url, "is in a manifest's links")).filter(is_own));
    for product in &manifests.products {
        let why = "is the name of the project's own package";
        let names = product.trim_start_matches('@').split('/');
        records.extend(names.flat_map(|name| people::product(name, why)).filter(is_own));
    }
    records
}

fn address(address: &str, why: &str, circle: Circle) -> Vec<Record> {
    let mut records: Vec<_> = detect::email(address, why).into_iter().collect();
    if !records.is_empty() {
        records.extend(people::handle_in_address(address, why, circle));
        records.extend(site(address.rsplit('@').next().unwrap_or_default(), why, circle));
    }
    records
}

/// A domain, and the company that it is named after.
fn site(host: &str, why: &str, circle: Circle) -> Vec<Record> {
    let Some(domain) = detect::domain(host, why) else { return Vec::new() };
    let mut records = if circle == Circle::Team {
        people::brand(hosts::owner(host), &format!("names a domain that {why}"))
    } else {
        Vec::new()
    };
    records.push(domain);
    records
}

fn home_page(url: &str, why: &str) -> Vec<Record> {
    let host = host_of(url);
    let mut records = site(host, why, Circle::Team);
    records.extend(hosts::is_pages(host).then(|| Record::new(PrivateKind::Host, host, why).sought(Rule::Literal)));
    if let Some(Repository { owner, name, .. }) = Repository::of(url) {
        let over_ssh = Needle::behind(Rule::Literal, &format!("{host}:"), &owner);
        records.extend(people::handle(&owner, why, Circle::Team).map(|handle| handle.with([over_ssh])));
        records.extend(people::brand(&owner, why));
        records
            .extend(people::product(&name, why).into_iter().filter(|record| record.recommended == Decision::Replace));
    } else if let Some(("github.com" | "twitter.com", handle)) =
        url.split_once("://").and_then(|(_, rest)| rest.split_once('/'))
    {
        records.extend(people::handle(handle.trim_start_matches("sponsors/").trim_end_matches('/'), why, Circle::Team));
    }
    records
}
