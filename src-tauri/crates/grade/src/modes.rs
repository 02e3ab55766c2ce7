//! The ways of grading that `[tests] mode` names. Each comes down to a list of test results.

use serde_json::Value;
use taskwright_model::{Blob, Entry, ErrorCode, Job, Result, TestMode, TestResult, TestStatus, Tree, TreePath};
use taskwright_sandbox::{Exit, Output, SCRATCH_DIR, Session, quote};
use taskwright_snapshot::patch;

use crate::report::{self, both_ends, result_of};
use crate::{Grader, TestRun, listed};

const VERIFIER_DIR: &str = "/tests";
const REWARD_DIR: &str = "/logs/verifier";

fn report_path() -> String {
    format!("{SCRATCH_DIR}/report.xml")
}

impl Grader<'_> {
    pub(crate) fn run_command(&self, session: &Session, job: &Job) -> Result<TestRun> {
        let Some(tests) = self.plan.tests.as_ref().filter(|tests| tests.command.is_some()) else {
            return Ok(TestRun::default());
        };
        let output = match self.launch(session, job)? {
            Ok(output) => output,
            Err(troubled) => return Ok(troubled),
        };
        let mut run = TestRun { log: output.text(), elapsed: output.elapsed, ..TestRun::default() };
        match tests.mode {
            TestMode::ExitCode => {
                run.results.push(result_of("exit code", (!output.succeeded()).then(|| ending(&output))));
                run.trouble = matches!(output.code(), Some(126 | 127)).then(|| "the test command did not start".into());
            }
            TestMode::Score => {
                run.score = read_file(session, &report_path())?.as_deref().and_then(number_in);
                run.results.extend(run.score.map(|score| self.scored("score", score)));
            }
            _ => run.results = read_reports(session, job)?,
        }
        let only_makes_outputs = !tests.outputs.is_empty() && !tests.command.iter().any(|text| text.contains("REPORT"));
        if run.results.is_empty() && !only_makes_outputs {
            let wanted = if tests.mode == TestMode::Score { "score" } else { "test report" };
            run.trouble = Some(format!("the test command {} and left no {wanted} at $REPORT", output.exit));
        }
        Ok(run)
    }

    /// What the test command printed, or the run that says why it did not get to its end.
    fn launch(&self, session: &Session, job: &Job) -> Result<Result<Output, TestRun>> {
        if !self.plan.sweep.is_empty() {
            session.run(self.command(&format!("rm -rf -- {}", self.plan.sweep.join(" "))), job)?;
        }
        if let Some(troubled) = self.start_services(session, job)? {
            return Ok(Err(troubled));
        }
        let script = self.plan.tests.as_ref().and_then(|tests| tests.command.as_deref()).unwrap_or_default();
        let output = session.run(self.command(script).env("REPORT", report_path()), job)?;
        Ok(if output.exit == Exit::TimedOut { Err(self.timed_out(&output)) } else { Ok(output) })
    }

    fn timed_out(&self, output: &Output) -> TestRun {
        let why = format!("the tests were stopped after {} seconds", self.plan.timeout_seconds);
        TestRun { timed_out: true, elapsed: output.elapsed, ..TestRun::troubled(why, output.text()) }
    }

    fn scored(&self, id: &str, score: f64) -> TestResult {
        let least = self.plan.tests.as_ref().and_then(|tests| tests.min_score).unwrap_or(1.0);
        result_of(id, (score < least).then(|| format!("{score} is under {least}")))
    }

    /// The work is a set of tests, which must pass on the right code and fail on each faulty version.
    pub(crate) fn hunt_faults(&self, session: &Session, work: &Tree, job: &Job) -> Result<TestRun> {
        for (path, entry) in nudged(work, &self.plan.nudged)?.iter() {
            session.write(&path.to_text(), entry.blob.read()?)?;
        }
        let (mut run, complaint) = self.complaint(session, job)?;
        let is_sound = complaint.is_none();
        run.results.push(result_of("passes on the right code", complaint));
        for (name, fault) in &self.bundle.grader.faults {
            let missed = match patch::apply(work, fault) {
                _ if !is_sound => Some("the tests fail on the right code too".to_owned()),
                Err(error) => Some(format!("faults/{name}.patch does not apply: {}", error.message)),
                Ok(faulty) => {
                    let (faulty_run, complaint) = self.complaint(&self.venue.start(&faulty, Vec::new(), job)?, job)?;
                    run.log += &format!("\n--- with faults/{name}.patch\n{}", faulty_run.log);
                    complaint.is_none().then(|| "the tests pass on this faulty version".to_owned())
                }
            };
            run.results.push(result_of(format!("catches {name}"), missed));
        }
        Ok(run)
    }

    /// What the agent's own tests have against the code in `session`, if anything.
    fn complaint(&self, session: &Session, job: &Job) -> Result<(TestRun, Option<String>)> {
        let output = match self.launch(session, job)? {
            Ok(output) => output,
            Err(troubled) => return Ok((troubled.clone(), troubled.trouble)),
        };
        let mut failed = read_reports(session, job)?;
        failed.retain(|result| result.status == TestStatus::Failed);
        let ids: Vec<_> = failed.iter().map(|result| &result.id).collect();
        let complaint = match ids.as_slice() {
            [] => (!output.succeeded()).then(|| ending(&output)),
            ids => Some(format!("{} failed", listed(ids))),
        };
        Ok((TestRun { log: output.text(), elapsed: output.elapsed, ..TestRun::default() }, complaint))
    }

    /// The empty folders that a sandbox needs if a task's own verifier is to run in it.
    pub fn verifier_folders(&self) -> Vec<(String, Tree)> {
        let is_needed = self.plan.tests.as_ref().is_some_and(|tests| tests.mode == TestMode::Verifier);
        let folders = [VERIFIER_DIR, "/logs"].into_iter().filter(|_| is_needed);
        folders.map(|folder| (folder.to_owned(), Tree::default())).collect()
    }

    /// As Harbor does it: the exit code means nothing, and no reward file is no verdict.
    pub(crate) fn run_verifier(&self, session: &Session, job: &Job) -> Result<TestRun> {
        if let Some(troubled) = self.start_services(session, job)? {
            return Ok(troubled);
        }
        let clear = format!("find {VERIFIER_DIR} -mindepth 1 -delete; rm -rf {REWARD_DIR}");
        session.run(self.command(&format!("{clear}; mkdir -p {REWARD_DIR} /logs/agent /logs/artifacts")), job)?;
        for (path, entry) in self.bundle.grader.verifier.iter() {
            session.write(&format!("{VERIFIER_DIR}/{path}"), entry.blob.read()?)?;
        }
        let script = format!("chmod -R +x {VERIFIER_DIR}; bash {VERIFIER_DIR}/test.sh");
        let output = session.run(self.command(&script), job)?;
        let mut run = TestRun { log: output.text(), elapsed: output.elapsed, ..TestRun::default() };
        for name in ["reward.txt", "reward.json"] {
            let reward = read_file(session, &format!("{REWARD_DIR}/{name}"))?;
            run.score = reward.as_deref().and_then(number_in).or(run.score);
        }
        match run.score {
            Some(reward) => run.results.push(self.scored("verifier", reward)),
            None => run.no_verdict = Some(format!("the verifier {} and wrote no reward", output.exit)),
        }
        run.timed_out = output.exit == Exit::TimedOut;
        Ok(run)
    }
}

/// The files at `paths`, each one line longer. A test of behaviour cannot tell, and one that hashes the source can.
fn nudged(tree: &Tree, paths: &[String]) -> Result<Tree> {
    let longer = |path: &String, entry: &Entry| {
        let blob = Blob::new([&*entry.blob.read()?, b"\n"].concat());
        Ok((TreePath::new(path)?, Entry { blob, mode: entry.mode }))
    };
    paths.iter().filter_map(|path| Some(longer(path, tree.get(path)?))).collect()
}

fn ending(output: &Output) -> String {
    format!("the command {}\n{}", output.exit, both_ends(output.text().trim(), 1500))
}

/// A file too large to read is the work's doing, so it counts as no file.
pub(crate) fn read_file(session: &Session, path: &str) -> Result<Option<Vec<u8>>> {
    match session.read(path) {
        Err(error) if error.code == ErrorCode::Limit => Ok(None),
        other => other,
    }
}

/// `$REPORT` is one report, or a folder of them.
fn read_reports(session: &Session, job: &Job) -> Result<Vec<TestResult>> {
    if let Some(bytes) = read_file(session, &report_path())? {
        return Ok(report::read(&bytes));
    }
    let find = taskwright_sandbox::Command::new(format!("find {} -type f | sort", quote(&report_path())));
    let mut results = Vec::new();
    for path in String::from_utf8_lossy(&session.run(find, job)?.stdout).lines() {
        results.extend(report::read(&read_file(session, path)?.unwrap_or_default()));
    }
    Ok(report::merged(results))
}

/// A bare number, or an object of them: its `reward` or `score`, and otherwise its least.
fn number_in(bytes: &[u8]) -> Option<f64> {
    let text = String::from_utf8_lossy(bytes);
    let named = || {
        let Value::Object(fields) = serde_json::from_str(&text).ok()? else { return None };
        let chosen = fields.get("reward").or(fields.get("score")).and_then(Value::as_f64);
        chosen.or_else(|| fields.values().filter_map(Value::as_f64).reduce(f64::min))
    };
    text.trim().parse().ok().or_else(named).filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_is_a_finite_number_bare_or_named() {
        assert_eq!(number_in(b" 0.75\n"), Some(0.75));
        assert_eq!(number_in(br#"{"style": 0, "reward": 1}"#), Some(1.0));
        assert_eq!(number_in(br#"{"a": 1, "b": 0.5}"#), Some(0.5));
        for junk in ["", "NaN", "inf", "passed", "{}"] {
            assert_eq!(number_in(junk.as_bytes()), None, "{junk}");
        }
    }
}
