# shellcheck shell=bash
# Prints test results as TAP. A failed check does not end the script; tap_done does, and must come last, since a
# script that ends without it counts as failed. Call the checks from the main shell, not from a pipeline.

tap_count=0
tap_failures=0

# tap_note TEXT: print a comment, of any number of lines.
tap_note() {
  printf '# %s\n' "${*//$'\n'/$'\n# '}"
}

# tap_pass NAME
tap_pass() {
  echo "ok $((++tap_count)) - $1"
}

# tap_fail NAME [DETAIL...]
tap_fail() {
  echo "not ok $((++tap_count)) - $1"
  tap_failures=$((tap_failures + 1))
  local detail
  for detail in "${@:2}"; do tap_note "$detail"; done
}

# tap_skip NAME REASON
tap_skip() {
  echo "ok $((++tap_count)) - $1 # SKIP $2"
}

# tap_is NAME GOT EXPECTED
tap_is() {
  if [[ $2 == "$3" ]]; then tap_pass "$1"; else tap_fail "$1" "     got: $2" "expected: $3"; fi
}

# tap_like NAME GOT REGEX
tap_like() {
  if [[ $2 =~ $3 ]]; then tap_pass "$1"; else tap_fail "$1" "     got: $2" "expected to match: $3"; fi
}

# tap_ok NAME COMMAND...: passes if the command succeeds. It runs in a subshell; its output shows on failure.
tap_ok() {
  local output
  if output=$("${@:2}" 2>&1); then tap_pass "$1"; else tap_fail "$1" "failed: ${*:2}" "$output"; fi
}

# tap_done: print the plan and exit, with status 1 if a check failed.
tap_done() {
  echo "1..$tap_count"
  exit $((tap_failures > 0))
}
