//! A finished Harbor trial, as one of ours. Harbor's exceptions give no verdict, unless the agent only ran out.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use taskwright_library::{files, folder};
use taskwright_model::{
    AgentSettings, Blob, Bundle, Criterion, CriterionResult, Digest, FORMAT, FileMode, Grade, HarnessKind, Outcome,
    Result, SandboxKind, SandboxUsed, TestResult, TestStatus, Tree, Trial, Usage,
};
use walkdir::WalkDir;

use crate::grader::{self, Change};
use crate::json;

/// Harbor's names for an agent that had its fair run, and used it up or declined.
const AGENTS_OWN_ENDINGS: [&str; 7] = [
    "AgentTimeoutError",
    "ContextWindowExceededError",
    "ContextLengthExceededError",
    "OutputTokenExceededError",
    "OutputLengthExceededError",
    "AgentSafetyRefusalError",
    "ContentPolicyViolationError",
];

pub struct HarborTrial {
    pub dir: PathBuf,
    result: Value,
    /// Of the task that it ran.
    pub digest: Option<Digest>,
}

pub struct ReadBack {
    /// Without its `dir`.
    pub trial: Trial,
    pub work: Tree,
    pub trajectory: String,
}

/// `verifier/grade.json`, as our exported grader writes it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Graded {
    reason: Option<String>,
    partial_reward: Option<f64>,
    tests: Vec<TestResult>,
    criteria: HashMap<String, Decided>,
    work: Change,
}

#[derive(Deserialize)]
struct Decided {
    holds: Option<bool>,
    reason: String,
}

/// The trials of a job, or of a folder of jobs, that have ended and are not in `seen`.
pub fn finished_trials(dir: &Path, seen: &[PathBuf]) -> Vec<HarborTrial> {
    let folders = WalkDir::new(dir).max_depth(3).sort_by_file_name().into_iter().flatten();
    let trial = |dir: PathBuf| {
        let result = json_in(&dir.join("result.json"))
            .filter(|result| result["trial_name"].is_string() && result["finished_at"].is_string())?;
        let lock = json_in(&dir.join("lock.json")).unwrap_or_default();
        let digest =
            lock["task"]["digest"].as_str().and_then(|digest| digest.trim_start_matches("sha256:").parse().ok());
        Some(HarborTrial { dir, result, digest })
    };
    let folders = folders.filter(|item| item.file_type().is_dir()).map(walkdir::DirEntry::into_path);
    folders.filter(|dir| !seen.contains(dir)).filter_map(trial).collect()
}

/// The agent could write to these folders, so a link in them is never followed.
fn text_in(file: &Path) -> Option<String> {
    let bytes = files::read(file).ok().flatten().filter(|_| !file.is_symlink())?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn json_in(file: &Path) -> Option<Value> {
    serde_json::from_str(&text_in(file)?).ok()
}

impl HarborTrial {
    pub fn name(&self) -> &str {
        self.result["trial_name"].as_str().unwrap_or_default()
    }

    /// The harness, and its model if it has one.
    pub fn agent(&self) -> String {
        let model = self.result["config"]["agent"]["model_name"].as_str().map(|model| format!(" on {model}"));
        json::text(&self.result["agent_info"]["name"]).unwrap_or_default() + &model.unwrap_or_default()
    }

    /// Whether it ran with these settings. Runs with different settings are never pooled.
    pub fn ran_as(&self, settings: &AgentSettings) -> bool {
        let (config, options) = (&self.result["config"]["agent"], &self.result["config"]["agent"]["kwargs"]);
        if self.result["agent_info"]["name"] != settings.harness.to_string() || settings.is_scripted() {
            return false;
        }
        if settings.harness == HarnessKind::Command {
            return options["command"].as_str() == settings.command.as_deref();
        }
        let models = config["model_name"].as_str().zip(settings.model.as_deref());
        let limits = super::job::limits(settings);
        let version = self.result["agent_info"]["version"].as_str().map(|version| version.trim_start_matches('v'));
        models.is_some_and(|(ran, wanted)| ran == wanted || ran.ends_with(&format!("/{wanted}")))
            && json::leaves(&limits).iter().all(|name| json::at(config, name) == json::at(&limits, name))
            && settings.version.as_deref().is_none_or(|wanted| version == Some(wanted.trim_start_matches('v')))
    }

    /// Whether the run gave the agent another time limit or more instructions than the task does.
    pub fn bends_the_task(&self) -> bool {
        let config = &self.result["config"];
        let scale = config["agent_timeout_multiplier"].as_f64().or(config["timeout_multiplier"].as_f64());
        let limits = ["override_timeout_sec", "max_timeout_sec"].map(|key| &config["agent"][key]);
        let additions = ["extra_instructions", "extra_instruction_paths"].map(|key| &config[key][0]);
        scale.is_some_and(|scale| scale != 1.0) || limits.iter().chain(&additions).any(|value| !value.is_null())
    }

    pub fn started(&self) -> String {
        let time = self.result["started_at"].as_str().and_then(|time| time.parse::<jiff::Timestamp>().ok());
        format!("{:.6}", time.unwrap_or_default())
    }

    /// `redact` takes out of a text whatever must not be stored. `asked` stands for the question that a criterion puts.
    pub fn read_back(
        &self,
        bundle: &Bundle,
        agent: (&str, &AgentSettings),
        timeout_seconds: u32,
        redact: &dyn Fn(&str) -> String,
        asked: &dyn Fn(&Criterion) -> Digest,
    ) -> Result<ReadBack> {
        let graded = text_in(&self.dir.join("verifier/grade.json"))
            .filter(|_| !grader::brings_own(bundle.grader.tests.as_ref()));
        let mut graded: Graded = graded.and_then(|text| serde_json::from_str(&redact(&text)).ok()).unwrap_or_default();
        let work = graded.work.apply(&bundle.agent.workspace, self.changed_files(redact)?)?;
        let trajectory = self.trajectory(bundle);
        let turns =
            trajectory["steps"].as_array().into_iter().flatten().filter(|step| step["source"] == "agent").count()
                as u32;
        let usage = self.usage(turns);
        let (outcome, reason) = self.outcome(agent.1, &usage, graded.reason.take());
        let criterion = |criterion: &Criterion| {
            let Decided { holds, reason } = graded.criteria.remove(&criterion.id)?;
            let Criterion { id, kind, dimension, .. } = criterion.clone();
            Some(CriterionResult {
                id,
                kind,
                dimension,
                holds,
                reason,
                votes: Vec::new(),
                asked: asked(criterion),
                overridden: None,
            })
        };
        let criteria = bundle.grader.rubric.criteria.iter().filter_map(criterion).collect();
        graded
            .tests
            .iter_mut()
            .for_each(|test| test.message = test.message.take().filter(|_| test.status == TestStatus::Failed));
        let environment = self.result["config"]["environment"]["type"].as_str().unwrap_or("docker");
        let trial = Trial {
            format: FORMAT,
            agent: agent.0.to_owned(),
            grade: Grade {
                outcome,
                reason: redact(&reason),
                partial_reward: graded.partial_reward.or(self.reward()).filter(|_| outcome != Outcome::NoVerdict),
                tests: graded.tests,
                criteria,
                flags: Vec::new(),
                judge_usage: Usage::default(),
            },
            dir: String::new(),
            digests: bundle.digests(),
            settings: agent.1.clone(),
            harness_version: json::text(&self.result["agent_info"]["version"])
                .filter(|_| agent.1.harness != HarnessKind::Command),
            timeout_seconds,
            sandbox: SandboxUsed {
                kind: SandboxKind::Container,
                image_digest: None,
                limits: vec![format!("those of Harbor on {environment}, which built the image")],
            },
            started: self.started(),
            seconds: self.seconds().unwrap_or_default(),
            turns,
            usage,
        };
        Ok(ReadBack { trial, work, trajectory: redact(&json::pretty(&trajectory)?) })
    }

    fn outcome(&self, settings: &AgentSettings, usage: &Usage, reason: Option<String>) -> (Outcome, String) {
        let exception = &self.result["exception_info"];
        if let Some(kind) = exception["exception_type"].as_str().filter(|kind| !AGENTS_OWN_ENDINGS.contains(kind)) {
            let message =
                reason.filter(|_| kind == "RewardFileNotFoundError").or(json::text(&exception["exception_message"]));
            return (
                Outcome::NoVerdict,
                format!(
                    "Harbor raised {kind}: {}",
                    taskwright_grade::report::both_ends(&message.unwrap_or_default(), 600)
                ),
            );
        }
        match self.reward() {
            None => (Outcome::NoVerdict, reason.unwrap_or("Harbor recorded no reward".into())),
            // Some harnesses exit 0 when their provider is down.
            Some(reward) if reward < 1.0 && settings.harness != HarnessKind::Command && usage.output_tokens == 0 => {
                (Outcome::NoVerdict, "Harbor saw no answer from the model".into())
            }
            Some(reward) => {
                let outcome = if reward >= 1.0 { Outcome::Pass } else { Outcome::Fail };
                (outcome, reason.unwrap_or(format!("the verifier gave {reward}")))
            }
        }
    }

    fn reward(&self) -> Option<f64> {
        let rewards = self.result["verifier_result"]["rewards"].as_object()?;
        rewards
            .get("reward")
            .and_then(Value::as_f64)
            .or_else(|| rewards.values().filter_map(Value::as_f64).reduce(f64::min))
    }

    fn changed_files(&self, redact: &dyn Fn(&str) -> String) -> Result<Tree> {
        let dir = self.dir.join("verifier/work");
        let mut files = Tree::default();
        for (path, mut entry) in if dir.is_symlink() { Tree::default() } else { folder::read(&dir)? } {
            let redacted =
                str::from_utf8(&entry.blob.read()?).ok().filter(|_| entry.mode != FileMode::Link).map(redact);
            entry.blob = redacted.map_or(entry.blob, Blob::new);
            files.insert(path, entry);
        }
        Ok(files)
    }

    /// An agent that keeps no trajectory gets one of the prompt and its reply.
    fn trajectory(&self, bundle: &Bundle) -> Value {
        json_in(&self.dir.join("agent/trajectory.json")).unwrap_or_else(|| {
            let (info, reply) =
                (&self.result["agent_info"], text_in(&self.dir.join("agent/reply.md")).unwrap_or_default());
            json!({
                "schema_version": "ATIF-v1.8",
                "session_id": self.name(),
                "agent": {"name": info["name"], "version": info["version"]},
                "steps": [
                    {"step_id": 1, "source": "user", "message": bundle.agent.prompt},
                    {"step_id": 2, "source": "agent", "message": reply},
                ],
            })
        })
    }

    fn usage(&self, turns: u32) -> Usage {
        let spent = &self.result["agent_result"];
        let [input_tokens, cached_tokens, output_tokens] =
            ["n_input_tokens", "n_cache_tokens", "n_output_tokens"].map(|key| spent[key].as_u64().unwrap_or_default());
        let calls = if output_tokens > 0 { turns.max(1) } else { 0 };
        Usage {
            calls,
            input_tokens,
            cached_tokens,
            output_tokens,
            cost_usd: spent["cost_usd"].as_f64().filter(|cost| *cost > 0.0),
        }
    }

    fn seconds(&self) -> Option<f64> {
        let time = |key: &str| self.result["agent_execution"][key].as_str()?.parse::<jiff::Timestamp>().ok();
        Some(time("finished_at")?.duration_since(time("started_at")?).as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(more: &str) -> AgentSettings {
        toml::from_str(&format!("harness = 'claude-code'\nprovider = 'p'\nmodel = 'm'\n{more}")).unwrap()
    }

    fn trial(result: Value) -> HarborTrial {
        HarborTrial { dir: PathBuf::new(), result, digest: None }
    }

    #[test]
    fn a_trial_belongs_only_to_an_agent_with_the_same_limits() {
        let agent = json!({"model_name": "anthropic/m", "kwargs": {"reasoning_effort": "high", "max_turns": 9}});
        let ran = trial(json!({"agent_info": {"name": "claude-code", "version": "2"}, "config": {"agent": agent}}));
        let same = "effort = 'high'\nmax_turns = 9\n";
        assert!(ran.ran_as(&settings(same)));
        for other in ["effort = 'high'", &format!("{same}context_tokens = 1000"), &format!("{same}version = '3'")] {
            assert!(!ran.ran_as(&settings(other)), "{other}");
        }
    }

    #[test]
    fn only_an_agent_that_had_its_run_can_fail() {
        let outcome = |exception: Option<&str>, output_tokens| {
            let rewarded = json!({"rewards": {"reward": 0}});
            let ran = trial(json!({"exception_info": {"exception_type": exception}, "verifier_result": rewarded}));
            ran.outcome(&settings(""), &Usage { output_tokens, ..Usage::default() }, None).0
        };
        assert_eq!([outcome(None, 5), outcome(Some("AgentTimeoutError"), 5)], [Outcome::Fail; 2]);
        assert_eq!([outcome(None, 0), outcome(Some("ApiRateLimitError"), 5)], [Outcome::NoVerdict; 2]);
    }
}
