#!/usr/bin/env bash
# The extension's line for a lease, on a server that does not preload pg_purse. Waits and lifetimes are an hour
# long wherever something else must end them, so a missed wake-up fails the test instead of slowing it.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh

cluster_create main "shared_preload_libraries = ''"
sql() { cluster_sql main "$1"; }
acquire() { echo "SELECT purse.acquire_lease('{$1}', '${2:-1 hour}', '1 hour')"; }

# shellcheck disable=SC2317 # called through wait_until
sleeps_for_a_second() {
  local before
  before=$(grep ctxt_switches "/proc/$1/status")
  sleep 1
  [[ $(grep ctxt_switches "/proc/$1/status") == "$before" ]]
}

token=$(sql "$(acquire a)")
session_start first main "$(acquire a)"
session_waits_on first main Extension
session_start second main "SET default_transaction_isolation = serializable; $(acquire a)"
session_waits_on second main advisory

tap_ok "a waiter does not poll" wait_until 20 sleeps_for_a_second "$(session_pid first main)"
tap_is "a wait in the queue ends with NULL" "$(sql "$(acquire a '50 ms') IS NULL")" t

sql "SELECT purse.release_lease($token)" >/dev/null
tap_is "a release wakes the waiter that came first" "$(session_result first)" $((token + 1))
session_waits_on second main Extension
sql "SELECT purse.renew_lease($token + 1, '200 ms')" >/dev/null
tap_is "an expiry wakes the next, at SERIALIZABLE too" "$(session_result second)" $((token + 2))

session_start both main "$(acquire a,0free)"
session_waits_on both main Extension
tap_is "a waiter keeps none of its other names from others" "$(sql "$(acquire 0free 0) > 0")" t
session_start behind main "SET default_transaction_isolation = serializable; $(acquire a) > 0"
session_waits_on behind main advisory
sql "SELECT pg_cancel_backend($(session_pid both main))" >/dev/null
tap_like "a waiter can be cancelled" "$(session_result both)" 57014
session_start releaser main "SET default_transaction_isolation = serializable; SELECT purse.release_lease($token + 2)"
tap_is "and the one behind it takes its place" "$(session_result behind)" t

tap_done
