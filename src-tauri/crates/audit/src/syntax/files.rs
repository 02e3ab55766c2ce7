//! What a file's name says about it, with no parser.

use crate::words::is_in;

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The file's name up to its first dot.
pub fn file_stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// What starts a comment that runs to the end of the line.
pub fn comment_marker(path: &str) -> Option<&'static str> {
    [
        ("#", "py rb rake sh bash bats pl r ex exs yml yaml toml ini cfg conf tf properties Dockerfile Makefile"),
        ("//", "js mjs cjs jsx ts mts cts tsx go java rs c h cc cpp hpp cs kt scala swift php dart proto scss"),
        ("--", "sql lua hs"),
    ]
    .into_iter()
    .find_map(|(marker, kinds)| (is_in(kinds, extension(path)) || is_in(kinds, file_name(path))).then_some(marker))
}

/// The line up to its comment.
pub fn code_in<'a>(path: &str, line: &'a str) -> &'a str {
    let Some(marker) = comment_marker(path) else { return line };
    let starts_comment = |at: usize| {
        let is_in_string = line[..at].matches(['"', '\'']).count() % 2 == 1;
        line[..at].trim().is_empty() || (line[..at].ends_with(' ') && !is_in_string)
    };
    line.match_indices(marker).find(|(at, _)| starts_comment(*at)).map_or(line, |(at, _)| &line[..at])
}

pub fn without_comments(path: &str, text: &str) -> String {
    text.lines().flat_map(|line| [code_in(path, line), "\n"]).collect()
}
