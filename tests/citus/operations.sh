#!/usr/bin/env bash
# Leases, the outbox, maintain, reconcile, settlement and grants on sharded books.
set -euo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"

need_packages postgresql-15-plpgsql-check

offered() { sql "SELECT user_id || ':' || version FROM purse.poll_events('mailer')" shop | grep "^$1:" | paste -sd' '; }

citus_cluster "citus.shard_count = 4"
tap_is the_functions_that_need_citus_pass_plpgsql_check \
  "$(sql "SET citus.enable_ddl_propagation = off; $(<"$PURSE_ROOT/scripts/plpgsql_check.sql")")" ""
quietly cluster_psql coordinator <<'SQL'
SELECT purse.distribute();
SELECT purse.start_sandbox();
CREATE ROLE shop LOGIN;
CREATE ROLE watcher LOGIN;
CREATE ROLE dba LOGIN;
SELECT purse.grant_access('shop', 'app'), purse.grant_access('watcher', 'monitor'), purse.grant_access('dba', 'admin');
SQL
ann=$(citus_user_on coordinator worker1 ann)
bob=$(citus_user_on coordinator worker2 bob)

# Ann's entries get their ids from her worker, then Bob's, then the coordinator, whose range is the lowest.
quietly cluster_psql coordinator -U shop <<SQL
SELECT purse.subscribe('mailer');
SELECT credit_wallet('$ann', 1000, 'top-up');
SELECT credit_wallet('$bob', 1000, 'top-up');
SELECT transfer_funds('$bob', '$ann', 100, 'gift');
SELECT purse.require_ok(place_order('$ann', 10, 'order', 'h', details => '{"to": "Elm Street"}'));
SQL
tap_is a_wallets_events_are_in_order_whichever_node_wrote_them "$(offered "$ann")" "$ann:1 $ann:2 $ann:3"
hold_open slow "SELECT place_order('$bob', 20, 'slow', 'h')"
quietly cluster_psql coordinator -U shop \
  -c "SELECT purse.ack_events('mailer', array_agg(id)) FROM purse.poll_events('mailer')"
finish slow COMMIT
tap_is a_late_commit_is_not_skipped "$(offered ".*")" "$bob:3"
tap_is the_backlog_counts_every_worker "$(sql "SELECT consumer, backlog FROM purse.consumers" watcher)" "mailer|1"

token=$(sql "SELECT purse.acquire_lease('{report}', ttl => '10 minutes')" shop)
tap_is a_lease_keeps_others_out "$(sql "SELECT purse.acquire_lease('{report}', '0') IS NULL" shop)" t
tap_is a_pinned_lease_covers_an_order_on_a_worker \
  "$(sql "BEGIN; SELECT FROM purse.pin_lease($token); SELECT status FROM place_order('$ann', 5, 'leased', 'h'); COMMIT;
          SELECT purse.release_lease($token)" shop)" $'ok\nt'
tap_like a_worker_gives_the_application_no_lease "$(cluster_psql worker1 -U shop -c "SELECT purse.acquire_lease('{report}')" 2>&1)" 'permission denied'

for user in "$ann" "$bob"; do
  quietly cluster_psql coordinator -U shop -c "SELECT hold_order('$user', 30, 'hold', 'h', '1 minute')" \
    -c "SELECT credit_wallet('$user', 7, 'bonus', expires_at => now() + '2 minutes')"
done
quietly cluster_sql coordinator "SELECT purse.advance_clock('2 minutes')"
tap_is an_expiry_counts_before_it_is_booked \
  "$(sql "SELECT balance, held FROM purse.wallets ORDER BY user_id" shop)" $'1085|0\n880|0'
settlement="SELECT sum(credited), sum(spent), sum(expired), max(closing) FILTER (WHERE day > current_date)
            FROM purse.settlement(current_date - 1, current_date + 1)"
tap_is settlement_adds_up_every_worker "$(sql "$settlement" watcher)" "2014|35|14|1965"
tap_is maintain_books_expiries_on_every_worker \
  "$(sql "CALL purse.maintain(); SELECT count(*) FROM purse.journal WHERE kind LIKE '%expiry'" dba)" 4
tap_is booking_changes_no_settlement "$(sql "$settlement" watcher)" "2014|35|14|1965"
tap_is redact_reaches_the_shard \
  "$(sql "SELECT purse.redact('$ann'); SELECT count(details) FROM purse.journal" dba)" $'1\n0'

tap_is a_monitor_reads_the_clusters_statistics \
  "$(sql "SELECT sum(calls) FROM purse.stats WHERE verb = 'credit_wallet'; SELECT count(*) FROM purse.contention" watcher)" \
  $'4\n2'
tap_like a_monitor_reads_no_books "$(sql "SELECT * FROM purse.entry" watcher)" 42501
tap_like the_application_cannot_adjust "$(sql "SELECT purse.adjust_wallet('$ann', 1, 'k', 'why')" shop)" 42501
tap_is an_adjustment_records_its_role \
  "$(sql "SELECT FROM purse.adjust_wallet('$ann', 1, 'k', 'why');
          SELECT details ->> 'role' FROM purse.journal WHERE kind = 'adjustment'" dba)" dba
tap_is an_admin_resets_and_distributes "$(sql "SELECT FROM purse.reset_stats(); SELECT FROM purse.distribute()" dba)" ""
tap_like a_revoke_reaches_the_workers \
  "$(sql "REVOKE ALL ON FUNCTION place_order FROM shop" && sql "SELECT place_order('$ann', 1, 'revoked', 'h')" shop)" 42501

tap_is the_books_reconcile "$(sql "SELECT * FROM purse.reconcile()" watcher)" ""
tap_is reconcile_finds_a_wrong_balance_on_each_worker \
  "$(sql "BEGIN; UPDATE purse.wallet SET balance = balance + 1;
          SELECT user_id, problem FROM purse.reconcile() ORDER BY 1; ROLLBACK")" "$ann|balance"$'\n'"$bob|balance"

quietly cluster_psql coordinator -c "SELECT purse.subscribe('laggard')" -c "SELECT credit_wallet('$bob', 1, 'early')" \
  -c "SELECT credit_wallet('$(citus_user_on coordinator worker1 cy)', 1, 'late')"
tap_is the_oldest_event_comes_first_though_its_worker_has_higher_ids \
  "$(sql "SELECT idem_key FROM purse.poll_events('laggard', 1)" shop)" early

quietly cluster_psql worker1 -c "SET citus.enable_ddl_propagation = off" -c "
  ALTER TABLE $(sql "SELECT 'purse.entry_' || get_shard_id_for_distribution_column('purse.entry', '$ann')")
  DISABLE TRIGGER USER"
tap_like reconcile_finds_half_a_transfer_across_workers \
  "$(sql "DELETE FROM purse.entry WHERE user_id = '$ann' AND kind = 'transfer_in';
          SELECT user_id, problem FROM purse.reconcile()")" "$bob\|transfer"
tap_done
