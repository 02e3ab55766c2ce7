//! JUnit XML, in every dialect: with or without suites around the cases, several documents in a row, or cut short.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use taskwright_model::{TestResult, TestStatus};

use super::result;

#[derive(Default)]
struct Reading {
    results: Vec<TestResult>,
    suites: Vec<String>,
    case: Option<Case>,
    in_message: bool,
}

struct Case {
    id: String,
    status: TestStatus,
    message: String,
}

pub fn read(report: &str) -> Vec<TestResult> {
    let mut reader = Reader::from_str(report);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends) = (false, true);
    (config.allow_dangling_amp, config.expand_empty_elements) = (true, true);
    let mut reading = Reading::default();
    loop {
        match reader.read_event() {
            Ok(Event::Start(element)) => reading.open(&element),
            Ok(Event::End(element)) => reading.close(element.local_name().as_ref()),
            Ok(Event::Text(text)) => reading.say(&text),
            Ok(Event::CData(text)) => reading.say(&text),
            Ok(Event::GeneralRef(name)) => reading.say(&unescaped(&format!("&{};", &*name))),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    reading.abandon_case();
    reading.results
}

impl Reading {
    fn open(&mut self, element: &BytesStart) {
        let get = |name| attribute(element, name);
        match (element.local_name().as_ref(), &mut self.case) {
            ("testsuite", _) => self.suites.push(get("name").unwrap_or_default()),
            ("testcase", _) => {
                self.abandon_case();
                let status = match get("status").unwrap_or_default().to_lowercase().as_str() {
                    _ if get("failure").is_some() => TestStatus::Failed,
                    "fail" | "failed" | "failure" | "error" => TestStatus::Failed,
                    "skipped" | "notrun" | "disabled" | "pending" => TestStatus::Skipped,
                    _ => TestStatus::Passed,
                };
                self.case = Some(Case { id: self.id(get("classname"), get("name")), status, message: String::new() });
            }
            (kind @ ("failure" | "error" | "skipped"), Some(case)) => {
                let is_skip = kind == "skipped" && case.status != TestStatus::Failed;
                case.status = if is_skip { TestStatus::Skipped } else { TestStatus::Failed };
                case.message.extend(get("message").map(|message| message + "\n"));
                self.in_message = true;
            }
            ("failure" | "error", None) => {
                self.results.push(result(self.id(None, None), TestStatus::Failed, &get("message").unwrap_or_default()));
            }
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "testsuite" => drop(self.suites.pop()),
            "testcase" => self.results.extend(self.case.take().map(|case| result(case.id, case.status, &case.message))),
            _ => self.in_message = false,
        }
    }

    fn say(&mut self, text: &str) {
        if let (true, Some(case)) = (self.in_message, &mut self.case) {
            case.message.push_str(text);
        }
    }

    fn abandon_case(&mut self) {
        let cut = |case: Case| result(case.id, TestStatus::Failed, "the report is damaged inside this test");
        self.results.extend(self.case.take().map(cut));
    }

    /// Suite names often hold the time of the run, so they count only where the class says nothing. Node's runner
    /// gives every test the class `test`.
    fn id(&self, class: Option<String>, name: Option<String>) -> String {
        let mut parts = match class.filter(|class| !class.is_empty() && class != "test") {
            Some(class) if Some(&class) == name.as_ref() => Vec::new(),
            Some(class) => vec![class],
            None => self.suites.clone(),
        };
        parts.extend(name);
        parts.retain(|part| !part.trim().is_empty());
        parts.iter().map(|part| part.trim()).collect::<Vec<_>>().join("::")
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = element.attributes();
    let found = attributes.with_checks(false).flatten().find(|attribute| attribute.key.as_ref() == name)?;
    Some(unescaped(&found.value))
}

fn unescaped(text: &str) -> String {
    unescape(text).map_or_else(|_| text.to_owned(), Into::into)
}
