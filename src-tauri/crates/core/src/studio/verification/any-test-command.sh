#!/bin/bash
# Leaves reports in the folder $REPORT for a test command that writes none.
mkdir -p "$REPORT"
PYTEST_ADDOPTS="$PYTEST_ADDOPTS --junitxml=$REPORT/pytest.xml" REPORT="$REPORT/own" bash -c COMMAND 2>&1 | tee "$REPORT/output"
status=${PIPESTATUS[0]}
if ! [ -e "$REPORT/pytest.xml" ] && ! [ -e "$REPORT/own" ]; then
  [ "$status" = 0 ] || failure="<failure message=\"the command exited $status\"/>"
  echo "<testcase name=\"exit code\">$failure</testcase>" >"$REPORT/exit.xml"
fi
