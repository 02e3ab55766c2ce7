#!/bin/sh
# grade.sh [FOLDER] grades a copy of FOLDER, by default ../environment. Exit 0: pass. 1: fail. 2: no verdict.
here=$(cd "$(dirname "$0")" && pwd) && copy=$(mktemp -d) || exit 2
trap 'rm -rf "$copy"' EXIT
cp -a "${1:-$here/../environment}/." "$copy/workspace" || exit 2
TASKWRIGHT_WORKSPACE="$copy/workspace" TASKWRIGHT_LOGS="${TASKWRIGHT_LOGS:-$copy/logs}" sh "$here/test.sh"
