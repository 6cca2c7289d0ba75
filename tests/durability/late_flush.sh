#!/usr/bin/env bash
# Which transactions flush late. One that notifies never does, so no listener hears of an order before it is durable.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh

cluster_create main
cluster_sql main "SELECT credit_wallet('ann', 1000, 'ann')" >/dev/null
cluster_sql main "CREATE TABLE shipments (idem_key text)"
cluster_sql main "ALTER SYSTEM SET synchronous_standby_names = 'absent'"
cluster_restart main

# visible_before_durable KEY STATEMENT: 1 if the order can be seen while its commit waits for the standby.
visible_before_durable() {
  # Stale calls make the wallet hot, and only then do its orders flush late.
  cluster_psql main -o /dev/null -c "SET synchronous_commit = local" \
    -c "SELECT count(place_order('ann', 1, 'stale-' || i, 'h', expected_version => 0)) FROM generate_series(1, 30) i"
  session_start "$1" main "BEGIN; SELECT place_order('ann', 1, '$1', 'h'); $2; COMMIT;"
  session_waits_on "$1" main SyncRep
  cluster_sql main "SELECT count(*) FROM purse.requests WHERE idem_key = '$1'"
  cluster_sql main "SELECT pg_cancel_backend($(session_pid "$1" main))" >/dev/null
  session_result "$1" >/dev/null
}

tap_is "an order on a hot wallet flushes late" "$(visible_before_durable plain "SELECT 1")" 1
tap_is "but not with NOTIFY" "$(visible_before_durable statement "NOTIFY orders")" 0
tap_is "nor with pg_notify" "$(visible_before_durable function "SELECT pg_notify('orders', '')")" 0
ship="INSERT INTO shipments VALUES ('k')"
always="SET LOCAL purse.flush_after_unlock = always"
tap_is "nor with a write to another table" "$(visible_before_durable write "$ship")" 0
tap_is "unless the setting is always" "$(visible_before_durable always "$always; $ship")" 1
tap_is "which still yields to NOTIFY" "$(visible_before_durable both "$always; $ship; NOTIFY orders")" 0
tap_is "the setting takes a boolean as before" \
  "$(cluster_sql main "SET purse.flush_after_unlock = false; SHOW purse.flush_after_unlock")" off
tap_done
