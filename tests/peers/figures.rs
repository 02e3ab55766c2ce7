//! Reports and calibration beside SciPy and scikit-learn.

use std::path::Path;

use taskwright_test_support::{Run, peer};

#[test]
fn every_figure_matches_an_independent_calculation() {
    let python = peer::python_env("statistics", &["scipy==1.17.1", "scikit-learn==1.9.1"]).join("bin/python");
    let (world, tests) = (crate::world(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests"));
    let mut compare = world.command(python);
    compare.env("PYTHONPATH", tests.join("bench")).arg(tests.join("peers/figures.py"));
    Run::of(compare.arg(world.taskwright().get_program()).arg(world.path("invented"))).exits(0);
}
