//! The exported verifier against the studio, on the whole corpus and on the examples. It is slow, so it runs only when
//! asked: `cargo test -p taskwright --test parity -- --nocapture`.

mod matrix;
mod twins;

fn assert_agreement(tally: matrix::Tally, ungradable: &[&str]) {
    println!("{} tasks: {} pieces of work passed and {} failed in both", tally.tasks, tally.passed, tally.failed);
    assert!(tally.differences.is_empty(), "{}", tally.differences.join("\n\n"));
    assert!(tally.passed > 0 && tally.failed > 0);
    assert_eq!(tally.ungradable, ungradable);
}

#[test]
fn the_corpus() {
    // A flaky task does not even agree with itself.
    let tally = matrix::compare("tests/corpus", |id| !id.starts_with("flaky-"));
    assert_agreement(tally, &["environment-setup-fails", "reference-stale-patch"]);
}

#[test]
fn the_examples() {
    assert_agreement(matrix::compare("tasks", |_| true), &[]);
}
