# shellcheck shell=bash
# Process 1 of a local sandbox, which no signal from inside can reach. It takes orders from the host on standard input,
# and when that closes it exits and the kernel ends everything else.
echo ready
exec 2>/dev/null
set -m
# Under `nohup` or `&` some signals are ignored, which a task's tests would inherit and a shell cannot undo.
afresh=(/usr/bin/env --default-signal)
"${afresh[@]}" "$BASH" -c : || afresh=()
while read -r order number; do
  case $order in
    run)
      job=/run/taskwright/$number
      (
        exec >"$job.status" </dev/null
        set -m
        # shellcheck disable=SC2016
        "${afresh[@]}" "$BASH" -c 'eval "$(<"$1")"' bash "$job.sh" <"$job.in" >"$job.out" 2>"$job.err" &
        echo $!
        wait -f $! || exit_code=$?
        echo "${exit_code:-0}"
      ) &
      disown
      ;;
    kill) kill -KILL -- "-$number" ;;
    stop) kill -KILL -1 ;;
  esac
  echo "done"
done
