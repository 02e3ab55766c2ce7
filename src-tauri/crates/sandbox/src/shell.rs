//! Text that goes into a shell, where it must stay text.

use std::collections::BTreeMap;

use taskwright_model::{Error, Result};

/// One shell word that means exactly `text`.
pub fn quote(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:,+@%".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// A script as its author meant it, wherever it was pasted from.
pub fn with_unix_line_ends(script: &str) -> String {
    script.replace("\r\n", "\n")
}

/// `value`, cut at each mention of its own variable. That mention is the only one that expands, as in
/// `PATH = "/workspace/bin:$PATH"`.
pub fn around_itself(name: &str, value: &str) -> Vec<String> {
    let (bare, braced) = (format!("${name}"), format!("${{{name}}}"));
    let (mut parts, mut from) = (Vec::new(), 0);
    for (at, _) in value.match_indices('$') {
        let ends_word = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let rest = value[at..].strip_prefix(&braced).or(value[at..].strip_prefix(&bare).filter(|rest| ends_word(rest)));
        if let Some(rest) = rest {
            parts.push(value[from..at].to_owned());
            from = value.len() - rest.len();
        }
    }
    parts.push(value[from..].to_owned());
    parts
}

/// Commands that set the variables, to go before a script on its first line.
pub fn exports(env: &BTreeMap<String, String>) -> Result<String> {
    let export = |(name, value): (&String, &String)| {
        check_name(name)?;
        let parts: Vec<_> = around_itself(name, value).iter().map(|part| quote(part)).collect();
        Ok(format!("export {name}={}; ", parts.join(&format!("\"${name}\""))))
    };
    env.iter().map(export).collect()
}

pub fn check_name(name: &str) -> Result<()> {
    let starts_well = name.starts_with(|c: char| !c.is_ascii_digit());
    if starts_well && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Ok(());
    }
    Err(Error::invalid(format!("`{name}` cannot be the name of a variable")).hint("Use letters, digits and `_`."))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_text_but_for_its_own_name() {
        let value = "it's $HOME `id` $(id) \\ \"$WAYS\"\n$WAY:${WAY}";
        let script = exports(&[("WAY".into(), value.into())].into()).unwrap() + r#"printf %s "$WAY""#;
        let printed = std::process::Command::new("bash").args(["-c", &script]).env("WAY", "old").output().unwrap();
        assert_eq!(String::from_utf8_lossy(&printed.stdout), "it's $HOME `id` $(id) \\ \"$WAYS\"\nold:old");
        assert!(exports(&[("A;B".into(), String::new())].into()).is_err());
    }
}
