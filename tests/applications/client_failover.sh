#!/usr/bin/env bash
# The client under load, through a restart, a crash and the promotion of a synchronous standby.
# tests/client/load.cpp audits what every call was told.
set -euo pipefail
source scripts/lib/cluster.sh
source scripts/lib/cmake.sh
source tests/lib/tap.sh

program=$(cmake_program client_load)
cluster_create primary
cluster_standby standby primary
cluster_start standby
cluster_config primary "synchronous_standby_names = 'standby'"
cluster_reload primary
wait_until 60 cluster_true primary "SELECT sync_state = 'sync' FROM pg_stat_replication"

# The standby comes first, so the client has to pass it over until it is promoted.
both="host=127.0.0.1,127.0.0.1 port=$(cluster_port standby),$(cluster_port primary) user=postgres dbname=postgres"
"$program" "$both" "$(cluster_conninfo standby)" >"$CLUSTER_ROOT/load.out" 2>&1 &
load=$!
at_exit eval "process_gone $load || kill -KILL $load"

# orders_flow SERVER: wait until each of the five kinds of call has placed new orders there.
# shellcheck disable=SC2317 # tap_ok calls it
orders_flow() {
  local since
  since=$(cluster_sql "$1" "SELECT clock_timestamp()")
  wait_until 60 cluster_true "$1" "SELECT count(*) = 5 FROM (
    SELECT FROM purse.orders WHERE created_at > '$since' GROUP BY user_id HAVING count(*) >= 10) AS flowing"
}

tap_ok "orders reach the primary, though the standby is named first" orders_flow primary
cluster_restart primary
tap_ok "orders resume after a restart" orders_flow primary
cluster_kill primary
cluster_start primary
tap_ok "orders resume after a crash" orders_flow primary
cluster_kill primary
cluster_promote standby
tap_ok "orders move over to the promoted standby" orders_flow standby

kill -TERM $load
status=0
wait $load || status=$?
tap_note "$(cat "$CLUSTER_ROOT/load.out")"
tap_is "every call ended by its deadline, and the books agree with what it was told" $status 0
tap_done
