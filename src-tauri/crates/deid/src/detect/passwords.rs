//! Credentials that only their surroundings give away: assignments, arguments, commands, headers and URLs.

use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;

use super::secrets::{Secret, Strength};
use super::strength::{Slot, classes, grade};
use super::{Anchors, Sifted, pattern};
use crate::setting::{Setting, Zone};
use crate::spelling::{self, line_after, line_before};
use crate::words::{hosts, is_among, is_ordinary};

#[derive(Clone, Copy)]
pub enum Sign {
    Name,
    Url,
    Header,
    /// A call that takes a user and a password.
    Login,
    /// A call that takes a key.
    Signing,
    Command,
}

const SIGNS: [(Sign, &[&str]); 6] = [
    (
        Sign::Name,
        &["pass", "pwd", "_pw", "secret", "token", "key", "credential", "_auth", "salt", "密码", "identified by"],
    ),
    (Sign::Url, &["://"]),
    (Sign::Header, &["bearer ", "basic "]),
    (
        Sign::Login,
        &[
            "login(",
            "connect(",
            "connection(",
            "auth(",
            "auth=(",
            "auth = (",
            "credentials(",
            "credential(",
            "authenticate(",
            "ftp(",
            "client(",
            "bind(",
            "bind_s(",
            "driver(",
            "session(",
        ],
    ),
    (Sign::Signing, &["hmac", "secretkeyspec(", "jwt.", "fernet(", "signer(", "serializer("]),
    (Sign::Command, &["mysql", "mariadb", "sshpass", "curl ", "redis-cli", "docker login", "mongo"]),
];

pub static ANCHORS: LazyLock<Anchors<Sign>> = LazyLock::new(|| Anchors::new(&SIGNS));

/// From the end of a name to the start of its value.
static JOINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x-u) ^ (?: \\?["'] \ + value=  |  ["']? ,? \r?\n [\ \t+]* "? value "? : | ["'] [\])] \ * (?: \|\| | \?\? | or ) | \ * (?: \|\| | \?\? )
            | :- | \\?["']? \]? [\ \t]* (?: (?: : \ * [&A-Za-z'<>\[\]\ ]{3,20} | string \ ) = | => | := | [=!]== | [=!]= | [=:,(>] ) | [\ \t] ) [\ \t]*"#,
    )
});
static LITERAL: LazyLock<Regex> = LazyLock::new(|| pattern(r#""([^"\\]*)"|'([^'\\]*)'"#));

pub fn find(sifted: &Sifted, setting: Setting) -> Vec<Secret> {
    let text = sifted.text;
    let reader = Reader { text, setting };
    let mut secrets = Vec::new();
    let mut named_up_to = 0;
    for (sign, Range { start: at, end }) in ANCHORS.find(sifted) {
        secrets.extend(match sign {
            Sign::Name if at < named_up_to => None,
            Sign::Name => {
                let name = spelling::grown(text, at..end, |byte| spelling::is_identifier_byte(byte) || byte == b'-');
                named_up_to = name.end;
                reader.assignment(name)
            }
            Sign::Url => reader.url(end),
            Sign::Header => reader.header(at, end),
            Sign::Login => reader.login(at, end),
            Sign::Signing => reader.signing(at),
            Sign::Command => reader.command(at),
        });
    }
    secrets
}

/// What a name says of its value, going by its last words.
fn slot_of(name: &str) -> Option<Slot> {
    const QUALIFIERS: &str = "prod production staging live value hex base b str string bytes plain default old new";
    const KEY_KINDS: &str = "api secret access private signing encryption auth master license licence app client hmac account \
        subscription consumer shared webhook jwt session admin service write";
    let mut words: Vec<_> = spelling::words(name).collect();
    while words.len() > 1 && words.last().is_some_and(|last| is_among(last, QUALIFIERS)) {
        words.pop();
    }
    let last = words.pop()?.to_ascii_lowercase();
    let previous = words.pop().unwrap_or_default();
    let is_shouted = !name.contains(char::is_lowercase) && !previous.is_empty();
    let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    match last.as_str() {
        "key" if is_among(previous, KEY_KINDS) => Some(Slot::Password),
        "key" | "token" if is_among(previous, "public pub idempotency cache page next csrf") => None,
        "token" if is_shouted || is_among(previous, KEY_KINDS) || is_among(previous, "refresh bearer bot oauth") => {
            Some(Slot::Token)
        }
        "key" if is_shouted => Some(Slot::Token),
        "credential" | "credentials" | "authtoken" | "accesstoken" | "apitoken" => Some(Slot::Token),
        "key" | "token" | "auth" | "salt" => Some(Slot::Vague),
        "pass" | "pw" | "dbpass" | "requirepass" | "storepass" | "keypass" | "密码" | "by" => Some(Slot::Password),
        _ if ends_with_any(&[
            "password",
            "passwd",
            "passphrase",
            "pwd",
            "secret",
            "apikey",
            "secretkey",
            "accesskey",
            "accountkey",
        ]) =>
        {
            Some(Slot::Password)
        }
        _ => None,
    }
}

struct Reader<'a> {
    text: &'a str,
    setting: Setting<'a>,
}

impl Reader<'_> {
    fn graded(&self, context: usize, range: Range<usize>, slot: Slot, why: impl FnOnce() -> String) -> Option<Secret> {
        let value = percent_encoding::percent_decode_str(&self.text[range.clone()])
            .decode_utf8()
            .unwrap_or(self.text[range.clone()].into());
        let strength = grade(&value, slot, self.setting)?;
        Some(Secret { context, ..Secret::new(range, strength, why()) })
    }

    fn assignment(&self, name: Range<usize>) -> Option<Secret> {
        let (text, rest) = (self.text, &self.text[name.end..]);
        // Most of these words are in a sentence or are called, which is quicker to see than what they mean.
        let may_be_given = match rest.as_bytes() {
            [b' ', next, ..] if next.is_ascii_alphabetic() => {
                spelling::after(text, name.start) == Some('-')
                    || self.setting.base != Zone::Prose
                    || rest.starts_with(" is ")
            }
            [b'.' | b')' | b'[' | b'\n' | b',' | b'`', ..] | [] => false,
            [b'(', next, ..] => matches!(next, b'"' | b'\''),
            _ => true,
        };
        let key = &text[name.clone()];
        let slot = may_be_given.then(|| slot_of(key)).flatten()?;
        let joint = match ["：", "是", " is "].iter().find(|joint| rest.starts_with(**joint)) {
            Some(joint) => joint,
            None => JOINT.find(&rest[..rest.floor_char_boundary(200)])?.as_str(),
        };
        let start = name.end + joint.len();
        let head = line_before(text, name.start);
        let why = || format!("is given as `{key}`");
        if let Some(value) = self.quoted(start) {
            // `("DB_PASSWORD", "x")` gives a value, and `["password", "email"]` is only a list.
            let is_list = joint.trim_end().ends_with(',')
                && (!head.trim_end_matches(['"', '\'']).ends_with('(')
                    || key.contains(char::is_lowercase) && !key.contains("password"));
            let is_reopened = joint.trim().is_empty()
                && self.setting.zone(text, name.start) == Zone::Data
                && self.setting.base == Zone::Code
                && !key.contains(char::is_uppercase);
            let is_remark = self.setting.zone(text, name.start) == Zone::Prose && !joint.contains('=');
            let least = match is_list || is_reopened {
                true => Strength::Certain,
                false if is_remark => Strength::Likely,
                false => Strength::Placeholder,
            };
            return self.graded(name.start, value, slot, why).filter(|secret| secret.strength >= least);
        }
        let is_directive = key.starts_with("--")
            || head.trim() == "ENV"
            || key == "requirepass"
            || head.contains("machine ")
            || self.setting.name().ends_with("netrc");
        let is_given = match joint.trim().trim_start_matches(['"', '\'', '\\', ']']) {
            "" => is_directive,
            "," | "(" | "==" | "!=" | "===" | "!==" => false,
            ">" => head.ends_with('<'),
            _ => self.setting.zone(text, name.start) != Zone::Code,
        };
        let line = line_after(text, start);
        let ends = |letter: char| {
            letter.is_whitespace()
                || "\"'`;,<\\".contains(letter)
                || !letter.is_ascii()
                || letter == '&' && head.contains('?')
        };
        let value = line.split(ends).next()?;
        let value = if value.contains(['(', '{', '[']) { value } else { value.trim_end_matches(['.', ')', '}', ']']) };
        let is_alone =
            line[value.len()..].trim().is_empty() && self.setting.base == Zone::Data && !self.setting.is_fragment();
        let is_word = value.chars().all(|letter| letter.is_alphabetic() || letter == '_');
        let secret = is_given.then(|| self.graded(name.start, start..start + value.len(), slot, why)).flatten()?;
        // A bare word after `password:` is as likely a type, a variable or the start of a sentence.
        let is_setting =
            is_alone && !self.setting.path.ends_with("patch") && !(is_ordinary(value) && joint.contains(':'));
        (secret.strength == Strength::Certain || !is_word && secret.strength == Strength::Likely || is_setting)
            .then_some(secret)
    }

    /// The inside of the string literal that starts at `start`.
    fn quoted(&self, start: usize) -> Option<Range<usize>> {
        let line = line_after(self.text, start);
        let opening = line.trim_start_matches(['b', 'r', 'u', '@']).trim_start_matches("[]byte(");
        let quote = ["\\\"", "\"", "'", "`"].into_iter().find(|quote| opening.starts_with(quote))?;
        let inside = start + line.len() - opening.len() + quote.len();
        Some(inside..inside + opening[quote.len()..].find(quote)?)
    }

    fn url(&self, start: usize) -> Option<Secret> {
        let line = line_after(self.text, start);
        let authority = line.split(|letter: char| letter.is_whitespace() || "/\"'`<>".contains(letter)).next()?;
        let (login, host) = authority.rsplit_once('@')?;
        let password = start + login.find(':')? + 1..start + login.len();
        let mut secret = self.graded(start, password, Slot::Password, || "is the password in a URL".into())?;
        let host = host.split(':').next()?;
        let value = &self.text[secret.range.clone()];
        let is_stock = is_among(value, "password pass passwd pwd secret pw postgres") || login.starts_with(value);
        if !self.setting.is_test
            && hosts::is_host(host)
            && !hosts::is_placeholder(host)
            && !is_stock
            && self.setting.base != Zone::Prose
        {
            secret.strength = secret.strength.max(Strength::Likely);
        }
        Some(secret)
    }

    fn header(&self, at: usize, start: usize) -> Option<Secret> {
        let range = start..spelling::grown(self.text, start..start, |byte| {
            byte.is_ascii_alphanumeric() || b"+/=._~-".contains(&byte)
        })
        .end;
        let value = self.text[range.clone()].trim_end_matches('.');
        if self.text[at..start].eq_ignore_ascii_case("bearer ") {
            return self.graded(at, start..start + value.len(), Slot::Token, || "is a bearer token".into());
        }
        let login = String::from_utf8(STANDARD.decode(value).ok()?).ok()?;
        let password = login
            .split_once(':')
            .map(|(_, password)| password)
            .filter(|password| !crate::stand_in::is_fake(password))?;
        let strength = match grade(password, Slot::Password, self.setting)? {
            Strength::Placeholder => return None,
            strength => strength,
        };
        Some(Secret::new(start..start + value.len(), strength, "is the login in a Basic header"))
    }

    /// The string literals among the arguments that start at `start`, which may run over a few lines.
    fn arguments(&self, start: usize) -> Vec<Range<usize>> {
        let rest = &self.text[start..self.text.floor_char_boundary(start + 300)];
        let (mut depth, mut done, mut literals) = (1, 0, Vec::new());
        if !rest.lines().take(2).any(|line| line.contains(['"', '\''])) {
            return literals;
        }
        for literal in LITERAL.find_iter(rest).take(8) {
            let between = &rest[done..literal.start()];
            for mark in between.chars() {
                depth += i32::from(mark == '(') - i32::from(mark == ')');
                if depth <= 0 {
                    return literals;
                }
            }
            done = literal.end();
            let is_named =
                between.trim_end_matches(['b', ' ']).ends_with(['=', ':', '[', '{']) || rest[done..].starts_with(':');
            if !is_named {
                literals.push(start + literal.start() + 1..start + literal.end() - 1);
            }
        }
        literals
    }

    fn login(&self, at: usize, start: usize) -> Option<Secret> {
        let why = || {
            format!(
                "is passed to `{}`",
                self.text[spelling::grown(self.text, at..start, spelling::is_identifier_byte).start..start]
                    .trim_end_matches(['(', '=', ' '])
            )
        };
        let call = self.text[at..start].to_ascii_lowercase();
        let is_login = ["login", "auth", "credential"].iter().any(|word| call.starts_with(word));
        let is_password = |range: &Range<usize>| {
            let value = &self.text[range.clone()];
            let is_address = value.contains(['/', ':', '=', ' ']) || hosts::is_host(value);
            let is_after_user =
                is_login || value.len() >= 10 && self.text[start..range.start].matches(',').count() == 2;
            self.text[start..range.start].contains(',')
                && !is_address
                && (classes(value) >= 3 || is_after_user && classes(value) == 2 || spelling::looks_random(value))
        };
        let candidates = self.arguments(start).into_iter().filter(is_password);
        let secrets = candidates.filter_map(|range| self.graded(at, range, Slot::Password, why));
        secrets
            .filter(|secret| secret.strength > Strength::Placeholder)
            .max_by_key(|secret| (secret.strength, classes(&self.text[secret.range.clone()])))
    }

    fn signing(&self, at: usize) -> Option<Secret> {
        let name =
            spelling::grown(self.text, at..at, |byte| spelling::is_identifier_byte(byte) || b".:".contains(&byte));
        let start = self.text[name.end..].starts_with('(').then_some(name.end + 1)?;
        let why = || format!("is the key in a call to `{}`", &self.text[name.clone()]);
        let mut secrets =
            self.arguments(start).into_iter().filter_map(|range| self.graded(at, range, Slot::Password, why));
        secrets.next().filter(|secret| {
            self.text[start..secret.range.start].matches(',').count() <= 1 && secret.strength > Strength::Placeholder
        })
    }

    fn command(&self, at: usize) -> Option<Secret> {
        static OPTION: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?x) ^ (?: (?:mysql|mariadb)[a-z]* ["',]* \ (?:.*?[\ "'])? -p | (?:sshpass|docker\ login|mongo[a-z]*) \ (?:.*?\ )? -p\ ?
                    | redis-cli \ (?:.*?\ )? -a\  | curl \ (?:.*?\ )? (?:-u|--user) \ ? ["']? [^\ :]+ : ) ["']? ([^\ \t"'`]+)"#,
            )
        });
        let line = Some(line_after(self.text, at))
            .filter(|line| line.contains(" -") || line.contains("\"-") || line.contains("'-"))?;
        let value = OPTION.captures(line)?.get(1)?;
        let range = at + value.start()..at + value.end();
        self.graded(at, range, Slot::Password, || "is the password on a command line".into())
    }
}
