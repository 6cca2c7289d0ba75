#!/usr/bin/env bash
# purse.distribute() on books that are in use, and again after a worker is added.
set -euo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"

books() {
  local view
  for view in wallets orders journal credits requests consumers; do
    sql "SELECT '$view', count(*), md5(string_agg(line, '' ORDER BY line)) FROM (
           SELECT r::text AS line FROM purse.$view r) AS lines WHERE line NOT LIKE '%latecomer%'"
  done
}

# order_on WORKER KEY: as the application, fund a user of that worker and order; print the order's status.
order_on() {
  local user
  user=$(citus_user_on coordinator "$1" "$2")
  sql "SELECT FROM credit_wallet('$user', 10, 'fund'); SELECT status FROM place_order('$user', 1, '$2', 'h')" shop
}

for node in coordinator worker1 worker2 worker3; do citus_node "$node" "citus.shard_count = 6"; done
quietly cluster_psql coordinator <<'SQL'
CREATE EXTENSION pg_purse;
CREATE ROLE shop LOGIN;
SELECT purse.grant_access('shop', 'app'), purse.subscribe('mailer');
SELECT credit_wallet(u, 1000, 'top-up-' || u),
       credit_wallet(u, 50, 'bonus-' || u, expires_at => '2100-01-01'),
       credit_wallet(u, 60, 'later-' || u, expires_at => '2101-01-01'),
       place_order(u, 10, 'order-' || u, 'h', order_ref => 'ref', details => '{"to": "Elm Street"}'),
       place_order(u, 99999, 'declined-' || u, 'h'),
       hold_order(u, 20, 'hold-' || u, 'h', '1 day')
FROM generate_series(1, 40) u;
SELECT transfer_funds(u, u + 1, 5, 'gift-' || u) FROM generate_series(1, 39) u;
SQL
before=$(books)
first_receipt=$(sql "SELECT * FROM place_order(7, 10, 'order-7', 'h', order_ref => 'ref')")

citus_join postgres coordinator worker1 worker2
hold_open sharding "SELECT purse.distribute()"
sql "SELECT status FROM place_order('latecomer', 1, 'late', 'h')" shop >"$CLUSTER_ROOT/latecomer" &
wait_until 60 someone_waits_on coordinator
finish sharding COMMIT
wait $!
tap_is a_call_that_waited_for_distribute_lands_in_its_shard \
  "$(cat "$CLUSTER_ROOT/latecomer" && sql "SELECT status FROM purse.requests WHERE idem_key = 'late'")" \
  $'unknown_wallet\nunknown_wallet'
tap_like a_worker_refuses_to_distribute "$(cluster_sql worker1 "SELECT purse.distribute()" 2>&1)" \
  'must run on the coordinator'
tap_is every_view_shows_what_it_did "$(books)" "$before"
tap_is no_row_stays_behind_on_the_coordinator "$(sql "SELECT pg_relation_size('purse.entry')")" 0
tap_is an_earlier_key_replays \
  "$(sql "SELECT * FROM place_order(7, 10, 'order-7', 'h', order_ref => 'ref')" shop)" "$first_receipt"
tap_is an_earlier_decline_replays \
  "$(sql "SELECT status, replayed FROM place_order(7, 99999, 'declined-7', 'h')" shop)" "insufficient_funds|t"
tap_is an_earlier_ref_is_still_paid \
  "$(sql "SELECT status FROM place_order(7, 10, 'again', 'h', order_ref => 'ref')" shop)" duplicate_order

tap_is a_key_is_free_for_another_user "$(sql "SELECT status, replayed FROM place_order(8, 1, 'order-7', 'h')")" "ok|f"
tap_is a_key_still_conflicts_for_its_user "$(sql "SELECT status FROM place_order(8, 2, 'order-7', 'h')")" key_conflict
tap_is keys_are_per_user_within_a_batch \
  "$(sql "SELECT count(*) FILTER (WHERE status = 'ok' AND NOT replayed), count(*) FILTER (WHERE replayed)
          FROM (SELECT array_agg(1 + n % 40) AS users FROM generate_series(1, 80) n) AS batch,
               place_orders(users, array_fill(1, '{80}'), array_fill('one'::text, '{80}'),
                            array_fill('h'::text, '{80}'))")" "40|40"

for change in "UPDATE purse.entry SET delta = 0" "DELETE FROM purse.entry WHERE user_id = '7'" \
  "TRUNCATE purse.entry"; do
  tap_like "the_journal_refuses_${change%% *}" "$(sql "$change")" 'append-only'
done
tap_like a_balance_cannot_be_made_negative "$(sql "UPDATE purse.wallet SET balance = -1")" wallet_not_overdrawn

before=$(books)
tap_is distributing_again_changes_nothing "$(sql "SELECT purse.distribute()" && books)" $'\n'"$before"

citus_add_worker coordinator worker3
quietly cluster_sql coordinator "SELECT replicate_reference_tables()"
citus_move 7 worker3
tap_like a_new_worker_gives_no_ids_until_it_has_a_range "$(sql "SELECT * FROM place_order(7, 1, 'early', 'h')")" \
  '55000.*purse\.distribute'
tap_is distribute_takes_in_a_new_worker "$(sql "SELECT purse.distribute()")" ""
for worker in worker1 worker2 worker3; do
  tap_is "an_earlier_grant_works_on_$worker" "$(order_on "$worker" "on-$worker")" ok
done
tap_like the_moved_journal_is_append_only "$(sql "DELETE FROM purse.entry WHERE user_id = '7'")" 'append-only'
tap_is ids_are_unique_across_nodes \
  "$(sql "SELECT count(*) - count(DISTINCT id), count(DISTINCT id >> 48) FROM (SELECT id FROM purse.entry OFFSET 0) e")" \
  "0|4"
tap_is the_application_reads_the_views "$(sql "SELECT count(*) FROM purse.wallets WHERE asset = 'points'" shop)" 43
tap_like the_application_writes_no_table "$(sql "UPDATE purse.wallet SET balance = 9999" shop)" 42501
quietly cluster_sql coordinator "CREATE ROLE stranger LOGIN"
tap_like a_stranger_cannot_order_on_a_worker \
  "$(cluster_psql worker3 -U stranger -c "SELECT place_order(7, 1, 'theft', 'h')" 2>&1)" 'permission denied'

# An update script repeats the API on every node.
before=$(books)
tap_is an_update_keeps_the_sharded_views "$(repeat_the_api 2>&1 && books)" "$before"
tap_is an_update_keeps_the_routing_and_the_cluster_statistics \
  "$(sql "SELECT FROM purse.reset_stats()" && order_on worker3 updated &&
    cluster_sql worker3 "SELECT sum(calls) FROM purse.local_stats()" && sql "SELECT sum(calls) FROM purse.stats")" \
  $'ok\n2\n2'
tap_is the_books_reconcile "$(sql "SELECT * FROM purse.reconcile()")" ""
tap_done
