//! The requirements that a `setup.py` spells out. It is read, never run.

use std::sync::LazyLock;

use regex::Regex;

use crate::detect::pattern;

/// The strings that are given to `install_requires` and its like, without the names of extras.
pub fn requirements(code: &str) -> impl Iterator<Item = &str> {
    static GIVEN: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i-u)(?:_|\b)require(?:s|ments)?["']?\]? *[=:] *"#));
    GIVEN.find_iter(code).flat_map(|given| strings_in_value(&code[given.end()..]))
}

/// Of the one Python expression that `code` starts with. Keys, and what is passed to a function, are left out.
fn strings_in_value(code: &str) -> Vec<&str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"#.*|(?s:"""(.*?)""")|(?:"([^"\n]*)"|'([^'\n]*)')(?<key> *:)?|[A-Za-z_]?[(\[{]|[)\]},\n]"#)
    });
    // For each bracket that is open, whether it follows a name, as a call's does.
    let (mut open, mut strings) = (Vec::new(), Vec::new());
    for token in TOKEN.captures_iter(code) {
        match (token.get(1).or(token.get(2)).or(token.get(3)), token[0].as_bytes()) {
            (Some(_), _) if token.name("key").is_some() || open.contains(&true) => {}
            (Some(string), _) => strings.extend(string.as_str().lines()),
            (None, [b'#', ..]) => {}
            (None, [name @ .., b'(' | b'[' | b'{']) => open.push(!name.is_empty()),
            (None, _) if open.is_empty() => break,
            (None, [b')' | b']' | b'}']) => _ = open.pop(),
            (None, _) => {}
        }
    }
    strings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_list_is_read_to_its_own_end_and_no_further() {
        let code = r#"
TESTS_REQUIRE = ('pytest',)
setup(
    python_requires=">=3.9",
    packages=["acme", "acme.test"],
    install_requires=[
        "celery[redis]",  # it's needed
        'acme-client',
    ] + ["rich"],
    setup_requires=read("acme.txt"),
    extras_require={"acme-cli": ["click"]})
print("acme.done")
"#;
        let found: Vec<_> = requirements(code).collect();
        assert_eq!(found, ["pytest", ">=3.9", "celery[redis]", "acme-client", "rich", "click"]);
    }
}
