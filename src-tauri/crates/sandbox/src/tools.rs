//! The programs that a task's environment gains: the same files in both sandboxes and in an export.

use std::collections::BTreeMap;

use taskwright_model::{Entry, Environment, Result, Tree, TreePath};

use crate::shell::{quote, with_unix_line_ends};

pub(crate) const TOOLS_DIR: &str = "/opt/taskwright";
/// There when the task has services.
pub const SERVICES_PROGRAM: &str = "/opt/taskwright/start-services";
/// There when the task asks for a browser, and named by `$BROWSER`.
pub const BROWSER_PROGRAM: &str = "/opt/taskwright/browser";
pub const SERVICE_LOGS_DIR: &str = "/tmp/services";

const SERVICE_SECONDS: u32 = 60;

/// The text of [`SERVICES_PROGRAM`].
pub fn services_program(environment: &Environment) -> Option<String> {
    let calls = environment.services.iter().map(|service| {
        let words = [&service.name, &service.start, service.health.as_deref().unwrap_or("true")];
        let words = words.map(|word| quote(&with_unix_line_ends(word))).join(" ");
        format!("service {words} {}\n", service.timeout_seconds.unwrap_or(SERVICE_SECONDS))
    });
    let calls: String = calls.collect();
    (!calls.is_empty()).then(|| include_str!("start-services.sh").to_owned() + &calls)
}

/// What goes into [`TOOLS_DIR`].
pub(crate) fn files(environment: &Environment) -> Result<Tree> {
    let browser = environment.browser.then(|| include_str!("browser.sh").to_owned());
    let programs = [("start-services", services_program(environment)), ("browser", browser)];
    let wanted = programs.into_iter().filter_map(|(name, text)| Some((name, text?)));
    wanted.map(|(name, text)| Ok((TreePath::new(name)?, Entry::executable(text)))).collect()
}

/// The task's own variables, and those that name its tools.
pub(crate) fn variables(environment: &Environment) -> BTreeMap<String, String> {
    let browser = environment.browser.then(|| ("BROWSER".to_owned(), BROWSER_PROGRAM.to_owned()));
    browser.into_iter().chain(environment.env.clone()).collect()
}
