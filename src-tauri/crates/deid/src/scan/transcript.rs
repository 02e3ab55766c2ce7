//! What the decoders showed of a file in its first reading, so that the second need not decode it again.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use taskwright_decode::{Place, Reader};
use taskwright_model::{Blob, Result};

/// How many bytes of decoded text one scan may keep.
pub struct Room(AtomicUsize);

impl Default for Room {
    fn default() -> Self {
        Self::of(16 << 20)
    }
}

impl Room {
    fn of(bytes: usize) -> Self {
        Self(AtomicUsize::new(bytes))
    }

    fn take(&self, bytes: usize) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).is_ok()
    }
}

#[derive(Default)]
pub struct Transcript {
    /// Whether the first text was the file's very bytes, which are not kept.
    is_text: bool,
    decoded: Vec<(Place, Box<str>)>,
    is_out_of_room: bool,
}

impl Transcript {
    /// Notes the next text that the decoders showed of `file`.
    pub fn note(&mut self, file: &[u8], place: &Place, text: &str, room: &Room) {
        if *place == Place::default() && std::ptr::eq(text.as_bytes(), file) {
            self.is_text = true;
        } else if !self.is_out_of_room && room.take(size_of_place(place) + text.len()) {
            self.decoded.push((place.clone(), text.into()));
        } else {
            (self.decoded, self.is_out_of_room) = (Vec::new(), true);
        }
    }

    /// Shows `reader` the texts that opening the file would, in the same order.
    pub fn replay(&self, name: &str, file: &Blob, reader: &mut dyn Reader) -> Result<()> {
        if self.is_out_of_room {
            taskwright_decode::open(name, &file.read()?, reader);
            return Ok(());
        }
        if self.is_text {
            let bytes = file.read()?;
            let text =
                simdutf8::basic::from_utf8(&bytes).map_or_else(|_| String::from_utf8_lossy(&bytes), Cow::Borrowed);
            reader.text(&Place::default(), &text);
        }
        self.decoded.iter().for_each(|(place, text)| _ = reader.text(place, text));
        Ok(())
    }
}

/// Roughly, and never less than it takes.
fn size_of_place(place: &Place) -> usize {
    let names = place.inside.iter().chain(&place.member);
    4 * size_of::<Place>() + names.map(|name| size_of::<String>() + name.len()).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use taskwright_decode::{Edit, Handling, Unreadable};

    use super::*;

    #[derive(Default)]
    struct Shown(Vec<(Place, String)>);

    struct Noting<'a>(&'a [u8], &'a Room, Transcript, Shown);

    impl Reader for Shown {
        fn text(&mut self, place: &Place, text: &str) -> Vec<Edit> {
            self.0.push((place.clone(), text.to_owned()));
            Vec::new()
        }

        fn unreadable(&mut self, _: &Place, _: &Unreadable) -> Handling {
            Handling::Keep
        }
    }

    impl Reader for Noting<'_> {
        fn text(&mut self, place: &Place, text: &str) -> Vec<Edit> {
            self.2.note(self.0, place, text, self.1);
            self.3.text(place, text)
        }

        fn unreadable(&mut self, _: &Place, _: &Unreadable) -> Handling {
            Handling::Keep
        }
    }

    #[test]
    fn a_replay_shows_what_was_shown_however_little_room_there_is() {
        let files: [(&[u8], usize); 4] = [
            (b"plain", 1),
            (b"Blue%20Harbor and Qmx1ZSBIYXJib3IgTHRk", 3),
            (b"\xff\xfeB\0l\0u\0e\0", 1),
            (b"\0\0\x01\x02Blue Harbor\0\x80", 1),
        ];
        for (bytes, texts) in files {
            for room in [0, 500, 1 << 20].map(Room::of) {
                let mut first = Noting(bytes, &room, Transcript::default(), Shown::default());
                taskwright_decode::open("file", bytes, &mut first);
                let mut second = Shown::default();
                first.2.replay("file", &Blob::new(bytes), &mut second).unwrap();
                assert_eq!((&second.0, second.0.len()), (&first.3.0, texts));
            }
        }
    }

    #[test]
    fn nothing_is_kept_of_a_file_that_outgrows_the_room() {
        let (room, mut transcript) = (Room::of(1500), Transcript::default());
        let kept = [1000, 1000, 1].map(|length| {
            transcript.note(b"", &Place::default(), &"a".repeat(length), &room);
            transcript.decoded.len()
        });
        assert_eq!(kept, [1, 0, 0]);
    }
}
