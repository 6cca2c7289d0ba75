#!/usr/bin/env bash
# sql/edition/plain_order.sql states the plain order a second time, for speed. On every kind of wallet it must write what
# the rules write. And if either statement lost its check of the funds, the tables would refuse the overspend.
set -euo pipefail
export EDITION=sql
source scripts/lib/cluster.sh
source tests/lib/tap.sh

cluster_create main
cluster_psql main >/dev/null <<'SQL'
SELECT purse.start_sandbox(), purse.subscribe('watcher');
SELECT credit_wallet(who, 10, who)
FROM unnest('{plain,held,overdrawn,frozen,granted,two,pending,lapsed,expired,monthly,daily,capped}'::text[]) who;
SELECT set_allowance('monthly', 'plan', 6, 'm'), set_allowance('daily', 'plan', 6, 'd', every => '1 day');
SELECT purse.set_limit('capped', 'all', 9, every => '100 years'), purse.set_limit('capped', 'a', 8, every => '1 day', tag => 'a', value => '1');
SELECT place_order('capped', 2, 'counted', 'h', details => '{"a": 1}');
SELECT hold_order('held', 4, 'hold', 'h', '9 days'), hold_order('lapsed', 4, 'brief', 'h', '1 day'), purse.freeze_wallet('frozen');
SELECT purse.allow_overdraft(who, 5) FROM unnest('{held,overdrawn}'::text[]) who;
SELECT place_order('overdrawn', 12, 'debt', 'h');
SELECT grant_credit('granted', 6, 'g', expires_at => '2100-01-01'), grant_credit('pending', 6, 'p', starts_at => '2100-01-01'),
       grant_credit('two', 3, 't1', priority => 1), grant_credit('two', 3, 't2', expires_at => '2100-01-01'),
       grant_credit('expired', 6, 'e', expires_at => now() + '1 day');
SELECT purse.advance_clock('2 days');

-- What an order answers and writes, but for its times and positions. It is then undone.
CREATE FUNCTION outcome(who text, amount bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  receipt purse.receipt;
BEGIN
  PERFORM setval('purse.entry_id', 1000);
  receipt := place_order(who, amount, 'key', 'h', details => '{"a": 1}');
  RAISE USING MESSAGE = jsonb_build_array(
    receipt, (SELECT to_jsonb(w) - 'last_position' FROM purse.wallet w WHERE user_id = who),
    ARRAY(SELECT to_jsonb(e) - 'created_at' FROM purse.entry e WHERE id > 1000 ORDER BY id),
    ARRAY(SELECT c FROM purse.later_credit c WHERE user_id = who ORDER BY id),
    ARRAY(SELECT l FROM purse.spending_limit l WHERE user_id = who ORDER BY name),
    ARRAY(SELECT entry_id FROM purse.event WHERE entry_id > 1000 ORDER BY position));
EXCEPTION WHEN raise_exception THEN
  RETURN SQLERRM;
END $$;
CREATE VIEW outcomes AS SELECT user_id, amount, outcome(user_id, amount) FROM purse.wallet, generate_series(0, 17) amount ORDER BY 1, 2;
SQL

# after_change FUNCTION PATTERN REPLACEMENT QUERY: what the query says, or its error, once the function is so changed.
after_change() {
  cluster_psql main -v name="$1" -v pattern="$2" -v replacement="$3" 2>&1 <<SQL || true
BEGIN;
SELECT regexp_replace(pg_get_functiondef(:'name'::regproc), :'pattern', :'replacement') \gexec
$4;
SQL
}

shortcut=$(after_change purse.try_plain_order BEGIN BEGIN "SELECT * FROM outcomes")
tap_is "the shortcut writes what the rules write" \
  "$(diff <(echo "$shortcut") <(after_change purse.try_plain_order BEGIN 'BEGIN RETURN NULL;' "SELECT * FROM outcomes") | head)" ""
tap_is "and takes the orders that need only the wallet's row and limits" \
  "$(after_change purse.execute BEGIN 'BEGIN RETURN NULL;' \
    "SELECT user_id, min(amount), max(amount) FROM outcomes WHERE outcome LIKE '%\"ok\"%' GROUP BY 1 ORDER BY 1" | tr '|' ' ' | xargs)" \
  "capped 0 7 granted 1 5 held 0 6 monthly 1 5 pending 0 10 plain 0 10 two 1 2"

for call in "place_order('plain', 11, 'k', 'h')" "place_orders('{plain}'::text[], '{11}', '{k}', '{h}')" \
  "hold_order('plain', 11, 'k', 'h')" "transfer_funds('plain', 'held', 11, 'k')" \
  "pay_order('plain', '{held}'::text[], '{11}', 'k', 'h')" \
  "renew_hold('held', (SELECT id FROM purse.orders WHERE user_id = 'held'), 16, 'k')"; do
  tap_like "without the rules' check of funds, the tables refuse ${call%%(*}" \
    "$(after_change purse.can_pay 'RETURN \(.*' 'RETURN true' "SELECT $call")" entry_within_funds
done
tap_like "and without the shortcut's" \
  "$(after_change purse.try_plain_order 'r.asked <= ' 'true OR \&' "SELECT place_order('plain', 11, 'k', 'h')")" entry_within_funds
tap_done
