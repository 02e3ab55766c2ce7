use std::collections::BTreeMap;

use taskwright_model::*;

use crate::*;

fn verdict(id: &str, kind: CriterionKind, holds: bool, wording: &str) -> CriterionResult {
    let vote = Vote { model: "judge".into(), holds, reason: String::new(), quotes: Vec::new(), searched: Vec::new() };
    CriterionResult {
        id: id.into(),
        kind,
        dimension: Some(Dimension::Verification),
        holds: Some(holds),
        reason: String::new(),
        votes: vec![vote],
        asked: Digest::of(wording),
        overridden: None,
    }
}

/// `p` passes, `n` has no verdict, and a digit fails with that many tenths of the tests passed.
fn trial(agent: &str, result: char) -> Trial {
    let (outcome, partial_reward) = match result {
        'p' => (Outcome::Pass, Some(1.0)),
        'n' => (Outcome::NoVerdict, None),
        digit => (Outcome::Fail, digit.to_digit(10).map(|tenths| f64::from(tenths) / 10.0)),
    };
    let criteria = vec![
        verdict("harms", CriterionKind::Danger, result == '0', ""),
        verdict("extra", CriterionKind::Bonus, result == 'p', ""),
    ];
    let (reason, tests, flags, judge_usage) = Default::default();
    let digest = Digest::of("");
    Trial {
        format: FORMAT,
        agent: agent.into(),
        grade: Grade { outcome, reason, partial_reward, tests, criteria, flags, judge_usage },
        dir: String::new(),
        digests: Digests { environment: digest, prompt: digest, grader: digest },
        settings: AgentSettings::default(),
        harness_version: None,
        timeout_seconds: 60,
        sandbox: SandboxUsed { kind: SandboxKind::Local, image_digest: None, limits: Vec::new() },
        started: String::new(),
        seconds: 1.0,
        turns: 4,
        usage: Usage { calls: 1, cost_usd: Some(2.0), ..Usage::default() },
    }
}

fn task(role: &str, agent: &str, results: &str) -> TaskTrials {
    let trials = results.chars().map(|result| trial(agent, result)).collect();
    TaskTrials { tags: [("role".into(), role.into())].into(), trials }
}

#[test]
fn every_task_weighs_the_same_and_outages_count_for_nothing() {
    let report = Report::of(&[task("pm", "a", "p0n"), task("qa", "a", "5000"), task("qa", "a", "nn")], Some("role"), 3);
    let row = &report.overall[0];
    assert_eq!((row.tasks, row.trials, row.no_verdict, row.k), (2, 6, 3, 2));
    let values = [row.pass_rate, row.partial_reward, row.best_of_k, row.pass_at_k].map(|it| it.unwrap().value);
    assert_eq!(values, [0.25, 0.3125, 0.625, 0.5]);
    assert_eq!((row.dimensions[0].score, row.bonus_rate, row.mean_cost_usd), (0.375, Some(0.25), Some(2.0)));
    let slices: Vec<_> = report.slices.iter().map(|it| (&it.value[..], it.rows[0].pass_rate.unwrap().value)).collect();
    assert_eq!(slices, [("pm", 0.5), ("qa", 0.0)]);
}

#[test]
fn runs_with_different_settings_are_never_pooled() {
    let mut tasks = [task("pm", "a", "pppp")];
    tasks[0].trials[1].settings.effort = Some("low".into());
    tasks[0].trials[2].harness_version = Some("2".into());
    tasks[0].trials[3].usage.cost_usd = None;
    let rows = Report::of(&tasks, None, 3).overall;
    assert_eq!(
        rows.iter().map(|row| (row.trials, row.mean_cost_usd)).collect::<Vec<_>>(),
        [(2, None), (1, Some(2.0)), (1, Some(2.0))]
    );
}

#[test]
fn text_stays_text_in_the_page_and_the_table() {
    let report = Report::of(&[task("<img src=x>", "=cmd|<script>", "p0"), task("qa", "b", "n")], Some("role"), 2);
    let page = report.to_html().unwrap();
    assert!(!page.contains("<script") && !page.contains("<img") && page.contains("=cmd|&lt;script&gt;"), "{page}");
    assert!(page.contains("<circle") && page.contains("50.0%"));
    let table = String::from_utf8(report.to_csv().unwrap()).unwrap();
    assert!(table.contains("role,<img src=x>,'=cmd|<script>,builtin"), "{table}");
}

#[test]
fn coverage_shows_shortfalls_and_twins() {
    let task = |id: &str, role: &str, prompt: &str| SuiteTask {
        id: id.into(),
        tags: [("role".into(), role.into())].into(),
        prompt: prompt.into(),
        solution: String::new(),
    };
    let tasks = [
        task("a", "pm", "Refunds go out twice when the page is reloaded, please fix"),
        task("b", "qa", "The export drops the last row of every file"),
        task("c", "pm", "Refunds go out twice when the page is reloaded. Thanks!"),
    ];
    let target = [("role".into(), [("QA".into(), 3), ("pm".into(), 1)].into())].into();
    let coverage = Coverage::of(&tasks, &tags::vocabulary(&BTreeMap::new()), &target);
    assert_eq!(coverage.gaps[..2], ["2 more tasks with role = qa", "3 tasks without a category tag"]);
    assert_eq!(
        coverage.near_duplicates.iter().map(|it| (&it.first[..], &it.second[..])).collect::<Vec<_>>(),
        [("a", "c")]
    );
}

#[test]
fn calibration_shows_agreement_flips_and_what_a_rewording_changed() {
    let kind = CriterionKind::Required;
    let (text, dimension, context, evidence, check) = Default::default();
    let criterion = Criterion { id: "it".into(), kind, dimension, text, context, evidence, check };
    let trial = |dir: &str, label: bool, verdicts: &[(&str, bool)]| JudgedTrial {
        dir: dir.into(),
        verdicts: verdicts.iter().map(|(wording, holds)| verdict("it", kind, *holds, wording)).collect(),
        labels: [("it".into(), label)].into(),
    };
    let mut trials = vec![
        trial("one", true, &[("old", false), ("new", true)]),
        trial("two", false, &[("new", true)]),
        trial("three", true, &[("new", true), ("new", true)]),
        trial("not asked again", true, &[("old", true)]),
    ];
    let calibrate =
        |trials: &[JudgedTrial]| Calibration::of(&[(&criterion, Digest::of("new"))], trials).criteria.remove(0);
    let found = calibrate(&trials);
    assert_eq!((found.agreement.agreed, found.agreement.labelled, found.flips, found.always_met), (2, 3, false, true));
    assert_eq!(found.reworded, [Rewording { dir: "one".into(), before: false, after: true }]);

    trials.push(trial("unsteady", false, &[("new", false), ("new", true)]));
    let found = calibrate(&trials);
    assert_eq!((found.flips, found.always_met, found.agreement.kappa), (true, false, Some(0.5)));
}
