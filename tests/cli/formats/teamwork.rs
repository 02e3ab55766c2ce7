//! A studio that is committed to git and cloned by someone who does not have its vault.

use std::fs;

use taskwright_test_support::World;

use super::{SOLUTION, TESTS, export, quick_world};

const UNREPEATED: &str = "name check could not be repeated";

/// A validated task on a de-identified source, with files that git would drop or convert if it saw them as they are.
fn committed_studio() -> World {
    let mut world = quick_world();
    world.set_env("TASKWRIGHT_SEED", "teamwork");
    world.write("company/greet.sh", "echo hel\n");
    world.write("company/NOTES.log", "Quillmere greets you.\r\n");
    world.write("company/.gitattributes", "*.sh text eol=crlf\n");
    world.git("company", ["init", "--quiet"]);
    world.git("company", ["add", "--all"]);
    world.write("company/.gitignore", "*.log\n");
    world.git("company", ["add", ".gitignore"]);
    world.git("company", ["commit", "--quiet", "--message", "Greet"]);
    world.run(["import", "../company", "--name", "quillmere"]).exits(0);
    world.run(["deid", "apply", "quillmere", "--term", "Quillmere", "--accept"]).exits(0);
    world.run(["task", "new", "greet", "--source", "quillmere", "--test", "sh tests/run.sh $REPORT"]).exits(0);
    world.task("greet", &[("prompt.md", "Say hello.\n"), ("hidden/tests/run.sh", TESTS), ("solution.patch", SOLUTION)]);
    assert!(!world.run(["validate"]).exits(0).stdout.contains(UNREPEATED));
    world.git("studio", ["init", "--quiet"]);
    world.git("studio", ["add", "--all"]);
    world.git("studio", ["commit", "--quiet", "--message", "Add a task"]);
    world
}

#[test]
fn a_clone_validates_and_exports_without_the_vault_and_says_so() {
    let (author, colleague) = (committed_studio(), crate::world());
    let original = export(&author, &["greet", "--out", "../out"]).exits(0);
    assert!(!original.stdout.contains(UNREPEATED), "{original}");

    fs::remove_dir_all(colleague.studio()).unwrap();
    let origin = author.studio().display().to_string();
    colleague.git("", ["-c", "core.autocrlf=true", "clone", "--quiet", &origin, "studio"]);
    assert_eq!(colleague.files_holding("studio", "Quillmere"), [""; 0]);

    // First on the author's evidence, and then on controls that ran here.
    for keeps_evidence in [true, false] {
        if !keeps_evidence {
            fs::remove_dir_all(colleague.path("studio/runs")).unwrap();
            export(&colleague, &["greet", "--out", "../out"]).exits(1);
            let validated = colleague.run(["validate"]).exits(0);
            assert!(validated.stdout.contains("unproven") && validated.stdout.contains(UNREPEATED), "{validated}");
        }
        let exported = export(&colleague, &["greet", "--out", "../out"]).exits(0);
        assert!(exported.stdout.contains(UNREPEATED), "{exported}");
        let (mut ours, mut theirs) = (author.files("out"), colleague.files("out"));
        let receipts = [&mut ours, &mut theirs].map(|files| files.remove("greet/receipt.json").unwrap());
        let [ours_says, theirs_says] = receipts.map(|receipt| String::from_utf8(receipt).unwrap().contains(UNREPEATED));
        assert!(!ours_says && theirs_says);
        assert!(theirs.contains_key("greet/environment/workspace/NOTES.log"));
        assert_eq!(theirs, ours);
    }
}
