//! Plain text for people. Repository text and agent output are untrusted, so control characters never get through.

use std::io::{ErrorKind, Write};

use taskwright_core::model::{Error, Result};

#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.0 += printable(text.as_ref()).trim_end();
        self.0.push('\n');
    }

    /// Rows in aligned columns.
    pub fn table<const COLUMNS: usize>(&mut self, rows: impl IntoIterator<Item = [String; COLUMNS]>) {
        let rows: Vec<_> = rows.into_iter().collect();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: [usize; COLUMNS] = std::array::from_fn(width);
        for row in &rows {
            // `line` would only trim the last cell's padding off again.
            let padded = |column: usize| if column + 1 == COLUMNS { 0 } else { widths[column] };
            self.line(row.iter().enumerate().map(|(at, cell)| format!("{cell:0$}  ", padded(at))).collect::<String>());
        }
    }

    pub fn text(&self) -> &str {
        &self.0
    }
}

pub fn printable(text: &str) -> String {
    let is_unsafe = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
    text.replace('\r', "").replace(is_unsafe, "\u{fffd}")
}

/// Writes to standard output. A closed pipe is quiet.
pub fn write(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn report_error(error: &Error, json: bool) {
    let label = if error.is_refusal() { "refused" } else { "error" };
    let hint = error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
    let _ = writeln!(std::io::stderr(), "{}", printable(&format!("{label}: {error}{hint}")));
    if json {
        let _ = write(&format!("{:#}\n", serde_json::json!({ "error": error })));
    }
}
