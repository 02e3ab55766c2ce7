//! Terms, the names that are discovered, and those that are not the company's to change.

use super::*;

const MIT: &str = "Permission is hereby granted, free of charge, to any person obtaining a copy of this software.\n\
    THE SOFTWARE IS PROVIDED \"AS IS\", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING MERCHANTABILITY.\n";

#[test]
fn a_short_term_is_renamed_as_a_token_and_offered_inside_a_word() {
    let world = project(&[("art_core/a.py", "class ArtClient:\n    url = ART_URL\n    artjs = start\n")]);
    let findings = clear(&world, &["--term", "Art"]);
    let new = findings.pseudonym("Art");
    let (title, upper) = (new[..1].to_uppercase() + &new[1..], new.to_uppercase());
    assert_eq!(
        world.read(format!("cleared/{new}_core/a.py")),
        format!("class {title}Client:\n    url = {upper}_URL\n    artjs = start\n")
    );
    assert_eq!(findings.verdict("artjs"), "near-match: keep");
    assert!(findings.all().iter().all(|finding| finding["value"] != "start"));
}

#[test]
fn code_that_slices_the_name_by_its_length_still_runs_and_is_still_executable() {
    let world = project(&[("run.py", "#!/usr/bin/env python3\nprint('zorblatt.rates'[9:])\n")]);
    Run::of(world.command("chmod").args(["+x", "../repo/run.py"])).exits(0);
    clear(&world, &["--term", "zorblatt"]);
    assert_gone(&world, "cleared", &["zorblatt"]);
    assert_eq!(Run::of(&mut world.command(world.path("cleared/run.py"))).exits(0).stdout, "rates\n");
}

#[test]
fn a_third_party_keeps_the_name_and_a_private_dependency_is_named_as_such() {
    let world = project(&[
        ("package.json", r#"{"dependencies": {"zorblatt-session": "1", "ejs": "3", "@zorblatt/utils": "2"}}"#),
        (
            "app.js",
            "const session = require('zorblatt-session');\nconst lib = require('ejs');\nzorblattView(lib.__zorblatt);\n",
        ),
        ("README.md", "Zorblatt is like zorblatt-cookies.\n"),
    ]);
    let findings = clear(&world, &["--term", "zorblatt"]);
    let (new, code) = (findings.pseudonym("zorblatt"), world.read("cleared/app.js"));
    assert_eq!(code, world.read("repo/app.js").replace("zorblattView", &format!("{new}View")));
    assert_eq!(world.files_holding("cleared", "zorblatt"), ["app.js", "package.json"]);
    assert_eq!(findings.verdict("zorblatt-session"), "third-party: keep");
    assert_eq!(findings.verdict("__zorblatt"), "third-party: keep");
    assert_eq!(findings.verdict("@zorblatt/utils"), "private-dependency: replace");
    assert!(findings.of("@zorblatt/utils")["risk"].to_string().contains("source vendor"));
}

#[test]
fn a_published_project_has_no_private_dependency_and_its_lock_file_still_installs() {
    let release =
        r#""node_modules/zorblatt": {"resolved": "https://registry.npmjs.org/zorblatt/-/zorblatt-1.0.0.tgz"}"#;
    let world = project(&[
        ("LICENSE", MIT),
        ("package.json", r#"{"name": "zorblatt", "dependencies": {"@zorblatt/utils": "2"}}"#),
        ("package-lock.json", &format!(r#"{{"name": "zorblatt", "packages": {{{release}}}}}"#)),
    ]);
    let findings = clear(&world, &["--term", "zorblatt"]);
    assert_eq!(findings.verdict("@zorblatt/utils"), "third-party: keep");
    assert_eq!(findings.verdict("node_modules/zorblatt"), "third-party: keep");
    let lock = world.read("cleared/package-lock.json");
    assert!(lock.contains(release) && !lock.contains(r#""name": "zorblatt""#), "{lock}");
}

#[test]
fn only_the_project_itself_is_taken_for_a_product() {
    let pom = "<project><artifactId>zorblatt-quorvane</artifactId><groupId>net.fees</groupId><dependencies><dependency>\
        <!-- speed --><artifactId>netty</artifactId><groupId>io.netty</groupId></dependency></dependencies></project>";
    let world = project(&[("pom.xml", pom), ("requirements.txt", "quorvane\n"), ("a.py", "QuorvaneCache\n")]);
    let new = clear(&world, &[]).pseudonym("zorblatt");
    assert_eq!(world.read("cleared/pom.xml"), pom.replace("zorblatt", &new));
    assert_untouched(&world, "a.py");
}

#[test]
fn a_name_with_accents_is_found_however_they_are_written() {
    let world = project(&[("Mu\u{308}hlwerk.txt", "MÜHLWERK muhlwerk MuehlwerkClient M&uuml;hlwerk\n")]);
    clear(&world, &["--term", "Mühlwerk"]);
    assert_gone(&world, "cleared", &["hlwerk"]);
}

#[test]
fn vendored_code_keeps_its_notice_and_removing_an_open_one_is_warned_of() {
    let notice = format!("/* Copyright (c) 2019 Odile Varnhagen <odile@varnhagen.net>\n{MIT}*/\n");
    let world = project(&[("vendor/pad.js", &notice), ("LICENSE", &format!("Copyright 2020 Zorblatt Inc.\n\n{MIT}"))]);
    let findings = clear(&world, &[]);
    assert_untouched(&world, "vendor/pad.js");
    assert_gone(&world, "cleared", &["zorblatt"]);
    assert!(findings.0["summary"]["warnings"][0].to_string().contains("requires the copyright notice in LICENSE"));
}

#[test]
fn a_name_that_is_also_a_word_spares_standard_calls_and_licence_wording() {
    let world = project(&[
        ("LICENSE", MIT),
        ("requirements.txt", "idna\n"),
        ("a.py", "import idna\n\n\ndef pack(text):\n    return text.encode('utf-8'), idna.encode(text)\n"),
        ("a.go", "// Licensed with no warranty.\n\npackage express\n"),
        ("README.md", "Express is made by Encode.\n"),
    ]);
    let findings = clear(&world, &["--term", "encode", "--term", "express"]);
    ["LICENSE", "a.py"].iter().for_each(|path| assert_untouched(&world, path));
    for (term, holder) in [("encode", "a.py"), ("express", "LICENSE")] {
        assert_eq!(world.files_holding("cleared", term), [holder]);
        let is_risky = |finding: &Value| finding["value"] == term && finding["risk"].is_string();
        assert!(findings.all().iter().any(is_risky), "{term}");
    }
}

#[test]
fn what_only_looks_private_is_untouched() {
    let lock = format!(r#"{{"packages": {{"node_modules/a": {{"integrity": "sha512-{}=="}}}}}}"#, generated(1, 86));
    let world = project(&[
        ("rpc.py", "import os, rpc\nos.system(user.name)\nURL = 'http://example.com', '127.0.0.1', 'a@example.com'\n"),
        ("package-lock.json", &lock),
        ("contacts.txt", "quilla@user.name\n"),
    ]);
    clear(&world, &[]);
    ["rpc.py", "package-lock.json"].iter().for_each(|path| assert_untouched(&world, path));
    assert_gone(&world, "cleared", &["quilla"]);
}

#[test]
fn an_address_changes_alike_in_a_pattern_and_a_route_is_no_home_folder() {
    let check = "import re\nassert re.fullmatch(r'quilla@fenmarsh\\.net', 'quilla@fenmarsh.net')\nprint('/users/qf')\n";
    let world = project(&[("check.py", check), ("build.log", "/Users/qf/work\n")]);
    clear(&world, &[]);
    assert_gone(&world, "cleared", &["fenmarsh", "qf/work"]);
    assert_eq!(python(&world, "cleared", "import check"), "/users/qf\n");
}

#[test]
fn names_are_found_inside_chinese_sentences_and_over_wrapped_lines() {
    let world =
        project(&[("notes.md", "请发给pat@corp-mail.net谢谢，这是星辰科技的代码。\n\n> Built at Blue\n> Harbor.\n")]);
    clear(&world, &["--term", "星辰科技", "--term", "Blue Harbor"]);
    assert_gone(&world, "cleared", &["pat@", "corp-mail", "星辰", "harbor"]);
    let notes = world.read("cleared/notes.md");
    assert!(notes.starts_with("请发给") && notes.contains("谢谢，这是") && notes.contains("的代码。"), "{notes}");
}

#[test]
fn people_and_companies_are_discovered_and_sought_everywhere() {
    let world = project(&[
        ("build.log", "cd /home/zed/work\n"),
        ("test.log", "rootdir /tmp/pytest-of-zed/0, owner zed\n"),
        ("a.py", "# Ask Quilla Fenmarsh.\n__author__ = 'Tobiah Okonkwo'\nfenmarsh_rate = 2\n"),
        (".github/CODEOWNERS", "* @mvarnhagen\n"),
        ("pyproject.toml", "[project]\nname = 'zorblatt-core'\nauthors = [{name = 'Ilse Brandvold'}]\n"),
        ("NOTES.md", "Okonkwo, Brandvold and mvarnhagen (see dev.example.com/tokonkwo1) made Zorblatt for Quorvane.\n"),
    ]);
    for step in ["init -q", "remote add origin git@github.com:quorvane/billing.git", "add -A", "commit -qm Start"] {
        world.git("repo", step.split(' '));
    }
    clear(&world, &[]);
    let names = ["zed", "quilla", "fenmarsh", "okonkwo", "varnhagen", "brandvold", "zorblatt", "quorvane"];
    assert_gone(&world, "cleared", &names);
}

#[test]
fn commits_badges_trackers_and_submodules_are_found() {
    let commit = "9fceb02d0ae598e95dc970b74767f19372d61af8";
    let readme = format!(
        "Based on upstream commit {commit}.\n![](https://img.shields.io/github/stars/quorvane/billing)\n\
         See https://velmora.atlassian.net/browse/PAY-4182.\n"
    );
    let modules = "[submodule \"kit\"]\n\turl = git@github.com:tessarine/kit.git\n";
    let world = project(&[("README.md", &readme), (".gitmodules", modules)]);
    clear(&world, &[]);
    assert_gone(&world, "cleared", &[&commit[..8], "quorvane", "velmora", "4182", "tessarine"]);
}
