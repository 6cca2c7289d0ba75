#!/usr/bin/env bash
# A call on sharded books means what it would on one server, whatever the caller's session and statement.
set -euo pipefail
# shellcheck source=tests/citus/lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/lib/tap.sh
source "$PURSE_ROOT/scripts/lib/tap.sh"

# expiry_of USER SETTINGS STATEMENT: run the statement, which credits that user, and print the expiry in UTC.
expiry_of() {
  sql "$2; $3" | grep -v '^(ok,' || true
  sql "SELECT expires_at FROM purse.credits WHERE user_id = '$1'"
}

# keeps_its_promises WHEN
keeps_its_promises() {
  local day_first="SET DateStyle = 'SQL, DMY'"
  tap_is "a_call_in_a_transaction_keeps_day_and_month_$1" \
    "$(expiry_of "ann_$1" "$day_first" "BEGIN; SELECT credit_wallet('ann_$1', 1, 'k', expires_at => '02/03/2100'); COMMIT")" \
    "2100-03-02 00:00:00+00"
  tap_is "its_entry_is_dated_now_$1" \
    "$(sql "SELECT created_at BETWEEN now() - '1 hour'::interval AND now() FROM purse.journal WHERE user_id = 'ann_$1'")" t
}

citus_cluster "citus.shard_count = 4"
quietly cluster_sql coordinator "SELECT purse.distribute()"
keeps_its_promises after_distribute

# An update script repeats sql/api on every node.
sed 's/@extschema@/public/g; s|MODULE_PATHNAME|pg_purse|' "$PURSE_ROOT"/sql/api/*.sql |
  install -m 644 /dev/stdin "$("$(cluster_bin coordinator)/pg_config" --sharedir)/extension/pg_purse--$(
    sql "SELECT extversion FROM pg_extension WHERE extname = 'pg_purse'")--next.sql"
quietly cluster_sql coordinator "ALTER EXTENSION pg_purse UPDATE TO next"
keeps_its_promises after_an_update
tap_done
