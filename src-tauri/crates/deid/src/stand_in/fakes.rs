//! Secrets and numbers that keep their shape and open nothing.

use std::net::Ipv4Addr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rand::Rng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::detect::{iban_check_digits, luhn_check_digit, national_id_check_digit, prefix_length};
use crate::finding::PrivateKind;
use crate::spelling::{self, respell};

const MARK: &str = "TWFAKE";
/// For a key that must still read as hexadecimal.
const HEX_MARK: &str = "fa4efa4e";
/// For one too short for the others, which the gate would not stop anyway.
const SHORT_MARK: &str = "fake";
const SHORT: usize = 10;

/// A generator for a purpose, which is the same each time.
pub type Random<'a> = &'a dyn Fn(&str) -> ChaCha8Rng;

/// Whether this is one of our fakes. It takes no vault to tell.
pub fn is_fake(secret: &str) -> bool {
    let lower = secret.to_ascii_lowercase();
    lower.contains("twfake") || lower.contains(HEX_MARK) || lower.len() < SHORT && lower.starts_with(SHORT_MARK)
}

pub fn secret(value: &str, keeps_prefix: bool, random: Random) -> String {
    let login = STANDARD.decode(value).ok().and_then(|login| String::from_utf8(login).ok());
    if let Some((user, password)) =
        login.as_deref().filter(|login| !login.contains(char::is_control)).and_then(|login| login.split_once(':'))
    {
        return STANDARD.encode(format!("{user}:{}", secret(password, keeps_prefix, random)));
    }
    // A web token's header only names its algorithm.
    let is_web_token = value.starts_with("eyJ");
    let length = value.find(".eyJ").filter(|_| is_web_token).map_or_else(|| prefix_length(value), |at| at + 4);
    let (prefix, rest) = value.split_at(if keeps_prefix { length } else { 0 });
    let mut fake = scrambled(rest, &mut random(value));
    let mark = match rest.len() {
        length if is_hex(rest) && length >= 16 => HEX_MARK.to_owned(),
        _ if rest.bytes().all(|byte| byte.is_ascii_digit()) => "000".to_owned(),
        _ if value.len() < SHORT => SHORT_MARK.to_owned(),
        _ => MARK.to_owned(),
    };
    let mark = match (rest.contains(char::is_lowercase), rest.contains(char::is_uppercase)) {
        (true, false) => mark.to_ascii_lowercase(),
        (false, true) => mark.to_ascii_uppercase(),
        _ => mark,
    };
    // In the first run that has room for it, so that separators stay where they are.
    let has_room = |at: &usize| {
        fake.as_bytes().get(*at..at + mark.len()).is_some_and(|run| run.iter().all(u8::is_ascii_alphanumeric))
            && !is_escaped(&fake, *at)
    };
    let at = (0..fake.len()).find(has_room).filter(|_| value.len() >= SHORT).unwrap_or(0);
    if fake.len() > mark.len() && fake.is_char_boundary(at + mark.len()) {
        fake.replace_range(at..at + mark.len(), &mark);
    }
    format!("{prefix}{fake}")
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit() || b"-:".contains(&byte))
}

fn is_escaped(text: &str, at: usize) -> bool {
    matches!(text.as_bytes()[..at], [.., b'\\'] | [.., b'%'] | [.., b'%', b'0'..=b'7'])
}

/// Each letter and digit swapped for another of its class.
pub fn scrambled(text: &str, random: &mut impl Rng) -> String {
    let (last_lower, last_upper) = if is_hex(text) { ('f', 'F') } else { ('z', 'Z') };
    let swap = |(at, old): (usize, char)| match old {
        _ if is_escaped(text, at) => old,
        // Base32 has only these, and a number does not start with 0.
        '2'..='7' => random.random_range('2'..='7'),
        '1'..='9' => random.random_range('1'..='9'),
        '0' => random.random_range('0'..='9'),
        'A'..='Z' => random.random_range('A'..=last_upper),
        _ if old.is_alphabetic() => random.random_range('a'..=last_lower),
        _ => old,
    };
    text.char_indices().map(swap).collect()
}

/// The last resort, for a value such as `%40%23`, of which `scrambled` keeps everything.
pub fn noise(text: &str, random: &mut impl Rng) -> String {
    text.chars().map(|old| if old.is_alphanumeric() { random.random_range('a'..='f') } else { old }).collect()
}

/// A short id and the full id of one commit still start alike.
pub fn commit(id: &str, random: Random) -> String {
    let mut random = random(&id[..7]);
    (0..id.len())
        .map(|at| {
            if at == 0 {
                random.random_range('a'..='f')
            } else {
                char::from(b"0123456789abcdef"[random.random_range(0..16)])
            }
        })
        .collect()
}

/// A private address stays in its range and beside its neighbours. A public one moves to the range for benchmarks.
pub fn ip_address(value: &str, random: Random) -> String {
    let Ok(address) = value.parse::<Ipv4Addr>() else {
        let (start, rest) = if value.starts_with('2') {
            ("2001:db8", value.splitn(3, ':').nth(2))
        } else {
            (&value[..4], value.get(5..))
        };
        return format!("{start}:{}", scrambled(rest.unwrap_or_default(), &mut random(value)));
    };
    let old = address.octets();
    let shuffled = |index: usize| {
        let mut alike: Vec<u8> =
            (1..255).filter(|octet: &u8| old[index] > 0 && octet.ilog10() == old[index].ilog10()).collect();
        let rank = alike.iter().position(|octet| *octet == old[index]);
        alike.shuffle(&mut random(&format!("{:?}", &old[..index])));
        rank.map_or(old[index], |rank| alike[rank])
    };
    let new = match old[0] {
        10 => [10, shuffled(1), shuffled(2), shuffled(3)],
        _ if address.is_private() => {
            [old[0], old[1], random(&format!("{:?}", &old[..3])).random_range(2..255), shuffled(3)]
        }
        _ => [198, 18, random(&format!("{:?}", &old[..3])).random(), shuffled(3)],
    };
    Ipv4Addr::from(new).to_string()
}

/// With a right checksum where the kind has one, so that code which validates it still does.
pub fn number(kind: PrivateKind, value: &str, random: &mut impl Rng) -> String {
    let old: String = spelling::letters(value).collect();
    let new = scrambled(&old, random);
    let last = new.len() - 1;
    let new = match kind {
        PrivateKind::Card => {
            let digits = format!("{}000000{}", &old[..2], &new[8..last]);
            format!("{digits}{}", luhn_check_digit(&digits))
        }
        PrivateKind::BankAccount => {
            format!("{}{}{}", &old[..2], iban_check_digits(&format!("{}{}", &old[..4], &new[4..])), &new[4..])
        }
        PrivateKind::NationalId if old.len() == 18 => {
            let digits = format!("99{}19700101{}", &new[2..6], &new[14..17]);
            format!("{digits}{}", national_id_check_digit(&digits))
        }
        PrivateKind::NationalId => format!("9{}", &new[1..]),
        PrivateKind::Phone => format!("{}{}555{}", &old[..2], &new[2..last - 6], &new[last - 3..]),
        PrivateKind::CloudAccount => format!("00000000{}", &new[8..]),
        _ => return scrambled(value, random),
    };
    respell(value, &new)
}
