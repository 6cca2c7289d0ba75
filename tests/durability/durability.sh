#!/usr/bin/env bash
# purse.flush_after_unlock lets others see an order before it is durable. Nobody may be told of it until it is.
# A hot wallet's WAL is held back, from the disk or from a synchronous standby, and then the server is killed.
# ROUNDS=N repeats both.
set -euo pipefail
# shellcheck source=tests/lib/faults.sh
source "$(dirname "$0")/../lib/faults.sh"

witness=$(cmake_program purse_witness)
wallets=0

version_on() { cluster_sql "$1" "SELECT version FROM purse.wallets WHERE user_id = '$wallet'"; }

# start_rush NAME
start_rush() {
  wallet=hot$((++wallets))
  cluster_psql "$1" -o /dev/null -c "SELECT purse.unsubscribe('witness')" -c "SELECT purse.subscribe('witness')" \
    -c "SELECT credit_wallet('$wallet'::text, 1000000000, '$wallet')"
  cluster_use "$1"
  "$witness" "$wallet" >"$CLUSTER_ROOT/told" &
  witness_pid=$!
  at_exit end_process "$witness_pid"
  wait_until 120 cluster_true "$1" "SELECT version > 500 FROM purse.wallets WHERE user_id = '$wallet'"
}

# add_late_order PRIMARY: the orders that wait for the standby may all have been sent to it already. This one was not.
add_late_order() {
  cluster_sql "$1" "SELECT place_order('$wallet'::text, 1, 'late', 'hash')" >/dev/null 2>&1 &
  wait_until 120 cluster_true "$1" "SELECT true FROM purse.requests WHERE idem_key = 'late'"
  sleep 0.3 # as in await_waiter
}

# check_survivor NAME EVENT: compare what the clients were told with what this server has.
check_survivor() {
  local survived way answers told
  wait "$witness_pid"
  survived=$(version_on "$1")
  tap_note "the wallet came back at version $survived"
  while read -r way answers told; do
    tap_ok "$2 loses nothing that $way told of" test "$answers" -gt 0 -a "$told" -le "$survived"
    tap_note "$way: $answers answers, up to version $told"
  done <"$CLUSTER_ROOT/told"
  tap_is "the books reconcile after $2" "$(cluster_sql "$1" "SELECT * FROM purse.reconcile()")" ""
}

# Without the late flush no order is visible before it is durable, and the checks above would prove nothing.
check_orders_were_at_risk() {
  tap_ok "orders that nobody was told of were visible, and are gone" test "$visible" -gt "$(version_on "$1")"
  tap_note "a plain SELECT had seen version $visible"
}

for ((round = 0; round < ${ROUNDS:-1}; round++)); do
  create_server primary
  cluster_stop primary
  start_with_disk_faults primary

  start_rush primary
  stall_wal primary
  visible=$(version_on primary)
  cluster_kill primary
  mend_disk primary
  cluster_start primary
  check_survivor primary "a crash"
  check_orders_were_at_risk primary

  add_synchronous_standby standby primary
  start_rush primary
  stall_standby primary
  add_late_order primary
  visible=$(version_on primary)
  cluster_kill primary
  cluster_promote standby
  check_survivor standby "a failover"
  check_orders_were_at_risk standby

  cluster_remove primary
  cluster_remove standby
done
tap_done
