#!/usr/bin/env bash
# A database that a real release sharded carries on: after one ALTER EXTENSION
# on the coordinator, and from its dump. Every node and shard then looks as if this release had sharded it.
set -euo pipefail
source tests/lib/citus.sh
source tests/lib/released.sh

nodes=(coordinator worker1 worker2)
ask() { cluster_psql coordinator -d "$1" -f - <<<"$2" 2>&1; }

create_database() {
  local node
  for node in "${nodes[@]}"; do quietly cluster_sql "$node" "CREATE DATABASE $1"; done
  citus_join "$1" "${nodes[@]}"
}

create_sharded() {
  create_database "$1" && quietly cluster_psql coordinator -d "$1" -c "CREATE EXTENSION pg_purse" -c "SELECT purse.distribute()"
}

versions() {
  local node
  for node in "${nodes[@]}"; do
    cluster_sql "$node" "SELECT extversion FROM pg_extension WHERE extname = 'pg_purse'" "$1"
  done | xargs
}

CITUS_PROGRAMS=$(released_postgres)
for node in "${nodes[@]}"; do citus_node "$node" "citus.shard_count = 4" "fsync = off"; done
cluster_use coordinator
create_sharded reference
play coordinator reference roles
create_sharded late
for database in reference late; do fill coordinator $database; done
# This one was in use before it had Citus.
for node in "${nodes[@]}"; do quietly cluster_sql "$node" "CREATE DATABASE early"; done
ask early "CREATE EXTENSION pg_purse"
fill coordinator early
citus_join early "${nodes[@]}"
quietly ask early "SELECT purse.distribute()"
pg_dump --format=custom --file="$CLUSTER_ROOT/dump" early
learn_from coordinator reference
quietly ask late "ALTER TABLE purse.entry ADD shelf bigint DEFAULT 7"
quietly ask late "CREATE INDEX dba_index ON purse.entry (shelf)"

install_this_release "${nodes[@]}"
create_sharded fresh
version=$(ask fresh "SELECT purse.version()")

warned=${update_warning:+psql:<stdin>:1: $update_warning}
check_refuses coordinator late "before ALTER EXTENSION"
tap_is "an update that is rolled back leaves every node as it was" \
  "$(ask late "BEGIN; ALTER EXTENSION pg_purse UPDATE; ROLLBACK" && versions late)" \
  "$warned$RELEASED_VERSION $RELEASED_VERSION $RELEASED_VERSION"
tap_is "an update can share its transaction with grant_access" \
  "$(ask late "BEGIN; ALTER EXTENSION pg_purse UPDATE; SELECT FROM purse.grant_access('shop', 'app'); COMMIT" &&
    versions late)" "$warned$version $version $version"
check_carries_on coordinator late "with ids from the workers' ranges"
tap_is "the DBA's column is left alone" "$(ask late "SELECT DISTINCT shelf FROM purse.entry")" 7

tap_is "ALTER EXTENSION on the coordinator updates every node" \
  "$(ask early "ALTER EXTENSION pg_purse UPDATE" && versions early)" "$warned$version $version $version"
check_carries_on coordinator early "after ALTER EXTENSION"

create_database restored
copied early restored
quietly pg_restore --exit-on-error --dbname=restored --section=pre-data "$CLUSTER_ROOT/dump"
quietly ask restored "SELECT purse.distribute()"
quietly pg_restore --exit-on-error --dbname=restored --section=data --section=post-data "$CLUSTER_ROOT/dump"
quietly ask restored "SELECT purse.distribute()"
check_carries_on coordinator restored "from $RELEASED_VERSION's dump"

tap_is "a new verb granted in the update's transaction is routed to the user's worker" "$(ask late "
  SELECT FROM purse.reset_stats();
  SET ROLE shop;
  SELECT status FROM grant_credit('$(citus_user_on coordinator worker2 user late)', 1, 'routed');" &&
  cluster_sql worker2 "SELECT verb, calls FROM purse.local_stats()" late)" $'ok\ngrant_credit|1'
check_new_verbs coordinator early "after ALTER EXTENSION"
check_new_verbs coordinator late "with ids from the workers' ranges"
check_new_verbs coordinator restored "from $RELEASED_VERSION's dump"

quietly play coordinator fresh access
for node in "${nodes[@]}"; do
  same "the $node has the schema of a fresh installation" "$(play "$node" early schema)" "$(play "$node" fresh schema)"
  same "and the same shards and routes" "$(play "$node" early shards)" "$(play "$node" fresh shards)"
done
tap_done
