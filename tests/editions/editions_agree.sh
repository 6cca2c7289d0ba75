#!/usr/bin/env bash
# The same seeded calls give the same receipts, errors, views and stored rows on the extension and on the SQL edition,
# ids and seconds aside. SEED, from -1 to 1, and CALLS choose another game.
set -euo pipefail
export EDITION=extension
source scripts/lib/cluster.sh
source tests/lib/tap.sh

cluster_create main
cluster_psql main -c "CREATE DATABASE edition"
EDITION=sql cluster_install main edition
cluster_psql main -c "CREATE DATABASE altered TEMPLATE edition"

# play DATABASE CALLS: writes what it said to a file of that name, with each id numbered by its first appearance.
play() {
  cluster_psql main -d "$1" -v seed="${SEED:-0.14}" -v calls="$2" <tests/editions/play.sql |
    perl -pe 's/\b7\d{9}\b/"#" . ($id{$&} ||= ++$ids)/ge' >"$CLUSTER_ROOT/$1.said"
}
differences() { diff "$CLUSTER_ROOT/postgres.said" "$CLUSTER_ROOT/$1.said" | head -n 12 || true; }
# unreached PATTERN NAME...: the names that no line has in place of the pattern's @.
unreached() {
  local name
  for name in "${@:2}"; do grep -qE "${1/@/$name}" "$CLUSTER_ROOT/edition.said" || echo "$name"; done
}

play postgres "${CALLS:-900}"
play edition "${CALLS:-900}"
tap_is "both editions say the same" "$(differences edition)" ""
tap_is "the books reconcile" "$(grep '^purse.reconcile' "$CLUSTER_ROOT/edition.said" | grep -v '"old"' || true)" ""

mapfile -t verbs < <(sed -n 's/^declared \([^ ]*\) .*purse.receipt$/\1/p' "$CLUSTER_ROOT/postgres.said" | grep -v require_ok | uniq)
mapfile -t statuses < <(cluster_sql main "SELECT s FROM unnest(enum_range(NULL::purse.status)) s WHERE s <> 'busy'")
mapfile -t kinds < <(sed -n 's/.*KindRow{.*"\(.*\)"}.*/\1/p' extension/core/names.h)
tap_is "the verbs, statuses and kinds are found" "${#verbs[@]} ${#statuses[@]} ${#kinds[@]}" "19 14 18"
tap_is "every verb succeeds" "$(unreached '^@\(.* -> \(ok,' "${verbs[@]}")" ""
tap_is "every status but busy is answered" "$(unreached ' -> .*\(@,' "${statuses[@]}")" ""
tap_is "every kind of entry is written" "$(unreached '^purse.journal .*"kind": "@"' "${kinds[@]}")" ""
tap_is "so are replays, errors, debt and repayments" \
  "$(unreached @ ' -> \(ok,.*,t,\)' ' -> 22023' '"balance": -' '"kind": "repayment"')" ""
tap_is "and debt of each owner, revocations that waited, periods, counted limits and overflows" \
  "$(unreached @ '"owner": "order"' '"owner": "claw_back"' '"owner": "none"' '"kind": "revocation".*"idem_key": null' \
    '^purse.allowance .*"period": [1-9][0-9]' '^purse.spending_limit .*"spent": [1-9]' ' -> 22003')" ""

# rebuilt DATABASE: the rows that differ once three wallets have lost all but their entries and limits, and are repaired.
rebuilt() {
  local table all='' losses='' theirs="user_id IN ('ann', 'bob', 'cy')"
  for table in wallet later_credit credit_record order_state order_ref debt allowance; do
    all+="${all:+ UNION ALL }SELECT to_jsonb(r) - '{last_position, next_hold_expiry, purse_next_start, purse_last_claw_back,
                                                    purse_heat}'::text[] FROM purse.$table r WHERE $theirs"
    losses+="DELETE FROM purse.$table WHERE $theirs;"
  done
  cluster_psql main -d "$1" -c "CREATE TEMP VIEW stored AS $all; CREATE TEMP TABLE was AS TABLE stored; $losses" \
    -c "SELECT count(*) > 0 FROM (SELECT DISTINCT user_id, asset FROM purse.journal WHERE $theirs) w,
                                 purse.repair_wallet(user_id, 'a test', asset)" \
    -c "(TABLE was EXCEPT TABLE stored) UNION ALL (TABLE stored EXCEPT TABLE was) LIMIT 6" 2>&1 || true
}
tap_is "the extension's entries say enough to rebuild its wallets" "$(rebuilt postgres)" t
tap_is "and so do the SQL edition's" "$(rebuilt edition)" t

cluster_psql main -d altered -c "CREATE OR REPLACE FUNCTION purse.available(a purse.account) RETURNS bigint
                                 RETURN a.balance + a.overdraft"
play altered 100
tap_like "a rule that differs shows in a receipt" \
  "$(diff <(head -n 100 "$CLUSTER_ROOT/postgres.said") <(head -n 100 "$CLUSTER_ROOT/altered.said") || true)" '> .* -> \('

next_xid() { cluster_sql main "SELECT pg_current_xact_id()"; }
before=$(next_xid)
tap_is "the SQL edition pays a batch of 500 orders with refs, and then 500 single ones" "$(cluster_psql main -d altered -1 \
  -c "SELECT status FROM credit_wallet('bulk', 1000, 'bulk')" \
  -c "SELECT count(purse.require_ok(r))
      FROM (SELECT array_agg('bulk'::text), array_agg(1::bigint), array_agg('b' || n) FROM generate_series(1, 500) n) b (u, a, k),
           place_orders(u, a, k, k, order_refs => k) r" \
  -c "SELECT count(purse.require_ok(place_order('bulk', 1, 's' || n, 'h'))) FROM generate_series(1, 500) n" | xargs)" "ok 500 500"
tap_ok "and takes no subtransaction id for each" test $(($(next_xid) - before)) -lt 50
tap_done
