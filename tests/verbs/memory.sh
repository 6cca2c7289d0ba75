#!/usr/bin/env bash
# A backend's memory stays flat over many calls, errors, cancels and waits.
# Slow: runs in make test-full.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"

# Autovacuum is off because new statistics make the backend plan again, and plans differ in size.
cluster_create main "autovacuum = off" "synchronous_commit = off" "log_min_messages = fatal" || exit

cluster_psql main <<'SQL' || exit
-- What the backend holds in memory contexts, and all its private memory, which includes malloc's.
CREATE FUNCTION memory() RETURNS text LANGUAGE sql AS $$
  SELECT (SELECT sum(used_bytes)::bigint / 1024 FROM pg_backend_memory_contexts) || ' '
         || substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)')
$$;
CREATE FUNCTION new_key() RETURNS text LANGUAGE sql RETURN gen_random_uuid()::text;

CREATE FUNCTION every_verb() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  who text := new_key();
  paid purse.receipt;
BEGIN
  PERFORM credit_wallet(who, 100, new_key(), expires_at => '2101-06-01'), credit_wallet(who, 100, new_key());
  paid := purse.require_ok(place_order(who, 10, who, 'h', details => '{"sku": 1}', order_ref => 'A'));
  PERFORM place_order(who, 10, who, 'h', order_ref => 'A'), place_order(who, 9999, new_key(), 'h');
  PERFORM purse.require_ok(refund_order(who, paid.id, new_key()));
  PERFORM purse.require_ok(capture_order(who, (hold_order(who, 5, new_key(), 'h')).id, new_key()));
  PERFORM purse.require_ok(transfer_funds(who, 'rich', 1, new_key()));
  PERFORM place_orders(ARRAY[who, 'rich'], '{1,1}', ARRAY[new_key(), new_key()], '{h,h}');
  PERFORM get_wallet(who), lock_wallet(who);
END $$;

SELECT FROM credit_wallet('rich', 1000000000, 'rich');
SELECT FROM credit_wallet('full', 9223372036854775807, 'full');
SELECT FROM credit_wallet('stuck', 1, 'stuck');
SQL

# judge WHAT BEFORE AFTER [ALLOWANCE]: BEFORE and AFTER are what memory() gave. All figures are in kB.
judge() {
  local contexts_before private_before contexts_after private_after
  read -r contexts_before private_before <<<"$2"
  read -r contexts_after private_after <<<"$3"
  tap_note "$1: contexts $contexts_before -> $contexts_after kB, private $private_before -> $private_after kB"
  if ((contexts_before > 0 && contexts_after > 0 && contexts_after - contexts_before <= 64 + ${4:-0} &&
    private_after - private_before <= 1024 + ${4:-0})); then
    tap_pass "memory stays flat over $1"
  else
    tap_fail "memory stays flat over $1"
  fi
}

# check_repeated WHAT TIMES OUTCOME STATEMENTS: one session runs the statements, a tenth as many first to warm up.
# OUTCOME is what at least nine in ten of them must print.
check_repeated() {
  local output=$CLUSTER_ROOT/output before after
  {
    echo "SELECT every_verb() FROM generate_series(1, 20) \\g /dev/null"
    yes "$4" | head -n $(($2 / 10))
    echo "SELECT memory() \\g /dev/null"
    echo "SELECT 'memory ' || memory();"
    yes "$4" | head -n "$2"
    echo "SELECT 'memory ' || memory();"
  } | cluster_psql main -v ON_ERROR_STOP=0 -v VERBOSITY=sqlstate >"$output" 2>&1
  { read -r _ before && read -r _ after; } < <(grep '^memory ' "$output")
  tap_ok "$1 end in $3" test "$(grep -c "$3" "$output")" -ge $(($2 * 9 / 10))
  judge "$1" "${before:-0 0}" "${after:-0 0}"
}

check_repeated "10,000 orders" 10000 ok "SELECT status FROM place_order('rich', 1, new_key(), 'h');"
check_repeated "1,000 rounds of every verb" 1000 finished "SELECT 'finished' FROM every_verb();"
check_repeated "3,000 bad arguments" 3000 'ERROR:  22' "SELECT place_order('rich', -1, new_key(), 'h');"
check_repeated "3,000 errors under the wallet's lock" 3000 'ERROR:  22' "SELECT credit_wallet('full', 1, new_key());"
check_repeated "300 cancels in mid-call" 300 57014 \
  "BEGIN; SET LOCAL statement_timeout = 2; SELECT count(every_verb()) FROM generate_series(1, 1000); ROLLBACK;"

hold_wallet stuck || exit
check_repeated "500 waits that run out" 500 busy \
  "SET purse.lock_wait = 1; SELECT status FROM place_order('stuck', 1, new_key(), 'h');"
check_repeated "300 cancelled waits" 300 57014 \
  "BEGIN; SET LOCAL statement_timeout = 2; SELECT place_order('stuck', 1, new_key(), 'h'); ROLLBACK;"
release_wallet

# A set-returning function in the select list yields its rows one by one, without storing them. PostgreSQL itself
# keeps a combo command id, some 55 bytes, each time a transaction updates a row that it wrote.
{ read -r && read -r before && read -r after; } < <(sql "
  SELECT CASE WHEN (place_order('rich', 1, 'long-' || n, 'h')).status = 'ok' AND n IN (1, 2000, 30000) THEN memory() END
  FROM (SELECT generate_series(1, 30000) AS n) AS series" | grep .)
judge "30,000 orders in one statement" "${before:-0 0}" "${after:-0 0}" $((28000 * 60 / 1024))
tap_done
