//! SWE-bench records, as tasks that bring their own image and verifier.

use std::io::Read;
use std::path::Path;

use bstr::ByteSlice;
use serde_json::{Value, json};
use taskwright_library::{files, folder};
use taskwright_model::{Entry, Error, Result, Tree, TreePath};
use taskwright_sandbox::quote;

use super::{EVAL_SCRIPT, GOLD_PATCH, IMPORTED, INSTANCE, TEST_PATCH};
use crate::grader::{DOCKERFILE, TEST};
use crate::import::{Imported, id_from, text_of};
use crate::record::{Layout, RECORD, Record};
use crate::solution::SOLVE;
use crate::{ExportFormat, json};

const LAYOUT: Layout = Layout {
    format: ExportFormat::SweBench,
    workspace: "environment/workspace",
    context: "environment",
    grader: "grader",
};
const SNIFFED_BYTES: u64 = 4 << 20;

pub fn is_export(dir: &Path) -> bool {
    dir.join(INSTANCE).is_file() && dir.join("grader").join(RECORD).is_file()
}

pub fn holds_records(file: &Path) -> bool {
    let mut start = Vec::new();
    let is_json = file.extension().is_some_and(|extension| extension == "json" || extension == "jsonl");
    let is_read =
        is_json && std::fs::File::open(file).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut start)).is_ok();
    is_read && start.contains_str("\"instance_id\"") && start.contains_str("\"problem_statement\"")
}

pub fn read_export(id: &str, files: Tree, dir: &Path) -> Result<Imported> {
    let text = text_of(&files, INSTANCE, dir)?.unwrap_or_default();
    let instance = records_in(&text, &dir.join(INSTANCE))?.pop().unwrap_or_default();
    match (Record::read(&files, &LAYOUT, dir)?, json::text(&instance["problem_statement"])) {
        (Some(record), Some(prompt)) => record.into_task(id, prompt, files, &LAYOUT),
        _ => foreign(instance).map_err(|error| error.in_file(dir.join(INSTANCE))),
    }
}

/// A record of ours is read from its folder, if that is beside the file. A walk of the tree finds those by itself.
pub fn read_records(file: &Path, is_in_walk: bool) -> Result<Vec<Result<Imported>>> {
    let records = records_in(&files::read_text(file)?.unwrap_or_default(), file)?;
    if records.is_empty() {
        return Err(Error::invalid("holds no records").in_file(file).hint("Give a file of SWE-bench records."));
    }
    let read = |record: Value| {
        let id = id_from(record["instance_id"].as_str().unwrap_or_default());
        let beside = [file.with_file_name(&id), file.with_file_name("")].into_iter();
        match beside.into_iter().find(|dir| dir.ends_with(&id) && is_export(dir)) {
            Some(_) if is_in_walk => None,
            Some(dir) => Some(folder::read(&dir).and_then(|files| read_export(&id, files, &dir))),
            None => Some(foreign(record).map_err(|error| error.in_file(file))),
        }
    };
    Ok(records.into_iter().filter_map(read).collect())
}

/// One record, a list of them, one to a line, or a table of them by id.
fn records_in(text: &str, file: &Path) -> Result<Vec<Value>> {
    let values =
        serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<Value>, _>>().map_err(|error| {
            let invalid = Error::invalid(format!("is not JSON: {error}")).in_file(file).at_line(error.line() as u32);
            invalid.hint("Give SWE-bench records as .json or .jsonl, or the folder of a task.")
        })?;
    let records = |value: Value| match value {
        Value::Array(records) => records,
        Value::Object(table) if table.values().all(Value::is_object) => table.into_values().collect(),
        record => vec![record],
    };
    Ok(values.into_iter().flat_map(records).collect())
}

fn foreign(mut record: Value) -> Result<Imported> {
    let mut take = |field: &str| json::take(&mut record, &format!("/{field}"), json::text);
    let (Some(name), Some(prompt)) = (take("instance_id"), take("problem_statement")) else {
        let hint = "A SWE-bench record has at least `instance_id` and `problem_statement`.";
        return Err(Error::invalid("holds something that is not a SWE-bench record").hint(hint));
    };
    let [gold, test_patch, script] = ["patch", "test_patch", "eval_script"].map(take);
    let mut imported = Imported::with_own_verifier(&id_from(&name), None, prompt, ExportFormat::SweBench);
    let Imported { task, notes, .. } = &mut imported;
    let expected = [tests_in(&record["FAIL_TO_PASS"]), tests_in(&record["PASS_TO_PASS"])].concat();

    let image = json::text(&record["image"]).unwrap_or_else(|| {
        notes.push("The record names no image, so the name under which SWE-bench publishes one is assumed.".into());
        format!("swebench/sweb.eval.x86_64.{}:latest", name.to_lowercase().replace("__", "_1776_"))
    });
    let script = script.unwrap_or_else(|| {
        notes.push(
            "The record has no `eval_script`, so verifier/eval.sh assumes pytest. Mend it for another runner.".into(),
        );
        json::merge(&mut record, json!({"log_parser": "parse_log_pytest", "eval_type": "pass_and_fail"}));
        pytest_script(test_patch.as_deref().unwrap_or_default(), &expected)
    });
    task.image.add(DOCKERFILE, format!("FROM {}\nWORKDIR /testbed\n", image.split_whitespace().collect::<String>()))?;
    task.verifier.add(EVAL_SCRIPT, script)?;
    task.verifier.add(TEST_PATCH, test_patch.unwrap_or_default())?;
    if expected.is_empty() {
        notes.push("The record lists no tests, so nothing grades it yet.".into());
    } else {
        task.verifier.add("expected.txt", expected.join("\n") + "\n")?;
        task.verifier.insert(TreePath::new(TEST)?, Entry::executable(include_str!("test.sh")));
    }
    if let Some(gold) = gold.filter(|gold| !gold.trim().is_empty()) {
        task.solver.add(GOLD_PATCH, gold)?;
        let script = format!("#!/bin/bash\ngit apply \"$(dirname \"$0\")/{GOLD_PATCH}\"\n");
        task.solver.insert(TreePath::new(SOLVE)?, Entry::executable(script));
    }
    record["image"] = image.into();
    let record = json::without_nulls(record);
    notes.push(format!(
        "The code is in the image, so validate this in the container sandbox. These fields are kept in [imported.{IMPORTED}]: {}.",
        json::leaves(&record).join(", ")
    ));
    task.file.imported.insert(IMPORTED.to_owned(), record);
    Ok(imported)
}

/// Datasets hold these lists as they are, or as JSON in a string.
fn tests_in(field: &Value) -> Vec<String> {
    let parsed = field.as_str().map_or_else(|| serde_json::from_value(field.clone()), serde_json::from_str);
    parsed.unwrap_or_default()
}

fn pytest_script(test_patch: &str, tests: &[String]) -> String {
    let files: std::collections::BTreeSet<_> =
        tests.iter().filter_map(|test| Some(quote(test.split_once("::")?.0))).collect();
    format!(
        "#!/bin/bash\n[ ! -e /opt/miniconda3/bin/activate ] || source /opt/miniconda3/bin/activate testbed\ncd /testbed\n\
         cat >/tmp/test.patch <<'END-OF-PATCH'\n{}\nEND-OF-PATCH\n\
         git apply --numstat /tmp/test.patch | cut -f3 | while read -r file; do git checkout -q HEAD -- \"$file\" || rm -f \"$file\"; done\n\
         git apply /tmp/test.patch\necho '>>>>> Start Test Output'\npython -m pytest -rA {}\necho '>>>>> End Test Output'\n",
        test_patch.strip_suffix('\n').unwrap_or(test_patch),
        Vec::from_iter(files).join(" ")
    )
}
