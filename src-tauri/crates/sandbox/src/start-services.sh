#!/usr/bin/env bash
# Starts the task's services in order, and exits 0 once each is healthy. Those that are running are left alone.
set -u
logs=/tmp/services
mkdir -p "$logs"
if [[ -d /workspace ]]; then cd /workspace || exit; fi

give_up() {
  echo "the service \`$1\` $2"
  tail -n 40 "$logs/$1.log"
  exit 1
}

service() {
  local name=$1 start=$2 health=$3 seconds=$4
  local deadline=$((SECONDS + seconds)) ended=$logs/$name.exit
  if [[ ! -e $logs/$name.log ]]; then
    # In a process group of its own, a service outlives a command that runs out of time.
    set -m
    (bash -c "$start"; echo $? >"$ended") </dev/null >"$logs/$name.log" 2>&1 &
    set +m
    disown
  fi
  until timeout -s KILL "$seconds" bash -c "$health" </dev/null >/dev/null 2>&1; do
    # A start command may put its server in the background and exit 0.
    if [[ -s $ended && $(<"$ended") != 0 ]]; then give_up "$name" "exited $(<"$ended")"; fi
    if ((SECONDS > deadline)); then give_up "$name" "was not healthy after $seconds s"; fi
    sleep 0.05
  done
}

