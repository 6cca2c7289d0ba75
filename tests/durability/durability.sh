#!/usr/bin/env bash
# purse.flush_after_unlock makes an order visible before it is durable. Nobody may be told of it until it is.
# A hot wallet's WAL is held back, from the disk or from a synchronous standby, and then the server is killed.
# ROUNDS=100 makes 100 crashes and 100 failovers.
set -euo pipefail
# shellcheck source=tests/lib/faults.sh
source "$(dirname "$0")/../lib/faults.sh"
source tests/lib/peek.sh

witness=$(cmake_program purse_witness)
rounds=${ROUNDS:-1}
wallets=0

# start_rush: returns once every reader has had an answer.
start_rush() {
  wallet=hot$((++wallets))
  cluster_psql "$server" -o /dev/null -c "SELECT purse.unsubscribe('witness')" -c "SELECT purse.subscribe('witness')" \
    -c "SELECT credit_wallet('$wallet'::text, 1000000000, '$wallet')"
  "$witness" "$(cluster_conninfo "$server")" "$wallet" >"$CLUSTER_ROOT/$wallet" &
  witness_pid=$!
  at_exit end_process "$witness_pid"
  wait_until 120 test -s "$CLUSTER_ROOT/$wallet"
}

# The orders that are held back may all have left the server already. This one has not.
add_late_order() {
  heat "$server" "$wallet"
  cluster_sql "$server" "INSERT INTO sales SELECT '$wallet', version FROM place_order('$wallet'::text, 1, '$wallet-late', 'hash')" \
    >/dev/null 2>&1 &
  wait_until 120 peek_true "$server" "SELECT true FROM purse.requests WHERE idem_key = '$wallet-late'"
  sleep 0.3 # as in await_waiter
}

# check_survivor EVENT: compare what the clients were told with what the server has.
check_survivor() {
  local survived at_risk sales_differ way answers told
  wait "$witness_pid"
  IFS='|' read -r survived at_risk sales_differ < <(cluster_sql "$server" "SELECT version,
    NOT EXISTS (SELECT FROM purse.requests WHERE idem_key = '$wallet-late'),
    version < (SELECT max(version) FROM sales WHERE user_id = '$wallet') FROM get_wallet('$wallet'::text)")
  tap_note "the wallet came back at version $survived"
  while read -r answers told way; do
    tap_ok "$1 loses nothing that $way told of" test "$answers" -gt 0 -a "$told" -le "$survived"
    tap_note "$answers answers, up to version $told"
  done < <(tail -n +2 "$CLUSTER_ROOT/$wallet")
  tap_is "no sale is without its order" "$sales_differ" f
  # Otherwise the checks above would prove nothing.
  tap_is "an order that was visible is gone" "$at_risk" t
}

server=first
create_server $server "purse.lock_wait = '1min'" "shared_buffers = 32MB" "wal_buffers = 4MB"
cluster_sql $server "CREATE TABLE sales (user_id text, version bigint, picked boolean, PRIMARY KEY (user_id, version))"
cluster_stop $server
start_with_disk_faults $server

for ((round = 0; round < rounds; round++)); do
  start_rush
  stall_wal $server
  add_late_order
  cluster_kill $server
  mend_disk $server
  start_with_disk_faults $server
  check_survivor "a crash"
done

# Only with this setting does a sale flush late when there is a standby.
cluster_config $server "purse.flush_after_unlock = always"
for ((round = 0; round < rounds; round++)); do
  standby=standby$round
  add_synchronous_standby $standby "$server"
  start_rush
  stall_standby "$server"
  add_late_order
  cluster_kill "$server"
  cluster_remove "$server"
  server=$standby
  cluster_config $server "synchronous_standby_names = ''"
  cluster_reload $server
  cluster_promote $server
  check_survivor "a failover"
done
tap_is "the books reconcile" "$(cluster_sql "$server" "SELECT * FROM purse.reconcile()")" ""
tap_done
