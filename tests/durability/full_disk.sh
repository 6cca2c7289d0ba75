#!/usr/bin/env bash
# The seeded workload while writes fail with ENOSPC: to the tables, which is an error, and to the WAL, which stops
# the server.
# Slow: runs in make test-full.
set -euo pipefail
# shellcheck source=tests/lib/faults.sh
source "$(dirname "$0")/../lib/faults.sh"

logged() { grep -c "$1.*No space left on device" "$(cluster_log main)" || true; }
# shellcheck disable=SC2317 # wait_until calls it
has_logged() { (($(logged "$1") >= $2)) || process_gone "$workload_pid"; }

create_server main "restart_after_crash = off"
cluster_stop main
start_with_disk_faults main
start_workload "$(cluster_conninfo main)"

for ((round = 1; round <= ${ROUNDS:-2}; round++)); do
  await_calls 3
  errors=$(logged ERROR)
  disk_fault main tables_full
  wait_until 300 has_logged ERROR $((errors + 30))
  mend_disk main

  await_calls 3
  if process_gone "$workload_pid"; then break; fi
  postmaster=$(cluster_pid main)
  disk_fault main wal_full
  wait_until 300 process_gone "$postmaster"
  mend_disk main
  start_with_disk_faults main
done
await_calls 3

check_workload "a full disk loses and doubles no acknowledged call, and the books reconcile"
check_workload_met "calls failed for want of space" "errors 53100"
tap_ok "the server stopped for want of space" test "$(logged PANIC)" -gt 0
tap_done
