#!/usr/bin/env bash
# No event is offered that a crash or a failover could take back. Asynchronous commits stand in for the moment in
# which flush_after_unlock has made an order visible but not yet durable.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh

cluster_create main "autovacuum = off"
sql() { cluster_sql main "$1"; }
hasty_credit() {
  PGOPTIONS='-c synchronous_commit=off' sql "BEGIN; SAVEPOINT s; SELECT credit_wallet(1, 1, '$1'); COMMIT" >/dev/null
}
poll="SELECT string_agg(idem_key, ',') FROM purse.poll_events('mail')"
sql "SELECT purse.subscribe('mail')" >/dev/null

# With the WAL writer stopped, only the poll can flush the commit.
kill -STOP "$(sql "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'")"
hasty_credit polled
tap_is "an event is offered" "$(sql "$poll")" polled
hasty_credit unseen
cluster_kill main
cluster_start main
tap_is "it survives a crash that loses the commit after it, and is offered again" "$(sql "$poll")" polled

cluster_standby replica main
cluster_config main "synchronous_standby_names = 'replica'"
cluster_restart main
hasty_credit unreplicated
session_start consumer main "$poll"
tap_ok "a poll waits while the synchronous standby is away" session_waits_on consumer main SyncRep
cluster_start replica
tap_is "and answers once the standby has the event" "$(session_result consumer)" polled,unreplicated

tap_done
