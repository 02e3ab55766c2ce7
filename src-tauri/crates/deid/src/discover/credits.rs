//! Names in the text of any file: copyright lines, author tags, home folders, and lists of contributors.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::people::{self, Circle, credited, handle};
use crate::detect::{Anchors, Sifted, pattern};
use crate::finding::{PrivateKind, Record};
use crate::search::Rule;
use crate::setting::{Setting, Zone};
use crate::spelling::{self, line_after, line_around, line_before};
use crate::words::{self, Standing, is_among};

/// More people than this in one list are a crowd.
pub const TEAM_SIZE: usize = 50;

#[derive(Clone, Copy)]
pub enum Sign {
    Copyright,
    Author,
    Thanks,
    Home,
    Todo,
    ChineseCompany,
}

const SIGNS: [(Sign, &[&str]); 6] = [
    (Sign::Copyright, &["copyright", "©", "版权所有"]),
    (
        Sign::Author,
        &[
            "author",
            "maintainer",
            "-translator",
            "-off-by",
            "-authored-by",
            "created by",
            "written by",
            "maintained by",
            "作者",
            "creator>",
            "modifiedby>",
        ],
    ),
    (Sign::Thanks, &["thanks "]),
    (Sign::ChineseCompany, &["股份有限公司", "有限责任公司", "有限公司"]),
    (Sign::Home, &["/home/", "/users/", "\\users\\", "pytest-of-"]),
    (Sign::Todo, &["todo(", "fixme("]),
];

pub static ANCHORS: LazyLock<Anchors<Sign>> = LazyLock::new(|| Anchors::new(&SIGNS));

/// A copyright line that came with someone's code, unless its holder turns out to be one of the owners.
pub struct Notice {
    pub line: String,
    pub holders: Vec<String>,
    pub is_vendored: bool,
}

#[derive(Default)]
pub struct Credits {
    pub records: Vec<Record>,
    pub notices: Vec<Notice>,
    /// Whether this is the project's own licence, and an open one, which requires its notice to stay.
    pub is_open_licence: bool,
}

pub fn is_licence(path: &str) -> bool {
    spelling::words(crate::setting::file_name(path))
        .take(2)
        .any(|word| is_among(word, "license licence copying notice"))
}

impl Credits {
    pub fn read(&mut self, sifted: &Sifted, setting: Setting) {
        let text = sifted.text;
        for (sign, Range { start: at, end }) in ANCHORS.find(sifted) {
            match sign {
                Sign::Copyright => self.copyright(text, at, end, setting),
                _ if setting.is_vendored => {}
                Sign::Home => self.records.extend(home_user(text, at, end, setting)),
                Sign::Author => self.author_tag(text, at, end, setting),
                Sign::Thanks if setting.base == Zone::Prose => self.thanks(line_after(text, end)),
                Sign::Todo => {
                    let name = line_after(text, end).split_once(')').map(|(name, _)| name.trim_start_matches('@'));
                    let name = name.filter(|name| {
                        setting.zone(text, at) == Zone::Prose
                            && !words::is_common(name)
                            && !name.contains(char::is_numeric)
                    });
                    self.records.extend(name.and_then(|name| handle(name, "is named in a TODO", Circle::Team)));
                }
                Sign::ChineseCompany => self.records.extend(chinese_company(line_before(text, at))),
                Sign::Thanks => {}
            }
        }
        let stem = setting.name().split('.').next().unwrap_or_default();
        if setting.is_vendored || setting.is_fragment() || setting.base == Zone::Code {
            return;
        }
        if is_among(stem, "authors contributors maintainers credits thanks owners codeowners")
            || setting.name() == ".mailmap"
        {
            self.list(text, stem.eq_ignore_ascii_case("codeowners"));
        } else if is_among(stem, "changelog changes history news releases funding") {
            self.mentions(text, "is thanked in the change log", Circle::Crowd);
        }
    }

    fn copyright(&mut self, text: &str, at: usize, end: usize, setting: Setting) {
        static HOLDERS: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"^((?:[ :=,"'–-]|\([cC]\)|©|&copy;|[0-9]{2,4}|present|by )+)([^<(\["`*;|\\{%]+)"#)
        });
        let Some(groups) = HOLDERS.captures(line_after(text, end)) else { return };
        let is_dated = groups[1].contains(|mark: char| mark.is_ascii_digit() || "(©".contains(mark));
        let opens_line = !line_before(text, at).contains(char::is_alphabetic) && text[at..].starts_with("Cop");
        let is_claim = is_dated
            || groups[2].starts_with(char::is_uppercase)
                && (opens_line && groups[1].trim().is_empty() || groups[1].ends_with(['"', '\'']));
        if !is_claim || setting.is_test_code() && at > 1000 {
            return;
        }
        let holders = holders(&groups[2]);
        let is_own_licence = is_licence(setting.path) && !setting.path.contains('/');
        let is_open = is_open_licence(
            &text[text.floor_char_boundary(at.saturating_sub(500))..text.floor_char_boundary(at + 1500)],
        );
        if setting.is_vendored
            || is_open && !is_own_licence
            || setting.is_test && setting.base == Zone::Data
            || holders.iter().any(|holder| people::is_well_known(holder))
        {
            let line =
                Some(line_around(text, at)).filter(|line| line.len() < 200).unwrap_or(&text[at..end + groups[0].len()]);
            let line = line.trim_matches(|mark: char| mark.is_whitespace() || "#/*!".contains(mark)).to_owned();
            return self.notices.extend((!holders.is_empty()).then_some(Notice {
                line,
                holders,
                is_vendored: setting.is_vendored,
            }));
        }
        self.is_open_licence |= is_open && !holders.is_empty();
        let circle = if is_own_licence || !setting.is_translation() { Circle::Team } else { Circle::Crowd };
        let is_name = |holder: &&String| is_own_licence || !words::is_ordinary(holder);
        self.records
            .extend(holders.iter().filter(is_name).flat_map(|holder| owner(holder, "holds the copyright", circle)));
    }

    fn author_tag(&mut self, text: &str, at: usize, end: usize, setting: Setting) {
        static VALUE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"^s?(?:__)?["']?\s*(::?|=|：)?[ \t\["']*([^<(\["'`*;|\\{]+)"#));
        let (head, tag) = (line_before(text, at), text[at..end].to_ascii_lowercase());
        let opens_line = head.chars().all(|mark| !mark.is_alphanumeric());
        let is_remark =
            || opens_line && (setting.zone(text, at) == Zone::Prose || text[at..].starts_with('A') && !setting.is_test);
        let is_tag = match tag.as_str() {
            "author" | "maintainer" | "作者" => {
                head.ends_with("__")
                    || head.ends_with('@') && opens_line
                    || is_remark() && !setting.is_test && !line_after(text, end).contains('=')
                    || setting.name() == "conf.py" && head.is_empty()
            }
            "created by" | "written by" | "maintained by" => setting.zone(text, at) == Zone::Prose,
            _ => true,
        };
        let is_whole = spelling::is_word_edge(
            text,
            end + usize::from(text[end..].starts_with("s:") || text[end..].starts_with("s_")),
        );
        let Some(groups) = (is_tag && is_whole).then(|| VALUE.captures(line_after(text, end))).flatten() else {
            return;
        };
        let is_marked = groups.get(1).is_some() && !tag.ends_with(" by")
            || head.ends_with('@')
            || tag.ends_with('>')
            || text[at..end] == *"MAINTAINER";
        let circle = if setting.is_translation() { Circle::Crowd } else { Circle::Team };
        for name in holders(groups[2].split(" on ").next().unwrap_or_default()) {
            let is_handle = is_marked && !name.contains(' ') && words::standing(&name).is_none() && !name.contains('.');
            if is_handle
                || people::is_person(&name)
                    && (is_marked || tag.ends_with("by"))
                    && !spelling::words(&name).all(words::is_common)
            {
                self.records.extend(credited(&name, "is named as an author", circle));
            }
        }
    }

    fn thanks(&mut self, rest: &str) {
        let rest = rest.strip_prefix("to ").unwrap_or(rest);
        let name: Vec<_> = rest
            .split([',', '.', '(', '!', ';', ')'])
            .next()
            .unwrap_or_default()
            .split(' ')
            .take_while(|word| word.starts_with(char::is_uppercase))
            .collect();
        if people::is_person(&name.join(" "))
            && !name.iter().all(|word| words::is_ordinary(word))
            && !words::is_common(name[0])
        {
            self.records.extend(credited(&name.join(" "), "is thanked by name", Circle::Crowd));
        }
    }

    fn list(&mut self, text: &str, is_code_owners: bool) {
        let circle = if text.lines().count() <= TEAM_SIZE { Circle::Team } else { Circle::Crowd };
        let why = "is in a list of contributors";
        self.mentions(text, why, circle);
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next().filter(|_| !is_code_owners) {
            let is_heading = line.starts_with('#')
                || line.trim_end().ends_with(':')
                || lines.peek().is_some_and(|next| next.starts_with("==") || next.starts_with("---"));
            let entry = line.trim_start_matches([' ', '\t', '-', '*', '+', '[', '|']);
            let name = entry
                .split(['<', '(', '`', '@', '[', ']', ',', '|'])
                .next()
                .unwrap_or_default()
                .split(" - ")
                .next()
                .unwrap_or_default()
                .trim();
            let has_contact = entry.contains(['@', '<']);
            let is_whole = !entry.trim_start()[name.len()..].starts_with('@');
            if !is_heading
                && is_whole
                && (has_contact || people::is_person(name) && !spelling::words(name).all(words::is_common))
            {
                self.records.extend(credited(name, why, circle));
            }
            let address = entry.split(['<', '>', ' ']).find(|word| word.contains('@'));
            self.records.extend(address.and_then(|address| people::handle_in_address(address, why, circle)));
        }
    }

    fn mentions(&mut self, text: &str, why: &str, circle: Circle) {
        static MENTION: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?m)(?:(?:^|[ \t(\[])`?@|:user:`|^github: *\[?)([A-Za-z0-9][A-Za-z0-9_-]*)([`/(.]?)")
        });
        for groups in MENTION.captures_iter(text) {
            // In a change log, `@property` is a decorator and `@types/node` a package.
            let is_code = circle == Circle::Crowd
                && !groups[0].starts_with(':')
                && (groups[0].contains('`') || matches!(&groups[2], "/" | "(") || groups[1].contains('_'));
            self.records.extend(handle(&groups[1], why, circle).filter(|_| !is_code));
        }
    }
}

/// Whoever is named as an owner, and so is a company if not a person.
pub fn owner(holder: &str, why: &str, circle: Circle) -> Vec<Record> {
    let is_title = holder.split(' ').all(|word| !word.starts_with(char::is_lowercase));
    match credited(holder, why, circle) {
        _ if !holder.contains(' ')
            && holder.starts_with(char::is_uppercase)
            && !is_among(holder, "holder holders owner notice copyright author authors") =>
        {
            people::company(holder, why)
        }
        records
            if records.is_empty()
                && is_title
                && holder.contains(' ')
                && !spelling::words(holder).all(words::is_common) =>
        {
            people::company(holder, why)
        }
        _ if !holder.contains(' ') && words::is_ordinary(holder) => Vec::new(),
        records => records,
    }
}

/// The names in `Pat Quill, Lee Marsh and contributors. All rights reserved`.
pub fn holders(text: &str) -> Vec<String> {
    static END: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)all rights|licensed|released| - |https?:|[^ ]+@|,? [0-9]{4}|保留|版权"));
    let text = END.find(text).map_or(text, |end| &text[..end.start()]);
    let is_stop = |at: &usize| text[..*at].rsplit([' ', '.']).next().is_some_and(|word| word.len() > 2);
    let text = text.match_indices(". ").map(|(at, _)| at).find(is_stop).map_or(text, |at| &text[..at]);
    let text = text.replace(", Inc", " Inc").replace(", L", " L").replace(" and ", ",");
    let names = text.split(',').map(|name| name.trim_matches(|letter: char| !letter.is_alphanumeric()));
    names
        .filter(|name| name.len() > 1 && !name.to_ascii_lowercase().ends_with("contributors"))
        .map(str::to_owned)
        .collect()
}

pub fn is_open_licence(text: &str) -> bool {
    static OPEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i-u)permission is hereby granted|permission to use|redistribution and use|apache licen|apache-2|public licen|\b(?:mit|bsd|isc|l?gpl|mpl)\b",
        )
    });
    OPEN.is_match(text)
}

/// The name before a company's legal form, back to a word of the sentence, with and without its city.
fn chinese_company(head: &str) -> Vec<Record> {
    const GRAMMAR: &str = "由是给为于在与的向从属归请对及了系有该本某个家到把被让即称";
    const CITIES: [&str; 12] =
        ["北京", "上海", "深圳", "广州", "杭州", "成都", "南京", "武汉", "苏州", "天津", "重庆", "西安"];
    let name = &head[head.trim_end_matches(|letter| spelling::is_cjk(letter) && !GRAMMAR.contains(letter)).len()..];
    let name =
        CITIES.iter().find_map(|city| name.split_once(city)).map_or(name, |(_, rest)| rest.trim_start_matches('市'));
    let is_name = (3..=12).contains(&name.chars().count());
    is_name
        .then(|| Record::new(PrivateKind::Company, name, "stands before a company's legal form").sought(Rule::Term))
        .into_iter()
        .collect()
}

fn home_user(text: &str, at: usize, end: usize, setting: Setting) -> Option<Record> {
    let start = end + usize::from(text[end..].starts_with('\\'));
    let name =
        start..spelling::grown(text, start..start, |byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte)).end;
    let is_route = &text[at..end] == "/users/"
        || spelling::before(text, at).is_some_and(|last| last.is_alphanumeric())
            && text[at..].starts_with('/')
            && !spelling::ends_in_escape(&text[..at]);
    let is_folder = text[name.end..].starts_with(['/', '\\'])
        || !text[name.clone()].contains('.') && !words::is_common(&text[name.clone()]);
    let name = text[name].trim_end_matches('.');
    let is_sample = (setting.is_test_code() || setting.base == Zone::Prose) && words::is_plain(name);
    let is_user = !is_route && is_folder && !is_sample && !words::hosts::is_host(name);
    let user = is_user.then(|| handle(name, "is the user in a home folder", Circle::Team)).flatten()?;
    // A user's name turns up in logs and paths of every sort, so even a rare word is sought everywhere.
    Some(if words::standing(name) == Some(Standing::Rare) {
        Record { unguarded: false, ..user.sought(Rule::Name) }
    } else {
        user
    })
}
