//! The part of JSON Schema that describes data. A keyword outside it is refused, never skipped.

use regex::Regex;
use serde_json::Value;
use taskwright_model::{Error, Result};

const NESTED: &[&str] = &["items", "additionalProperties", "not"];
const LISTS: &[&str] = &["allOf", "anyOf", "oneOf"];
const PLAIN: &[&str] = &[
    "$schema",
    "$id",
    "$comment",
    "title",
    "description",
    "default",
    "examples",
    "format",
    "type",
    "enum",
    "const",
    "required",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
];

pub fn refuse_unsupported(schema: &Value) -> Result<()> {
    let refuse = |why: String| {
        let hint = "docs/validation.md lists the keywords. Check anything else with a test.";
        Err(Error::invalid(format!("an output's schema {why}")).in_file("task.toml").hint(hint))
    };
    let Some(keywords) = schema.as_object() else {
        return if schema.is_boolean() { Ok(()) } else { refuse(format!("must be a table, not {schema}")) };
    };
    keywords.iter().try_for_each(|(keyword, value)| match (keyword.as_str(), value) {
        ("properties", Value::Object(properties)) => properties.values().try_for_each(refuse_unsupported),
        ("pattern", Value::String(pattern)) if Regex::new(pattern).is_ok() => Ok(()),
        (keyword, Value::Array(schemas)) if LISTS.contains(&keyword) => schemas.iter().try_for_each(refuse_unsupported),
        (keyword, _) if NESTED.contains(&keyword) => refuse_unsupported(value),
        (keyword, _) if PLAIN.contains(&keyword) => Ok(()),
        _ => refuse(format!("has `{keyword} = {value}`, which is not supported")),
    })
}

/// How a file's values are read. In a CSV file every cell is text, which stands for whatever it spells.
#[derive(Clone, Copy)]
pub struct Reading {
    pub is_csv: bool,
}

impl Reading {
    pub fn number(self, value: &Value) -> Option<f64> {
        let spelt = || value.as_str().filter(|_| self.is_csv)?.trim().parse().ok();
        value.as_f64().or_else(spelt).filter(|number: &f64| number.is_finite())
    }

    pub fn equals(self, value: &Value, wanted: &Value) -> bool {
        match (value, wanted) {
            (_, Value::Number(wanted)) => self.number(value) == wanted.as_f64(),
            (Value::String(cell), Value::Bool(wanted)) if self.is_csv => cell.eq_ignore_ascii_case(&wanted.to_string()),
            _ => value == wanted,
        }
    }

    /// The first way in which `value`, found at `place`, breaks `schema`.
    pub fn violation(self, value: &Value, schema: &Value, place: &str) -> Option<String> {
        let Some(keywords) = schema.as_object() else {
            return (*schema == false).then(|| format!("{place} is not allowed"));
        };
        let broken = keywords.iter().find(|(keyword, rule)| !self.meets(value, keyword, rule));
        let broken = broken.map(|(keyword, rule)| format!("{place} does not meet `{keyword}: {rule}`"));
        broken.or_else(|| match value {
            Value::Array(items) => items
                .iter()
                .enumerate()
                .find_map(|(index, item)| self.violation(item, &schema["items"], &format!("{place}[{index}]"))),
            Value::Object(fields) => fields.iter().find_map(|(key, field)| {
                let schema = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
                self.violation(field, schema, &format!("{place}.{key}"))
            }),
            _ => None,
        })
    }

    fn meets(self, value: &Value, keyword: &str, rule: &Value) -> bool {
        let rules = rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice);
        let met = || rules.iter().filter(|schema| self.violation(value, schema, "").is_none()).count();
        let measure = match keyword {
            "minLength" | "maxLength" => value.as_str().map(|text| text.chars().count() as f64),
            "minItems" | "maxItems" => value.as_array().map(|items| items.len() as f64),
            _ => self.number(value),
        };
        let bound = |holds: fn(&f64, &f64) -> bool| measure.zip(rule.as_f64()).is_none_or(|(a, b)| holds(&a, &b));
        match (keyword, value) {
            ("type", _) => rules.iter().filter_map(Value::as_str).any(|name| self.is_a(value, name)),
            ("enum", _) => rules.iter().any(|option| self.equals(value, option)),
            ("const", _) => self.equals(value, rule),
            ("minimum" | "minLength" | "minItems", _) => bound(f64::ge),
            ("maximum" | "maxLength" | "maxItems", _) => bound(f64::le),
            ("exclusiveMinimum", _) => bound(f64::gt),
            ("exclusiveMaximum", _) => bound(f64::lt),
            ("allOf", _) => met() == rules.len(),
            ("anyOf", _) => met() > 0,
            ("oneOf", _) => met() == 1,
            ("not", _) => met() == 0,
            ("required", Value::Object(fields)) => {
                rules.iter().filter_map(Value::as_str).all(|key| fields.contains_key(key))
            }
            ("pattern", Value::String(text)) => {
                rule.as_str().and_then(|rule| Regex::new(rule).ok()).is_some_and(|rule| rule.is_match(text))
            }
            ("uniqueItems", Value::Array(items)) if *rule == true => {
                items.iter().collect::<std::collections::HashSet<_>>().len() == items.len()
            }
            _ => true,
        }
    }

    fn is_a(self, value: &Value, name: &str) -> bool {
        match name {
            "object" => value.is_object(),
            "array" => value.is_array(),
            "string" => value.is_string(),
            "number" => self.number(value).is_some(),
            "integer" => self.number(value).is_some_and(|number| number.fract() == 0.0),
            "boolean" => [true, false].iter().any(|&truth| self.equals(value, &truth.into())),
            "null" => value.is_null() || (self.is_csv && value == ""),
            _ => false,
        }
    }
}
