//! Carries a changed value into a TOML document, touching only the keys that changed.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use taskwright_model::{Error, Result, text};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

/// Below this many tables, keys are the user's own data and not settings with defaults.
const SETTINGS_DEPTH: usize = 3;

/// `source`, changed to hold `value`. `path` is for errors only.
pub fn edited<T: Serialize + DeserializeOwned>(source: &str, value: &T, path: &Path) -> Result<String> {
    let source = text::normalised(source);
    let before = if source.trim().is_empty() { Value::Null } else { json!(super::parse::<T>(&source, path)?) };
    let after = json!(value);
    let mut document: DocumentMut = source.parse().map_err(|error| Error::invalid(error).in_file(path))?;
    update_table(document.as_table_mut(), Change { before: &before, after: &after, needed: &needed::<T>(&after) });
    Ok(document.to_string().trim_start_matches('\n').to_owned())
}

#[derive(Clone, Copy)]
struct Change<'a> {
    before: &'a Value,
    after: &'a Value,
    /// `after`, without the keys that only repeat their defaults.
    needed: &'a Value,
}

/// Finds the keys that need not be written by leaving each out and seeing whether anything changes.
fn needed<T: Serialize + DeserializeOwned>(whole: &Value) -> Value {
    let mut keys = Vec::new();
    list_keys(whole, "", SETTINGS_DEPTH, &mut keys);
    keys.into_iter().fold(whole.clone(), |kept, (parent, key)| {
        let mut without = kept.clone();
        without.pointer_mut(&parent).and_then(Value::as_object_mut).map(|table| table.shift_remove(&key));
        let same = key != "format" && T::deserialize(&without).is_ok_and(|value| json!(value) == *whole);
        if same { without } else { kept }
    })
}

fn list_keys(value: &Value, pointer: &str, depth: usize, keys: &mut Vec<(String, String)>) {
    match value {
        Value::Object(fields) if depth > 0 => {
            for (key, field) in fields {
                keys.push((pointer.to_owned(), key.clone()));
                list_keys(field, &format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), depth - 1, keys);
            }
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| list_keys(item, &format!("{pointer}/{at}"), depth, keys));
        }
        _ => {}
    }
}

fn update_table(table: &mut dyn TableLike, Change { before, after, needed }: Change) {
    for key in before.as_object().into_iter().flat_map(|fields| fields.keys()) {
        if after[key].is_null() {
            table.remove(key);
        }
    }
    for (key, field) in after.as_object().into_iter().flatten().filter(|(key, field)| before[key] != **field) {
        match table.get_mut(key) {
            Some(item) => update_item(item, Change { before: &before[key], after: field, needed: &needed[key] }),
            None if needed[key].is_null() => {}
            None => drop(table.insert(key, item_of(&needed[key]))),
        }
    }
}

fn update_item(item: &mut Item, change: Change) {
    match item {
        Item::Table(table) if change.after.is_object() => update_table(table, change),
        Item::ArrayOfTables(tables) if change.after.is_array() => update_tables(tables, change),
        Item::Value(old) => {
            let mut new = value_of(change.after);
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        _ => *item = item_of(change.after),
    }
}

/// Each new table takes over the comments of the old one that it most likely is, so they follow a reordering.
fn update_tables(tables: &mut ArrayOfTables, Change { before, after, needed }: Change) {
    let first_field = |value: &Value| value.as_object().and_then(|fields| fields.values().next().cloned());
    let mut positions = tables.iter().map(Table::position).collect::<Vec<_>>().into_iter();
    let mut old: Vec<_> = std::mem::take(tables).into_iter().map(Some).collect();
    let news = after.as_array().map_or(&[][..], Vec::as_slice);
    for (at, new) in news.iter().enumerate() {
        let is_named_alike = |was: &usize| old[*was].is_some() && first_field(&before[*was]) == first_field(new);
        let is_renamed = |was: &usize| !news.iter().any(|other| first_field(other) == first_field(&before[*was]));
        let was = (0..old.len()).find(is_named_alike).or(Some(at).filter(is_renamed));
        let (mut table, before) =
            was.and_then(|was| Some((old.get_mut(was)?.take()?, &before[was]))).unwrap_or((Table::new(), &Value::Null));
        update_table(&mut table, Change { before, after: new, needed: &needed[at] });
        table.set_position(positions.next().flatten());
        tables.push(table);
    }
}

fn item_of(value: &Value) -> Item {
    match value {
        Value::Object(_) => Item::Table(table_of(value)),
        Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_object) => {
            Item::ArrayOfTables(items.iter().map(table_of).collect())
        }
        _ => Item::Value(value_of(value)),
    }
}

fn table_of(value: &Value) -> Table {
    let mut table: Table = set_fields(value).map(|(key, field)| (key, item_of(field))).collect();
    table.set_implicit(!table.is_empty());
    table
}

fn value_of(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or(number.as_f64().unwrap_or_default().into(), Into::into),
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(value_of).collect(),
        Value::Object(_) => set_fields(value).map(|(key, field)| (key, value_of(field))).collect(),
    }
}

fn set_fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten().filter(|(_, field)| !field.is_null())
}

#[cfg(test)]
mod tests {
    use taskwright_model::{Rubric, TaskFile, Tests};

    use super::*;
    use crate::toml_file::parse;

    fn edit<T: Serialize + DeserializeOwned>(source: &str, change: impl FnOnce(&mut T)) -> String {
        let mut value = parse(source, Path::new("f")).unwrap();
        change(&mut value);
        edited(source, &value, Path::new("f")).unwrap()
    }

    #[test]
    fn a_new_file_holds_only_what_was_set() {
        let mut file = TaskFile::titled("A");
        file.tests = Some(Tests { command: Some("t".into()), ..Tests::default() });
        let written = edited("", &file, Path::new("f")).unwrap();
        assert_eq!(written, "format = 1\ntitle = \"A\"\n\n[tests]\ncommand = \"t\"\n");
    }

    #[test]
    fn comments_survive_a_change() {
        let source = "# Mine\nformat = 1\ntitle = 'A'  # working title\n\n[tags]\n# who asks\nrole = 'ops'\n";
        let written = edit(source, |file: &mut TaskFile| {
            file.title = "B".into();
            file.tags.insert("intent".into(), "fix".into());
        });
        assert_eq!(written, source.replace("'A'", "\"B\"") + "intent = \"fix\"\n");
    }

    #[test]
    fn comments_follow_their_table_through_a_reordering() {
        let table = |id: &str| format!("# about {id}\n[[criterion]]\nid = '{id}'\nkind = 'bonus'\ntext = 't'\n");
        let written = edit(&[table("a"), table("b"), table("c")].concat(), |rubric: &mut Rubric| {
            rubric.criteria.remove(1);
            rubric.criteria.reverse();
        });
        assert_eq!(written, table("c") + &table("a"));
    }
}
