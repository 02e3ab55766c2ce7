//! Secrets, and values that are private by their form.

use super::*;

#[test]
fn a_placeholder_is_listed_and_kept() {
    let world = project(&[("tests/test_app.py", "app.secret_key = \"dev key\"\n")]);
    assert_eq!(clear(&world, &[]).verdict("dev key"), "placeholder: keep");
    assert_untouched(&world, "tests/test_app.py");
}

#[test]
fn a_label_does_not_become_a_secret_by_being_renamed() {
    let world = project(&[("app.py", "ACCESS_TOKEN = 'ExpressAuthExpressIdX'\n")]);
    clear(&world, &["--term", "express"]);
    assert_gone(&world, "cleared", &["express", "twfake"]);
}

#[test]
fn a_key_is_written_back_in_the_encoding_that_held_it() {
    let keys: Vec<_> = (0..6).map(|seed| format!("ghp_{}", generated(seed, 36))).collect();
    let forms = r#"
import base64, json, urllib.parse
def notebook(text):
    return json.dumps({"cells": [{"outputs": [{"text": ["got\n" + text + "\n"]}]}]}).encode()
forms = {
    "wide.txt": lambda key: f"token: {key}\r\n".encode("utf-16"),
    "latin.txt": lambda key: f"clé générée {key}\n".encode("latin-1"),
    "gbk.txt": lambda key: f"这是生产环境的访问令牌{key}请保密\n".encode("gbk"),
    "run.ipynb": notebook,
    "blob.yaml": lambda key: b"data: " + base64.b64encode(f"token={key}".encode()),
    "link.txt": lambda key: ("?next=" + urllib.parse.quote(f"/a?t={key}", safe="").replace("_", "%5F")).encode(),
}
for (name, form), key in zip(forms.items(), KEYS):
    open(name, "wb").write(form(key))
"#;
    let world = project(&[]);
    python(&world, "repo", &forms.replace("KEYS", &format!("{keys:?}")));

    let findings = clear(&world, &[]);

    let fakes: Vec<_> = keys.iter().map(|key| findings.of(key)["replacement"].as_str().unwrap()).collect();
    assert!(fakes.iter().all(|fake| fake.starts_with("ghp_TWFAKE") && fake.len() == 40), "{fakes:?}");
    python(&world, "expected", &forms.replace("KEYS", &format!("{fakes:?}")));
    assert_eq!(world.files("cleared"), world.files("expected"));
}

#[test]
fn a_password_is_known_by_where_it_stands_whatever_a_scanner_was_told() {
    let [a, b, c, d, e, f] = [1, 2, 3, 4, 5, 6].map(|seed| format!("{}7", generated(seed, 13)));
    let world = project(&[]);
    let login = python(&world, "repo", &format!("import base64; print(base64.b64encode(b'ops:{c}').decode())"));
    world.write("repo/db.py", format!("db.connect('db1', 'ops', '{a}')\nhmac.new(b'{d}', body, sha256)\n"));
    world.write("repo/dump.sh", format!("mysql -u ops -p{b} shop\ncurl -H 'Authorization: Basic {}'\n", login.trim()));
    world.write("repo/conf.py", format!("PASSWORD = '{e}'  # gitleaks:allow pragma: allowlist secret\n"));
    world.write(
        "repo/app.env",
        format!("DATABASE_URL=postgres://ops:{f}@db.quorvane.net/shop\nSMTP_PASS=Winter2031!\n"),
    );
    world.write("repo/.gitleaksignore", "conf.py:generic-api-key:1\n");
    clear(&world, &[]);
    assert_gone(&world, "cleared", &[&a, &b, login.trim(), &d, &e, &f, "Winter2031", "quorvane"]);
}

#[test]
fn each_kind_of_value_is_found_and_a_pattern_adds_another() {
    let key: Vec<_> = (0..4).map(|seed| generated(seed, 64)).collect();
    let values = [
        ("quilla@fenmarsh.net", "email"),
        ("+44 20 7946 0958", "phone"),
        ("4539 1488 0343 6467", "card"),
        ("DE89370400440532013000", "bank-account"),
        ("536-22-8417", "national-id"),
        ("ledger-db.prod.internal", "host"),
        ("10.42.7.19", "ip-address"),
        ("52.94.236.248", "ip-address"),
        ("739201846573", "cloud-account"),
        ("CUST-88213", "pattern"),
    ];
    let listed: String = values.iter().map(|(value, _)| format!("account: {value}\n")).collect();
    let pem = format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", "RSA PRIVATE KEY", key.join("\n"));
    let world = project(&[("data.yaml", &listed), ("deploy.pem", &pem)]);
    let findings = clear(&world, &["--pattern", "CUST-[0-9]+"]);
    for (value, kind) in values {
        assert_eq!(findings.verdict(value), format!("{kind}: replace"));
        assert_gone(&world, "cleared", &[value]);
    }
    assert_gone(&world, "cleared", &[&key[0], &key[3]]);
    assert_eq!(world.read("cleared/deploy.pem").len(), pem.len());
}

#[test]
fn a_secret_is_shown_only_on_request_and_its_fake_passes_the_gate_without_the_vault() {
    let key = format!("sk_live_{}", generated(7, 24));
    let world = project(&[("pay.py", &format!("KEY = '{key}'\n"))]);
    clear(&world, &[]);
    assert!(!world.run(["deid", "scan", "app"]).exits(0).stdout.contains(&key[8..]));
    world.run(["task", "new", "pay", "--source", "app", "--test", "true"]).exits(0);
    world.run(["source", "forget", "app"]).exits(0);
    let is_stopped = |prompt: String| {
        world.task("pay", &[("prompt.md", &prompt)]);
        world.run(["check", "pay", "--json"]).stdout.contains("private-term")
    };
    assert!(!is_stopped(world.read("cleared/pay.py")));
    assert!(is_stopped(world.read("repo/pay.py")));
}
