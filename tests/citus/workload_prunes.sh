#!/usr/bin/env bash
# The seeded workload on sharded books in a sandbox, with purse.prune beside the calls. SEED picks the seed.
set -euo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=scripts/lib/cmake.sh
source "$PURSE_ROOT/scripts/lib/cmake.sh"

workload=$(cmake_program purse_workload)
citus_cluster "citus.shard_count = 4" "deadlock_timeout = '50ms'"
quietly cluster_sql coordinator "SELECT purse.distribute()"

status=0
output=$("$workload" --connect "$(cluster_conninfo coordinator)" --seed "${SEED:-$RANDOM}" --operations 6000 \
  --connections 6 --keys-per-user --no-two-phase --sandbox 2>&1) || status=$?
tap_is the_workload_passes_its_audit_across_prunes "$status" 0
tap_note "$output"
for met in 'retries with a pruned key' 'calls on a pruned order'; do
  tap_like "it met $met" "$output" "$met: "
done
tap_done
