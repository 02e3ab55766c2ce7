//! Tests and criteria down the side, trials across the top.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use taskwright_model::{ExpectedTests, Outcome, Rubric, TestResult, TestStatus, Trial};
use ts_rs::TS;

#[derive(Debug, Serialize, TS)]
pub struct Matrix {
    pub trials: Vec<MatrixColumn>,
    pub rows: Vec<MatrixRow>,
}

#[derive(Debug, Serialize, TS)]
pub struct MatrixColumn {
    pub dir: String,
    pub agent: String,
    pub outcome: Outcome,
}

#[derive(Debug, Serialize, TS)]
pub struct MatrixRow {
    pub kind: MatrixRowKind,
    pub id: String,
    pub cells: Vec<MatrixCell>,
}

#[derive(Clone, Copy, Debug, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum MatrixRowKind {
    Target,
    Guard,
    Criterion,
}

#[derive(Debug, Serialize, TS)]
pub struct MatrixCell {
    pub state: CellState,
    pub note: Option<String>,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum CellState {
    Met,
    Unmet,
    Undecided,
}

impl MatrixCell {
    fn new(met: Option<bool>, note: Option<String>) -> Self {
        let state = met.map_or(CellState::Undecided, |met| if met { CellState::Met } else { CellState::Unmet });
        Self { state, note }
    }
}

impl Matrix {
    /// Every target test and criterion has a row. A guard test has one only if some trial broke it.
    pub fn of(expected: &ExpectedTests, rubric: &Rubric, trials: &[Trial]) -> Self {
        let results: Vec<HashMap<&str, &TestResult>> = trials
            .iter()
            .map(|trial| trial.grade.tests.iter().map(|test| (test.id.as_str(), test)).collect())
            .collect();
        let test_row = |kind, id: &String| {
            let cells = results.iter().map(|tests| match tests.get(id.as_str()) {
                Some(test) => {
                    let note = test
                        .message
                        .clone()
                        .or_else(|| (test.status != TestStatus::Passed).then(|| test.status.to_string()));
                    MatrixCell::new(Some(test.status == TestStatus::Passed), note)
                }
                // Guard tests that passed are not stored.
                None => {
                    MatrixCell::new((matches!(kind, MatrixRowKind::Guard) && !tests.is_empty()).then_some(true), None)
                }
            });
            MatrixRow { kind, id: id.clone(), cells: cells.collect() }
        };
        let seen: BTreeSet<&str> = results.iter().flat_map(HashMap::keys).copied().collect();
        let broken_guards = expected.guard.iter().filter(|id| seen.contains(id.as_str()));
        let criteria = rubric.criteria.iter().map(|criterion| {
            let cells = trials.iter().map(|trial| {
                let result = trial.grade.criteria.iter().find(|result| result.id == criterion.id);
                let note = result.map(|result| result.overridden.clone().unwrap_or_else(|| result.reason.clone()));
                MatrixCell::new(result.and_then(|result| Some(result.kind.is_met(result.holds?))), note)
            });
            MatrixRow { kind: MatrixRowKind::Criterion, id: criterion.id.clone(), cells: cells.collect() }
        });
        let rows = expected.target.iter().map(|id| test_row(MatrixRowKind::Target, id));
        let rows = rows.chain(broken_guards.map(|id| test_row(MatrixRowKind::Guard, id))).chain(criteria).collect();
        let column = |trial: &Trial| MatrixColumn {
            dir: trial.dir.clone(),
            agent: trial.agent.clone(),
            outcome: trial.grade.outcome,
        };
        Self { trials: trials.iter().map(column).collect(), rows }
    }
}
