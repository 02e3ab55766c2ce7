//! Writes a patch as git does.

use taskwright_model::{FileMode, TreePath};

use super::quoting::quoted;
use super::{Binary, DiffLineKind, FilePatch, Hunk, Patch, binary};
use crate::one_commit::git_mode;

impl Patch {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for file in &self.files {
            out.extend(header(file).into_bytes());
            file.hunks.iter().for_each(|hunk| write_hunk(hunk, &mut out));
        }
        out
    }
}

fn header(file: &FilePatch) -> String {
    let (old, new) = (file.old.as_ref().unwrap_or(file.path()), file.path());
    let mode = |mode: Option<FileMode>| git_mode(mode.unwrap_or(FileMode::File));
    let mut lines = vec![format!("diff --git {} {}", quoted("a/", old), quoted("b/", new))];
    if file.old.is_none() {
        lines.push(format!("new file mode {:o}", mode(file.new_mode)));
    } else if file.new.is_none() {
        lines.push(format!("deleted file mode {:o}", mode(file.old_mode)));
    } else if let Some((before, after)) = file.mode_change() {
        lines.push(format!("old mode {:o}\nnew mode {:o}", git_mode(before), git_mode(after)));
    }
    if file.is_moved() {
        if file.hunks.is_empty() && file.binary.is_none() {
            lines.push("similarity index 100%".into());
        }
        let verb = if file.copy { "copy" } else { "rename" };
        lines.push(format!("{verb} from {}\n{verb} to {}", quoted("", old), quoted("", new)));
    }
    lines.extend(index_line(file));
    let (from, to) = (label("a/", file.old.as_ref()), label("b/", file.new.as_ref()));
    match &file.binary {
        Some(Binary::Literal(bytes)) => lines.push(binary::block("literal", bytes)),
        Some(Binary::Delta(bytes)) => lines.push(binary::block("delta", bytes)),
        Some(Binary::Omitted) => lines.push(format!("Binary files {} and {} differ", from.trim_end(), to.trim_end())),
        None if file.hunks.is_empty() => {}
        None => lines.push(format!("--- {from}\n+++ {to}")),
    }
    lines.join("\n") + "\n"
}

fn index_line(file: &FilePatch) -> Option<String> {
    let (old, new) = file.ids.as_ref()?;
    // Git applies a binary patch only when it names both sides in full.
    let digits = if file.binary.is_some() { 64 } else { 7 };
    let mode = file.old_mode.filter(|_| file.old_mode == file.new_mode).map(|mode| format!(" {:o}", git_mode(mode)));
    Some(format!("index {old:.digits$}..{new:.digits$}{}", mode.unwrap_or_default()))
}

fn label(prefix: &str, path: Option<&TreePath>) -> String {
    match path {
        None => "/dev/null".into(),
        Some(path) if path.as_bytes().contains(&b' ') => quoted(prefix, path) + "\t",
        Some(path) => quoted(prefix, path),
    }
}

fn write_hunk(hunk: &Hunk, out: &mut Vec<u8>) {
    out.extend(hunk.header().into_bytes());
    if !hunk.section.is_empty() {
        out.push(b' ');
        out.extend_from_slice(&hunk.section);
    }
    out.push(b'\n');
    for line in &hunk.lines {
        out.push(match line.kind {
            DiffLineKind::Context => b' ',
            DiffLineKind::Added => b'+',
            DiffLineKind::Removed => b'-',
        });
        out.extend_from_slice(&line.text);
        if !line.text.ends_with(b"\n") {
            out.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}
