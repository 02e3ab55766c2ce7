//! Reports and data files, checked by shape and by value.

use serde_json::Value;
use taskwright_model::{OutputCheck, TestResult};

use crate::report::result_of;
use crate::schema::Reading;

/// `content` is absent when the work did not produce the file.
pub fn check(output: &OutputCheck, content: Option<&str>) -> TestResult {
    result_of(format!("output {}", output.path), fault(output, content))
}

fn fault(output: &OutputCheck, content: Option<&str>) -> Option<String> {
    let Some(content) = content else { return Some("the file is missing".to_owned()) };
    if output.schema.is_none() && output.expect.is_none() {
        return None;
    }
    let extension = output.path.rsplit('.').next().unwrap_or_default().to_lowercase();
    let value = match parse(content.trim_start_matches('\u{feff}'), &extension) {
        Ok(value) => value,
        Err(why) => return Some(format!("the file cannot be read: {why}")),
    };
    let reading = Reading { is_csv: matches!(extension.as_str(), "csv" | "tsv") };
    let violation = output.schema.as_ref().and_then(|schema| reading.violation(&value, schema, "$"));
    violation.or_else(|| difference(&value, output.expect.as_ref()?, "$", output, reading))
}

fn parse(content: &str, extension: &str) -> Result<Value, Box<dyn std::error::Error>> {
    Ok(match extension {
        "csv" | "tsv" => {
            let delimiter = if extension == "csv" { b',' } else { b'\t' };
            let mut table = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(content.as_bytes());
            let names = table.headers()?.clone();
            let rows = table.records().map(|row| row.map(|row| names.iter().zip(&row).collect::<Value>()));
            rows.collect::<Result<_, _>>()?
        }
        "jsonl" | "ndjson" => {
            serde_json::Deserializer::from_str(content).into_iter::<Value>().collect::<Result<_, _>>()?
        }
        _ => serde_json::from_str(content)?,
    })
}

fn difference(value: &Value, wanted: &Value, place: &str, output: &OutputCheck, reading: Reading) -> Option<String> {
    let within = |value, wanted, place: String| difference(value, wanted, &place, output, reading);
    match (value, wanted) {
        (Value::Object(fields), Value::Object(wanted)) => {
            wanted.iter().find_map(|(key, wanted)| match fields.get(key) {
                Some(field) => within(field, wanted, format!("{place}.{key}")),
                None => Some(format!("{place}.{key} is missing")),
            })
        }
        (Value::Array(items), Value::Array(wanted)) if items.len() != wanted.len() => {
            Some(format!("{place} has {} items, not {}", items.len(), wanted.len()))
        }
        (Value::Array(items), Value::Array(wanted)) => {
            (0..items.len()).find_map(|index| within(&items[index], &wanted[index], format!("{place}[{index}]")))
        }
        _ => {
            let is_close = reading.number(value).zip(wanted.as_f64()).is_some_and(|(number, wanted)| {
                let allowed =
                    output.tolerance.unwrap_or(0.0).max(output.relative_tolerance.unwrap_or(0.0) * wanted.abs());
                // 1.01 is within 0.01 of 1, whatever binary fractions say.
                (number - wanted).abs() <= allowed * (1.0 + 1e-9)
            });
            (!is_close && !reading.equals(value, wanted)).then(|| format!("{place} is {value}, not {wanted}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fault_of(output: Value, content: &str) -> Option<String> {
        fault(&serde_json::from_value(output).unwrap(), Some(content))
    }

    #[test]
    fn values_are_compared_within_their_tolerance() {
        let output = || json!({"path": "r.json", "expect": {"rate": 1, "days": [{"n": 200}]}, "tolerance": 0.01, "relative_tolerance": 0.005});
        assert_eq!(fault_of(output(), r#"{"rate": 1.01, "days": [{"n": 201, "more": 1}]}"#), None);
        assert_eq!(fault_of(output(), r#"{"rate": 1, "days": [{"n": 202}]}"#).unwrap(), "$.days[0].n is 202, not 200");
        assert_eq!(fault_of(output(), r#"{"rate": "1"}"#).unwrap(), r#"$.rate is "1", not 1"#);
        assert!(fault_of(output(), "{").unwrap().contains("cannot be read"));
    }

    #[test]
    fn a_csv_file_is_a_list_of_objects_whose_cells_mean_what_they_spell() {
        let row = json!({"required": ["zip", "n"], "properties": {"zip": {"type": "string"}, "n": {"type": "integer", "minimum": 1}}, "additionalProperties": false});
        let output = || json!({"path": "r.csv", "schema": {"type": "array", "minItems": 1, "items": row}, "expect": [{"zip": "007", "n": 2}]});
        assert_eq!(fault_of(output(), "\u{feff}zip,n\r\n007,2.0\r\n"), None);
        assert_eq!(fault_of(output(), "zip,n\n007,0\n").unwrap(), "$[0].n does not meet `minimum: 1`");
        assert_eq!(fault_of(output(), "zip,n,x\n007,2,\n").unwrap(), "$[0].x is not allowed");
    }

    #[test]
    fn a_schema_keyword_that_would_go_unchecked_is_refused() {
        let error = crate::schema::refuse_unsupported(&json!({"items": {"$ref": "#/x"}})).unwrap_err();
        assert!(error.message.contains("$ref"), "{error}");
    }
}
