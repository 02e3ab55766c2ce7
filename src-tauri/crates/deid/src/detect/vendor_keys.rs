//! Keys that are known by their form alone: vendors' tokens and private keys.

use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use memchr::memmem;
use redact_secret::{BuiltInRegistry, DefaultPolicy};
use regex::Regex;
use regex_syntax::hir::literal::Extractor;
use taskwright_sieve::{AsciiSet, Bits};

use super::secrets::{Secret, Strength};
use super::strength::is_made_up;
use super::{Anchors, Sifted, pattern};
use crate::setting::Setting;
use crate::spelling::{self, looks_random};

/// The vendor, the prefix, and the rest. A key with a wrong checksum or length is still a key that someone mistyped.
const FORMS: [(&str, &str, &str); 24] = [
    ("an AWS access key", "AKIA|ASIA|ABIA|ACCA", "[A-Z0-9]{16,}"),
    ("a GitHub token", "gh[pousr]_|github_pat_", "[A-Za-z0-9_]{20,}"),
    ("a GitLab token", "gl(?:pat|rt|dt|ptt)-", "[A-Za-z0-9_-]{20,}"),
    ("a Slack token", "xox[abeprs]-|xapp-", "[A-Za-z0-9-]{16,}"),
    ("a Slack webhook", r"hooks\.slack\.com/services/", "[A-Za-z0-9/]{24,}"),
    ("a Discord webhook", r"discord(?:app)?\.com/api/webhooks/", "[0-9]+/[A-Za-z0-9_-]{24,}"),
    ("a Stripe key", "[srp]k_(?:live|test)_|whsec_", "[A-Za-z0-9]{16,}"),
    ("an Anthropic key", "sk-ant-(?:[a-z]+[0-9]{2}-)?", "[A-Za-z0-9_-]{24,}"),
    ("a Google key", "AIza|GOCSPX-|ya29\\.", "[A-Za-z0-9_-]{24,}"),
    ("an npm token", "npm_", "[A-Za-z0-9]{30,}"),
    ("a PyPI token", "pypi-", "[A-Za-z0-9_-]{50,}"),
    ("a Shopify token", "shp(?:at|ss|ca|pa)_", "[A-Za-z0-9]{32,}"),
    ("a DigitalOcean token", "do[opr]_v1_", "[a-f0-9]{40,}"),
    ("a Docker token", "dckr_pat_", "[A-Za-z0-9_-]{20,}"),
    ("a Square token", "sq0(?:atp|csp)-", "[A-Za-z0-9_-]{22,}"),
    ("a Mailgun key", "key-", "[a-f0-9]{32}"),
    ("a Vault token", r"hv[sb]\.", "[A-Za-z0-9_-]{24,}"),
    ("an Alibaba or Tencent Cloud key", "LTAI|AKID", "[A-Za-z0-9]{12,}"),
    ("an age key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    ("an OpenAI key", "sk-(?:proj-|svcacct-|admin-|or-v1-)?", "[A-Za-z0-9_-]{24,}"),
    ("a SendGrid key", r"SG\.", r"[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}"),
    ("a Hugging Face token", "hf_", "[A-Za-z0-9]{30,}"),
    ("a Twilio key", "SK", "[a-f0-9]{32}"),
    (WEB_TOKEN, "eyJ", r"[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{16,}"),
];
const SHORT_PREFIXES: usize = 5;
const WEB_TOKEN: &str = "a JSON web token";

#[derive(Clone, Copy)]
pub enum Sign {
    Form,
    PrivateKey,
}

pub static ANCHORS: LazyLock<Anchors<Sign>> = LazyLock::new(|| {
    let spelled =
        FORMS.map(|(_, prefix, _)| Extractor::new().extract(&regex_syntax::parse(prefix).expect("it is fixed")));
    let prefixes = spelled.iter().flat_map(|prefixes| prefixes.literals().expect("each form has a few prefixes"));
    let prefixes = prefixes.map(|prefix| (prefix.as_bytes(), Sign::Form));
    Anchors::of(prefixes.chain([(&b"BEGIN "[..], Sign::PrivateKey)]))
});

/// The last few prefixes also end ordinary words, as `sk-` does `task-`. In one search with the rest, such a match would
/// swallow a key that follows it.
static ANY_FORM: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let forms = FORMS.map(|(_, prefix, rest)| format!("(?:{prefix}){rest}"));
    <[_; 2]>::from(forms.split_at(FORMS.len() - SHORT_PREFIXES)).map(|forms| pattern(&forms.join("|")))
});
/// The group that matches is the prefix, and its number tells the vendor.
static PREFIX: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("^(?:{})", FORMS.map(|(_, prefix, _)| format!("({prefix})")).join("|"))));
static OTHER_VENDORS: LazyLock<Option<BuiltInRegistry>> = LazyLock::new(|| BuiltInRegistry::with_built_in().ok());
/// The library's detectors for which we have our own, with fewer false alarms in code.
const OURS_INSTEAD: [&str; 6] =
    ["generic-token", "bearer-token", "connection-string", "private-key", "jwt", "curl-user"];

/// A generated key has at least this many letters and digits in a row.
const SHORTEST_RUN: usize = 16;
const LONGEST_PRIVATE_KEY: usize = 16 << 10;

/// In order of position, and not overlapping.
pub fn find(sifted: &Sifted, setting: Setting) -> Vec<Secret> {
    let text = sifted.text;
    let (mut keys, mut read_up_to) = (Vec::new(), 0);
    for (sign, Range { start, .. }) in ANCHORS.find(sifted) {
        match sign {
            Sign::PrivateKey => keys.extend(private_key(text, start)),
            Sign::Form if start < read_up_to || !spelling::is_word_edge(text, start) => {}
            Sign::Form => {
                read_up_to = start + text.as_bytes()[start..].iter().take_while(|byte| byte.is_ascii_graphic()).count();
                let formed = ANY_FORM.iter().flat_map(|forms| forms.find_iter(&text[start..read_up_to]));
                keys.extend(formed.filter_map(|key| known_form(text, start + key.start()..start + key.end(), setting)));
            }
        }
    }
    if !setting.is_lock_file() {
        keys.extend(other_vendors(text));
    }
    keys.sort_by_key(|key| key.range.start);
    keys.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    keys
}

/// How much of a key only names its vendor, and so stays in its fake.
pub fn prefix_length(key: &str) -> usize {
    let is_label = |label: &&str| {
        label.len() <= 7 && label.ends_with(['_', '-']) && label.bytes().all(|byte| !byte.is_ascii_uppercase())
    };
    let labelled = || key.split_inclusive(['_', '-']).take(2).take_while(is_label).map(str::len).sum();
    let known =
        PREFIX.find(key).filter(|_| ANY_FORM.iter().any(|forms| forms.is_match(key))).map(|prefix| prefix.end());
    known.unwrap_or_else(|| {
        if key.len() >= 32 && !key.contains(' ') && key.matches('-').count() < 4 { labelled() } else { 0 }
    })
}

fn known_form(text: &str, range: Range<usize>, setting: Setting) -> Option<Secret> {
    let key = &text[range.clone()];
    let is_in_run =
        !spelling::is_word_edge(text, range.start) || spelling::after(text, range.end).is_some_and(spelling::joins);
    let groups = PREFIX.captures(key).filter(|_| !is_in_run)?;
    let (vendor, ..) = FORMS[groups.iter().skip(1).position(|group| group.is_some())?];
    let rest = &key[groups.get(0)?.end()..];
    let in_words: usize =
        spelling::words(rest).filter(|word| word.len() > 2 && crate::words::is_ordinary(word)).map(str::len).sum();
    if in_words * 2 > rest.len() {
        return None;
    }
    let is_sample = is_made_up(rest) || vendor == WEB_TOKEN && is_sample_token(key, setting);
    Some(Secret::new(
        range,
        if is_sample { Strength::Placeholder } else { Strength::Certain },
        format!("has the form of {vendor}"),
    ))
}

/// The token of every tutorial, or one in a test that no service issued.
fn is_sample_token(token: &str, setting: Setting) -> bool {
    let claims = token.split('.').nth(1).and_then(|claims| URL_SAFE_NO_PAD.decode(claims).ok()).unwrap_or_default();
    let has = |claim: &str| memmem::find(&claims, claim.as_bytes()).is_some();
    has("\"John Doe\"") || setting.is_test_code() && !has("\"iss\"") && !has("\"aud\"")
}

fn private_key(text: &str, at: usize) -> Option<Secret> {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| pattern("^BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"));
    static DIGITS: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Za-z0-9+/]{24,}"));
    let opened = at + HEADER.find(&text[at..])?.end();
    let rest = &text[opened..text.floor_char_boundary(opened + LONGEST_PRIVATE_KEY)];
    let closed = rest.find("----").map(|end| &rest[..end]);
    let first =
        DIGITS.find(closed.unwrap_or(rest)).filter(|first| first.start() < 300 && !is_made_up(first.as_str()))?;
    let start = first.start() + usize::from(rest[..first.start()].ends_with('\\'));
    let body = &closed.unwrap_or(rest)[start..];
    let is_layout =
        |letter: char| letter.is_ascii_alphanumeric() || letter.is_whitespace() || "+/=\\\"',#".contains(letter);
    let body = body.split(|letter| !is_layout(letter)).next()?;
    let body = if closed.is_some() { body } else { body.split("\n\n").next()? };
    let mut body = body.trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric());
    while let Some(shorter) = body.strip_suffix("\\n").or(body.strip_suffix("\\r")) {
        body = shorter;
    }
    let start = opened + start;
    Some(Secret::new(start..start + body.len(), Strength::Certain, "is a private key"))
}

/// The long tail of vendors. The library is slow, so it is shown only the lines that hold a generated run.
fn other_vendors(text: &str) -> Vec<Secret> {
    let (mut keys, mut at) = (Vec::new(), 0);
    for run in Bits::of(text.as_bytes(), AsciiSet::ALPHANUMERIC).runs::<SHORTEST_RUN>() {
        let is_blob = || {
            spelling::grown(text, run.clone(), |byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte)).len() > 300
        };
        if run.end <= at || !looks_random(&text[run.clone()]) || is_blob() {
            continue;
        }
        let line = spelling::line_around(text, run.start);
        let start = run.start - spelling::line_before(text, run.start).len();
        at = start + line.len() / 2;
        let found = OTHER_VENDORS.as_ref().and_then(|registry| registry.scan(line, &DefaultPolicy).ok());
        for key in found.iter().flatten().filter(|key| !OURS_INSTEAD.contains(&key.detector())) {
            let range = start + key.range().start()..start + key.range().end();
            if text.get(range.clone()).is_some_and(|key| !is_made_up(key))
                && range.end < text.len().min(start + line.len()) + 1
            {
                keys.push(Secret::new(
                    range,
                    Strength::Certain,
                    format!("has the form of a key ({})", key.type_name().replace('_', " ")),
                ));
            }
        }
    }
    keys
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;
    use proptest::string::string_regex;
    use proptest::test_runner::TestRunner;

    use super::*;

    #[test]
    fn the_anchors_lead_to_every_form_with_every_prefix() {
        let mut runner = TestRunner::deterministic();
        for (_, prefix, rest) in FORMS {
            let keys = string_regex(&format!("(?:{prefix}){rest}")).unwrap();
            for key in std::iter::repeat_with(|| keys.new_tree(&mut runner).unwrap().current()).take(30) {
                for before in ["", "a task-list holds ", "\"line\\n", "密钥"] {
                    let text = format!("{before}{key} ");
                    let found = find(&Sifted::new(&text), Setting::FRAGMENT);
                    assert_eq!(found.iter().map(|found| &text[found.range.clone()]).collect::<Vec<_>>(), [&key]);
                }
            }
        }
    }
}
