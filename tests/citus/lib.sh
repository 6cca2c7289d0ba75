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

# citus_node NAME [CONFIG_LINE...]: a running server with Citus and pg_purse preloaded.
citus_node() {
  # Citus turns TLS on in a new server unless it has an ssl_ciphers or an sslmode of its own.
  cluster_init "$1" &&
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

# citus_user_on COORDINATOR WORKER PREFIX: print a user id with that prefix whose shard is on that worker.
citus_user_on() {
  cluster_sql "$1" "SELECT '$3' || n FROM generate_series(1, 1000) n
                    JOIN pg_dist_shard_placement
                      ON shardid = get_shard_id_for_distribution_column('purse.wallet', '$3' || n)
                    WHERE nodeport = $(cluster_port "$2") ORDER BY n LIMIT 1"
}
