#!/usr/bin/env bash
# Calls on several wallets neither starve nor deadlock in a crowd, and take no subtransaction id each.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"

# The server looks for a deadlock almost at once, so that even one that a timeout would break is reported.
cluster_create main "deadlock_timeout = 1ms" "autovacuum = off" "synchronous_commit = off" "purse.lock_wait = '1min'" || exit
cluster_use main
fund() { sql "SELECT count(credit_wallet(n, 1000000000, 'fund' || n)) FROM generate_series(10, 39) n" >/dev/null; }

check_starvation() {
  local keepers status
  echo "SELECT pg_sleep(0.03) FROM lock_wallet(10 + :client_id % 2)" >"$CLUSTER_ROOT/keep.sql"
  pgbench -n -c 6 -T 600 -f "$CLUSTER_ROOT/keep.sql" >/dev/null 2>&1 &
  keepers=$!
  wait_until 60 cluster_true main "SELECT count(*) = 2 FROM purse.contention WHERE waiting = 2"
  status=$(sql "SET purse.lock_wait = '20s'; SELECT status FROM transfer_funds(10, 11, 1, 'patient')")
  kill "$keepers"
  wait "$keepers"
  tap_is "a transfer gets two wallets that are never free $1" "$status" ok
}

check_deadlocks() {
  local key='gen_random_uuid()::text' output
  cat >"$CLUSTER_ROOT/mix.sql" <<SQL
\\set kind random(1, 5)
\\set a random(10, 38)
\\set b random(:a + 1, 39)
\\if :kind = 1
  SELECT purse.require_ok(transfer_funds(:b, :a, 1, $key));
\\elif :kind = 2
  SELECT count(purse.require_ok(r))
  FROM (SELECT array_agg(n), array_agg(1), array_agg($key) FROM generate_series(:a, :b) n) AS batch (u, a, k),
       place_orders(u, a, k, k) r;
\\elif :kind = 3
  BEGIN;
  SELECT purse.require_ok(place_order(:a, 1, $key, 'h'));
  SELECT purse.require_ok(place_order(:b, 1, $key, 'h'));
  COMMIT;
\\elif :kind = 4
  SELECT purse.require_ok(pay_order(:b, array_agg(n), array_agg(1), $key, 'h')) FROM generate_series(:a, :b - 1, 2) n;
\\else
  BEGIN;
  SELECT FROM purse.wallet WHERE user_id = :a::text FOR UPDATE;
  SELECT purse.require_ok(place_order(:b, 1, $key, 'h'));
  COMMIT;
\\endif
SQL
  output=$(pgbench -n -c 12 -t "${ROUNDS:-60}" --random-seed=1 -f "$CLUSTER_ROOT/mix.sql" 2>&1)
  tap_like "transfers, payments, batches and transactions that lock in key order all succeed $1" "$output" \
    "processed: $((12 * ${ROUNDS:-60}))/"
  tap_is "and the books reconcile" "$(sql "SELECT * FROM purse.reconcile()")" ""
}

# kept_ids STATEMENT: how many subtransactions a transaction keeps for it.
kept_ids() {
  sql "WITH before AS (SELECT txid_current() AS xid) SELECT xid FROM before, ($1) AS work" >"$CLUSTER_ROOT/xid"
  sql "SELECT count(*) FROM generate_series($(<"$CLUSTER_ROOT/xid") + 1, txid_current() - 1) xid
       WHERE txid_status(xid) = 'committed'"
}
import="SELECT count(purse.require_ok(credit_wallet(n, 5, 'new' || n))) FROM generate_series(1001, 1200) n"
transfers="SELECT count(purse.require_ok(transfer_funds(n, n + 1, 1, 'pass' || n))) FROM generate_series(1001, 1199) n"

fund
tap_is "200 new wallets in one transaction take no subtransaction id" "$(kept_ids "$import")" 0
tap_is "nor do 200 transfers" "$(kept_ids "$transfers")" 0
check_starvation "by direct access"
check_deadlocks "by direct access"

force_sql_path 2>/dev/null
fund
sql "SELECT purse.reset_stats()" >/dev/null
tap_is "through SQL, new wallets keep well within the server's cache of 64" "$(kept_ids "$import")" 16
tap_is "and so do transfers" "$(kept_ids "$transfers")" 16
check_starvation "through SQL"
check_deadlocks "through SQL"
tap_done
