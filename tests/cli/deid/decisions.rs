//! Giving terms, deciding, undoing and reporting.

use super::*;

const NOTES: &str = "Zorblatt sells Blue Harbor. Write to quilla@fenmarsh.net.\n";

#[test]
fn terms_come_from_a_spreadsheet_and_a_bad_list_changes_nothing() {
    let world = project(&[("notes.md", NOTES)]);
    world.write("terms.csv", "\u{feff}Term;Note\r\nZorblatt;\"us; really\"\r\n\"Blue Harbor\";\r\n;\r\n");
    world.write("empty.csv", "Term;Note\r\n");
    let findings = clear(&world, &["--terms", "../terms.csv"]);
    assert_eq!(findings.0["summary"]["terms"], serde_json::json!(["Zorblatt", "Blue Harbor"]));

    let before = world.files("home/vault");
    let cases = [
        ("--terms", "../empty.csv", "empty.csv"),
        ("--terms", "../none.csv", "none.csv"),
        ("--term", "-", "too short"),
        ("--pattern", "(", "cannot be read"),
        ("--keep-at", "notes.md:9", "nothing to keep"),
    ];
    for (option, value, cause) in cases {
        let run = world.run(["deid", "apply", "app", option, value]).exits(2);
        assert!(run.stderr.contains(cause) && run.stderr.contains("hint: "), "{run}");
    }
    assert!(before == world.files("home/vault"));
}

#[test]
fn a_decision_a_pseudonym_and_a_term_can_each_be_undone() {
    let world = project(&[("notes.md", NOTES)]);
    clear(&world, &["--term", "Zorblatt"]);
    let first = world.read("cleared/notes.md");
    let after = |command: &str| {
        world.run(command.split(' ')).exits(0);
        apply(&world, &[]);
        check_out(&world);
        world.read("cleared/notes.md")
    };
    assert!(after("deid decide app keep Zorblatt").starts_with("Zorblatt sells"));
    assert_eq!(after("deid undo app"), first);
    assert!(after("deid pseudonym app Zorblatt Milvanet").starts_with("Milvanet sells"));
    assert_eq!(after("deid undo app"), first);
    assert!(!after("deid scan app --term Harbor").contains("Harbor"));
    assert_eq!(after("deid undo app"), first);
}

#[test]
fn the_report_accounts_for_everything_and_holds_no_original_value() {
    let key = generated(3, 36);
    let world = project(&[
        ("notes.md", NOTES),
        ("zorblatt/keys.py", &format!("TOKEN = 'ghp_{key}'\n")),
        ("zorblatt/requirements.txt", "zorblatt-session\n"),
        ("zorblatt/tool.bin", "\0\0\0\u{1}"),
    ]);
    let new = clear(&world, &["--term", "Zorblatt"]).pseudonym("Zorblatt");
    let report = world.run(["deid", "report", "app"]).exits(0).stdout;
    for said in ["| secret | 1 | 1 |", "| email | 1 | 1 |", "| third-party |", &format!("`{new}/tool.bin` | dropped")] {
        assert!(report.contains(said), "{said} is not in {report}");
    }
    world.write("report/page.md", report);
    assert_gone(&world, "report", &["zorblatt", "quilla", "fenmarsh", &key[..8]]);
}

#[test]
fn each_source_draws_pseudonyms_of_its_own() {
    let world = project(&[("notes.md", NOTES)]);
    let first = clear(&world, &["--term", "Zorblatt"]).pseudonym("Zorblatt");
    world.run(["import", "../repo", "--name", "other"]).exits(0);
    let other = Findings(world.run(["deid", "scan", "other", "--json"]).exits(0).json());
    assert_ne!(other.pseudonym("Zorblatt"), first);
}
