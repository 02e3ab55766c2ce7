//! Clears text that we did not write, such as a command's output, by taking out whatever the gate stops.

use taskwright_model::{Cleared, Gate, Leak, Result};

const MARK: &str = "[withheld]";
/// Taking one leak out can bring another to light.
const ROUNDS: usize = 4;

pub fn withholding(gate: &dyn Gate, mut text: String) -> Result<Cleared<String>> {
    for _ in 0..ROUNDS {
        match Cleared::inspect(gate, text.clone())? {
            Ok(cleared) => return Ok(cleared),
            Err(leaks) => text = without(&text, &leaks),
        }
    }
    Cleared::through(gate, MARK.to_owned())
}

/// A secret is reported masked, so its whole line goes.
fn without(text: &str, leaks: &[Leak]) -> String {
    let (quoted, masked): (Vec<_>, Vec<_>) =
        leaks.iter().partition(|leak| !leak.text.is_empty() && text.contains(&leak.text));
    let lines = (1..).zip(text.split('\n'));
    let lines =
        lines.map(|(number, line)| if masked.iter().any(|leak| leak.line == Some(number)) { MARK } else { line });
    quoted.iter().fold(lines.collect::<Vec<_>>().join("\n"), |text, leak| text.replace(&leak.text, MARK))
}
