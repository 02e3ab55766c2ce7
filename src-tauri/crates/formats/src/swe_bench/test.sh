#!/bin/bash
# Runs a SWE-bench record's evaluation, and passes if its log shows that every test in expected.txt passed.
mkdir -p /logs/verifier
log=/logs/verifier/eval.log
bash /tests/eval.sh >"$log" 2>&1
tail -n 200 "$log"
# Reads `PASSED id`, `id PASSED`, `id ... ok`, `id ok`, `test id ... ok` and `--- PASS: id`.
sed 's/\x1b\[[0-9;]*m//g; s/\r$//' "$log" | awk '
  NR == FNR { if ($0 != "") wanted[$0]; next }
  $1 ~ /^(PASSED|XFAIL)$/ { passed[$2]; line = $0; sub(/^[A-Z]+ /, "", line); passed[line] }
  $1 ~ /^(FAILED|ERROR)$/ { failed[$2] }
  $2 == "PASSED" || (NF == 2 && $2 == "ok") { passed[$1] }
  $1 == "---" && $2 == "PASS:" { passed[$3] }
  / \.\.\. (ok|OK)$/ { sub(/ \.\.\. (ok|OK)$/, ""); passed[$0]; sub(/^test /, ""); passed[$0] }
  END {
    for (test in wanted) if (!(test in passed) || (test in failed)) { print "did not pass: " test; missed = 1 }
    exit missed
  }' /tests/expected.txt -
echo $(($? == 0)) >/logs/verifier/reward.txt
