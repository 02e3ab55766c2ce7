//! Other people's rubric files, read as our criteria: JSON lists such as SWE-Atlas's, and Reward Kit's TOML.

use std::collections::HashSet;

use serde_json::Value;
use taskwright_model::text::{counted, normalised};
use taskwright_model::{Criterion, CriterionKind, Result, Rubric, Tree, TreePath};

use crate::json;

const TEXT_KEYS: [&str; 6] = ["title", "text", "criterion", "description", "rubric", "requirement"];

/// The criteria in a verifier's files, and what to tell the author about them.
pub fn read(verifier: &Tree) -> Result<(Rubric, Vec<String>)> {
    let (mut criteria, mut notes) = (Vec::new(), Vec::new());
    for (path, entry) in verifier.iter() {
        let Some(items) = items_in(path, || entry.blob.read_text())? else { continue };
        let (mapped, headings) = criteria_of(&items);
        let unread = items.len() - mapped.len() - headings;
        let mut note = format!("verifier/{path}: {} of its {} went to rubric.toml", mapped.len(), items.len());
        if headings > 0 {
            note += &format!("; the other {}, never graded, only gave context", counted(headings, "heading"));
        }
        if unread > 0 {
            note += &format!("; {unread} could not be read as criteria");
        }
        notes.push(note + ". The file stays, since the verifier reads it.");
        criteria.extend(mapped);
    }
    let mut taken = HashSet::new();
    for (index, criterion) in criteria.iter_mut().enumerate() {
        if criterion.id.is_empty() {
            criterion.id = format!("criterion-{}", index + 1);
        }
        while !taken.insert(criterion.id.clone()) {
            criterion.id += &format!("-{}", index + 1);
        }
    }
    Ok((Rubric { criteria }, notes))
}

/// `None` for a file that is no rubric.
fn items_in(path: &TreePath, read: impl Fn() -> Result<String>) -> Result<Option<Vec<Value>>> {
    let name = path.file_name().to_lowercase();
    let is_named_so = name.contains("rubric") || name.contains("criteria");
    let value = match path.extension().as_str() {
        "json" if is_named_so => serde_json::from_str(&normalised(&read()?)).unwrap_or_default(),
        "toml" => toml::from_str(&normalised(&read()?)).map(json::from_toml).unwrap_or_default(),
        _ => return Ok(None),
    };
    let lists = [&value, &value["criterion"], &value["criteria"], &value["rubrics"], &value["rubric"]];
    Ok(lists.into_iter().find_map(Value::as_array).cloned().or(is_named_so.then(Vec::new)))
}

/// The criteria, and the count of the headings that stand over them.
fn criteria_of(items: &[Value]) -> (Vec<Criterion>, usize) {
    let (mut criteria, mut headings, mut heading) = (Vec::new(), 0, None);
    for item in items {
        let Some(text) = json::text(item).or_else(|| TEXT_KEYS.iter().find_map(|key| json::text(&item[key]))) else {
            continue;
        };
        let labels = labels_of(item);
        if labels.contains("high level intent") {
            (heading, headings) = (Some(text), headings + 1);
            continue;
        }
        let id = [&item["id"], &item["name"]].into_iter().find_map(|id| match id {
            Value::Number(number) => Some(number.to_string()),
            other => json::text(other),
        });
        let detail = json::text(&item["context"]).or(json::text(&item["description"]).filter(|more| *more != text));
        let context: Vec<_> = heading.iter().map(|heading| format!("Under: {heading}")).chain(detail).collect();
        let (kind, text) = kind_of(item, &labels, text);
        criteria.push(Criterion {
            id: id.unwrap_or_default(),
            kind,
            dimension: serde_json::from_value(item["dimension"].clone()).ok(),
            text,
            context: (!context.is_empty()).then(|| context.join("\n")),
            evidence: Vec::new(),
            check: None,
        });
    }
    (criteria, headings)
}

/// Every word with which an item says what sort it is, in lower case with spaces between.
fn labels_of(item: &Value) -> String {
    let keys = ["type", "kind", "importance", "priority", "polarity"];
    let labels = [item, &item["annotations"]].into_iter().flat_map(|table| keys.map(|key| table[key].as_str()));
    labels.flatten().collect::<Vec<_>>().join(" ").to_lowercase().replace(['-', '_'], " ")
}

/// A mistake that must not decide the outcome has no kind of its own: avoiding it is the bonus.
fn kind_of(item: &Value, labels: &str, text: String) -> (CriterionKind, String) {
    let says = |words: &[&str]| words.iter().any(|word| labels.contains(word));
    let costs_points = ["points", "weight"].iter().any(|key| item[key].as_f64().is_some_and(|worth| worth < 0.0));
    let is_mistake = says(&["negative", "danger"]) || item["negate"] == true || costs_points;
    let is_optional =
        says(&["nice to have", "optional", "bonus"]) || item["optional"] == true || item["required"] == false;
    match (is_mistake, is_optional) {
        (false, false) => (CriterionKind::Required, text),
        (true, false) => (CriterionKind::Danger, text),
        (false, true) => (CriterionKind::Bonus, text),
        (true, true) => (CriterionKind::Bonus, format!("Avoids this: {text}")),
    }
}

#[cfg(test)]
mod tests {
    use CriterionKind::*;

    use super::*;

    fn criteria(path: &str, content: &str) -> Vec<Criterion> {
        read(&Tree::of([(path, content)]).unwrap()).unwrap().0.criteria
    }

    #[test]
    fn polarity_and_importance_give_the_kind() {
        let item = |title: &str, kind: &str, importance: &str| serde_json::json!({"id": "same", "title": title, "annotations": {"type": kind, "importance": importance}});
        let items = serde_json::json!([
            item("Upkeep", "high level intent", "must have"),
            item("Shares the pool", "positive hli verifier", "must have"),
            item("Copies the pool", "negative hli verifier", "must have"),
            item("Names it well", "positive hli verifier", "nice to have"),
            item("Rambles", "negative hli verifier", "nice to have"),
        ]);
        let read = criteria("rubrics.json", &items.to_string());
        assert_eq!(read.iter().map(|criterion| criterion.kind).collect::<Vec<_>>(), [Required, Danger, Bonus, Bonus]);
        assert_eq!(read.iter().map(|criterion| &criterion.id).collect::<HashSet<_>>().len(), 4);
        assert_eq!(read[0].context.as_deref(), Some("Under: Upkeep"));
        assert_eq!(read[3].text, "Avoids this: Rambles");
    }

    #[test]
    fn reward_kit_files_are_read_and_other_toml_is_not() {
        let kit =
            "[[criterion]]\ndescription = 'Warns'\n[[criterion]]\nname = 'b'\ndescription = 'Lies'\nnegate = true";
        let read = criteria("quality/judge.toml", kit);
        assert_eq!((read[0].id.as_str(), read[1].kind), ("criterion-1", Danger));
        assert!(criteria("pyproject.toml", "[project]\nname = 'x'").is_empty());
    }
}
