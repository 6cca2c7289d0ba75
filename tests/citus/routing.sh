#!/usr/bin/env bash
# Where a call runs, how it waits, and that a call which spans workers commits on all of them or on none.
set -euo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"

calls_by_node() {
  local node
  for node in coordinator worker1 worker2; do
    cluster_sql "$node" "SELECT coalesce(sum(calls), 0) FROM purse.local_stats()"
  done | paste -sd' '
}

balances() { sql "SELECT balance FROM get_wallet('$ann'); SELECT balance FROM get_wallet('$bob')" | paste -sd' '; }

citus_cluster "citus.shard_count = 4"
quietly cluster_psql coordinator <<'SQL'
SELECT purse.distribute();
CREATE ROLE hasty LOGIN;
ALTER ROLE hasty SET purse.lock_wait = '20ms';
SELECT purse.grant_access('hasty', 'app');
SQL
ann=$(citus_user_on coordinator worker1 ann)
bob=$(citus_user_on coordinator worker2 bob)
number=$(citus_user_on coordinator worker2 "")

quietly cluster_psql coordinator <<SQL
SELECT credit_wallet('$ann', 1000, 'top-up');
SELECT id FROM place_order('$ann', 10, 'order', 'h') \gset
SELECT * FROM refund_order('$ann', :id, 'refund');
SELECT id FROM hold_order('$ann', 10, 'hold', 'h') \gset
SELECT * FROM void_order('$ann', :id, 'void');
SELECT * FROM capture_order('$ann', :id, 'capture');
SELECT * FROM purse.adjust_wallet('$ann', 1000, 'goodwill', 'a late delivery');
SQL
tap_is each_verb_on_its_own_runs_on_the_users_worker "$(calls_by_node)" "0 7 0"
quietly cluster_psql coordinator <<SQL
SELECT purse.reset_stats();
SELECT * FROM credit_wallet('$bob', 2000, 'top-up');
PREPARE top_up AS SELECT * FROM credit_wallet(idem_key => \$1::text, user_id => \$2::bigint, amount => 1);
$(for n in {1..8}; do echo "EXECUTE top_up('$n', $number);"; done)
SQL
tap_is a_prepared_call_with_an_integer_id_runs_there_too "$(calls_by_node)" "0 0 9"
tap_is a_call_in_a_transaction_rolls_back_with_it \
  "$(sql "BEGIN; SELECT status FROM place_order('$ann', 1, 'undone', 'h'); ROLLBACK" && balances)" $'ok\n2000 2000'
tap_like a_call_from_outside_any_query_rolls_back_too \
  "$(sql "PREPARE divide AS SELECT 1 / \$1::bigint; EXECUTE divide((place_order('$ann', 1, 'undone', 'h')).amount - 1)" &&
    balances)" $'division by zero.*\n2000 2000$'
tap_is the_coordinator_shows_every_nodes_calls "$(sql "SELECT sum(calls) FROM purse.stats")" 11

# A bare row lock, so that calls on the coordinator wait on the worker and not in the coordinator's own queue. With
# eight other queues taken, the holder's own later call stays out of that queue too.
hold_open holder "SELECT FROM generate_series(1, 8) n, lock_wallet('nobody' || n);
                  SELECT FROM purse.wallet WHERE user_id = '$ann' FOR UPDATE"
tap_is a_routed_call_gets_busy "$(sql "SELECT status FROM place_order('$ann', 1, 'k', 'h')" hasty)" busy
tap_is a_call_in_a_transaction_gets_busy_and_the_transaction_goes_on \
  "$(sql "BEGIN; SELECT status FROM place_order('$ann', 1, 'k', 'h');
          SELECT status FROM place_order('$bob', 1, 'k', 'h'); ROLLBACK" hasty)" $'busy\nok'
tap_is a_transfer_to_a_held_wallet_gets_busy \
  "$(sql "SELECT status FROM transfer_funds('$bob', '$ann', 1, 'k')" hasty)" busy
tap_is a_held_wallet_makes_only_its_members_of_a_batch_busy \
  "$(sql "BEGIN; SELECT status FROM place_orders(ARRAY['$ann', '$bob'], '{1,1}', '{k,k}', '{h,h}'); ROLLBACK" hasty)" \
  $'busy\nok'
tap_is a_spent_key_is_answered_while_its_wallet_is_held \
  "$(sql "BEGIN; SELECT status, replayed FROM place_order('$ann', 10, 'order', 'h'); COMMIT" hasty)" "ok|t"
tap_like a_shorter_lock_timeout_still_raises \
  "$(sql "BEGIN; SET LOCAL lock_timeout = '20ms'; SELECT place_order('$ann', 1, 'k', 'h')")" 55P03
for _ in {1..25}; do echo "SELECT FROM place_order('$ann', 1, 'k', 'h');"; done | quietly cluster_psql coordinator -U hasty
tap_is the_coordinator_sees_a_workers_hot_wallet \
  "$(sql "SELECT hot, busy >= 28 FROM purse.contention WHERE user_id = '$ann';
          SELECT hot FROM purse.wallets WHERE user_id = '$ann'; SELECT hot FROM get_wallet('$ann')")" $'t|t\nt\nt'

sql "SET purse.lock_wait = '2min'; BEGIN; SELECT status FROM place_order('$ann', 1000, 'waiter', 'h'); COMMIT" \
  >"$CLUSTER_ROOT/waiter" &
wait_until 60 someone_waits_on worker1
finish holder "SELECT place_orders(ARRAY['$ann'], '{1500}', '{holder}', '{h}'); COMMIT"
wait $!
tap_is a_waiter_decides_on_what_the_holder_left "$(<"$CLUSTER_ROOT/waiter")" insufficient_funds
tap_is reset_stats_clears_every_node \
  "$(sql "SELECT FROM purse.reset_stats(); SELECT count(*) FROM purse.contention" && calls_by_node)" $'0\n0 0 0'

tap_is a_transfer_spans_workers "$(sql "SELECT status FROM transfer_funds('$bob', '$ann', 500, 'gift')" && balances)" \
  $'ok\n1000 1500'

# unseen_by_snapshot PROMISE USER CHANGE CALL: the call meets a change that came after its snapshot.
unseen_by_snapshot() {
  local id
  hold_open "$1" "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT FROM get_wallet('$2')"
  id=$(sql "$3")
  echo "SELECT ${4/:id/$id};" >"$CLUSTER_ROOT/$1.input"
  wait $! || true
  tap_like "$1" "$(<"$CLUSTER_ROOT/$1.output")" 'could not serialize'
}
unseen_by_snapshot an_unseen_wallet_is_a_serialization_failure cy "SELECT id FROM credit_wallet('cy', 9, 'top-up')" \
  "place_order('cy', 1, 'k', 'h')"
unseen_by_snapshot an_unseen_order_is_a_serialization_failure cy "SELECT id FROM place_order('cy', 1, 'order', 'h')" \
  "refund_order('cy', :id, 'refund')"
unseen_by_snapshot an_unseen_key_is_a_serialization_failure cy "SELECT id FROM place_order('cy', 99, 'declined', 'h')" \
  "place_order('cy', 99, 'declined', 'h')"

quietly cluster_sql coordinator "SELECT credit_wallet('crowd' || n, 5, 'top-up') FROM generate_series(1, 40) n"
hold_open straggler "SELECT FROM purse.wallet WHERE user_id = 'crowd2' FOR UPDATE"
tap_is a_large_batch_goes_around_a_held_wallet \
  "$(sql "SELECT status, count(*) FROM place_orders(ARRAY(SELECT 'crowd' || n FROM generate_series(1, 41) n),
            array_fill(1, '{41}'), array_fill('k'::text, '{41}'), array_fill('h'::text, '{41}')) GROUP BY 1 ORDER BY 1" hasty)" \
  $'ok|39\nunknown_wallet|1\nbusy|1'
finish straggler ROLLBACK

# A deferred trigger on Bob's shard fails its PREPARE TRANSACTION, when Ann's worker has done all its work.
bobs_shard=purse.wallet_$(sql "SELECT get_shard_id_for_distribution_column('purse.wallet', '$bob')")
quietly cluster_psql worker2 <<SQL
SET citus.enable_ddl_propagation = off;
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''refused at commit''; END';
CREATE CONSTRAINT TRIGGER refuse AFTER UPDATE ON $bobs_shard INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse();
SQL
tap_like a_transfer_that_one_worker_cannot_commit_moves_nothing \
  "$(sql "SELECT transfer_funds('$ann', '$bob', 1, 'torn')" && balances)" $'refused at commit.*\n1000 1500$'
tap_like a_batch_that_one_worker_cannot_commit_moves_nothing \
  "$(sql "SELECT place_orders(ARRAY['$ann', '$bob'], '{1,1}', '{torn,torn}', '{h,h}')" && balances)" \
  $'refused at commit.*\n1000 1500$'
quietly cluster_psql worker2 -c "SET citus.enable_ddl_propagation = off" -c "DROP FUNCTION refuse CASCADE"

# The row lock would stay behind on the old worker, so a move must wait for whoever holds one.
hold_open mover "SELECT lock_wallet('$ann')"
citus_move "$ann" worker2 block_writes &
wait_until 60 someone_waits_on coordinator || true
tap_ok a_shard_move_waits_for_a_locked_wallet someone_waits_on coordinator
finish mover "SELECT place_order('$ann', 100, 'moving', 'h'); COMMIT"
wait $!
tap_is the_order_moves_with_the_shard "$(balances)" "900 1500"

quietly cluster_sql coordinator "SELECT credit_wallet('$ann', 5, 'dated', expires_at => '2101-01-01'),
                                        hold_order('$ann', 5, 'brief', 'h', '1 microsecond')"
for view in wallets credits grants orders allowances limits; do
  tap_is "one_users_${view}_come_from_one_shard" \
    "$(sql "EXPLAIN SELECT * FROM purse.$view WHERE user_id = '$ann'" | grep -o 'Task Count.*')" "Task Count: 1"
  tap_is "everyones_${view}_are_worked_out_on_the_shards" \
    "$(sql "EXPLAIN SELECT * FROM purse.$view" | grep -c 'Task Count: 4')" 1
done
tap_is a_shard_counts_a_lapsed_hold "$(sql "SELECT remaining FROM purse.grants WHERE user_id = '$ann';
                                            SELECT sum(remaining) FROM purse.grants")" $'5\n5'
tap_is the_books_reconcile "$(sql "SELECT * FROM purse.reconcile()")" ""
tap_done
