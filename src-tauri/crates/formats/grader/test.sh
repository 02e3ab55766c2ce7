#!/bin/sh
# Grades the workspace by grading/plan.json. With no verdict it writes no reward.
cd "$(dirname "$0")/grading" || exit 2
# The system's own Python comes first: one inside the workspace could be the agent's.
for python in /usr/local/bin/python3 /usr/bin/python3 python3; do
  if "$python" -I -S -c 'import json, sys; sys.exit(sys.version_info < (3, 8))' 2>/dev/null; then
    exec "$python" -B -E -S -X utf8 -m verify
  fi
done
echo "no verdict: the verifier needs Python 3.8 or later" >&2
exit 2
