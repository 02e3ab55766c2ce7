//! One pass over a text finds the anchors of every detector, so that none has to read all of it again.

use std::sync::LazyLock;

use taskwright_sieve::Openings;

use super::{addresses, links, passwords, vendor_keys};
use crate::discover::credits;

static EVERY_ANCHOR: LazyLock<Openings> = LazyLock::new(|| {
    let mut openings = Openings::for_few();
    addresses::ANCHORS.add_to(&mut openings);
    credits::ANCHORS.add_to(&mut openings);
    links::ANCHORS.add_to(&mut openings);
    passwords::ANCHORS.add_to(&mut openings);
    vendor_keys::ANCHORS.add_to(&mut openings);
    openings
});

pub struct Sifted<'a> {
    pub text: &'a str,
    /// Where an anchor may start, in order.
    pub(super) openings: Vec<usize>,
}

impl<'a> Sifted<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, openings: EVERY_ANCHOR.find(text.as_bytes()) }
    }
}
