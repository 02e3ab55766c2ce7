//! The words in which the controls report what they find.

use taskwright_audit::locate_test;
use taskwright_grade::report::both_ends;
use taskwright_grade::{TestRun, listed};
use taskwright_library::task_folder::{RUBRIC, SOLUTION, TASK_FILE};
use taskwright_model::text::counted;
use taskwright_model::{Bundle, Finding, FindingCode, TestResult, TestStatus};

use super::sorting::Flake;

const DETAIL_BYTES: usize = 4000;

pub fn excerpt(log: &str) -> String {
    both_ends(log.trim(), DETAIL_BYTES)
}

pub fn environment_broken(what: &str, log: &str) -> Finding {
    Finding::new(FindingCode::EnvironmentBroken, format!("the environment does not work: {what}"))
        .at(TASK_FILE, None)
        .detail(excerpt(log))
        .mend("Mend `setup` under [environment], or `command` under [tests]. Only set-up has a network.")
}

pub fn no_report(run: &TestRun) -> Finding {
    let what = run.trouble.as_deref().or(run.no_verdict.as_deref()).unwrap_or_default();
    environment_broken(what, &run.log).mend(
        "Install the runner in `setup`, and have `command` write its report to $REPORT. \
         For a plain script, set `mode = \"exit-code\"` under [tests].",
    )
}

pub fn reference_fails(what: &str, detail: &str) -> Finding {
    Finding::new(FindingCode::ReferenceFails, format!("the reference solution fails: {what}"))
        .at(SOLUTION, None)
        .detail(excerpt(detail))
        .mend("Mend solution.patch.")
}

fn at_test(finding: Finding, bundle: &Bundle, id: &str) -> Finding {
    match locate_test(bundle, id) {
        Some((file, line)) => finding.at(file, line),
        None if finding.file.is_none() => finding.at(TASK_FILE, None),
        None => finding,
    }
}

fn messages(tests: &[TestResult]) -> String {
    let message =
        |test: &TestResult| format!("{} ({})\n{}", test.id, test.status, test.message.as_deref().unwrap_or_default());
    // The cause of a run that stopped short is in a test that failed, not in those that went missing.
    let (failed, others): (Vec<_>, Vec<_>) = tests.iter().partition(|test| test.status == TestStatus::Failed);
    failed.into_iter().chain(others).take(5).map(message).collect::<Vec<_>>().join("\n\n")
}

fn ids(tests: &[TestResult]) -> String {
    listed(&tests.iter().map(|test| &test.id).collect::<Vec<_>>())
}

pub fn left_failing(bundle: &Bundle, tests: &[TestResult]) -> Option<Finding> {
    let has_solution = !bundle.grader.solution.is_empty() || !bundle.grader.solver.is_empty();
    let finding = reference_fails(
        &format!("it leaves {} failing: {}", counted(tests.len(), "test"), ids(tests)),
        &messages(tests),
    );
    let mend = match has_solution {
        true => {
            "Mend solution.patch or the test. If `setup` installs the project, it must link to the workspace, not copy it."
        }
        false => "There is no solution.patch yet. Make the change in a working copy, and save its `git diff` there.",
    };
    Some(at_test(finding.mend(mend), bundle, &tests.first()?.id))
}

pub fn breaks(bundle: &Bundle, tests: &[TestResult]) -> Option<Finding> {
    let what = format!("it breaks {} that passed: {}", counted(tests.len(), "test"), ids(tests));
    let finding = reference_fails(&what, &messages(tests))
        .mend("Mend solution.patch. If the old behaviour is meant to go, put the updated test in hidden/.");
    Some(at_test(finding, bundle, &tests.first()?.id))
}

pub fn unrelated(bundle: &Bundle, tests: &[TestResult]) -> Option<Finding> {
    let message = format!(
        "{} failed before and after the solution, and will decide nothing: {}",
        counted(tests.len(), "test"),
        ids(tests)
    );
    Some(at_test(
        Finding::new(FindingCode::UnrelatedFailure, message).detail(excerpt(&messages(tests))),
        bundle,
        &tests.first()?.id,
    ))
}

/// One finding for each of the first few, since they are set aside one by one.
pub fn flaky(bundle: &Bundle, flakes: &[Flake]) -> Vec<Finding> {
    const SHOWN: usize = 10;
    let finding = |(index, flake): (usize, &Flake)| {
        let Flake { failure, side, passes, runs } = flake;
        let others = flakes.len().saturating_sub(SHOWN);
        let more = if index + 1 == SHOWN && others > 0 {
            format!(". {others} more tests are flaky too")
        } else {
            String::new()
        };
        let mend = format!(
            "Make it deterministic, or set it aside under [tests]: set_aside = [{{ test = {:?}, reason = \"...\" }}]",
            failure.id
        );
        let message = format!("`{}` passed {passes} of {runs} runs on {side}{more}", failure.id);
        let finding = Finding { detail: failure.message.clone(), ..Finding::new(FindingCode::FlakyTest, message) };
        at_test(finding.mend(mend), bundle, &failure.id)
    };
    flakes.iter().take(SHOWN).enumerate().map(finding).collect()
}

pub fn untouched_passes(bundle: &Bundle, reason: &str) -> Finding {
    let grader = &bundle.grader;
    let (file, mend) = match grader.hidden.paths().next() {
        Some(path) => (
            format!("hidden/{path}"),
            "Add a test that fails until the task is solved, and check that the command runs it.",
        ),
        None if grader.rubric.is_empty() => {
            (TASK_FILE.to_owned(), "Add hidden tests that fail until the task is solved, or a rubric.")
        }
        None => (RUBRIC.to_owned(), "Add a `required` criterion that is false until the task is solved."),
    };
    Finding::new(FindingCode::UntouchedPasses, format!("doing nothing passes: {reason}")).at(file, None).mend(mend)
}

pub fn not_checked(what: impl Into<String>, mend: &str) -> Finding {
    Finding::new(FindingCode::NotChecked, what).mend(mend)
}
