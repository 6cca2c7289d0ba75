#!/usr/bin/env bash
# A dump of sharded books goes into another cluster as docs/backup.md describes, or by way of a single server. Either
# way the new workers give out none of the restored ids.
set -euo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"

# top_up DATABASE PREFIX KEY_FORMAT: a routed credit for each of 12 users with that prefix, who are on both workers.
top_up() {
  cluster_psql coordinator -U shop -d "$1" 2>&1 <<SQL | sort -u
SELECT format('SELECT status FROM credit_wallet(%L, 10, %L)', '$2' || n, format('$3', n))
FROM generate_series(1, 12) n \gexec
SQL
}

dump() { pg_dump --format=custom --file="$CLUSTER_ROOT/dump"; }
restore() { quietly pg_restore --exit-on-error --dbname="$1" "${@:2}" "$CLUSTER_ROOT/dump"; }
distribute() { quietly cluster_sql coordinator "SELECT purse.distribute()" "$1"; }
journal() { cluster_sql coordinator "SELECT * FROM purse.journal ORDER BY id" "$1"; }

create_database() {
  local node
  for node in coordinator worker1 worker2; do quietly cluster_sql "$node" "CREATE DATABASE $1"; done
  citus_join "$1" coordinator worker1 worker2
}

# carries_on DATABASE
carries_on() {
  tap_is "$1_has_the_journal" "$(journal "$1")" "$(journal postgres)"
  tap_is "$1_takes_calls" "$(top_up "$1" new "new-%s")" ok
  tap_is "$1_gives_new_ids_on_both_workers" "$(cluster_sql coordinator "
    SELECT count(*) - count(DISTINCT id), count(DISTINCT id >> 48) FROM (SELECT id FROM purse.entry OFFSET 0) e" "$1")" "0|2"
  tap_is "$1_reconciles" "$(cluster_sql coordinator "SELECT * FROM purse.reconcile()" "$1")" ""
}

citus_cluster "citus.shard_count = 4"
cluster_use coordinator
distribute postgres
quietly cluster_sql coordinator "CREATE ROLE shop LOGIN; SELECT purse.grant_access('shop', 'app')"

tap_is the_original_has_a_key_for_each_user "$(top_up postgres old "old-%s")" ok
dump
create_database sharded_later
restore sharded_later
distribute sharded_later
carries_on sharded_later

tap_is the_original_has_a_key_that_users_share "$(top_up postgres old shared)" ok
dump
create_database sharded_first
restore sharded_first --section=pre-data
distribute sharded_first
restore sharded_first --section=data --section=post-data
distribute sharded_first
carries_on sharded_first
tap_done
