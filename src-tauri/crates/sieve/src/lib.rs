//! Finds the few bytes of a text that deserve a closer look, many bytes at a time.
//!
//! A loop that branches on every byte spends its time on wrong guesses. Here each test is put to a whole block, with
//! the widest vector instructions that the processor has.

mod bits;
mod block;
mod letters;
mod openings;
mod positions;
#[cfg(test)]
mod tests;

pub use bits::{AsciiSet, Bits};
pub use letters::Letters;
pub use openings::Openings;
pub use positions::{is_digit, is_letter, positions, within};
