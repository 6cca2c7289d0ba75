#!/usr/bin/env bash
# The throwaway servers keep to themselves and go away, and the test runner misses no failure.
set -euo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
cd "$CLUSTER_ROOT"

printf '%s\n' '\echo read .psqlrc' >.psqlrc
tap_is "the caller's PG variables and .psqlrc steer nothing" \
  "$(PGHOST=$CLUSTER_ROOT/none PGDATA=$CLUSTER_ROOT/none PGUSER=none PGSERVICE=none PGOPTIONS='-c work_mem=77MB' \
    PSQLRC=$CLUSTER_ROOT/.psqlrc "$PURSE_ROOT/scripts/with-cluster" psql -Atc "SELECT user, current_setting('work_mem')")" \
  "postgres|4MB"

# A test that starts a server, says where, and then hangs.
cat >hangs.sh <<'EOF'
source scripts/lib/cluster.sh
cluster_create main
libraries=$(cluster_sql main "SELECT setting FROM pg_config WHERE name = 'PKGLIBDIR'")
echo "$(cluster_pid main) $CLUSTER_ROOT $libraries" >"${0%/*}/started"
sleep 600
EOF
"$PURSE_ROOT/tests/run" "$PWD/hangs.sh" >/dev/null &
runner=$!
wait_until 600 test -s started
read -r server root libraries <started
kill "$runner"
wait "$runner" || true
tap_is "the server loads its libraries from a private folder" "${libraries:0:${#root}}" "$root"
tap_ok "stopping the runner stops a test's server" wait_until 60 process_gone "$server"
tap_ok "stopping the runner removes a test's files" test ! -e "$root"

# verdict SCRIPT: the runner's last line and exit status for a test with this text.
verdict() {
  local status=0
  echo "$1" >test.sh
  "$PURSE_ROOT/tests/run" "$PWD/test.sh" >verdict.txt || status=$?
  echo "$(tail -n 1 verdict.txt), status $status"
}
tap_is "a passing test passes" "$(verdict 'echo ok 1; echo 1..1')" "1 passed, 0 failed, status 0"
tap_is "a failed check fails" "$(verdict 'echo ok 1; echo not ok 2; echo 1..2')" "1 passed, 1 failed, status 1"
tap_is "a test that ends early fails" "$(verdict 'echo 1..2; echo ok 1')" "1 passed, 1 failed, status 1"
tap_is "a test without a plan fails" "$(verdict 'echo ok 1')" "1 passed, 1 failed, status 1"
tap_is "a bad exit status fails" "$(verdict 'echo ok 1; echo 1..1; exit 9')" "1 passed, 1 failed, status 1"
tap_is "a test that hangs fails" "$(TEST_TIMEOUT=0.2 verdict 'sleep 600')" "0 passed, 1 failed, status 1"

tap_done
