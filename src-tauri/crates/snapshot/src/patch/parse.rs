//! Reads git-style and plain unified diffs, and undoes what pasting does to them.

use bstr::ByteSlice;
use taskwright_model::{Error, FileMode, Result, TreePath};

use super::quoting::unquoted;
use super::{Binary, DiffLineKind, FilePatch, Hunk, Line, Patch, binary};
use crate::conventions::is_git_path;
use crate::one_commit::file_mode;

const REMAKE: &str = "Make the patch again with `git diff --binary`.";

impl Patch {
    /// Text around the diffs, such as a commit message, is passed over.
    pub fn parse(text: &[u8]) -> Result<Patch> {
        if text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff") {
            return Err(Error::invalid("the patch is saved as UTF-16").hint("Use `git diff --binary --output=FILE`."));
        }
        let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text);
        let lines = text.lines_with_terminator().map(|line| line.strip_suffix(b"\n").unwrap_or(line)).collect();
        let mut reader = Reader { lines, next: 0 };
        let mut files = Vec::new();
        while let Some(line) = reader.peek() {
            if reader.at_file() {
                files.push(reader.file()?);
            } else if line.starts_with(b"@@ -") {
                return Err(reader.error("this hunk follows no file header"));
            } else {
                reader.next += 1;
            }
        }
        if files.is_empty() && !text.trim_ascii().is_empty() {
            return Err(
                Error::invalid("this is not a patch: no file in it has a `diff --git` or `---` line").hint(REMAKE)
            );
        }
        Ok(Patch { files })
    }
}

struct Reader<'a> {
    lines: Vec<&'a [u8]>,
    next: usize,
}

/// What a file's header lines say of its names.
#[derive(Default)]
struct Names {
    /// The one name on a `diff --git` line whose two sides agree.
    shared: Option<Vec<u8>>,
    from: Option<Vec<u8>>,
    to: Option<Vec<u8>>,
    created: bool,
    deleted: bool,
}

impl<'a> Reader<'a> {
    fn peek(&self) -> Option<&'a [u8]> {
        self.lines.get(self.next).map(|line| line.trim_ascii_end())
    }

    /// Takes the next line if it starts with `prefix`, and gives the rest of it.
    fn take(&mut self, prefix: &str) -> Option<&'a [u8]> {
        let rest = self.peek()?.strip_prefix(prefix.as_bytes())?;
        self.next += 1;
        Some(rest)
    }

    fn line_number(&self) -> u32 {
        self.next as u32 + 1
    }

    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::invalid(message).at_line(self.line_number().min(self.lines.len() as u32)).hint(REMAKE)
    }

    fn at_labels(&self) -> bool {
        matches!(self.lines[self.next..], [old, new, ..] if old.starts_with(b"--- ") && new.starts_with(b"+++ "))
    }

    fn at_file(&self) -> bool {
        self.at_labels() || self.peek().is_some_and(|line| line.starts_with(b"diff --git "))
    }

    fn file(&mut self) -> Result<FilePatch> {
        let mut file = FilePatch { patch_line: self.line_number(), ..FilePatch::new(None, None) };
        let mut names = Names::default();
        if let Some(both) = self.take("diff --git ") {
            names.shared = shared_name(both);
            while self.header_line(&mut file, &mut names)? {}
        }
        if self.at_labels() {
            let [old, new] = ["--- ", "+++ "].map(|mark| self.take(mark).map(name).filter(|name| name != b"/dev/null"));
            (names.created, names.deleted) = (names.created || old.is_none(), names.deleted || new.is_none());
            names.shared = names.shared.or_else(|| labelled_name(old, new));
        }
        (file.old, file.new) = names.paths().map_err(|error| error.at_line(file.patch_line))?;
        let label = self.lines[self.next - 1];
        file.binary = self.binary()?;
        while self.peek().is_some_and(|line| line.starts_with(b"@@ ")) {
            let context = |error: Error| Error { message: format!("{}: {}", file.path(), error.message), ..error };
            let hunk = self.hunk(label).map_err(context)?;
            file.hunks.push(hunk);
        }
        if file.old == file.new && file.hunks.is_empty() && file.binary.is_none() && file.mode_change().is_none() {
            return Err(self.error(format!("{}: no hunk follows its header", file.path())));
        }
        Ok(file)
    }

    /// Reads one of git's extended header lines, if that is what comes next.
    fn header_line(&mut self, file: &mut FilePatch, names: &mut Names) -> Result<bool> {
        if let Some(mode) = self.take("old mode ") {
            file.old_mode = Some(self.mode(mode)?);
        } else if let Some(mode) = self.take("new mode ") {
            file.new_mode = Some(self.mode(mode)?);
        } else if let Some(mode) = self.take("new file mode ") {
            (names.created, file.new_mode) = (true, Some(self.mode(mode)?));
        } else if let Some(mode) = self.take("deleted file mode ") {
            (names.deleted, file.old_mode) = (true, Some(self.mode(mode)?));
        } else if let Some(from) = self.take("rename from ") {
            names.from = Some(name(from));
        } else if let Some(from) = self.take("copy from ") {
            (file.copy, names.from) = (true, Some(name(from)));
        } else if let Some(to) = self.take("rename to ").or_else(|| self.take("copy to ")) {
            names.to = Some(name(to));
        } else if let Some(index) = self.take("index ") {
            let mut fields = index.fields();
            let ids = fields.next().and_then(|ids| ids.split_once_str(".."));
            file.ids = ids.map(|(old, new)| (old.to_str_lossy().into(), new.to_str_lossy().into()));
            if let Some(mode) = fields.next() {
                file.old_mode = Some(self.mode(mode)?);
                file.new_mode = file.old_mode;
            }
        } else {
            return Ok(self.take("similarity index ").or_else(|| self.take("dissimilarity index ")).is_some());
        }
        Ok(true)
    }

    fn mode(&self, digits: &[u8]) -> Result<FileMode> {
        let mode = u32::from_str_radix(&digits.to_str_lossy(), 8).ok().and_then(file_mode);
        mode.ok_or_else(|| {
            let message = format!("mode {} is not that of a file or a link", digits.as_bstr());
            Error::invalid(message).at_line(self.next as u32).hint("Change a submodule's files, not its pinned commit.")
        })
    }

    fn binary(&mut self) -> Result<Option<Binary>> {
        if self.take("Binary files ").is_some() {
            return Ok(Some(Binary::Omitted));
        }
        if self.take("GIT binary patch").is_none() {
            return Ok(None);
        }
        let damaged = self.error(format!("this binary data is damaged, or over {} MB", binary::MAX_BYTES >> 20));
        let literal = self.take("literal ");
        let size = literal.or_else(|| self.take("delta ")).and_then(number).ok_or(damaged.clone())?;
        let rest = self.lines[self.next..].iter().map(|line| line.trim_ascii_end());
        let data: Vec<_> = rest.take_while(|line| !line.is_empty() && !line.contains(&b' ')).collect();
        self.next += data.len();
        let bytes = binary::decode(&data, size as usize).ok_or(damaged)?;
        Ok(Some(if literal.is_some() { Binary::Literal(bytes) } else { Binary::Delta(bytes) }))
    }

    fn hunk(&mut self, label: &[u8]) -> Result<Hunk> {
        let header = self.lines[self.next];
        let ([(old_start, old), (new_start, new)], section) =
            hunk_header(header.trim_ascii_end()).ok_or_else(|| self.error("this `@@` line cannot be read"))?;
        let patch_line = self.line_number();
        self.next += 1;
        // Git ends neither of these lines with blanks, so blanks on both were added to every line by an editor.
        let padding = &header[header.trim_ascii_end().len()..];
        let lines = self.hunk_lines(old, new, if label.ends_with(padding) { padding } else { b"" })?;
        while self.peek().is_some_and(<[u8]>::is_empty) {
            self.next += 1;
        }
        if !self.at_file() && self.peek().is_some_and(|line| line != b"--" && matches!(line[0], b'+' | b'-')) {
            return Err(self.error("the hunk has more lines than its `@@` line says"));
        }
        let mut hunk = Hunk { old_start, new_start, section: section.into(), lines, patch_line };
        hunk.number_lines();
        Ok(hunk)
    }

    fn hunk_lines(&mut self, mut old: u32, mut new: u32, padding: &[u8]) -> Result<Vec<Line>> {
        let mut lines: Vec<Line> = Vec::new();
        while let Some(&raw) = self.lines.get(self.next) {
            let (kind, text) = match raw.strip_suffix(padding).unwrap_or(raw) {
                [b'\\', ..] => {
                    lines.last_mut().and_then(|last| last.text.pop_if(|end| *end == b'\n'));
                    self.next += 1;
                    continue;
                }
                [b' ', text @ ..] if old > 0 && new > 0 => (DiffLineKind::Context, text),
                blank @ ([] | [b'\r']) if old > 0 && new > 0 => (DiffLineKind::Context, blank),
                [b'-', text @ ..] if old > 0 => (DiffLineKind::Removed, text),
                [b'+', text @ ..] if new > 0 => (DiffLineKind::Added, text),
                _ => break,
            };
            old -= u32::from(kind != DiffLineKind::Added);
            new -= u32::from(kind != DiffLineKind::Removed);
            lines.push(Line::new(kind, [text, b"\n"].concat(), self.line_number()));
            self.next += 1;
        }
        // Editors trim blank lines off the end of a file, and those can only have been context.
        let trimmed = self.peek().is_none() && old == new && old <= 3 && !lines.is_empty();
        if (old > 0 || new > 0) && !trimmed {
            return Err(self.error("the hunk's lines do not add up to what its `@@` line says"));
        }
        Ok(lines)
    }
}

impl Names {
    fn paths(self) -> Result<(Option<TreePath>, Option<TreePath>)> {
        let unnamed = || Error::invalid("this header names no file").hint(REMAKE);
        let path = |name: Option<Vec<u8>>| {
            let name = name.or(self.shared.clone()).ok_or_else(unnamed)?;
            let path = TreePath::new(name.strip_prefix(b"./").unwrap_or(&name))?;
            if is_git_path(&path) {
                return Err(Error::invalid(format!("{path}: a patch may not change `.git`")).hint(REMAKE));
            }
            Ok(path)
        };
        if self.created && self.deleted {
            return Err(unnamed());
        }
        let (old, new) = (path(self.from)?, path(self.to)?);
        Ok(((!self.created).then_some(old), (!self.deleted).then_some(new)))
    }
}

fn number(digits: &[u8]) -> Option<u32> {
    digits.to_str().ok()?.parse().ok()
}

/// The start and count of each side, and the section.
type HunkHeader<'a> = ([(u32, u32); 2], &'a [u8]);

fn hunk_header(line: &[u8]) -> Option<HunkHeader<'_>> {
    let (ranges, section) = line.strip_prefix(b"@@ -")?.split_once_str(" @@")?;
    let (old, new) = ranges.split_once_str(" +")?;
    let range = |text: &[u8]| {
        let (start, count) = text.split_once_str(",").unwrap_or((text, b"1"));
        number(start).zip(number(count))
    };
    Some(([range(old)?, range(new)?], section.trim_ascii()))
}

/// A name on a line of its own, quoted or followed by a tab and a date.
fn name(text: &[u8]) -> Vec<u8> {
    unquoted(text).map_or_else(|| text.split_str("\t").next().unwrap_or_default().to_vec(), |(name, _)| name)
}

fn without_prefix(name: &[u8]) -> &[u8] {
    name.split_once_str("/").map_or(name, |(_, rest)| rest)
}

/// The name in `a/NAME b/NAME`, whatever the prefixes. Names may hold spaces, so every split is tried.
fn shared_name(both: &[u8]) -> Option<Vec<u8>> {
    let agreed = |old: &[u8], new: &[u8]| {
        let bare = (without_prefix(old) == without_prefix(new)).then(|| without_prefix(new));
        if old == new { Some(new.to_vec()) } else { bare.map(<[u8]>::to_vec) }
    };
    match unquoted(both) {
        Some((old, rest)) => agreed(&old, &name(rest.trim_ascii_start())),
        None => both.find_iter(" ").find_map(|space| agreed(&both[..space], &both[space + 1..])),
    }
}

/// The name that the `---` and `+++` lines of a plain diff mean. Their first folder is a prefix if it differs.
fn labelled_name(old: Option<Vec<u8>>, new: Option<Vec<u8>>) -> Option<Vec<u8>> {
    let top = |name: &[u8]| name.split_once_str("/").map(|(top, _)| top.to_vec());
    let name = new.as_deref().or(old.as_deref())?;
    let prefixed = match (&old, &new) {
        (Some(old), Some(new)) => top(old) != top(new),
        _ => matches!(name, [b'a' | b'b', b'/', ..]),
    };
    Some(if prefixed { without_prefix(name) } else { name }.to_vec())
}
