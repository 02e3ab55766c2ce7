//! IP addresses, commit ids, and phone, card, bank, national id and cloud account numbers.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use taskwright_sieve::{AsciiSet, Bits};

use super::{Detectors, pattern};
use crate::finding::{PrivateKind, Record};
use crate::search::Rule;
use crate::setting::Setting;
use crate::spelling::{self, after, before, line_before};
use crate::words::is_among;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) [A-Z]{2}[0-9]{2} (?:\ ?[A-Z0-9]{4}){2,7} (?:\ ?[A-Z0-9]{1,3})?
        | \+[1-9][0-9]{0,2} (?:[\ .-]?\(?[0-9]{1,4}\)?){2,6}
        | [0-9]{1,3} (?:\.[0-9]{1,3}){3}
        | [0-9]{4} (?:[\ -][0-9]{4}){3} | [0-9]{4}[\ -][0-9]{6}[\ -][0-9]{5}
        | (?:\([0-9]{3}\)\ ?|[0-9]{3}[\ .-]) [0-9]{3,4} [\ .-] [0-9]{4} | [0-9]{3}-[0-9]{2}-[0-9]{4}
        | [0-9]{10,19}X?",
    )
});

const SHORTEST_NUMBER: usize = "1.2.3.4".len();
const WELL_KNOWN_ADDRESSES: &str =
    "8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9 1.2.3.4 4.3.2.1 5.6.7.8 10.10.10.10 172.17.0.1";
const TEST_CARDS: &str = "4111111111111111 4242424242424242 4012888888881881 5555555555554444 5105105105105100 378282246310005 \
    371449635398431 6011111111111117 6011000990139424 4000056655665556 5200828282828210 2223003122003222";

pub fn find(detectors: &Detectors, text: &str, setting: Setting, found: &mut Vec<Record>) {
    let bytes = text.as_bytes();
    let digits = Bits::of(bytes, AsciiSet::DIGITS);
    let (mut at, mut read_up_to) = (0, 0);
    while let Some(digit) = digits.next_set(at) {
        let word = spelling::grown(text, digit..digit + 1, |byte| byte.is_ascii_alphanumeric());
        at = word.end;
        match word.len() {
            4 if bytes.get(word.end) == Some(&b':') => found.extend(ip_v6(text, word.start, setting)),
            7..=64 if bytes[word.clone()].iter().all(u8::is_ascii_hexdigit) => {
                found.extend(commit(detectors, text, word.clone(), setting))
            }
            _ => {}
        }
        if digit < read_up_to {
            continue;
        }
        let is_in_number = |byte: &&u8| byte.is_ascii_digit() || byte.is_ascii_uppercase() || b" .()-".contains(byte);
        let span = &bytes[digit..digit + bytes[digit..].iter().take_while(is_in_number).count()];
        read_up_to = digit + span.len();
        let count = |class: fn(&&u8) -> bool| span.iter().filter(class).count();
        if span.len() >= SHORTEST_NUMBER
            && (count(|byte| byte.is_ascii_digit()) >= 9 || count(|byte| **byte == b'.') >= 3)
        {
            let start = text.ceil_char_boundary(digit.saturating_sub(2));
            let numbers =
                NUMBER.find_iter(&text[start..read_up_to]).map(|number| start + number.start()..start + number.end());
            found.extend(numbers.filter_map(|range| classify(text, range, setting)));
        }
    }
}

fn classify(text: &str, range: Range<usize>, setting: Setting) -> Option<Record> {
    let value = &text[range.clone()];
    let runs_on = |mark: Option<char>, beyond: Option<char>| match mark {
        Some('.' | '-') => beyond.is_some_and(|beyond| beyond.is_ascii_digit()),
        mark => mark.is_some_and(|mark| spelling::joins(mark) || mark == '_'),
    };
    let head = line_before(text, range.start);
    if runs_on(before(text, range.start), head.chars().nth_back(1)) && !spelling::ends_in_escape(head)
        || runs_on(after(text, range.end), text[range.end..].chars().nth(1))
    {
        return None;
    }
    let near = &head[head.ceil_char_boundary(head.len().saturating_sub(60))..];
    let mentions = |list: &str| spelling::words(near).any(|word| is_among(word, list));
    let digits: String = value.chars().filter(char::is_ascii_digit).collect();
    let is_made_up = ["1234567", "00000000", "1111111", "9999999"].iter().any(|run| digits.contains(run));
    let (kind, why) = match value.parse::<Ipv4Addr>() {
        Ok(address) => {
            let is_version = mentions("version v ver section rfc oid release")
                || head.ends_with(['=', '@', '-', '#']) && !mentions("ip host addr address server ssh");
            let is_dependency = head.ends_with("==")
                || head.ends_with(">=")
                || address.octets().iter().all(|octet| *octet < 20) && !address.is_private();
            let is_private = is_private_address(address)
                && !is_dependency
                && (!is_version || address.is_private())
                && !setting.path.ends_with(".svg");
            is_private.then_some((PrivateKind::IpAddress, "is an IP address"))?
        }
        Err(_) if value.starts_with(char::is_uppercase) => {
            let iban = value.replace(' ', "");
            (iban.len() >= 15 && iban_check_digits(&iban) == iban[2..4])
                .then_some((PrivateKind::BankAccount, "is an IBAN with a right checksum"))?
        }
        Err(_) if value.starts_with('+') => {
            let is_phone = (10..=15).contains(&digits.len())
                && !is_fictional(&digits)
                && !value.contains('.')
                && !head.ends_with(|last: char| last.is_ascii_digit() || last == ')');
            (is_phone && (head.len() > 1 || value.contains([' ', '-'])))
                .then_some((PrivateKind::Phone, "is an international phone number"))?
        }
        Err(_) if is_national_id(value) => (PrivateKind::NationalId, "is a national id number with a right checksum"),
        Err(_)
            if is_card(&digits)
                && (value != digits || !head.ends_with(['.', '-', '/']))
                && (value != digits
                    || mentions("card cc pan visa credit number payment")
                    || head.ends_with(['"', '\'', ','])) =>
        {
            (PrivateKind::Card, "is a card number with a right checksum")
        }
        Err(_) if is_made_up => return None,
        Err(_) if digits.len() == 9 && value.len() == 11 && is_social_security(&digits) => {
            (PrivateKind::NationalId, "has the form of a US social security number")
        }
        Err(_)
            if value.len() == 12
                && value == digits
                && (mentions("account arn aws owner") || text[range.end..].starts_with(".dkr.")) =>
        {
            (PrivateKind::CloudAccount, "is a cloud account id")
        }
        Err(_) if is_national_phone(value, &digits) && !is_fictional(&digits) => {
            let is_labelled = mentions("phone tel telephone mobile cell fax call sms contact")
                || ["手机", "电话", "联系"].iter().any(|word| near.contains(word));
            let is_laid_out = value.starts_with('(') || value.matches('-').count() == 2;
            (is_labelled || is_laid_out).then_some((PrivateKind::Phone, "is a phone number"))?
        }
        Err(_) => return None,
    };
    Some(number(kind, value, why, setting))
}

/// Tests compute with addresses, which are nearly always made up. Other numbers may be a real customer's.
fn number(kind: PrivateKind, value: &str, why: &str, setting: Setting) -> Record {
    let record = Record::new(kind, value, why).sought(Rule::Literal);
    match setting.is_test_code() && kind == PrivateKind::IpAddress {
        true => record.risking("It is only in the code of tests, which may compute with it.").kept(),
        false => record,
    }
}

fn is_private_address(address: Ipv4Addr) -> bool {
    let [first, second, third, last] = address.octets();
    let is_reserved = first == 0
        || first >= 224
        || first == 198 && second & !1 == 18
        || address.is_loopback()
        || address.is_link_local();
    let is_range = third == 0 && last == 0 || third == 255 && last == 255;
    let is_router = matches!(address.octets(), [192, 168, 0 | 1, ..=3] | [10, 0, 0, ..=3]);
    !(is_reserved
        || is_range
        || is_router
        || address.is_documentation()
        || is_among(&address.to_string(), WELL_KNOWN_ADDRESSES))
}

fn ip_v6(text: &str, start: usize, setting: Setting) -> Option<Record> {
    let range = spelling::grown(text, start..start, |byte| byte.is_ascii_hexdigit() || byte == b':');
    let value = &text[range.clone()];
    let [first, second, ..] = (range.start == start).then(|| value.parse::<Ipv6Addr>().ok())??.segments();
    let is_assigned = first & 0xf000 == 0x2000 && (first, second) != (0x2001, 0xdb8) || first & 0xff00 == 0xfd00;
    (is_assigned && value.len() >= 14).then(|| number(PrivateKind::IpAddress, value, "is an IP address", setting))
}

fn commit(detectors: &Detectors, text: &str, range: Range<usize>, setting: Setting) -> Option<Record> {
    let id = &text[range.clone()];
    let is_known =
        id.contains(char::is_alphabetic) && detectors.commits.get(&id[..7]).is_some_and(|full| full.starts_with(id));
    let is_named = || {
        let head = line_before(text, range.start);
        let is_pin = head.contains(['=', '@']) || setting.name().contains("pre-commit");
        let is_labelled = head.ends_with("/commit/")
            || spelling::words(head).any(|word| is_among(word, "commit upstream revision cherry"));
        is_labelled && (!is_pin || head.to_ascii_lowercase().contains("upstream"))
    };
    let why = if is_known {
        "is the id of a commit in the history"
    } else {
        (id.len() == 40 && !setting.is_test && is_named()).then_some("is the id of a commit")?
    };
    Some(Record::new(PrivateKind::Commit, id, why).sought(Rule::Exact))
}

fn is_fictional(digits: &str) -> bool {
    digits.len() >= 7 && digits[digits.len() - 7..].starts_with("555")
        || digits.contains("234567")
        || digits.contains("000000")
}

fn is_national_phone(value: &str, digits: &str) -> bool {
    let is_chinese = matches!(digits.as_bytes(), [b'1', b'3'..=b'9', ..]) && digits.len() == 11;
    is_chinese || digits.len() == 10 && !digits.starts_with(['0', '1']) && !value.ends_with('X')
}

fn is_social_security(digits: &str) -> bool {
    !digits.starts_with('9')
        && !digits.starts_with("000")
        && !digits.starts_with("666")
        && &digits[3..5] != "00"
        && &digits[5..] != "0000"
}

fn is_card(digits: &str) -> bool {
    let has_issuer = matches!(
        (digits.as_bytes(), digits.len()),
        ([b'4', ..] | [b'5', b'1'..=b'5', ..] | [b'6', b'0' | b'2' | b'5', ..] | [b'2', b'2'..=b'7', ..], 16)
            | ([b'3', b'4' | b'7', ..], 15)
    );
    has_issuer
        && digits.ends_with(luhn_check_digit(&digits[..digits.len() - 1]))
        && !digits.contains("000000")
        && !is_among(digits, TEST_CARDS)
}

/// A Chinese resident's id, which holds a date of birth.
fn is_national_id(value: &str) -> bool {
    let is_between = |range: Range<usize>, least, most| {
        value[range].parse().is_ok_and(|number: u32| (least..=most).contains(&number))
    };
    value.len() == 18
        && is_between(0..2, 11, 82)
        && is_between(6..10, 1900, 2099)
        && is_between(10..12, 1, 12)
        && is_between(12..14, 1, 31)
        && value.ends_with(national_id_check_digit(&value[..17]))
}

fn values(digits: &str) -> impl DoubleEndedIterator<Item = u32> {
    digits.chars().filter_map(|digit| digit.to_digit(36))
}

pub fn luhn_check_digit(digits: &str) -> char {
    let weighed = |(place, digit): (usize, u32)| if place % 2 == 0 { digit * 2 % 10 + digit / 5 } else { digit };
    let sum: u32 = values(digits).rev().enumerate().map(weighed).sum();
    char::from(b'0' + ((10 - sum % 10) % 10) as u8)
}

pub fn national_id_check_digit(digits: &str) -> char {
    char::from(b"10X98765432"[values(digits).fold(0, |sum, digit| (sum + digit) * 2 % 11) as usize])
}

/// For an IBAN without spaces.
pub fn iban_check_digits(iban: &str) -> String {
    let moved = format!("{}{}00", &iban[4..], &iban[..2]);
    format!("{:02}", 98 - values(&moved).fold(0, |sum, digit| (sum * if digit < 10 { 10 } else { 100 } + digit) % 97))
}
