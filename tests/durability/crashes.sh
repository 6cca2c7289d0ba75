#!/usr/bin/env bash
# The seeded workload through kill -9, in turn of one backend, of the whole server, and of a server whose WAL has
# stalled. ROUNDS=100 is the long run.
# Slow: runs in make test-full.
set -euo pipefail
# shellcheck source=tests/lib/faults.sh
source "$(dirname "$0")/../lib/faults.sh"

rounds=${ROUNDS:-6}

recoveries() { grep -c 'automatic recovery in progress' "$(cluster_log main)" || true; }
# shellcheck disable=SC2317 # wait_until calls it
has_recovered() { (($(recoveries) >= $1)) && cluster_true main "SELECT true"; }

kill_backend() {
  kill -KILL "$(cluster_sql main "SELECT pid FROM pg_stat_activity WHERE application_name = 'workload'
    ORDER BY state <> 'active', random() LIMIT 1")"
}

kill_server() {
  cluster_kill main
  mend_disk main
  start_with_disk_faults main
}

create_server main
cluster_stop main
start_with_disk_faults main
start_workload "$(cluster_conninfo main)" --connections 24

tokens=()
for ((round = 1; round <= rounds; round++)); do
  await_calls $((1 + RANDOM % 5))
  if process_gone "$workload_pid"; then break; fi
  tokens+=("$(lease_token main)")
  case $((round % 3)) in
    1) kill_backend ;;
    2) kill_server ;;
    0)
      stall_wal main
      kill_server
      ;;
  esac
  wait_until 300 has_recovered "$round"
done
tokens+=("$(lease_token main)")
await_calls 2

check_workload "through $rounds crashes no acknowledged call is lost or doubled, and the books reconcile"
tap_is "the server crashed only when it was killed" "$(recoveries)" "$rounds"
check_workload_met "calls were cut off with their outcome unknown" "retried after an unknown outcome"
check_groups_formed main
tap_ok "lease tokens rise across crashes" sort --check --numeric-sort --unique <(printf '%s\n' "${tokens[@]}")
tap_done
