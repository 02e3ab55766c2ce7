//! The swebench package builds a test spec from our record, and grades what its script prints in our image.

use serde_json::{Value, json};
use taskwright_test_support::{Run, peer};

use super::{podman_for, shop};

const EVALUATE: &str = r#"
import json, subprocess, sys
from swebench.harness.grading import get_eval_report
from swebench.harness.utils import make_test_spec

record = json.loads(open("../out/instances.jsonl").readline())
spec, resolved = make_test_spec(record), []
for patch in (record["patch"], ""):
    script = f"cd /testbed && git apply --allow-empty <<'END'\n{patch}END\n{spec.eval_script}"
    with open("../log", "w") as log:
        command = ["podman", "run", "--rm", "--network=none", "--pull=never", spec.image, "bash", "-c", script]
        subprocess.run(command, stdout=log, stderr=log, check=True)
    prediction = {"instance_id": spec.instance_id, "model_patch": patch}
    report = get_eval_report(spec, prediction, "../log", True)[spec.instance_id]
    print(open("../log").read()[-2000:], file=sys.stderr)
    resolved.append([report["resolved"], report["tests_status"]["PASS_TO_PASS"]["success"]])
print(json.dumps(resolved))
"#;

#[test]
fn swebench_resolves_our_record_with_its_patch_and_not_without() {
    let mut world = shop();
    let podman = podman_for(&mut world);
    world.run(["validate", "cart", "--controls-only"]).exits(0);
    world.run(["export", "cart", "--out", "../out", "--format", "swe-bench", "--allow", "unproven"]).exits(0);
    assert_eq!(world.files_holding("out/cart/environment", "test_sums"), [""; 0]);
    let record: Value = serde_json::from_str(&world.read("out/instances.jsonl")).unwrap();
    let (image, context) = (record["image"].as_str().unwrap(), world.path("out/cart/environment"));
    podman.run(&["build", "--network=none", "--pull=never", "-t", image, context.to_str().unwrap()]).exits(0);

    // Few of its dependencies are ever imported, and compiling them all takes longer than this test.
    let python = peer::python_env("swebench", &["--no-compile", "swebench==5.0.2"]).join("bin/python");
    let run = Run::of(world.command(python).args(["-c", EVALUATE])).exits(0);
    let guards = ["test_cart.Cart::test_one"];
    assert_eq!(run.json(), json!([[true, guards], [false, guards]]), "{run}");
}
