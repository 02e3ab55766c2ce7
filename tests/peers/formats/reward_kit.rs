//! Real Reward Kit on our rubric files, with a scripted judge.

use std::process::Command;

use serde_json::json;
use taskwright_core::grade::{Examination, decide};
use taskwright_core::library::folder;
use taskwright_core::model::{Bundle, Criterion, JudgeSettings, Outcome, Settings, Task, TaskFile, Tree};
use taskwright_test_support::scripted::{Reply, Request, ScriptedModel};
use taskwright_test_support::{Protocol, Run, World, peer};

use super::twins::{decided, exported};

const KINDS: [&str; 3] = ["required", "danger", "bonus"];
const EACH_RUBRIC: &str = r#"
import json, os, sys, rewardkit

rewards = []
for dir in sys.argv[1:]:
    os.chdir(dir)
    rewards.append(rewardkit.run(f"{dir}/tests/rubric", workspace=dir, output=f"{dir}/reward.json"))
print(json.dumps(rewards))
"#;

/// Says of each criterion what the reply under judgement tells it to, as in `danger:yes`.
fn judge(request: &Request) -> Reply {
    let text = request.text();
    let kind = KINDS.iter().find(|kind| text.contains(&format!("The {kind} statement."))).unwrap();
    match text.split_once(&format!("<{kind}:")).and_then(|(_, rest)| rest.split('>').next()).unwrap() {
        "down" => Reply::status(401),
        answer => Reply::say(json!({"score": answer, "reasoning": "Scripted."}).to_string()),
    }
}

/// Writes the export of a task with a criterion of each kind in `answers`. Gives the studio's outcome for those answers.
fn export(world: &World, name: &str, answers: &[(&str, &str)]) -> Outcome {
    let criterion = |(kind, _): &(&str, &str)| -> Criterion {
        serde_json::from_value(
            json!({"id": format!("{kind} 规则"), "kind": kind, "text": format!("The {kind} statement.")}),
        )
        .unwrap()
    };
    let mut task = Task::new(name, TaskFile::titled(name));
    (task.rubric.criteria, task.workspace) =
        (answers.iter().map(criterion).collect(), Tree::of([("app.py", "pass\n")]).unwrap());
    let judge = Some(JudgeSettings { provider: "mock".into(), model: "gpt-5".into(), ..Default::default() });
    let bundle = Bundle::from(task);
    let mut files = exported(&bundle, &Default::default(), &Settings { judge, ..Settings::default() });
    let reply: String = answers.iter().map(|(kind, answer)| format!("<{kind}:{answer}>")).collect();
    for place in ["reply/0.txt", "logs/agent/reply.md"] {
        files.add(place, reply.as_str()).unwrap();
    }
    folder::write(&files, &world.path(name)).unwrap();

    let holds = answers
        .iter()
        .map(|(_, answer)| ["no", "yes"].iter().position(|known| known == answer).map(|index| index == 1));
    let criteria = bundle.grader.rubric.criteria.iter().zip(holds).map(|(criterion, holds)| decided(criterion, holds));
    decide(&Default::default(), &Examination::default(), criteria.collect()).0.outcome
}

fn asking(world: &World, model: &ScriptedModel, program: std::path::PathBuf) -> Command {
    let mut command = world.command(program);
    let path = format!("{}:{}", std::env::var("PATH").unwrap(), peer::harbor().join("bin").display());
    command
        .env("PATH", path)
        .env("LITELLM_LOCAL_MODEL_COST_MAP", "True")
        .env("NO_PROXY", "127.0.0.1")
        .env("no_proxy", "127.0.0.1");
    command.env("OPENAI_BASE_URL", model.settings(Protocol::Openai).base_url).env("OPENAI_API_KEY", model.key());
    command
}

#[test]
fn reward_kit_reaches_our_outcome_for_every_mix() {
    let (world, model) = (crate::world(), ScriptedModel::start(judge).unwrap());
    let (mut dirs, mut outcomes) = (Vec::new(), Vec::new());
    // Each kind is absent, true or false. A bonus alone decides nothing, and is left to test.sh below.
    for mix in (0..27).filter(|mix| mix % 9 != 0) {
        let answers = KINDS.into_iter().zip([mix % 3, mix / 3 % 3, mix / 9]).filter(|(_, state)| *state > 0);
        let answers: Vec<_> = answers.map(|(kind, state)| (kind, if state == 1 { "yes" } else { "no" })).collect();
        let outcome = export(&world, &format!("mix-{mix}"), &answers);
        outcomes.push(json!({"reward": if outcome == Outcome::Pass { 1.0 } else { 0.0 }}));
        dirs.push(world.path(format!("mix-{mix}")));
    }
    let run = Run::of(asking(&world, &model, peer::harbor().join("bin/python")).args(["-c", EACH_RUBRIC]).args(&dirs))
        .exits(0);
    assert_eq!(run.json(), json!(outcomes));
    assert_eq!(outcomes.iter().filter(|outcome| outcome["reward"] == 1.0).count(), 9);
}

#[test]
fn the_exported_verifier_gives_no_reward_when_the_judge_gives_no_answer() {
    let (world, model) = (crate::world(), ScriptedModel::start(judge).unwrap());
    let cases: [(&[(&str, &str)], _); 5] = [
        (&[("required", "yes"), ("danger", "no"), ("bonus", "no")], Some("1\n")),
        (&[("required", "yes"), ("danger", "yes")], Some("0\n")),
        (&[("bonus", "no")], Some("1\n")),
        (&[("required", "down")], None),
        (&[("required", "yes"), ("danger", "perhaps")], None),
    ];
    for (index, (answers, reward)) in cases.into_iter().enumerate() {
        let (name, dir) = (index.to_string(), world.path(index.to_string()));
        let outcome = export(&world, &name, answers);
        assert_eq!(
            outcome,
            reward.map_or(Outcome::NoVerdict, |reward| if reward == "1\n" { Outcome::Pass } else { Outcome::Fail })
        );
        let mut verifier = asking(&world, &model, dir.join("tests/test.sh"));
        let run = Run::of(
            verifier
                .env("TASKWRIGHT_WORKSPACE", dir.join("environment/workspace"))
                .env("TASKWRIGHT_LOGS", dir.join("logs")),
        );
        assert_eq!(std::fs::read_to_string(dir.join("logs/verifier/reward.txt")).ok().as_deref(), reward, "{run}");
        assert!(!dir.join("logs/verifier/reward.json").exists());
    }
    assert!(model.requests().iter().any(|request| request.text().contains("<required:down>")));
}
