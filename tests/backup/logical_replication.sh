#!/usr/bin/env bash
# The move to another server that docs/backup.md describes: logical replication under load, then the cut-over.
# Slow: runs in make test-full.
set -euo pipefail
# shellcheck source=tests/lib/copies.sh
source "$(dirname "$0")/../lib/copies.sh"

cut_over() {
  cluster_sql original "SELECT purse.cutover_script()" | cluster_psql copy --single-transaction -o /dev/null -f -
}

create_server original "wal_level = logical"
create_server copy "wal_retrieve_retry_interval = 100ms"
create_roles copy
fill original

cluster_sql original "CREATE PUBLICATION purse FOR TABLES IN SCHEMA purse"
quietly cluster_sql copy "CREATE SUBSCRIPTION purse CONNECTION '$(cluster_conninfo original)' PUBLICATION purse"
wait_until 300 cluster_true copy "SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel"
await_calls 5

cluster_sql copy "ALTER SUBSCRIPTION purse DISABLE"
wait_until 120 cluster_true original "SELECT NOT active FROM pg_replication_slots WHERE slot_name = 'purse'"
await_calls 2
finish_filling original
tap_like "the cut-over refuses a replica that is behind" "$(cut_over 2>&1 || true)" "is not level"

cluster_sql copy "ALTER SUBSCRIPTION purse ENABLE"
end=$(cluster_sql original "SELECT pg_current_wal_lsn()")
wait_until 300 cluster_true original \
  "SELECT confirmed_flush_lsn >= '$end' FROM pg_replication_slots WHERE slot_name = 'purse'"
tap_is "replication alone brings no grants" "$(sqlstate_of copy "SET ROLE shop; SELECT get_wallet('ann')")" 42501
tap_is "replication alone moves no sequence" \
  "$(cluster_sql copy "SELECT e.is_called OR t.is_called FROM purse.entry_id e, purse.lease_token t")" f

tap_ok "the cut-over succeeds" cut_over
tap_ok "it is safe to repeat" cut_over
quietly cluster_sql copy "DROP SUBSCRIPTION purse"
check_copy copy
tap_done
