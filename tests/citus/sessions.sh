#!/usr/bin/env bash
# A call on sharded books means what it would on one server, whatever the caller's session and statement.
set -euo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"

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
  tap_is "a_call_on_its_own_keeps_day_and_month_$1" \
    "$(expiry_of "bob_$1" "$day_first" "SELECT credit_wallet('bob_$1', 1, 'k', expires_at => '02/03/2100')")" \
    "2100-03-02 00:00:00+00"
  tap_is "a_date_is_read_in_the_callers_time_zone_$1" \
    "$(expiry_of "cy_$1" "SET TimeZone = 'Asia/Seoul'" "SELECT credit_wallet('cy_$1', 1, 'k', expires_at => date '2100-03-02')")" \
    "2100-03-01 15:00:00+00"
  tap_like "a_null_user_is_refused_$1" "$(sql "SELECT * FROM place_order(NULL, 1, 'k', 'h')")" '22004: user_id'
  tap_is "a_plain_call_is_still_routed_$1" "$(sql "SELECT FROM purse.reset_stats();
    SELECT FROM credit_wallet('di_$1', 1, 'k', expires_at => '2100-01-01'); SELECT status::text FROM place_order('di_$1', 1, 'o', 'h');
    SELECT count(*) FROM purse.local_stats()")" $'ok\n0'
}

citus_cluster "citus.shard_count = 4"
quietly cluster_sql coordinator "SELECT purse.distribute()"
keeps_its_promises after_distribute

while read -r statement; do
  tap_like "a_class_22_error_for $statement" "$(sql "$statement")" 'ERROR:  22...: user_id'
done <<'SQL'
SELECT get_wallet(NULL::bigint)
SELECT * FROM transfer_funds(NULL, 'bob'::varchar, 1, 'k')
SELECT * FROM credit_wallet(amount => 1, idem_key => 'k', user_id => NULL::uuid)
SELECT purse.balance_at(NULL, '2030-01-01')
SELECT purse.redact(NULL::text)
PREPARE buy AS SELECT * FROM place_order($1::text, 1, 'k', 'h'); EXECUTE buy(NULL)
SELECT * FROM place_order(date '2030-01-01', 1, 'k', 'h')
SQL
tap_like a_worker_refuses_a_null_user_too \
  "$(cluster_sql worker1 "SELECT * FROM place_order(NULL, 1, 'k', 'h')" 2>&1)" 'user_id must not be null'

quietly cluster_sql coordinator "CREATE TABLE note (id bigint)"
tap_is a_call_can_stand_beside_the_callers_own_table \
  "$(sql "WITH n AS (INSERT INTO note VALUES (1)) SELECT status FROM credit_wallet('eve', 1, 'a');
          SELECT status, (SELECT count(*) FROM note) FROM credit_wallet('eve', 1, 'b')")" $'ok\nok|1'
tap_like a_notification_beside_a_call_reaches_its_listener \
  "$(sql "LISTEN paid; SELECT status, pg_notify('paid', 'eve') FROM credit_wallet('eve', 1, 'c')")" 'payload "eve"'

# An update script repeats the API on every node.
quietly repeat_the_api
keeps_its_promises after_an_update
tap_done
