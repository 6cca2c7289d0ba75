#!/usr/bin/env bash
# On sharded books too, a call that waits for one wallet keeps no other, and calls on several do not deadlock.
set -euo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/sessions.sh
source "$PURSE_ROOT/tests/lib/sessions.sh"

citus_cluster "citus.shard_count = 4" "purse.lock_wait = '1min'" "synchronous_commit = off"
quietly cluster_sql coordinator "SELECT purse.distribute()"
ann=$(citus_user_on coordinator worker1 ann)
bob=$(citus_user_on coordinator worker2 bob)
quietly cluster_sql coordinator "SELECT credit_wallet(u, 1000000, 'fund')
  FROM (SELECT '$ann' UNION SELECT '$bob' UNION SELECT generate_series(10, 29)::text) AS users (u)"

# check NAME HOW_BOB_IS_HELD CALL
check() {
  hold_open "gate_$1" "$2"
  session_start "$1" coordinator "BEGIN; SELECT DISTINCT status FROM $3; COMMIT"
  wait_until 60 cluster_true coordinator "SELECT waiting > 0 FROM purse.contention WHERE user_id = '$bob'"
  tap_is "a_wallet_is_free_while_$1" \
    "$(sql "BEGIN; SET LOCAL purse.lock_wait = 0; SELECT status FROM place_order('$ann', 1, 'beside $1', 'h'); COMMIT")" ok
  finish "gate_$1" COMMIT
  session_result "$1" >"$CLUSTER_ROOT/result"
  tap_is "and_the_call_goes_through" "$(<"$CLUSTER_ROOT/result")" ok
}

declare -A holds=([queue]="SELECT FROM lock_wallet('$bob')" [row]="SELECT FROM purse.wallet WHERE user_id = '$bob' FOR UPDATE")
for held in queue row; do
  check "a_transfer_waits_for_a_$held" "${holds[$held]}" "transfer_funds('$bob', '$ann', 1, 't $held')"
  check "a_payment_waits_for_a_$held" "${holds[$held]}" \
    "pay_order('10', ARRAY['$ann', '$bob'], ARRAY[1, 1], 'p $held', 'h')"
  check "a_batch_waits_for_a_$held" "${holds[$held]}" \
    "(SELECT ARRAY['$ann', '$bob'] || array_agg(n::text) FROM generate_series(10, 29) n) AS batch (u),
     place_orders(u, array_fill(1, ARRAY[22]), array_fill('b $held'::text, ARRAY[22]), u)"
done

hold_open bob "${holds[row]}"
session_start late coordinator "BEGIN; SET LOCAL purse.lock_wait = '500ms';
  SELECT status FROM place_orders(ARRAY['$bob', '10'], ARRAY[1, 1], ARRAY['late', 'late'], ARRAY['h', 'h']); COMMIT"
session_result late >"$CLUSTER_ROOT/result"
tap_is a_wait_on_a_worker_ends_in_busy_for_that_wallet_alone "$(<"$CLUSTER_ROOT/result")" $'busy\nok'
finish bob COMMIT

key='gen_random_uuid()::text'
cat >"$CLUSTER_ROOT/mix.sql" <<SQL
\\set kind random(1, 4)
\\set a random(10, 28)
\\set b random(:a + 1, 29)
\\if :kind = 1
  SELECT purse.require_ok(transfer_funds(:b, :a, 1, $key));
\\elif :kind = 2
  SELECT purse.require_ok(pay_order(:b, array_agg(n), array_agg(1), $key, 'h')) FROM generate_series(:a, :b - 1) n;
\\elif :kind = 3
  SELECT count(purse.require_ok(r))
  FROM (SELECT array_agg(n), array_agg(1), array_agg($key) FROM generate_series(:a, :b) n) AS batch (u, a, k),
       place_orders(u, a, k, k) r;
\\else
  SELECT * FROM place_order(:a, 1, 'routed ' || :client_id || :b, 'h');
\\endif
SQL
tap_like a_crowd_of_transfers_payments_and_batches_all_succeed \
  "$("$(cluster_bin coordinator)/pgbench" -n -c 6 -t 20 --random-seed=1 -f "$CLUSTER_ROOT/mix.sql" \
    "$(cluster_conninfo coordinator)" 2>&1)" "processed: 120/"
tap_is the_books_reconcile "$(sql "SELECT * FROM purse.reconcile()")" ""
tap_done
