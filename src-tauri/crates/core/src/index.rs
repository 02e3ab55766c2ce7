//! The text of every task, for searching. It follows the files, so deleting it or damaging it loses nothing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};
use serde::Serialize;
use taskwright_library::{Library, files};
use taskwright_model::{Error, ErrorCode, Result};
use ts_rs::TS;
use walkdir::WalkDir;

const MAX_HITS: usize = 200;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_LINE_LETTERS: usize = 200;

const SCHEMA: &str = "
    PRAGMA secure_delete = on;
    PRAGMA synchronous = off;
    CREATE TABLE IF NOT EXISTS stamps (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(text, tokenize = trigram, detail = none);";

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct SearchHit {
    pub id: String,
    pub file: String,
    pub line: u32,
    pub text: String,
}

pub fn file(library: &Library) -> PathBuf {
    library.cache_dir().join("index.sqlite")
}

/// The first line of each file that holds `query`.
pub fn search(library: &Library, query: &str) -> Result<Vec<SearchHit>> {
    let (query, path) = (query.trim(), file(library));
    if query.is_empty() {
        return Ok(Vec::new());
    }
    std::fs::create_dir_all(library.own(&library.cache_dir())?)?;
    let attempt = || {
        let mut index = Connection::open(&path)?;
        index.busy_timeout(Duration::from_secs(30))?;
        index.execute_batch(SCHEMA)?;
        follow(&mut index, &library.tasks_dir())?;
        hits(&index, query)
    };
    library.own(&path)?;
    attempt().or_else(|_| {
        files::remove(&path)?;
        attempt().map_err(|error| Error::new(ErrorCode::Io, error).in_file(&path).hint("Check that the disk has room."))
    })
}

/// Reads the files whose size or time has changed, and forgets those that are gone.
fn follow(index: &mut Connection, tasks: &Path) -> rusqlite::Result<()> {
    let index = index.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut gone: HashMap<String, (i64, String)> = index
        .prepare("SELECT path, id, stamp FROM stamps")?
        .query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?
        .collect::<Result<_, _>>()?;
    let mut changed = own_files(tasks);
    changed.retain(|(path, stamp)| {
        let is_current = gone.get(path).is_some_and(|(_, known)| known == stamp);
        !(is_current && gone.remove(path).is_some())
    });
    for (id, _) in gone.into_values() {
        index.execute("DELETE FROM stamps WHERE id = ?", [id])?;
        index.execute("DELETE FROM texts WHERE rowid = ?", [id])?;
    }
    for (path, stamp) in changed {
        let text = files::read_text(&tasks.join(&path)).unwrap_or_default().unwrap_or_default();
        index.execute("INSERT INTO stamps (path, stamp) VALUES (?, ?)", [path, stamp])?;
        index.execute("INSERT INTO texts (rowid, text) VALUES (?, ?)", (index.last_insert_rowid(), text))?;
    }
    index.commit()
}

/// Each file that an author wrote, as `ID/PATH` with a stamp.
fn own_files(tasks: &Path) -> Vec<(String, String)> {
    let walk = WalkDir::new(tasks).min_depth(1).into_iter().filter_entry(|found| {
        let name = found.file_name().to_string_lossy();
        !(name.starts_with(files::UNFINISHED) || found.depth() == 2 && name == "workspace")
    });
    let stamped = |found: walkdir::DirEntry| {
        let about = found.metadata().ok().filter(|about| about.is_file() && about.len() <= MAX_FILE_BYTES)?;
        let path = found.path().strip_prefix(tasks).ok()?.to_str()?.replace('\\', "/");
        Some((path, format!("{} {:?}", about.len(), about.modified().ok()?)))
    };
    walk.flatten().filter_map(stamped).collect()
}

fn hits(index: &Connection, query: &str) -> rusqlite::Result<Vec<SearchHit>> {
    // LIKE folds only ASCII and has wildcards of its own, so it narrows the files and the lines are matched here.
    let loose = |letter: char| if letter.is_ascii() { letter } else { '_' };
    let pattern = format!("%{}%", query.chars().map(loose).collect::<String>());
    let query = query.to_lowercase();
    let hit = |(path, text): (String, String)| {
        let (id, file) = path.split_once('/')?;
        let (line, text) = (1..).zip(text.lines()).find(|(_, line)| line.to_lowercase().contains(&query))?;
        Some(SearchHit {
            id: id.into(),
            file: file.into(),
            line,
            text: text.trim().chars().take(MAX_LINE_LETTERS).collect(),
        })
    };
    index
        .prepare("SELECT path, text FROM texts JOIN stamps ON id = texts.rowid WHERE text LIKE ? ORDER BY path")?
        .query_map([pattern], |row| row.try_into())?
        .filter_map(|row| row.map(hit).transpose())
        .take(MAX_HITS)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::studio::authoring::tests::studio_with_task;

    #[test]
    fn search_follows_the_files_and_outlives_a_damaged_index() {
        let (_dir, studio) = studio_with_task();
        let prompt = studio.library().tasks_dir().join("sum/prompt.md");
        let found = |query: &str| {
            let hits = studio.search_tasks(query).unwrap();
            hits.into_iter().map(|hit| format!("{}/{}:{}", hit.id, hit.file, hit.line)).collect::<Vec<_>>()
        };
        assert_eq!(found("TOTALS"), ["sum/prompt.md:1"]);

        std::fs::write(&prompt, "Hi\n退款 is 100% \"wrong\"").unwrap();
        assert!(found("totals").is_empty() && found("1%wrong").is_empty());
        std::fs::write(file(studio.library()), "not a database, but long enough to be read as one").unwrap();
        assert_eq!([found("退款"), found("0% \"wr")], [["sum/prompt.md:2"], ["sum/prompt.md:2"]]);
    }
}
