#!/usr/bin/env bash
# The seeded workload in a sandbox, where years go by and purse.prune runs beside the calls.
# Slow: runs in make test-full.
set -euo pipefail
# shellcheck source=tests/lib/faults.sh
source "$(dirname "$0")/../lib/faults.sh"

create_server main
start_workload "$(cluster_conninfo main)" --sandbox
await_calls 150
check_workload "every receipt follows the contract across prunes, and the books reconcile"
check_workload_met "entries were pruned" "pruned entries"
check_workload_met "pruned keys were sent again" "retries with a pruned key"
check_workload_met "pruned orders were named" "calls on a pruned order"
check_workload_met "pruned credits were named" "calls on a pruned credit"
check_workload_met "the refs of old orders still guarded" "duplicates of an order from before a cut"
check_workload_met "periods started at the end of short months" "periods that start at the end of a short month"
check_workload_met "and spanned changes of daylight saving" "periods with a change of daylight saving"
tap_done
