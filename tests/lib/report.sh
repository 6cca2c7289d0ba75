# shellcheck shell=bash
# Runs programs that print TAP, shows one line for each and the whole output of those that fail, and keeps the
# totals. Source it after cluster.sh.

# One line for each program: its checks that passed, failed and were skipped, and its name.
report_totals=$CLUSTER_ROOT/report.totals
: >"$report_totals"

# Prints the counts of passed, failed and skipped checks, and the number planned (-1 if there is no plan).
tap_totals() {
  awk 'BEGIN { planned = -1 }
       /^ok( |$)/ { if (tolower($0) ~ /# skip/) skipped++; else passed++ }
       /^not ok( |$)/ { failed++ }
       /^1\.\.[0-9]+/ { planned = substr($1, 4) + 0 }
       END { print passed + 0, failed + 0, skipped + 0, planned }' "$1"
}

# report NAME COMMAND...: run it with a time limit. A bad exit status or a broken plan is one more failure.
report() {
  local name=$1 output=$CLUSTER_ROOT/report-$BASHPID.tap started=$SECONDS status=0 passed failed skipped planned problem=
  [[ $EDITION == extension ]] || name=$EDITION:$name
  # In the background, so that a signal is handled at once; timeout passes it on to the whole process group.
  timeout -k 60 "${TEST_TIMEOUT:-1200}" "${@:2}" </dev/null >"$output" 2>&1 &
  echo $! >"$output.running"
  wait $! || status=$?
  rm "$output.running"

  read -r passed failed skipped planned < <(tap_totals "$output")
  if ((status == 124)); then
    problem="timed out"
  elif ((status != 0 && failed == 0)); then
    problem="exit status $status"
  elif ((planned < 1)); then
    problem="ended without a plan"
  elif ((planned != passed + failed + skipped)); then
    problem="planned $planned checks"
  fi
  [[ -z $problem ]] || failed=$((failed + 1))
  echo "$passed $failed $skipped $name" >>"$report_totals"

  if ((failed > 0)); then
    printf 'FAIL %s (%d of %d failed%s)\n' "$name" "$failed" $((passed + failed)) "${problem:+, $problem}"
  else
    printf 'ok   %s (%d in %d s)\n' "$name" "$passed" $((SECONDS - started))
  fi
  if [[ -n ${VERBOSE:-} ]]; then
    sed 's/^/       /' "$output"
  elif ((failed > 0)); then
    sed '/^ok /d; s/^/       /' "$output"
  else
    sed -n '/^ok .*# skip/I s/^/       /p' "$output"
  fi
}

# in_parallel COMMAND...: start a command that calls report, once fewer than JOBS of them are running.
in_parallel() {
  while (($(jobs -pr | wc -l) >= ${JOBS:-$(nproc)})); do wait -n || true; done
  (
    trap '(($? == 0)) || echo "0 1 0 $*" >>"$report_totals"' EXIT
    "$@"
  ) &
}

# report_done: print the totals and exit, with status 1 if anything failed or nothing ran.
report_done() {
  wait
  echo
  awk '{ passed += $1; failed += $2; skipped += $3 }
       $2 > 0 { $1 = $2 = $3 = ""; print "failed:" substr($0, 3) }
       END { if (skipped) print skipped, "skipped"
             print passed + 0, "passed,", failed + 0, "failed"
             exit failed > 0 || passed + skipped == 0 }' "$report_totals"
  exit
}

report_interrupt() {
  local running pid
  running=$(cat "$CLUSTER_ROOT"/report-*.running 2>/dev/null </dev/null)
  for pid in $(jobs -pr) $running; do kill "$pid" 2>/dev/null; done
  for pid in $running; do wait_until 90 process_gone "$pid"; done
}
at_exit report_interrupt
