#!/usr/bin/env bash
# The seeded workload and its audit on sharded books: undisturbed, through shard moves, and through a killed worker.
# SEED picks the first seed.
set -euo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=scripts/lib/cmake.sh
source "$PURSE_ROOT/scripts/lib/cmake.sh"

workload=$(cmake_program purse_workload)
output=$CLUSTER_ROOT/workload.log
seed=$((${SEED:-$RANDOM} - 1))
running=

# shellcheck disable=SC2317 # called through at_exit
stop_workload() { [[ -z $running ]] || kill -KILL "$running"; }
at_exit stop_workload

# start_workload [OPTION...]
start_workload() {
  : >"$output"
  seed=$((seed + 1))
  "$workload" --connect "$(cluster_conninfo coordinator)" --seed "$seed" --operations 1000000000 \
    --connections 6 --keys-per-user --no-two-phase --progress "$@" >>"$output" 2>&1 &
  running=$!
}

hundreds_done() { grep -c '^calls ' "$output" || true; }
# shellcheck disable=SC2317 # called through wait_until
has_done() { (($(hundreds_done) >= $1)) || process_gone "$running"; }
await_hundreds() { wait_until 300 has_done $(($(hundreds_done) + $1)); }

# audit PROMISE
audit() {
  local status=0
  kill -TERM "$running" 2>/dev/null || true
  wait "$running" || status=$?
  running=
  tap_is "$1" "$status" 0
  tap_note "$(grep -v '^calls ' "$output")"
}

# The workload's transactions lock wallets in any order, and Citus looks for deadlocks at this pace.
citus_cluster "citus.shard_count = 8" "deadlock_timeout = '50ms'"
quietly cluster_sql coordinator "SELECT purse.distribute()"

start_workload
await_hundreds 30
audit the_workload_passes_its_audit

start_workload
await_hundreds 3
for mode in force_logical block_writes; do
  user=$(sql "SELECT user_id FROM purse.wallet WHERE user_id LIKE 'seed$seed-%' ORDER BY version DESC LIMIT 1")
  port=$(sql "SELECT nodeport FROM pg_dist_shard_placement
              WHERE shardid = get_shard_id_for_distribution_column('purse.wallet', '$user')")
  if [[ $port == "$(cluster_port worker1)" ]]; then target=worker2; else target=worker1; fi
  # A move can be picked as a deadlock's victim, and is then safe to repeat.
  tap_ok "the_busiest_shard_moves_by_$mode" wait_until 240 citus_move "$user" "$target" "$mode"
  await_hundreds 3
done
audit nothing_is_lost_or_doubled_through_shard_moves

start_workload --tolerate XX000 # which is how Citus reports some lost connections
for worker in worker1 worker2; do
  await_hundreds 5
  cluster_kill "$worker"
  cluster_start "$worker"
done
await_hundreds 5
audit nothing_is_lost_or_doubled_through_a_killed_worker
tap_like the_kills_were_felt "$(<"$output")" 'errors (08|57P|XX000)'
tap_done
