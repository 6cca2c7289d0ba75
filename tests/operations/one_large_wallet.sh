#!/usr/bin/env bash
# The reports and repairs never compare a wallet's rows in pairs, with or without statistics. The work is counted in the
# rows that plans discard, which do not depend on the machine.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"
# shellcheck source=tests/lib/plans.sh
source "$PURSE_ROOT/tests/lib/plans.sh"

each=400
cluster_create main "autovacuum = off" || exit
quietly cluster_psql main <<SQL || exit
SELECT purse.start_sandbox();
SELECT credit_wallet('team', 1000000, 'fund'), purse.open_wallet('shop'), purse.open_wallet('debtor');
CREATE VIEW members AS SELECT n, jsonb_build_object('member', n) AS member FROM generate_series(1, $each) AS n;
SELECT purse.set_limit('team', 'member ' || n, 1000, tag => 'member', value => n::text),
       grant_credit('team', 10, 'grant' || n, expires_at => purse.now() + n * interval '1 day'),
       bill_usage('debtor', 2, 'bill' || n, 'h') FROM members;
SELECT refund_order('team', (place_order('team', 3, 'order' || n, 'h', order_ref => n::text, details => member)).id, 'refund' || n, 1),
       hold_order('team', 2, 'hold' || n, 'h', details => member),
       pay_order('team', ARRAY['shop'], ARRAY[1], 'payment' || n, 'h', details => member),
       transfer_funds('team', 'shop', 1, 'transfer' || n, details => member),
       grant_credit('debtor', 1, 'cover' || n) FROM members;
SQL

# check WHAT STATEMENT MOST: no node of any plan that the statement runs discards more rows than that.
check() {
  local plans discarded
  plans=$(plans_of "$2") || plans=
  # A plan gives the mean for each of a node's loops.
  discarded=$(awk '/ loops=/ { loops = $NF; gsub(/[^0-9]/, "", loops) } /Rows Removed by/ { print $NF * loops }' <<<"$plans" |
    sort -n | tail -n 1)
  tap_ok "$1 discards at most $3 rows in one step (${discarded:-no plan})" test "${discarded:-$(($3 + 1))}" -le "$3"
}

check_all() {
  local user
  check "$1, reconcile" "SELECT purse.reconcile()" $((40 * each))
  for user in team debtor; do
    check "$1, repairing the $user" "SELECT purse.repair_wallet('$user', 'a test')" $((40 * each))
  done
}

sql "SELECT credit_wallet('club', 1, 'club'); SELECT purse.set_limit('club', n::text, 1, tag => 'member', value => n::text)
     FROM members" >/dev/null
check "setting one more limit" "SELECT purse.set_limit('club', 'all', 1)" 10
check_all "without statistics"
sql "ANALYZE"
check_all "with statistics"
sql "SELECT purse.advance_clock('2 years'); SELECT purse.maintain(1000)" >/dev/null
check "a prune" "CALL purse.prune(purse.now() - interval '91 days')" $((40 * each))
tap_is "the books reconcile" "$(sql "SELECT * FROM purse.reconcile()")" ""
tap_done
