//! How much one import may hold. Each limit is checked before the bytes are read, so a refusal is quick.

use bstr::ByteSlice;
use taskwright_model::{Error, ErrorCode, Result};

pub const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_TOTAL_BYTES: u64 = 8 << 30;
const MAX_ENTRIES: usize = 500_000;
const MAX_DEPTH: usize = 100;
/// An archive may always unpack to this much, and beyond it to `MAX_EXPANSION` times its own size.
const FREE_EXPANSION_BYTES: u64 = 512 << 20;
const MAX_EXPANSION: u64 = 100;

const TAKE_LESS: &str = "Take a part of it with `--folder`, `--include` or `--exclude`.";

#[derive(Default)]
pub struct Tally {
    entries: usize,
    bytes: u64,
}

impl Tally {
    /// Counts a file or a folder.
    pub fn entry(&mut self, path: &[u8]) -> Result<()> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            return Err(over(format!("holds more than {MAX_ENTRIES} files and folders")).hint(TAKE_LESS));
        }
        if path.find_iter("/").count() > MAX_DEPTH {
            let start = path[..path.len().min(60)].as_bstr();
            return Err(over(format!("nests more than {MAX_DEPTH} folders, at `{start}…`")).hint(TAKE_LESS));
        }
        Ok(())
    }

    pub fn file(&mut self, path: &[u8], size: u64) -> Result<()> {
        if size > MAX_FILE_BYTES {
            let (path, size, limit) = (path.as_bstr(), size.div_ceil(1 << 20), MAX_FILE_BYTES >> 20);
            return Err(over(format!("holds `{path}`, of {size} MB, and the limit for one file is {limit} MB"))
                .hint(format!("Leave it out with `--exclude '{path}'`.")));
        }
        self.bytes += size;
        if self.bytes > MAX_TOTAL_BYTES {
            return Err(over(format!("holds more than {} GB", MAX_TOTAL_BYTES >> 30)).hint(TAKE_LESS));
        }
        Ok(())
    }

    pub fn most_unpacked(packed: u64) -> u64 {
        packed.saturating_mul(MAX_EXPANSION).clamp(FREE_EXPANSION_BYTES, MAX_TOTAL_BYTES)
    }

    /// Counts a member of an archive of `packed` bytes.
    pub fn unpack(&mut self, size: u64, packed: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(size);
        let limit = Self::most_unpacked(packed);
        if self.bytes > limit {
            return Err(over(format!("unpacks to more than {} MB, the limit for an archive of its size", limit >> 20))
                .hint("If you trust it, unpack it yourself and import the folder."));
        }
        Ok(())
    }
}

fn over(message: String) -> Error {
    Error::new(ErrorCode::Limit, message)
}
