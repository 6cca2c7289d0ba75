# shellcheck shell=bash
# Throwaway Citus clusters on loopback, from the Citus that is installed in the PostgreSQL of PG_CONFIG.
# Sourcing this file sources scripts/lib/cluster.sh, and ends the script if there is no Citus.

# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/cluster.sh"

if [[ ! -e $("$PG_CONFIG" --sharedir)/extension/citus.control ]]; then
  echo "Citus is not installed in the PostgreSQL of $PG_CONFIG." >&2
  echo "Install Citus 13 there, or set PG_CONFIG to a PostgreSQL that has it." >&2
  exit 1
fi

# citus_node NAME [CONFIG_LINE...]: a running server with Citus and pg_purse preloaded. It runs the programs in
# CITUS_PROGRAMS, if that is set.
citus_node() {
  if [[ -n ${CITUS_PROGRAMS:-} ]]; then cluster_initdb "$1" "$CITUS_PROGRAMS"; else cluster_init "$1"; fi &&
    cluster_config "$1" "shared_preload_libraries = 'citus,pg_purse'" "wal_level = logical" \
      "citus.enable_statistics_collection = off" "citus.node_conninfo = 'sslmode=disable'" \
      "citus.local_hostname = '127.0.0.1'" "citus.recover_2pc_interval = '1s'" \
      "max_connections = 300" "max_prepared_transactions = 300" "${@:2}" &&
    cluster_start "$1"
}

# citus_add_worker COORDINATOR WORKER [DATABASE]
citus_add_worker() {
  cluster_sql "$2" "CREATE EXTENSION IF NOT EXISTS citus" "${3:-}" &&
    quietly cluster_sql "$1" "SELECT citus_add_node('127.0.0.1', $(cluster_port "$2"))" "${3:-}"
}

# citus_join DATABASE COORDINATOR WORKER...: make a cluster of a database that exists on all these nodes.
citus_join() {
  local worker
  quietly cluster_psql "$2" -d "$1" -c "CREATE EXTENSION citus" \
    -c "SELECT citus_set_coordinator_host('127.0.0.1', $(cluster_port "$2"))" || return
  for worker in "${@:3}"; do citus_add_worker "$2" "$worker" "$1" || return; done
}

# citus_user_on COORDINATOR WORKER PREFIX [DATABASE]: print a user id with that prefix whose shard is on that worker.
citus_user_on() {
  cluster_sql "$1" "SELECT '$3' || n FROM generate_series(1, 1000) n
                    JOIN pg_dist_shard_placement
                      ON shardid = get_shard_id_for_distribution_column('purse.wallet', '$3' || n)
                    WHERE nodeport = $(cluster_port "$2") ORDER BY n LIMIT 1" "${4:-}"
}

# citus_cluster [CONFIG_LINE...]: the nodes coordinator, worker1 and worker2, with pg_purse not yet distributed.
citus_cluster() {
  local node
  for node in coordinator worker1 worker2; do citus_node "$node" "$@" || return; done
  citus_join postgres coordinator worker1 worker2 && cluster_sql coordinator "CREATE EXTENSION pg_purse"
}

# citus_move USER WORKER [force_logical|block_writes]: move the shard that holds this user, on citus_cluster's nodes.
citus_move() {
  quietly cluster_sql coordinator "
    SELECT citus_move_shard_placement(shardid, nodename, nodeport, '127.0.0.1', $(cluster_port "$2"),
                                      '${3:-force_logical}')
    FROM pg_dist_shard_placement WHERE shardid = get_shard_id_for_distribution_column('purse.wallet', '$1')"
}

# sql STATEMENTS [ROLE]: what the coordinator answers, errors included.
sql() {
  cluster_psql coordinator -U "${2:-postgres}" -v VERBOSITY=verbose -f - <<<"$1" 2>&1 || true
}

# repeat_the_api: two updates that change no table, to another version and back to the library's.
repeat_the_api() {
  local folder update
  folder=$("$(cluster_bin coordinator)/pg_config" --sharedir)/extension
  for update in "$(purse_version)--next" "next--$(purse_version)"; do
    "$PURSE_ROOT/scripts/join-sql" api | install -m 644 /dev/stdin "$folder/pg_purse--$update.sql" &&
      cluster_sql coordinator "ALTER EXTENSION pg_purse UPDATE TO '${update#*--}'" || return
  done
}

# hold_open NAME STATEMENTS: run these in a transaction on the coordinator, which stays open until `finish NAME`.
hold_open() {
  mkfifo "$CLUSTER_ROOT/$1.input"
  { echo "BEGIN; $2; SELECT 'held';" && timeout 300 cat "$CLUSTER_ROOT/$1.input"; } |
    cluster_psql coordinator >"$CLUSTER_ROOT/$1.output" 2>&1 &
  wait_until 60 grep -qs '^held$' "$CLUSTER_ROOT/$1.output"
}

# finish NAME COMMIT|ROLLBACK
finish() {
  echo "$2; SELECT 'finished';" >"$CLUSTER_ROOT/$1.input"
  wait_until 60 grep -qs '^finished$' "$CLUSTER_ROOT/$1.output"
}

someone_waits_on() { cluster_true "$1" "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"; }
