//! SQLite databases. One that changes is built anew in memory, so nothing stays behind in an index or a free page.

use std::collections::HashSet;

use bstr::ByteSlice;
use rusqlite::config::DbConfig;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, MAIN_DB, params_from_iter};

use crate::format::Format;
use crate::text::charset::Charset;
use crate::walk::{Fault, Opened, Walk};
use crate::{Place, Rewritten, Role, strings};

/// Where the header says whether the database is in write-ahead mode, which one in memory cannot be.
const JOURNAL_MODE: std::ops::Range<usize> = 18..20;
const SEQUENCES: &str = "sqlite_sequence";

const SCHEMA: &str = r"
    SELECT type, name, sql FROM sqlite_schema
    WHERE sql LIKE 'CREATE %' AND name NOT LIKE 'sqlite\_stat%' ESCAPE '\'
      AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
    ORDER BY type <> 'table', name = 'sqlite_sequence', rowid";

/// A table, index, view or trigger.
struct Item {
    name: String,
    sql: String,
    /// A table's cells, row after row.
    cells: Vec<Value>,
    width: usize,
}

impl Walk<'_> {
    pub fn sqlite(&mut self, place: &Place, bytes: &[u8]) -> Opened {
        let mut image = bytes.to_vec();
        image.get_mut(JOURNAL_MODE).ok_or("its header is cut short")?.fill(1);
        let mut database = in_memory()?;
        database.deserialize_read_exact(MAIN_DB, &image[..], image.len(), false)?;

        let mut items = read(&database)?;
        let mut changed = false;
        for item in &mut items {
            changed |= self.cells(&place.layer(&format!("table {}", item.name), Role::Content), &mut item.cells);
            let mut schema = [&item.name, &item.sql].map(|text| text.clone().into_bytes());
            changed |= self.fields(&place.layer("schema", Role::Content), &mut schema);
            [item.name, item.sql] = schema.map(|text| text.to_str_lossy().into_owned());
        }
        let leftovers = deleted_text(bytes, &compacted(&mut database)?);
        changed |= !leftovers.is_empty()
            && !self.reader.text(&place.layer("deleted rows", Role::Metadata), &leftovers).is_empty();
        Ok(if changed { Rewritten::Changed(build(&database, &items)?) } else { Rewritten::Unchanged })
    }

    fn cells(&mut self, place: &Place, cells: &mut [Value]) -> bool {
        let mut changed = false;
        let mut texts = Vec::new();
        for cell in cells {
            match cell {
                Value::Text(text) => texts.push(text),
                Value::Blob(blob) => {
                    let is_file = Format::of(blob).is_some() || Charset::detect(blob).is_some();
                    match if is_file { self.file(place, blob) } else { self.in_place(place, blob).into() } {
                        Rewritten::Unchanged => continue,
                        Rewritten::Changed(edited) => *blob = edited,
                        Rewritten::Dropped => blob.clear(),
                    }
                    changed = true;
                }
                _ => {}
            }
        }
        let mut fields: Vec<_> = texts.iter().map(|text| text.as_bytes().to_vec()).collect();
        changed |= self.fields(place, &mut fields);
        texts.into_iter().zip(fields).for_each(|(text, field)| *text = field.to_str_lossy().into_owned());
        changed
    }
}

fn in_memory() -> rusqlite::Result<Connection> {
    let database = Connection::open_in_memory()?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    database
        .execute_batch("PRAGMA foreign_keys = off; PRAGMA ignore_check_constraints = on; PRAGMA temp_store = memory")?;
    Ok(database)
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The columns of `table` that can be written to.
fn columns(database: &Connection, table: &str) -> rusqlite::Result<Vec<String>> {
    let mut query = database.prepare("SELECT name FROM pragma_table_xinfo(?) WHERE hidden = 0")?;
    query.query_map([table], |row| Ok(quoted(&row.get::<_, String>(0)?)))?.collect()
}

fn read(database: &Connection) -> Result<Vec<Item>, Fault> {
    let mut items = Vec::new();
    let mut schema = database.prepare(SCHEMA)?;
    for row in schema.query_map([], |row| <(String, String, String)>::try_from(row))? {
        let (kind, name, sql) = row?;
        let columns = if kind == "table" { columns(database, &name)? } else { Vec::new() };
        let mut cells = Vec::new();
        if !columns.is_empty() {
            let mut query = database.prepare(&format!("SELECT {} FROM {}", columns.join(", "), quoted(&name)))?;
            let mut rows = query.query([])?;
            while let Some(row) = rows.next()? {
                for column in 0..columns.len() {
                    cells.push(match row.get_ref(column)? {
                        ValueRef::Text(text) => Value::Text(str::from_utf8(text)?.to_owned()),
                        _ => row.get(column)?,
                    });
                }
            }
        }
        items.push(Item { name, sql, cells, width: columns.len() });
    }
    Ok(items)
}

fn build(old: &Connection, items: &[Item]) -> rusqlite::Result<Vec<u8>> {
    let mut new = in_memory()?;
    for setting in ["user_version", "application_id"] {
        new.pragma_update(None, setting, old.pragma_query_value(None, setting, |row| row.get::<_, i64>(0))?)?;
    }
    for Item { name, sql, cells, width } in items {
        new.execute(if name == SEQUENCES { "DELETE FROM sqlite_sequence" } else { sql }, [])?;
        if !cells.is_empty() {
            let (names, slots) = (columns(&new, name)?.join(", "), vec!["?"; *width].join(", "));
            let mut insert = new.prepare(&format!("INSERT INTO {} ({names}) VALUES ({slots})", quoted(name)))?;
            cells.chunks(*width).try_for_each(|row| insert.execute(params_from_iter(row)).map(drop))?;
        }
    }
    compacted(&mut new)
}

fn compacted(database: &mut Connection) -> rusqlite::Result<Vec<u8>> {
    database.execute_batch("VACUUM")?;
    Ok(database.serialize(MAIN_DB)?.to_vec())
}

/// The strings of `file` that compacting it does away with.
fn deleted_text(file: &[u8], compacted: &[u8]) -> String {
    let strings = |bytes| strings::runs(bytes, 4, 4).into_iter().map(|run| run.text);
    let live: HashSet<_> = strings(compacted).collect();
    strings(file).filter(|text| !live.contains(text)).map(|text| text + "\n").collect()
}
