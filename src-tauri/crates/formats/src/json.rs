//! Nested settings as JSON values, whichever syntax they were written in.

use serde::Serialize;
use serde_json::{Map, Value};
use taskwright_model::{Error, Result};

pub fn pretty(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value).map_err(Error::internal)? + "\n")
}

pub fn to_toml(value: Value) -> Result<String> {
    toml::to_string(&without_nulls(value)).map_err(|error| {
        Error::invalid(format!("the settings cannot be written as TOML: {error}"))
            .hint("Mend the `[imported]` table of task.toml.")
    })
}

pub fn from_toml(value: toml::Value) -> Value {
    match value {
        toml::Value::Datetime(moment) => moment.to_string().into(),
        toml::Value::Float(number) if !number.is_finite() => number.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(from_toml).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, from_toml(value))).collect(),
        plain => serde_json::json!(plain),
    }
}

/// TOML has no null: there, a value that is not set is absent.
pub fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().filter(|item| !item.is_null()).map(without_nulls).collect(),
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, field)| !field.is_null());
            set.map(|(key, field)| (key, without_nulls(field))).collect()
        }
        plain => plain,
    }
}

/// Lays `upper` over `base`, table by table. A null in `upper` changes nothing.
pub fn merge(base: &mut Value, upper: Value) {
    match (base, upper) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(upper)) => {
            upper.into_iter().for_each(|(key, field)| merge(base.entry(key).or_insert(Value::Null), field));
        }
        (base, upper) => *base = upper,
    }
}

/// What `edited` holds that `original` does not; null when there is nothing.
pub fn additions(edited: Value, original: &Value) -> Value {
    match edited {
        same if same == *original => Value::Null,
        Value::Object(fields) => {
            let added = fields.into_iter().map(|(key, field)| {
                let added = additions(field, &original[&key]);
                (key, added)
            });
            let added: Map<_, _> = added.filter(|(_, field)| !field.is_null()).collect();
            if added.is_empty() { Value::Null } else { added.into() }
        }
        other => other,
    }
}

/// Removes the value at `pointer` if `read` can make something of it.
pub fn take<T>(value: &mut Value, pointer: &str, read: impl FnOnce(&Value) -> Option<T>) -> Option<T> {
    let taken = read(value.pointer(pointer)?)?;
    let (parent, key) = pointer.rsplit_once('/')?;
    value.pointer_mut(parent)?.as_object_mut()?.shift_remove(key);
    Some(taken)
}

/// Drops empty lists and tables, which say nothing, and sorts the keys.
pub fn tidy(value: &mut Value) {
    let Value::Object(fields) = value else { return };
    fields.values_mut().for_each(tidy);
    fields.retain(|_, field| match field {
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        other => !other.is_null(),
    });
    fields.sort_keys();
}

/// The dotted name of every value that is not itself a table.
pub fn leaves(value: &Value) -> Vec<String> {
    let named = |(key, field): (&String, &Value)| match field {
        Value::Object(_) => leaves(field).iter().map(|leaf| format!("{key}.{leaf}")).collect(),
        _ => vec![key.clone()],
    };
    value.as_object().into_iter().flatten().flat_map(named).collect()
}

/// The value of a dotted name; null when it is not there.
pub fn at<'a>(value: &'a Value, name: &str) -> &'a Value {
    name.split('.').fold(value, |table, key| &table[key])
}

pub fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}
