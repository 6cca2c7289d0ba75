#!/usr/bin/env bash
# A lease stays held, and tokens keep rising, across a crash, a dump and restore, and a failover.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh

cluster_create main "autovacuum = off"

# survives WHAT CLUSTER [DATABASE]: $token still holds "a" there, and its successor is above $highest.
survives() {
  tap_is "a lease is still held after $1" "$(cluster_sql "$2" "SELECT purse.acquire_lease('{a}', '0') IS NULL,
    purse.release_lease($token)" "${3:-}")" "t|t"
  tap_is "tokens rise after $1" "$(cluster_sql "$2" "SELECT purse.acquire_lease('{a}', '0', '1 us') > $highest" "${3:-}")" t
}

# Takes "a" for good, and then a higher token that leaves no row behind.
take_leases() {
  token=$(cluster_sql main "SELECT purse.acquire_lease('{a}', '0', '1 hour')")
  highest=$(cluster_sql main "SELECT purse.acquire_lease('{b}')")
  cluster_sql main "SELECT purse.release_lease($highest)" >/dev/null
}

# With the WAL writer stopped, nothing but the call itself flushes an asynchronous commit.
kill -STOP "$(cluster_sql main "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'")"
token=$(PGOPTIONS='-c synchronous_commit=off' cluster_sql main "SELECT purse.acquire_lease('{a}', '0', '1 hour')")
highest=$token
cluster_kill main
cluster_start main
survives "a crash, even with synchronous_commit off" main

take_leases
cluster_sql main "CREATE DATABASE restored"
"$(cluster_bin main)/pg_dump" "$(cluster_conninfo main)" | cluster_psql main -d restored >/dev/null
survives "a dump and restore" main restored
cluster_sql main "SELECT purse.release_lease($token)" >/dev/null

cluster_standby replica main
cluster_start replica
cluster_config main "synchronous_standby_names = 'replica'" "synchronous_commit = remote_apply"
cluster_reload main
wait_until 60 cluster_true main "SELECT sync_state = 'sync' FROM pg_stat_replication"
take_leases
tap_is "a standby lists leases" "$(cluster_sql replica "SELECT token FROM purse.leases")" "$token"
for call in "acquire_lease('{c}')" "renew_lease($token, '1 s')" "release_lease($token)" "pin_lease($token)"; do
  tap_like "a standby refuses ${call%%(*}" "$(cluster_psql replica -v VERBOSITY=sqlstate -c "SELECT purse.$call" 2>&1)" 25006
done
cluster_kill main
cluster_promote replica
survives "a failover to a synchronous standby" replica

tap_done
