//! From a name, a handle or a company, as it is written somewhere, to what should be sought and how widely.

use crate::finding::{PrivateKind, Record};
use crate::search::{Needle, Reach, Rule};
use crate::spelling::{self, is_cjk, letters, skeleton};
use crate::words::{self, Standing, hosts, is_among, standing};

const PARTICLES: &str = "van von de der den da di del della dos du la le bin al el ter ten y";
/// A name with one of these in it is a role or a blank to fill in.
const NOT_IN_A_NAME: &str = "test tester testing user bot admin administrator your name team authors author contributors \
    contributor developers developer maintainers maintainer doe example unknown anonymous others foo bar the all rights license \
    copyright full first last email actions action ci dev support project holder owner none year thor to for and of by";
pub const LEGAL_FORMS: &str = "inc incorporated llc llp ltd limited gmbh corp corporation co company plc pty ag ab bv sa sas srl oy kk foundation";
const TRADE_WORDS: &str =
    "labs technologies technology systems software solutions group holdings industries studios works oss";
const CJK_LEGAL_FORMS: [&str; 5] = ["股份有限公司", "有限责任公司", "有限公司", "株式会社", "公司"];
/// Their notices come with code that was copied from them.
const WELL_KNOWN: &str = "google microsoft apple amazon facebook meta oracle ibm intel mozilla apache python free jquery openjs \
    joyent node sun red linux regents android chromium go rust unicode eclipse twitter github";
const SYSTEM_USERS: &str = "user username users root runner ubuntu app node admin me you yourname name foo bar test jenkins circleci \
    travis vagrant docker deploy git www shared public default guest linuxbrew jovyan vscode builder appuser myuser john joe";

/// Begins the reason for a handle that was seen nowhere.
pub const GUESSED: &str = "is the initial and surname of someone who";

/// How much of the tree a person's lesser names are sought in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Circle {
    /// One of the few who own the code.
    Team,
    /// One of hundreds, among whom some name or handle is sure to be a word of something else.
    Crowd,
}

pub fn is_person(name: &str) -> bool {
    let parts: Vec<_> = name.split_whitespace().collect();
    let is_part = |part: &&str| {
        let is_spelled = part.chars().all(|letter| letter.is_alphabetic() || ".-'’".contains(letter));
        is_spelled
            && (part.starts_with(char::is_uppercase) || is_among(part, PARTICLES))
            && !is_among(part.trim_end_matches('.'), NOT_IN_A_NAME)
    };
    let is_cjk_name = (2..=5).contains(&letters(name).count()) && letters(name).all(is_cjk);
    is_cjk_name || (2..=5).contains(&parts.len()) && parts.iter().all(is_part) && letters(name).count() >= 4
}

/// Whoever is credited by `name`: a company, a person or a handle.
pub fn credited(name: &str, why: &str, circle: Circle) -> Vec<Record> {
    let name = name.trim_matches(|letter: char| !letter.is_alphanumeric());
    let last = name.rsplit([' ', ',']).next().unwrap_or_default().replace('.', "");
    let is_company = name.contains(' ') && (is_among(&last, LEGAL_FORMS) || is_among(&last, TRADE_WORDS))
        || CJK_LEGAL_FORMS.iter().any(|form| name.ends_with(form));
    match name.strip_suffix(" Team").or(name.strip_suffix(" team")).or(name.strip_suffix(" Authors")) {
        Some(project) => company(project, why),
        None if is_company => company(name, why),
        None if is_person(name) => person(name, why, circle),
        None if !name.contains(' ') && !is_among(name, NOT_IN_A_NAME) => {
            handle(name, why, circle).into_iter().collect()
        }
        None => Vec::new(),
    }
}

fn person(name: &str, why: &str, circle: Circle) -> Vec<Record> {
    // `Mark Long` is a person, and `mark_long` is not.
    let could_be_code = name.is_ascii() && (spelling::words(name).all(words::is_common) || letters(name).count() < 7);
    let mut records =
        vec![Record::new(PrivateKind::Person, name, why).sought(if could_be_code { Rule::Exact } else { Rule::Name })];
    let parts = name
        .split([' ', '-'])
        .filter(|part| circle == Circle::Team && part.chars().count() >= 4 && !words::is_ordinary(part));
    for part in parts.filter(|part| part.chars().all(char::is_alphabetic) && !part.contains(is_cjk)) {
        let record = Record::new(PrivateKind::Person, part, format!("is part of a name that {why}"));
        records.push(match standing(part) {
            Some(_) => Record { unguarded: true, ..record.with([Needle::new(Rule::Exact, part).within(Reach::Prose)]) },
            None if words::is_plain(part) => record.with([Needle::new(Rule::Exact, part)]),
            None => record.sought(Rule::Name),
        });
    }
    if circle == Circle::Team {
        records.extend(likely_handles(name, why));
    }
    records
}

/// `pquill` and `quillp` of `Pat Quill`, unless they could be words.
fn likely_handles(name: &str, why: &str) -> impl Iterator<Item = Record> {
    let name = spelling::unaccented(name).to_lowercase();
    let (initial, last) = (name.chars().next().unwrap_or_default(), name.rsplit_once(' ').map_or("", |(_, last)| last));
    let is_distinctive = |handle: &String| {
        handle.len() >= 6
            && handle.bytes().all(|byte| byte.is_ascii_lowercase())
            && standing(handle).is_none()
            && !words::is_plain(handle)
    };
    let why = format!("{GUESSED} {why}");
    let handles = [format!("{initial}{last}"), format!("{last}{initial}")].into_iter().filter(is_distinctive);
    let is_word = words::is_common(last);
    handles
        .filter(move |_| !is_word)
        .map(move |handle| Record::new(PrivateKind::Handle, &handle, &why).sought(Rule::Name))
}

/// The person in `Pat Quill <`, the text before an address.
pub fn before_address(head: &str) -> Vec<Record> {
    let Some(head) = head.strip_suffix('<').or(head.strip_suffix("&lt;")) else { return Vec::new() };
    let head = head.trim_end_matches([' ', '"']);
    let name = head[head.trim_end_matches(|letter: char| letter.is_alphabetic() || " .-'’".contains(letter)).len()..]
        .trim_start_matches([' ', '-', '.', '\'']);
    let starts = std::iter::once(0).chain(name.match_indices(' ').map(|(at, _)| at + 1));
    let is_opening = |name: &str| name.split(' ').count() > 2 && name.split(' ').next().is_some_and(words::is_common);
    let name = starts
        .map(|at| &name[at..])
        .find(|name| is_person(name) && !is_opening(name) && name.starts_with(|first: char| !first.is_lowercase()));
    name.map(|name| credited(name, "stands before an e-mail address", Circle::Crowd)).unwrap_or_default()
}

/// The places where even an ordinary word is someone's handle.
pub fn handle_contexts(handle: &str) -> impl Iterator<Item = Needle> {
    const CONTEXTS: [&str; 9] = [
        "/home/",
        "/Users/",
        "\\Users\\",
        "\\Users\\\\",
        "pytest-of-",
        "github.com/",
        "gitlab.com/",
        "TODO(",
        ":user:`",
    ];
    let mention = Needle::behind(Rule::Literal, "@", handle).within(Reach::Prose);
    // `/users/pat` is a route.
    let rule = |context: &str| if context == "/Users/" { Rule::Exact } else { Rule::Literal };
    CONTEXTS.into_iter().map(move |context| Needle::behind(rule(context), context, handle)).chain([mention])
}

pub fn handle(handle: &str, why: &str, circle: Circle) -> Option<Record> {
    let is_spelled = handle.chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter))
        && handle.contains(char::is_alphabetic);
    if !is_spelled
        || letters(handle).count() < 2
        || handle.len() > 40
        || is_among(handle, SYSTEM_USERS)
        || handle.ends_with("bot")
        || is_among(handle, WELL_KNOWN)
    {
        return None;
    }
    let record = Record::new(PrivateKind::Handle, handle, why);
    let is_word =
        letters(handle).count() < 3 || spelling::words(handle).all(|word| word.len() < 3 || words::is_plain(word));
    Some(match standing(handle) {
        _ if is_word => record.with(handle_contexts(handle)),
        Some(_) if circle == Circle::Team => Record {
            unguarded: true,
            ..record.with(handle_contexts(handle)).with([Needle::new(Rule::Name, handle).within(Reach::Prose)])
        },
        Some(_) => record.with(handle_contexts(handle)),
        _ if circle == Circle::Crowd && handle.len() < 7 => record.with(handle_contexts(handle)),
        _ => record.sought(Rule::Name),
    })
}

/// The handle in an address, such as `12+pquill@users.noreply.github.com` or `pquill1@gmail.com`.
pub fn handle_in_address(address: &str, why: &str, circle: Circle) -> Option<Record> {
    let (local, host) = address.rsplit_once('@')?;
    if host.starts_with("users.noreply.") {
        return handle(local.rsplit('+').next()?, why, circle);
    }
    let local = local.split('+').next()?.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let is_role = is_among(
        local,
        "info contact hello support security team dev devs office mail me noreply no-reply oss opensource engineering",
    );
    (circle == Circle::Team && !is_role && !hosts::is_placeholder(host)).then(|| handle(local, why, circle)).flatten()
}

pub fn is_well_known(holder: &str) -> bool {
    spelling::words(holder)
        .find(|word| !word.eq_ignore_ascii_case("the"))
        .is_some_and(|first| is_among(first, WELL_KNOWN))
}

pub fn company(full_name: &str, why: &str) -> Vec<Record> {
    let full_name = full_name.strip_prefix("The ").or(full_name.strip_prefix("the ")).unwrap_or(full_name);
    let mut name = CJK_LEGAL_FORMS.iter().find_map(|form| full_name.strip_suffix(form)).unwrap_or(full_name);
    while let Some((rest, _)) = name.rsplit_once(' ').filter(|(_, last)| is_among(&skeleton(last), LEGAL_FORMS)) {
        name = rest.trim_end_matches([',', ' ', '&']);
    }
    let count = spelling::words(name).count();
    if letters(name).count() < 2
        || count > 5
        || is_well_known(name)
        || spelling::words(name).any(|word| is_among(word, "your example name test my"))
    {
        return Vec::new();
    }
    let record = |name: &str| Record::new(PrivateKind::Company, name, why);
    let is_distinctive =
        |word: &&str| word.len() >= 4 && !words::is_common(word) && standing(word) != Some(Standing::Name);
    // A rare word may still be needed as a word, so it is not looked for inside others.
    let alone = |word: &str| record(word).sought(if standing(word).is_some() { Rule::Name } else { Rule::Term });
    match spelling::words(name).next().filter(is_distinctive) {
        Some(_) if count == 1 => vec![alone(name)],
        Some(first) => vec![alone(first), record(name).sought(Rule::Name)],
        None if letters(name).all(is_cjk) => vec![record(name).sought(Rule::Term)],
        None if count > 1 && name.contains(' ') && name.len() >= 8 && name.contains(char::is_uppercase) => {
            vec![record(name).sought(Rule::Name)]
        }
        None if name.chars().skip(1).any(char::is_uppercase) && count > 1 => vec![record(name).sought(Rule::Name)],
        None => {
            let formal = (full_name != name).then(|| record(full_name).sought(Rule::Name));
            let in_prose = Needle::new(Rule::Exact, name).within(Reach::Prose);
            let alone = Record {
                unguarded: true,
                ..record(name).with(name.contains(char::is_uppercase).then_some(in_prose)).with(handle_contexts(name))
            };
            formal.into_iter().chain([alone]).collect()
        }
    }
}

/// The words in a domain or an organisation that could only be its owner's name.
pub fn brand(name: &str, why: &str) -> Vec<Record> {
    let is_distinctive =
        |word: &&str| word.len() >= 4 && standing(word).is_none() && (word.len() >= 8 || !words::is_plain(word));
    spelling::words(name)
        .filter(is_distinctive)
        .map(|word| Record::new(PrivateKind::Company, word, why).sought(Rule::Term))
        .collect()
}

/// The name of the company's own package or repository. One made of plain words is only offered.
pub fn product(name: &str, why: &str) -> Vec<Record> {
    let record = |name: &str| Record::new(PrivateKind::Company, name, why);
    let is_distinctive = |word: &&str| word.len() >= 4 && standing(word).is_none() && !words::is_plain(word);
    let distinctive: Vec<_> =
        spelling::words(name).filter(is_distinctive).map(|word| record(word).sought(Rule::Term)).collect();
    if !distinctive.is_empty() || letters(name).count() < 3 {
        return distinctive;
    }
    vec![
        record(name)
            .sought(Rule::Name)
            .risking("It is made of ordinary words. Replace it if they give the company away.")
            .kept(),
    ]
}
