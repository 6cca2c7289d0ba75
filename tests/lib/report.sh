# shellcheck shell=bash
# Runs programs that print TAP, shows one line for each and the whole output of those that fail, and keeps the
# totals. Source it after cluster.sh.

report_passed=0
report_failed=0
report_skipped=0
report_failures=()
report_running=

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
  local name=$1 output=$CLUSTER_ROOT/report.tap started=$SECONDS status=0 passed failed skipped planned problem=
  [[ $EDITION == extension ]] || name=$EDITION:$name
  # In the background, so that a signal is handled at once; timeout passes it on to the whole process group.
  timeout -k 60 "${TEST_TIMEOUT:-1200}" "${@:2}" </dev/null >"$output" 2>&1 &
  report_running=$!
  wait "$report_running" || status=$?
  report_running=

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
  report_passed=$((report_passed + passed))
  report_failed=$((report_failed + failed))
  report_skipped=$((report_skipped + skipped))

  if ((failed > 0)); then
    report_failures+=("$name")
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

# report_done: print the totals and exit, with status 1 if anything failed or nothing ran.
report_done() {
  echo
  ((report_failed == 0)) || printf 'failed: %s\n' "${report_failures[@]}"
  ((report_skipped == 0)) || echo "$report_skipped skipped"
  echo "$report_passed passed, $report_failed failed"
  exit $((report_failed > 0 || report_passed + report_skipped == 0))
}

report_interrupt() {
  [[ -z $report_running ]] || { kill "$report_running" && wait "$report_running"; }
}
at_exit report_interrupt
