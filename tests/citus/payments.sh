#!/usr/bin/env bash
# Grants, debt and payments as routed calls, which the pgTAP files cannot make from inside their transaction.
set -euo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"

citus_cluster "citus.shard_count = 4"
quietly cluster_sql coordinator "SELECT purse.distribute()"
ann=$(citus_user_on coordinator worker1 ann)
fees=$(citus_user_on coordinator worker1 fees)
seller=$(citus_user_on coordinator worker2 seller)
payees="ARRAY['$seller', '$fees']"

balances() { sql "SELECT string_agg(balance::text, ' ' ORDER BY user_id) FROM purse.wallets WHERE asset = 'points'"; }

quietly cluster_psql coordinator <<SQL
SELECT purse.open_wallet('$seller'), purse.open_wallet('$fees');
SELECT id AS credit FROM grant_credit('$ann', 100, 'grant', category => 'promo', priority => 1) \gset
SELECT * FROM purse.allow_overdraft('$ann', 20);
SELECT id AS sale FROM pay_order('$ann', $payees, '{90,10}', 'sale', 'h') \gset
SELECT * FROM refund_payment('$ann', :sale, $payees, '{9,1}', 'return');
SELECT id AS hold FROM hold_order('$ann', 25, 'hold', 'h') \gset
SELECT * FROM finish_order('$ann', :hold, 40, 'finish');
SELECT * FROM revoke_credit('$ann', :credit, 5, 'claw', claw_back => true);
SQL
tap_is each_verb_runs_on_the_payers_worker \
  "$(cluster_sql worker1 "SELECT string_agg(verb, ' ' ORDER BY verb) FROM purse.local_stats() WHERE status = 'ok'")" \
  "finish_order grant_credit hold_order pay_order refund_payment revoke_credit"
tap_is the_points_reach_both_workers "$(balances)" "-35 9 81"
tap_is a_routed_payment_replays \
  "$(sql "SELECT status, replayed FROM pay_order('$ann', $payees, '{90,10}', 'sale', 'h')")" "ok|t"

# A gift card's number, and the user whom that number would name.
card=$(citus_user_on coordinator worker2 00)
user=$(citus_user_on coordinator worker1 9)
quietly cluster_psql coordinator <<SQL
CREATE ROLE till LOGIN;
SELECT credit_wallet('$card', 100, 'card', 'gift'), credit_wallet($card, 100, 'user', 'gift'), purse.open_wallet($user, 'gift');
GRANT EXECUTE ON FUNCTION transfer_funds(anycompatible, anycompatible, bigint, text, text, jsonb) TO till;
SELECT purse.reset_stats();
SELECT id AS sale FROM pay_order('$card', ARRAY[$user], '{3}', 'card-sale', 'h', 'gift') \gset
SELECT refund_payment('$card', :sale, ARRAY[$user], '{1}', 'card-return');
SET ROLE till;
SELECT * FROM transfer_funds('$card', $user, 10, 'from', 'gift');
SELECT transfer_funds(to_user_id => $user, user_id => '$card', amount => 10, idem_key => 'select', asset => 'gift');
PREPARE redeem AS SELECT * FROM transfer_funds(\$1, \$2::bigint, 1, \$3, 'gift');
$(for n in {1..8}; do echo "EXECUTE redeem('$card', $user, 'prepared-$n');"; done)
SELECT * FROM transfer_funds($user, '$card', 5, 'back', 'gift');
SQL
gifts() { sql "SELECT balance FROM get_wallet($1, 'gift')"; }
calls_on() { cluster_sql "$1" "SELECT coalesce(sum(calls), 0) FROM purse.local_stats()"; }
tap_is a_quoted_id_beside_a_number_stays_text "$(gifts "'$card'") $(gifts "$card") $(gifts "$user")" "75 100 25"
tap_is and_its_calls_run_on_its_worker "$(calls_on coordinator) $(calls_on worker1) $(calls_on worker2)" "0 1 12"
tap_like a_role_without_the_verb_cannot_use_its_other_forms \
  "$(sql "SELECT pay_order('$card', ARRAY[$user], '{3}', 'k', 'h', 'gift')" till)" "permission denied for function pay_order"

# A deferred trigger on the seller's shard fails its PREPARE TRANSACTION, when the payer's worker has done all its work.
sellers_shard=purse.wallet_$(sql "SELECT get_shard_id_for_distribution_column('purse.wallet', '$seller')")
quietly cluster_psql worker2 <<SQL
SET citus.enable_ddl_propagation = off;
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''refused at commit''; END';
CREATE CONSTRAINT TRIGGER refuse AFTER UPDATE ON $sellers_shard INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse();
SQL
payment="SELECT pay_order('$fees', ARRAY['$ann', '$seller'], '{1,1}', 'torn', 'h')"
tap_like a_routed_payment_that_one_worker_cannot_commit_moves_nothing \
  "$(sql "$payment" && balances)" $'refused at commit.*\n-35 9 81$'
tap_like nor_does_one_in_a_transaction \
  "$(sql "BEGIN; $payment; COMMIT" && balances)" $'refused at commit.*\n-35 9 81$'
tap_is the_books_reconcile "$(sql "SELECT * FROM purse.reconcile()")" ""
tap_done
