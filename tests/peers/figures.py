"""Works out the leaderboard and calibration again, by brute force and with SciPy and scikit-learn, and compares."""

import itertools
import sys
from pathlib import Path

import numpy as np
from invented_trials import Studio
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import cohen_kappa_score

K = 3
CRITERION = "mentions-old-invoices"


def passed(trial):
    return float(trial["outcome"] == "pass")


def reward(trial):
    return trial["partial_reward"]


def best_of(k, score, trials):
    return np.mean([max(map(score, draw)) for draw in itertools.combinations(trials, k)])


def check_row(row, tasks):
    own = [[trial for trial in trials if trial["agent"] == row["agent"]] for trials in tasks]
    graded = [[trial for trial in trials if trial["outcome"] != "no-verdict"] for trials in own]
    assert (row["trials"], row["k"]) == (sum(map(len, graded)), K)
    assert row["no_verdict"] == sum(map(len, own)) - row["trials"]

    estimates = {
        "pass_rate": (1, passed),
        "partial_reward": (1, reward),
        "pass_at_k": (K, passed),
        "best_of_k": (K, reward),
    }
    for name, (k, score) in estimates.items():
        values = [best_of(k, score, trials) for trials in graded]
        interval = np.clip(stats.ttest_1samp(values, 0).confidence_interval(0.95), 0, 1)
        assert_allclose([row[name]["value"], *row[name]["interval"]], [np.mean(values), *interval], atol=1e-6)

    for ours, figure in [
        (row["mean_turns"], lambda trial: trial["turns"]),
        (row["mean_cost_usd"], lambda trial: trial["usage"]["cost_usd"]),
        (row["dimensions"][0]["score"], lambda trial: trial["criteria"][0]["holds"]),
    ]:
        assert_allclose(ours, np.mean([best_of(1, figure, trials) for trials in graded]))


def check_report(studio):
    tasks = [studio.add_task(trials=12 + 3 * (number % 3)) for number in range(18)]
    report = studio.run("report", "--by", "role", "-k", str(K))
    assert len(report["overall"]) == len(report["slices"]) == 3
    assert all(row["no_verdict"] for row in report["overall"])
    for row in report["overall"]:
        check_row(row, [trials for _, _, trials in tasks])
    for part in report["slices"]:
        for row in part["rows"]:
            check_row(row, [trials for _, role, trials in tasks if role == part["value"]])


def check_calibration(studio):
    task, _, trials = studio.add_task(trials=24, ease=0.4)
    verdicts = [trial["criteria"][0]["holds"] for trial in trials]
    labels = [verdict != (number % 5 == 0) for number, verdict in enumerate(verdicts)]
    for trial, label in zip(trials, labels, strict=True):
        studio.run("rubric", "label", trial["dir"], CRITERION, str(label).lower())
    ours = studio.run("rubric", "calibrate", task)["overall"]
    agreed = stats.binomtest(int(np.equal(labels, verdicts).sum()), len(labels))
    assert len(set(verdicts)) == 2
    assert_allclose(
        [ours["rate"], *ours["interval"], ours["kappa"]],
        [agreed.statistic, *agreed.proportion_ci(method="wilson"), cohen_kappa_score(labels, verdicts)],
        atol=1e-6,
    )


if __name__ == "__main__":
    invented = Studio(sys.argv[1], Path(sys.argv[2]))
    check_report(invented)
    check_calibration(invented)
