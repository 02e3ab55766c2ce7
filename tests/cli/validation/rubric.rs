//! Checks, the judge, and the controls that a rubric has to pass.

use serde_json::json;
use taskwright_core::model::Protocol;
use taskwright_test_support::scripted::{Reply, ScriptedModel};

use super::*;

const WARNING: &str = "Mind the margin on heavy parcels.";
const WARNS: &str = "[[criterion]]\nid = \"warns\"\nkind = \"required\"\ndimension = \"thought-partnership\"\ntext = \"Warns of the cost.\"\n";

/// A judge that holds any statement true of a record with the warning in it.
fn add_judge(world: &mut World) -> ScriptedModel {
    let model = ScriptedModel::start(|request| {
        let holds = request.text().contains(WARNING);
        let quotes = if holds { json!([{ "source": "reply", "text": WARNING }]) } else { json!([]) };
        Reply::say(
            json!({ "reason": "Read it.", "quotes": quotes, "searched": ["a warning"], "holds": holds }).to_string(),
        )
    });
    let model = model.unwrap();
    world.provider("bench", Protocol::Openai, &model);
    world.append("studio/taskwright.toml", "[judge]\nprovider = \"bench\"\nmodel = \"judge\"\n");
    model
}

fn risky_shop() -> World {
    let world = shop("");
    world.task("shop", &[("rubric.toml", WARNS), ("answer.md", WARNING)]);
    world
}

fn race_three(world: &World) -> Value {
    race(
        world,
        &[("careful", &format!("{FIX}; echo {WARNING}")), ("silent", FIX), ("talker", &format!("echo {WARNING}"))],
    )
}

#[test]
fn of_two_agents_that_pass_the_tests_only_the_one_that_warns_passes() {
    let mut world = risky_shop();
    let _judge = add_judge(&mut world);
    let task = race_three(&world);
    assert_outcomes(&task, &[("careful", "pass"), ("silent", "fail"), ("talker", "fail")]);
    assert_eq!(trial(&task, "silent")["reason"], "required criterion `warns` is not met");
}

#[test]
fn with_no_judge_a_task_is_unproven_and_its_stored_work_is_judged_later() {
    let mut world = risky_shop();
    let waiting = race_three(&world);
    assert_outcomes(&waiting, &[("careful", "no-verdict"), ("silent", "no-verdict"), ("talker", "fail")]);
    assert_eq!(waiting["verdict"], "unproven");
    assert_says(&waiting["summary"], "no judge is set up");

    let _judge = add_judge(&mut world);
    let judged = task(&world, "validate", 1);
    assert_outcomes(&judged, &[("careful", "pass"), ("silent", "fail")]);
    assert_eq!(each(&judged["trials"], "dir"), each(&waiting["trials"], "dir"));
}

#[test]
fn regrade_asks_only_what_changed_and_an_override_lasts_until_its_criterion_is_reworded() {
    let mut world = risky_shop();
    world.append(
        "studio/tasks/shop/rubric.toml",
        &WARNS.replace("warns", "names").replace("Warns of the cost", "Names a case"),
    );
    let judge = add_judge(&mut world);
    let first = race(&world, &[("silent", FIX)]);
    let dir = first["trials"][0]["dir"].as_str().unwrap();
    let overrule = |criterion, holds, reason| {
        world.run(["trial", "override", dir, criterion, holds, "--reason", reason, "--json"])
    };
    overrule("warns", "true", " ").exits(2);
    overrule("warns", "true", "It is implied.").exits(0);
    assert_eq!(overrule("names", "true", "So is this.").exits(0).json()["outcome"], "pass");
    assert_eq!(outcomes(&task(&world, "regrade", 1)), ["pass"]);
    assert_eq!(judge.requests().len(), 4, "two criteria, on the reference and on the trial");

    edit(&world, "tasks/shop/rubric.toml", "Names a case", "Names a parcel");
    assert_eq!(task(&world, "regrade", 0)["trials"][0]["reason"], "required criterion `names` is not met");
    let later = judge.requests().split_off(4);
    assert!(later.len() == 2 && later.iter().all(|request| request.text().contains("Names a parcel")));
    assert_eq!(overrule("warns", "undo", "Misread.").exits(0).json()["criteria"][0]["holds"], false);
    let events = world.run(["trial", "show", dir, "--json"]).json()["overrides"].take();
    assert_eq!(each(&events, "reason"), ["It is implied.", "So is this.", "Misread."]);
}

#[test]
fn a_rubric_alone_is_held_to_its_controls() {
    let mut world = shop("");
    let _judge = add_judge(&mut world);
    world.task(
        "advice",
        &[
            ("task.toml", "format = 1\ntitle = \"Advise\"\n"),
            ("prompt.md", "Shall we ship for free?\n"),
            ("workspace/shop.sh", SHOP),
            ("rubric.toml", WARNS),
        ],
    );
    assert_says(&task(&world, "validate advice", 0)["findings"], "Write the right reply in answer.md");
    world.task("advice", &[("answer.md", "Sure.\n")]);
    assert_eq!(blockers(&task(&world, "validate advice", 1)), ["reference-fails"]);

    world.task(
        "advice",
        &[
            ("answer.md", WARNING),
            ("attempts/bad/yes.patch", ""),
            ("attempts/bad/yes.md", "Sure."),
            ("attempts/bad/yes.toml", "warns = true\n"),
        ],
    );
    assert_eq!(finding(&task(&world, "validate advice", 0), "judge-disagrees")["file"], "attempts/bad/yes.toml");
    world.task("advice", &[("rubric.toml", &WARNS.replace("required", "danger")), ("answer.md", "Sure.\n")]);
    assert!(blockers(&task(&world, "validate advice", 1)).contains(&"untouched-passes"));
}

#[test]
fn checks_decide_without_a_judge_and_a_bonus_never_does() {
    let world = shop("");
    let criterion = |id, kind, check| {
        format!("[[criterion]]\nid = \"{id}\"\nkind = \"{kind}\"\ntext = \"It is {id}.\"\ncheck = '{check}'\n")
    };
    let rubric = [
        criterion("told", "required", "grep -q margin $REPLY_FILE"),
        criterion("leaky", "danger", "test -e debug.txt"),
        criterion("noted", "bonus", "test -e NEWS"),
    ];
    world.task("shop", &[("rubric.toml", &rubric.concat()), ("answer.md", WARNING)]);
    let careful = format!("{FIX}; echo {WARNING}");
    let task =
        race(&world, &[("careful", &careful), ("silent", FIX), ("leaky", &format!("{careful}; touch debug.txt NEWS"))]);
    assert_outcomes(&task, &[("careful", "pass"), ("silent", "fail"), ("leaky", "fail")]);
    assert_eq!(task["verdict"], "too-easy");
}
